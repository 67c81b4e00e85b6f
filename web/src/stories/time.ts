/** The dates that a story covers, and its stretches without rows. */
import type { Cube } from "../api/types";
import type { Box } from "../charts/drawing";
import { timeAxis } from "../charts/trend";
import { daysBetween } from "../times";
import type { Contract } from "./story";

/** Longer than a long weekend. */
const LEAST_GAP_DAYS = 5;

interface Stretch<T> {
  from: string;
  /** The first date after it, or the last of all. */
  until: string;
  last: string;
  value: T;
}

/** The loaded dates from the first row through `to`, or for what has left the feed, through the first without it. */
export function datesOf(cube: Cube, contracts: Contract[], to: string): string[] {
  const first = contracts.map(({ summary }) => summary.first_seen).sort()[0] ?? to;
  const ends = contracts.map(({ summary: { state, last_seen } }) => {
    if (state === "closed") return last_seen;
    return (state === "gone" && cube.dates.find((date) => date > last_seen)) || to;
  });
  const last = ends.sort().at(-1) ?? to;
  return cube.dates.filter((date) => date >= first && date <= last && date <= to);
}

/** An earlier date than all of them lies at the box's edge. */
export function dateAxis(dates: string[], box: Box) {
  const timeOf = (date: string) => ({ time: Date.parse(date) });
  const { x, marks } = timeAxis(dates.map(timeOf), box);
  return { marks, x: (date: string) => Math.max(box.x, x(timeOf(date))) };
}

/** Joins neighbouring dates that have the same value. */
export function stretchesOf<T>(dates: string[], valueOn: (date: string) => T): Stretch<T>[] {
  const stretches: Stretch<T>[] = [];
  dates.forEach((date, index) => {
    const [value, open, until] = [valueOn(date), stretches.at(-1), dates[index + 1] ?? date];
    if (open && open.value === value) Object.assign(open, { until, last: date });
    else stretches.push({ from: date, until, last: date, value });
  });
  return stretches;
}

/** For each date, whether the step to it is much longer than the shortest. */
export function gapsBefore(dates: string[]): boolean[] {
  const steps = dates.map((date, index) => daysBetween(dates[index - 1] ?? date, date));
  const shortest = steps.slice(1).reduce((a, b) => Math.min(a, b), Infinity);
  return steps.map((step) => step >= LEAST_GAP_DAYS && step > 1.5 * shortest);
}
