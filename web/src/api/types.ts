/** The shapes that the server sends and takes. */

/** Why a field or a measure has no value: at another date, or since its rows differ in their currency. */
interface Missing {
  is: "absent" | "moved" | "unloaded" | "mixed";
}

/** Decimals are strings, and so are integers that a double cannot hold. Null is a blank. */
export type Value = string | number | boolean | null | Missing;

type TypeName =
  | "text"
  | "float"
  | "integer"
  | "decimal"
  | "date"
  | "timestamp"
  | "boolean"
  | "year"
  | "quarter"
  | "month"
  | "band";

export type Where = Record<string, unknown>;

export interface Field {
  name: string;
  label: string;
  kind: "column" | "band" | "year" | "quarter" | "month" | "day";
  column: string;
  type: TypeName;
  scale?: number;
  /** A band's members, in order. The first is what lies under its first bound. */
  labels?: string[];
  /** Only some of the user's roles show it, so asking for it may leave out rows. */
  narrows?: boolean;
  /** The view adds it to the model's: a band of the user's own, or a field at another date. */
  own?: true;
  /** The date or step after the `@` in its name. */
  at?: string;
}

interface Hierarchy {
  name: string;
  label: string;
  levels: string[];
}

export interface Measure {
  name: string;
  label: string;
  kind: "count" | "distinct" | "sum" | "min" | "max" | "average" | "formula";
  type: TypeName;
  scale?: number;
  format?: string;
  field?: string;
  where?: Where;
  over_time: "last" | "pool" | "operands" | "sum" | "average" | "min" | "max";
  operands?: string[];
  /** The field across which it is never added up. A formula has that of an operand. */
  per?: string;
  /** A formula of the user's own. */
  own?: true;
}

export type LoanPart =
  | "dpd"
  | "balance"
  | "bucket"
  | "borrower"
  | "opened"
  | "manager"
  | "principal"
  | "product"
  | "issued_by"
  | "ever_late"
  | "exit_reason"
  | "overdue"
  | "paid"
  | "currency";

export interface DateMark {
  /** When its rows last changed. */
  restated?: string;
  /** For each feed on its day off, the date whose rows stand in. */
  carried?: Record<string, string>;
}

/** By date, ascending. */
export type Marks = Record<string, DateMark | undefined>;

/** Where none is named, it is the current one. */
export type Store = "history" | "both";

/** The first day that is kept by the day, by the month, and by the year. One without a beginning is missing. */
export interface Grain {
  days: string;
  months?: string;
  years?: string;
}

export interface Cube {
  name: string;
  label: string;
  kind: "snapshots" | "events";
  date: string;
  key: string[];
  /** The user's roles hide a part of the key, so `key` names no single row. */
  partial_key?: true;
  rights: { all_rows: boolean; all_detail: boolean; export: boolean };
  /** The field that plays each part in a book of loans, of those that the user may see. */
  loans?: Partial<Record<LoanPart, string>>;
  /** The loaded dates that its store answers for, ascending. */
  dates: string[];
  /** The one that the page reads. See `inStore`. */
  store?: Store;
  keep?: { restore_days: number };
  /** These three are there once some dates are archived. */
  grain?: Grain;
  /** The dates whose rows each store has, and those of which only a summary is left. */
  stores?: { current: string[]; history: string[]; purged: string[] };
  /** The names that every summary holds. */
  summarised?: { fields: string[]; measures: string[] };
  marks?: Marks;
  /** If the user sees several: their field, and its members, the one with the most rows first. See `withCurrencies`. */
  currencies?: { field: string; members: Value[] };
  fields: Field[];
  hierarchies: Hierarchy[];
  measures: Measure[];
}

export interface Model {
  title: string;
  cubes: Cube[];
  /** For an administrator: why daybook.yaml is not in force. */
  fault?: { message: string; hint: string | null };
}

