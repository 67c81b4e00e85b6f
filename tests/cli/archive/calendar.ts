/** Where each date belongs under a policy, worked out from docs/history.md alone. */
import { plusDays } from "../days.js";
import type { CubeName } from "./bank.js";

type Age = `${number} ${"days" | "months" | "years"}`;

export interface Policy {
  daily: Age;
  monthly?: Age;
  yearly?: Age;
  purge_after?: Age;
  period_days?: ("first" | "last")[];
  summary_by?: string[];
}

export const keepOf = (policy: Policy, history = "archive/") =>
  `${JSON.stringify(policy).slice(1, -1)}, history: ${history}`;

/** YYYY-MM of the day that is so old. For ever, it sorts before every date. */
function monthAged(today: string, age: Age | undefined): string {
  if (!age) return "0001-01";
  const [count, unit] = [parseInt(age), age.split(" ")[1]];
  if (unit === "days") return plusDays(today, -count).slice(0, 7);
  const [year = 0, month = 0] = today.split("-").map(Number);
  return new Date(Date.UTC(year, month - 1 - count * (unit === "years" ? 12 : 1))).toISOString().slice(0, 7);
}

export interface Places {
  /** Where days, months and years begin. */
  days: string;
  months: string;
  years: string;
  /** The dates whose rows are in the mart and the cube. */
  mart: string[];
  history: string[];
  /** Those that only the history store has. */
  gone: string[];
  /** All that are not past `purge_after`. */
  both: string[];
}

export function placesOf(
  policy: Policy,
  cube: CubeName,
  loaded: string[],
  today: string,
  held: string[] = [],
) {
  const days = `${monthAged(today, policy.daily)}-01`;
  const months = `${monthAged(today, policy.monthly).slice(0, 4)}-01-01`;
  const years = `${monthAged(today, policy.yearly).slice(0, 4)}-01-01`;
  const purgedMonth = monthAged(today, policy.purge_after);
  const purged = `${purgedMonth}-01` < months ? `${purgedMonth.slice(0, 4)}-01-01` : `${purgedMonth}-01`;

  const isPeriodDay = (date: string) => {
    const period = loaded.filter((each) => each.startsWith(date.slice(0, date >= months ? 7 : 4)));
    return (policy.period_days ?? ["first", "last"]).some(
      (end) => period.at(end === "first" ? 0 : -1) === date,
    );
  };
  const stays = (date: string) =>
    date >= days || held.includes(date) || (cube === "book" && date >= years && isPeriodDay(date));
  const both = loaded.filter((date) => date >= purged);
  const [mart, gone] = [loaded.filter(stays), both.filter((date) => !stays(date))];
  return {
    days,
    months,
    years,
    mart,
    gone,
    both,
    history: both.filter((date) => date < days),
  } satisfies Places;
}
