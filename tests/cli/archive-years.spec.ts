/** Twelve years of nights under three policies. With DAYBOOK_PROPERTY_ROUNDS, every day has rows. */
import { isDeepStrictEqual } from "node:util";
import { expect, Project, test } from "../support/index.js";
import { isExhaustive } from "../support/seeds.js";
import { CUBES, deliver, rowsOn, vintageOf, writeModel } from "./archive/bank.js";
import { keepOf, placesOf } from "./archive/calendar.js";
import type { Policy } from "./archive/calendar.js";
import { checkBoth, checkFiles, checkRefusals, checkRows, checkSummaries } from "./archive/checks.js";
import type { Scene } from "./archive/checks.js";
import { allRows, datesInMart, stampsOf } from "./archive/stores.js";
import { dayOf, plusDays } from "./days.js";
import { Desk } from "./desk.js";

const POLICIES: Record<string, Policy> = {
  "three months of days, then each month's first": { daily: "3 months", period_days: ["first"] },
  "month-ends": { daily: "45 days", period_days: ["last"], summary_by: ["product"] },
  "days for two years, months for five and years for ten": {
    daily: "2 years",
    monthly: "5 years",
    yearly: "10 years",
    summary_by: ["product", "bucket"],
  },
};

const byYear = (lines: Record<number, string>) =>
  Object.entries(lines).flatMap(([year, days]) => days.split(" ").map((day) => `${year}-${day}`));

/** Months of one date and of several, ends of months and years, weekends, leap days, and a year with none. */
const SPARSE = byYear({
  2012: "01-01 01-14 01-31 02-01 02-28 02-29 05-19 12-03 12-30 12-31",
  2013: "01-02 07-07 11-29",
  2014: "03-30 03-31 08-04",
  2015: "06-15",
  2016: "02-01 02-15 02-29 10-09",
  2018: "01-01 04-07 04-08 12-31",
  2019: "09-02 09-13 09-28",
  2020: "02-03 02-28 02-29 03-01",
  2021: "12-01 12-18 12-31",
  2022: "01-03 01-04 01-30",
  2023: "02-28 08-01 08-12 08-31 09-30 10-01 11-15 11-16 12-31",
});
const EVERY_DAY = Array.from({ length: dayOf("2024-01-01") - dayOf("2012-01-01") }, (_, day) =>
  plusDays("2012-01-01", day),
);
const DATES = isExhaustive ? EVERY_DAY : SPARSE;

/** The days on which it loads and archives, among them both sides of a day on which a horizon moves. */
const NIGHTS = byYear({
  2012: "02-29 04-30 05-01 05-31",
  2014: "03-01",
  2018: "01-01",
  2020: "02-29",
  2022: "12-31",
  2023: "01-01 11-30 12-01",
  2024: "01-01",
});
const LAST_NIGHT = "2024-01-01";

/** Part of a month, a whole one, and across the end of a year. */
const RESTORED = { from: "2019-09-10", to: "2020-02-29" };

const twinProject = new Project();
let twin: Desk;

const TIMEOUT = isExhaustive ? 3_600_000 : 600_000;
test.describe.configure({ timeout: TIMEOUT });

test.beforeAll(async () => {
  test.setTimeout(TIMEOUT);
  writeModel(twinProject);
  deliver(twinProject, DATES);
  await twinProject.succeed(["refresh"]);
  twin = await Desk.open(twinProject);
});

test.afterAll(() => twinProject.dispose());

const stamps = (project: Project) => stampsOf(project, "archive", ".daybook/mart", ".daybook/cube");
const logOf = async (project: Project) => (await project.succeed(["log", "--format", "csv"])).stdout;

/** Runs a command after its dry run, which must change nothing, and name the same steps. */
async function runForetold(project: Project, args: string[]): Promise<void> {
  const before = [stamps(project), await logOf(project)];
  const plan = await project.records([...args, "--dry-run"]);
  expect([stamps(project), await logOf(project)], "after the dry run").toEqual(before);
  const done = await project.records(args);
  // What a summary or a copy will take is known only once it is written.
  const certain = (steps: typeof plan) =>
    steps.map(({ cube, step, first, last, dates, rows }) => {
      return { cube, step, first, last, dates, rows: step === "summarise" ? null : rows };
    });
  expect(certain(plan), "the dry run's plan").toEqual(certain(done));
}

/** It may still delete the files that the server held during the first run. */
async function archiveAgain(project: Project, today: string): Promise<void> {
  const before = stamps(project);
  const steps = await project.records(["archive", "--today", today]);
  expect(steps.filter(({ step }) => step !== "hold")).toEqual([]);
  expect(stamps(project).filter((stamp) => !before.includes(stamp))).toEqual([]);
}

