/** The portfolio's model with a `keep:`, and the two books that it is given. */
import { DuckDBInstance } from "@duckdb/node-api";
import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { succeed, type Reply } from "../../tests/support/daybook.js";
import { flushWrites } from "../machine.js";
import { secondsFor } from "../timing.js";
import { readSource, writeMissing } from "../workloads/files.js";
import { defineBank, portfolio } from "../workloads/portfolio/index.js";

export const FOLDER = "archive/";
const FIRST_YEAR = 2016;
export const YEARS = 10;
/** The years have every day of this month, and three days a week of the others. */
export const ASKED = `${FIRST_YEAR}-06`;
/** The years' book has one contract for so many of the month's. */
const THINNING = 300;
export const MONTH = Array.from({ length: 30 }, (_, day) => `2026-11-${String(day + 1).padStart(2, "0")}`);

/** A day on which every date of both books is due to leave. */
export const TODAY = ["--today", "2026-12-31"];

const FLOWS = `    measures:
      accrued: {sum: interest, over_time: sum}
      mean_balance: {sum: balance, over_time: average}
`;

export function writeModel(home: string, history: string, top = ""): void {
  const keep = `    keep: {daily: 7 days, history: ${history}}\n`;
  const model = readSource(portfolio.sources, "daybook.yaml").replace("    measures:\n", keep + FLOWS);
  writeFileSync(join(home, "daybook.yaml"), `${model}${top}\n`);
}

/** The month is the portfolio's own. The years repeat some contracts of one day, with amounts that move. */
export async function generateBooks(folder: string, contracts: number) {
  const duck = await DuckDBInstance.create();
  const db = await duck.connect();
  await defineBank(db, contracts);
  const days = MONTH.map((date) => ({
    file: join(folder, portfolio.filesFolder, `${date}.parquet`),
    select: `FROM snapshot(DATE '${date}')`,
  }));
  const years = Array.from({ length: YEARS }, (_, age) => FIRST_YEAR + age).map((year) => ({
    file: join(folder, "years", `${year}.parquet`),
    select: `SELECT some_.* REPLACE (range::DATE AS as_of, balance + dayofyear(range) AS balance,
        interest + day(range) AS interest)
      FROM range(DATE '${year}-01-01', DATE '${year + 1}-01-01', INTERVAL 1 DAY),
        (FROM snapshot(DATE '2026-11-30') WHERE hash(kind, contract_no) % ${THINNING} = 0) some_
      WHERE isodow(range) IN (1, 3, 5) OR strftime(range, '%Y-%m') = '${ASKED}'
      ORDER BY range`,
  }));
  const files = { month: await writeMissing(db, days), years: await writeMissing(db, years) };
  db.closeSync();
  duck.closeSync();
  return files;
}

/** A home that has loaded the files and archived nothing. */
export async function loadHome(home: string, files: string[]): Promise<void> {
  mkdirSync(join(home, "days"), { recursive: true });
  for (const file of files) symlinkSync(file, join(home, "days", basename(file)));
  writeModel(home, FOLDER);
  await succeed(home, ["refresh"]);
}

export function copyHome(home: string, copy: string, history: string): void {
  execFileSync("cp", ["--archive", home, copy]);
  writeModel(copy, history);
}

export interface Move {
  what: string;
  dates: number;
  rows: number;
  bytes: number;
  seconds: number;
}

/** Times `archive` or `restore`. Its amounts are those of the dates that left the mart, or came back. */
export async function timeMove(what: string, home: string, args: string[]): Promise<Move> {
  flushWrites(home);
  let printed = "";
  const seconds = await secondsFor(async () => {
    printed = (await succeed(home, [...args, ...TODAY, "--format", "json"])).stdout;
  });
  const { columns, rows } = JSON.parse(printed) as Reply;
  const total = (column: string) =>
    rows
      .filter((row) => row[columns.indexOf("step")] === args[0])
      .reduce((sum, row) => sum + Number(row[columns.indexOf(column)]), 0);
  return { what, dates: total("dates"), rows: total("rows"), bytes: total("bytes"), seconds };
}
