/** The days that a view's choice of dates stands for, given what is loaded now. */
import { endOfMonth, parseDate, startOfMonth, startOfYear } from "@internationalized/date";
import type { CalendarDate } from "@internationalized/date";
import type { Cube } from "../api/types";
import type { DateRange, QuickRange, View } from "./view";

const firstDays: Record<Exclude<QuickRange, "monthEnds">, (latest: CalendarDate) => CalendarDate> = {
  day: (latest) => latest,
  last7Days: (latest) => latest.subtract({ days: 6 }),
  last30Days: (latest) => latest.subtract({ days: 29 }),
  thisMonth: startOfMonth,
  thisYear: startOfYear,
  last12Months: (latest) => startOfMonth(latest).subtract({ months: 11 }),
};

export const quickRanges = [...Object.keys(firstDays), "monthEnds"] as QuickRange[];

export const isMonthEnd = (day: CalendarDate) => day.compare(endOfMonth(day)) === 0;

/** The last loaded day of each month that is over. */
export function monthEnds({ dates }: Cube): string[] {
  return dates.filter((day, index) => {
    const next = dates[index + 1];
    return next ? next.slice(0, 7) !== day.slice(0, 7) : isMonthEnd(parseDate(day));
  });
}

/** The first and last day, which need not be loaded. */
export function rangeOf(cube: Cube, dates: View["dates"]): DateRange {
  if (dates && "from" in dates) return dates;
  const ends = dates?.quick === "monthEnds" ? monthEnds(cube) : [];
  const days = ends.length ? ends : cube.dates;
  const [from = "", to = from] = [days[0], days.at(-1)];
  if (!dates || dates.quick === "monthEnds") return { from, to };
  return { from: firstDays[dates.quick](parseDate(to)).toString(), to };
}
