/** Which of a view's fields a chart draws, and the pivot that it asks for. A chart has room for two fields. */
import { isNumeric, named } from "../api/cube";
import { coarseness } from "../api/store";
import type { Cube, Field, PivotRequest } from "../api/types";
import { monthStart } from "../times";
import { rangeOf } from "../view/dates";
import { otherAxis } from "../view/edits";
import { firstByMonth, readsSeveralDates } from "../view/grain";
import type { Needs } from "../view/grain";
import { pivotRequest, shownValues } from "../view/request";
import { axisNames, closedAxis, figureKey, isChange, isPlain, measureNames } from "../view/view";
import type { Axis, AxisName, ChartKind, Keep, Sort, ValueSpec, View } from "../view/view";

/** How many members each kind has room for: along its axis, and across it as lines, segments or columns. */
const ROOM = { trend: [0, 8], bars: [20, 8], heat: [20, 24] } as const;
/** Dates and bands keep all their members, in their order, up to this many. */
const MOST_ORDERED = { along: 2000, across: 60 };
const MOST_DAYS = { snapshots: 400, events: 100 };

export interface Plan {
  kind: ChartKind;
  /** The view with the chart's own axes, dates and values. */
  view: View;
  /** The axis whose members lie along the time axis, or have a bar or a row each. The other is "across". */
  along: AxisName;
  /** The view's fields for which there is no room. */
  unused: Field[];
  /** The tops that the chart adds. */
  tops: Keep[];
  /** The view's tops and tests of a drawn field that rank in a line which the chart lacks. */
  dropped: Keep[];
  sharesEachDate: boolean;
  /** It leaves out archived dates that it could not draw. */
  startsLate: boolean;
}

const PERIODS = ["year", "quarter", "month", "date"];
export const isTime = (field?: Field) => field !== undefined && PERIODS.includes(field.type);
export const isOrdered = (field?: Field) => isTime(field) || field?.type === "band";

/** A field that is filtered to one member tells nothing apart, so the level below it takes its place. */
function tellingFields(cube: Cube, view: View, name: AxisName): Field[] {
  const isFixed = (field: string) =>
    view.filters.some(
      (each) => each.field === field && "values" in each && !each.exclude && each.values.length === 1,
    );
  const { fields } = view[name];
  const telling = fields.filter((field) => !isFixed(field));
  return (telling.length ? telling : fields.slice(-1)).map((field) => named(cube.fields, field));
}

/** The finest period of the cube's own date, or else of another date. */
function timeField(cube: Cube, fields: Field[]): Field | undefined {
  const times = fields.filter(isTime);
  const own = times.filter(({ column, at }) => column === cube.date && !at);
  const candidates = own.length ? own : times.filter(({ column }) => column === times[0]?.column);
  return candidates.toSorted((a, b) => PERIODS.indexOf(b.type) - PERIODS.indexOf(a.type))[0];
}

/** One day makes no trend, so a trend that adds the date leads up to that day. */
function trendDates(cube: Cube, { dates }: View, needs: Needs): Pick<Placing, "dates" | "startsLate"> {
  const { from, to } = rangeOf(cube, dates);
  if (dates && from !== to) return { dates };
  const [first = from] = cube.dates;
  const earliest = readsSeveralDates(cube, needs) ? firstByMonth(cube, needs) : "";
  if (first < earliest && earliest < to) return { dates: { from: earliest, to }, startsLate: true };
  // A summary has its month from the first day, which need not be among the dates that are kept.
  const start = !cube.store && coarseness(cube.grain, first) ? monthStart(first) : first;
  return { dates: from === to ? { from: start, to } : dates };
}

function addedTime(cube: Cube, dates: View["dates"], needs: Needs): Field {
  const { from, to } = rangeOf(cube, dates);
  const days = cube.dates.filter((day) => day >= from && day <= to);
  const kept = !cube.store && readsSeveralDates(cube, needs) && coarseness(cube.grain, from);
  const kind = kept === "years" ? "year" : kept || days.length > MOST_DAYS[cube.kind] ? "month" : "column";
  const field = cube.fields.find((each) => each.column === cube.date && each.kind === kind && !each.at);
  return field ?? named(cube.fields, cube.date);
}

interface Placing {
  rows?: Field;
  columns?: Field;
  along: AxisName;
  dates: View["dates"];
  /** Whether a share has another whole here than in the table. */
  movesShares?: boolean;
  startsLate?: boolean;
}

