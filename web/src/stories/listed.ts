/** The links in a list of rows. */
import type { Cube, Query, Value } from "../api/types";
import type { GridCell } from "../ui/Grid";
import { hasStories, hrefOf, keyOf } from "./address";
import { hrefOfField, linkedCell } from "./links";

/** Adds the key's fields that the list lacks, after its own. One that would leave out rows stays out. */
export function withKey(cube: Cube, query: Query): Query {
  const { list = [] } = query;
  const lacking = cube.fields.filter(({ name }) => cube.key.includes(name) && !list.includes(name));
  if (!hasStories(cube) || lacking.some(({ narrows }) => narrows)) return query;
  return { ...query, list: [...list, ...lacking.map(({ name }) => name)] };
}

/**
 * `cells` are a row's number and then the query's columns, and `values` answer `withKey`. Where the key's last part is
 * not listed, the number leads to the contract.
 */
export function withLinks(
  cube: Cube,
  query: Query,
  values: Value[] | undefined,
  cells: GridCell[],
  to?: string,
): GridCell[] {
  if (!values) return cells;
  const { list = [] } = query;
  const row = Object.fromEntries(
    (withKey(cube, query).list ?? []).map((name, at) => [name, values[at] ?? null]),
  );
  const isKeyListed = list.includes(cube.key.at(-1) ?? "");
  const hrefs = [
    isKeyListed ? undefined : hrefOf(cube, "contract", keyOf(cube, row), to),
    ...list.map((name) => hrefOfField(cube, name, row, to)),
  ];
  return cells.map((cell, index) => linkedCell(cell, hrefs[index]));
}
