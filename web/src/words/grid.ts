import { number } from "./number";

export const grid = {
  inSight: (from: number, to: number, count: number) =>
    `Lines ${number(from)}–${number(to)} of ${number(count)}. Scroll for the others.`,
};
