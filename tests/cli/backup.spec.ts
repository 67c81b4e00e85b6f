/** A backup stands alone, whatever went on while it was made, and no later one spoils it. */
import { cpSync, readFileSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { call, tokenOf } from "../support/accounts.js";
import { watch } from "../support/faults/faults.js";
import { filesIn } from "../support/files.js";
import { Project } from "../support/index.js";
import { expect, test as base } from "../support/s3.js";
import { CUBES, deliver, rowsOn, vintageOf } from "./archive/bank.js";
import { findFile, flipBit } from "./archive/damage.js";
import { archive, ARCHIVED, byCommand, checkAnswers, GONE, load, restore } from "./archive/jobs.js";
import { allRows, stampsOf } from "./archive/stores.js";
import { Desk } from "./desk.js";
import { book, contracts, D1, lines, stateOf, sums } from "./loading.js";
import { daysAgo, runsIn, soon, writeBook, ZONE } from "./nights.js";
import { sideOf, viewOf } from "./serving.js";

const test = base.extend<{ copy: Project }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  copy: async ({}, use) => {
    const copy = new Project();
    await use(copy);
    await copy.dispose();
  },
});

const backUp = (project: Project, copy: Project) => project.succeed(["backup", copy.folder]);
const lose = (project: Project) => {
  rmSync(project.folder, { recursive: true });
};

test("one taken under load has the same answers, users and views, and restores a day", async ({
  project,
  copy,
}) => {
  await load(project, "book");
  await project.succeed(["refresh", "payments"]);
  const desk = await Desk.open(project);
  const nora = await tokenOf(project, "north");
  const view = { name: "By product", state: viewOf({ rows: sideOf(["product"]) }) };
  expect((await call(desk.server, "POST /api/v1/views", nora, view)).status).toBe(201);
  const before = await vintageOf(project);
  await project.succeed(archive("book"));

  // Between two of its files, others come and go: months become a year, and dates leave the mart.
  const jobs = [
    archive("payments"),
    restore("book"),
    ["restore", "book", "--release"],
    archive("book", "2020-06-30"),
  ];
  project.editModel((model) => model.replaceAll('"daily"', '"monthly":"3 months","daily"'));
  const { code, stderr } = await watch(project, ["backup", project.path("copy")], async ({ call, path }) => {
    const job = call === "rename" && path.endsWith(".parquet") ? jobs.shift() : undefined;
    if (job)
      await Promise.all([project.succeed(job), checkAnswers((query) => desk.rows(query), "book", ARCHIVED)]);
    return undefined;
  });
  expect({ code, jobs }, stderr).toEqual({ code: 0, jobs: [] });
  await desk.server.stop();
  cpSync(project.path("copy"), copy.folder, { recursive: true });
  lose(project);

  expect(filesIn(copy.path("cube"))).toEqual([]);
  for (const cube of CUBES) await checkAnswers(byCommand(copy), cube, ARCHIVED);
  expect(await vintageOf(copy)).toBe(before);
  await copy.succeed(restore("book"));
  expect(await byCommand(copy)(allRows("book", "current", { as_of: GONE }))).toEqual(rowsOn(GONE));
  const saved = await call(await copy.serve(), "GET /api/v1/views/1", nora);
  expect(saved.json()).toMatchObject(view);
  await copy.succeed(["verify"]);
});

test("it copies only what is new, drops what has gone, and works as a `home:`", async ({ project, copy }) => {
  await load(project, "payments");
  expect((await backUp(project, copy)).stdout).toContain("new: 5 of 5 files");
  const stamps = stampsOf(copy, "mart");
  deliver(project, ["2020-06-02"]);
  await project.succeed(["refresh", "payments"]);
  expect((await backUp(project, copy)).stdout).toContain("new: 1 of 6 files");
  expect(stampsOf(copy, "mart")).toEqual(expect.arrayContaining(stamps));

  await project.succeed(archive("payments"));
  await backUp(project, copy);
  expect(filesIn(copy.path("mart"))).toEqual(filesIn(project.path(".daybook/mart")));
  expect(filesIn(copy.path("backed-up-history"))).toEqual(filesIn(project.path("archive")));

  // What it then archives stays out of the original's history store.
  const history = stampsOf(project, "archive");
  project.editModel((model) => `home: ${copy.folder}\n${model}`);
  expect(await byCommand(project)(allRows("payments", "both", { as_of: GONE }))).toEqual(rowsOn(GONE));
  await project.succeed(archive("payments", "2021-01-01"));
  expect(stampsOf(project, "archive")).toEqual(history);
});

