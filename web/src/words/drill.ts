import { number } from "./number";

export const drill = {
  title: (measure: string) => `Rows behind ${measure}`,
  rowNumber: "#",
  count: (count: number) => `${number(count)} ${count === 1 ? "row" : "rows"}`,
  empty: "No rows count towards this figure",
  emptyHint: "Close this list and pick another cell.",
  overTime: {
    sum: "sum over the dates",
    average: "average over the dates",
    min: "lowest of the dates",
    max: "highest of the dates",
  },
};
