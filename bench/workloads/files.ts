/** Reading and writing a workload's files. */
import type { DuckDBConnection, DuckDBValue } from "@duckdb/node-api";
import { existsSync, mkdirSync, readFileSync, renameSync } from "node:fs";
import { basename, dirname } from "node:path";
import { showProgress } from "../progress.js";

export function readSource(sources: URL, name: string): string {
  return readFileSync(new URL(name, sources), "utf8");
}

/** The date that a daily file is named after. */
export function dateOf(file: string): string {
  return basename(file, ".parquet");
}

export async function firstColumn(
  db: DuckDBConnection,
  sql: string,
  values: DuckDBValue[] = [],
): Promise<string[]> {
  const reader = await db.runAndReadAll(sql, values);
  return reader.getRows().map((row) => String(row[0]));
}

export async function countRows(db: DuckDBConnection, files: string[]): Promise<number> {
  let rows = 0;
  for (const file of files)
    rows += Number(await firstColumn(db, "SELECT count(*) FROM read_parquet($1)", [file]));
  return rows;
}

/** A file gets its name only when it is whole, so an interrupted run can be taken up again. */
export async function writeParquet(db: DuckDBConnection, file: string, select: string): Promise<void> {
  mkdirSync(dirname(file), { recursive: true });
  await db.run(`COPY (${select}) TO $1 (FORMAT parquet, COMPRESSION zstd)`, [`${file}.partial`]);
  renameSync(`${file}.partial`, file);
}

export async function writeMissing(
  db: DuckDBConnection,
  plan: { file: string; select: string }[],
): Promise<string[]> {
  const missing = plan.filter(({ file }) => !existsSync(file));
  for (const [index, { file, select }] of missing.entries()) {
    showProgress("Generating files", index + 1, missing.length);
    await writeParquet(db, file, select);
  }
  return plan.map(({ file }) => file);
}
