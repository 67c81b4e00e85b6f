import type { ReactNode } from "react";
import { Grid } from "../ui/Grid";
import type { GridCell } from "../ui/Grid";
import { Icon } from "../ui/Icon";
import { ROW_HEIGHT } from "../ui/useGridWindow";
import { words } from "../words";

export interface Column<R> {
  heading: ReactNode;
  /** The figure's definition. */
  help?: string;
  /** Neighbours with the same group share a heading above their own. */
  group?: string;
  isText?: boolean;
  /** `index` is past the last row's in the footer. */
  cell: (row: R, index: number) => GridCell;
  sort?: { direction?: "ascending" | "descending"; run: () => void };
}

interface TableProps<R> {
  label: string;
  columns: Column<R>[];
  /** A row that has yet to come is undefined. */
  rows: Pick<(R | undefined)[], "length" | "at">;
  foot?: R;
  /** The table is as high as this many rows at most. Without it, it takes the room that is left. */
  mostRows?: number;
  /** The rows go back to their top when this changes. */
  order?: string;
  onWindow?: (first: number, size: number) => void;
}

const HEADING_HEIGHT = 30;
/** For the grid's caption, which shares it with a scroll bar. */
const SPARE_HEIGHT = 40;
const MANY_COLUMNS = 14;
const PENDING: GridCell = { content: <span className="pending" /> };

export const figureCell = (content: ReactNode, onOpen?: () => void, className?: string): GridCell => ({
  content,
  onOpen,
  className,
});

function Heading<R>({
  column: { heading, help, sort },
  className,
}: {
  column: Column<R>;
  className: string;
}) {
  return (
    <th scope="col" className={className} title={help} aria-sort={sort?.direction}>
      {sort ? (
        <button type="button" className="sort" onClick={sort.run}>
          {heading}
          {sort.direction && <Icon name={sort.direction} />}
        </button>
      ) : (
        heading
      )}
    </th>
  );
}

/** A grid whose first column names its rows. */
export function Table<R>({ label, columns, rows, foot, mostRows, order, onWindow }: TableProps<R>) {
  const startsGroup = (index: number) => index < 2 || columns[index]?.group !== columns[index - 1]?.group;
  const starts = [...columns.keys()].filter(startsGroup);
  const classes = columns.map(({ isText }, index) =>
    [!isText && index > 0 && "number", index > 1 && startsGroup(index) && "edge"].filter(Boolean).join(" "),
  );
  const headRows = columns.some(({ group }) => group) ? 2 : 1;

  function groupHeading(start: number, place: number) {
    const group = columns[start]?.group;
    const Tag = group ? "th" : "td";
    const span = (starts[place + 1] ?? columns.length) - start;
    return (
      <Tag key={start} colSpan={span} className={["corner", "group"][start] ?? "group edge"}>
        {group}
      </Tag>
    );
  }

  const line = (row: R | undefined, index: number) => ({
    cells: columns.map((column, place) => {
      const cell = row === undefined ? PENDING : column.cell(row, index);
      return { ...cell, className: `${classes[place]} ${cell.className ?? ""}` };
    }),
  });

  const head = (
    <>
      {headRows > 1 && <tr>{starts.map(groupHeading)}</tr>}
      <tr>
        {columns.map((column, index) => (
          <Heading key={index} column={column} className={index ? (classes[index] ?? "") : "corner"} />
        ))}
      </tr>
    </>
  );
  const lines = mostRows && Math.min(rows.length, mostRows) + (foot ? 1 : 0);
  const height = lines && lines * ROW_HEIGHT + headRows * HEADING_HEIGHT + SPARE_HEIGHT;
  return (
    <div
      className={["report-table", !mostRows && "fills", columns.length > MANY_COLUMNS && "dense"]
        .filter(Boolean)
        .join(" ")}
      style={{ height }}
    >
      <Grid
        label={label}
        head={head}
        headRows={headRows}
        rowCount={rows.length}
        row={(index) => line(rows.at(index), index)}
        foot={foot && line(foot, rows.length)}
        layout={JSON.stringify([label, columns.length, order])}
        order={order}
        onWindow={onWindow}
      />
    </div>
  );
}

export const totalCell: GridCell = { content: words.drill.total };
