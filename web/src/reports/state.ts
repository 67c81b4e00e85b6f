/** All that the user has chosen in a report. It lives in the URL, and the page is a function of it. */
import { isWorkedOut, named } from "../api/cube";
import { inStore, withArchived } from "../api/store";
import type { Cube, Definitions, Field, Model, Value } from "../api/types";
import { inOneCurrency } from "../currencies/currencies";
import { cubeWith } from "../view/cube";
import { rangeOf } from "../view/dates";
import * as shapes from "../view/shapes";
import { readJson, readText } from "../view/url";
import type { Filter, ListChoices, View } from "../view/view";
import { words } from "../words";

export const reportNames = ["roll", "bridge", "vintage", "managers", "worklist"] as const;
export type ReportName = (typeof reportNames)[number];

/** The keys that docs/reports.md gives a query's `behind`. */
export type FigureKeys = Record<string, Value | Value[] | undefined>;

/** The figure that is open as a list of contracts. */
export interface FigureDrill extends ListChoices {
  figure: FigureKeys;
  /** For a figure of other dates than the report's. */
  period?: { from: string; to: string };
}

export interface ReportState {
  report: ReportName;
  cube: string;
  /** The earlier date of a report that compares two. Without it, the server chooses. */
  from?: string;
  /** Without it, the latest. */
  to?: string;
  filters: Filter[];
  define?: Definitions;
  /** The report's own, where they differ from its defaults. */
  settings: Record<string, string | undefined>;
  drill?: FigureDrill;
}

export function reportHref({
  report,
  cube,
  from,
  to,
  filters,
  define,
  settings,
  drill,
}: ReportState): string {
  const params = new URLSearchParams({ report, cube });
  for (const [key, value] of Object.entries({ from, to, ...settings })) if (value) params.append(key, value);
  for (const filter of filters) params.append("filter", JSON.stringify(filter));
  for (const [key, value] of Object.entries({ define, drill }))
    if (value) params.append(key, JSON.stringify(value));
  return `#${params}`;
}

const SHARED_KEYS = ["report", "cube", "from", "to", "filter", "define", "drill"];

const isFigureDrill = shapes.shaped<FigureDrill>({
  ...shapes.listChoices,
  figure: shapes.recordOf((value) => shapes.isValue(value) || shapes.isPath(value)),
  period: shapes.optional(shapes.shaped({ from: shapes.isDay, to: shapes.isDay })),
});

export const hasReports = (cube: Cube) => cube.loans !== undefined;

/** Throws if the link does not fit the model. The cube has the link's own bands and `@` fields. */
export function readReportLink(model: Model, fragment: string): { cube: Cube; state: ReportState } {
  const params = new URLSearchParams(fragment);
  const wanted = params.get("cube");
  const modelled = wanted === null ? model.cubes.find(hasReports) : named(model.cubes, wanted);
  if (!modelled || !hasReports(modelled)) throw new Error(words.reports.none);
  const report = reportNames.find((name) => name === params.get("report"));
  if (!report) throw new Error(words.errors.damagedLink);
  const state: ReportState = {
    report,
    cube: modelled.name,
    from: readText(params, "from", shapes.isDay),
    to: readText(params, "to", shapes.isDay),
    filters: readJson(params, "filter", shapes.isFilter),
    define: readJson(params, "define", shapes.isDefinitions)[0],
    settings: Object.fromEntries([...params].filter(([key]) => !SHARED_KEYS.includes(key))),
    drill: readJson(params, "drill", isFigureDrill)[0],
  };
  const tested = [...state.filters, ...(state.drill?.filters ?? [])].map(({ field }) => field);
  const used = [...new Set([...tested, ...(state.drill?.fields ?? [])])];
  const cube = cubeWith(modelled, state.define, used);
  for (const name of [used, state.settings.by || []].flat()) named(cube.fields, name);
  return { cube, state };
}

/** A report on amounts in several currencies starts with the largest. */
const reportFilters = (cube: Cube, filters: Filter[]) =>
  cube.loans?.currency ? inOneCurrency(cube, filters) : filters;

export const freshState = (cube: Cube): ReportState => ({
  report: "roll",
  cube: cube.name,
  filters: reportFilters(cube, []),
  settings: {},
});

export const readsFirstRows = (report?: ReportName) => report === "vintage" || report === "managers";

/**
 * A report has its own dates, so it takes neither the cube's date nor a field at another. A first row has no
 * borrower's bucket.
 */
export function reportFields(cube: Cube, report?: ReportName): Field[] {
  return cube.fields.filter(
    (field) => field.column !== cube.date && !field.at && !(readsFirstRows(report) && isWorkedOut(field)),
  );
}

/** With the pivot's filters and bands, on the last date that it shows. */
export function carriedFrom(cube: Cube, view: View, state: ReportState): ReportState {
  const fields = reportFields(cube);
  const last = (view.dates ?? view.store === "history") && rangeOf(inStore(cube, view.store), view.dates).to;
  const bands = view.define?.bands;
  return {
    ...state,
    from: undefined,
    to: last ? withArchived(inStore(cube)).dates.findLast((date) => date <= last) : undefined,
    filters: reportFilters(
      cube,
      view.filters.filter(({ field }) => fields.some(({ name }) => name === field)),
    ),
    define: bands && { bands },
    settings: {},
    drill: undefined,
  };
}
