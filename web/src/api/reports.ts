/** POST /api/v1/report, which docs/reports.md and docs/stories.md describe. */
import { queryOptions } from "@tanstack/react-query";
import { api } from "./client";
import type { Definitions, Grain, Marks, Value, Where } from "./types";

/** With the report's own keys. */
export interface ReportRequest {
  report: string;
  cube: string;
  from?: string;
  to?: string;
  where?: Where;
  define?: Definitions;
  [key: string]: unknown;
}

export type Row = Record<string, Value>;

export interface ReportTable<R = Row> {
  columns: string[];
  /** Each by its columns' names. */
  rows: R[];
  /** The same by position, since a key's field may share its name with a column of the report's. */
  values: Value[][];
  /** The number of rows before `offset` and `limit`. */
  count: number;
}

/** `Rows` gives the type of a row for each table's name. */
export interface Report<Rows = Record<string, Row>> {
  report: string;
  from?: string;
  to: string;
  settings: Record<string, Value>;
  tables: { [Name in keyof Rows]: ReportTable<Rows[Name]> };
  notes: string[];
  restricted?: true;
  narrowed?: true;
  marks?: Marks;
  /** Archived days are left out. */
  grain?: Grain;
  followed?: true;
  version: number;
}

function withRecords({ columns, rows, count }: Omit<ReportTable<Value[]>, "values">): ReportTable {
  function record(values: Value[]): Row {
    const row: Row = {};
    columns.forEach((name, index) => (row[name] = values[index] ?? null));
    return row;
  }
  return { columns, count, rows: rows.map(record), values: rows };
}

export async function runReport<Rows>(request: ReportRequest, signal: AbortSignal): Promise<Report<Rows>> {
  const reply = await api<Report<Record<string, Value[]>>>("report", { body: request, signal });
  const tables = Object.entries(reply.tables).map(([name, table]) => [name, withRecords(table)]);
  return { ...reply, tables: Object.fromEntries(tables) as Report<Rows>["tables"] };
}

/** For `useQuery`. An answer is stored under its own question, so a late one cannot replace a newer one. */
export function reportQuery<Rows = Record<string, Row>>(request: ReportRequest) {
  return queryOptions({
    queryKey: ["report", request],
    queryFn: ({ signal }) => runReport<Rows>(request, signal),
  });
}
