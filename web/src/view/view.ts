/** A view is all that the user has chosen. It lives in the URL, and the screen is a function of it. */
import { isNumeric, named } from "../api/cube";
import type { Axis, Cube, Definitions, Figure, Line, Measure, Path, Store, Value } from "../api/types";
import { isAllArchived, outlastsDays, readsSeveralDates } from "./grain";

export type { Axis, Keep, Line, Path, Show, Sort } from "../api/types";

export type AxisName = "rows" | "columns";
export const axisNames: AxisName[] = ["rows", "columns"];

export interface ValueSpec extends Figure {
  heat?: boolean;
}

interface MemberFilter {
  field: string;
  values: Value[];
  exclude: boolean;
}

/** Both ends count. An empty one is no limit. */
export interface RangeFilter {
  field: string;
  from: string;
  to: string;
  blanks: boolean;
}

/** In any letter case. */
export interface TextFilter {
  field: string;
  match: "contains" | "starts";
  text: string;
  exclude: boolean;
}

export type Filter = MemberFilter | RangeFilter | TextFilter;

export interface DateRange {
  from: string;
  to: string;
}

export type QuickRange =
  "day" | "last7Days" | "last30Days" | "thisMonth" | "thisYear" | "last12Months" | "keptDays" | "monthEnds";

/** Counted back from the latest loaded date, whenever the view is opened. `rangeOf` gives its days. */
export interface RelativeDates {
  quick: QuickRange;
}

/** What the user has chosen in a list of rows. */
export interface ListChoices {
  fields?: string[];
  sort?: { field: string; descending: boolean };
  filters?: Filter[];
  search?: string;
  /** Behind a change, lists the rows of the date that it compares with. */
  earlier?: true;
}

/** The cell that is open as a list of rows. */
export interface Drill extends ListChoices {
  row: Line;
  column: Line;
  value: ValueSpec;
  /** For a chart's point, the fields and dates that the chart draws in place of the view's. */
  chart?: { rows: string[]; columns: string[]; dates?: View["dates"] };
}

export const chartKinds = ["trend", "bars", "heat"] as const;
export type ChartKind = (typeof chartKinds)[number];

export interface View {
  cube: string;
  store?: Store;
  rows: Axis;
  columns: Axis;
  values: ValueSpec[];
  filters: Filter[];
  /** Without it, every loaded date is allowed, so a snapshot shows the latest. */
  dates?: DateRange | RelativeDates;
  /** A date or a step. Each plain value gets its change since then beside it. */
  compare?: string;
  define?: Definitions;
  chart?: ChartKind;
  drill?: Drill;
  /** The id of the saved view that this one started from. */
  saved?: string;
}

/** What a part of the screen needs to show the view and to change it. */
export interface ViewProps {
  /** With the view's own bands, formulas and fields at other dates. */
  cube: Cube;
  view: View;
  onChange: (view: View) => void;
}

export const pathKey = (path: Path) => JSON.stringify(path);
export const startsWith = (path: Path, prefix: Path) =>
  pathKey(path.slice(0, prefix.length)) === pathKey(prefix);
export const lineKey = ({ path, except }: Line) => pathKey(path) + (except ? "+" : "");
export const figureKey = ({ measure, show = "value", since }: Figure) =>
  JSON.stringify([measure, show, since]);
export const isChange = ({ show }: Figure) => show === "change" || show === "change_percent";
export const isPlain = ({ show = "value" }: Figure) => show === "value";
export const measureNames = ({ values }: View) => [...new Set(values.map(({ measure }) => measure))];
export const closedAxis = (fields: string[]): Axis => ({ fields, depth: 1, open: [], closed: [], keep: [] });

function defaultRows(cube: Cube): string[] {
  if (cube.hierarchies[0]) return cube.hierarchies[0].levels;
  const groups = cube.fields.filter(
    (field) => !field.own && field.column !== cube.date && !cube.key.includes(field.name),
  );
  const field =
    groups.find(({ type }) => type === "band") ??
    groups.find(({ type }) => type === "text") ??
    groups.find((candidate) => !isNumeric(candidate));
  return [field?.name ?? cube.date];
}

/** Several currencies stand above the other levels, so that each has its own figures and subtotal. */
function defaultAxis(cube: Cube, measures: Measure[]): Axis {
  const [rows, currency] = [defaultRows(cube), cube.currencies?.field];
  if (!currency || !measures.some(({ per }) => per)) return closedAxis(rows);
  const fields = [...new Set([currency, ...rows])];
  return { ...closedAxis(fields), depth: Math.min(2, fields.length) };
}

/** The dates or the store with which figures that the summaries lack are not refused. */
function withinGrain(cube: Cube, view: View): View {
  if (isAllArchived(cube)) return { ...view, store: "both" };
  const needs = { measures: measureNames(view), fields: view.rows.fields };
  const top = named(cube.fields, defaultRows(cube)[0] ?? cube.date);
  const splitsSummaries =
    cube.grain && top.column === cube.date && top.kind !== "year" && readsSeveralDates(cube, needs);
  return outlastsDays(cube, needs) && !splitsSummaries ? view : { ...view, dates: { quick: "keptDays" } };
}

const DEFAULT_MEASURES = 5;

/** The first hierarchy down the side and the first measures across, with a ratio among them if there is one. */
export function defaultView(cube: Cube): View {
  const modelled = cube.measures.filter(({ own }) => !own);
  const ratio = modelled.find(({ kind }) => kind === "formula");
  const others = modelled.filter((measure) => measure !== ratio).slice(0, DEFAULT_MEASURES - 1);
  const measures = modelled.filter((measure) => measure === ratio || others.includes(measure));
  return withinGrain(cube, {
    cube: cube.name,
    rows: defaultAxis(cube, measures),
    columns: closedAxis([]),
    values: measures.map(({ name }) => ({ measure: name })),
    filters: [],
  });
}
