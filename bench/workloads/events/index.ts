/** Two years of card payments. Its size is the number of rows. */
import type { DuckDBConnection } from "@duckdb/node-api";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { countRows, firstColumn, readSource, writeMissing } from "../files.js";
import type { Clicks, Workload } from "../workload.js";
import { eventClicks } from "./clicks.js";
import { vocabulary } from "./vocabulary.js";

const sources = new URL(".", import.meta.url);
const filesFolder = "months";

async function generate(db: DuckDBConnection, folder: string, rows: number): Promise<string[]> {
  await db.run(`SET VARIABLE rows = ${String(rows)}`);
  await db.run(readSource(sources, "payments.sql"));
  const months = (await db.runAndReadAll("FROM months ORDER BY first_day")).getRows();
  const plan = months.map(([firstDay, firstId, size]) => ({
    file: join(folder, filesFolder, `${String(firstDay).slice(0, 7)}.parquet`),
    select: `FROM month_of_payments(DATE '${String(firstDay)}', ${String(firstId)}, ${String(size)})`,
    size: Number(size),
  }));
  for (const { file, size } of plan)
    if (existsSync(file) && (await countRows(db, [file])) !== size)
      throw new Error(`${folder} holds payments of another size; check --rows and --name`);
  return writeMissing(db, plan);
}

async function clicks(db: DuckDBConnection, lastFile: string): Promise<Clicks> {
  const twentieth =
    "SELECT merchant FROM read_parquet($1) GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 1 OFFSET 19";
  const anyone = "SELECT arg_min(customer, hash(customer)) FROM read_parquet($1)";
  const [merchant = ""] = await firstColumn(db, twentieth, [lastFile]);
  const [customer = ""] = await firstColumn(db, anyone, [lastFile]);
  return eventClicks(merchant, customer);
}

export const events: Workload = {
  title: "Card payments",
  fullSize: "100 million rows",
  sources,
  filesFolder,
  vocabulary,
  folderName: (rows) => (rows % 1e6 === 0 ? `e${String(rows / 1e6)}m` : `e${String(rows)}`),
  rows: (rows) => rows,
  bytesPerRow: { files: 20, daybook: 50, DuckDB: 30, ClickHouse: 40 },
  generate,
  clicks,
};
