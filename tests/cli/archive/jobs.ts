/** The jobs that the fault tests break, each on a tiny home, and what must hold during and after them. */
import { filesIn } from "../../support/files.js";
import { expect } from "../../support/index.js";
import type { Cell, Project } from "../../support/index.js";
import { deliver, paidIn, rowsOn, writeModel } from "./bank.js";
import type { CubeName } from "./bank.js";
import { keepOf, placesOf } from "./calendar.js";
import type { Policy } from "./calendar.js";
import { allRows, datesInMart, datesOfCopies, readWithoutDaybook } from "./stores.js";

const DATES = ["2019-12-02", "2019-12-20", "2020-01-06", "2020-01-31", "2020-06-01"];
export const GONE = "2020-01-31";
const POLICY: Policy = { daily: "3 months", period_days: ["first"], summary_by: ["product"] };
const TODAY = "2020-06-02";
const JANUARY = ["--from", "2020-01-01", "--to", GONE];

/** What a home holds at one time. */
export interface State {
  policy: Policy;
  today: string;
  held: string[];
  rowsOn: (date: string) => Cell[][];
}

export const ARCHIVED: State = { policy: POLICY, today: TODAY, held: [], rowsOn };
export const RESTORED: State = { ...ARCHIVED, held: ["2020-01-06", GONE] };

export const archive = (cube: string, today = TODAY) => ["archive", cube, "--today", today];
export const restore = (cube: string) => ["restore", cube, ...JANUARY, "--today", TODAY];

export async function load(project: Project, cube: CubeName, history?: string): Promise<void> {
  writeModel(project, keepOf(POLICY, history));
  deliver(project, DATES);
  await project.succeed(["refresh", cube]);
}

export interface Job {
  /** Takes a loaded home to where the job starts, and gives the job's command. */
  prepare(project: Project, cube: CubeName): Promise<string[]>;
  /** It starts with the rows of ARCHIVED. */
  after: State;
}

const corrected = (date: string) => rowsOn(date).slice(date === GONE ? 1 : 0);
const BY_YEAR: Policy = { ...POLICY, monthly: "3 months" };

export const JOBS = {
  archive: { prepare: (_, cube) => Promise.resolve(archive(cube)), after: ARCHIVED },
  restore: {
    async prepare(project, cube) {
      await project.succeed(archive(cube));
      return restore(cube);
    },
    after: RESTORED,
  },
  "the end of a hold, and months into a year": {
    async prepare(project, cube) {
      await project.succeed(archive(cube));
      await project.succeed(restore(cube));
      project.editModel((model) => model.replaceAll(keepOf(POLICY), keepOf(BY_YEAR)));
      return archive(cube, "2020-06-30");
    },
    after: { ...ARCHIVED, policy: BY_YEAR, today: "2020-06-30" },
  },
  "a correction of an archived date": {
    async prepare(project, cube) {
      await project.succeed(archive(cube));
      deliver(project, [GONE], corrected);
      return ["refresh", cube, "--today", TODAY];
    },
    after: { ...ARCHIVED, rowsOn: corrected },
  },
} satisfies Record<string, Job>;

type Ask = (query: object) => Promise<Cell[][]>;

export function byCommand(project: Project, engine?: "duckdb"): Ask {
  return async (query) => (await project.query(query, { engine })).rows;
}

/** A query, and its answer in a state. */
function questions(cube: CubeName, state: State): [object, Cell[][]][] {
  const lineOf = (year: string) => {
    const rows = DATES.filter((date) => date.startsWith(year)).flatMap(state.rowsOn);
    return [year, paidIn(rows)];
  };
  return [
    [allRows(cube, "both"), DATES.flatMap(state.rowsOn)],
    [{ cube, by: ["as_of.year"], measures: ["paid"] }, ["2019", "2020"].map(lineOf)],
  ];
}

/** Every row is there once, and the current store's sums are whole, as before the job or as after it. */
export async function checkAnswers(ask: Ask, cube: CubeName, after: State, before = ARCHIVED): Promise<void> {
  const earlier = questions(cube, before);
  for (const [at, [query, expected]] of questions(cube, after).entries()) {
    const rows = await ask(query).catch((error: unknown) => {
      // A correction voids its month's summary, and until that is made again the sums are refused.
      if (before.rowsOn === after.rowsOn || "store" in query || !String(error).includes("are archived"))
        throw error;
      return expected;
    });
    if (JSON.stringify(rows) !== JSON.stringify(earlier[at]?.[1])) expect(rows).toEqual(expected);
  }
}

/** `keys` are those of the cube's files in the history store. */
export async function checkFinished(project: Project, cube: CubeName, state: State, keys: string[]) {
  const places = placesOf(state.policy, cube, DATES, state.today, state.held);
  await checkAnswers(byCommand(project), cube, state, state);
  const kept = await byCommand(project)(allRows(cube, "current", { as_of: places.mart }));
  expect(kept, "the cube's rows").toEqual(places.mart.flatMap(state.rowsOn));
  expect(datesOfCopies(keys.filter((key) => !key.startsWith("replaced/")))).toEqual(places.history);
  // The part that a correction replaced stays for a while, so that it can be undone.
  if (state.rowsOn === rowsOn) expect(datesInMart(project, cube)).toEqual(places.mart);
  return places;
}

export async function checkFinishedInFolder(project: Project, cube: CubeName, state: State): Promise<void> {
  const folder = project.path(`archive/${cube}`);
  const { history } = await checkFinished(project, cube, state, filesIn(folder));
  expect(await readWithoutDaybook(folder), "an outside glob").toEqual(history.flatMap(state.rowsOn));
}

/** The files of the home and the store, without what is random in their names. Dictionaries merge as they go. */
export function inventory(project: Project): string[] {
  return filesIn(project.folder)
    .filter((path) => !/catalog\.db|\/(locks|cache)\/|\.leaf$/.test(path))
    .map((path) => path.replace(/[\da-f]{8}-[-\da-f]{27}|[\da-f]{12,}/, "*"))
    .sort();
}
