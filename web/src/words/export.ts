import { counted } from "./number";

export const exporting = {
  title: "Export",
  formats: { xlsx: "Excel workbook", csv: "CSV" },
  purposes: {
    xlsx: "All rows, with the layout and formats",
    csv: "All rows, as plain values",
  },
  notAllowed: "Your roles do not allow exporting. Ask an administrator for one that does.",
  nothing: "There is nothing to export yet. Choose a measure.",
  name: (values: string[], fields: string[]) =>
    [values.join(", "), fields.join(", ")].filter(Boolean).join(" by "),
  working: "Preparing the file…",
  workingHint: "Millions of rows can take a minute or two.",
  cancel: "Cancel the export",
  dismiss: "Dismiss",
  done: (file: string, rows: number) =>
    `Downloading “${file}”` + (rows ? `, with ${counted(rows, "row")}` : ""),
  narrowed: "The file leaves out rows that your roles let you see in totals, but not export.",
  refused: (cause: string) => `Nothing was exported: ${cause}`,
};
