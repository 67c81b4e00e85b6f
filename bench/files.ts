/** Files: how long `init` looks at a small folder and at a large one, and how fast a clean day loads. */
import { DuckDBInstance } from "@duckdb/node-api";
import { execFileSync } from "node:child_process";
import { linkSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { binary } from "../tests/support/daybook.js";
import { flushWrites } from "./machine.js";
import { say } from "./progress.js";
import { formatTable, numberColumn } from "./report/format.js";
import { bound } from "./report/targets.js";
import { quoted } from "./sql.js";
import { median } from "./statistics.js";
import { readSource } from "./workloads/files.js";
import { defineBank, portfolio } from "./workloads/portfolio/index.js";

const ROUNDS = 5;
const DAYS = Array.from({ length: 12 }, (_, i) => `2026-11-${String(10 + i)}`);
/** A time counts as the same up to this factor, for noise. */
const SAME = 1.1;

/** One day of the portfolio as CSV, linked under the name of each of DAYS. Gives the folder's gigabytes. */
async function writeDays(folder: string, contracts: number): Promise<number> {
  const duck = await DuckDBInstance.create();
  const db = await duck.connect();
  const file = join(folder, "day.csv");
  mkdirSync(join(folder, "in"), { recursive: true });
  await defineBank(db, contracts);
  await db.run(`COPY (SELECT * EXCLUDE (as_of) FROM snapshot(DATE '2026-11-30')) TO ${quoted(file)}`);
  db.closeSync();
  duck.closeSync();
  for (const day of DAYS) linkSync(file, join(folder, "in", `${day}.csv`));
  flushWrites(folder);
  return (statSync(file).size * DAYS.length) / 1e9;
}

/** The median seconds of each command, which take turns. Each starts with no home. */
function race(commands: { program: string; folder: string; args: string[] }[]): number[] {
  const rounds = Array.from({ length: ROUNDS }, () =>
    commands.map(({ program, folder, args }) => {
      rmSync(join(folder, ".daybook"), { recursive: true, force: true });
      const started = performance.now();
      execFileSync(program, args, { cwd: folder, stdio: "pipe" });
      return (performance.now() - started) / 1000;
    }),
  );
  return commands.map((_, i) => median(rounds.map((round) => round[i] ?? NaN)));
}

/** Gives the report. `against` is another daybook, whose load is timed beside this one's. */
export async function timeFiles(
  place: string,
  contracts: number,
  against: string | undefined,
): Promise<string> {
  const root = join(place, "files");
  const [small, large] = [join(root, "small"), join(root, "large")];
  rmSync(root, { recursive: true, force: true });
  try {
    say("Writing the folders");
    const sizes = [await writeDays(small, Math.ceil(contracts / 10)), await writeDays(large, contracts)];
    say("Timing init");
    const inits = race(
      [small, large].map((folder) => ({ program: binary, folder, args: ["init", "in", "--print"] })),
    );

    say("Timing the load of one day");
    const model = readSource(portfolio.sources, "daybook.yaml").replace(
      /files: .*/,
      'files: "in/{date}.csv"',
    );
    writeFileSync(join(large, "daybook.yaml"), model);
    const args = ["refresh", "--to", DAYS[0] ?? ""];
    const loads = race([binary, against ?? []].flat().map((program) => ({ program, folder: large, args })));

    const titles = [
      ...sizes.map((size) => `init on ${size.toFixed(2)} GB`),
      "load a day of CSV",
      "the same, by the other daybook",
    ];
    const times = [...inits, ...loads];
    const ratio = ([first = NaN, second = NaN]: number[]) => second / first;
    return [
      `## Files\n\nMedians of ${String(ROUNDS)} rounds:\n`,
      formatTable([{ title: "job", cells: titles.slice(0, times.length) }, numberColumn("s", times)]),
      "",
      bound("init on the large folder against the small one", ratio(inits), "at most", SAME, "x"),
      bound("the load against the other daybook's", 1 / ratio(loads), "at most", SAME, "x"),
    ].join("\n");
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
