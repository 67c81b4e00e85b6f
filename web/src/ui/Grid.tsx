import { useEffect, useId, useLayoutEffect, useRef, useState } from "react";
import type { KeyboardEvent, ReactNode } from "react";
import { words } from "../words";
import { ROW_HEIGHT, useRowWindow } from "./useRowWindow";
import "./grid.css";

export interface GridCell {
  content: ReactNode;
  className?: string;
  expanded?: boolean;
  /** Called on a click, Enter or Space. */
  onOpen?: () => void;
}

/** The first cell is the row's header, and stays in sight. Every row has the same number of cells. */
export interface GridRow {
  cells: GridCell[];
  className?: string;
}

interface GridProps {
  label: string;
  head: ReactNode;
  headRows: number;
  rowCount: number;
  row: (index: number) => GridRow;
  foot?: GridRow;
  /** Columns only widen as rows scroll by, until this changes. */
  layout: unknown;
  /** The rows go back to their top when this changes. */
  order?: string;
  onWindow?: (first: number, size: number) => void;
}

interface Place {
  row: number;
  column: number;
}

function placeAfter(event: KeyboardEvent, { row, column }: Place, page: number): Place | undefined {
  const far = event.ctrlKey || event.metaKey;
  const step = far ? Infinity : 1;
  const moves: Record<string, Place> = {
    ArrowUp: { row: row - step, column },
    ArrowDown: { row: row + step, column },
    ArrowLeft: { row, column: column - step },
    ArrowRight: { row, column: column + step },
    PageUp: { row: row - page, column },
    PageDown: { row: row + page, column },
    Home: far ? { row: 0, column } : { row, column: 0 },
    End: far ? { row: Infinity, column } : { row, column: Infinity },
  };
  return event.altKey ? undefined : moves[event.key];
}

function holdColumnWidths(table: HTMLTableElement): void {
  const cells = table.querySelector("tbody tr, tfoot tr")?.children ?? [];
  const widths = [...cells].map((cell) => cell.getBoundingClientRect().width);
  table.querySelectorAll("col").forEach((column, index) => (column.style.width = `${widths[index] ?? 0}px`));
}

function revealColumn(scroller: HTMLElement, column: number): void {
  const cells = scroller.querySelector("tbody tr, tfoot tr")?.children;
  const [frozen, cell] = [cells?.[0]?.getBoundingClientRect(), cells?.[column]?.getBoundingClientRect()];
  if (!frozen || !cell || !column) return;
  const right = scroller.getBoundingClientRect().left + scroller.clientWidth;
  scroller.scrollLeft += Math.min(0, cell.left - frozen.right) + Math.max(0, cell.right - right);
}

/** A table with frozen edges that draws only the rows in sight, and moves a cursor by keyboard. */
export function Grid({ label, head, headRows, rowCount, row, foot, layout, order, onWindow }: GridProps) {
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const table = useRef<HTMLTableElement>(null);
  const { first, size, height, onScroll, scrollTo } = useRowWindow(scroller, rowCount);
  const [wanted, setWanted] = useState<Place>({ row: 0, column: 0 });

  const rows = Array.from({ length: size }, (_, offset) => row(first + offset));
  const columnCount = (rows[0] ?? foot)?.cells.length ?? 0;
  const lastRow = foot ? rowCount : rowCount - 1;
  const clamp = (place: Place): Place => ({
    row: Math.max(0, Math.min(place.row, lastRow)),
    column: Math.max(0, Math.min(place.column, columnCount - 1)),
  });
  const cursor = clamp(wanted);

  useLayoutEffect(() => {
    scroller.current?.scrollTo({ top: 0 });
  }, [order]);
  useEffect(() => onWindow?.(first, size), [onWindow, first, size]);
  useLayoutEffect(() => {
    table.current?.querySelectorAll("col").forEach((column) => (column.style.width = ""));
  }, [layout]);
  useLayoutEffect(() => {
    if (table.current) holdColumnWidths(table.current);
  });

  function moveTo(place: Place) {
    setWanted(place);
    if (place.row < first) scrollTo(place.row);
    else if (place.row >= first + size) scrollTo(place.row - size + 1);
    if (scroller.current) revealColumn(scroller.current, place.column);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.target !== table.current) return;
    const next = placeAfter(event, cursor, size);
    if (next) moveTo(clamp(next));
    else if (event.key === "Enter" || event.key === " ")
      (cursor.row < rowCount ? row(cursor.row) : foot)?.cells[cursor.column]?.onOpen?.();
    else return;
    event.preventDefault();
  }

  const drawRow = ({ cells, className }: GridRow, index: number) => (
    <tr key={index} className={className} aria-rowindex={headRows + index + 1} style={{ height: ROW_HEIGHT }}>
      {cells.map((cell, column) => {
        const Tag = column ? "td" : "th";
        const isCursor = index === cursor.row && column === cursor.column;
        return (
          <Tag
            key={column}
            id={`${id}-${index}-${column}`}
            role={column ? "gridcell" : "rowheader"}
            className={cell.className}
            aria-expanded={cell.expanded}
            data-cursor={isCursor || undefined}
            data-opens={cell.onOpen && true}
            onClick={() => {
              setWanted({ row: index, column });
              cell.onOpen?.();
            }}
          >
            {cell.content}
          </Tag>
        );
      })}
    </tr>
  );

  return (
    <div className="grid" ref={scroller} onScroll={onScroll} tabIndex={-1}>
      <div className="grid-travel" style={{ height }}>
        <table
          ref={table}
          role="grid"
          tabIndex={0}
          aria-label={label}
          aria-rowcount={headRows + lastRow + 1}
          aria-activedescendant={`${id}-${cursor.row}-${cursor.column}`}
          onKeyDown={onKeyDown}
        >
          <caption>
            <span>{size < rowCount && words.grid.inSight(first + 1, first + size, rowCount)}</span>
          </caption>
          <colgroup>
            {Array.from({ length: columnCount }, (_, column) => (
              <col key={column} />
            ))}
          </colgroup>
          <thead>{head}</thead>
          <tbody>{rows.map((each, offset) => drawRow(each, first + offset))}</tbody>
          <tfoot>{foot && drawRow(foot, rowCount)}</tfoot>
        </table>
      </div>
    </div>
  );
}
