/** The loan reports of a book that is archived, against those of a twin that never is. */
import { readdirSync, rmSync } from "node:fs";
import { extname } from "node:path";
import { expect, Project, test, type Files } from "../support/index.js";
import { plusDays } from "./days.js";
import { Desk, linesOf, type Report } from "./desk.js";
import { PEOPLE, rolesOf } from "./reports/people.js";
import {
  feedOf,
  modelOf,
  OPTIONAL_PARTS,
  QuickDice,
  randomBook,
  randomTerms,
} from "./reports/random-book.js";

const dice = new QuickDice("archived book");
const terms = { ...randomTerms(dice, 0), parts: OPTIONAL_PARTS };
const drawn = [...randomBook(dice, terms, { contracts: 60, dates: 10, pace: 1 }).days];
/** Four days of January, three of February and three of March, all after any date that the rows hold. */
const DATES = [0, 9, 19, 30, 31, 45, 58, 59, 60, 62].map((days) => plusDays("2026-01-01", days));
const [GONE, KEPT] = ["2026-01-20", "2026-01-31"];
const TODAY = ["--today", "2026-03-10"];
const book = { terms, days: new Map(DATES.map((date, at) => [date, drawn[at]?.[1] ?? []])) };
const people = { root: PEOPLE.root, nora: PEOPLE.nora, rex: PEOPLE.rex };

function model({ roles = {}, cube = {} } = {}): Files {
  const regional = { book: { where: { region: { user: "region" } }, follow: ["borrower", "contract"] } };
  const { recovery } = rolesOf(terms);
  const whole = JSON.parse(modelOf(terms, { regional, recovery, ...roles })) as { cubes: { book: object } };
  const keep = { daily: "1 week", history: "archive/" };
  whole.cubes.book = { ...whole.cubes.book, keep, ...cube };
  return { "daybook.yaml": JSON.stringify(whole) };
}

const behind = (report: object) => ({ list: ["no", "dpd", "balance"], behind: report });
const late = (drawn[2]?.[1] ?? []).filter(({ dpd, borrower }) => Number(dpd) > 0 && borrower).slice(0, 2);
const REPORTS = [
  { report: "vintage", late: 5 },
  { report: "vintage", by: "region", to: GONE },
  { report: "managers", late: 5 },
  { report: "managers", to: KEPT },
  { report: "worklist" },
  { report: "worklist", from: KEPT },
  { report: "roll", from: "2026-01-01", to: "2026-02-28", months: 1 },
  { report: "bridge", from: KEPT },
];
const STORIES = [
  { report: "find", text: "C", limit: 200 },
  ...late.map(({ no }) => ({ report: "contract", key: [no] })),
  { report: "borrower", key: [late[0]?.borrower], to: GONE },
];

/** The twins mark the same dates, but not at the same instant. */
function timeless(reply: object): object {
  return { ...reply, version: 0, ms: 0, marks: "marks" in reply ? Object.keys(reply.marks as object) : [] };
}

async function outcome(asked: Promise<object>): Promise<unknown> {
  const reply = await asked.catch((error: unknown) => ({ status: /\}: (\d{3}) /.exec(String(error))?.[1] }));
  return timeless(reply);
}

async function answers(desk: Desk, withStories: boolean): Promise<unknown[]> {
  const all = [];
  for (const name of Object.keys(people)) {
    for (const request of REPORTS) all.push(timeless(await desk.report(request, name)));
    all.push((await desk.query(behind({ report: "managers", figure: { column: "issued" } }), name)).rows);
    for (const request of withStories && name !== "rex" ? STORIES : [])
      all.push(await outcome(desk.report({ ...request, store: "both" }, name)));
  }
  return all;
}

