/** A view as the URL's fragment, which never reaches the server and so has no limit on its length there. */
import { named } from "../api/cube";
import type { Cube, Model } from "../api/types";
import { words } from "../words";
import { cubeOf, fieldsUsed } from "./cube";
import { otherAxis } from "./edits";
import * as shapes from "./shapes";
import type { Check } from "./shapes";
import { axisNames, defaultView, isPlain } from "./view";
import type { Axis, AxisName, Drill, Path, Sort, ValueSpec, View } from "./view";

/** A plain value is its measure's name, which keeps a link short and readable. */
function encodeValue(value: ValueSpec): string {
  const isName = isPlain(value) && !value.heat && !value.measure.startsWith("{");
  return isName ? value.measure : JSON.stringify(value);
}

export function encodeView(view: View): string {
  const params = new URLSearchParams({ cube: view.cube });
  const addJson = (key: string, value: unknown) => params.append(key, JSON.stringify(value));
  for (const name of axisNames) {
    const axis = view[name];
    for (const field of axis.fields) params.append(name, field);
    if (axis.depth > 1) addJson(`${name}.depth`, axis.depth);
    for (const key of ["open", "closed", "keep"] as const)
      for (const item of axis[key]) addJson(`${name}.${key}`, item);
    if (axis.sort) addJson(`${name}.sort`, axis.sort);
  }
  for (const value of view.values) params.append("measures", encodeValue(value));
  for (const filter of view.filters) addJson("filter", filter);
  for (const key of ["store", "compare", "chart", "saved"] as const)
    if (view[key]) params.append(key, view[key]);
  for (const key of ["dates", "define", "drill"] as const) if (view[key]) addJson(key, view[key]);
  return params.toString();
}

function checked<T>(value: unknown, check: Check<T>): T {
  if (!check(value)) throw new Error(words.errors.damagedLink);
  return value;
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new Error(words.errors.damagedLink, { cause });
  }
}

export const readJson = <T>(params: URLSearchParams, key: string, check: Check<T>): T[] =>
  params.getAll(key).map((text) => checked(parse(text), check));
export const readText = <T>(params: URLSearchParams, key: string, check: Check<T>): T | undefined =>
  params.has(key) ? checked(params.get(key), check) : undefined;
const readValue = (text: string) =>
  text.startsWith("{") ? checked(parse(text), shapes.isValueSpec) : { measure: text };

/** A link may also give the rows' order as `sort`, by a measure's name. */
function readShortSort(params: URLSearchParams): Sort | undefined {
  const [sort] = readJson(params, "sort", shapes.isShortSort);
  if (!sort?.measure) return sort && { descending: sort.descending };
  return { by: { measure: sort.measure }, at: sort.column, descending: sort.descending };
}

function readAxis(params: URLSearchParams, name: AxisName): Axis {
  const [sort] = readJson(params, `${name}.sort`, shapes.isSort);
  return {
    fields: params.getAll(name),
    depth: readJson(params, `${name}.depth`, shapes.isCount)[0] ?? 1,
    open: readJson(params, `${name}.open`, shapes.isPath),
    closed: readJson(params, `${name}.closed`, shapes.isPath),
    sort: sort ?? (name === "rows" ? readShortSort(params) : undefined),
    keep: readJson(params, `${name}.keep`, shapes.isKeep),
  };
}

/** A link may also give the cell as two paths and a measure's name. */
function readDrill(text: string): Drill {
  const drill = parse(text);
  if (!shapes.isShortDrill(drill)) return checked(drill, shapes.isDrill);
  const { row, column, measure, sort } = drill;
  return { row: { path: row }, column: { path: column }, value: { measure }, sort };
}

function checkAgainst(cube: Cube, view: View): void {
  const { drill } = view;
  if (view.store === "history" && !cube.stores?.history.length)
    throw new Error(words.history.nothingArchived);
  const fits = (fields: string[], path: Path = []) => checked(path.length <= fields.length, shapes.isTrue);
  for (const name of fieldsUsed(view)) named(cube.fields, name);
  for (const { measure } of [...view.values, ...(drill ? [drill.value] : [])]) named(cube.measures, measure);
  for (const name of axisNames)
    for (const ranking of [view[name].sort, ...view[name].keep]) {
      if (ranking?.by) named(cube.measures, ranking.by.measure);
      fits(view[otherAxis(name)].fields, ranking?.at);
    }
  fits(drill?.chart?.rows ?? view.rows.fields, drill?.row.path);
  fits(drill?.chart?.columns ?? view.columns.fields, drill?.column.path);
}

/** Throws if the link does not fit the model: to drop a part of it, such as a filter, would change the figures. */
export function decodeView(model: Model, fragment: string): { cube: Cube; view: View } {
  const params = new URLSearchParams(fragment);
  const firstLoaded = model.cubes.find(({ dates }) => dates.length) ?? model.cubes[0];
  const modelled = named(model.cubes, params.get("cube") ?? firstLoaded?.name ?? "");
  if (!params.has("cube")) {
    const view = defaultView(modelled);
    return { cube: cubeOf(modelled, view), view };
  }
  const view: View = {
    cube: modelled.name,
    store: readText(params, "store", shapes.isStore),
    rows: readAxis(params, "rows"),
    columns: readAxis(params, "columns"),
    values: params.getAll("measures").map(readValue),
    filters: readJson(params, "filter", shapes.isFilter),
    dates: readJson(params, "dates", shapes.isDateRange)[0],
    compare: readText(params, "compare", shapes.isWhen),
    define: readJson(params, "define", shapes.isDefinitions)[0],
    chart: readText(params, "chart", shapes.isChartKind),
    drill: params.getAll("drill").map(readDrill)[0],
    saved: params.get("saved") ?? undefined,
  };
  const cube = cubeOf(modelled, view);
  checkAgainst(cube, view);
  return { cube, view };
}
