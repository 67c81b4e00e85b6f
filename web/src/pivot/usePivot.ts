/** Fetches a pivot, a window at a time. Only one window is held, so memory stays flat and versions never mix. */
import { keepPreviousData, queryOptions, useQuery, useQueryClient } from "@tanstack/react-query";
import { useCallback, useEffect, useRef, useState } from "react";
import { runPivot } from "../api/client";
import type { Axis, Cube, PivotReply, PivotRequest } from "../api/types";
import type { Span } from "../ui/useGridWindow";
import { useSettled } from "../ui/useSettled";
import { cubeOf } from "../view/cube";
import { pivotRequest, shownValues } from "../view/request";
import { axisNames } from "../view/view";
import type { AxisName, ValueSpec, View } from "../view/view";

/** Some of the lines of each axis. */
export type Spans = Record<AxisName, Span>;

/** An answer with its question, which stays on screen while the next one loads. */
export interface Pivot extends PivotReply {
  cube: Cube;
  view: View;
  shown: ValueSpec[];
  request: PivotRequest;
  asked: Spans;
}

const WINDOW_ROWS = 100;
const WINDOW_FIGURES_ACROSS = 36;
/** The least time between two requests that scrolling makes. */
const SCROLL_GAP_MS = 100;
const FADE_AFTER_MS = 150;
/** An answer that came ahead of its view is not asked for again. */
const FRESH_MS = 1000;

export function fetchWindow(request: PivotRequest, { rows, columns }: Spans, signal: AbortSignal) {
  const window = { row: rows.first, rows: rows.size, column: columns.first, columns: columns.size };
  return runPivot({ ...request, window }, signal);
}

export function firstWindow({ values }: PivotRequest): Spans {
  const columns = Math.ceil(WINDOW_FIGURES_ACROSS / Math.max(1, values.length)) + 2;
  return { rows: { first: 0, size: WINDOW_ROWS }, columns: { first: 0, size: columns } };
}

/** An axis goes back to its start when this changes, which expanding a member or adding a value does not do. */
export function startOf(view: View, name: AxisName): string {
  const { fields, depth, sort, keep }: Axis = view[name];
  return JSON.stringify([fields, depth, sort, keep, view.filters]);
}

/** Whether the window holds the lines in sight, and some more on both sides where there are any. */
function covers(window: Span, sight: Span, count: number): boolean {
  const margin = Math.floor(sight.size / 2);
  const [from, to] = [Math.max(0, sight.first - margin), Math.min(count, sight.first + sight.size + margin)];
  return window.first <= from && to <= window.first + window.size;
}

function around(sight: Span, least: number): Span {
  const size = Math.max(least, 3 * sight.size);
  return { first: Math.max(0, sight.first - Math.floor((size - sight.size) / 2)), size };
}

/** The window that the user has scrolled to on an axis, and the start that it belongs to. */
interface Scrolled {
  start: string;
  span?: Span;
}

function useScrolled(start: string): [Scrolled, (span: Span) => void] {
  const [scrolled, setScrolled] = useState<Scrolled>({ start });
  if (scrolled.start !== start) setScrolled({ start });
  return [scrolled, useCallback((span: Span) => setScrolled({ start, span }), [start])];
}

function questionOf(cube: Cube, view: View, scrolled: Record<AxisName, Scrolled>) {
  const request = pivotRequest(cube, view);
  const spanOf = (name: AxisName) =>
    (scrolled[name].start === startOf(view, name) && scrolled[name].span) || firstWindow(request)[name];
  const asked = { rows: spanOf("rows"), columns: spanOf("columns") };
  const shown = shownValues(cube, view);
  const options = queryOptions({
    queryKey: ["pivot", request, asked, shown],
    queryFn: async ({ signal }): Promise<Pivot> => {
      return { ...(await fetchWindow(request, asked, signal)), cube, view, shown, request, asked };
    },
    enabled: shown.length > 0 && !view.chart,
    staleTime: FRESH_MS,
    gcTime: 0,
  });
  return { request, options };
}

/** Sends the request as soon as it is called, so that the server works while the rest of the page is drawn. */
export function usePivotQuestion(cube: Cube, view: View) {
  const client = useQueryClient();
  const [rows, setRows] = useScrolled(startOf(view, "rows"));
  const [columns, setColumns] = useScrolled(startOf(view, "columns"));
  const { request, options } = questionOf(cube, view, { rows, columns });
  if (options.enabled && !client.getQueryState(options.queryKey)) void client.prefetchQuery(options);
  const moveWindow = useCallback(
    (next: Spans) => {
      setRows(next.rows);
      setColumns(next.columns);
    },
    [setRows, setColumns],
  );
  const optionsFor = (next: View) => questionOf(cubeOf(cube, next), next, { rows, columns }).options;
  return { request, options, optionsFor, moveWindow };
}

export type PivotQuestion = ReturnType<typeof usePivotQuestion>;

export function usePivot({ request, options, moveWindow }: PivotQuestion) {
  const query = useQuery({ ...options, placeholderData: keepPreviousData });
  const isOutdated =
    query.isPlaceholderData && JSON.stringify(query.data.request) !== JSON.stringify(request);
  // A quick answer replaces the old figures before they fade, which would cost a frame.
  const isSlow = useSettled(isOutdated, FADE_AFTER_MS);
  return { query, isOutdated: isOutdated && isSlow, moveWindow: query.isFetching ? undefined : moveWindow };
}

/** Keeps the window around the lines in sight. `moveWindow` is missing while a request is under way. */
export function useFollowingWindow(pivot: Pivot, sight: Spans, moveWindow?: (next: Spans) => void): void {
  const lastMove = useRef(0);
  useEffect(() => {
    const isCovered = (name: AxisName) => covers(pivot.asked[name], sight[name], pivot[name].count);
    if (!moveWindow || axisNames.every(isCovered)) return;
    const least = firstWindow(pivot.request);
    const move = () => {
      lastMove.current = performance.now();
      moveWindow({
        rows: around(sight.rows, least.rows.size),
        columns: around(sight.columns, least.columns.size),
      });
    };
    const wait = lastMove.current + SCROLL_GAP_MS - performance.now();
    if (wait <= 0) return move();
    const timer = setTimeout(move, wait);
    return () => clearTimeout(timer);
  });
}
