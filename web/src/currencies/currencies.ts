/** What the screens need to keep amounts in different currencies apart. */
import type { Cube, Query, Reply, Value } from "../api/types";
import type { Filter } from "../view/view";

const MOST_OFFERED = 200;

export const isMixed = (value: Value | undefined) => typeof value === "object" && value?.is === "mixed";

/** With the currencies of the rows that the user sees, if there are several. */
export async function withCurrencies(cube: Cube, ask: (query: Query) => Promise<Reply>): Promise<Cube> {
  const amount = cube.measures.find(({ per }) => per);
  const field = cube.loans?.currency ?? amount?.per;
  if (!field || !amount || !cube.dates.length) return cube;
  // Amounts in different currencies say little about which is the largest.
  const { name } =
    cube.measures.find((each) => each.kind === "count" && !each.field && !each.where) ?? amount;
  const query = { cube: cube.name, by: [field], measures: [name], order: [`-${name}`], limit: MOST_OFFERED };
  // Every screen works without them, so a refusal must not keep the app from opening.
  const rows = await ask(query).then(
    (reply) => reply.rows,
    () => [],
  );
  return rows.length > 1
    ? { ...cube, currencies: { field, members: rows.map(([member = null]) => member) } }
    : cube;
}

export const onlyCurrency = (field: string, member: Value): Filter => ({
  field,
  values: [member],
  exclude: false,
});

/** Adds a filter for the cube's first currency, unless one tests the currency already. */
export function inOneCurrency({ currencies }: Cube, filters: Filter[]): Filter[] {
  if (!currencies || filters.some(({ field }) => field === currencies.field)) return filters;
  return [...filters, onlyCurrency(currencies.field, currencies.members[0] ?? null)];
}
