/** Tells where days give way to months, and months to years. */
import { coarseness } from "../api/store";
import type { Cube, Field, Grain } from "../api/types";
import { formatDay } from "../format";
import { monthStart } from "../times";
import { words } from "../words";

export function grainSentences(grain?: Grain): string[] {
  if (!grain) return [];
  const { days, months, years } = grain;
  const said = words.history.grain;
  const parts = [
    said.days(formatDay(days)),
    months !== days && (months ? said.months(formatDay(months)) : said.monthsBefore),
    years !== months && (years ? said.years(formatDay(years)) : said.yearsBefore),
  ];
  return [`${parts.filter(Boolean).join(", ")}.`, ...(years ? [said.leftOut] : [])];
}

/** A year, a quarter or a month as the day on which it begins. */
export function firstDay(period: string): string {
  const start = period.replace(/Q(\d)/, (_, quarter) => String(3 * Number(quarter) - 2).padStart(2, "0"));
  return `${start}-01-01`.slice(0, 10);
}

/** A word for a member of the cube's own date whose days are all archived. */
export function keptLabelOf(cube: Cube, grain: Grain | undefined, field: Field, member: string) {
  const isPeriod = field.column === cube.date && !field.at && field.kind !== "band";
  if (!isPeriod || !grain) return undefined;
  const lastMonth = monthStart(
    firstDay(member),
    field.kind === "year" ? 11 : field.kind === "quarter" ? 2 : 0,
  );
  const kept = coarseness(grain, lastMonth);
  return kept && words.history.kept[kept];
}

export function GrainNote({ grain }: { grain?: Grain }) {
  if (!grain) return null;
  return (
    <p className="marks-note hint" role="note">
      {grainSentences(grain).join(" ")}
    </p>
  );
}
