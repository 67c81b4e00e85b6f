/** The days that a view's choice of dates stands for, given what is loaded now. */
import { coarseness, isGone, withArchived } from "../api/store";
import type { Cube } from "../api/types";
import { addDays, isMonthEnd, monthStart } from "../times";
import type { DateRange, QuickRange, View } from "./view";

const firstDays: Record<Exclude<QuickRange, "monthEnds">, (latest: string, cube: Cube) => string> = {
  day: (latest) => latest,
  last7Days: (latest) => addDays(latest, -6),
  last30Days: (latest) => addDays(latest, -29),
  thisMonth: (latest) => monthStart(latest),
  thisYear: (latest) => `${latest.slice(0, 4)}-01-01`,
  last12Months: (latest) => monthStart(latest, -11),
  keptDays: (latest, { grain, dates }) => [grain?.days ?? dates[0] ?? "", latest].sort()[0] ?? "",
};

export const quickRanges = [...Object.keys(firstDays), "monthEnds"] as QuickRange[];

/** The last loaded day of each month that is over. Where only years are kept, it must be a day that is. */
export function monthEnds(cube: Cube): string[] {
  const { dates } = withArchived(cube);
  const ends = dates.filter((day, index) => {
    const next = dates[index + 1];
    return next ? next.slice(0, 7) !== day.slice(0, 7) : isMonthEnd(day);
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
  return { from: firstDays[dates.quick](to, cube), to };
}
