import { number } from "./number";

export const keep = {
  top: "Top or bottom…",
  test: "Filter by a value…",
  rows: "Filter rows by it…",
  title: {
    top: (label: string) => `Top or bottom of ${label}`,
    test: (label: string) => `Filter ${label} by a value`,
  },
  level: "Level",
  by: { top: "By", test: "Keep those whose" },
  rule: { top: "Keep the", test: "Is" },
  amount: { top: "How many", test: "Number" },
  inPercent: (label: string) => `${label} (%)`,
  rules: {
    top: "top",
    bottom: "bottom",
    gt: "greater than",
    gte: "at least",
    lt: "less than",
    lte: "at most",
    between: "between",
  },
  between: (first: string, second: string) => `from ${first} to ${second}`,
  signs: { gt: ">", gte: "≥", lt: "<", lte: "≤" },
  ranked: (end: "top" | "bottom", count: number) => `${end} ${number(count)}`,
  rankedBy: (ranked: string, value: string) => `${ranked} by ${value}`,
  notCount: (most: number) => `Type a whole number from 1 to ${number(most)}`,
  others: "Show the rest as “Others”",
  hint: (parent?: string) =>
    `${parent ? `It applies within each ${parent}. ` : ""}Totals still include the rest.`,
  remove: "Remove",
};
