import { counted, number } from "./number";
import { shelves } from "./shelves";

export const drill = {
  title: (measure: string) => `Rows behind ${measure}`,
  total: "Total",
  others: (first: string[], more: number) =>
    `Others: all but ${first.join(", ")}${more ? ` and ${number(more)} more` : ""}`,
  rowNumber: "#",
  sortBy: (label: string) => `Sort by ${label}`,
  count: (count: number) => counted(count, "row"),
  listed: "Listed",
  cell: "Whole cell",
  then: "then",
  whichRows: "The rows of which date",
  overTime: {
    sum: "sum over the dates",
    average: "average over the dates",
    min: "lowest of the dates",
    max: "highest of the dates",
  },
  shows: { ...shelves.shows, change: "Change", change_percent: "Change in percent" },
  search: "Search these rows",
  searches: (labels: string[]) => `Searches ${labels.join(", ")}`,
  nothingToSearch: "Add a text column to search",
  columns: "Columns",
  findColumn: "Find a column",
  earlier: (label: string) => `Move ${label} earlier`,
  later: (label: string) => `Move ${label} later`,
  fewerRows: "lists fewer rows",
  otherDate: "A column as it was on another date",
  otherField: "Column",
  otherWhen: "When",
  add: "Add",
  remembered: "This browser remembers your choice.",
  usualColumns: "Reset",
  empty: "No rows count towards this figure",
  noneAllowed: "Your roles list none of these rows",
  emptyHint: "Close this list and pick another cell.",
  noMatch: "None of the cell’s rows match",
  clear: "Clear the search and filters",
  onlySomeSingly:
    "Your roles let you see totals over all these rows, but only some of the rows one by one. So the listed figure can differ from the whole cell’s.",
  onlySomeRoles: (labels: string[]) =>
    `Only some of your roles show ${labels.join(", ")}, so the list has only the rows that those roles may see.`,
  drop: (labels: string[]) => `Remove ${labels.join(", ")}`,
  narrowedCell:
    "This cell uses a field that only some of your roles show, so it covers only the rows that those roles may see.",
  changing: "The data is being loaded right now",
  changingHint: "Try again in a moment.",
};