function placeTrend(cube: Cube, view: View, rows: Field[], columns: Field[]): Placing {
  const stated = timeField(cube, [...rows, ...columns]);
  const timeColumn = stated?.column ?? cube.date;
  const [down, across] = [rows, columns].map((fields) => fields.find(({ column }) => column !== timeColumn));
  const needs = {
    measures: measureNames(view),
    fields: [(down ?? across)?.name ?? [], view.filters.map(({ field }) => field)].flat(),
  };
  const { dates, startsLate } = stated
    ? { dates: view.dates, startsLate: false }
    : trendDates(cube, view, needs);
  const time = stated ?? addedTime(cube, dates, needs);
  if (rows.includes(time) && (across || !down))
    return { rows: time, columns: across, along: "rows", dates, startsLate };
  const movesShares = !columns.includes(time) || (!down && across !== undefined);
  return { rows: down ?? across, columns: time, along: "columns", dates, movesShares, startsLate };
}

const isShare = (value: ValueSpec) => !isPlain(value) && !isChange(value);

/** With no columns, a second field of the rows goes across, unless it only divides the first. */
function secondRowField(cube: Cube, view: View, [first, ...others]: Field[]): Field | undefined {
  const divides = ({ name, column }: Field) =>
    column === first?.column ||
    cube.hierarchies.some(({ levels }) => levels.includes(name) && levels.includes(first?.name ?? ""));
  return view.values.some(isShare) ? undefined : others.find((field) => !divides(field));
}

function place(cube: Cube, view: View, kind: ChartKind): Placing {
  const [rows, columns] = [tellingFields(cube, view, "rows"), tellingFields(cube, view, "columns")];
  if (kind === "trend") return placeTrend(cube, view, rows, columns);
  const [down, across] = [rows[0], columns[0] ?? secondRowField(cube, view, rows)];
  const turns =
    !down ||
    (kind === "bars" ? isTime(across) && !isTime(down) : isTime(down) && !!across && !isTime(across));
  return { rows: down, columns: across, along: turns ? "columns" : "rows", dates: view.dates };
}

/** The view's own order and tops hold in the chart, unless they rank in a line that the chart lacks. */
function axisOf(view: View, name: AxisName, placing: Placing): Axis {
  const field = placing[name];
  if (!field) return closedAxis([]);
  const source = axisNames.find((each) => view[each].fields.includes(field.name)) ?? name;
  const hasSameLines = view[otherAxis(source)].fields[0] === placing[otherAxis(name)]?.name;
  const holds = ({ at = [], except }: Sort | Keep) => at.length + (except ? 1 : 0) <= (hasSameLines ? 1 : 0);
  const { sort, keep } = view[source];
  const kept = keep.filter((each) => each.field === field.name && holds(each));
  const isSorted = sort && holds(sort) && !isOrdered(field);
  const ownOrder = kept.length && !isOrdered(field) ? undefined : { descending: false };
  return { ...closedAxis([field.name]), keep: kept, sort: isSorted ? sort : ownOrder };
}

export function planChart(cube: Cube, view: View, kind: ChartKind): Plan {
  const placing = place(cube, view, kind);
  const { along, dates, movesShares = false, startsLate = false } = placing;
  const numbers = shownValues(cube, view)
    .filter(({ measure }) => isNumeric(named(cube.measures, measure)))
    .map((value): ValueSpec =>
      movesShares && isShare(value) ? { ...value, show: "share_of_column" } : value,
    );
  const values = [...new Map(numbers.map((value) => [figureKey(value), value])).values()];

  const own: View = { ...view, values, dates, compare: undefined, drill: undefined };
  const tops: Keep[] = [];
  for (const name of axisNames) {
    const field = placing[name];
    const top = ROOM[kind][name === along ? 0 : 1];
    own[name] = axisOf(view, name, placing);
    const isShort = own[name].keep.some((each) => (each.top ?? each.bottom ?? Infinity) <= top);
    if (!field || !values[0] || isOrdered(field) || isShort) continue;
    const keep = { field: field.name, by: { measure: values[0].measure }, top };
    own[name].keep.push(keep);
    tops.push(keep);
  }
  const drawn = [placing.rows, placing.columns];
  const unused = axisNames
    .flatMap((name) => tellingFields(cube, view, name))
    .filter(
      (field) => !drawn.includes(field) && !(kind === "trend" && field.column === placing[along]?.column),
    );
  const applied = axisNames.flatMap((name) => own[name].keep);
  const dropped = axisNames
    .flatMap((name) => view[name].keep)
    .filter((keep) => drawn.some((field) => field?.name === keep.field) && !applied.includes(keep));
  return { kind, view: own, along, unused, tops, dropped, sharesEachDate: movesShares, startsLate };
}

export function chartRequest(cube: Cube, { view, along, kind }: Plan): PivotRequest {
  const room = (name: AxisName) =>
    (name === along) !== (kind === "heat")
      ? MOST_ORDERED.along / (kind === "trend" ? 1 : 5)
      : MOST_ORDERED.across;
  return {
    ...pivotRequest(cube, view),
    window: { row: 0, rows: room("rows"), column: 0, columns: room("columns") },
  };
}
