import { number } from "./number";

export const filters = {
  title: (label: string) => `Filter by ${label}`,
  mode: "Kind of filter",
  modes: { range: "Range", list: "List", text: "Text", paste: "Paste" },
  exclude: "Exclude these",
  selectAll: "Select all",
  invert: "Invert",
  count: (count: number, isSearch: boolean) =>
    `${number(count)} ${isSearch ? (count === 1 ? "match" : "matches") : "in all"}`,
  tooMany: (most: number) => `A list holds up to ${number(most)} values. Shorten it, or filter another way`,
  narrowed: "Your roles show this field for only part of your rows, so only those are listed.",
  pasted: "Pasted values",
  pasteHint: "Paste a column or a row from a spreadsheet, or type one value on each line.",
  looking: "Looking them up…",
  found: (found: number, count: number) =>
    found === count
      ? `Found ${count === 1 ? "it" : `all ${number(count)}`}`
      : `Found ${number(found)} of ${number(count)}`,
  missing: "Not found",
  missingHint: "Not found in what you may see, with these dates and filters:",
  noneFits: (label: string) => `None of these can be a value of ${label}`,
  match: "Test",
  contains: "Contains",
  starts: "Starts with",
  textHint: "Capital and small letters count as the same.",
  matching: {
    contains: (text: string, not: boolean) => `${not ? "does not contain" : "contains"} “${text}”`,
    starts: (text: string, not: boolean) => `${not ? "does not start" : "starts"} with “${text}”`,
  },
  search: "Search members",
  noMatch: "No member matches.",
  from: "From",
  to: "To",
  rangeHint: "Both ends count. Leave one empty for no limit.",
  notNumber: (example: string) => `Type a number, such as ${example}`,
  backwards: "This comes before “From”",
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
