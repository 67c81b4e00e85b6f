/** Corrects one old date in daybook, sees which of the cube's files that wrote, and undoes it. */
import { DuckDBInstance } from "@duckdb/node-api";
import { readdirSync, rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { daybook, refresh } from "./engines/daybook.js";
import { deliver } from "./engines/inbox.js";
import { say } from "./progress.js";
import type { Dataset } from "./workloads/dataset.js";
import { writeParquet } from "./workloads/files.js";
import { workloads } from "./workloads/index.js";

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

/** Null for a workload that has no correction. */
export async function correct(dataset: Dataset): Promise<Correction | null> {
  const { correction, vocabulary } = workloads[dataset.workload];
  const file = dataset.files[Math.floor(dataset.files.length / 2)];
  if (correction === undefined || file === undefined) return null;
  const date = basename(file, ".parquet");
  say(`Correcting ${date}`);
  const corrected = join(dataset.folder, "corrected.parquet");
  await writeCorrected(file, correction, corrected);

  const cube = join(daybook.queried(dataset), vocabulary.cube);
  const before = modificationTimes(cube);
  try {
    deliver(dataset, file, corrected);
    const started = performance.now();
    await refresh(dataset);
    const seconds = (performance.now() - started) / 1000;
    const written = [...modificationTimes(cube)]
      .filter(([name, time]) => before.get(name) !== time)
      .map(([name]) => name);
    const ownFiles = written.filter((name) => name.startsWith(date));
    return { date, seconds, ownFiles, otherFiles: written.filter((name) => !ownFiles.includes(name)) };
  } finally {
    deliver(dataset, file);
    rmSync(corrected);
    await refresh(dataset);
  }
}
