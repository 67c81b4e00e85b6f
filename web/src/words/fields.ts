export const fields = {
  title: "Fields",
  skip: "Skip the list of fields",
  search: "Search fields",
  noMatch: "No field has that name.",
  measures: "Measures",
  hierarchies: "Hierarchies",
  dates: "Dates",
  addTo: { rows: "Add to rows", columns: "Add to columns" },
  filter: "Filter…",
};
