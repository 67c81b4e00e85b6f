/** A pivot's reply as what a chart draws. */
import { named, operandsOf, picksSnapshot } from "../api/cube";
import type {
  Cube,
  DateMark,
  Field,
  FigureType,
  Grain,
  Measure,
  PivotLine,
  PivotReply,
  Value,
} from "../api/types";
import { isMixed } from "../currencies/currencies";
import { markLabel, markSentences } from "../dates/marks";
import { describeKeep } from "../fields/keeps";
import { formatDay, formatMember, formatShown, isAbsent, trimScale } from "../format";
import { firstDay, grainSentences, keptLabelOf } from "../history/grain";
import { otherAxis } from "../view/edits";
import { valueLabel } from "../view/labels";
import { isChange, isPlain, lineKey } from "../view/view";
import type { AxisName, ValueSpec } from "../view/view";
import { words } from "../words";
import { distinctColour, ONLY_COLOUR, orderedColour, OTHERS_COLOUR } from "./palette";
import { isOrdered, isTime } from "./plan";
import type { Plan } from "./plan";

export interface Member {
  key: string;
  line: PivotLine;
  /** Its place among the reply's lines. */
  index: number;
  label: string;
  /** A period's label with the day that it shows. */
  caption: string;
  /** A blank, an empty text or the others, which no real member can pass for. */
  isAbsent: boolean;
  /** Where it lies on a time axis. NaN if it is no date. */
  time: number;
  /** Of the day that it is, or shows. */
  mark?: DateMark;
  /** How it is kept, if its days are archived. */
  kept?: string;
  colour: string;
}

export interface Side {
  field?: Field;
  members: Member[];
}

export interface Spot {
  along: Member;
  across: Member;
}

/** One value's figures. Each value has a panel and a scale of its own. */
export interface Series {
  value: ValueSpec;
  label: string;
  isPercent: boolean;
  isWhole: boolean;
  /** Whether the figures across add up to their total. */
  stacks: boolean;
  /** For placing a mark. NaN where there is no figure. */
  number: (spot: Spot) => number;
  /** The exact figure. */
  text: (spot: Spot) => string;
  hasRows: (spot: Spot) => boolean;
  isMixed: (spot: Spot) => boolean;
}

export interface Plot {
  plan: Plan;
  along: Side;
  across: Side;
  series: Series[];
  /** Where the members along give way to coarser ones. */
  grain?: Grain;
}

function memberOf(
  field: Field | undefined,
  line: PivotLine,
  index: number,
  mark?: DateMark,
  kept?: string,
): Omit<Member, "colour"> {
  const [value = null] = line.path;
  const label = line.except ? words.pivot.others : field ? formatMember(field, value) : words.pivot.total;
  const showsDay = line.date && field?.kind !== "column";
  return {
    key: lineKey(line),
    line,
    index,
    label,
    caption: [
      label,
      ...[showsDay && words.dates.asOf(formatDay(line.date ?? "")), kept, markLabel(mark)].filter(Boolean),
    ].join(" · "),
    mark,
    kept,
    isAbsent: field !== undefined && isAbsent(value),
    time: typeof value === "string" ? Date.parse(line.date ?? firstDay(value)) : NaN,
  };
}

function sideOf(cube: Cube, plan: Plan, reply: PivotReply, name: AxisName): Side {
  const [fieldName] = plan.view[name].fields;
  if (fieldName === undefined)
    return { members: [{ ...memberOf(undefined, { path: [] }, 0), colour: ONLY_COLOUR }] };
  const field = named(cube.fields, fieldName);
  function markOf({ date, path: [value] }: PivotLine) {
    const day = fieldName === cube.date ? value : date;
    return typeof day === "string" ? reply.marks?.[day] : undefined;
  }
  const keptOf = ({ path: [value] }: PivotLine) =>
    typeof value === "string" ? keptLabelOf(cube, reply.grain, field, value) : undefined;
  const members = reply[name].lines
    .map((line, index) => memberOf(field, line, index, markOf(line), keptOf(line)))
    .filter(({ line }) => line.path.length || line.except);
  // Along a trend or bars, lines show where the grain changes.
  const hasLines = plan.kind !== "heat" && name === plan.along;
  for (const member of hasLines ? [] : members) if (member.kept) member.label += ` · ${member.kept}`;
  const last = Math.max(1, members.filter(({ isAbsent }) => !isAbsent).length - 1);
  function colourOf({ line, isAbsent }: Omit<Member, "colour">, index: number): string {
    if (line.except || (isAbsent && isOrdered(field))) return OTHERS_COLOUR;
    return isOrdered(field) ? orderedColour(index / last) : distinctColour(index);
  }
  return { field, members: members.map((member, index) => ({ ...member, colour: colourOf(member, index) })) };
}

/** Whether the way that a measure reads its dates keeps what adds up on each of them adding up. */
function foldAddsUp(cube: Cube, measure: Measure, overDates: boolean): boolean {
  const rules = ["operands", "sum", "pool", ...(overDates ? [] : ["last", "average"])];
  return (
    rules.includes(measure.over_time) &&
    operandsOf(cube, measure).every((each) => foldAddsUp(cube, each, overDates))
  );
}