/** Bands and formulas that a request adds to the model's. */
export interface Definitions {
  bands?: Record<string, { of: string; from: (string | number)[]; labels?: string[]; label?: string }>;
  measures?: Record<string, { formula: string; label?: string; format?: string }>;
}

export interface Query {
  cube: string;
  store?: Store;
  define?: Definitions;
  by?: string[];
  measures?: string[];
  list?: string[];
  where?: Where;
  order?: string[];
  offset?: number;
  limit?: number;
  dates?: "all";
  /** Covers only the rows that the user may see singly. */
  detail?: boolean;
  /** A report's request with a `figure`, whose contracts alone are read. */
  behind?: object;
}

export interface Reply {
  rows: Value[][];
  /** The number of rows before `offset` and `limit`. */
  count: number;
  dates: string[];
  version: number;
  narrowed?: boolean;
  marks?: Marks;
}

/** A member: one value for each level from the top of its axis. The empty path is the total. */
export type Path = Value[];

/** A row or a column. With `except` it is "Others": the children of `path` but for these. */
export interface Line {
  path: Path;
  except?: Value[];
}

export const shows = [
  "value",
  "share_of_row",
  "share_of_column",
  "share_of_parent",
  "share_of_total",
  "change",
  "change_percent",
] as const;
export type Show = (typeof shows)[number];

/** A measure and how it is shown. A change needs `since`: a date, or a step such as "-1m". */
export interface Figure {
  measure: string;
  show?: Show;
  since?: string;
}

/** A figure in one line of the other axis, or without `at` in its total. */
export interface Ranking {
  by: Figure;
  at?: Path;
  except?: Value[];
}

/** The order within each parent. Without `by`, the members' own. */
export interface Sort extends Partial<Ranking> {
  descending: boolean;
}

/** Narrows each parent's members of a field, by one of `top`, `bottom` and `test`. */
export interface Keep extends Ranking {
  field: string;
  top?: number;
  bottom?: number;
  test?: Record<string, unknown>;
  others?: boolean;
}

export interface Axis {
  fields: string[];
  /** How many levels are shown throughout. */
  depth: number;
  /** Members that are expanded below that depth, and collapsed above it. */
  open: Path[];
  closed: Path[];
  sort?: Sort;
  keep: Keep[];
}

export interface PivotWindow {
  row: number;
  rows: number;
  column: number;
  columns: number;
}

export interface PivotRequest {
  cube: string;
  store?: Store;
  define?: Definitions;
  where: Where;
  rows: Axis;
  columns: Axis;
  values: Figure[];
  window?: PivotWindow;
}

export interface PivotLine extends Line {
  /** Missing on the last level. */
  open?: boolean;
  /** The day that a period of a snapshot cube shows. */
  date?: string;
}

interface PivotSide {
  count: number;
  first: number;
  left_out: number;
  lines: PivotLine[];
}

export interface FigureType {
  type: TypeName;
  scale?: number;
  format?: string;
  /** Whether, on one date, the members' figures of its measure add up. */
  linear?: boolean;
  /** For a measure with a `per`, the currencies of the figures in the window. */
  units?: string[];
  /** For a change, the date with which the total compares, or the dates if its measure reads several. */
  since?: string;
  since_dates?: string[];
}

/** One figure for each of the request's values, or null where there are no rows. */
export type PivotCell = Value[] | null;

export interface PivotReply {
  rows: PivotSide;
  columns: PivotSide;
  values: FigureType[];
  cells: PivotCell[][];
  total: PivotCell[];
  dates: string[];
  version: number;
  narrowed?: boolean;
  marks?: Marks;
  /** Summaries or kept days stand in for archived dates. */
  grain?: Grain;
  ms: number;
}

export interface Me {
  name: string;
  roles: string[];
  attributes: Record<string, string[]>;
  is_admin: boolean;
  has_password: boolean;
  by: "token" | "session" | "link";
}

export interface Role {
  name: string;
  /** Those of a user's attributes that its conditions read. Only an administrator is told. */
  attributes: string[];
}
