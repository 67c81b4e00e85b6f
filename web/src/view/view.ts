/** A view is all that the user has chosen. It lives in the URL, and the screen is a function of it. */
import { isNumeric } from "../api/cube";
import type { Cube, Value } from "../api/types";

/** A member: one value for each level from the top of its axis. The empty path is the total. */
export type Path = Value[];

export type AxisName = "rows" | "columns";
export const axisNames: AxisName[] = ["rows", "columns"];

export interface Axis {
  fields: string[];
  /** The expanded members. */
  open: Path[];
  /** How often the user has asked for more members. */
  more: number;
}

export interface MemberFilter {
  field: string;
  values: Value[];
  exclude: boolean;
}

/** Both ends count. An empty one is no limit. */
export interface RangeFilter {
  field: string;
  from: string;
  to: string;
  blanks: boolean;
}

export type Filter = MemberFilter | RangeFilter;

export interface DateRange {
  from: string;
  to: string;
}

/** The rows' order within each parent: by the figures of one column, or with no measure by label. */
export interface Sort {
  measure?: string;
  column: Path;
  descending: boolean;
}

/** The cell that is open as a list of rows. */
export interface Drill {
  row: Path;
  column: Path;
  measure: string;
  sort?: { field: string; descending: boolean };
}

export interface View {
  cube: string;
  rows: Axis;
  columns: Axis;
  measures: string[];
  filters: Filter[];
  /** Without it, every loaded date is allowed, so a snapshot shows the latest. */
  dates?: DateRange;
  sort?: Sort;
  drill?: Drill;
}

/** What a part of the screen needs to show the view and to change it. */
export interface ViewProps {
  cube: Cube;
  view: View;
  onChange: (view: View) => void;
}

export const pathKey = (path: Path) => JSON.stringify(path);
export const startsWith = (path: Path, prefix: Path) => prefix.every((value, level) => path[level] === value);
export const closedAxis = (fields: string[]): Axis => ({ fields, open: [], more: 0 });

function defaultRows(cube: Cube): string[] {
  if (cube.hierarchies[0]) return cube.hierarchies[0].levels;
  const groups = cube.fields.filter((field) => field.column !== cube.date && !cube.key.includes(field.name));
  const field =
    groups.find(({ type }) => type === "band") ??
    groups.find(({ type }) => type === "text") ??
    groups.find((candidate) => !isNumeric(candidate));
  return [field?.name ?? cube.date];
}

const DEFAULT_MEASURES = 5;

/** The first hierarchy down the side and the first measures across, with a ratio among them if there is one. */
export function defaultView(cube: Cube): View {
  const ratio = cube.measures.find(({ kind }) => kind === "formula");
  const others = cube.measures.filter((measure) => measure !== ratio).slice(0, DEFAULT_MEASURES - 1);
  const measures = cube.measures.filter((measure) => measure === ratio || others.includes(measure));
  return {
    cube: cube.name,
    rows: closedAxis(defaultRows(cube)),
    columns: closedAxis([]),
    measures: measures.map(({ name }) => name),
    filters: [],
  };
}
