/** The history store: what a query on it reads and costs, how fast dates move, and DuckDB beside Trino. */
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { S3Server } from "../../tests/support/minio.js";
import { freeBytes } from "../machine.js";
import { generateBooks, MONTH } from "./homes.js";
import { timeMonth, type Month } from "./month.js";
import { timeYears, type Years } from "./years.js";

/** For each row of the month: its file, two homes and their stores, and the same again for the years. */
const BYTES_PER_ROW = 500;

export interface Archiving {
  years: Years;
  month: Month;
}

export async function timeHistory(folder: string, contracts: number): Promise<Archiving> {
  const homes = join(folder, "history");
  const removeHomes = () => {
    rmSync(homes, { recursive: true, force: true });
  };
  removeHomes();
  mkdirSync(homes, { recursive: true });
  const needed = contracts * MONTH.length * BYTES_PER_ROW;
  if (needed > freeBytes(homes))
    throw new Error(`${folder} needs about ${(needed / 1e9).toFixed(1)} GB more; try another --dir`);

  const s3 = await S3Server.start();
  try {
    const files = await generateBooks(homes, contracts);
    return { years: await timeYears(homes, files.years, s3), month: await timeMonth(homes, files.month, s3) };
  } finally {
    await s3.stop();
    removeHomes();
  }
}
