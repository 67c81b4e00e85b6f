/** The reference portfolio: a bank's book on 117 dates. Its size is the number of contracts a day. */
import type { DuckDBConnection } from "@duckdb/node-api";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { countRows, firstColumn, readSource, writeMissing } from "../files.js";
import type { Clicks, Workload } from "../workload.js";
import { portfolioClicks, USUAL_AIM } from "./clicks.js";
import { vocabulary } from "./vocabulary.js";

const DATES = 117;
const sources = new URL(".", import.meta.url);
const filesFolder = "days";

/** Makes the generator's tables and macros. */
export async function defineBank(db: DuckDBConnection, contracts: number): Promise<void> {
  await db.run(`SET VARIABLE alive = ${String(contracts)}; SET VARIABLE seed = 1`);
  await db.run(readSource(sources, "portfolio.sql"));
}

async function generate(db: DuckDBConnection, folder: string, contracts: number): Promise<string[]> {
  await defineBank(db, contracts);
  const dates = await firstColumn(db, "FROM snapshot_dates ORDER BY as_of");
  const plan = dates.map((date) => ({
    file: join(folder, filesFolder, `${date}.parquet`),
    select: `FROM snapshot(DATE '${date}')`,
  }));
  const present = plan.find(({ file }) => existsSync(file));
  if (present) {
    const [expected] = await firstColumn(db, `SELECT count(*) FROM (${present.select})`);
    if ((await countRows(db, [present.file])) !== Number(expected))
      throw new Error(`${folder} holds a portfolio of another size; check --contracts and --name`);
  }
  return writeMissing(db, plan);
}

async function clicks(db: DuckDBConnection, lastFile: string, contracts: number): Promise<Clicks> {
  // The same place among the borrowers at any size, moved on to the next one who has a contract.
  const place = `B${String(Math.floor((123_457 * contracts) / 3_000_000)).padStart(8, "0")}`;
  const sql = "SELECT min(borrower) FROM read_parquet($1) WHERE borrower >= $2";
  const [borrower = place] = await firstColumn(db, sql, [lastFile, place]);
  return portfolioClicks({ ...USUAL_AIM, borrower, offset: Math.floor(contracts / 2) });
}

export const portfolio: Workload = {
  title: "Reference portfolio",
  fullSize: "3,000,000 contracts a day",
  sources,
  filesFolder,
  correction: "CASE WHEN dpd > 90 THEN balance + 1 ELSE balance END::DECIMAL(18, 2) AS balance",
  vocabulary,
  folderName: (contracts) =>
    contracts % 1000 === 0 ? `p${String(contracts / 1000)}k` : `p${String(contracts)}`,
  rows: (contracts) => contracts * DATES,
  bytesPerRow: { files: 36, daybook: 50, DuckDB: 32, ClickHouse: 40 },
  generate,
  clicks,
};