test("it never takes the place of what it should not", async ({ project, copy }) => {
  const refusal = (folder: string) => project.fail(["backup", folder], { code: 2 });
  const loadDay = (home: Project, date: string) => {
    deliver(home, [date]);
    return home.succeed(["refresh", "payments"]);
  };
  await load(project, "payments");
  expect(await refusal("in")).toContain("is not empty, and holds no backup");
  expect(await refusal(".daybook/mart/copy")).toContain("cannot lie in the home");
  expect(await refusal("unmounted/copy")).toContain("there is no folder");
  cpSync(project.path(".daybook"), project.path("older"), { recursive: true });
  await loadDay(project, "2020-06-02");
  await backUp(project, copy);
  const stamps = stampsOf(copy, "mart");

  const model = project.read("daybook.yaml");
  const withHome = (home: string) => {
    project.write({ "daybook.yaml": `home: ${home}\n${model}` });
  };
  withHome("older");
  expect(await refusal(copy.folder)).toContain("is newer than this home");
  withHome("unmounted");
  expect(await refusal(copy.folder)).toContain("there is nothing to back up");
  await project.succeed(["refresh", "payments"]);
  expect(await refusal(copy.folder)).toContain("is of another home");
  expect(stampsOf(copy, "mart")).toEqual(stamps);
  withHome(".daybook");
  await loadDay(copy, "2020-06-03");
  expect(await refusal(copy.folder)).toContain("has been used as a home");
});

test("a damaged file is not copied, and does not replace a good copy", async ({ project, copy }) => {
  await load(project, "payments");
  await backUp(project, copy);
  flipBit(findFile(project, ".daybook/mart", GONE));
  await backUp(project, copy);
  await checkAnswers(byCommand(copy, "duckdb"), "payments", ARCHIVED);
  expect(await project.run(["backup", "fresh"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(new RegExp(`the backup lacks a file: .*${GONE}.* is damaged`)),
  });

  // Nor does it give up its rows of a date for an archived copy that is lost.
  cpSync(findFile(copy, "mart", GONE), findFile(project, ".daybook/mart", GONE));
  await project.succeed(archive("payments"));
  flipBit(findFile(project, "archive", GONE));
  expect(await project.run(["backup", copy.folder])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/is damaged.*is left as it is/s),
  });
  expect(await byCommand(copy)(allRows("payments", "current", { as_of: GONE }))).toEqual(rowsOn(GONE));
});

test("a lookup's version that was written anew replaces the backup's", async ({ project, copy }) => {
  project.write({
    ...book({
      columns: "region: text",
      more: "lookups: {branches: {files: b.csv, on: branch, take: [region]}}\n    undo_for: 0 days",
    }),
    [`in/${D1}.csv`]: lines("id,branch,amount", "a,B1,1"),
  });
  for (const rows of ["B1,North\nB2,South", "B1,West", "B2,South\nB1,North"]) {
    project.write({ "b.csv": lines("branch,region", rows) });
    await project.succeed(["refresh", "--restate"]);
    if (rows.includes("North")) await backUp(project, copy);
  }
  const [own, copied] = [findFile(project, ".daybook/lookups"), findFile(copy, "lookups")];
  expect(readFileSync(copied)).toEqual(readFileSync(own));
});

test("a folder that cannot be read is not taken for an empty one", async ({ project }) => {
  project.write({ ...book(), "in/2026-12-01.csv": "id,amount\na,1\n" });
  await project.succeed(["refresh"]);
  symlinkSync("replicas", project.path(".daybook/replicas"));
  expect(await project.run(["backup", "fresh"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/cannot read .*replicas/),
  });
});

