/** The initial copy, beside pgcopydb. */
import { execFile } from "node:child_process";
import { rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Database } from "../../tests/support/databases/database.js";
import { POSTGRES_PROGRAMS } from "../../tests/support/databases/postgres.js";
import { say } from "../progress.js";
import { secondsFor } from "../timing.js";
import { checkCopy, digestOf, emptyDatabase, Replica, settle, type Site } from "./site.js";

export const ROUNDS = 2;

/** The seconds of each round. */
export interface Rivalry {
  daybook: number[];
  peer: number[];
}

/** Both hold what the source does. */
export interface Copies {
  replica: Replica;
  peer: Database;
}

async function pgcopydb({ bank, folder }: Site, target: Database): Promise<void> {
  const [dir, jobs] = [join(folder, "pgcopydb"), String(availableParallelism())];
  rmSync(dir, { recursive: true, force: true });
  const args = ["clone", "--source", bank.url, "--target", target.url, "--dir", dir];
  const tuning = ["--table-jobs", jobs, "--index-jobs", jobs, "--split-tables-larger-than", "100MB"];
  const env = { ...process.env, PATH: `${POSTGRES_PROGRAMS}:${process.env.PATH ?? ""}` };
  await promisify(execFile)("pgcopydb", [...args, ...tuning, "--skip-large-objects"], { env });
}

/** Leaves the last round's copies for the later stages. */
export async function timeCopies(site: Site, rounds: number): Promise<{ seconds: Rivalry; copies: Copies }> {
  const expected = await digestOf(site.bank, "book");
  const seconds: Rivalry = { daybook: [], peer: [] };
  for (let round = 1; ; round++) {
    const peer = await emptyDatabase(site.servers.target, "by_peer");
    const replica = await Replica.define(site, site.bank, ["book", "pulse"]);
    for (const [who, name, target, copy] of [
      ["peer", "pgcopydb", peer, () => pgcopydb(site, peer)],
      ["daybook", "daybook", replica.target, () => replica.catchUp()],
    ] as const) {
      await settle(site);
      const taken = await secondsFor(copy);
      say(`The copy by ${name}: ${taken.toFixed(2)} s`);
      seconds[who].push(taken);
      await checkCopy(name, target, "book", expected);
    }
    if (round === rounds) return { seconds, copies: { replica, peer } };
    await replica.remove();
  }
}
