/** The tables that are extracted: one day of the reference portfolio, and a part of it under two kinds of key. */
import type { DuckDBConnection } from "@duckdb/node-api";
import { firstColumn } from "../workloads/files.js";

export const DAY = "2026-12-30";
const KEYED_ROWS = 300_000;

export type Server = "postgres" | "mariadb";
export type TableName = "book" | "even_keys" | "skewed_keys";

export interface Table {
  name: TableName;
  /** Types that DuckDB, PostgreSQL and MariaDB all know. */
  columns: Record<string, string>;
  key: string;
  /** Its rows, in DuckDB's SQL, from the table `day`. */
  select: string;
}

const MONEY = "DECIMAL(18, 2)";
const NAME = "VARCHAR(20)";
const COLUMNS = {
  ...{ as_of: "DATE", kind: NAME, contract_no: NAME, product: NAME, borrower: NAME },
  ...{ region: NAME, branch: NAME, manager: NAME, opened: "DATE", closes: "DATE" },
  ...{ principal: MONEY, balance: MONEY, overdue: MONEY, interest: MONEY },
  ...{ dpd: "INTEGER", ever_overdue: "BOOLEAN" },
};

/** `id` is an expression of `n`, which counts the rows from 0, and `total`. */
function keyed(name: TableName, id: string): Table {
  const part = `FROM day ORDER BY kind, contract_no LIMIT ${String(KEYED_ROWS)}`;
  const numbered = `SELECT row_number() OVER (ORDER BY kind, contract_no) - 1 AS n, count(*) OVER () AS total, *`;
  const select = `SELECT ${id} AS id, * EXCLUDE (n, total) FROM (${numbered} FROM (${part}))`;
  return { name, columns: { id: "BIGINT", ...COLUMNS }, key: "id", select };
}

/** mydumper splits only a key that begins with an integer, so MariaDB's does. */
export function tablesOf(server: Server): Record<TableName, Table> {
  const book =
    server === "postgres"
      ? { columns: COLUMNS, key: "as_of, kind, contract_no" }
      : { columns: { ...COLUMNS, contract_no: "INTEGER" }, key: "contract_no, kind, as_of" };
  const dense = "(total * 9 // 10)";
  return {
    book: { name: "book", ...book, select: "FROM day" },
    even_keys: keyed("even_keys", "n"),
    skewed_keys: keyed(
      "skewed_keys",
      `CASE WHEN n < ${dense} THEN n ELSE ${dense} + (n - ${dense}) * 891 END`,
    ),
  };
}

export function typedColumns({ columns }: Table): string[] {
  return Object.entries(columns).map(([name, type]) => `${name}::${type}`);
}

export interface Fingerprint {
  rows: number;
  sum: string;
}

/** Of every cell of the rows that follow DuckDB's FROM, whatever their order. */
export async function fingerprint(
  duckdb: DuckDBConnection,
  table: Table,
  from: string,
): Promise<Fingerprint> {
  const sum = `sum(hash(hash(${typedColumns(table).join(", ")})))`;
  const [answer = ""] = await firstColumn(duckdb, `SELECT concat(count(*), ' ', ${sum}) FROM ${from}`);
  const [rows, total = ""] = answer.split(" ");
  return { rows: Number(rows), sum: total };
}
