/** Says which dates some figures show, from the dates that the server read for them. */
import { named, picksSnapshot, readsLastDate, spansDates } from "../api/cube";
import { coarseness, isGone } from "../api/store";
import { measureNames } from "../view/view";
import type { Cube, Field, Value } from "../api/types";
import { formatDay, formatSpan } from "../format";
import type { AxisName, Path, View } from "../view/view";
import { words } from "../words";

/** Undefined for a band, whose bounds only the server knows. */
function memberOf({ kind }: Field, date: string): Value | undefined {
  const [year, month, day] = date.split("-");
  const quarter = `${year}-Q${Math.ceil(Number(month) / 3)}`;
  return { column: date, year, quarter, month: `${year}-${month}`, day: Number(day), band: undefined }[kind];
}

export function hasDateAxis(cube: Cube, view: View): boolean {
  return [...view.rows.fields, ...view.columns.fields].some((name) =>
    picksSnapshot(cube, named(cube.fields, name)),
  );
}

/** The day that a period's figures show, such as a month's last loaded day. Other members have no caption. */
export function memberCaption(cube: Cube, view: View, axis: AxisName, path: Path, dates: string[]): string {
  const fields = view[axis].fields.slice(0, path.length).map((name) => named(cube.fields, name));
  const own = fields.at(-1);
  const isPeriod = own && picksSnapshot(cube, own) && own.kind !== "column";
  if (!isPeriod || !measureNames(view).some((name) => readsLastDate(cube, named(cube.measures, name))))
    return "";
  const day = dates.findLast(
    (date) =>
      !isGone(cube, date) &&
      fields.every((field, level) => !picksSnapshot(cube, field) || memberOf(field, date) === path[level]),
  );
  return day ? words.dates.asOf(formatDay(day)) : "";
}

/** The day of the measures that read one, then the span of those that read several. */
export function datesCaption(cube: Cube, names: string[], dates: string[], byPeriod = false): string {
  const measures = names.map((name) => named(cube.measures, name));
  const last = dates.findLast((date) => !isGone(cube, date));
  if (!last || !measures.some((measure) => readsLastDate(cube, measure))) return formatSpan(dates);
  const { periods } = !cube.store && coarseness(cube.grain, dates[0] ?? last) ? words.history : words.dates;
  const asOf = (byPeriod ? periods : words.dates.asOf)(formatDay(last));
  const spanning = measures.filter((measure) => spansDates(cube, measure)).map(({ label }) => label);
  return spanning.length && dates.length > 1
    ? `${asOf} · ${words.dates.covers(spanning, formatSpan(dates))}`
    : asOf;
}
