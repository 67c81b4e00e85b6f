export const shelves = {
  rows: "Rows",
  columns: "Columns",
  measures: "Measures",
  filters: "Filters",
  empty: "Pick from the list on the left",
  earlier: "Move left",
  later: "Move right",
  moveTo: { rows: "Move to rows", columns: "Move to columns" },
  remove: (label: string) => `Remove ${label}`,
  swap: "Swap rows and columns",
  collapse: "Collapse all",
};
