/** Loads one engine, and times it. */
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import type { Answer } from "./answers.js";
import type { Mode, Session } from "./engines/engine.js";
import { engines, type EngineName } from "./engines/index.js";
import { bytesAt, peakMemoryDuring } from "./machine.js";
import { say, showProgress } from "./progress.js";
import type { Dataset } from "./workloads/dataset.js";
import type { Click } from "./workloads/workload.js";

const WARM_UPS = 2;
const FEWEST_RUNS = 5;
const MOST_RUNS = 201;
/** A quick click is repeated for this long, which steadies its median. */
const ENOUGH_MS = 1000;

export interface Load {
  seconds: number;
  peakMemory: number;
}

export interface Timing {
  ms: number;
  answer: Answer;
}

export interface Series {
  name: string;
  /** In the order of the dataset's clicks. */
  timings: Timing[];
}

export interface Measurement {
  engine: EngineName;
  version: string;
  series: Series[];
  peakMemory: number;
  queriedBytes: number;
  storedBytes: number;
}

/** With `reuse`, gives the figures of the load that made the store, or null if none were kept. */
export async function load(name: EngineName, dataset: Dataset, reuse: boolean): Promise<Load | null> {
  const engine = engines[name];
  const store = engine.store(dataset);
  const record = `${store}.load.json`;
  if (reuse && existsSync(store)) {
    say(`Reusing what ${name} has loaded`);
    await engine.load(dataset);
    return existsSync(record) ? (JSON.parse(readFileSync(record, "utf8")) as Load) : null;
  }

  say(`Loading ${name}`);
  for (const path of [record, store]) rmSync(path, { recursive: true, force: true });
  const started = performance.now();
  const peakMemory = await engine.load(dataset);
  const figures = { seconds: (performance.now() - started) / 1000, peakMemory };
  writeFileSync(record, JSON.stringify(figures));
  return figures;
}

async function timeClick(mode: Mode, click: Click): Promise<Timing> {
  for (let i = 0; i < WARM_UPS; i++) await mode.ask(click);
  const times: number[] = [];
  for (let spent = 0; ;) {
    const started = performance.now();
    const read = await mode.ask(click);
    const ms = performance.now() - started;
    times.push(ms);
    spent += ms;
    if (times.length === MOST_RUNS || (times.length >= FEWEST_RUNS && spent >= ENOUGH_MS))
      return { ms: median(times), answer: await read() };
  }
}

function median(values: number[]): number {
  const sorted = [...values].sort((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

async function timeModes(session: Session, clicks: Click[]): Promise<Series[]> {
  const series: Series[] = [];
  for (const mode of session.modes) {
    const timings: Timing[] = [];
    for (const click of clicks) {
      showProgress(`Timing clicks, ${mode.name}`, timings.length + 1, clicks.length);
      timings.push(await timeClick(mode, click));
    }
    series.push({ name: mode.name, timings });
  }
  return series;
}

export async function measure(name: EngineName, dataset: Dataset): Promise<Measurement> {
  const engine = engines[name];
  const session = await engine.open(dataset);
  try {
    const series = timeModes(session, dataset.clicks);
    return {
      engine: name,
      version: session.version,
      peakMemory: await peakMemoryDuring(session.pid, series),
      series: await series,
      queriedBytes: bytesAt(engine.queried(dataset)),
      storedBytes: bytesAt(engine.store(dataset)),
    };
  } finally {
    await session.close();
  }
}
