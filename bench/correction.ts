/** Corrects one old date in daybook, sees which of the cube's files that wrote, and undoes it. */
import { DuckDBInstance } from "@duckdb/node-api";
import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { daybook, refresh } from "./engines/daybook.js";
import { deliver } from "./engines/inbox.js";
import { say } from "./progress.js";
import type { Dataset } from "./workloads/dataset.js";
import { dateOf, writeParquet } from "./workloads/files.js";
import { workloads } from "./workloads/index.js";

export type Version = "original" | "corrected";

export interface Correction {
  date: string;
  seconds: number;
  /** The cube's files that were written: those named after the date, and the rest. */
  ownFiles: string[];
  otherFiles: string[];
}

async function writeCorrected(file: string, replacement: string, corrected: string): Promise<void> {
  const db = await (await DuckDBInstance.create(":memory:")).connect();
  await db.run("SET VARIABLE original = $1", [file]);
  await writeParquet(
    db,
    corrected,
    `SELECT * REPLACE (${replacement}) FROM read_parquet(getvariable('original'))`,
  );
}

function modificationTimes(folder: string): Map<string, number> {
  return new Map(readdirSync(folder).map((name) => [name, statSync(join(folder, name)).mtimeMs]));
}

/** The middle date, in two versions that can take turns in daybook's feed. */
export class Corrector {
  private isCorrected = false;

  private constructor(
    private readonly dataset: Dataset,
    readonly original: string,
    readonly corrected: string,
  ) {}

  /** Fails for a workload that has no correction. */
  static async open(dataset: Dataset): Promise<Corrector> {
    const { correction } = workloads[dataset.workload];
    const original = dataset.files[Math.floor(dataset.files.length / 2)];
    if (correction === undefined || original === undefined) throw new Error("there is nothing to correct");
    const corrected = join(dataset.folder, "corrected.parquet");
    await writeCorrected(original, correction, corrected);
    return new Corrector(dataset, original, corrected);
  }

  /** Publishes the version that daybook does not hold. */
  async swap(): Promise<Correction> {
    const { dataset } = this;
    const cube = join(daybook.queried(dataset), workloads[dataset.workload].vocabulary.cube);
    const before = modificationTimes(cube);
    this.isCorrected = !this.isCorrected;
    deliver(dataset, this.original, this.isCorrected ? this.corrected : this.original);
    const started = performance.now();
    await refresh(dataset);
    const seconds = (performance.now() - started) / 1000;
    const written = [...modificationTimes(cube)]
      .filter(([name, time]) => before.get(name) !== time)
      .map(([name]) => name);
    const date = dateOf(this.original);
    const ownFiles = written.filter((name) => name.startsWith(date));
    return { date, seconds, ownFiles, otherFiles: written.filter((name) => !ownFiles.includes(name)) };
  }

  async publish(version: Version): Promise<void> {
    if (this.isCorrected !== (version === "corrected")) await this.swap();
  }

  /** Leaves the folder as it was found. */
  async close(): Promise<void> {
    deliver(this.dataset, this.original);
    rmSync(this.corrected);
    await refresh(this.dataset);
  }
}

/** Null for a workload that has no correction. */
export async function correct(dataset: Dataset): Promise<Correction | null> {
  if (workloads[dataset.workload].correction === undefined) return null;
  const corrector = await Corrector.open(dataset);
  say(`Correcting ${dateOf(corrector.original)}`);
  try {
    return await corrector.swap();
  } finally {
    await corrector.close();
  }
}
