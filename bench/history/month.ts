/** A month of the portfolio: archiving it, restoring it, and asking for more and more of it on two engines. */
import { join } from "node:path";
import { succeed } from "../../tests/support/daybook.js";
import type { S3Server } from "../../tests/support/minio.js";
import { hasTrino, startTrino } from "../../tests/support/trino.js";
import type { Answer } from "../answers.js";
import { say } from "../progress.js";
import { median } from "../statistics.js";
import { secondsFor } from "../timing.js";
import { checkAnswer } from "./asking.js";
import { copyHome, FOLDER, loadHome, MONTH, timeMove, TODAY, writeModel, type Move } from "./homes.js";

export const ENGINE_ROUNDS = 3;
const TRINO_HEAP_MEGABYTES = 4000;
const DAYS = [1, 4, 12, 30];
const WHOLE = ["portfolio", "--from", MONTH[0] ?? "", "--to", MONTH.at(-1) ?? ""];

const QUESTIONS = {
  sums: { by: ["as_of", "bucket"], measures: ["contracts", "balance", "par30"] },
  distinct: { by: ["as_of", "kind"], measures: ["contracts", "borrowers"] },
};

type EngineName = "duckdb" | "trino";

export interface Race {
  question: string;
  days: number;
  rows: number;
  /** Trino's is missing if it is not installed. */
  seconds: Partial<Record<EngineName, number>>;
}

export interface Month {
  moves: Move[];
  races: Race[];
}

interface Question {
  race: Race;
  query: object;
  expected: Answer;
}

async function ask(home: string, query: object, engine: EngineName | "cube"): Promise<Answer> {
  const args = ["query", JSON.stringify(query), "--format", "json", "--engine", engine];
  return JSON.parse((await succeed(home, args)).stdout) as Answer;
}

async function prepareQuestions(unarchived: string): Promise<Question[]> {
  const questions: Question[] = [];
  for (const [question, shape] of Object.entries(QUESTIONS)) {
    for (const days of DAYS) {
      const query = { ...shape, where: { as_of: { lte: MONTH[days - 1] } } };
      const expected = await ask(unarchived, query, "cube");
      const rows = expected.rows.reduce(
        (sum, row) => sum + Number(row[expected.columns.indexOf("contracts")]),
        0,
      );
      questions.push({ race: { question, days, rows, seconds: {} }, query, expected });
    }
  }
  return questions;
}

/** A first pass over all the questions is not measured: it lets Java compile Trino. */
async function timeEngine(home: string, engine: EngineName, questions: Question[]): Promise<void> {
  say(`Asking ${engine}`);
  const askHistory = ({ query }: Question) => ask(home, { ...query, store: "history" }, engine);
  for (const question of questions)
    checkAnswer(`${engine}'s answer`, await askHistory(question), question.expected);
  for (const question of questions) {
    const times: number[] = [];
    while (times.length < ENGINE_ROUNDS) times.push(await secondsFor(() => askHistory(question)));
    question.race.seconds[engine] = median(times);
  }
}

async function timeTrino(home: string, questions: Question[]): Promise<void> {
  say("Starting Trino");
  const trino = await startTrino({ heapMegabytes: TRINO_HEAP_MEGABYTES });
  try {
    writeModel(home, FOLDER, `trino: {url: "${trino.url}", catalog: hive, schema: daybook}`);
    await timeEngine(home, "trino", questions);
  } finally {
    await trino.stop();
  }
}

async function timeMoves(home: string, store: string, questions: Question[]): Promise<Move[]> {
  say(`Archiving a month to a ${store}, and restoring it`);
  const moves = [
    await timeMove(`archive a month to a ${store}`, home, ["archive"]),
    await timeMove(`restore it from the ${store}`, home, ["restore", ...WHOLE]),
  ];
  for (const { query, expected } of questions)
    checkAnswer("the restored month", await ask(home, query, "cube"), expected);
  await succeed(home, ["restore", "portfolio", "--release", ...TODAY]);
  return moves;
}

export async function timeMonth(folder: string, files: string[], s3: S3Server): Promise<Month> {
  const [inFolder, inBucket] = [join(folder, "month-folder"), join(folder, "month-bucket")];
  say("Loading a month");
  await loadHome(inFolder, files);
  copyHome(inFolder, inBucket, (await s3.createBucket()).setting());
  const questions = await prepareQuestions(inFolder);
  const moves = [
    ...(await timeMoves(inFolder, "folder", questions)),
    ...(await timeMoves(inBucket, "bucket", questions)),
  ];
  await timeEngine(inFolder, "duckdb", questions);
  if (hasTrino()) await timeTrino(inFolder, questions);
  return { moves, races: questions.map(({ race }) => race) };
}
