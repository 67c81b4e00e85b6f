/** The timed part: every click is sent when it is due, while refreshes follow one another. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Corrector } from "../correction.js";
import type { Response } from "../engines/connection.js";
import { ownMemory } from "../machine.js";
import type { Browser } from "./browser.js";
import type { Person, Question } from "./plan.js";

const MEMORY_SAMPLE_MS = 250;
/** A click with no answer this long after the last one was sent has failed. */
const PATIENCE_MS = 60_000;

export interface Outcome {
  question: Question;
  /** From the moment when it was due. */
  ms: number;
  /** It is left unread until the rush is over. */
  reply: Response | Error;
}

export interface Rush {
  outcomes: Outcome[];
  refreshSeconds: number[];
  /** The server's, in bytes, at even steps. */
  memory: number[];
}

async function click(browser: Browser | undefined, question: Question, dueAt: number): Promise<Outcome> {
  if (!browser) throw new Error(`${question.person.name} has not signed in`);
  const reply = await browser
    .send("POST", "/api/v1/query", JSON.stringify(question.query))
    .catch((error: unknown) => error as Error);
  return { question, ms: performance.now() - dueAt, reply };
}

async function clickAll(questions: Question[], browsers: Map<Person, Browser>): Promise<Outcome[]> {
  const started = performance.now();
  const outcomes: Promise<Outcome>[] = [];
  for (const question of questions) {
    const dueAt = started + question.dueMs;
    while (performance.now() < dueAt) await sleep(dueAt - performance.now());
    outcomes.push(click(browsers.get(question.person), question, dueAt));
  }
  const giveUp = setTimeout(() => {
    for (const browser of browsers.values()) browser.close();
  }, PATIENCE_MS);
  return Promise.all(outcomes).finally(() => {
    clearTimeout(giveUp);
  });
}

async function keepRefreshing(corrector: Corrector, over: AbortSignal): Promise<number[]> {
  const seconds: number[] = [];
  while (!over.aborted) {
    const correction = await corrector.swap();
    if (correction.ownFiles.length === 0) throw new Error(`a refresh did not rebuild ${correction.date}`);
    seconds.push(correction.seconds);
  }
  return seconds;
}

export async function rush(
  questions: Question[],
  browsers: Map<Person, Browser>,
  corrector: Corrector,
  serverPid: number,
): Promise<Rush> {
  const memory: number[] = [];
  const sampler = setInterval(() => memory.push(ownMemory(serverPid)), MEMORY_SAMPLE_MS);
  const over = new AbortController();
  const clicks = clickAll(questions, browsers).finally(() => {
    clearInterval(sampler);
    over.abort();
  });
  const [outcomes, refreshSeconds] = await Promise.all([clicks, keepRefreshing(corrector, over.signal)]);
  return { outcomes, refreshSeconds, memory };
}
