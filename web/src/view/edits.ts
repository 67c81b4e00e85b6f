/** Each change that a user can make, as a function from one view to the next. */
import { axisNames, closedAxis, pathKey, startsWith } from "./view";
import type { Axis, AxisName, Filter, Path, Sort, View } from "./view";

export const otherAxis = (name: AxisName): AxisName => (name === "rows" ? "columns" : "rows");

export function isOpen(axis: Axis, path: Path): boolean {
  return axis.open.some((open) => open.length === path.length && startsWith(open, path));
}

/** A sort by a column that is no longer on screen would be a riddle. */
function dropHiddenSort(view: View): View {
  const { sort } = view;
  if (!sort?.measure) return view;
  const parent = sort.column.slice(0, -1);
  const isShown = view.measures.includes(sort.measure) && (!parent.length || isOpen(view.columns, parent));
  return isShown ? view : { ...view, sort: undefined };
}

/** Members stay expanded as far down as the levels stay the same. */
export function setFields(view: View, name: AxisName, fields: string[]): View {
  const isKept = (path: Path) => path.every((_, level) => fields[level] === view[name].fields[level]);
  const open = view[name].open.filter((path) => path.length < fields.length && isKept(path));
  const sort = name === "columns" && view.sort && !isKept(view.sort.column) ? undefined : view.sort;
  return { ...view, [name]: { ...view[name], fields, open }, sort };
}

/** Puts fields at the end of an axis, taking them from wherever they were. */
export function addFields(view: View, name: AxisName, fields: string[]): View {
  return axisNames.reduce((next, axis) => {
    const others = view[axis].fields.filter((field) => !fields.includes(field));
    return setFields(next, axis, axis === name ? [...others, ...fields] : others);
  }, view);
}

export function setMeasures(view: View, measures: string[]): View {
  return dropHiddenSort({ ...view, measures });
}

export function toggleMember(view: View, name: AxisName, path: Path): View {
  const axis = view[name];
  const open = isOpen(axis, path)
    ? axis.open.filter((other) => !startsWith(other, path))
    : [...axis.open, path];
  return dropHiddenSort({ ...view, [name]: { ...axis, open } });
}

export function collapseAll(view: View): View {
  return dropHiddenSort({
    ...view,
    rows: closedAxis(view.rows.fields),
    columns: closedAxis(view.columns.fields),
  });
}

export function showMore(view: View, name: AxisName): View {
  return { ...view, [name]: { ...view[name], more: view[name].more + 1 } };
}

export function swapAxes(view: View): View {
  return { ...view, rows: view.columns, columns: view.rows, sort: undefined };
}

/** Replaces the field's filter in its place, adds one, or with none removes it. */
export function setFilter(view: View, field: string, filter?: Filter): View {
  const filters = view.filters.flatMap((old) => (old.field === field ? (filter ?? []) : old));
  return { ...view, filters: filter && !filters.includes(filter) ? [...filters, filter] : filters };
}

export function sortOn(view: View, column: Path, measure?: string): Sort | undefined {
  const { sort } = view;
  return sort && sort.measure === measure && pathKey(sort.column) === pathKey(column) ? sort : undefined;
}

/** Figures go largest first, then smallest first, then back to the labels' order. Labels only turn round. */
export function cycleSort(view: View, column: Path, measure?: string): View {
  const current = sortOn(view, column, measure);
  if (!measure) return { ...view, sort: view.sort ? undefined : { column, descending: true } };
  if (current && !current.descending) return { ...view, sort: undefined };
  return { ...view, sort: { measure, column, descending: !current } };
}
