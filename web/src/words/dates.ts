import { counted, number } from "./number";

export const dates = {
  title: "Date",
  open: { snapshots: "Latest", events: "All dates" },
  relative: "Counted from the latest date",
  relativeHint: "These move on as new dates are loaded.",
  quick: {
    day: "Latest day",
    last7Days: "Last 7 days",
    last30Days: "Last 30 days",
    thisMonth: "This month",
    thisYear: "This year",
    last12Months: "Last 12 months",
    keptDays: "Days not archived",
    monthEnds: "Month-ends only",
  },
  day: "One day",
  range: "Range",
  month: "Month",
  previous: "Previous month",
  next: "Next month",
  loaded: (count: number, span: string) => `${counted(count, "date")} loaded: ${span}`,
  rangeHint: "Pick the first day, then the last.",
  span: (from: string, to: string) => `${from} – ${to}`,
  asOf: (day: string) => `As of ${day}`,
  periods: (day: string) => `Each period shows its last loaded day. The total is as of ${day}`,
  marks: {
    labels: { restated: "restated", carried: "carried forward" },
    keys: { restated: "Restated", carried: "Carried forward" },
    restated: (day: string, time: string) => `The figures of ${day} were restated on ${time}.`,
    carried: (day: string, feed: string, from: string) =>
      `On ${day}, “${feed}” had a day off, so its rows are carried forward from ${from}.`,
    many: {
      restated: (count: number, span: string) =>
        `${number(count)} dates in ${span} were restated after they were first loaded.`,
      carried: (count: number, span: string) =>
        `${number(count)} dates in ${span} have rows carried forward from an earlier date.`,
    },
  },
  covers: (labels: string[], span: string) => `${labels.join(", ")}: ${span}`,
};
