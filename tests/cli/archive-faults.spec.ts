/** Archiving and restoring lose nothing and count nothing twice, whatever goes wrong. */
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { describeStep, watch } from "../support/faults/faults.js";
import type { Step } from "../support/faults/faults.js";
import { checkEnding, Walk, WALK_TIMEOUT } from "../support/faults/walk.js";
import type { Trouble } from "../support/faults/walk.js";
import { expect, test } from "../support/index.js";
import { isExhaustive } from "../support/seeds.js";
import { CUBES } from "./archive/bank.js";
import type { CubeName } from "./archive/bank.js";
import { findFile, flipBit } from "./archive/damage.js";
import { archive, ARCHIVED, byCommand, checkAnswers, checkFinishedInFolder, GONE } from "./archive/jobs.js";
import { inventory, JOBS, load, restore, RESTORED } from "./archive/jobs.js";
import type { Job } from "./archive/jobs.js";
import { allRows, datesInMart } from "./archive/stores.js";
import { Desk } from "./desk.js";

test.describe.configure({ timeout: WALK_TIMEOUT });

const KILL: Trouble = { fault: "kill", share: 2 };
const DISK_ERROR: Trouble = { fault: "io", share: 1 };
const FULL_MART: Trouble = { fault: "full", lasts: true, folders: [".daybook"], share: 1 };
const FULL_HISTORY: Trouble = { ...FULL_MART, folders: ["archive"] };
const DAMAGE_OUT: Trouble = { fault: "damage", folders: ["archive"], share: 1 };
const DAMAGE_BACK: Trouble = { ...DAMAGE_OUT, folders: [".daybook/mart"] };

const PLAN: [keyof typeof JOBS, CubeName, Trouble[]][] = [
  ["archive", "book", [KILL, FULL_HISTORY, DISK_ERROR]],
  ["archive", "payments", [KILL, FULL_MART, DAMAGE_OUT]],
  ["restore", "book", [KILL, FULL_MART]],
  ["restore", "payments", [KILL, DISK_ERROR, DAMAGE_BACK]],
  ["the end of a hold, and months into a year", "payments", [KILL]],
  ["a correction of an archived date", "book", [KILL, FULL_HISTORY]],
];

for (const [name, cube, troubles] of PLAN) {
  const faults = troubles.map(({ fault }) => fault).join(", ");
  test(`${name} of ${cube} finishes when run again, after: ${faults}`, async ({ project }) => {
    const job: Job = JOBS[name];
    await load(project, cube);
    const args = await job.prepare(project, cube);
    const walk = await Walk.rehearse(project, args);
    const tidy = inventory(project);
    for (const trouble of troubles) {
      const failures = await walk.meet(trouble, async (outcome) => {
        checkEnding(outcome, trouble);
        await checkAnswers(byCommand(project), cube, job.after);
        await project.succeed(args);
        await checkFinishedInFolder(project, cube, job.after);
        expect(inventory(project), "the files that are left").toEqual(tidy);
      });
      expect.soft(failures.join("\n\n")).toBe("");
    }
  });
}

test("a commit whose sync failed may still count, so its files stay", async ({ project }) => {
  await load(project, "book");
  await project.succeed(archive("book"));
  let [isBuilt, isFull] = [false, false];
  const { code } = await watch(project, restore("book"), ({ call, path }) => {
    isBuilt ||= path.endsWith(".segment");
    isFull ||= isBuilt && call === "sync" && path.endsWith("catalog.db-wal");
    return isFull && call !== "unlink" ? "full" : undefined;
  });
  expect(code).toBe(1);
  await checkAnswers(byCommand(project, "duckdb"), "book", ARCHIVED);
  await project.succeed(restore("book"));
  await checkFinishedInFolder(project, "book", RESTORED);
});

/** There the job holds a lock that the server's audit trail would wait for. */
const isWithinCommit = ({ path }: Step) => path === ".daybook" || path.includes("catalog.db");
const showsOrHidesFile = ({ call, path }: Step) => /rename|unlink/.test(call) && !path.includes("staging");

for (const cube of CUBES) {
  test(`queries stay right between the steps of archive and restore: ${cube}`, async ({ project }) => {
    await load(project, cube);
    const desk = await Desk.open(project);
    const byServer = (query: object) => desk.rows({ ...query, skip: ["cache"] });
    const others = [byCommand(project), byCommand(project, "duckdb")];
    let pauses = 0;
    const judge = async (step: Step) => {
      if (isWithinCommit(step) || !(isExhaustive || showsOrHidesFile(step))) return undefined;
      await test.step(describeStep(step), async () => {
        await checkAnswers(byServer, cube, ARCHIVED);
        if (isExhaustive || pauses % 8 === 0)
          for (const ask of others) await checkAnswers(ask, cube, ARCHIVED);
      });
      pauses++;
      return undefined;
    };
    for (const args of [archive(cube), restore(cube), archive(cube, "2020-06-30")]) {
      const { code, stderr } = await watch(project, args, judge);
      expect(code, stderr).toBe(0);
    }
    expect(pauses).toBeGreaterThan(8);
    await checkAnswers(byServer, cube, ARCHIVED);
  });
}

test("queries that race with archive and restore stay right", async ({ project }) => {
  await load(project, "book");
  const desk = await Desk.open(project);
  const race = { isOver: false };
  const jobs = (async () => {
    for (let round = 0; round < (isExhaustive ? 30 : 1); round++)
      for (const args of [archive("book"), restore("book"), ["restore", "book", "--release"]])
        await project.succeed(args);
  })().finally(() => (race.isOver = true));
  const askers = [(query: object) => desk.rows({ ...query, skip: ["cache"] }), byCommand(project)];
  await Promise.all([
    jobs,
    ...askers.map(async (ask) => {
      while (!race.isOver) await checkAnswers(ask, "book", ARCHIVED);
    }),
  ]);
});

test("a copy that is damaged at rest is named, and never read or restored", async ({ project }) => {
  await load(project, "payments");
  await project.succeed(archive("payments"));
  const path = findFile(project, "archive/payments", GONE);
  const whole = flipBit(path);
  const another = readFileSync(findFile(project, "archive/payments", "2020-01-06"));

  for (const content of [readFileSync(path), whole.subarray(0, -9), another, undefined]) {
    if (content) writeFileSync(path, content);
    else rmSync(path);
    for (const args of [restore("payments"), ["query", JSON.stringify(allRows("payments", "both"))]]) {
      const { code, stdout, stderr } = await project.run(args);
      expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining(GONE) });
      if (args[0] === "query") expect(stdout).toBe("");
    }
    expect(datesInMart(project, "payments")).not.toContain(GONE);
  }
  writeFileSync(path, whole);
  await project.succeed(restore("payments"));
  await checkFinishedInFolder(project, "payments", RESTORED);
});

test("a date does not leave the mart for a copy that was damaged during its hold", async ({ project }) => {
  await load(project, "book");
  for (const args of [archive("book"), restore("book")]) await project.succeed(args);
  flipBit(findFile(project, "archive/book", GONE));
  await project.succeed(archive("book", "2020-06-30"));
  await checkFinishedInFolder(project, "book", ARCHIVED);
});
