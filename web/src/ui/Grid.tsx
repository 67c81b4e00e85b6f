import { useEffect, useLayoutEffect, useRef } from "react";
import { GridTable } from "./GridTable";
import type { GridContent } from "./GridTable";
import { useRoom, useRowWindow } from "./useGridWindow";

export type { GridCell, GridRow } from "./GridTable";

interface GridProps extends GridContent {
  rowCount: number;
  /** Columns only widen as rows scroll by, until this changes. */
  layout: unknown;
  /** The rows go back to their top when this changes. */
  order?: string;
  onWindow?: (first: number, size: number) => void;
}

function holdColumnWidths(scroller: HTMLElement): void {
  const cells = scroller.querySelector("tbody tr, tfoot tr")?.children ?? [];
  const widths = [...cells].map((cell) => cell.getBoundingClientRect().width);
  scroller
    .querySelectorAll("col")
    .forEach((column, index) => (column.style.width = `${widths[index] ?? 0}px`));
}

/** Any number of rows, in a few columns that take their widths from their contents. */
export function Grid({ rowCount, layout, order, onWindow, ...content }: GridProps) {
  const scroller = useRef<HTMLDivElement>(null);
  const room = useRoom(scroller);
  const rows = useRowWindow(scroller, room, rowCount, order);

  useEffect(() => onWindow?.(rows.first, rows.size), [onWindow, rows.first, rows.size]);
  useLayoutEffect(() => {
    scroller.current?.querySelectorAll("col").forEach((column) => (column.style.width = ""));
  }, [layout]);
  useLayoutEffect(() => {
    if (scroller.current) holdColumnWidths(scroller.current);
  });

  return <GridTable {...content} scroller={scroller} room={room} rows={rows} />;
}
