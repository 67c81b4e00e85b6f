import { number } from "./number";

const leftOut = (line: string) => (count: number) =>
  `${number(count)} ${count === 1 ? `${line} is` : `${line}s are`} left out. The totals still include ${count === 1 ? "it" : "them"}.`;

export const pivot = {
  title: "Pivot",
  total: "Total",
  subtotal: "Subtotal",
  expandNext: "Expand the next level",
  collapseAll: "Collapse all",
  swap: "Swap rows and columns",
  hint: "Click a figure to see its rows. Right-click for more.",
  sortBy: (label: string) => `Sort by ${label}`,
  noMeasures: "Choose a measure",
  noMeasuresHint: "Tick one or more in the list on the left.",
  empty: "No rows match",
  emptyHint: "Remove a filter, or pick another date.",
  others: "Others",
  within: (parents: string[]) => `in ${parents.join(" › ")}`,
  columnsInSight: (from: number, to: number, count: number) =>
    `Columns ${number(from)}–${number(to)} of ${number(count)}.`,
  changeOf: {
    change: (measure: string) => `${measure} change`,
    change_percent: (measure: string) => `${measure} % change`,
  },
  since: (when: string) => `since ${when}`,
  points: (figure: string) => `${figure} pp`,
  leftOut: { rows: leftOut("row"), columns: leftOut("column") },
  narrowed:
    "Your roles show some of these fields or measures for only part of your rows. The figures here cover that part, so they may be lower than in other views.",
  menu: "Actions",
  showRows: "Show rows",
  copy: "Copy",
  keepOnly: (member: string) => `Keep only ${member}`,
  exclude: (member: string) => `Exclude ${member}`,
  expand: "Expand",
  collapse: "Collapse",
  expandLevel: (field: string) => `Expand every ${field}`,
  collapseLevel: (field: string) => `Collapse every ${field}`,
  byLabel: "Sort by label",
  byLabelReversed: "Sort by label, reversed",
  sortColumns: (row: string) => `Sort columns by ${row}`,
};
