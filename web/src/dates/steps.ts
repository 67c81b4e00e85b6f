/** The earlier dates that a view can be compared with. Only what is loaded is offered. */
import { endOfMonth, parseDate } from "@internationalized/date";
import { named } from "../api/cube";
import type { Cube } from "../api/types";
import { formatDay, formatSpan, formatWhen } from "../format";
import { isMonthEnd, rangeOf } from "../view/dates";
import type { QuickRange, View } from "../view/view";

/** Each step, with the period of events that is compared when the view has chosen none. */
const steps: Record<string, QuickRange> = {
  "-1d": "day",
  "-7d": "last7Days",
  "-1m": "thisMonth",
  "-1y": "thisYear",
};
const FALLBACK_DAYS = 5;

/** The calendar's part of the server's rule: a month's last day steps to a last day. */
function stepDay(day: string, step: string): string {
  const [start, count] = [parseDate(day), parseInt(step)];
  if (step.endsWith("d")) return start.add({ days: count }).toString();
  const moved = start.add({ months: step.endsWith("y") ? 12 * count : count });
  return (isMonthEnd(start) ? endOfMonth(moved) : moved).toString();
}

function snapshotAt(cube: Cube, day: string, step: string): string | undefined {
  const target = stepDay(day, step);
  const found = cube.dates.findLast((date) => date <= target);
  return found && found >= stepDay(target, `-${FALLBACK_DAYS}d`) ? found : undefined;
}

const groupsByDate = (cube: Cube, { rows, columns }: View) =>
  [...rows.fields, ...columns.fields].some((name) => named(cube.fields, name).column === cube.date);

/** Nothing comes before all the events there are, so comparing them narrows the view to the latest period. */
function datesToCompare(cube: Cube, view: View, step: string): View["dates"] {
  const quick = steps[step];
  return cube.kind === "events" && !view.dates && quick && !groupsByDate(cube, view) ? { quick } : view.dates;
}

export interface Comparison {
  since: string;
  label: string;
  /** The days that the step lands on. */
  note: string;
  /** The view to compare from. */
  view: View;
}

function landing(cube: Cube, view: View, step: string): string {
  const { from, to } = rangeOf(cube, view.dates);
  if (cube.kind === "snapshots") {
    const day = snapshotAt(cube, cube.dates.findLast((date) => date <= to) ?? to, step);
    return day ? formatDay(day) : "";
  }
  const [first, last] = [stepDay(from, step), stepDay(to, step)];
  const hasEvents = cube.dates.some((date) => date >= first && date <= last);
  // Half a period would pass for a fall, unless each of its parts has a line of its own.
  const isWhole = first >= (cube.dates[0] ?? "") || groupsByDate(cube, view);
  return hasEvents && isWhole ? formatSpan([first, last]) : "";
}

export function comparisons(cube: Cube, view: View): Comparison[] {
  return Object.keys(steps).flatMap((since) => {
    const from = { ...view, dates: datesToCompare(cube, view, since) };
    const note = landing(cube, from, since);
    return note ? { since, label: formatWhen(since), note, view: from } : [];
  });
}

export const isStep = (since: string) => /^[-+]/.test(since);
