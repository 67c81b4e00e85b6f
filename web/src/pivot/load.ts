/** Fetches a pivot. Every figure, subtotals and totals too, is the server's: nothing is added up here. */
import { runQuery } from "../api/client";
import { measureNames } from "../view/view";
import type { Cube, Value, Where } from "../api/types";
import { pathKey } from "../view/view";
import type { Axis, Path, View } from "../view/view";
import { allOf, viewConditions } from "../view/where";
import { isCut, levelsOf, loadAxis } from "./members";
import type { Member, Source } from "./members";

export interface Pivot {
  /** What was asked. It stays on screen with its answer while the next one loads. */
  cube: Cube;
  view: View;
  rows: Member;
  columns: Member;
  /** By cellKey, a value for each measure. A cell with no rows has no entry. */
  figures: Map<string, Value[]>;
  /** All the dates that were read, ascending. */
  dates: string[];
}

export const cellKey = (row: Path, column: Path) => pathKey(row) + pathKey(column);

/** One level of an axis, as a part of a query. */
interface Level {
  members: Member[];
  by: string[];
  conditions: Where[];
}

/** Each condition tests a field that is also grouped by, so it leaves out whole cells and changes no figure. */
function queryLevels(axis: Axis, root: Member): Level[] {
  const levels = levelsOf(root);
  return levels.map((members, depth) => {
    const by = axis.fields.slice(0, depth);
    const narrowed = levels[depth - 1]?.some(isCut) ? by : by.slice(0, -1);
    const conditions = narrowed.map((field, level) => ({
      [field]: [...new Set(members.map(({ path }) => path[level]))],
    }));
    return { members, by, conditions };
  });
}

type Cell = [key: string, figures: Value[]];

async function loadCells(source: Source, rows: Level, columns: Level): Promise<Cell[]> {
  if (!columns.by.length && rows.members.every(({ totals }) => totals))
    return rows.members.map(({ path, totals = [] }) => [cellKey(path, []), totals]);
  if (!rows.by.length && columns.members.every(({ totals }) => totals))
    return columns.members.map(({ path, totals = [] }) => [cellKey([], path), totals]);

  const by = [...rows.by, ...columns.by];
  const reply = await source.run({ by, measures: measureNames(source.view) }, [
    ...rows.conditions,
    ...columns.conditions,
  ]);
  return reply.rows.map((row) => [
    cellKey(row.slice(0, rows.by.length), row.slice(rows.by.length, by.length)),
    row.slice(by.length),
  ]);
}

export async function loadPivot(cube: Cube, view: View, signal: AbortSignal): Promise<Pivot> {
  const dates = new Set<string>();
  const source: Source = {
    cube,
    view,
    async run(query, conditions = []) {
      const where = allOf([...viewConditions(cube, view), ...conditions]);
      const reply = await runQuery({ cube: cube.name, ...query, where }, signal);
      for (const date of reply.dates) dates.add(date);
      return reply;
    },
  };

  const [rows, columns] = await Promise.all([loadAxis(source, "rows"), loadAxis(source, "columns")]);
  const columnLevels = queryLevels(view.columns, columns);
  const blocks = queryLevels(view.rows, rows).flatMap((rowLevel) =>
    columnLevels.map((columnLevel) => loadCells(source, rowLevel, columnLevel)),
  );
  const figures = new Map((await Promise.all(blocks)).flat());
  return { cube, view, rows, columns, figures, dates: [...dates].sort() };
}
