/** Finds lines and figures in the window that is held. Each is undefined outside it. */
import { named } from "../api/cube";
import type { Field, PivotCell, PivotLine, Value } from "../api/types";
import { formatMember } from "../format";
import type { AxisName, Line, Path } from "../view/view";
import { words } from "../words";
import type { Pivot } from "./usePivot";

/** With no fields there is only the total, which the footer shows. */
export const rowCount = ({ view, rows }: Pivot) => (view.rows.fields.length ? rows.count : 0);

/** The row after the last is the total. */
export function rowAt(pivot: Pivot, row: number): PivotLine | undefined {
  return row === rowCount(pivot) ? { path: [] } : pivot.rows.lines[row - pivot.rows.first];
}

/** Each line of the columns takes one of the grid's columns for each value. */
export const lineIndexOf = ({ shown }: Pivot, column: number) => Math.floor(column / shown.length);
export const valueIndexOf = ({ shown }: Pivot, column: number) => column % shown.length;

export function columnAt(pivot: Pivot, column: number): PivotLine | undefined {
  return pivot.columns.lines[lineIndexOf(pivot, column) - pivot.columns.first];
}

export function cellAt(pivot: Pivot, row: number, column: number): PivotCell | undefined {
  const cells = row === rowCount(pivot) ? pivot.total : pivot.cells[row - pivot.rows.first];
  return cells?.[lineIndexOf(pivot, column) - pivot.columns.first];
}

/** A line of others stands among the children of its path. */
export const depthOf = ({ path, except }: Line) => path.length + (except ? 1 : 0);

export function fieldAtLevel({ cube, view }: Pivot, axis: AxisName, level: number): Field {
  return named(cube.fields, view[axis].fields[level] ?? "");
}

export function levelLabels(pivot: Pivot, axis: AxisName): string {
  return pivot.view[axis].fields.map((_, level) => fieldAtLevel(pivot, axis, level).label).join(" › ");
}

export function memberOf(pivot: Pivot, axis: AxisName, path: Path): { field: Field; value: Value } {
  return { field: fieldAtLevel(pivot, axis, path.length - 1), value: path.at(-1) ?? null };
}

export function pathLabels(pivot: Pivot, axis: AxisName, path: Path): string[] {
  return path.map((value, level) => formatMember(fieldAtLevel(pivot, axis, level), value));
}

export function lineLabel(pivot: Pivot, axis: AxisName, { path, except }: Line): string {
  return except ? words.pivot.others : (pathLabels(pivot, axis, path).at(-1) ?? words.pivot.total);
}
