/** The reference portfolio: a bank's book on 117 dates. Its size is the number of contracts a day. */
import { DuckDBInstance, type DuckDBConnection, type DuckDBValue } from "@duckdb/node-api";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { showProgress } from "../../progress.js";
import type { Dataset, Workload } from "../workload.js";
import { portfolioClicks } from "./clicks.js";

const DATES = 117;
/** The day files, the mart, the cube and DuckDB's table, with room to spare. */
const BYTES_PER_ROW = 130;

function readOwn(name: string): string {
  return readFileSync(new URL(name, import.meta.url), "utf8");
}

async function firstColumn(db: DuckDBConnection, sql: string, values: DuckDBValue[] = []): Promise<string[]> {
  const reader = await db.runAndReadAll(sql, values);
  return reader.getRows().map((row) => String(row[0]));
}

async function writeMissingDays(db: DuckDBConnection, folder: string): Promise<string[]> {
  const dates = await firstColumn(db, "FROM snapshot_dates ORDER BY as_of");
  const files = dates.map((date) => join(folder, "days", `${date}.parquet`));
  const missing = files.filter((file) => !existsSync(file));
  // A file gets its name only when it is whole, so an interrupted run can be taken up again.
  const partial = join(folder, "day.partial");
  for (const [index, file] of missing.entries()) {
    showProgress("Generating days", index + 1, missing.length);
    const select = `FROM snapshot(DATE '${basename(file, ".parquet")}')`;
    await db.run(`COPY (${select}) TO $1 (FORMAT parquet, COMPRESSION zstd)`, [partial]);
    renameSync(partial, file);
  }
  return files;
}

async function countRows(db: DuckDBConnection, path: string): Promise<number> {
  const [count] = await firstColumn(db, "SELECT count(*) FROM read_parquet($1)", [path]);
  return Number(count);
}

/** The same place among the borrowers at any size, moved on to the next one who has a contract. */
async function chooseBorrower(db: DuckDBConnection, day: string, contracts: number): Promise<string> {
  const place = `B${String(Math.floor((123_457 * contracts) / 3_000_000)).padStart(8, "0")}`;
  const sql = "SELECT min(borrower) FROM read_parquet($1) WHERE borrower >= $2";
  const [borrower = place] = await firstColumn(db, sql, [day, place]);
  return borrower;
}

async function generate(folder: string, contracts: number): Promise<Dataset> {
  mkdirSync(join(folder, "days"), { recursive: true });
  writeFileSync(join(folder, "daybook.yaml"), readOwn("daybook.yaml"));

  const instance = await DuckDBInstance.create(":memory:", { temp_directory: join(folder, "spill") });
  const db = await instance.connect();
  await db.run(`SET VARIABLE alive = ${String(contracts)}; SET VARIABLE seed = 1`);
  await db.run(readOwn("portfolio.sql"));
  const files = await writeMissingDays(db, folder);

  const lastDay = join(folder, "days/2026-12-30.parquet");
  const [expected] = await firstColumn(db, "SELECT count(*) FROM snapshot(DATE '2026-12-30')");
  if ((await countRows(db, lastDay)) !== Number(expected))
    throw new Error(`${folder} holds a portfolio of another size; check --contracts and --name`);

  return {
    folder,
    files,
    rows: await countRows(db, join(folder, "days/*.parquet")),
    layouts: { duckdb: readOwn("peer-duckdb.sql") },
    clicks: portfolioClicks(Math.floor(contracts / 2), await chooseBorrower(db, lastDay, contracts)),
  };
}

export const portfolio: Workload = {
  title: "Reference portfolio",
  folderName: (contracts) =>
    contracts % 1000 === 0 ? `p${String(contracts / 1000)}k` : `p${String(contracts)}`,
  bytesNeeded: (contracts) => contracts * DATES * BYTES_PER_ROW,
  generate,
};
