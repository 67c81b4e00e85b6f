/** `daybook reconcile` beside dumping both sides and running `diff`, on loopback and over a slow link. */
import { execFile } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Database } from "../tests/support/databases/database.js";
import { POSTGRES_PROGRAMS } from "../tests/support/databases/postgres.js";
import { TcpProxy } from "../tests/support/databases/proxy.js";
import { describeFailure, type Reply } from "../tests/support/daybook.js";
import type { SourceOptions } from "./extract/sources.js";
import { tablesOf } from "./extract/tables.js";
import { flushWrites } from "./machine.js";
import { say } from "./progress.js";
import { describeSource, emptyDatabase, settle, withSite, type Site } from "./replicate/site.js";
import { secondsFor, timeCommand } from "./timing.js";

export const ROUNDS = 5;
export const SLOW_BITS_A_SECOND = 100e6;

export interface Reconciling {
  version: string;
  rows: number;
  /** The seconds of each round. */
  direct: { daybook: number[]; peer: number[] };
  /** Bytes are those to and from both servers. */
  slow: Record<"daybook" | "peer", { seconds: number; bytes: number }>;
  peakMemory: number;
}

const BOOK = tablesOf("postgres").book;
const PSQL = join(POSTGRES_PROGRAMS, "psql");

/** Each is for the row that `@` finds, and gives the difference that must be named. */
const FAULTS: [sql: string, difference: string, column: string | null][] = [
  ["DELETE FROM book WHERE @", "missing", null],
  ["DELETE FROM book WHERE @", "missing", null],
  [
    'INSERT INTO book SELECT (jsonb_populate_record(book, \'{"kind": "stray"}\')).* FROM book WHERE @',
    "extra",
    null,
  ],
  ["UPDATE book SET balance = balance + 0.01 WHERE @", "changed", "balance"],
  ["UPDATE book SET balance = balance - 0.01 WHERE @", "changed", "balance"],
  ["UPDATE book SET principal = -principal WHERE @", "changed", "principal"],
  ["UPDATE book SET manager = manager || ' ' WHERE @", "changed", "manager"],
  ["UPDATE book SET opened = opened + 1 WHERE @", "changed", "opened"],
  ["UPDATE book SET dpd = dpd + 1 WHERE @", "changed", "dpd"],
  ["UPDATE book SET ever_overdue = NOT ever_overdue WHERE @", "changed", "ever_overdue"],
];

async function shell(script: string, args: string[], cwd: string): Promise<string> {
  const options = { cwd, env: { ...process.env, PSQL } };
  return (await promisify(execFile)("bash", ["-o", "pipefail", "-c", script, "bash", ...args], options))
    .stdout;
}

async function copyBook({ bank, servers, folder }: Site): Promise<Database> {
  const copy = await emptyDatabase(servers.target, "copy");
  const columns = Object.entries(BOOK.columns).map(([name, type]) => `${name} ${type} NOT NULL`);
  await copy.run(`CREATE TABLE book (${columns.join(", ")})`);
  const pipe = `"$PSQL" -X "$1" -c "COPY book TO STDOUT (FORMAT binary)" | "$PSQL" -X "$2" -c "COPY book FROM STDIN (FORMAT binary)"`;
  await shell(pipe, [bank.url, copy.url], folder);
  await copy.run(`ALTER TABLE book ADD PRIMARY KEY (${BOOK.key})`);
  return copy;
}

/** Spreads the faults over the table, and gives the lines that name them. */
async function plantFaults(copy: Database): Promise<string[]> {
  const chosen = await copy.rows(
    `SELECT ${BOOK.key} FROM book WHERE principal <> 0 ORDER BY hashtext(contract_no) LIMIT ${String(FAULTS.length)}`,
  );
  const expected: string[] = [];
  for (const [at, [sql, difference, column]] of FAULTS.entries()) {
    const [day = "", kind = "", contract = ""] = (chosen[at] ?? []).map(String);
    await copy.run(sql.replace("@", `(${BOOK.key}) = ('${day}', '${kind}', '${contract}')`));
    const key = `as_of=${day}, kind=${difference === "extra" ? "stray" : kind}, contract_no=${contract}`;
    expected.push(JSON.stringify([difference, key, column]));
  }
  await copy.run("VACUUM (FREEZE, ANALYZE) book");
  return expected.sort();
}

