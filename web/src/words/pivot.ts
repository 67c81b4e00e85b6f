import { number } from "./number";

export const pivot = {
  title: "Pivot",
  total: "Total",
  subtotal: "Subtotal",
  expandNext: "Expand the next level",
  collapseAll: "Collapse all",
  swap: "Swap rows and columns",
  hint: "Click a figure to see its rows",
  sortBy: (label: string) => `Sort by ${label}`,
  noMeasures: "Choose a measure",
  noMeasuresHint: "Tick one or more in the list on the left.",
  empty: "No rows match",
  emptyHint: "Remove a filter, or pick another date.",
  shown: (shown: number, count: number) => `First ${number(shown)} of ${number(count)}`,
  cut: {
    rows: "Not all rows are shown. Totals cover them all.",
    columns: "Not all columns are shown. Totals cover them all.",
  },
  more: "Show more",
  narrow: "Sort or filter to see the others",
};
