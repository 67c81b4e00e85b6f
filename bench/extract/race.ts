/** Times programs in turns, and checks what each run gives. */
import { DuckDBInstance } from "@duckdb/node-api";
import { execFile } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { bytesAt, flushWrites, peakMemoryDuring } from "../machine.js";
import { say } from "../progress.js";
import { quoted } from "../sql.js";
import type { Contender } from "./contenders.js";
import type { Source } from "./sources.js";
import { fingerprint, tablesOf } from "./tables.js";

export interface Timing {
  name: string;
  /** Of each round. */
  seconds: number[];
  peakMemory: number;
  bytes: number;
}

async function check({ name, table, output }: Contender, source: Source, folder: string, stdout: string) {
  const expected = source.expected[table];
  const compareRows = (rows: number) => {
    if (rows !== expected.rows)
      throw new Error(`${name} gave ${String(rows)} rows of ${String(expected.rows)}`);
  };
  if (typeof output !== "string") return compareRows(output(folder, stdout));

  const file = quoted(join(folder, output));
  const from = output.endsWith(".csv") ? `read_csv(${file}, header = true, all_varchar = true)` : file;
  const instance = await DuckDBInstance.create();
  const duckdb = await instance.connect();
  const found = await fingerprint(duckdb, tablesOf(source.server)[table], from);
  duckdb.closeSync();
  instance.closeSync();
  compareRows(found.rows);
  if (found.sum !== expected.sum)
    throw new Error(`${name} gave other values than ${source.version} was given`);
}

async function runOnce(contender: Contender, source: Source, folder: string) {
  mkdirSync(folder);
  flushWrites(folder);
  const [program = "", ...args] = contender.command;
  const started = performance.now();
  const running = promisify(execFile)(program, args, { cwd: folder });
  const peakMemory = await peakMemoryDuring(running.child.pid ?? 0, running);
  const elapsed = (performance.now() - started) / 1000;
  const { stdout } = await running;
  await check(contender, source, folder, stdout);
  const bytes = bytesAt(folder);
  rmSync(folder, { recursive: true });
  return { seconds: contender.seconds?.(stdout) ?? elapsed, peakMemory, bytes };
}

/** `folder` is for the outputs. A wrong one is an error, and stays there. */
export async function race(
  contenders: Contender[],
  source: Source,
  folder: string,
  { warmUps, rounds }: { warmUps: number; rounds: number },
): Promise<Timing[]> {
  rmSync(folder, { recursive: true, force: true });
  const entries = contenders.map((contender) => {
    const timing: Timing = { name: contender.name, seconds: [], peakMemory: 0, bytes: 0 };
    return { contender, timing };
  });
  for (let round = -warmUps; round < rounds; round++) {
    for (const { contender, timing } of entries) {
      const { seconds, peakMemory, bytes } = await runOnce(contender, source, folder);
      say(`${source.version}, ${contender.name}: ${seconds.toFixed(2)} s${round < 0 ? ", to warm up" : ""}`);
      if (round < 0) continue;
      timing.seconds.push(seconds);
      timing.peakMemory = Math.max(timing.peakMemory, peakMemory);
      timing.bytes = bytes;
    }
  }
  return entries.map(({ timing }) => timing);
}
