import { useId, useRef, useState } from "react";
import type { KeyboardEvent, MouseEvent, ReactNode } from "react";
import { words } from "../words";
import { indexesOf, ROW_HEIGHT } from "./useGridWindow";
import type { Columns, GridWindow, Room, Scroller } from "./useGridWindow";
import { useKeptPlace } from "./useKeptPlace";
import "./grid.css";

export interface GridCell {
  content: ReactNode;
  className?: string;
  expanded?: boolean;
  /** Called on a click, Enter or Space. */
  onOpen?: () => void;
  /** It opens another page, and Back returns to it. */
  isLink?: boolean;
}

/** The first cell is the row's header, and stays in sight. Every row has the same number of cells. */
export interface GridRow {
  cells: GridCell[];
  className?: string;
}

/** Column 0 is the rows' header. The footer is the row after the last. */
export interface Place {
  row: number;
  column: number;
}

/** The selected rows and columns that are in sight. */
export interface Selection {
  rows: number[];
  columns: number[];
  isAll: boolean;
}

export interface GridContent {
  label: string;
  head: ReactNode;
  headRows: number;
  row: (index: number) => GridRow;
  foot?: GridRow;
}

interface GridTableProps extends GridContent {
  scroller: Scroller;
  room: Room;
  rows: GridWindow;
  /** With it, a row holds its header and only these columns. Without it, all, as wide as their contents. */
  columns?: GridWindow & Columns;
  /** Stands in the line below the table. */
  note?: ReactNode;
  /** With it, a range of cells can be selected. */
  onCopy?: (selection: Selection) => void;
  onMenu?: (place: Place, cell: HTMLElement, selection: Selection) => void;
}

const ROW_STYLE = { height: ROW_HEIGHT };
const START = { row: 0, column: 0 };
const END = { row: Infinity, column: Infinity };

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

/** By the key's place too, for keyboards without Latin letters. */
const isShortcut = ({ ctrlKey, metaKey, key, code }: KeyboardEvent, letter: string) =>
  (ctrlKey || metaKey) && (/^[a-z]$/i.test(key) ? key.toUpperCase() === letter : code === `Key${letter}`);

const between = (indexes: number[], one: number, other: number) =>
  indexes.filter((index) => index >= Math.min(one, other) && index <= Math.max(one, other));

function revealDrawnColumn(scroller: HTMLElement, column: number): void {
  const cells = scroller.querySelector("tbody tr, tfoot tr")?.children;
  const [frozen, cell] = [cells?.[0]?.getBoundingClientRect(), cells?.[column]?.getBoundingClientRect()];
  if (!frozen || !cell) return;
  const right = scroller.getBoundingClientRect().left + scroller.clientWidth;
  scroller.scrollLeft += Math.min(0, cell.left - frozen.right) + Math.max(0, cell.right - right);
}

