/** Arithmetic on days, which are written as YYYY-MM-DD. */

export const DAY = 86_400_000;

/** 30 February is none. */
export const isCalendarDay = (text: string) =>
  /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.slice(0, 10) === text;

const dayOf = (time: number) => new Date(time).toISOString().slice(0, 10);
export const addDays = (day: string, count: number) => dayOf(Date.parse(day) + count * DAY);
export const daysBetween = (from: string, to: string) => (Date.parse(to) - Date.parse(from)) / DAY;
export const today = () => dayOf(Date.now() - new Date().getTimezoneOffset() * 60_000);

/** The first day of the month that lies `count` months after the day's own. */
export function monthStart(day: string, count = 0): string {
  const date = new Date(`${day.slice(0, 7)}-01`);
  return dayOf(date.setUTCMonth(date.getUTCMonth() + count));
}

export const monthEnd = (day: string) => addDays(monthStart(day, 1), -1);

export const isMonthEnd = (day: string) => day === monthEnd(day);

/** The calendar's part of the server's rule for a step such as "-1m": a month's last day steps to a last day. */
export function stepDay(day: string, step: string): string {
  const count = parseInt(step);
  if (step.endsWith("d")) return addDays(day, count);
  const end = monthEnd(monthStart(day, step.endsWith("y") ? 12 * count : count));
  const same = end.slice(0, 8) + day.slice(8);
  return isMonthEnd(day) || same > end ? end : same;
}
