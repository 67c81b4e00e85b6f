/** Heat colouring. A cell is compared with those of the same value at the same depth on both axes. */
import { useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import type { PivotReply, Value } from "../api/types";
import { HEAT_STEPS, heatClasses } from "../ui/heat";
import { isChange } from "../view/view";
import type { AxisName, Line } from "../view/view";
import { fetchWindow, firstWindow } from "./usePivot";
import type { Pivot } from "./usePivot";

type Ranges = Map<string, { least: number; greatest: number }>;

/** Others and the footer would outweigh what they stand beside. */
const isColoured = (row: Line, column: Line) => row.path.length > 0 && !row.except && !column.except;
const groupOf = (row: Line, column: Line, index: number) =>
  `${row.path.length} ${column.path.length} ${index}`;
const numberOf = (figure?: Value) => (figure === null ? NaN : Number(figure));

function rangesIn(windows: PivotReply[], heated: number[]): Ranges {
  const ranges: Ranges = new Map();
  function add(group: string, figure: number) {
    if (Number.isNaN(figure)) return;
    const { least, greatest } = ranges.get(group) ?? { least: figure, greatest: figure };
    ranges.set(group, { least: Math.min(least, figure), greatest: Math.max(greatest, figure) });
  }
  for (const { rows, columns, cells } of windows)
    for (const [down, row] of rows.lines.entries())
      for (const [across, column] of columns.lines.entries())
        for (const index of isColoured(row, column) ? heated : [])
          add(groupOf(row, column, index), numberOf(cells[down]?.[across]?.[index]));
  return ranges;
}

/** The start, middle and end of both axes, which hold the extremes of a sorted pivot. */
function fetchSamples(pivot: Pivot, signal: AbortSignal): Promise<PivotReply[]> {
  const spanAt = (name: AxisName, share: number) => {
    const { size } = firstWindow(pivot.request)[name];
    return { first: Math.floor(share * Math.max(0, pivot[name].count - size)), size };
  };
  const windows = [0, 0.5, 1].map((share) => ({
    rows: spanAt("rows", share),
    columns: spanAt("columns", share),
  }));
  return Promise.all(windows.map((window) => fetchWindow(pivot.request, window, signal)));
}

/** A range, once known, stays as it is until the question or the data changes. */
function useRanges(pivot: Pivot): Ranges {
  const { request, version, rows, columns, shown } = pivot;
  const heated = useMemo(() => shown.flatMap(({ heat }, index) => (heat ? index : [])), [shown]);
  const isWhole = rows.lines.length === rows.count && columns.lines.length === columns.count;
  const question = JSON.stringify([request, version, heated]);
  const { data: samples } = useQuery({
    queryKey: ["heat", question],
    queryFn: ({ signal }) => fetchSamples(pivot, signal),
    enabled: heated.length > 0 && !isWhole,
    staleTime: Infinity,
    gcTime: 0,
  });
  const seen = useMemo(
    () => rangesIn(heated.length && (isWhole || samples) ? [pivot, ...(samples ?? [])] : [], heated),
    [pivot, samples, heated, isWhole],
  );
  const [held, setHeld] = useState({ question, seen, ranges: seen });
  if (held.seen === seen) return held.ranges;
  const ranges = held.question === question ? new Map([...seen, ...held.ranges]) : seen;
  setHeld({ question, seen, ranges });
  return ranges;
}

/** Gives the classes that colour a cell. Changes, and figures of both signs, get one hue for each sign. */
export function useHeat(pivot: Pivot): (row: Line, column: Line, index: number, figure: Value) => string {
  const ranges = useRanges(pivot);
  return (row, column, index, figure) => {
    const value = pivot.shown[index];
    const range = value?.heat && isColoured(row, column) && ranges.get(groupOf(row, column, index));
    if (!range || range.least === range.greatest) return "";
    const [{ least, greatest }, number] = [range, numberOf(figure)];
    const diverges = isChange(value) || (least < 0 && greatest > 0);
    const share = diverges
      ? Math.abs(number) / Math.max(-least, greatest)
      : (number - least) / (greatest - least);
    const hue = !diverges ? "level" : number < 0 ? "below" : "above";
    return heatClasses(hue, Math.round(share * HEAT_STEPS));
  };
}
