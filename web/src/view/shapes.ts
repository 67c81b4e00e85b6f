/** Checks that JSON from a link has the shape of a part of a view. */
import { shows } from "../api/types";
import type { Definitions } from "../api/types";
import { isCalendarDay } from "../times";
import { quickRanges } from "./dates";
import { chartKinds } from "./view";
import type { DateRange, Drill, Filter, Keep, Path, RelativeDates, Sort, ValueSpec } from "./view";

export type Check<T> = (value: unknown) => value is T;
type Test = (value: unknown) => boolean;
type Shape = Record<string, Test>;

const isText = (value: unknown) => typeof value === "string";
const isFlag = (value: unknown) => typeof value === "boolean";
const isObject = (value: unknown) => typeof value === "object" && value !== null;
export const isDay = (value: unknown): value is string => isText(value) && isCalendarDay(value);
export const optional = (test: Test) => (value: unknown) => value === undefined || test(value);
const listOf = (test: Test) => (value: unknown) => Array.isArray(value) && value.every(test);
export const recordOf = (test: Test) => (value: unknown) =>
  isObject(value) && Object.values(value).every(test);

function oneOf<T>(options: readonly T[]): Check<T> {
  return (value): value is T => options.includes(value as T);
}

export function shaped<T>(...shapes: Shape[]): Check<T> {
  const fits = (value: Record<string, unknown>, shape: Shape) =>
    Object.keys(value).every((key) => key in shape) &&
    Object.entries(shape).every(([key, test]) => test(value[key]));
  return (value): value is T => isObject(value) && shapes.some((shape) => fits({ ...value }, shape));
}

const isMissing = shaped({ is: oneOf(["absent", "moved", "unloaded"]) });
export const isValue = (value: unknown) => !isObject(value) || isMissing(value);

export const isTrue = oneOf([true]);
export const isCount = (value: unknown): value is number => Number.isInteger(value) && Number(value) >= 0;
export const isWhen = (value: unknown): value is string =>
  isDay(value) || (isText(value) && /^[+-]\d+[dmy]$/.test(value));
export const isPath = (value: unknown): value is Path => listOf(isValue)(value);
export const isStore = oneOf(["history", "both"] as const);
export const isChartKind = oneOf(chartKinds);
export const isDateRange = shaped<DateRange | RelativeDates>(
  { from: isDay, to: isDay },
  { quick: oneOf(quickRanges) },
);

export const isFilter = shaped<Filter>(
  { field: isText, values: isPath, exclude: isFlag },
  { field: isText, from: isText, to: isText, blanks: isFlag },
  { field: isText, match: oneOf(["contains", "starts"]), text: isText, exclude: isFlag },
);

export const isValueSpec = shaped<ValueSpec>({
  measure: isText,
  show: optional(oneOf(shows)),
  since: optional(isWhen),
  heat: optional(isFlag),
});

const ranking = { by: isValueSpec, at: optional(isPath), except: optional(isPath) };
export const isSort = shaped<Sort>({ ...ranking, by: optional(isValueSpec), descending: isFlag });
export const isKeep = shaped<Keep>({
  ...ranking,
  field: isText,
  top: optional(isCount),
  bottom: optional(isCount),
  test: optional(isObject),
  others: optional(isFlag),
});

const label = optional(isText);
export const isDefinitions = shaped<Definitions>({
  bands: optional(recordOf(shaped({ of: isText, from: isPath, labels: optional(listOf(isText)), label }))),
  measures: optional(recordOf(shaped({ formula: isText, format: optional(isText), label }))),
});

const isLine = shaped({ path: isPath, except: optional(isPath) });
const isListSort = optional(shaped({ field: isText, descending: isFlag }));
export const listChoices = {
  fields: optional(listOf(isText)),
  sort: isListSort,
  filters: optional(listOf(isFilter)),
  search: optional(isText),
  earlier: optional(isTrue),
};
export const isDrill = shaped<Drill>({
  ...listChoices,
  row: isLine,
  column: isLine,
  value: isValueSpec,
  chart: optional(shaped({ rows: listOf(isText), columns: listOf(isText), dates: optional(isDateRange) })),
});

export const isShortSort = shaped<{ measure?: string; column: Path; descending: boolean }>({
  measure: optional(isText),
  column: isPath,
  descending: isFlag,
});
export const isShortDrill = shaped<{ row: Path; column: Path; measure: string; sort: Drill["sort"] }>({
  row: isPath,
  column: isPath,
  measure: isText,
  sort: isListSort,
});
