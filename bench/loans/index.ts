/** Times each loan report in daybook and then in DuckDB, and compares their tables. */
import { DuckDBInstance, version, type DuckDBMaterializedResult } from "@duckdb/node-api";
import { Connection } from "../engines/connection.js";
import { adminHeader, eventBytes, serve, warmUp } from "../engines/daybook.js";
import { duckdb, toAnswer } from "../engines/duckdb.js";
import { inbox } from "../engines/inbox.js";
import { timeWarm } from "../measure.js";
import { say, showProgress } from "../progress.js";
import type { Dataset } from "../workloads/dataset.js";
import { countFlagged, type Planted } from "./planted.js";
import { chooseSubject, listQuestions, type Question } from "./questions.js";
import { findTableDifferences, type Tables } from "./tables.js";

export interface Reporting {
  version: string;
  /** A time is missing where the engine failed. */
  reports: { name: string; ms: number | undefined; duckdbMs: number | undefined; faults: string[] }[];
  planted: Planted | undefined;
  eventBytes: number;
}

interface Outcome {
  ms?: number;
  answer?: Tables;
  error?: string;
}

type Ask = (question: Question) => Promise<() => Promise<Tables>>;

/** One report that fails does not cost the figures of the others. */
async function timeAll(engine: string, questions: Question[], ask: Ask): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  for (const question of questions) {
    showProgress(`Timing reports, ${engine}`, outcomes.length + 1, questions.length);
    try {
      outcomes.push(await timeWarm(() => ask(question)));
    } catch (cause) {
      const error = `${engine} failed: ${(cause as Error).message.trim()}`;
      say(`${question.name}: ${error}`);
      outcomes.push({ error });
    }
  }
  return outcomes;
}

async function timeDaybook(dataset: Dataset, questions: Question[]): Promise<Outcome[]> {
  const admin = await adminHeader(inbox(dataset));
  const server = await serve(dataset);
  const connection = await Connection.open(server.origin, admin);
  await warmUp(connection);
  const outcomes = await timeAll("daybook", questions, async ({ request }) => {
    const body = JSON.stringify({ cube: "portfolio", ...request });
    const response = await connection.send("POST", "/api/v1/report", body);
    if (!response.ok) throw new Error(response.text());
    return () => Promise.resolve((JSON.parse(response.text()) as { tables: Tables }).tables);
  });
  connection.close();
  await server.stop();
  return outcomes;
}

/** Each run has a connection of its own, so none finds the temporary tables of the one before. */
async function runScript(instance: DuckDBInstance, sql: string): ReturnType<Ask> {
  const db = await instance.connect();
  const results = new Map<string, DuckDBMaterializedResult>();
  try {
    for (const statement of sql.split(/;$/m).filter((text) => text.trim())) {
      const result = await db.run(statement);
      const table = /^-- table: (\w+)$/m.exec(statement)?.[1];
      if (table) results.set(table, result);
    }
  } finally {
    db.closeSync();
  }
  return async () => {
    const tables: Tables = {};
    for (const [name, result] of results) tables[name] = await toAnswer(result);
    return tables;
  };
}

function findFaults(ours: Outcome, theirs: Outcome): string[] {
  if (ours.answer && theirs.answer) return findTableDifferences(ours.answer, theirs.answer);
  return [ours, theirs].flatMap(({ error }) => error ?? []);
}

export async function timeReports(dataset: Dataset): Promise<Reporting> {
  const instance = await DuckDBInstance.create(duckdb.store(dataset), { access_mode: "READ_ONLY" });
  const questions = listQuestions(dataset, await chooseSubject(await instance.connect()));
  const ours = await timeDaybook(dataset, questions);
  const theirs = await timeAll("DuckDB", questions, ({ sql }) => runScript(instance, sql));
  const managers = ours[questions.findIndex(({ name }) => name === "managers")]?.answer?.members;
  return {
    version: `DuckDB ${version()}`,
    reports: questions.map(({ name }, index) => {
      const [one = {}, other = {}] = [ours[index], theirs[index]];
      return { name, ms: one.ms, duckdbMs: other.ms, faults: findFaults(one, other) };
    }),
    planted: managers && (await countFlagged(managers)),
    eventBytes: eventBytes(dataset),
  };
}
