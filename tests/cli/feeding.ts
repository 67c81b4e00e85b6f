/** What the tests of feeds in databases share. */
import { test as base, expect } from "../support/databases.js";
import type { Database, Engine } from "../support/databases.js";
import type { Project } from "../support/index.js";
import { plusDays } from "./days.js";
import { book, report } from "./loading.js";
import type { Book } from "./loading.js";

export { expect };

interface Driver {
  name: string;
  engine: Engine;
  isOdbc?: true;
}

export const POSTGRES: Driver = { name: "PostgreSQL", engine: "postgres" };
export const SQLITE: Driver = { name: "SQLite", engine: "sqlite" };
export const DRIVERS: Driver[] = [
  POSTGRES,
  { name: "MariaDB", engine: "mariadb" },
  SQLITE,
  { name: "ODBC", engine: "postgres", isOdbc: true },
];

/** A day of December 2026, in which the 7th is a Monday. Others count on from there. */
export const dec = (day: number) => plusDays("2026-12-01", day - 1);

export const LOANS = "CREATE TABLE loans (as_of date, id varchar(40), amount decimal(18,2));";
export const CARDS = LOANS.replace("loans", "cards");
export const WEEKDAYS = "days: [mon, tue, wed, thu, fri]";

type Value = string | number | null;
const literal = (value: Value) => (typeof value === "string" ? `'${value}'` : String(value));

export const insert = (table: string, rows: Value[][]) =>
  `INSERT INTO ${table} VALUES ${rows.map((row) => `(${row.map(literal).join(", ")})`).join(", ")};`;

/** `count` contracts of 1.00 each on a day. */
export const many = (day: number, count: number) =>
  Array.from({ length: count }, (_, i) => [dec(day), `c${i}`, 1]);

/** A project whose model has the source `dwh`. */
export class Fed {
  url: string;

  constructor(
    readonly project: Project,
    readonly database: Database,
    readonly driver: Driver,
  ) {
    this.url = driver.isOdbc ? database.odbcUrl : database.url;
  }

  model(options: Book = {}, sources: Record<string, string> = {}): void {
    const cube = book({ feeds: "loans: {source: dwh, table: loans}", ...options })["daybook.yaml"];
    const all = JSON.stringify({ dwh: { url: this.url, jobs: 2 }, ...sources });
    this.project.write({ "daybook.yaml": `${cube}sources: ${all}\n` });
  }

  /** Refreshes on that day of December, expects the exit code, and gives all that was printed. */
  async refresh(today: number, args: string[] = [], code = 0): Promise<string> {
    const outcome = await this.project.run(["refresh", "--today", dec(today), ...args]);
    expect(outcome.code, outcome.stderr).toBe(code);
    return outcome.stderr + outcome.stdout;
  }

  fail = (today: number, args: string[] = []) => this.refresh(today, args, 1);

  /** As in "waiting 2026-12-03". */
  async problems(): Promise<string[]> {
    const rows = await report(this.project, "status");
    return rows
      .filter(({ state }) => ["waiting", "held", "failed"].includes(state as string))
      .map(({ state, first }) => `${state as string} ${first as string}`);
  }
}

export const range = (from: number, to = from) => ["--from", dec(from), "--to", dec(to)];

/** Sums by day of December, as `sums` gives them. */
export const byDay = (amounts: Record<number, number>) =>
  Object.fromEntries(Object.entries(amounts).map(([day, sum]) => [dec(Number(day)), sum.toFixed(2)]));

export const test = base.extend<{ open: (driver: Driver, setUp: string) => Promise<Fed> }>({
  open: async ({ project, newDatabase }, use) => {
    await use(async (driver, setUp) => {
      const database = await newDatabase(driver.engine);
      await database.run(setUp);
      return new Fed(project, database, driver);
    });
  },
});
