import { named } from "../api/cube";
import type { Cube, Field } from "../api/types";
import { formatMember } from "../format";
import type { Filter, RangeFilter } from "../view/view";
import { words } from "../words";

const NAMED_MEMBERS = 2;

function describeRange(field: Field, { from, to }: RangeFilter): string {
  if (!to) return words.filters.atLeast(formatMember(field, from));
  if (!from) return words.filters.atMost(formatMember(field, to));
  return words.dates.span(formatMember(field, from), formatMember(field, to));
}

export function describeFilter(cube: Cube, filter: Filter): string {
  const field = named(cube.fields, filter.field);
  if ("values" in filter) {
    const first = filter.values.slice(0, NAMED_MEMBERS).map((value) => formatMember(field, value));
    const list = words.filters.list(first, filter.values.length - first.length);
    return filter.exclude ? words.filters.not(list) : list;
  }
  if ("match" in filter) return words.filters.matching[filter.match](filter.text, filter.exclude);
  const range = describeRange(field, filter);
  return filter.blanks ? words.filters.orBlank(range) : range;
}
