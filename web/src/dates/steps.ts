/** The earlier dates that a view can be compared with. Only what is loaded is offered. */
import { named } from "../api/cube";
import { withArchived } from "../api/store";
import type { Cube } from "../api/types";
import { formatDay, formatSpan, formatWhen } from "../format";
import { addDays, stepDay } from "../times";
import { rangeOf } from "../view/dates";
import { setCompare } from "../view/edits";
import type { QuickRange, View } from "../view/view";
import { words } from "../words";

/** Each step, with the period of events that is compared when the view has chosen none. */
const steps: Record<string, QuickRange> = {
  "-1d": "day",
  "-7d": "last7Days",
  "-1m": "thisMonth",
  "-1y": "thisYear",
};
const FALLBACK_DAYS = 5;

/** The loaded date on which a step from `day` lands. */
export function snapshotAt(cube: Cube, day: string, step: string): string | undefined {
  const target = stepDay(day, step);
  const found = cube.dates.findLast((date) => date <= target);
  return found && found >= addDays(target, -FALLBACK_DAYS) ? found : undefined;
}

const groupsByDate = (cube: Cube, { rows, columns }: View) =>
  [...rows.fields, ...columns.fields].some((name) => named(cube.fields, name).column === cube.date);

/** Nothing comes before all the events there are, so comparing them narrows the view to the latest period. */
function datesToCompare(cube: Cube, view: View, step: string): View["dates"] {
  const quick = steps[step];
  return cube.kind === "events" && !view.dates && quick && !groupsByDate(cube, view) ? { quick } : view.dates;
}

export function setDates(cube: Cube, view: View, dates: View["dates"]): View {
  const next = { ...view, dates };
  return cube.kind === "events" && !dates && !groupsByDate(cube, view) ? setCompare(next) : next;
}

/** One day's events say nothing against those of a longer time. */
export function takesOneDay(cube: Cube, view: View): boolean {
  const { from, to } = rangeOf(cube, view.dates);
  return (
    cube.kind === "snapshots" ||
    from === to ||
    [...view.rows.fields, ...view.columns.fields].includes(cube.date)
  );
}

interface Comparison {
  since: string;
  label: string;
  /** The days that it lands on. */
  note: string;
  /** The view to compare from. */
  view: View;
}

/** Where only month-ends are kept, a step from the 30th finds nothing, so the 31st is offered by its date. */
function earlierSnapshot(cube: Cube, view: View, step: string): Comparison[] {
  const { to } = rangeOf(cube, view.dates);
  const day = cube.dates.findLast((date) => date <= to) ?? to;
  const label = formatWhen(step);
  const found = snapshotAt(cube, day, step);
  if (found) return [{ since: step, label, note: formatDay(found), view }];
  const target = stepDay(day, step);
  const near = cube.dates.find((date) => date > target && date <= addDays(target, FALLBACK_DAYS));
  return near && !step.endsWith("d")
    ? [{ since: near, label: words.compare.about(label), note: formatDay(near), view }]
    : [];
}

function earlierEvents(cube: Cube, given: View, step: string): Comparison[] {
  const view = { ...given, dates: datesToCompare(cube, given, step) };
  const { from, to } = rangeOf(cube, view.dates);
  const [first, last] = [stepDay(from, step), stepDay(to, step)];
  const hasEvents = cube.dates.some((date) => date >= first && date <= last);
  // Half a period would pass for a fall, unless each of its parts has a line of its own.
  const isWhole = first >= (cube.dates[0] ?? "") || groupsByDate(cube, view);
  return hasEvents && isWhole
    ? [{ since: step, label: formatWhen(step), note: formatSpan([first, last]), view }]
    : [];
}

export function comparisons(cube: Cube, view: View): Comparison[] {
  const earlier = cube.kind === "snapshots" ? earlierSnapshot : earlierEvents;
  const all = withArchived(cube);
  return Object.keys(steps).flatMap((step) => earlier(all, view, step));
}

export const isStep = (since: string) => /^[-+]/.test(since);
