/** Values as text in the browser's locale. Decimals go to Intl as strings, which keeps every digit. */
import type { Figure, FigureType, Value } from "./api/types";
import { words } from "./words";

const numberFormats = new Map<string, Intl.NumberFormat>();

function formatNumber(value: Value, options: Intl.NumberFormatOptions): string {
  const key = JSON.stringify(options);
  const format = numberFormats.get(key) ?? new Intl.NumberFormat(undefined, options);
  numberFormats.set(key, format);
  return format.format(value as number | `${number}`);
}

const places = (count: number) => ({ minimumFractionDigits: count, maximumFractionDigits: count });
const dayFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });
const monthFormat = new Intl.DateTimeFormat(undefined, { year: "numeric", month: "short", timeZone: "UTC" });

function formatCalendar(format: Intl.DateTimeFormat, text: string): string {
  const date = new Date(text);
  return Number.isNaN(date.getTime()) ? text : format.format(date);
}

export const formatDay = (day: string) => formatCalendar(dayFormat, day);
export const formatMonth = (month: string) => formatCalendar(monthFormat, month);

/** One of the server's notes, whose only numbers are dates and counts. It must hold no text from the data. */
export const formatNote = (note: string) =>
  note.replace(/\d{4}-\d\d-\d\d|\d+/g, (found) =>
    found.includes("-") ? formatDay(found) : formatNumber(found, {}),
  );

/** A date, or a step such as "-1m", in words. */
export function formatWhen(when: string): string {
  const step = /^([+-]\d+)([dmy])$/.exec(when);
  return step ? words.values.step(Number(step[1]), step[2] as "d" | "m" | "y") : formatDay(when);
}

/** The first and last of some ascending dates. */
export function formatSpan(dates: string[]): string {
  const [first, last] = [dates[0], dates.at(-1)];
  if (first === undefined || last === undefined) return "";
  return first === last ? formatDay(first) : words.dates.span(formatDay(first), formatDay(last));
}

/** A blank, an empty text or a missing value. It is set in italics, so that no real member can pass for one. */
export const isAbsent = (value: Value) => typeof value === "object" || value === "";

export function formatMember({ type, scale }: FigureType, value: Value): string {
  if (value === null) return words.values.blank;
  if (typeof value === "object") return words.values.missing[value.is];
  if (value === "") return words.values.emptyText;
  switch (type) {
    case "boolean":
      return value ? words.values.yes : words.values.no;
    case "date":
      return formatDay(String(value));
    case "month":
      return formatMonth(String(value));
    case "decimal":
      return formatNumber(value, { minimumFractionDigits: scale ?? 0, maximumFractionDigits: 38 });
    case "float":
      return formatNumber(value, { maximumSignificantDigits: 17 });
    default:
      // Integers too: as members they are mostly ids and years, which take no separators.
      return String(value);
  }
}

/** A measure's format is "percent", or a zero written with the decimals to show: "0", "0.00", "0.0%". */
function optionsOf(format: string): Intl.NumberFormatOptions {
  const pattern = format === "percent" ? "0.00%" : format;
  const decimals = /\.(0+)/.exec(pattern)?.[1]?.length ?? 0;
  return { style: pattern.endsWith("%") ? "percent" : "decimal", ...places(decimals) };
}

/** The type without the decimals past the second that are zeros in all these figures. */
export function trimScale<T extends FigureType>(type: T, figures: Value[]): T {
  if (type.scale === undefined || type.scale <= 2) return type;
  const needed = (figure: Value) =>
    (typeof figure === "string" && /\.(\d*[1-9])/.exec(figure)?.[1]?.length) || 0;
  return { ...type, scale: figures.reduce<number>((most, figure) => Math.max(most, needed(figure)), 2) };
}

/** Undefined for a figure that is no number, such as the earliest of some dates. */
function figureOptions(
  { type, scale = 0, format }: FigureType,
  value: Value,
): Intl.NumberFormatOptions | undefined {
  if (value === null || typeof value === "object") return undefined;
  if (format) return optionsOf(format);
  if (type === "integer") return places(0);
  if (type === "decimal") return { minimumFractionDigits: scale, maximumFractionDigits: 38 };
  if (type !== "float") return undefined;
  return value !== 0 && Math.abs(Number(value)) < 1 ? { maximumSignificantDigits: 4 } : places(2);
}

export function formatFigure(type: FigureType, value: Value): string {
  if (value === null) return words.values.blankFigure;
  const options = figureOptions(type, value);
  return options ? formatNumber(value, options) : formatMember(type, value);
}

/** A change has its sign, and that of a percentage is in points. `type` is the one in the pivot's reply. */
export function formatShown({ show }: Figure, type: FigureType, value: Value): string {
  const options = (show === "change" || show === "change_percent") && figureOptions(type, value);
  if (!options) return formatFigure(type, value);
  const signed = { ...options, signDisplay: "exceptZero" } as const;
  if (show !== "change" || options.style !== "percent") return formatNumber(value, signed);
  return words.pivot.points(formatNumber(Number(value) * 100, { ...signed, style: "decimal" }));
}

/** A number as a spreadsheet in this locale reads it, with no separators. Undefined for any other figure. */
export function formatForPasting(type: FigureType, value: Value): string | undefined {
  const options = figureOptions(type, value);
  if (!options) return undefined;
  const text = formatNumber(value, { ...options, useGrouping: false, numberingSystem: "latn" });
  return text.replace("−", "-").replace(/[\s\p{Cf}]/gu, "");
}

const instantFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
export const formatInstant = (instant: string) => instantFormat.format(new Date(instant.replace(" ", "T")));

const relativeFormat = new Intl.RelativeTimeFormat("en");

/** It stands inside a sentence of the catalogue, so it is in the catalogue's language. */
export function formatAgo(instant: string, now: number): string | undefined {
  const minutes = Math.floor((now - Date.parse(instant)) / 60_000);
  if (minutes < 1) return undefined;
  if (minutes < 60) return relativeFormat.format(-minutes, "minute");
  const hours = Math.floor(minutes / 60);
  return hours < 48
    ? relativeFormat.format(-hours, "hour")
    : relativeFormat.format(-Math.floor(hours / 24), "day");
}
