/** Each change that a user can make, as a function from one view to the next. */
import { figureOf } from "./request";
import { axisNames, figureKey, isPlain, lineKey, pathKey, startsWith } from "./view";
import type { Axis, AxisName, Filter, Keep, Line, Path, Sort, ValueSpec, View } from "./view";

export const otherAxis = (name: AxisName): AxisName => (name === "rows" ? "columns" : "rows");

const holds = (paths: Path[], path: Path) => paths.some((other) => pathKey(other) === pathKey(path));

export function isOpen({ depth, open, closed }: Axis, path: Path): boolean {
  return path.length < depth ? !holds(closed, path) : holds(open, path);
}

function setAxis(view: View, name: AxisName, change: Partial<Axis>): View {
  return { ...view, [name]: { ...view[name], ...change } };
}

function mapKeeps(view: View, change: (keep: Keep) => Keep[]): View {
  return axisNames.reduce((next, name) => setKeep(next, name, view[name].keep.flatMap(change)), view);
}

function isSortShown({ values, compare }: View, across: Axis, { by, at = [], except }: Sort): boolean {
  if (!by) return true;
  const changes = values
    .filter(isPlain)
    .map((value): ValueSpec => ({ ...value, show: "change", since: compare }));
  const parents = at.map((_, level) => at.slice(0, level + 1)).slice(0, except ? undefined : -1);
  return (
    [...values, ...changes].some((value) => figureKey(value) === figureKey(by)) &&
    parents.every((parent) => isOpen(across, parent))
  );
}

/** A sort by a figure that is no longer on screen would be a riddle. */
function dropHiddenSorts(view: View): View {
  return axisNames.reduce((next, name) => {
    const { sort } = view[name];
    const isShown = !sort || isSortShown(view, view[otherAxis(name)], sort);
    return isShown ? next : setAxis(next, name, { sort: undefined });
  }, view);
}

/** Members stay expanded, and what ranks by them stays, as far down as the levels stay the same. */
export function setFields(view: View, name: AxisName, fields: string[]): View {
  const [axis, across] = [view[name], view[otherAxis(name)]];
  const isKept = (levels: number) =>
    axis.fields.slice(0, levels).every((field, level) => fields[level] === field);
  const canOpen = (path: Path) => path.length < fields.length && isKept(path.length);
  const stillRanks = ({ at = [], except }: Pick<Sort, "at" | "except">) =>
    isKept(at.length + (except ? 1 : 0));
  const line = view.drill?.[name === "rows" ? "row" : "column"];
  const drill = line && stillRanks({ at: line.path, except: line.except }) ? view.drill : undefined;
  const next = setAxis({ ...view, drill }, name, {
    fields,
    depth: Math.max(1, Math.min(axis.depth, fields.length)),
    open: axis.open.filter(canOpen),
    closed: axis.closed.filter(canOpen),
    sort: fields.length ? axis.sort : undefined,
    keep: axis.keep.filter(({ field }) => fields.includes(field)),
  });
  return setAxis(next, otherAxis(name), {
    sort: across.sort && stillRanks(across.sort) ? across.sort : undefined,
    keep: across.keep.filter(stillRanks),
  });
}

/** A top, a test or a drill-through goes with the value that it read, and with the last value of its measure. */
export function setValues(view: View, values: ValueSpec[]): View {
  const isLost = (isIt: (value: ValueSpec) => boolean) => view.values.some(isIt) && !values.some(isIt);
  const stays = (figure: ValueSpec) =>
    !isLost((value) => figureKey(value) === figureKey(figure)) &&
    !isLost(({ measure }) => measure === figure.measure);
  const drill = view.drill && stays(view.drill.value) ? view.drill : undefined;
  return dropHiddenSorts(mapKeeps({ ...view, values, drill }, (keep) => (stays(keep.by) ? [keep] : [])));
}

/** A sort or a top by the change that "compare with" adds follows it to the new date. */
export function setCompare(view: View, compare?: string): View {
  const isAdded = (by: ValueSpec) =>
    by.show === "change" &&
    by.since === view.compare &&
    !view.values.some((value) => figureKey(value) === figureKey(by));
  const next = mapKeeps({ ...view, compare }, (keep) => {
    if (!isAdded(keep.by)) return [keep];
    return compare ? [{ ...keep, by: { ...keep.by, since: compare } }] : [];
  });
  const { sort } = view.rows;
  const follows = compare && sort?.by?.show === "change" && !isSortShown(next, view.columns, sort);
  return dropHiddenSorts(
    follows && sort.by
      ? setAxis(next, "rows", { sort: { ...sort, by: { ...sort.by, since: compare } } })
      : next,
  );
}

export function toggleMember(view: View, name: AxisName, path: Path): View {
  const axis = view[name];
  const outside = (paths: Path[]) => paths.filter((other) => !startsWith(other, path));
  const [open, closed] = [outside(axis.open), outside(axis.closed)];
  const isOpenByDepth = path.length < axis.depth;
  if (isOpen(axis, path) === isOpenByDepth) (isOpenByDepth ? closed : open).push(path);
  return dropHiddenSorts(setAxis(view, name, { open, closed }));
}

/** Shows exactly so many levels, under every member. */
export function setDepth(view: View, name: AxisName, depth: number): View {
  return dropHiddenSorts(setAxis(view, name, { depth, open: [], closed: [] }));
}

export function collapseAll(view: View): View {
  return axisNames.reduce((next, name) => setDepth(next, name, 1), view);
}

export function setKeep(view: View, name: AxisName, keep: Keep[]): View {
  return setAxis(view, name, { keep });
}

export function setSort(view: View, name: AxisName, sort?: Sort): View {
  return setAxis(view, name, { sort });
}

export function swapAxes(view: View): View {
  return { ...view, rows: view.columns, columns: view.rows };
}

/** Replaces the field's filter in its place, adds one, or with none removes it. */
export function setFilter<V extends Pick<View, "filters">>(view: V, field: string, filter?: Filter): V {
  const filters = view.filters.flatMap((old) => (old.field === field ? (filter ?? []) : old));
  return { ...view, filters: filter && !filters.includes(filter) ? [...filters, filter] : filters };
}

/** The rows' sort, if it is by this value in this column, or with no value by label. */
export function sortOn({ rows: { sort } }: View, column: Line, value?: ValueSpec): Sort | undefined {
  if (!sort?.by || !value) return sort?.by || value ? undefined : sort;
  const isSame = lineKey({ path: sort.at ?? [], except: sort.except }) === lineKey(column);
  return isSame && figureKey(sort.by) === figureKey(value) ? sort : undefined;
}

export function sortBy({ path, except }: Line, value: ValueSpec, descending: boolean): Sort {
  return { by: figureOf(value), at: path.length || except ? path : undefined, except, descending };
}

/** Figures go largest first, then smallest first, then back to the labels' order. Labels only turn round. */
export function cycleSort(view: View, column: Line, value?: ValueSpec): View {
  if (!value) return setSort(view, "rows", view.rows.sort ? undefined : { descending: true });
  const current = sortOn(view, column, value);
  return setSort(view, "rows", current && !current.descending ? undefined : sortBy(column, value, !current));
}
