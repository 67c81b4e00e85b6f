/** The days that a view's choice of dates stands for, given what is loaded now. */
import { endOfMonth, parseDate, startOfMonth, startOfYear } from "@internationalized/date";
import type { CalendarDate } from "@internationalized/date";
import { coarseness, isGone, withArchived } from "../api/store";
import type { Cube } from "../api/types";
import type { DateRange, QuickRange, View } from "./view";

const firstDays: Record<
  Exclude<QuickRange, "monthEnds">,
  (latest: CalendarDate, cube: Cube) => CalendarDate
> = {
  day: (latest) => latest,
  last7Days: (latest) => latest.subtract({ days: 6 }),
  last30Days: (latest) => latest.subtract({ days: 29 }),
  thisMonth: startOfMonth,
  thisYear: startOfYear,
  last12Months: (latest) => startOfMonth(latest).subtract({ months: 11 }),
  keptDays: (latest, { grain, dates }) =>
    parseDate([grain?.days ?? dates[0] ?? "", latest.toString()].sort()[0] ?? ""),
};

export const quickRanges = [...Object.keys(firstDays), "monthEnds"] as QuickRange[];

export const isMonthEnd = (day: CalendarDate) => day.compare(endOfMonth(day)) === 0;

/** The last loaded day of each month that is over. Where only years are kept, it must be a day that is. */
export function monthEnds(cube: Cube): string[] {
  const { dates } = withArchived(cube);
  const ends = dates.filter((day, index) => {
    const next = dates[index + 1];
    return next ? next.slice(0, 7) !== day.slice(0, 7) : isMonthEnd(parseDate(day));
  });
  return ends.filter((day) => coarseness(cube.grain, day) !== "years" || !isGone(cube, day));
}

/** The first and last day, which need not be loaded. */
export function rangeOf(cube: Cube, dates: View["dates"]): DateRange {
  if (dates && "from" in dates) return dates;
  const ends = dates?.quick === "monthEnds" ? monthEnds(cube) : [];
  const days = ends.length ? ends : cube.dates;
  const [from = "", to = from] = [days[0], days.at(-1)];
  if (!dates || dates.quick === "monthEnds") return { from, to };
  return { from: firstDays[dates.quick](parseDate(to), cube).toString(), to };
}
