/** The edits that narrow a view to a member on screen, or leave one out. */
import type { Cube, Value } from "../api/types";
import { setFilter } from "./edits";
import { pathKey } from "./view";
import type { AxisName, Path, View } from "./view";

/** Filters every level of the member's path, as two parents may have children of one name. */
export function keepOnly(cube: Cube, view: View, name: AxisName, path: Path): View {
  return view[name].fields.slice(0, path.length).reduce((next, field, level) => {
    const value = path[level] ?? null;
    if (field === cube.date && typeof value === "string")
      return { ...next, dates: { from: value, to: value } };
    return setFilter(next, field, { field, values: [value], exclude: false });
  }, view);
}

/** A field has one filter, and only a list of members has room for one more or less. */
export function canExclude(cube: Cube, { filters }: View, field: string): boolean {
  return field !== cube.date && filters.every((filter) => filter.field !== field || "values" in filter);
}

export function excludeMember(view: View, field: string, value: Value): View {
  const old = view.filters.find((filter) => filter.field === field);
  const { values, exclude } = old && "values" in old ? old : { values: [], exclude: true };
  const others = values.filter((other) => pathKey([other]) !== pathKey([value]));
  return setFilter(view, field, { field, values: exclude ? [...others, value] : others, exclude });
}