test("a history that is away fails it, and a date that is given up stays in it", async ({
  project,
  copy,
}) => {
  await load(project, "payments");
  await project.succeed(archive("payments"));
  expect((await project.run(["backup", "archive/payments/copy"])).stderr).toContain(
    "cannot lie in a history store",
  );
  await backUp(project, copy);
  renameSync(project.path("archive"), project.path("away"));
  expect(await project.run(["backup", copy.folder])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("cannot reach"),
  });
  renameSync(project.path("away"), project.path("archive"));

  const whole = flipBit(findFile(project, "archive", GONE));
  rmSync(project.path(`in/${GONE}.csv`));
  await project.succeed(["refresh", "payments", "--accept", "--from", GONE, "--to", GONE]);
  await backUp(project, copy);
  expect(readFileSync(findFile(copy, "backed-up-history", "replaced", GONE))).toEqual(whole);
});

test("it says that it leaves a bucket out, which `verify` reads", async ({ project, copy, bucket }) => {
  await load(project, "payments", bucket.setting(""));
  const { code, stderr } = await watch(project, archive("payments"), async ({ path }) => {
    // The second month's copies are noted, and not yet live. The backup must not take them for litter.
    if (path.includes("staging") && !filesIn(copy.folder).length && (await bucket.list()).length > 2)
      await backUp(project, copy);
    return undefined;
  });
  expect(code, stderr).toBe(0);
  await copy.succeed(["verify"]);
  expect((await backUp(project, copy)).stderr).toMatch(
    new RegExp(
      `the history of payments was not copied: its 4 files .* are in the bucket s3://${bucket.name}`,
    ),
  );
  await checkAnswers(byCommand(copy), "payments", ARCHIVED);
  await project.succeed(["verify"]);
  const [key = ""] = await bucket.list();
  await bucket.damage(key);
  expect(await project.run(["verify"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`${key} is damaged`),
  });
});

test("a replica goes on from a backup, by copying its tables again", async ({
  project,
  copy,
  newDatabase,
}) => {
  const source = await newDatabase("postgres");
  await source.run(
    "CREATE TABLE cards (id text PRIMARY KEY, amount numeric(9,2)); INSERT INTO cards VALUES ('a', 1)",
  );
  const cube = book({ feeds: "cards: {replica: core, table: cards}" })["daybook.yaml"];
  const replicas = "replicas: {core: {from: core, to: mart, tables: [cards]}}";
  project.write({
    "daybook.yaml": `${cube}sources: {core: "${source.url}"}\n${replicas}\ntimezone: ${ZONE}\n`,
  });
  const sumsAfterCatchingUp = async (home: Project) => {
    await home.succeed(["replicate", "--until-caught-up"]);
    await home.succeed(["refresh", "--today", daysAgo(-1)]);
    return sums(home);
  };
  expect(await sumsAfterCatchingUp(project)).toEqual({ [daysAgo(0)]: "1.00" });
  await project.succeed(["verify"]);
  await backUp(project, copy);
  await source.run("INSERT INTO cards VALUES ('b', 2)");
  await project.succeed(["replicate", "--until-caught-up"]);
  lose(project);
  expect(await sums(copy)).toEqual({ [daysAgo(0)]: "1.00" });
  expect(await sumsAfterCatchingUp(copy)).toEqual({ [daysAgo(0)]: "3.00" });
  await copy.succeed(["replicate", "core", "--remove"]);
});

test("a server on a backup runs no schedule, until the backup is made a home", async ({ project, copy }) => {
  const [older, yesterday] = [daysAgo(2), daysAgo(1)];
  writeBook(project, { more: 'schedule: "03:00"' });
  project.write({ [`in/${older}.csv`]: contracts(1) });
  await project.succeed(["refresh"]);
  await backUp(project, copy);
  for (const each of [project, copy]) each.write({ [`in/${yesterday}.csv`]: contracts(2) });
  const server = await copy.serve();
  await soon(() => server.output.stderr).toContain("this is a backup, so the server runs no schedule");
  expect((await stateOf(copy, "scheduled"))?.detail).toContain("but not in a backup");
  expect((await server.stop()).stderr).not.toContain("refresh of book");
  expect(await sums(copy)).toEqual({ [older]: "1.00" });

  rmSync(project.path(".daybook"), { recursive: true });
  cpSync(copy.folder, project.path(".daybook"), { recursive: true });
  const successor = await project.serve();
  await soon(() => runsIn(successor)).toContain("(scheduled) done");
  expect(await sums(project)).toEqual({ [older]: "1.00", [yesterday]: "2.00" });
});
