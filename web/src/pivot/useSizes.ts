/** The widths of the columns and the decimals of their figures, worked out from the text with no layout. */
import { useMemo, useState } from "react";
import type { FigureType, Value } from "../api/types";
import { formatShown, trimScale } from "../format";
import { isChange } from "../view/view";
import { lineCaption, valueHeading } from "./headings";
import { depthOf, levelLabels, lineLabel } from "./lines";
import type { Pivot } from "./usePivot";

export const INDENT = 18;
const PADDING = 26;
const ICON = 18;
const ROW_HEADER = { least: 220, mostForOneLine: 260, most: 400 };
/** How much of its width a heading needs on two lines. */
const WRAPPED_SHARE = 0.65;
const COLUMN = { least: 104, mostForLabel: 200 };

export interface Sizes {
  rowHeader: number;
  values: { width: number; type: FigureType }[];
}

const ruler = new OffscreenCanvas(1, 1).getContext("2d");
/** Of many texts, only this many of the longest are measured. */
const CANDIDATES = 5;

/** Each text is set in the heaviest weight that the grid uses. */
function widest(texts: string[], fontSize = 13): number {
  if (!ruler) return 0;
  ruler.font = `700 ${fontSize}px system-ui, "Segoe UI", sans-serif`;
  const longest = texts.sort((one, other) => other.length - one.length).slice(0, CANDIDATES);
  return Math.ceil(Math.max(0, ...longest.map((text) => ruler.measureText(text.replace(/\d/g, "0")).width)));
}

/** The figures that may be the longest when written: the extremes, and whatever is not a number. */
function extremes(figures: Value[]): Value[] {
  const others = new Map<string, Value>();
  let [least, greatest]: Value[] = [0, 0];
  for (const figure of figures) {
    if (Number.isNaN(Number(figure))) others.set(JSON.stringify(figure), figure);
    else if (Number(figure) < Number(least)) least = figure;
    else if (Number(figure) > Number(greatest)) greatest = figure;
  }
  return [least ?? 0, greatest ?? 0, ...others.values()];
}

function valueSizes(pivot: Pivot): Sizes["values"] {
  const cells = [...pivot.cells.flat(), ...pivot.total];
  const { lines } = pivot.columns;
  const heading = Math.max(
    widest(lines.map((line) => lineLabel(pivot, "columns", line))) + ICON,
    widest(
      lines.map((line) => lineCaption(pivot, "columns", line)),
      10,
    ),
  );
  return pivot.shown.map((value, index) => {
    const figures = cells.map((cell) => cell?.[index] ?? null);
    const type = trimScale(pivot.values[index] ?? { type: "float" }, figures);
    const { label, how } = valueHeading(pivot, index);
    const labels = Math.max(widest([label]) + ICON, widest([how], 10) + ICON, heading / pivot.shown.length);
    const figure =
      widest(extremes(figures).map((each) => formatShown(value, type, each))) + (isChange(value) ? 14 : 0);
    const width = Math.max(figure, Math.min(labels, COLUMN.mostForLabel)) + PADDING;
    return { type, width: Math.ceil(Math.max(COLUMN.least, width)) };
  });
}

function rowHeaderWidth(pivot: Pivot): number {
  const { lines } = pivot.rows;
  const labels = lines.map((line) => `${lineLabel(pivot, "rows", line)} ${lineCaption(pivot, "rows", line)}`);
  const indent = Math.max(0, ...lines.map(depthOf)) * INDENT;
  const oneLine = widest([levelLabels(pivot, "rows")]) + ICON + PADDING;
  const corner = Math.max(Math.min(oneLine, ROW_HEADER.mostForOneLine), Math.ceil(oneLine * WRAPPED_SHARE));
  return Math.min(Math.max(ROW_HEADER.least, corner, widest(labels) + indent + PADDING), ROW_HEADER.most);
}

function larger(old: Sizes, next: Sizes): Sizes {
  return {
    rowHeader: Math.max(old.rowHeader, next.rowHeader),
    values: next.values.map(({ width, type }, index) => {
      const before = old.values[index];
      const hasFewerDecimals = before && (type.scale ?? 0) < (before.type.scale ?? 0);
      return { width: Math.max(width, before?.width ?? 0), type: hasFewerDecimals ? before.type : type };
    }),
  };
}

/** They only grow as windows pass and members expand, so that the columns do not jitter. */
export function useSizes(pivot: Pivot): Sizes {
  const { where, define, values, rows, columns } = pivot.request;
  const table = JSON.stringify([where, define, values, rows.fields, columns.fields]);
  const own = useMemo(() => ({ rowHeader: rowHeaderWidth(pivot), values: valueSizes(pivot) }), [pivot]);
  const [held, setHeld] = useState({ table, own, sizes: own });
  if (held.own === own) return held.sizes;
  const sizes = held.table === table ? larger(held.sizes, own) : own;
  setHeld({ table, own, sizes });
  return sizes;
}
