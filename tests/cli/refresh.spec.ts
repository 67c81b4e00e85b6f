/** What a refresh loads, replaces, holds and leaves alone. */
import { readdirSync, renameSync, rmSync, statSync, utimesSync } from "node:fs";
import { launch } from "../support/daybook.js";
import { expect, test } from "../support/index.js";
import { D1, D2, D3, book, contracts, lines, list, martFiles, refuse, report, sums } from "./loading.js";

const ONE_FILE = "all: {files: book.csv}";
const ANY_FILES = 'all: {files: "in/*.csv"}';
const dated = (...rows: string[]) => lines("as_of,id,amount", ...rows);

test("feeds with different columns become one cube, and a date waits for all of them", async ({
  project,
}) => {
  project.write({
    ...book({
      key: "kind, id",
      columns: "kind: text, closes: date",
      feeds: `loans: {files: "loans-*.csv", set: {kind: loan}},
      cards: {files: "cards-{date}.csv", rename: {account: id}, set: {kind: card, closes: null}}`,
    }),
    "loans-all.csv": lines("as_of,id,amount,closes", `${D1},007,10,2030-01-31`, `${D2},007,9,2030-01-31`),
    [`cards-${D2}.csv`]: lines("account,amount", "007,5"),
  });
  expect((await project.succeed(["refresh"])).stderr).toContain(`${D1} waits for the feed cards`);
  expect(await list(project, "as_of", "kind", "id", "closes")).toEqual([
    [D2, "card", "007", null],
    [D2, "loan", "007", "2030-01-31"],
  ]);
  await project.succeed(["refresh", "--accept"]);
  expect(await report(project, "status")).toMatchObject([{ dates: 1 }, { state: "waiting", first: D1 }]);

  project.write({ "cards-20261228.csv": lines("account,amount", "007,6") });
  await project.succeed(["refresh"]);
  expect(await sums(project)).toEqual({ [D1]: "16.00", [D2]: "14.00" });
  expect(await report(project, "status")).toMatchObject([{ state: "loaded", dates: 2, rows: 4 }]);
});

test("a waiting date is published when it is accepted by name", async ({ project }) => {
  const feeds = 'a: {files: "a-{date}.csv"}, b: {files: "b-{date}.csv"}';
  project.write({ ...book({ feeds }), [`a-${D1}.csv`]: contracts(1), [`a-${D2}.csv`]: contracts(2) });
  await project.succeed(["refresh", "--accept", "--from", D2, "--to", D2]);
  expect(await sums(project)).toEqual({ [D2]: "2.00" });
});

test("only the dates that differ are written again", async ({ project }) => {
  project.write({ ...book({ feeds: ONE_FILE }), "book.csv": dated(`${D1},a,1`, `${D1},b,2`, `${D2},a,3`) });
  await project.succeed(["refresh"]);
  const files = martFiles(project);

  utimesSync(project.path("book.csv"), 1, 1);
  expect((await project.succeed(["refresh"])).stdout).toBe("book: 2 dates unchanged\n");
  project.write({ "book.csv": dated(`${D2},a,4`, `${D1},b,2.00`, `${D1},a,1`) });
  await project.succeed(["refresh"]);

  expect(martFiles(project).filter((name) => !files.includes(name))).toEqual([expect.stringContaining(D2)]);
  expect(await sums(project)).toEqual({ [D1]: "3.00", [D2]: "4.00" });
  expect(await report(project, "log")).toMatchObject([
    { outcome: "loaded", first: D1, rows: 2 },
    { outcome: "loaded", first: D2, rows: 1 },
    { outcome: "replaced", first: D2, detail: expect.stringContaining("1 date from book.csv") },
  ]);
});

test("a correction that keeps the count, the sum, the size and the time is found", async ({ project }) => {
  const name = `in/${D1}.csv`;
  project.write({ ...book(), [name]: lines("id,amount", "a,1", "b,2") });
  await project.succeed(["refresh"]);
  const { mtime } = statSync(project.path(name));
  project.write({ [name]: lines("id,amount", "a,2", "b,1") });
  utimesSync(project.path(name), mtime, mtime);
  await project.succeed(["refresh"]);
  expect(await list(project, "amount")).toEqual([["2.00"], ["1.00"]]);

  project.write({ [name]: lines("id,amount", "b,1") });
  await project.succeed(["refresh"]);
  expect(await list(project, "id")).toEqual([["b"]]);
});

test("a file that was half applied and then put back is loaded as it was", async ({ project }) => {
  const original = dated(`${D1},a,1`, `${D2},a,2`);
  project.write({ ...book({ feeds: ONE_FILE }), "book.csv": original });
  await project.succeed(["refresh"]);
  project.write({ "book.csv": dated(`${D1},a,5`, `${D2},a,x`) });
  await refuse(project);
  project.write({ "book.csv": original });
  await project.succeed(["refresh"]);
  expect(await sums(project)).toEqual({ [D1]: "1.00", [D2]: "2.00" });
});

