/** Calendar arithmetic on dates that are written YYYY-MM-DD. */
const DAY = 86_400_000;

export const dayOf = (date: string) => Date.parse(date) / DAY;
export const dateOf = (day: number) => new Date(day * DAY).toISOString().slice(0, 10);
export const plusDays = (date: string, days: number) => dateOf(dayOf(date) + days);

/** The last day of the month that lies `months` after the date's own. */
export function monthEnd(date: string, months = 0): string {
  const [year = 0, month = 0] = date.split("-").map(Number);
  return dateOf(Date.UTC(year, month + months, 0) / DAY);
}

/** A month's last day steps to a last day, and other days clamp. */
export function monthBefore(date: string): string {
  const end = monthEnd(date, -1);
  const sameDay = end.slice(0, 8) + date.slice(8);
  return date === monthEnd(date) || sameDay > end ? end : sameDay;
}

/** The loaded date that the step -1m finds. */
export function stepBack(dates: string[], date: string): string | undefined {
  const target = monthBefore(date);
  return dates.filter((each) => each <= target && each >= plusDays(target, -5)).at(-1);
}
