/** The crowd: a department that signs in and clicks through the portfolio while refreshes run. */
import { DuckDBInstance, type DuckDBConnection } from "@duckdb/node-api";
import { join } from "node:path";
import type { Server } from "../../tests/support/daybook.js";
import { Corrector } from "../correction.js";
import { adminHeader, serve } from "../engines/daybook.js";
import { inbox } from "../engines/inbox.js";
import { flushWrites } from "../machine.js";
import { say } from "../progress.js";
import type { Dataset } from "../workloads/dataset.js";
import { readSource } from "../workloads/files.js";
import { portfolio } from "../workloads/portfolio/index.js";
import { Browser, removeUser, signUp } from "./browser.js";
import { Checker, describeQuestion, type Answered, type Checks } from "./check.js";
import { timePairs, type Pair } from "./pairs.js";
import { makePlan, type Person, type Plan } from "./plan.js";
import { rush, type Outcome, type Rush } from "./rush.js";

export interface Latency {
  kind: string;
  isHeadOffice: boolean;
  isCached: boolean;
  ms: number;
}

export interface Crowd extends Checks, Omit<Rush, "outcomes"> {
  seconds: number;
  /** Of the clicks that were answered. Each of the others is among the errors. */
  latencies: Latency[];
  errors: string[];
  pairedRegion: string;
  pairs: Pair[];
}

interface Stage {
  dataset: Dataset;
  db: DuckDBConnection;
  plan: Plan;
  corrector: Corrector;
  server: Server;
  browsers: Map<Person, Browser>;
}

async function openDuckdb({ folder }: Dataset): Promise<DuckDBConnection> {
  const instance = await DuckDBInstance.create(":memory:", { temp_directory: join(folder, "spill") });
  const db = await instance.connect();
  await db.run(readSource(portfolio.sources, "peer-duckdb.sql"));
  // A division by zero then gives a blank, which sorts last, as in daybook.
  await db.run("SET ieee_floating_point_ops = false");
  return db;
}

function sortOut(outcomes: Outcome[]): { answered: Answered[]; latencies: Latency[]; errors: string[] } {
  const [answered, latencies, errors]: [Answered[], Latency[], string[]] = [[], [], []];
  for (const { question, ms, reply } of outcomes) {
    if (reply instanceof Error || !reply.ok) {
      const cause = reply instanceof Error ? reply.message : `${String(reply.status)} ${reply.text().trim()}`;
      errors.push(`${describeQuestion(question)}: ${cause}`);
      continue;
    }
    const [cacheStatus] = reply.headers("cache-status");
    if (cacheStatus === undefined) throw new Error("daybook does not say whether it answered from its cache");
    answered.push({ question, response: reply });
    const isCached = cacheStatus.endsWith("hit");
    latencies.push({ kind: question.kind, isHeadOffice: !question.person.region, isCached, ms });
  }
  return { answered, latencies, errors };
}

/** With the largest region, which has the least to gain. */
async function pairUp({ dataset, plan, browsers }: Stage): Promise<Pick<Crowd, "pairs" | "pairedRegion">> {
  const [region] = plan.regions;
  const [headOffice, regional] = [undefined, region].map(
    (wanted) => [...browsers].find(([person]) => person.region === wanted)?.[1],
  );
  if (!region || !headOffice || !regional) throw new Error("the crowd lacks head office or a region");
  return { pairedRegion: region.name, pairs: await timePairs(headOffice, regional, region, dataset.size) };
}

async function perform(stage: Stage, seconds: number): Promise<Crowd> {
  const { dataset, db, plan, corrector, server, browsers } = stage;
  const admin = new Browser(server.origin, await adminHeader(inbox(dataset)));
  say(`Signing in ${String(plan.people.length)} users`);
  for (const person of plan.people) browsers.set(person, await signUp(inbox(dataset), server.origin, person));
  flushWrites(dataset.folder);
  // This also brings the cube into the page cache, as on a server that is in use.
  const paired = await pairUp(stage);

  say(`Clicking for ${String(seconds)} seconds`);
  const { outcomes, ...rest } = await rush(plan.questions, browsers, corrector, server.pid);
  const { answered, ...timed } = sortOut(outcomes);
  const checker = new Checker(answered, corrector);
  await checker.checkByAdmin(admin);
  await checker.checkByDuckdb(db, seconds);
  return { seconds, ...paired, ...rest, ...timed, ...checker.result };
}

export async function crowd(dataset: Dataset, seconds: number): Promise<Crowd> {
  const db = await openDuckdb(dataset);
  const plan = await makePlan(db, dataset, seconds);
  const server = await serve(dataset);
  const corrector = await Corrector.open(dataset);
  const browsers = new Map<Person, Browser>();
  try {
    return await perform({ dataset, db, plan, corrector, server, browsers }, seconds);
  } finally {
    for (const browser of browsers.values()) browser.close();
    await server.stop();
    for (const person of plan.people) await removeUser(inbox(dataset), person);
    await corrector.close();
  }
}
