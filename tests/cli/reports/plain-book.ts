/** The feed's daily rows in DuckDB, for the plain versions of the reports. */
import { DuckDBInstance, type DuckDBConnection } from "@duckdb/node-api";
import { columnsOf, labelsOf, type Book, type Terms } from "./random-book.js";

export type Line = Record<string, unknown>;
export type Tables = Record<string, Line[]>;

/** A figure of a report, and SQL for the `id` and `as_of` of the rows behind it. */
export interface Figure {
  figure: object;
  rows: string;
}

export interface Answer {
  tables: Tables;
  /** They hold until the next report is worked out. */
  figures: Figure[];
}

/** What every plain report is asked. `seen` comes from `seenThrough`, and `slice` is SQL. */
export interface Scope {
  seen: string;
  slice: string;
  to: string;
}

const SQL_TYPES: Record<string, string> = { integer: "BIGINT" };

export const literal = (value: unknown) => (value === null ? "NULL" : `'${value as string}'`);

/** SQL that holds where each column has its value, blanks included. */
export function matching(values: Line): string {
  const tests = Object.entries(values).map(
    ([name, value]) => `${name} IS NOT DISTINCT FROM ${literal(value)}`,
  );
  return ["true", ...tests].join(" AND ");
}

export const share = (part: string, whole: string) => `(${part})::DOUBLE / nullif(${whole}, 0)::DOUBLE`;
export const total = (amount: string, test = "true") => `coalesce(sum(${amount}) FILTER (${test}), 0)`;

/** `band` counts from the current bucket, and `shut` says that a row has left the book. */
function loadingSql(terms: Terms, folder: string): string {
  const types = Object.entries(columnsOf(terms)).map(
    ([name, type]) => `'${name}': '${SQL_TYPES[type] ?? type}'`,
  );
  const place = terms.edges.map((edge) => `(dpd >= ${edge})::INTEGER`).join(" + ");
  const closed = terms.closedBy === "flag" ? "closed" : "status <> 'Open'";
  return `CREATE TABLE book AS
    SELECT * EXCLUDE (filename), regexp_extract(filename, '([0-9-]+).csv$', 1)::DATE AS as_of,
      concat_ws(' ', ${terms.key.join(", ")}) AS id, coalesce(balance, 0) AS amount,
      [${labelsOf(terms).map(literal).join(", ")}][1 + ${place}] AS bucket,
      ${place} - ${terms.edges.filter((edge) => edge <= 0).length} AS band,
      ${terms.parts.includes("closed") ? `coalesce(${closed}, false)` : "false"} AS shut,
      ${terms.parts.includes("exit_reason") ? "exit_reason" : "NULL::TEXT"} AS why
    FROM read_csv('${folder}/in/*.csv', columns = {${types.join(", ")}}, header = true, auto_detect = false,
      filename = true)`;
}

export class PlainBook {
  private readonly sights = new Map<string, string>();

  private constructor(
    private readonly instance: DuckDBInstance,
    private readonly db: DuckDBConnection,
    readonly terms: Terms,
    readonly dates: string[],
  ) {}

  static async read(book: Book, folder: string): Promise<PlainBook> {
    const instance = await DuckDBInstance.create(":memory:", { threads: "1" });
    const db = await instance.connect();
    await db.run(loadingSql(book.terms, folder));
    return new PlainBook(instance, db, book.terms, [...book.days.keys()]);
  }

  has(part: string): boolean {
    return this.terms.parts.includes(part);
  }

  /** Counts and amounts come as exact strings, and only shares as numbers. */
  async lines(sql: string): Promise<Line[]> {
    return (await this.db.runAndReadAll(sql)).getRowObjectsJson();
  }

  async keep(name: string, sql: string): Promise<void> {
    await this.db.run(`CREATE OR REPLACE TABLE ${name} AS ${sql}`);
  }

  /** The name of a table of all rows, where `visible` marks those that the user sees, and `remembered` those that
   * count as history. */
  async seenThrough(sees: string, remembers = sees): Promise<string> {
    const marks = `coalesce(${sees}, false) AS visible, coalesce(${remembers}, false) AS remembered`;
    const known = this.sights.get(marks);
    if (known) return known;
    const name = `seen${this.sights.size}`;
    this.sights.set(marks, name);
    await this.keep(name, `SELECT *, ${marks} FROM book`);
    return name;
  }

  close(): void {
    this.db.closeSync();
    this.instance.closeSync();
  }
}