test("archiving, and whatever follows it, changes no report", async ({ project }) => {
  const twin = new Project();
  async function load(files: Files): Promise<void> {
    for (const each of [project, twin]) each.write(files);
    await Promise.all([project, twin].map((each) => each.succeed(["refresh", "--accept"])));
  }
  await load({ ...model(), ...feedOf(book) });
  const [desk, whole] = await Promise.all([Desk.open(project, people), Desk.open(twin, people)]);
  const expectSame = async (withStories = false) => {
    const [actual, expected] = await Promise.all([answers(desk, withStories), answers(whole, withStories)]);
    expect(actual).toEqual(expected);
  };
  const expectGone = async () => {
    const refused = await project.run(["report", "roll", "--from", GONE]);
    expect(refused.code).toBe(2);
    expect(refused.stderr).toContain(`hint: run \`daybook restore book --from ${GONE} --to ${GONE}\``);
  };
  try {
    await test.step("archive", async () => {
      await project.succeed(["archive", ...TODAY]);
      await expectSame(true);
      await expectGone();
      expect((await desk.report({ report: "roll", to: "2026-02-28" }, "root")).from).toBe(KEPT);
      await expect(desk.report({ report: "worklist", to: KEPT }, "root")).rejects.toThrow(/409 .*2026-01-20/);
      const then = { ...behind({ report: "worklist" }), list: [`dpd@${GONE}`] };
      await expect(desk.query(then, "root")).rejects.toThrow(/409 .*"run `daybook restore/);
    });
    await test.step("a correction to an archived date", async () => {
      const rows = (book.days.get(GONE) ?? [])
        .slice(3)
        .map((row, at) => (at % 4 ? row : { ...row, dpd: 200 }));
      await load(feedOf({ terms, days: new Map([[GONE, rows]]) }));
      await expectSame(true);
      await expectGone();
    });
    await test.step("a change of roles", async () => {
      await load(model({ roles: { regional: { book: { where: { product: ["Auto", "Cash"] } } } } }));
      await expectSame();
    });
    await test.step("an added column", async () => {
      await load(model({ cube: { derived: { twice: { type: "integer", sql: "dpd * 2" } } } }));
      await expectSame();
    });
    await test.step("a lost cube", async () => {
      const folder = project.path(".daybook/cube/book");
      const events = readdirSync(folder).filter((name) => name.startsWith(GONE));
      // The server may still hold the version before, and so its file.
      expect(new Set(events.map((name) => extname(name)))).toEqual(new Set([".events"]));
      for (const name of events) rmSync(`${folder}/${name}`);
      await project.succeed(["refresh"]);
      await expectSame();
    });
    await test.step("a restore and a release", async () => {
      await project.succeed(["restore", "book", "--from", GONE, "--to", GONE, ...TODAY]);
      await expectSame();
      const roll = { report: "roll", from: GONE, months: 0 };
      expect(await outcome(desk.report(roll, "nora"))).toEqual(await outcome(whole.report(roll, "nora")));
      await project.succeed(["restore", "book", "--release"]);
      await expectSame();
      await expectGone();
    });
    await Promise.all([desk.close(), whole.close()]);
  } finally {
    await twin.dispose();
  }
});

test("a story says what archived days leave unknown", async ({ project }) => {
  const row = drawn[0]?.[1][0];
  if (!row) throw new Error("the book is empty");
  /** Days past due on each of DATES. A is late without a break until March, and B only in archived days. */
  const courses = { A: [5, 14, 24, 10, 11, 25, 8, 9, 0, 3], B: [0, 4, 14, 0, 0, 0, 0, 0, 0, 0] };
  const open = { ...row, closed: false, status: "Open" };
  const rowsOn = (at: number) => [
    ...Object.entries(courses).map(([no, days]) => ({ ...open, no, dpd: days[at] ?? 0 })),
    ...(at === 2 ? [{ ...open, no: "Brief" }] : []),
  ];
  project.write({
    ...model(),
    ...feedOf({ terms, days: new Map(DATES.map((date, at) => [date, rowsOn(at)])) }),
  });
  await project.succeed(["refresh", "--accept"]);
  await project.succeed(["archive", ...TODAY]);
  const tell = (...words: string[]) => project.json<Report & { grain?: object }>(["report", ...words]);

  const a = await tell("contract", "book", "A");
  expect(a.grain).toEqual({ days: "2026-03-01" });
  expect(a.notes.join()).toContain("Some days before 2026-03-01 are archived");
  expect(linesOf(a.tables.episodes)).toMatchObject([
    { first_seen: "2026-01-01", ending: "archived", ended: null, paid_down: null, partial: true },
    { first_seen: KEPT, ending: "archived", partial: true },
    { first_seen: "2026-02-28", ending: "cured", ended: "2026-03-02", partial: true },
    { first_seen: "2026-03-04", ending: "open", partial: false },
  ]);
  const found = await tell("find", "book", "B");
  expect(linesOf(found.tables.contracts)).toMatchObject([{ no: "B", worst_dpd: 0, partial: true }]);
  const missing = await project.run(["report", "contract", "book", "Brief"]);
  expect(missing.stderr).toContain("--store both");

  const all = await tell("find", "book", "B", "--store", "both");
  expect(all.grain).toBeUndefined();
  expect(linesOf(all.tables.contracts)).toMatchObject([
    { no: "B", worst_dpd: 14 },
    { no: "Brief", first_seen: GONE, last_seen: GONE },
  ]);
});
