/** Which rows and columns of any number are in sight. The table stands still in a large box, and scrolling changes its cells. */
import { useCallback, useEffect, useLayoutEffect, useRef, useState } from "react";
import type { RefObject } from "react";

export const ROW_HEIGHT = 28;
/** How far the scroll bar moves for one column. */
const COLUMN_STEP = 100;
/** Browsers cap an element's size. Past this, a pixel of the scroll bar stands for more than a pixel of cells. */
const MAX_TRAVEL = 4_000_000;

export type Scroller = RefObject<HTMLDivElement | null>;

export interface Room {
  width: number;
  height: number;
  /** The height that the table's header, footer and caption leave for its rows. */
  body: number;
}

export interface Span {
  first: number;
  size: number;
}

export interface GridWindow extends Span {
  count: number;
  /** It goes back to its first line when this changes. */
  start: unknown;
  /** How many pixels the scroll bar can move. */
  travel: number;
  /** Scrolls as little as brings the whole of this row or column into sight. */
  reveal: (index: number) => void;
}

export const indexesOf = ({ first, size }: Span) =>
  Array.from({ length: size }, (_, offset) => first + offset);

export function useRoom(scroller: Scroller): Room {
  const [room, setRoom] = useState({ width: 0, height: 0, body: 0 });
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const frozen = [...element.querySelectorAll<HTMLElement>("thead, tfoot, caption")];
    const measure = () => {
      const { clientWidth: width, clientHeight: height } = element;
      const body = frozen.reduce((left, part) => left - part.offsetHeight, height);
      setRoom((old) =>
        old.width === width && old.height === height && old.body === body ? old : { width, height, body },
      );
    };
    measure();
    const observer = new ResizeObserver(measure);
    for (const part of [element, ...frozen]) observer.observe(part);
    return () => observer.disconnect();
  }, [scroller]);
  return room;
}

const directions = {
  down: { position: "scrollTop", step: ROW_HEIGHT },
  across: { position: "scrollLeft", step: COLUMN_STEP },
} as const;

function wheelTurn({ deltaX, deltaY, shiftKey, ctrlKey }: WheelEvent, direction: keyof typeof directions) {
  const [down, across] = shiftKey ? [0, deltaX || deltaY] : [deltaY, deltaX];
  const [along, other] = direction === "down" ? [down, across] : [across, down];
  return !ctrlKey && Math.abs(along) > Math.abs(other) ? along : 0;
}

/**
 * The first of `count` lines in sight, from 0 to `last`. It goes back to 0 when `start` changes, and stays when lines
 * come or go. At the end, it stays at the end when the same lines need more room.
 */
function useFirst(
  scroller: Scroller,
  direction: keyof typeof directions,
  count: number,
  last: number,
  start: unknown,
) {
  const { position, step } = directions[direction];
  const [wanted, setWanted] = useState({ start, first: 0 });
  if (wanted.start !== start) setWanted({ start, first: 0 });
  const first = Math.min(wanted.first, last);
  const travel = Math.min(last * step, MAX_TRAVEL);
  /** Where the scroll bar was last seen or put, and the line that this stands for. */
  const bar = useRef({ start, at: 0, line: 0, endOf: 0 });

  const scrollTo = useCallback(
    (to: number) => {
      const element = scroller.current;
      const line = Math.max(0, Math.min(to, last));
      // To touch the scroll bar forces a layout.
      if (!element || (!line && !bar.current.at && !bar.current.line)) return;
      element[position] = last && (line / last) * travel;
      bar.current = { start, at: element[position], line, endOf: line && line === last ? count : 0 };
      setWanted({ start, first: Math.round(line) });
    },
    [scroller, position, count, last, travel, start],
  );
  useLayoutEffect(() => {
    const { line, endOf } = bar.current;
    if (bar.current.start !== start) scrollTo(0);
    else scrollTo(endOf === count ? Infinity : line);
  }, [scrollTo, count, start]);

  useEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const onScroll = () => {
      const at = element[position];
      // The scroll bar is coarser than the lines, so it must not correct a move that scrollTo made.
      if (at === bar.current.at) return;
      const line = at >= travel - 1 ? last : Math.round((at / travel) * last);
      bar.current = { start, at, line, endOf: line && line === last ? count : 0 };
      setWanted((old) => (old.first === line ? old : { start, first: line }));
    };
    // On a compressed scroll bar, one notch of the wheel would jump over lines that were never seen.
    const onWheel = (event: WheelEvent) => {
      const turn = wheelTurn(event, direction);
      if (!turn) return;
      event.preventDefault();
      scrollTo(bar.current.line + turn / step);
    };
    const listening = new AbortController();
    const { signal } = listening;
    element.addEventListener("scroll", onScroll, { signal });
    if (travel === MAX_TRAVEL) element.addEventListener("wheel", onWheel, { signal, passive: false });
    return () => listening.abort();
  }, [scroller, direction, position, step, count, last, travel, start, scrollTo]);

  return { first, travel, scrollTo };
}

export function useRowWindow(scroller: Scroller, room: Room, count: number, start: unknown): GridWindow {
  const size = Math.min(count, Math.max(1, Math.floor(room.body / ROW_HEIGHT)));
  const { first, travel, scrollTo } = useFirst(scroller, "down", count, count - size, start);
  function reveal(row: number) {
    if (row < first) scrollTo(row);
    else if (row >= first + size) scrollTo(row - size + 1);
  }
  return { first, size, count, start, travel, reveal };
}

export interface Columns {
  count: number;
  /** That of the rows' headers, which stay in sight. */
  frozenWidth: number;
  widthOf: (column: number) => number;
}

/** The last column in sight may be cut off, and `whole` counts those that are not. */
export function useColumnWindow(
  scroller: Scroller,
  room: Room,
  columns: Columns,
  start: unknown,
): GridWindow & Columns & { whole: number } {
  const { count, frozenWidth, widthOf } = columns;
  function fitting(from: number, step: 1 | -1): number {
    let [left, fit] = [room.width - frozenWidth, 0];
    for (let column = from; column >= 0 && column < count && widthOf(column) <= left; column += step, fit++)
      left -= widthOf(column);
    return Math.max(1, fit);
  }
  const firstWith = (last: number) => Math.max(0, last + 1 - fitting(last, -1));
  const { first, travel, scrollTo } = useFirst(scroller, "across", count, firstWith(count - 1), start);
  function reveal(column: number) {
    if (column < first) scrollTo(column);
    else if (firstWith(column) > first) scrollTo(firstWith(column));
  }
  const whole = fitting(first, 1);
  return { ...columns, first, size: Math.min(count - first, whole + 1), whole, start, travel, reveal };
}