class Years {
  private loaded: string[] = [];

  constructor(
    private readonly project: Project,
    private readonly ours: Desk,
    private policy: Policy,
  ) {}

  private scenes(today: string, held: string[] = []): Scene[] {
    const { project, ours, policy, loaded } = this;
    return CUBES.map((cube) => {
      return { project, ours, twin, cube, places: placesOf(policy, cube, loaded, today, held) };
    });
  }

  private async check(today: string, held: string[] = []): Promise<void> {
    const scenes = this.scenes(today, held);
    for (const scene of scenes) {
      await checkRows(scene);
      await checkBoth(scene, NIGHTS.indexOf(today) % 2 ? "admin" : "north");
      await checkSummaries(scene);
      await checkRefusals(scene);
    }
    await archiveAgain(this.project, today);
    for (const scene of scenes) await checkFiles(scene);
  }

  /** The old files stay in the feed, so each refresh has the chance to drag their dates back. */
  async night(today: string): Promise<void> {
    const due = DATES.filter((date) => date < today);
    deliver(this.project, due.slice(this.loaded.length));
    this.loaded = due;
    await this.project.succeed(["refresh", "--today", today]);
    await runForetold(this.project, ["archive", "--today", today]);
    await this.check(today);
  }

  async compareAtTheEnd(): Promise<void> {
    expect(await vintageOf(this.project)).toBe(await vintageOf(twinProject));

    for (const { cube, places } of this.scenes(LAST_NIGHT)) {
      const query = { cube, by: ["as_of.year", "region"], measures: ["paid", "late"] };
      const expected = await twin.rows({ ...query, where: { as_of: { gte: places.years } } });
      expect((await this.project.query(query, { engine: "duckdb" })).rows).toEqual(expected);
      const { rows, grain } = await this.ours.ask(query);
      expect({ rows, days: grain?.days }).toEqual({ rows: expected, days: places.days });

      const day = allRows(cube, "current", { as_of: places.gone.at(-1) });
      const { code, stderr } = await this.project.run(["query", JSON.stringify(day)]);
      expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining("daybook restore") });
    }
  }

  async restoreUntilTheHoldEnds(): Promise<void> {
    const { project } = this;
    const copies = stampsOf(project, "archive");
    const held = DATES.filter((date) => date >= RESTORED.from && date <= RESTORED.to);
    const range = ["--from", RESTORED.from, "--to", RESTORED.to, "--days", "3", "--today", LAST_NIGHT];
    for (const cube of CUBES) await runForetold(project, ["restore", cube, ...range]);
    await this.check(plusDays(LAST_NIGHT, 3), held);
    for (const cube of CUBES) {
      const fromMart = await project.query(allRows(cube, "current", { as_of: held }), { engine: "duckdb" });
      expect(isDeepStrictEqual(fromMart.rows, held.flatMap(rowsOn)), "the mart's restored rows").toBe(true);
    }

    await runForetold(project, ["archive", "--today", plusDays(LAST_NIGHT, 4)]);
    await this.check(plusDays(LAST_NIGHT, 4));
    expect(stampsOf(project, "archive")).toEqual(copies);
  }

  async purge(): Promise<void> {
    const today = "2024-01-20";
    this.policy = { ...this.policy, purge_after: "11 years" };
    writeModel(this.project, keepOf(this.policy));
    await runForetold(this.project, ["archive", "--today", today]);
    await this.project.succeed(["refresh", "--today", today]);
    for (const scene of this.scenes(today)) {
      expect(scene.places.history[0]?.slice(0, 4)).toBe("2013");
      await checkRows(scene);
      await checkSummaries(scene);
    }
    await archiveAgain(this.project, today);
    for (const scene of this.scenes(today)) await checkFiles(scene);
  }
}

for (const [name, policy] of Object.entries(POLICIES)) {
  test(`twelve years of ${name}`, async ({ project }) => {
    writeModel(project, keepOf(policy));
    const years = new Years(project, await Desk.open(project), policy);
    for (const today of NIGHTS) await test.step(today, () => years.night(today));
    await test.step("at the end", () => years.compareAtTheEnd());
    await test.step("restoring", () => years.restoreUntilTheHoldEnds());
    await test.step("purging", () => years.purge());
  });
}

test("without keep: nothing moves", async () => {
  const before = stamps(twinProject);
  await twinProject.run(["archive"]);
  await twinProject.run(["archive", "book"]);
  await twinProject.succeed(["refresh"]);
  expect(stamps(twinProject)).toEqual(before);
  for (const cube of CUBES) expect(datesInMart(twinProject, cube)).toEqual(DATES);
});
