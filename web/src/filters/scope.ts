/** Which rows a filter's members are drawn from. */
import { named, picksSnapshot, spansDates } from "../api/cube";
import type { Cube, Field, Query, Value, Where } from "../api/types";
import { hasDateAxis } from "../dates/captions";
import { setFilter } from "../view/edits";
import type { View } from "../view/view";
import { allOf, viewConditions } from "../view/where";

export interface Scope extends Pick<Query, "dates" | "define" | "behind"> {
  /** All that holds but the filter in hand. */
  conditions: Where[];
}

/** A filter lives in the page's address, which browsers cut at a megabyte or two. */
export const MOST_MEMBERS = 20_000;

export const memberKey = (value: Value) => JSON.stringify(value);

/** What the other filters leave, on the dates that the pivot reads. */
export function viewScope(cube: Cube, view: View, field: Field): Scope {
  const readsSeveralDates =
    hasDateAxis(cube, view) ||
    picksSnapshot(cube, field) ||
    view.values.some(({ measure }) => spansDates(cube, named(cube.measures, measure)));
  return {
    conditions: viewConditions(cube, setFilter(view, field.name)),
    dates: readsSeveralDates ? "all" : undefined,
    define: view.define,
  };
}

export function membersQuery(cube: Cube, field: Field, scope: Scope, test?: unknown): Query {
  const { conditions, ...rest } = scope;
  const where = allOf(test === undefined ? conditions : [...conditions, { [field.name]: test }]);
  return { cube: cube.name, by: [field.name], where, ...rest };
}
