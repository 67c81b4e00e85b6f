/** Cells as a spreadsheet takes them from the clipboard. */
import { formatFigure, formatForPasting } from "../format";
import { asSpreadsheetText } from "../ui/clipboard";
import type { Selection } from "../ui/GridTable";
import { words } from "../words";
import { valueHeading } from "./headings";
import { cellAt, columnAt, levelLabels, lineLabel, pathLabels, rowAt, valueIndexOf } from "./lines";
import type { Pivot } from "./usePivot";
import type { Sizes } from "./useSizes";

function columnTitle(pivot: Pivot, column: number): string {
  const line = columnAt(pivot, column);
  if (!line) return "";
  const members = pathLabels(pivot, "columns", line.path);
  if (line.except) members.push(words.pivot.others);
  else if (!line.path.length && pivot.view.columns.fields.length) members.push(words.pivot.total);
  const { label, how } = valueHeading(pivot, valueIndexOf(pivot, column));
  return [...members, how ? `${label}, ${how}` : label].join(" › ");
}

/** All that is in sight comes with a line of headings. */
export function selectedTable(pivot: Pivot, sizes: Sizes, { rows, columns, isAll }: Selection): string[][] {
  function text(row: number, place: number): string {
    const line = rowAt(pivot, row);
    if (!place) return line ? asSpreadsheetText(lineLabel(pivot, "rows", line)) : "";
    const index = valueIndexOf(pivot, place - 1);
    const [figure, size] = [cellAt(pivot, row, place - 1)?.[index], sizes.values[index]];
    if (figure === undefined || figure === null || !size) return "";
    return formatForPasting(size.type, figure) ?? asSpreadsheetText(formatFigure(size.type, figure));
  }
  const corner = levelLabels(pivot, "rows");
  const titles = columns.map((place) => asSpreadsheetText(place ? columnTitle(pivot, place - 1) : corner));
  return [...(isAll ? [titles] : []), ...rows.map((row) => columns.map((place) => text(row, place)))];
}