type Urls = [source: string, target: string];

async function runDaybook([source, target]: Urls, folder: string, expected: string[]) {
  const args = ["reconcile", source, "book", target, "book", "--format", "json"];
  const { outcome, seconds, peakMemory } = await timeCommand(folder, args);
  if (outcome.code !== 1 || !outcome.stdout) throw new Error(describeFailure(args, outcome));
  const found = (JSON.parse(outcome.stdout) as Reply).rows.map((row) => JSON.stringify(row.slice(1, 4)));
  if (found.sort().join() !== expected.join())
    throw new Error(`daybook found other faults than were planted:\n${found.join("\n")}`);
  say(`daybook: ${seconds.toFixed(2)} s`);
  return { seconds, peakMemory };
}

async function dumpAndDiff(urls: Urls, folder: string): Promise<number> {
  const dump = (url: string, file: string) =>
    `"$PSQL" -X "${url}" -c "COPY (SELECT * FROM book ORDER BY ${BOOK.key}) TO STDOUT" > ${file}`;
  const script = `${dump("$1", "source")} & ${dump("$2", "target")}; wait; diff source target | grep -c '^[<>]' || true`;
  let lines = "";
  const seconds = await secondsFor(async () => (lines = await shell(script, urls, folder)));
  for (const file of ["source", "target"]) rmSync(join(folder, file));
  flushWrites(folder);
  if (Number(lines) !== FAULTS.length + FAULTS.filter(([, difference]) => difference === "changed").length)
    throw new Error(`diff gave ${lines.trim()} lines`);
  say(`dump and diff: ${seconds.toFixed(2)} s`);
  return seconds;
}

/** Each side has a link of its own. */
async function overSlowLinks(source: Database, target: Database, run: (urls: Urls) => Promise<number>) {
  const [ours, theirs] = [await TcpProxy.start(source.port), await TcpProxy.start(target.port)];
  ours.totalRate = theirs.totalRate = SLOW_BITS_A_SECOND / 8;
  try {
    const seconds = await run([
      source.reachedBy({ port: ours.port }).url,
      target.reachedBy({ port: theirs.port }).url,
    ]);
    return { seconds, bytes: ours.bytes + theirs.bytes };
  } finally {
    await Promise.all([ours.stop(), theirs.stop()]);
  }
}

async function timeBothWays(site: Site): Promise<Reconciling> {
  const { bank } = site;
  say("Copying the source, and planting the faults");
  const copy = await copyBook(site);
  const expected = await plantFaults(copy);
  await settle(site);
  const out = join(site.folder, "out");
  mkdirSync(out, { recursive: true });

  const direct: Reconciling["direct"] = { daybook: [], peer: [] };
  let peakMemory = 0;
  for (let round = -1; round < ROUNDS; round++) {
    const peer = await dumpAndDiff([bank.url, copy.url], out);
    const own = await runDaybook([bank.url, copy.url], out, expected);
    if (round < 0) continue;
    direct.peer.push(peer);
    direct.daybook.push(own.seconds);
    peakMemory = Math.max(peakMemory, own.peakMemory);
  }
  say("Over the slow links");
  const slow = {
    peer: await overSlowLinks(bank, copy, (urls) => dumpAndDiff(urls, out)),
    daybook: await overSlowLinks(bank, copy, async (urls) => (await runDaybook(urls, out, expected)).seconds),
  };
  return { ...(await describeSource(site)), direct, slow, peakMemory };
}

export function timeReconciliation(options: SourceOptions): Promise<Reconciling> {
  return withSite({ ...options, folder: join(options.folder, "reconcile") }, timeBothWays);
}
