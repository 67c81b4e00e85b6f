/** The shapes that the server sends and takes. */

/** Decimals are strings, and so are integers that a double cannot hold. Null is a blank. */
export type Value = string | number | boolean | null;

export type TypeName =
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
}

export interface Hierarchy {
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
}

export interface Cube {
  name: string;
  label: string;
  kind: "snapshots" | "events";
  date: string;
  key: string[];
  /** The loaded dates, ascending. */
  dates: string[];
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

export interface Query {
  cube: string;
  by?: string[];
  measures?: string[];
  list?: string[];
  where?: Where;
  order?: string[];
  offset?: number;
  limit?: number;
  dates?: "all";
}

export interface Reply {
  rows: Value[][];
  /** The number of rows before `offset` and `limit`. */
  count: number;
  dates: string[];
}

export interface Me {
  name: string;
  roles: string[];
  attributes: Record<string, string[]>;
  is_admin: boolean;
  has_password: boolean;
  by: "token" | "session" | "link";
}
