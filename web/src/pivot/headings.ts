/** What the header says above the columns in sight. */
import { named, picksSnapshot, readsLastDate, spansDates } from "../api/cube";
import type { Marks, PivotLine } from "../api/types";
import { hasDateAxis, memberCaption } from "../dates/captions";
import { formatDay, formatWhen } from "../format";
import { keptLabelOf } from "../history/grain";
import { pathKey } from "../view/view";
import type { Axis, AxisName } from "../view/view";
import { isOpen } from "../view/edits";
import { words } from "../words";
import { columnAt, fieldAtLevel, lineIndexOf } from "./lines";
import type { Pivot } from "./usePivot";

export interface Heading {
  key: string;
  /** Undefined while the column's line is being fetched. */
  line?: PivotLine;
  /** It heads the column of the member's subtotal, and not the member's whole span. */
  isTotal?: boolean;
  columns: number;
  rows: number;
}

/** It follows from the view, so that the header keeps its height as columns scroll by. */
function levelsShown(axis: Axis): number {
  const isShown = (path: Axis["open"][number]) =>
    path.every((_, level) => isOpen(axis, path.slice(0, level + 1)));
  const deepest = axis.open
    .filter(isShown)
    .reduce((most, { length }) => Math.max(most, length + 1), axis.depth);
  return Math.min(axis.fields.length, deepest);
}

/** Undefined where a heading from a level above reaches down. */
function headingAt(line: PivotLine, level: number, levels: number): Omit<Heading, "columns"> | undefined {
  const { path, open, except } = line;
  const rest = levels - level;
  if (level < path.length) {
    const member = path.slice(0, level + 1);
    const isOwn = level === path.length - 1 && !open && !except;
    return {
      key: pathKey(member),
      line: isOwn ? line : { path: member, open: true },
      rows: isOwn ? rest : 1,
    };
  }
  if (level > path.length || !(open || except || !path.length)) return undefined;
  return { key: `${pathKey(path)}${except ? "others" : "total"}`, line, isTotal: !except, rows: rest };
}

/** One row of headings for each level. A heading spans only columns in sight, so its label never scrolls away. */
export function headingsOf(pivot: Pivot, columns: number[]): Heading[][] {
  const levels = levelsShown(pivot.view.columns);
  return Array.from({ length: levels }, (_, level) => {
    const row: Heading[] = [];
    for (const column of columns) {
      const line = columnAt(pivot, column);
      const heading = line
        ? headingAt(line, level, levels)
        : { key: String(lineIndexOf(pivot, column)), rows: 1 };
      const last = row.at(-1);
      if (last && last.key === heading?.key) last.columns++;
      else if (heading) row.push({ ...heading, columns: 1 });
    }
    return row;
  });
}

/** Whether the members of a level are periods, each of which shows one day. */
function showsDays(pivot: Pivot, axis: AxisName, level: number): boolean {
  const { cube, shown } = pivot;
  const field = fieldAtLevel(pivot, axis, level);
  const readsDay = shown.some(({ measure }) => readsLastDate(cube, named(cube.measures, measure)));
  return readsDay && picksSnapshot(cube, field) && field.kind !== "column";
}

function dayCaption(pivot: Pivot, axis: AxisName, { path, except, date }: PivotLine): string {
  if (except || !path.length || !showsDays(pivot, axis, path.length - 1)) return "";
  return date
    ? words.dates.asOf(formatDay(date))
    : memberCaption(pivot.cube, pivot.view, axis, path, pivot.dates);
}

/** Of the one day that a member is, or shows. */
export function marksOfLine(pivot: Pivot, axis: AxisName, line: PivotLine): Marks | undefined {
  const { marks, cube } = pivot;
  if (!marks || !line.path.length) return undefined;
  const level = line.path.length - 1;
  const isDay = fieldAtLevel(pivot, axis, level).name === cube.date;
  const day = isDay ? line.path[level] : showsDays(pivot, axis, level) && line.date;
  return typeof day === "string" ? { [day]: marks[day] } : undefined;
}

/** How a period or a day is kept, if its days are archived. */
function keptLabel(pivot: Pivot, axis: AxisName, { path, except }: PivotLine): string | undefined {
  const value = except ? undefined : path.at(-1);
  if (!pivot.grain || typeof value !== "string") return undefined;
  return keptLabelOf(pivot.cube, pivot.grain, fieldAtLevel(pivot, axis, path.length - 1), value);
}

export function hasCaptions(pivot: Pivot, axis: AxisName, level: number): boolean {
  const isDate = fieldAtLevel(pivot, axis, level).column === pivot.cube.date;
  return showsDays(pivot, axis, level) || (isDate && pivot.grain !== undefined);
}

/** The small words beside a member. */
export const lineCaption = (pivot: Pivot, axis: AxisName, line: PivotLine) =>
  [dayCaption(pivot, axis, line), keptLabel(pivot, axis, line)].filter(Boolean).join(" · ");

/** A value's measure, and how it is shown if not plainly. */
export function valueHeading(pivot: Pivot, index: number): { label: string; how: string } {
  const { cube, view, shown, values } = pivot;
  const value = shown[index] ?? { measure: "" };
  const measure = named(cube.measures, value.measure);
  const { show = "value", since = "" } = value;
  if (show === "value") return { label: measure.label, how: "" };
  if (show !== "change" && show !== "change_percent")
    return { label: measure.label, how: words.shelves.shown[show]() };
  // Where cells differ in their dates, or read several, no one date is the one compared with.
  const hasOneDate = cube.kind === "snapshots" && !spansDates(cube, measure) && !hasDateAxis(cube, view);
  const when = formatWhen((hasOneDate && values[index]?.since) || since);
  return { label: words.pivot.changeOf[show](measure.label), how: words.pivot.since(when) };
}
