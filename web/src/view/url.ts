/** A view as the URL's fragment, which never reaches the server and so has no limit on its length there. */
import { named } from "../api/cube";
import type { Cube, Model } from "../api/types";
import { words } from "../words";
import { axisNames, defaultView } from "./view";
import type { Axis, AxisName, DateRange, Drill, Filter, Path, Sort, View } from "./view";

export function encodeView(view: View): string {
  const params = new URLSearchParams({ cube: view.cube });
  const addJson = (key: string, value: unknown) => params.append(key, JSON.stringify(value));
  for (const name of axisNames) {
    for (const field of view[name].fields) params.append(name, field);
    for (const path of view[name].open) addJson(`${name}.open`, path);
    if (view[name].more) addJson(`${name}.more`, view[name].more);
  }
  for (const measure of view.measures) params.append("measures", measure);
  for (const filter of view.filters) addJson("filter", filter);
  for (const key of ["dates", "sort", "drill"] as const) if (view[key]) addJson(key, view[key]);
  return params.toString();
}

type Check<T> = (value: unknown) => value is T;
type Shape = Record<string, (value: unknown) => boolean>;

const isText = (value: unknown) => typeof value === "string";
const isFlag = (value: unknown) => typeof value === "boolean";
const isCount = (value: unknown): value is number => Number.isInteger(value) && Number(value) >= 0;
const isDay = (value: unknown) => isText(value) && /^\d{4}-\d\d-\d\d$/.test(value);
const isPath = (value: unknown): value is Path =>
  Array.isArray(value) && value.every((item) => item === null || typeof item !== "object");
const optional = (check: (value: unknown) => boolean) => (value: unknown) =>
  value === undefined || check(value);

function shaped<T>(...shapes: Shape[]): Check<T> {
  const fits = (value: Record<string, unknown>, shape: Shape) =>
    Object.keys(value).every((key) => key in shape) &&
    Object.entries(shape).every(([key, check]) => check(value[key]));
  return (value): value is T =>
    typeof value === "object" && value !== null && shapes.some((shape) => fits({ ...value }, shape));
}

const isFilter = shaped<Filter>(
  { field: isText, values: isPath, exclude: isFlag },
  { field: isText, from: isText, to: isText, blanks: isFlag },
);
const isDateRange = shaped<DateRange>({ from: isDay, to: isDay });
const isSort = shaped<Sort>({ measure: optional(isText), column: isPath, descending: isFlag });
const isDrill = shaped<Drill>({
  row: isPath,
  column: isPath,
  measure: isText,
  sort: optional(shaped({ field: isText, descending: isFlag })),
});

function readJson<T>(params: URLSearchParams, key: string, check: Check<T>): T[] {
  return params.getAll(key).map((text) => {
    let value: unknown;
    try {
      value = JSON.parse(text);
    } catch (cause) {
      throw new Error(words.errors.damagedLink, { cause });
    }
    if (!check(value)) throw new Error(words.errors.damagedLink);
    return value;
  });
}

function readAxis(params: URLSearchParams, name: AxisName): Axis {
  return {
    fields: params.getAll(name),
    open: readJson(params, `${name}.open`, isPath),
    more: readJson(params, `${name}.more`, isCount)[0] ?? 0,
  };
}

function checkAgainst(cube: Cube, { rows, columns, measures, filters, sort, drill }: View): void {
  for (const name of [...rows.fields, ...columns.fields, ...filters.map(({ field }) => field)])
    named(cube.fields, name);
  for (const name of [...measures, sort?.measure, drill?.measure])
    if (name !== undefined) named(cube.measures, name);
  const fits = (axis: Axis, path: Path = []) => path.length <= axis.fields.length;
  if (!fits(rows, drill?.row) || !fits(columns, drill?.column) || !fits(columns, sort?.column))
    throw new Error(words.errors.damagedLink);
}

/** Throws if the link does not fit the model: to drop a part of it, such as a filter, would change the figures. */
export function decodeView(model: Model, fragment: string): { cube: Cube; view: View } {
  const params = new URLSearchParams(fragment);
  const firstLoaded = model.cubes.find(({ dates }) => dates.length) ?? model.cubes[0];
  const cube = named(model.cubes, params.get("cube") ?? firstLoaded?.name ?? "");
  if (!params.has("cube")) return { cube, view: defaultView(cube) };
  const view: View = {
    cube: cube.name,
    rows: readAxis(params, "rows"),
    columns: readAxis(params, "columns"),
    measures: params.getAll("measures"),
    filters: readJson(params, "filter", isFilter),
    dates: readJson(params, "dates", isDateRange)[0],
    sort: readJson(params, "sort", isSort)[0],
    drill: readJson(params, "drill", isDrill)[0],
  };
  checkAgainst(cube, view);
  return { cube, view };
}