test("a file that has gone, or has moved on to later dates, removes nothing", async ({ project }) => {
  project.write({ ...book({ feeds: ONE_FILE }), "book.csv": dated(`${D1},a,1`) });
  await project.succeed(["refresh"]);
  for (const content of [dated(`${D2},a,2`), dated()]) {
    project.write({ "book.csv": content });
    expect((await project.succeed(["refresh", "--accept"])).stderr).toContain("stays as it was loaded");
  }
  rmSync(project.path("book.csv"));
  await project.succeed(["refresh"]);
  expect(await sums(project)).toEqual({ [D1]: "1.00", [D2]: "2.00" });
});

test("many files make one date, and each is corrected alone", async ({ project }) => {
  project.write({ ...book({ feeds: ANY_FILES }), "in/north.csv": dated(`${D1},n,1`) });
  await project.succeed(["refresh"]);
  rmSync(project.path("in/north.csv"));
  for (const amount of [10, 20]) {
    project.write({ "in/south.csv": dated(`${D1},s,${String(amount)}`) });
    await project.succeed(["refresh"]);
  }
  expect(await sums(project)).toEqual({ [D1]: "21.00" });
});

test("a correction under a new name takes the place of the file that has gone", async ({ project }) => {
  project.write({ ...book({ feeds: ANY_FILES }), "in/v1.csv": dated(`${D1},a,1`, `${D1},b,2`) });
  await project.succeed(["refresh"]);
  rmSync(project.path("in/v1.csv"));
  project.write({ "in/v2.csv": dated(`${D1},a,1`, `${D1},b,5`) });
  await project.succeed(["refresh"]);
  expect(await sums(project)).toEqual({ [D1]: "6.00" });
});

test("a feed that loses over a tenth and over 100 rows is held", async ({ project }) => {
  project.write({
    ...book(),
    [`in/${D1}.csv`]: contracts(2000),
    [`in/${D2}.csv`]: contracts(1799),
    [`in/${D3}.csv`]: contracts(1800),
  });
  expect(await refuse(project)).toContain(`has shrunk to 1799 rows, from 2000 on ${D1}`);
  await refuse(project);
  expect(await sums(project)).toEqual({ [D1]: "2000.00", [D3]: "1800.00" });
  expect(await report(project, "status")).toMatchObject([{ dates: 2 }, { state: "held", first: D2 }]);
  expect((await report(project, "log")).filter((batch) => batch.outcome === "held")).toHaveLength(1);

  await project.succeed(["refresh", "--accept"]);
  project.write({ [`in/${D2}.csv`]: contracts(1799, 2), [`in/${D1}.csv`]: contracts(1000) });
  expect(await refuse(project)).toContain("has shrunk to 1000 rows, from 2000 as loaded");
  expect(await sums(project)).toEqual({ [D1]: "2000.00", [D2]: "3598.00", [D3]: "1800.00" });
});

test("a small feed may lose 100 rows, but an empty date must be accepted", async ({ project }) => {
  project.write({
    ...book(),
    [`in/${D1}.csv`]: contracts(101),
    [`in/${D2}.csv`]: contracts(1),
    [`in/${D3}.csv`]: contracts(0),
  });
  expect(await refuse(project)).toContain(`${D3} is held`);
  await project.succeed(["refresh", "--accept"]);
  expect(await report(project, "status")).toMatchObject([{ last: D3, dates: 3, rows: 102 }]);
  expect((await project.query({ cube: "book", by: ["id"], measures: ["n"] })).rows).toEqual([]);
});

test("gaps block nothing, and dates left out by --from and --to come later", async ({ project }) => {
  const file = dated("2026-12-18,a,1", `${D1},a,2`, `${D3},a,3`);
  project.write({ ...book({ feeds: ONE_FILE }), "book.csv": file });
  await project.succeed(["refresh", "book", "--from", D1, "--to", D2, "--today", D1]);
  expect(await sums(project)).toEqual({ [D1]: "2.00" });
  await project.succeed(["refresh"]);
  expect(await sums(project)).toEqual({ "2026-12-18": "1.00", [D1]: "2.00", [D3]: "3.00" });
});

test("a wrong call exits with 2", async ({ project }) => {
  project.write(book());
  for (const args of [["bok"], ["--from", "yesterday"], ["--from", D2, "--to", D1]])
    expect((await project.run(["refresh", ...args])).code).toBe(2);
  expect(await refuse(project)).toContain("no file matches in/{date}.csv");
});

