/** Whether two engines gave the same answer. */
import { isDeepStrictEqual } from "node:util";

/** Decimals, dates and labels are text, so they are compared exactly. */
export type Figure = string | number | boolean | null;

/** A field at another date, for a contract that has no row there. */
const ABSENT = { is: "absent" } as const;
/** The same, for one that the user may not see there. SQL spells it as the bare word. */
export const MOVED = { is: "moved" } as const;

export type Cell = Figure | typeof ABSENT | typeof MOVED;

export interface Answer {
  columns: string[];
  rows: Cell[][];
  /** From daybook: the bytes that the query's columns take in the parts that it read. */
  scanned?: number;
}

/** A ratio of two exact sums may differ in its last bits, by how each engine turns them into doubles. */
const RATIO_TOLERANCE = 1e-12;

function agree(column: string, ours: Cell | undefined, theirs: Cell | undefined, tolerance: number): boolean {
  if (isDeepStrictEqual(ours, theirs) || ours === theirs) return true;
  // An outer join gives a blank.
  if (isDeepStrictEqual(ours, ABSENT)) return theirs === null;
  if (typeof ours === "number" && typeof theirs === "number") {
    const areCounts = Number.isInteger(ours) && Number.isInteger(theirs);
    return !areCounts && Math.abs(ours - theirs) <= tolerance * Math.abs(theirs);
  }
  // SQL spells a month as its first day.
  return column.endsWith(".month") && String(theirs).startsWith(`${String(ours)}-01`);
}

/** The first difference between daybook's answer and a peer's, or undefined if there is none. */
export function findDifference(
  ours: Answer,
  theirs: Answer,
  tolerance = RATIO_TOLERANCE,
): string | undefined {
  if (ours.rows.length !== theirs.rows.length)
    return `${String(ours.rows.length)} rows against ${String(theirs.rows.length)}`;
  if (ours.rows.length === 0) return "no rows, which proves nothing";
  for (const [index, row] of ours.rows.entries()) {
    const other = theirs.rows[index] ?? [];
    if (
      row.length !== other.length ||
      !ours.columns.every((column, c) => agree(column, row[c], other[c], tolerance))
    )
      return `row ${String(index + 1)} is ${JSON.stringify(row)} against ${JSON.stringify(other)}`;
  }
  return undefined;
}

/** The same, for rows of exact figures that may come in any order. */
export function findUnorderedDifference(ours: Answer, theirs: Answer): string | undefined {
  const spell = (cell: Cell) =>
    typeof cell !== "object" || !cell ? cell : cell.is === MOVED.is ? cell.is : null;
  const sorted = ({ rows }: Answer): Answer => ({
    columns: ["row"],
    rows: rows.map((row) => [JSON.stringify(row.map(spell))]).sort(),
  });
  return findDifference(sorted(ours), sorted(theirs));
}
