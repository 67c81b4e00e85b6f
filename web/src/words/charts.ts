import { number } from "./number";

export const charts = {
  switch: "Show as",
  kinds: { table: "Table", trend: "Trend", bars: "Bars", heat: "Heat map" },
  name: (kind: string, value: string, fields: string[]) =>
    `${kind} of ${value}${fields.length ? ` by ${fields.join(" and ")}` : ""}`,
  keys: "The arrow keys move between points, and Enter opens a point’s menu.",
  noRows: "No rows",
  legend: (field: string) => `${field}: press one to hide or show it`,
  legendHint: "Click one to hide it",
  shareOfDate: (measure: string) => `${measure}, share of each date’s total`,
  sideBySide: "Side by side, as it does not add up",
  asTable: "Figures as a table",
  point: "This point",
  drill: "Show the rows behind it",
  inTable: (date: string) => `Show ${date} in the table`,
  top: (field: string, count: number, measure: string) =>
    `${field}: the top ${number(count)} by ${measure}, and the rest as Others.`,
  cut: (field: string, shown: number, count: number) =>
    `${field}: the first ${number(shown)} of ${number(count)}. Filter to see the others.`,
  leftOut: (field: string, count: number) => `${field}: ${number(count)} left out by your filter on figures.`,
  dropped: (field: string, rule: string) =>
    `${field}: “${rule}” applies only in the table, as it reads a row or column that this chart lacks.`,
  undated: (field: string) => `Rows without ${field} have no place on the time axis.`,
  unused: (fields: string[]) => `Not in this chart: ${fields.join(", ")}.`,
  periods: (span: string) => `${span}, each period’s last day`,
  noValues: "Choose a measure that is a number",
};