/** A table with frozen edges that draws only the cells in sight, and moves a cursor by keyboard. */
export function GridTable(props: GridTableProps) {
  const { label, head, headRows, row, foot, scroller, room, rows, columns, note, onCopy, onMenu } = props;
  const id = useId();
  const table = useRef<HTMLTableElement>(null);
  const [wanted, setWanted] = useState<{ cursor: Place; range?: [Place, Place] }>({ cursor: START });
  const [start, setStart] = useState(rows.start);
  if (start !== rows.start) {
    setStart(rows.start);
    setWanted({ cursor: { row: 0, column: wanted.cursor.column } });
  }

  const keepPlace = useKeptPlace(scroller, label, room.height > 0, (kept) => {
    setWanted({ cursor: kept });
    table.current?.focus({ preventScroll: true });
  });

  const drawn = indexesOf(rows).map(row);
  const columnCount = columns ? columns.count + 1 : ((drawn[0] ?? foot)?.cells.length ?? 0);
  const rowsInSight = [...indexesOf(rows), ...(foot ? [rows.count] : [])];
  const columnsInSight = [
    0,
    ...indexesOf(columns ?? { first: 0, size: columnCount - 1 }).map((index) => index + 1),
  ];
  const lastRow = foot ? rows.count : rows.count - 1;
  const clamp = (place: Place): Place => ({
    row: Math.max(0, Math.min(place.row, lastRow)),
    column: Math.max(0, Math.min(place.column, columnCount - 1)),
  });
  const cursor = clamp(wanted.cursor);
  const idOf = (place: Place) => `${id}-${place.row}-${place.column}`;
  const isCursorInSight = rowsInSight.includes(cursor.row) && columnsInSight.includes(cursor.column);

  function selectionOf([from, to]: [Place, Place]): Selection {
    const [down, across] = [
      between(rowsInSight, from.row, to.row),
      between(columnsInSight, from.column, to.column),
    ];
    return { rows: down, columns: across, isAll: to === END };
  }
  const selection = selectionOf(wanted.range ?? [cursor, cursor]);
  const isSelected = (place: Place) =>
    selection.rows.includes(place.row) && selection.columns.includes(place.column);

  function point(place: Place, extend: boolean) {
    setWanted({ cursor: place, range: extend && onCopy ? [wanted.range?.[0] ?? cursor, place] : undefined });
  }

  function moveTo(place: Place, extend: boolean) {
    point(place, extend);
    if (rows.count) rows.reveal(Math.min(place.row, rows.count - 1));
    if (columns) columns.reveal(Math.max(0, place.column - 1));
    else if (scroller.current && place.column) revealDrawnColumn(scroller.current, place.column);
  }

  function open(place: Place, isFollowed = false) {
    const line = place.row < rows.count ? row(place.row) : foot;
    const cell = line?.cells[columnsInSight.indexOf(place.column)];
    if (cell?.isLink) keepPlace(place);
    if (!isFollowed) cell?.onOpen?.();
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.target !== table.current) return;
    const next = placeAfter(event, cursor, rows.size);
    if (next) moveTo(clamp(next), event.shiftKey);
    else if (event.key === "Enter" || event.key === " ") open(cursor);
    else if (onCopy && isShortcut(event, "A")) setWanted({ cursor, range: [START, END] });
    else if (onCopy && isShortcut(event, "C")) onCopy(selection);
    else if (event.key === "Escape" && wanted.range) setWanted({ cursor });
    else return;
    event.preventDefault();
  }

  function openMenu(event: MouseEvent, place: Place) {
    const cell = document.getElementById(idOf(place));
    if (!onMenu || !cell) return;
    event.preventDefault();
    if (!isSelected(place)) point(place, false);
    onMenu(place, cell, isSelected(place) ? selection : selectionOf([place, place]));
  }

  const atCell = (handle: (event: MouseEvent, place: Place) => unknown) => (event: MouseEvent) => {
    const cell = (event.target as Element).closest<HTMLTableCellElement>("td, th");
    if (!cell || !event.currentTarget.contains(cell)) return;
    const row = Number(cell.parentElement?.ariaRowIndex) - headRows - 1;
    handle(event, { row, column: columnsInSight[cell.cellIndex] ?? cell.cellIndex });
  };
  /** The cells have no handlers of their own, so that one which has not changed costs nothing to draw again. */
  const mouse = {
    onMouseDown: atCell((event, place) => event.button === 0 && point(place, event.shiftKey)),
    onMouseOver: atCell((event, place) => {
      const isDragging = event.buttons === 1 && document.activeElement === table.current;
      const hasMoved = place.row !== cursor.row || place.column !== cursor.column;
      if (onCopy && isDragging && hasMoved) point(place, true);
    }),
    // The browser follows a link itself, in this tab or another.
    onClick: atCell(
      (event, place) => event.shiftKey || open(place, !!(event.target as Element).closest("a")),
    ),
    onContextMenu: atCell(openMenu),
  };

  function drawCell(cell: GridCell, place: Place) {
    const Tag = place.column ? "td" : "th";
    return (
      <Tag
        key={place.column}
        id={idOf(place)}
        role={place.column ? "gridcell" : "rowheader"}
        className={cell.className}
        aria-colindex={columns && place.column + 1}
        aria-expanded={cell.expanded}
        aria-selected={wanted.range && isSelected(place)}
        data-cursor={(place.row === cursor.row && place.column === cursor.column) || undefined}
        data-opens={cell.onOpen && true}
      >
        {cell.content}
      </Tag>
    );
  }

  const drawRow = ({ cells, className }: GridRow, index: number) => (
    <tr key={index} className={className} aria-rowindex={headRows + index + 1} style={ROW_STYLE}>
      {cells.map((cell, offset) => drawCell(cell, { row: index, column: columnsInSight[offset] ?? offset }))}
    </tr>
  );

  const widths = columns && [columns.frozenWidth, ...indexesOf(columns).map(columns.widthOf)];
  const width = widths?.reduce((sum, each) => sum + each);
  return (
    <div className={columns ? "grid windowed" : "grid"} ref={scroller} tabIndex={-1}>
      <div
        className="grid-travel"
        style={{ height: room.height + rows.travel, width: columns && room.width + columns.travel }}
      >
        <div
          className={width && width > room.width ? "grid-sight cut" : "grid-sight"}
          style={{ width: columns && room.width }}
        >
          <table
            ref={table}
            role="grid"
            tabIndex={0}
            style={{ width }}
            aria-label={label}
            aria-rowcount={headRows + lastRow + 1}
            aria-colcount={columns && columnCount}
            aria-multiselectable={onCopy && true}
            aria-activedescendant={isCursorInSight ? idOf(cursor) : undefined}
            onKeyDown={onKeyDown}
            onContextMenu={(event) => event.target === table.current && openMenu(event, cursor)}
          >
            <caption>
              <span>
                {rows.size < rows.count &&
                  words.grid.inSight(rows.first + 1, rows.first + rows.size, rows.count)}{" "}
                {note}
              </span>
            </caption>
            <colgroup>
              {columnsInSight.map((_, offset) => (
                <col key={offset} style={{ width: widths?.[offset] }} />
              ))}
            </colgroup>
            <thead>{head}</thead>
            <tbody {...mouse}>{drawn.map((each, offset) => drawRow(each, rows.first + offset))}</tbody>
            <tfoot {...mouse}>{foot && drawRow(foot, rows.count)}</tfoot>
          </table>
        </div>
      </div>
    </div>
  );
}
