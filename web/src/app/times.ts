/** Days and instants, for the screens that tell when something was loaded or done. */
const DAY = 86_400_000;

export const dayOf = (time: number) => new Date(time).toISOString().slice(0, 10);
export const addDays = (day: string, count: number) => dayOf(Date.parse(day) + count * DAY);
export const daysBetween = (from: string, to: string) => (Date.parse(to) - Date.parse(from)) / DAY;
export const today = () => dayOf(Date.now() - new Date().getTimezoneOffset() * 60_000);

/** The first day of the month that lies `count` months after the day's own. */
export function monthStart(day: string, count = 0): string {
  const date = new Date(`${day.slice(0, 7)}-01`);
  return dayOf(date.setUTCMonth(date.getUTCMonth() + count));
}

export const monthEnd = (day: string) => addDays(monthStart(day, 1), -1);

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
