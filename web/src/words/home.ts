import { number } from "./number";

export const home = {
  headlines: "Headline figures",
  asOf: (day: string) => `As of ${day}`,
  since: (day: string) => `Change since ${day}`,
  againstMonth: "Change against the same days of the month before",
  narrowed: "Your roles leave some rows out of these figures.",
  trend: (measure: string, span: string) => `${measure}, ${span}`,
  pinned: "Pinned views",
  breakdowns: "At a glance",
  by: (measure: string, field: string) => `${measure} by ${field}`,
  change: "Change",
  overTime: "Over time",
  more: (count: number) => `and ${number(count)} more ${count === 1 ? "line" : "lines"}`,
  noRows: "No rows match this view.",
  mine: "My views",
  shared: "Shared views",
  noViews: "Arrange a pivot in Explore and save it. You will find it here.",
};
