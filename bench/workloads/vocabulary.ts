/** What random queries are made of: a workload's names in daybook, each with its SQL for the peers. */

export interface Dimension {
  name: string;
  sql: string;
  /** About how many values it has at full size. */
  members: number;
}

export interface Vocabulary {
  cube: string;
  table: string;
  kind: "snapshots" | "events";
  date: string;
  key: string[];
  /** The ways to group by the cube's date. */
  periods: Dimension[];
  dimensions: Dimension[];
  /** Columns of numbers and dates, which are filtered by bounds and order lists. */
  quantities: string[];
  exactMeasures: Record<string, string>;
  /** These never rank a top N: engines may round two near values into different orders. */
  floatMeasures: Record<string, string>;
}

export function dimension(column: string, members: number): Dimension {
  return { name: column, sql: column, members };
}

export function month(column: string, members: number): Dimension {
  return { name: `${column}.month`, sql: `date_trunc('month', ${column})`, members };
}
