/** Saved figures. Each benchmark has a folder, results/TIME/, with a JSON file for each part and report.md. */
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Browsing } from "./browser/index.js";
import type { Correction } from "./correction.js";
import type { Crowd } from "./crowd/index.js";
import type { Yardstick } from "./crowd/yardstick.js";
import type { EngineName } from "./engines/index.js";
import type { Extracting } from "./extract/index.js";
import type { Archiving } from "./history/index.js";
import type { Load } from "./load.js";
import type { Reporting } from "./loans/index.js";
import type { Measurement } from "./measure.js";
import type { Reconciling } from "./reconcile.js";
import type { Replicating } from "./replicate/index.js";
import type { WorkloadName } from "./workloads/index.js";

/** All the figures of one engine. */
export interface Run extends Measurement {
  engine: EngineName;
  workload: WorkloadName;
  rows: number;
  /** Whether it timed every click, and not a chosen few. */
  isWhole: boolean;
  /** When the benchmark began, in UTC. */
  began: string;
  machine: string;
  load: Load | null;
  /** daybook's alone: the memory's bytes a second, taken just before its queries. */
  bandwidth?: number;
  correction?: Correction | null;
}

export interface CrowdRun extends Crowd, Pick<Run, "rows" | "began" | "machine"> {
  yardstick: Yardstick;
}

export type BrowserRun = Browsing & Pick<Run, "rows" | "began" | "machine">;

export type ReportsRun = Reporting & Pick<Run, "rows" | "began" | "machine">;

export type ExtractRun = Extracting & Pick<Run, "began" | "machine">;

export type ReplicateRun = Replicating & Pick<Run, "began" | "machine">;

export type ReconcileRun = Reconciling & Pick<Run, "began" | "machine">;

export type HistoryRun = Archiving & Pick<Run, "began" | "machine">;

interface Saved extends Record<EngineName, Run> {
  reports: ReportsRun;
  crowd: CrowdRun;
  browser: BrowserRun;
  extract: ExtractRun;
  replicate: ReplicateRun;
  reconcile: ReconcileRun;
  history: HistoryRun;
}

export function resultsFolder(dataFolder: string, began: string): string {
  const folder = join(dataFolder, "results", began.replaceAll(":", ""));
  mkdirSync(folder, { recursive: true });
  return folder;
}

export function saveRun<Part extends keyof Saved>(dataFolder: string, part: Part, run: Saved[Part]): void {
  writeFileSync(join(resultsFolder(dataFolder, run.began), `${part}.json`), JSON.stringify(run));
}

export function latestRun<Part extends keyof Saved>(
  dataFolder: string,
  part: Part,
  fits: (run: Saved[Part]) => boolean,
): Saved[Part] | undefined {
  const results = join(dataFolder, "results");
  const times = existsSync(results) ? readdirSync(results).sort().reverse() : [];
  for (const file of times.map((time) => join(results, time, `${part}.json`)).filter(existsSync)) {
    const run = JSON.parse(readFileSync(file, "utf8")) as Saved[Part];
    if (fits(run)) return run;
  }
  return undefined;
}
