import { addDays, daysBetween, isMonthEnd } from "../times";

const weekdayOf = (day: string) => new Date(day).getUTCDay();
const WEEK = 7;

/**
 * The days that are not loaded, though the cube's rhythm suggests them. Between two month ends that is the other
 * month ends. Elsewhere it is every day, except for weekdays that are seldom or never loaded, such as weekends.
 */
export function gapsAmong(dates: string[]): string[] {
  const others = dates.filter((day) => !isMonthEnd(day));
  const counts = Array.from(
    { length: WEEK },
    (_, weekday) => others.filter((day) => weekdayOf(day) === weekday).length,
  );
  const isFirstWeek = daysBetween(dates[0] ?? "", dates.at(-1) ?? "") < WEEK;
  const isUsual = (day: string) => isFirstWeek || 3 * (counts[weekdayOf(day)] ?? 0) > Math.max(...counts);
  return dates.slice(1).flatMap((after, index) => {
    const before = dates[index] ?? after;
    const days = Array.from({ length: daysBetween(before, after) - 1 }, (_, step) =>
      addDays(before, step + 1),
    );
    const isMonthly = isMonthEnd(before) && (isMonthEnd(after) || before < (others[0] ?? after));
    if (isMonthly) return days.filter(isMonthEnd);
    return before.slice(8) === after.slice(8)
      ? days.filter((day) => day.slice(8) === after.slice(8))
      : days.filter(isUsual);
  });
}
