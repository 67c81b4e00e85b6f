/** What the home page shows of a cube, chosen from its loaded dates alone. */
import { isNumeric, named, spansDates } from "../api/cube";
import { coarseness, isGone, withArchived } from "../api/store";
import type { Cube, Measure } from "../api/types";
import { inOneCurrency } from "../currencies/currencies";
import { snapshotAt } from "../dates/steps";
import { addDays, daysBetween, monthStart } from "../times";
import { firstByMonth } from "../view/grain";
import { closedAxis, defaultView } from "../view/view";
import type { View } from "../view/view";

const TREND_MONTHS = 12;
const TREND_DAYS = 90;

/** A month back if that has its rows, or else a week, or else the date before the latest. */
function snapshotStep(cube: Cube, last: string): string | undefined {
  function lands(step: string) {
    const date = snapshotAt(withArchived(cube), last, step);
    return date && !isGone(cube, date);
  }
  return ["-1m", "-7d"].find(lands) ?? cube.dates.at(-2);
}

/** The latest snapshot, or the latest month of events, with what to compare it with if anything. */
export function latestView(cube: Cube): View {
  const [first = "", last = ""] = [cube.dates[0], cube.dates.at(-1)];
  const view = { ...defaultView(cube), dates: undefined, filters: inOneCurrency(cube, []) };
  if (cube.kind === "snapshots") return { ...view, compare: snapshotStep(cube, last) };
  const from = monthStart(last);
  const hasMonthBefore = first < from && (cube.store ?? !coarseness(cube.grain, monthStart(last, -1)));
  return { ...view, dates: { from, to: last }, compare: hasMonthBefore ? "-1m" : undefined };
}

/** A snapshot cube's flows are left out where it has others, since they cover more than the latest date. */
export function headlineMeasures(cube: Cube): Measure[] {
  const all = defaultView(cube).values.map(({ measure }) => named(cube.measures, measure));
  const fitting = all.filter(
    (each) => isNumeric(each) && (cube.kind === "events" || !spansDates(cube, each)),
  );
  return fitting.length ? fitting : all;
}

/** The last year by months, or a shorter history by days. */
export function trendView(cube: Cube, measures: Measure[]): View {
  const [first = "", last = ""] = [cube.dates[0], cube.dates.at(-1)];
  const month = cube.fields.find(({ kind, column }) => kind === "month" && column === cube.date);
  const isLong = month && daysBetween(first, last) > TREND_DAYS;
  const earliest = isLong
    ? firstByMonth(cube, { measures: measures.map(({ name }) => name), fields: [] })
    : ((cube.store ? undefined : cube.grain?.days) ?? "");
  const start = isLong ? monthStart(last, -TREND_MONTHS) : addDays(last, -TREND_DAYS);
  return {
    ...defaultView(cube),
    rows: closedAxis([isLong ? month.name : cube.date]),
    values: measures.map(({ name }) => ({ measure: name })),
    filters: inOneCurrency(cube, []),
    dates: { from: start < earliest ? earliest : start, to: last },
  };
}

/** The measure down each hierarchy and band, largest members first. */
export function breakdownViews(cube: Cube, measure: Measure): View[] {
  const latest = latestView(cube);
  const isGroup = (name: string) => {
    const { column, kind, type } = named(cube.fields, name);
    return column !== cube.date && name !== cube.currencies?.field && (kind === "band" || type === "text");
  };
  const tops = cube.hierarchies.map(({ levels }) => levels).filter(([top = ""]) => isGroup(top));
  const others = cube.fields
    .filter(({ name }) => isGroup(name) && !cube.key.includes(name))
    .filter(({ name, kind }) => (tops.length ? kind === "band" : true) && !tops.flat().includes(name));
  return [...tops, ...others.map(({ name }) => [name])].map((fields) => {
    const isBand = named(cube.fields, fields[0] ?? "").kind === "band";
    const sort = isBand ? undefined : { by: { measure: measure.name }, descending: true };
    return { ...latest, rows: { ...closedAxis(fields), sort }, values: [{ measure: measure.name }] };
  });
}
