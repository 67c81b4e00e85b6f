/** A view's choices as the conditions of a query. */
import type { Cube, Where } from "../api/types";
import { monthEnds, rangeOf } from "./dates";
import type { Axis, Filter, Line, Path, View } from "./view";

export const allOf = (conditions: Where[]): Where => ({ all: conditions });

export function filterCondition(filter: Filter): Where {
  if ("values" in filter) return { [filter.field]: filter.exclude ? { not: filter.values } : filter.values };
  if ("match" in filter) {
    const test = { [filter.match]: filter.text };
    return { [filter.field]: filter.exclude ? { not: test } : test };
  }
  const range = { [filter.field]: { gte: filter.from || undefined, lte: filter.to || undefined } };
  return filter.blanks ? { any: [range, { [filter.field]: null }] } : range;
}

/** "Latest" names its date, so that one screen's queries agree even if a new date is published among them. */
function dateCondition(cube: Cube, { dates }: View): Where {
  if (!dates) return { [cube.date]: { lte: cube.dates.at(-1) } };
  if ("quick" in dates && dates.quick === "monthEnds") return { [cube.date]: monthEnds(cube) };
  const { from, to } = rangeOf(cube, dates);
  return { [cube.date]: from === to ? from : { gte: from, lte: to } };
}

export function viewConditions(cube: Cube, view: View): Where[] {
  return [dateCondition(cube, view), ...view.filters.map(filterCondition)];
}

function pathConditions(axis: Axis, path: Path): Where[] {
  return axis.fields.slice(0, path.length).map((field, level) => ({ [field]: path[level] }));
}

function lineConditions(axis: Axis, { path, except }: Line): Where[] {
  const field = axis.fields[path.length];
  return [...pathConditions(axis, path), ...(except && field ? [{ [field]: { not: except } }] : [])];
}

/** What a row must pass to lie in the cell: the view's dates and filters, and the cell's members. */
export function cellConditions(cube: Cube, view: View, row: Line, column: Line): Where[] {
  return [
    ...viewConditions(cube, view),
    ...lineConditions(view.rows, row),
    ...lineConditions(view.columns, column),
  ];
}
