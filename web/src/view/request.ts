/** A view as a request for a pivot. */
import { isNumeric, named } from "../api/cube";
import { readFrom } from "../api/store";
import type { Axis, Cube, Figure, PivotRequest } from "../api/types";
import { figureKey, isChange, isPlain } from "./view";
import type { ValueSpec, View } from "./view";
import { allOf, viewConditions } from "./where";

/** The values in each cell: the view's own, and with "compare with" a change after each plain number. */
export function shownValues(cube: Cube, { values, compare }: View): ValueSpec[] {
  const chosen = new Set(values.map(figureKey));
  return values.flatMap((value) => {
    if (!compare || !isPlain(value) || !isNumeric(named(cube.measures, value.measure))) return [value];
    const change: ValueSpec = { measure: value.measure, show: "change", since: compare };
    return chosen.has(figureKey(change)) ? [value] : [value, change];
  });
}

export function figureOf(value: ValueSpec): Figure {
  const { measure, show, since } = value;
  return { measure, show: isPlain(value) ? undefined : show, since: isChange(value) ? since : undefined };
}

function sideOf({ sort, keep, ...axis }: Axis): Axis {
  return {
    ...axis,
    sort: sort?.by ? { ...sort, by: figureOf(sort.by) } : sort,
    keep: keep.map((each) => ({ ...each, by: figureOf(each.by) })),
  };
}

/** Its values are `shownValues`, in that order. */
export function pivotRequest(cube: Cube, view: View): PivotRequest {
  return {
    ...readFrom(cube),
    define: view.define,
    where: allOf(viewConditions(cube, view)),
    rows: sideOf(view.rows),
    columns: sideOf(view.columns),
    values: shownValues(cube, view).map(figureOf),
  };
}
