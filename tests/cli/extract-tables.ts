/** What the tests of `daybook extract` share. Their tables hold only what every client spells alike. */
import { readdirSync } from "node:fs";
import { ENGINES, expect } from "../support/databases.js";
import type { Database, Engine, Rows } from "../support/databases.js";
import type { Project } from "../support/index.js";

/** A database, and the driver through which daybook reads it. */
export interface Way {
  name: string;
  engine: Engine;
  url: "url" | "odbcUrl";
}

export const OWN_DRIVERS = ENGINES.map((engine): Way => ({ name: engine, engine, url: "url" }));
export const ODBC_DRIVERS = ENGINES.map((engine): Way => ({
  name: `${engine} by ODBC`,
  engine,
  url: "odbcUrl",
}));
export const WAYS = [...OWN_DRIVERS, ...ODBC_DRIVERS];
export const hasServer = ({ engine }: Way) => engine !== "sqlite";

/** Enough for many ranges. */
export const MANY = 12_000;

/** What follows FROM to give `n`, from 1 to `count`. */
function numbers({ engine }: Database, count: number): string {
  return {
    postgres: `generate_series(1::bigint, ${count}) AS numbers(n)`,
    mariadb: `(SELECT CAST(seq AS SIGNED) AS n FROM seq_1_to_${count}) AS numbers`,
    sqlite: `(SELECT value AS n FROM generate_series(1, ${count})) AS numbers`,
  }[engine];
}

export function joined({ engine }: Database, ...parts: string[]): string {
  return engine === "sqlite" ? parts.join(" || ") : `concat(${parts.join(", ")})`;
}

/** `cells` are expressions of `n`. */
export function makeTable(db: Database, name: string, columns: string, cells: string, count = MANY) {
  return db.run(
    `CREATE TABLE ${name} (${columns}); INSERT INTO ${name} SELECT ${cells} FROM ${numbers(db, count)}`,
  );
}

/** The table `loans`, of about a megabyte. */
export function makeLoans(db: Database, count = MANY): Promise<void> {
  const columns = "id bigint PRIMARY KEY, branch int, balance int, note varchar(80)";
  const note = joined(db, `'a "note", with a comma, on the loan of number '`, "n");
  return makeTable(db, "loans", columns, `n, n % 7, n * 37 % 1000, ${note}`, count);
}

/** An empty cell is null, and "" is empty text. */
export function parseCsv(text: string): { header: Rows[number]; rows: Rows } {
  const rows: Rows = [];
  let [row, length]: [Rows[number], number] = [[], 0];
  for (const [whole, quoted, plain, end] of text.matchAll(/(?:"((?:[^"]|"")*)"|([^",\n]*))([,\n])/gy)) {
    row.push(quoted?.replaceAll('""', '"') ?? (plain || null));
    length += whole.length;
    if (end !== "\n") continue;
    rows.push(row);
    row = [];
  }
  if (length < text.length || row.length > 0) throw new Error(`not CSV: ${text.slice(length, length + 200)}`);
  return { header: rows[0] ?? [], rows: rows.slice(1) };
}

const asLines = (rows: Rows) => rows.map((row) => JSON.stringify(row));

/** Shows only the first difference, since the tables are long. */
function expectLines(found: string[], expected: string[]): void {
  const at = Math.max(
    0,
    expected.findIndex((line, index) => line !== found[index]),
  );
  const summary = (lines: string[]) => ({ count: lines.length, at, lines: lines.slice(at, at + 3) });
  expect(summary(found)).toEqual(summary(expected));
}

export function expectRows(csv: string, expected: Rows): void {
  expectLines(asLines(parseCsv(csv).rows).sort(), asLines(expected).sort());
}

export function expectRowsInOrder(csv: string, expected: Rows): void {
  expectLines(asLines(parseCsv(csv).rows), asLines(expected));
}

/** Files and folders, hidden ones too, at any depth. */
export function entriesIn(project: Project, folder: string): string[] {
  return readdirSync(project.path(folder), { recursive: true, encoding: "utf8" }).sort();
}

/** Asks often, so that a test acts while the extract still runs. */
export function until(holds: () => boolean | Promise<boolean>): Promise<void> {
  return expect.poll(holds, { intervals: [20], timeout: 60_000 }).toBe(true);
}
