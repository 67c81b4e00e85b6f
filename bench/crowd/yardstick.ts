/** DuckDB's time for the `day` click on the idle machine, by which the crowd's times are judged. */
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { duckdb } from "../engines/duckdb.js";
import { flushWrites } from "../machine.js";
import type { Measurement } from "../measure.js";
import { say } from "../progress.js";
import { latestRun } from "../results.js";
import { runStep } from "../steps.js";
import type { Dataset } from "../workloads/dataset.js";
import { dateOf } from "../workloads/files.js";
import { USUAL_AIM } from "../workloads/portfolio/clicks.js";

export interface Yardstick {
  ms: number;
  /** Whether DuckDB's table held every date, or only the one that the click reads. */
  isWholeTable: boolean;
}

function dayMs({ series }: Measurement): number {
  return series[0]?.timings.day?.ms ?? NaN;
}

async function timeOnOneDate(dataset: Dataset): Promise<number> {
  say(`Loading ${USUAL_AIM.day} alone into DuckDB`);
  const folder = join(dataset.folder, "yardstick");
  const small = { ...dataset, folder, clicks: dataset.clicks.filter(({ name }) => name === "day") };
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  try {
    const loader = await duckdb.loader(small);
    await loader.add(dataset.files.filter((file) => dateOf(file) === USUAL_AIM.day));
    await loader.close();
    flushWrites(folder);
    return dayMs(await runStep("measure", "DuckDB", small));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** From the benchmark that `began` names, if it has timed DuckDB. */
export async function takeYardstick(dataset: Dataset, began: string): Promise<Yardstick> {
  const run = latestRun(dataset.folder, "DuckDB", (saved) => saved.began === began);
  return { ms: run ? dayMs(run) : await timeOnOneDate(dataset), isWholeTable: run !== undefined };
}
