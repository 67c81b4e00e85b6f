/** Loads one engine, and on the way takes the cost of adding a day to a short history and to a long one. */
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import type { Loader } from "./engines/engine.js";
import { engines, type EngineName } from "./engines/index.js";
import { say, showProgress } from "./progress.js";
import type { Dataset } from "./workloads/dataset.js";
import { workloads } from "./workloads/index.js";

export const FEW_DATES = 10;
export const MANY_DATES = 100;
const DAYS_IN_A_ROW = 10;

export interface Load {
  seconds: number;
  peakMemory: number;
  /** For daily files: the mean seconds to add one, by the number of dates that were loaded before. */
  daySeconds: Record<number, number>;
}

/** It is written last, so it also tells that the store is whole. */
function recordOf(name: EngineName, dataset: Dataset): string {
  return `${engines[name].store(dataset)}.load.json`;
}

export function removeStore(name: EngineName, dataset: Dataset): void {
  const store = engines[name].store(dataset);
  for (const path of [recordOf(name, dataset), store, `${store}.wal`])
    rmSync(path, { recursive: true, force: true });
}

async function addFiles(loader: Loader, files: string[], pauses: number[]): Promise<Omit<Load, "seconds">> {
  const daySeconds: Load["daySeconds"] = {};
  let peakMemory = 0;
  let loaded = 0;
  const addUpTo = async (end: number) => {
    peakMemory = Math.max(peakMemory, await loader.add(files.slice(loaded, end)));
    loaded = end;
    showProgress("Loading files", loaded, files.length);
  };
  for (const dates of pauses) {
    await addUpTo(dates);
    const started = performance.now();
    while (loaded < dates + DAYS_IN_A_ROW) await addUpTo(loaded + 1);
    daySeconds[dates] = (performance.now() - started) / 1000 / DAYS_IN_A_ROW;
  }
  await addUpTo(files.length);
  return { peakMemory, daySeconds };
}

async function fill(name: EngineName, dataset: Dataset, pauses: number[]): Promise<Load> {
  const started = performance.now();
  const loader = await engines[name].loader(dataset);
  const figures = await addFiles(loader, dataset.files, pauses);
  await loader.close();
  return { seconds: (performance.now() - started) / 1000, ...figures };
}

/** With `reuse`, gives the figures of the load that made the store, or null if none were kept. */
export async function load(name: EngineName, dataset: Dataset, reuse: boolean): Promise<Load | null> {
  const { isPeer, store } = engines[name];
  const record = recordOf(name, dataset);
  if (reuse && existsSync(store(dataset)) && (!isPeer || existsSync(record))) {
    say(`Reusing what ${name} has loaded`);
    if (!isPeer) await fill(name, dataset, []);
    return existsSync(record) ? (JSON.parse(readFileSync(record, "utf8")) as Load) : null;
  }

  say(`Loading ${name}`);
  removeStore(name, dataset);
  const isDaily = workloads[dataset.workload].vocabulary.kind === "snapshots";
  const figures = await fill(name, dataset, isDaily ? [FEW_DATES, MANY_DATES] : []);
  writeFileSync(record, JSON.stringify(figures));
  return figures;
}
