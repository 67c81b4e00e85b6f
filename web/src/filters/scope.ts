/** Which rows a filter's members are drawn from. */
import { ApiError, needsArchived, runQuery } from "../api/client";
import { named, picksSnapshot, spansDates } from "../api/cube";
import { readFrom } from "../api/store";
import type { Cube, Field, Query, Reply, Value, Where } from "../api/types";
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
  return { ...readFrom(cube), by: [field.name], where, ...rest };
}

/** Members that the summaries cannot give come from the months that are kept, or else from the dates with rows. */
export async function runMembers(
  cube: Cube,
  query: Query,
  signal: AbortSignal,
): Promise<Reply & { isPart?: boolean }> {
  const { grain, stores } = cube;
  const narrower =
    query.dates === "all" || cube.kind === "events"
      ? [grain?.months && { gte: grain.months }, stores?.current].filter(Boolean)
      : [];
  const queries = [
    query,
    ...narrower.map((test) => ({ ...query, where: allOf([query.where ?? {}, { [cube.date]: test }]) })),
  ];
  for (const each of queries.slice(0, -1)) {
    try {
      return { ...(await runQuery(each, signal)), isPart: each !== query };
    } catch (error) {
      // What is purged is refused as a bad query.
      if (!needsArchived(error) && !(error instanceof ApiError && error.status === 400)) throw error;
    }
  }
  return { ...(await runQuery(queries.at(-1) ?? query, signal)), isPart: queries.length > 1 };
}
