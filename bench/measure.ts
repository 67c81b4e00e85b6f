/** Times one engine. */
import type { Answer } from "./answers.js";
import { eventBytes } from "./engines/daybook.js";
import type { Mode, Session } from "./engines/engine.js";
import { engines, type EngineName } from "./engines/index.js";
import { bytesAt, peakMemoryDuring } from "./machine.js";
import { say, showProgress } from "./progress.js";
import { median } from "./statistics.js";
import type { Dataset } from "./workloads/dataset.js";
import type { Click } from "./workloads/workload.js";

const USUAL_RUNS = 3;
const MOST_RUNS = 201;
/** A quick click is repeated for this long, which steadies its median. */
const ENOUGH_MS = 500;
/** A very slow one is not run again after this long. */
const BUDGET_MS = 8000;

export interface Timing {
  /** Tells whether a saved timing is of the same question. */
  sql: string;
  /** These two are missing if there is an error. */
  ms?: number;
  answer?: Answer;
  error?: string;
}

export interface Series {
  name: string;
  /** By the click's name. */
  timings: Record<string, Timing>;
}

export interface Measurement {
  version: string;
  series: Series[];
  startSeconds: number | undefined;
  peakMemory: number;
  queriedBytes: number;
  storedBytes: number;
  /** The part of `queriedBytes` that only the loan reports read. */
  eventBytes?: number;
}

function isEnough(runs: number, spentMs: number): boolean {
  return runs === MOST_RUNS || spentMs >= (runs >= USUAL_RUNS ? ENOUGH_MS : BUDGET_MS);
}

/** The warm median. `ask` is as in a `Mode`. */
export async function timeWarm<Result>(
  ask: () => Promise<() => Promise<Result>>,
): Promise<{ ms: number; answer: Result }> {
  await ask();
  const times: number[] = [];
  for (let spent = 0; ;) {
    const started = performance.now();
    const read = await ask();
    const ms = performance.now() - started;
    times.push(ms);
    spent += ms;
    if (isEnough(times.length, spent)) return { ms: median(times), answer: await read() };
  }
}

/** One click that fails does not cost the figures of the others. */
async function tryClick(mode: Mode, click: Click): Promise<Timing> {
  try {
    return { sql: click.sql, ...(await timeWarm(() => mode.ask(click))) };
  } catch (cause) {
    const error = (cause as Error).message.trim();
    say(`${click.name} failed: ${error}`);
    return { sql: click.sql, error };
  }
}

async function timeModes(session: Session, clicks: Click[]): Promise<Series[]> {
  const series: Series[] = [];
  for (const mode of session.modes) {
    const timings: Series["timings"] = {};
    for (const [index, click] of clicks.entries()) {
      showProgress(`Timing queries, ${mode.name}`, index + 1, clicks.length);
      timings[click.name] = await tryClick(mode, click);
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
      version: session.version,
      startSeconds: session.startSeconds,
      peakMemory: await peakMemoryDuring(session.pid, series),
      series: await series,
      queriedBytes: bytesAt(engine.queried(dataset)),
      eventBytes: engine.isPeer ? undefined : eventBytes(dataset),
      storedBytes: bytesAt(engine.store(dataset)),
    };
  } finally {
    await session.close();
  }
}
