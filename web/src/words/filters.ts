import { number } from "./number";

export const filters = {
  title: (label: string) => `Filter by ${label}`,
  mode: "Kind of filter",
  include: "Only these",
  exclude: "All but these",
  range: "Range",
  search: "Search members",
  noMatch: "No member matches.",
  from: "From",
  to: "To",
  rangeHint: "Both ends count. Leave one empty for no limit.",
  numberHint: "A number, such as 1250.50",
  blanks: "Include blanks",
  chosen: (count: number) => `${number(count)} chosen`,
  clear: "Clear",
  apply: "Apply",
  list: (first: string[], others: number) => first.join(", ") + (others ? ` +${number(others)}` : ""),
  not: (list: string) => `not ${list}`,
  atLeast: (from: string) => `from ${from}`,
  atMost: (to: string) => `up to ${to}`,
  orBlank: (range: string) => `${range} or blank`,
};
