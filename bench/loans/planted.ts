/** Whether the managers' report finds those whom the generator gave worse borrowers. */
import { DuckDBInstance } from "@duckdb/node-api";
import type { Answer } from "../answers.js";
import { defineBank } from "../workloads/portfolio/index.js";

export const LEAST_ISSUED = 200;
export const CARELESS_RATE = 0.25;
export const CAREFUL_RATE = 0.1;

export interface Flagged {
  managers: number;
  worse: number;
}

export interface Planted {
  careless: Flagged;
  careful: Flagged;
}

/** By the manager's name. They are the same at any size, so the bank is drawn with no contracts. */
async function drawnRates(): Promise<Map<unknown, number>> {
  const db = await (await DuckDBInstance.create(":memory:")).connect();
  await defineBank(db, 0);
  const reader = await db.runAndReadAll(
    "SELECT printf('Manager %05d', range), default_rate(range::INT) FROM range(12000)",
  );
  return new Map(reader.getRows().map(([name, rate]) => [name, Number(rate)]));
}

export async function countFlagged({ columns, rows }: Answer): Promise<Planted> {
  const rates = await drawnRates();
  const judged = rows
    .filter((row) => Number(row[columns.indexOf("issued")]) >= LEAST_ISSUED)
    .map((row) => ({
      rate: rates.get(row[columns.indexOf("member")]) ?? NaN,
      isWorse: row[columns.indexOf("verdict")] === "worse",
    }));
  const count = (some: typeof judged) => ({
    managers: some.length,
    worse: some.filter(({ isWorse }) => isWorse).length,
  });
  return {
    careless: count(judged.filter(({ rate }) => rate > CARELESS_RATE)),
    careful: count(judged.filter(({ rate }) => rate < CAREFUL_RATE)),
  };
}
