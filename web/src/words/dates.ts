import { number } from "./number";

export const dates = {
  title: "Date",
  open: { snapshots: "Latest", events: "All dates" },
  day: "One day",
  range: "Range",
  month: "Month",
  previous: "Previous month",
  next: "Next month",
  loaded: (count: number, span: string) =>
    `${number(count)} ${count === 1 ? "date" : "dates"} loaded: ${span}`,
  rangeHint: "Pick the first day, then the last.",
  span: (from: string, to: string) => `${from} – ${to}`,
  asOf: (day: string) => `As of ${day}`,
  periods: (day: string) => `Each period shows its last loaded day. The total is as of ${day}`,
  covers: (labels: string[], span: string) => `${labels.join(", ")}: ${span}`,
};
