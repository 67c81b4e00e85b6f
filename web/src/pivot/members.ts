/** The members that an axis shows: the top level, and the children of those that are expanded. */
import { named, picksSnapshot } from "../api/cube";
import { measureNames } from "../view/view";
import type { Cube, Query, Reply, Value, Where } from "../api/types";
import { isOpen, otherAxis } from "../view/edits";
import { pathKey } from "../view/view";
import type { Axis, AxisName, Path, View } from "../view/view";
import { pathConditions } from "../view/where";

export interface Member {
  path: Path;
  /** The first of its children, if it is expanded. */
  children: Member[];
  /** How many children it has in all, if it is expanded. */
  count: number;
  /** Its figures across the whole of the other axis, if they came with it. */
  totals?: Value[];
}

/** One view's way to the server. `run` adds the view's filters and dates to the given conditions. */
export interface Source {
  cube: Cube;
  view: View;
  run(query: Omit<Query, "cube" | "where">, conditions?: Where[]): Promise<Reply>;
}

/** How many members one parent shows, at first and after each "show more". */
const LIMITS = { rows: [200, 1000, 5000], columns: [40, 130, 400] };

const limitOf = (name: AxisName) => LIMITS[name][0];
const byLabelDescending = ({ rows: { sort } }: View, name: AxisName) => name === "rows" && sort && !sort.by;
const shownFields = ({ fields, open }: Axis) =>
  fields.slice(0, 1 + Math.max(0, ...open.map(({ length }) => length)));

/**
 * The dates to draw an axis's members from, where a query for their totals would not find them. With months
 * across or below, a member's total reads only the last month, and would miss one that left before it.
 */
async function memberDates(source: Source, name: AxisName): Promise<string[] | undefined> {
  const { cube, view } = source;
  const picksDate = (field: string) => picksSnapshot(cube, named(cube.fields, field));
  const [own, other] = [view[name], view[otherAxis(name)]];
  const hasDatesBelow = own.fields.findLastIndex(picksDate) > own.fields.filter(picksDate).length - 1;
  const datesAcross = shownFields(other).filter(picksDate);
  // In `order`, a measure takes a name from a field.
  const isNameTaken =
    byLabelDescending(view, name) && own.fields.some((field) => measureNames(view).includes(field));
  if (!hasDatesBelow && !datesAcross.length && !isNameTaken) return undefined;

  const by = [...(hasDatesBelow ? own.fields : shownFields(own)).filter(picksDate), ...datesAcross];
  return (await source.run({ by, measures: measureNames(view), limit: 1 })).dates;
}

/** The children's values in the order of the sorted column. It lacks those that have no rows there. */
async function rankedValues(source: Source, field: string, parent: Where[]): Promise<Value[][]> {
  const {
    columns,
    rows: { sort },
  } = source.view;
  const measures = measureNames(source.view);
  if (!sort?.by) return [];
  const order = [sort.descending ? `-${sort.by.measure}` : sort.by.measure];
  const query = { by: [field], measures, order, limit: limitOf("rows") };
  const { rows } = await source.run(query, [...parent, ...pathConditions(columns, sort.at ?? [])]);
  return sort.at?.length ? rows.map((row) => row.slice(0, 1)) : rows;
}

async function expand(source: Source, name: AxisName, member: Member, dates?: string[]): Promise<Member> {
  const { cube, view } = source;
  const axis = view[name];
  const field = axis.fields[member.path.length];
  if (field === undefined || (member.path.length && !isOpen(axis, member.path))) return member;

  const parent = pathConditions(axis, member.path);
  const limit = limitOf(name);
  const query = { by: [field], order: byLabelDescending(view, name) ? [`-${field}`] : undefined, limit };
  const [byLabel, ranked] = await Promise.all([
    dates?.length
      ? source.run({ ...query, dates: "all" }, [...parent, { [cube.date]: dates }])
      : source.run({ ...query, measures: measureNames(view) }, parent),
    name === "rows" ? rankedValues(source, field, parent) : [],
  ]);

  // A Map keeps a member at the place where it first came.
  const children = new Map<string, Member>();
  for (const [value = null, ...totals] of [...ranked, ...byLabel.rows]) {
    const path = [...member.path, value];
    children.set(pathKey(path), { path, children: [], count: 0, totals: totals.length ? totals : undefined });
  }
  const expanding = [...children.values()].slice(0, limit).map((child) => expand(source, name, child, dates));
  return { ...member, children: await Promise.all(expanding), count: byLabel.count };
}

/** The root of the tree, which stands for the total. */
export async function loadAxis(source: Source, name: AxisName): Promise<Member> {
  const root = { path: [], children: [], count: 0 };
  if (!source.view[name].fields.length) return root;
  return expand(source, name, root, await memberDates(source, name));
}

export const isCut = (member: Member) => member.children.length < member.count;

/** The members by depth, from the root's. */
export function levelsOf(root: Member): Member[][] {
  const levels = [];
  for (let level = [root]; level.length; level = level.flatMap(({ children }) => children))
    levels.push(level);
  return levels;
}
