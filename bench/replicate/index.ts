/** `daybook replicate` from PostgreSQL to PostgreSQL, beside the usual tools. */
import { join } from "node:path";
import type { SourceOptions } from "../extract/sources.js";
import { say } from "../progress.js";
import { latestRun } from "../results.js";
import { median } from "../statistics.js";
import { timeBacklog, timeLag, type Backlog, type Lag } from "./changes.js";
import { ROUNDS, timeCopies, type Rivalry } from "./copy.js";
import {
  checkCopy,
  describeSource,
  digestOf,
  emptyDatabase,
  Replica,
  settle,
  withSite,
  type Site,
} from "./site.js";

export const STAGES = ["copy", "backlog", "lag", "memory"] as const;
export type Stage = (typeof STAGES)[number];

/** Five million, for three million contracts. */
const BULK_ROWS_FOR_EACH_CONTRACT = 5 / 3;

interface Bulk {
  rows: number;
  seconds: number;
  peakMemory: number;
}

export interface Replicating {
  version: string;
  rows: number;
  copy?: Rivalry;
  backlog?: Backlog;
  lag?: Lag;
  memory?: Bulk;
}

async function timeBulk(site: Site): Promise<Bulk> {
  const rows = Math.round(site.contracts * BULK_ROWS_FOR_EACH_CONTRACT);
  const source = await emptyDatabase(site.servers.source, "bulk");
  await source.run(`CREATE TABLE postings (id bigint PRIMARY KEY, account int, booked date,
    amount numeric(18, 2), note text)`);
  const replica = await Replica.define(site, source, ["postings"]);
  await replica.catchUp();
  say(`Writing one transaction of ${rows.toLocaleString("en")} rows`);
  await source.run(`INSERT INTO postings SELECT n, n % 100003, DATE '2026-12-30', n % 99991 / 100.0,
    'interest for the day, posting ' || n FROM generate_series(1, ${String(rows)}) n`);
  await settle(site);
  const figures = await replica.catchUp();
  await checkCopy("daybook", replica.target, "postings", await digestOf(source, "postings"));
  await replica.remove();
  await site.servers.source.run("DROP DATABASE bulk WITH (FORCE)");
  return { rows, ...figures };
}

function halfThePeak(backlog: Backlog | undefined): number {
  if (!backlog) throw new Error("the lag needs the peak rate: run the stage backlog once");
  return backlog.transactions / median(backlog.daybook) / 2;
}

export function timeReplication(
  { folder, contracts, reuse }: SourceOptions,
  stages: readonly Stage[],
): Promise<Replicating> {
  const saved = latestRun(folder, "replicate", ({ backlog }) => backlog !== undefined)?.backlog;
  if (stages.includes("lag") && !stages.includes("backlog")) halfThePeak(saved);
  return withSite({ folder: join(folder, "replicate"), contracts, reuse }, async (site) => {
    const run: Replicating = await describeSource(site);
    if (stages.some((stage) => stage !== "memory")) {
      const { seconds, copies } = await timeCopies(site, stages.includes("copy") ? ROUNDS : 1);
      if (stages.includes("copy")) run.copy = seconds;
      if (stages.includes("backlog")) run.backlog = await timeBacklog(site, copies);
      if (stages.includes("lag"))
        run.lag = await timeLag(site, copies.replica, halfThePeak(run.backlog ?? saved));
      await copies.replica.remove();
    }
    if (stages.includes("memory")) run.memory = await timeBulk(site);
    return run;
  });
}
