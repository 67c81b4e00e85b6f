/** What the tests of `refresh` share. */
import { mkdirSync, readdirSync } from "node:fs";
import { dirname } from "node:path";
import { askDuckdb } from "../support/duckdb.js";
import { expect } from "../support/index.js";
import type { Cell, Project } from "../support/index.js";

export const D1 = "2026-12-28";
export const D2 = "2026-12-29";
export const D3 = "2026-12-30";

export interface Book {
  kind?: "snapshots" | "events";
  key?: string;
  amount?: string;
  /** Further columns, as in "region: text". */
  columns?: string;
  feeds?: string;
  /** One more entry of the cube. It is on line 9. */
  more?: string;
}

/** A model of one cube, `book`, with the columns as_of, id and amount. */
export function book(options: Book = {}): Record<"daybook.yaml", string> {
  const { kind = "snapshots", key = "id", amount = "decimal(18,2)", columns = "", more = "" } = options;
  const yaml = `cubes:
  book:
    kind: ${kind}
    date: as_of
    ${key ? `key: [${key}]` : ""}
    columns: {as_of: date, id: text, amount: "${amount}", ${columns}}
    feeds: {${options.feeds ?? 'all: {files: "in/{date}.csv"}'}}
    measures: {n: {count: rows}, amount: {sum: amount}}
    ${more}
`;
  return { "daybook.yaml": yaml };
}

export const lines = (...rows: string[]) => rows.map((row) => `${row}\n`).join("");

/** A file of `count` contracts, each with the same amount. */
export const contracts = (count: number, amount = 1) =>
  "id,amount\n" + Array.from({ length: count }, (_, i) => `c${String(i)},${String(amount)}\n`).join("");

/** The answer of the cube, which must also be that of the mart. */
async function ask(project: Project, query: object): Promise<Cell[][]> {
  const request = { cube: "book", ...query };
  const [cube, mart] = await Promise.all([
    project.query(request),
    project.query(request, { engine: "duckdb" }),
  ]);
  expect(mart.rows).toEqual(cube.rows);
  return cube.rows;
}

/** The sum of `amount` on each date that has rows. */
export async function sums(project: Project): Promise<Record<string, Cell>> {
  const rows = await ask(project, { by: ["as_of"], measures: ["amount"] });
  return Object.fromEntries(rows.map(([date, amount]) => [date as string, amount ?? null]));
}

export const list = (project: Project, ...fields: string[]) => ask(project, { list: fields, dates: "all" });

/** Runs a refresh that must fail, and gives what it wrote to stderr. */
export const refuse = (project: Project, code = 1) => project.fail(["refresh"], { code });

export const report = (project: Project, command: "status" | "log") => project.records([command]);

/** The first line of `status` in that state. */
export const stateOf = async (project: Project, state: string) =>
  (await report(project, "status")).find((row) => row.state === state);

export const martFiles = (project: Project) => readdirSync(project.path(".daybook/mart/book")).sort();

export async function writeParquet(project: Project, name: string, select: string): Promise<void> {
  mkdirSync(dirname(project.path(name)), { recursive: true });
  await askDuckdb(`COPY (${select}) TO '${project.path(name)}'`);
}