/** Shares add up only if all the parts of a bar are shares of the same whole. */
function hasOneWhole(value: ValueSpec, along: AxisName): boolean {
  const ofBar = along === "rows" ? ["share_of_row"] : ["share_of_column", "share_of_parent"];
  return isPlain(value) || ["change", "share_of_total", ...ofBar].includes(value.show ?? "");
}

const spansCurrencies = (reply: PivotReply, index: number) => (reply.values[index]?.units?.length ?? 0) > 1;

function seriesOf(
  cube: Cube,
  plan: Plan,
  reply: PivotReply,
  across: Side,
  value: ValueSpec,
  index: number,
): Series {
  const measure = named(cube.measures, value.measure);
  const figures = [...reply.cells, reply.total].flat().map((cell) => cell?.[index] ?? null);
  const written = trimScale<FigureType>(reply.values[index] ?? measure, figures);
  function figure(spot: Spot): Value | undefined {
    const [row, column] = plan.along === "rows" ? [spot.along, spot.across] : [spot.across, spot.along];
    return (plan.view.rows.fields.length ? reply.cells[row.index] : reply.total)?.[column.index]?.[index];
  }
  const isShareOfDate = plan.sharesEachDate && !isPlain(value) && !isChange(value);
  const overDates = across.field !== undefined && picksSnapshot(cube, across.field);
  return {
    value,
    label: isShareOfDate ? words.charts.shareOfDate(measure.label) : valueLabel(cube, value),
    isPercent: /percent|%/.test(written.format ?? ""),
    isWhole: written.type === "integer",
    stacks:
      reply.values[index]?.linear === true &&
      !spansCurrencies(reply, index) &&
      foldAddsUp(cube, measure, overDates) &&
      hasOneWhole(value, plan.along),
    number: (spot) => Number(figure(spot) ?? NaN),
    text: (spot) =>
      figure(spot) === undefined ? words.charts.noRows : formatShown(value, written, figure(spot) ?? null),
    hasRows: (spot) => figure(spot) !== undefined,
    isMixed: (spot) => isMixed(figure(spot)),
  };
}

export function plotOf(cube: Cube, plan: Plan, reply: PivotReply): Plot {
  const along = sideOf(cube, plan, reply, plan.along);
  const across = sideOf(cube, plan, reply, otherAxis(plan.along));
  if (plan.kind === "trend") along.members = along.members.filter(({ time }) => Number.isFinite(time));
  const series = plan.view.values.map((value, index) => seriesOf(cube, plan, reply, across, value, index));
  const isOverTime = isTime(along.field) && along.field?.column === cube.date && !along.field.at;
  const grain = reply.grain ?? (cube.store ? undefined : cube.grain);
  return { plan, along, across, series, grain: isOverTime ? grain : undefined };
}

export function spotsOf({ along, across }: Plot): Spot[] {
  return along.members.flatMap((member) => across.members.map((other) => ({ along: member, across: other })));
}

/** A percentage has no currency, so those of several may share a scale. */
function currencyNotes(cube: Cube, plot: Plot, reply: PivotReply): string[] {
  return plot.series.flatMap((series, index) => {
    const { per } = named(cube.measures, series.value.measure);
    const notes = [];
    if (per && spotsOf(plot).some(series.isMixed))
      notes.push(words.currencies.leftOut(series.label, named(cube.fields, per).label));
    if (spansCurrencies(reply, index) && !series.isPercent)
      notes.push(words.currencies.sharedAxis(series.label, reply.values[index]?.units ?? []));
    return notes;
  });
}

/** What the chart leaves out or puts together. */
export function notesOf(cube: Cube, plot: Plot, reply: PivotReply): string[] {
  const { plan } = plot;
  const notes = [
    ...(reply.narrowed ? [words.pivot.narrowed] : []),
    ...currencyNotes(cube, plot, reply),
    ...grainSentences(reply.grain ?? (plan.startsLate ? cube.grain : undefined)),
    ...markSentences(reply.marks),
  ];
  for (const [name, { field, members }] of [
    [plan.along, plot.along],
    [otherAxis(plan.along), plot.across],
  ] as const) {
    if (!field) continue;
    const { count, lines, left_out } = reply[name];
    const all = count - (name === "columns" ? 1 : 0);
    const top = plan.tops.find((keep) => keep.field === field.name);
    if (top && members.some(({ line }) => line.except?.length === top.top))
      notes.push(words.charts.top(field.label, top.top ?? 0, named(cube.measures, top.by.measure).label));
    for (const keep of plan.dropped.filter((each) => each.field === field.name))
      notes.push(words.charts.dropped(field.label, describeKeep(cube, keep)));
    if (left_out) notes.push(words.charts.leftOut(field.label, left_out));
    if (lines.length < all) notes.push(words.charts.cut(field.label, lines.length, all));
    else if (members.length < all) notes.push(words.charts.undated(field.label));
  }
  return plan.unused.length ? [...notes, words.charts.unused(plan.unused.map(({ label }) => label))] : notes;
}