test.describe("events", () => {
  const events = (feeds: string) => book({ kind: "events", key: "", feeds });

  test("a month is published together, and equal rows all count", async ({ project }) => {
    const file = dated("2026-11-30,a,1", `${D1},a,2`, `${D1},a,2`, `${D3},a,3`);
    project.write({ ...events(ANY_FILES), "in/1.csv": file });
    await project.succeed(["refresh"]);
    expect(await report(project, "log")).toMatchObject([{ rows: 1 }, { first: D1, last: D3, rows: 3 }]);
    project.write({ "in/late.csv": dated(`${D2},b,10`, `${D1},b,20`) });
    await project.succeed(["refresh"]);
    expect(await sums(project)).toEqual({ "2026-11-30": "1.00", [D1]: "24.00", [D2]: "10.00", [D3]: "3.00" });
  });

  test("a date whose rows have all gone from a file is held, and then removed", async ({ project }) => {
    project.write({ ...events(ONE_FILE), "book.csv": dated(`${D1},a,1`, `${D2},b,2`, `${D3},c,4`) });
    await project.succeed(["refresh"]);
    project.write({ "book.csv": dated(`${D1},a,1`, `${D2},b,2`, `${D2},c,4`) });
    expect(await refuse(project)).toContain(`${D3} is held: book.csv now has no rows for it`);
    await project.succeed(["refresh", "--accept"]);
    expect(await sums(project)).toEqual({ [D1]: "1.00", [D2]: "6.00" });

    project.write({ "book.csv": dated(`${D2},b,2`, `${D2},c,4`) });
    await project.succeed(["refresh", "--accept"]);
    expect(await sums(project)).toEqual({ [D1]: "1.00", [D2]: "6.00" });
    await project.succeed(["refresh", "--accept", "--from", D1, "--to", D1]);
    expect(await sums(project)).toEqual({ [D2]: "6.00" });
  });

  test("a renamed file does not count twice", async ({ project }) => {
    project.write({ ...events(ANY_FILES), "in/a.csv": dated(`${D1},a,1`, `${D1},b,2`, `${D1},c,4`) });
    await project.succeed(["refresh"]);
    renameSync(project.path("in/a.csv"), project.path("in/b.csv"));
    await project.succeed(["refresh"]);
    expect(await sums(project)).toEqual({ [D1]: "7.00" });

    rmSync(project.path("in/b.csv"));
    project.write({ "in/c.csv": dated(`${D1},a,1`, `${D1},b,2`, `${D1},c,5`) });
    expect(await refuse(project)).toContain("in/c.csv repeats 2 of the 3 rows that came from in/b.csv");
    await project.succeed(["refresh", "--accept"]);
    expect(await sums(project)).toEqual({ [D1]: "8.00" });
  });

  test("a feed need not have events on every date", async ({ project }) => {
    project.write({
      ...events('sales: {files: sales.csv}, refunds: {files: "refunds-*.csv"}'),
      "sales.csv": dated(`${D1},a,5`, `${D3},a,7`),
      "refunds-1.csv": dated(`${D2},a,-1`),
    });
    expect((await project.succeed(["refresh"])).stderr).toContain(`${D3} waits for the feed refunds`);
    expect(await sums(project)).toEqual({ [D1]: "5.00", [D2]: "-1.00" });
  });
});

test("a refresh that is killed at any point leaves whole dates, and the next one finishes", async ({
  project,
}) => {
  const dates = Array.from({ length: 10 }, (_, i) => `2026-12-${String(10 + i)}`);
  const files = (amount: number) =>
    Object.fromEntries(dates.map((d) => [`in/${d}.csv`, contracts(3000, amount)]));
  project.write({ ...book(), ...files(1) });
  await project.succeed(["refresh"]);
  project.write(files(2));

  // Each run is killed a little longer after it has begun to read, until one gets to its end.
  let kills = 0;
  for (let delay = 0; ; delay += 7 + delay / 3) {
    const { child, ended } = launch(project.folder, ["refresh"]);
    child.stderr.once("data", () => setTimeout(() => child.kill("SIGKILL"), delay));
    await ended;
    if (child.exitCode === 0) break;
    expect(child.signalCode).toBe("SIGKILL");
    kills++;
    const seen = Object.values(await sums(project));
    expect(seen.filter((sum) => sum === "3000.00" || sum === "6000.00")).toHaveLength(dates.length);
  }

  expect(kills).toBeGreaterThan(0);
  expect(Object.values(await sums(project))).toEqual(dates.map(() => "6000.00"));
  // Each date has its rows, and those that are kept for undo.
  expect(martFiles(project)).toHaveLength(2 * dates.length);
  expect(readdirSync(project.path(".daybook/staging"))).toEqual([]);
});
