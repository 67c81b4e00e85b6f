/** A seeded stream of transactions on a small bank. Each leaves the sum of all amounts as it was. */
import { createHash } from "node:crypto";
import type { Dice } from "../../bench/workloads/dice.js";
import type { Database, Engine } from "../support/databases.js";

const ACCOUNTS = 1200;

export interface Ledger {
  /** By name, with their columns. */
  tables: Record<string, string>;
  /** One row, which is 0 between any two transactions. */
  imbalance: string;
}

/** Loans owe what deposits hold. `notes` has no key, and many equal rows. */
export async function openLedger(source: Database, hasKeyless: boolean): Promise<Ledger> {
  const rows = (sign: number) =>
    Array.from(
      { length: ACCOUNTS },
      (_, id) => `(${id}, ${sign * id}, '${`memo ${id} `.repeat(12)}')`,
    ).join();
  const columns = "(id integer PRIMARY KEY, amount integer NOT NULL, memo text)";
  await source.run(`CREATE TABLE deposits ${columns}; INSERT INTO deposits VALUES ${rows(1)};
    CREATE TABLE loans ${columns}; INSERT INTO loans VALUES ${rows(-1)}`);
  const tables: Ledger["tables"] = { deposits: "id, amount, memo", loans: "id, amount, memo" };
  if (hasKeyless) {
    await source.run("CREATE TABLE notes (amount integer NOT NULL, memo text)");
    if (source.engine === "postgres") await source.run("ALTER TABLE notes REPLICA IDENTITY FULL");
    tables.notes = "amount, memo";
  }
  const sums = Object.keys(tables).map((table) => `(SELECT coalesce(sum(amount), 0) FROM ${table})`);
  return { tables, imbalance: `SELECT ${sums.join(" + ")}` };
}

/** Text that does not compress, so that PostgreSQL stores it apart and leaves it out of an update. */
function longMemo(dice: Dice): string {
  return createHash("shake128", { outputLength: 2000 }).update(String(dice.fraction())).digest("hex");
}

/**
 * The steps hold whichever earlier transactions were lost. Rows below ACCOUNTS always exist. Those of a writer
 * are its own, at even places of its range or, after a change of key, at odd ones.
 */
function step(dice: Dice, writer: number, hasKeyless: boolean): string {
  const table = dice.chance(0.5) ? "deposits" : "loans";
  const amount = dice.between(1, 3);
  const own = 10_000 * (writer + 1) + 2 * dice.between(0, 19);
  const pair = `id IN (${own}, ${own + 1})`;
  const account = 2 * dice.between(0, dice.chance(0.5) ? 4 : ACCOUNTS / 2 - 1) + writer;
  const credit = (sum: string) =>
    `UPDATE ${table === "loans" ? "deposits" : "loans"} SET amount = amount + ${sum} WHERE id = ${account};`;
  const close = (from: string, where: string) =>
    `${credit(`(SELECT coalesce(sum(amount), 0) FROM ${from} WHERE ${where})`)} DELETE FROM ${from} WHERE ${where};`;
  const memo = dice.chance(0.2) ? `'${longMemo(dice)}'` : dice.pick(["NULL", "''", "'it''s ünï'"]);
  const keyed = [
    `UPDATE ${table} SET amount = amount - ${amount} WHERE id = ${account}; ${credit(String(amount))}`,
    `${close(table, pair)} INSERT INTO ${table} VALUES (${own}, ${-amount}, ${memo}); ${credit(String(amount))}`,
    close(table, pair),
    `UPDATE ${table} SET id = ${2 * own + 1} - id WHERE ${pair};`,
    `UPDATE ${table} SET memo = ${memo} WHERE id = ${account};`,
  ];
  const keyless = [
    `INSERT INTO notes VALUES (${-amount}, NULL), (${-amount}, NULL), (${-amount}, 'x'); ${credit(String(3 * amount))}`,
    `UPDATE notes SET memo = CASE WHEN memo IS NULL THEN 'x' END WHERE amount = ${-amount};`,
    close("notes", `amount = ${-amount} AND memo IS NULL`),
  ];
  return dice.pick(hasKeyless && writer === 0 ? [...keyed, ...keyless] : keyed);
}

/** `writer` is 0 or 1. The two never want the same row, so their transactions overlap freely. */
export function randomTransaction(dice: Dice, engine: Engine, writer: number, ledger: Ledger): string[] {
  const steps = Array.from({ length: dice.between(1, 4) }, () =>
    step(dice, writer, "notes" in ledger.tables),
  );
  if (dice.chance(0.15))
    steps.push(`SAVEPOINT undone; DELETE FROM loans WHERE id = ${writer}; ROLLBACK TO SAVEPOINT undone;`);
  const begin = engine === "sqlite" ? "BEGIN IMMEDIATE;" : "BEGIN;";
  return [`${begin} ${steps.join(" ")}`, dice.chance(0.85) ? "COMMIT" : "ROLLBACK"];
}
