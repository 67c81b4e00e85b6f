/** One archived month in a store of one year and of ten, and a trend over the ten years' summaries. */
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { succeed } from "../../tests/support/daybook.js";
import { Relay } from "../../tests/support/faults/relay.js";
import type { Bucket, S3Server } from "../../tests/support/minio.js";
import type { Answer } from "../answers.js";
import { bytesAt } from "../machine.js";
import { timeWarm } from "../measure.js";
import { say } from "../progress.js";
import { secondsFor } from "../timing.js";
import { checkAnswer, serveHome, type Asker } from "./asking.js";
import { ASKED, copyHome, FOLDER, loadHome, timeMove, YEARS, type Move } from "./homes.js";
import { cachedFiles, evict } from "./page-cache.js";

export const ROUNDS = 9;
/** The first and last of its 30 days stay in the mart, and are read there. */
const GONE_DAYS = 28;

const ONE_MONTH = {
  by: ["as_of", "bucket"],
  measures: ["contracts", "balance", "borrowers"],
  where: { "as_of.month": ASKED },
};
const FROM_HISTORY = { ...ONE_MONTH, store: "history" };
const TREND = { by: ["as_of.month", "bucket"], measures: ["accrued", "mean_balance"] };

export interface MonthCost {
  store: "folder" | "bucket";
  years: number;
  storedBytes: number;
  /** What a cold query read from the store. */
  read: { files: number; bytes: number };
  ms: Record<"cold" | "warm" | "command", number[]>;
}

export interface Years {
  months: MonthCost[];
  /** In ms: before archiving, from the summaries, and from the history store. */
  trend: Record<"days" | "summaries" | "both", number>;
  moves: Move[];
}

interface Contender {
  home: string;
  asker: Asker;
  cost: MonthCost;
  /** Makes the store cold, and gives the way to learn what is then read: bytes by path. */
  chill(): () => Map<string, number>;
}

const msFor = async (work: () => Promise<unknown>) => 1000 * (await secondsFor(work));

async function timeQuery(asker: Asker, query: object) {
  return timeWarm(async () => {
    const answer = await asker.ask(query);
    return () => Promise.resolve(answer);
  });
}

function chillFolder(home: string) {
  evict(join(home, FOLDER));
  return () => cachedFiles(join(home, FOLDER));
}

function chillBucket(relay: Relay) {
  relay.exchanges = [];
  return () => {
    const read = new Map<string, number>();
    for (const { path, bytes } of relay.exchanges) read.set(path, (read.get(path) ?? 0) + bytes);
    return read;
  };
}

async function timeRound(contender: Contender, expected: Answer): Promise<void> {
  const { home, asker, cost } = contender;
  const what = `the month in a ${cost.store} of ${cost.years}`;
  const ask = async () => {
    checkAnswer(what, await asker.ask(FROM_HISTORY), expected);
  };
  rmSync(join(home, ".daybook/cache"), { recursive: true, force: true });
  const findRead = contender.chill();
  cost.ms.cold.push(await msFor(ask));
  cost.ms.warm.push(await msFor(ask));
  cost.ms.command.push(await msFor(() => succeed(home, ["query", JSON.stringify(FROM_HISTORY)])));

  const read = findRead();
  const strays = [...read.keys()].filter((path) => !basename(path).startsWith(ASKED));
  if (strays.length > 0 || read.size !== GONE_DAYS)
    throw new Error(
      `${what} read ${read.size} files, of which these are of other months: ${strays.join(", ")}`,
    );
  cost.read = { files: read.size, bytes: [...read.values()].reduce((sum, bytes) => sum + bytes) };
}

async function timeTrend(unarchived: string, { asker }: Contender): Promise<Years["trend"]> {
  const twin = await serveHome(unarchived);
  const days = await timeQuery(twin, TREND).finally(() => twin.close());
  const summaries = await timeQuery(asker, TREND);
  checkAnswer("the trend from summaries", summaries.answer, days.answer);
  const both = await timeQuery(asker, { ...TREND, store: "both" });
  checkAnswer("the trend from the history store", both.answer, days.answer);
  return { days: days.ms, summaries: summaries.ms, both: both.ms };
}

async function upload(folder: string, bucket: Bucket, prefix = ""): Promise<void> {
  for (const entry of readdirSync(join(folder, prefix), { withFileTypes: true })) {
    const key = prefix + entry.name;
    if (entry.isDirectory()) await upload(folder, bucket, `${key}/`);
    else await bucket.write(key, readFileSync(join(folder, key)));
  }
}

/** Archives a copy of the home to a folder. A copy of that one gets the same files in a bucket. */
async function archiveYears(unarchived: string, years: number, bucket: Bucket, relay: Relay) {
  const homes = { folder: `${unarchived}-folder`, bucket: `${unarchived}-bucket` };
  copyHome(unarchived, homes.folder, FOLDER);
  const move = await timeMove(`archive ${years} thin years to a folder`, homes.folder, ["archive"]);
  copyHome(homes.folder, homes.bucket, bucket.setting("", { endpoint: relay.endpoint }));
  await upload(join(homes.bucket, FOLDER), bucket);
  rmSync(join(homes.bucket, FOLDER), { recursive: true });
  return { homes, move, storedBytes: bytesAt(join(homes.folder, FOLDER)) };
}

export async function timeYears(folder: string, files: string[], s3: S3Server): Promise<Years> {
  const [contenders, moves]: [Contender[], Move[]] = [[], []];
  const unarchived = (years: number) => join(folder, `years-${years}`);
  const relay = await Relay.start(s3.port);
  try {
    for (const years of [1, YEARS]) {
      say(`Loading and archiving ${years === 1 ? "one year" : `${years} years`} of days`);
      await loadHome(unarchived(years), files.slice(0, years));
      const bucket = await s3.createBucket();
      const { homes, move, storedBytes } = await archiveYears(unarchived(years), years, bucket, relay);
      if (years === YEARS) moves.push(move);
      for (const store of ["folder", "bucket"] as const) {
        const home = homes[store];
        const ms = { cold: [], warm: [], command: [] };
        const cost = { store, years, storedBytes, read: { files: 0, bytes: 0 }, ms };
        const chill = () => (store === "bucket" ? chillBucket(relay) : chillFolder(home));
        contenders.push({ home, asker: await serveHome(home), cost, chill });
      }
    }

    say("Asking for one month");
    const printed = await succeed(unarchived(1), ["query", JSON.stringify(ONE_MONTH), "--format", "json"]);
    const expected = JSON.parse(printed.stdout) as Answer;
    for (const { asker } of contenders) await asker.ask(FROM_HISTORY);
    for (let round = 0; round < ROUNDS; round++)
      for (const contender of contenders) await timeRound(contender, expected);

    const longest = contenders.find(({ cost }) => cost.years === YEARS) as Contender;
    const trend = await timeTrend(unarchived(YEARS), longest);
    return { months: contenders.map(({ cost }) => cost), trend, moves };
  } finally {
    await Promise.all([relay.stop(), ...contenders.map(({ asker }) => asker.close())]);
  }
}
