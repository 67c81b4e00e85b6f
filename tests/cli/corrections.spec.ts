import { execFileSync } from "node:child_process";
import { readdirSync, renameSync } from "node:fs";
import { addUserWithToken, call } from "../support/accounts.js";
import { binary } from "../support/daybook.js";
import { expect, test } from "../support/index.js";
import type { Files, Project } from "../support/index.js";
import { readWorkbook } from "../support/workbook.js";
import { book, D1, D2, D3, lines, list, martFiles, refuse, report, stateOf, sums } from "./loading.js";
import type { Book } from "./loading.js";
import { sideOf } from "./serving.js";

const day = (date: string, ...rows: string[]) => ({ [`in/${date}.csv`]: lines("id,amount", ...rows) });
const events = (...rows: string[]) => ({ "all.csv": lines("as_of,id,amount", ...rows) });
const ONE_FILE: Book = { kind: "events", feeds: "all: {files: all.csv}" };

const lastBatch = async (project: Project) => (await report(project, "log")).at(-1) ?? {};

/** Gives the number of the last batch. */
async function load(project: Project, files: Files = {}, ...flags: string[]): Promise<string> {
  project.write(files);
  await project.succeed(["refresh", ...flags]);
  return JSON.stringify((await lastBatch(project)).batch);
}

async function undo(project: Project, batch: string, ...flags: string[]): Promise<string> {
  await project.succeed(["undo", batch, ...flags]);
  return JSON.stringify((await lastBatch(project)).batch);
}

const refusal = (project: Project, code: number, ...args: string[]) => project.fail(args, { code });

async function marks(project: Project, where: object = {}): Promise<object | undefined> {
  const reply = await project.query({ by: ["as_of"], measures: ["amount"], where });
  return (reply as { marks?: object }).marks;
}
const RESTATED = { restated: expect.stringMatching(/^20\d\d-\d\d-\d\dT[\d:]{8}Z$/) as unknown };

/** D1 goes from 3 to 52, and D2 stays at 4. */
async function correct(project: Project, options?: Book) {
  const first = await load(project, { ...book(options), ...day(D1, "a,1", "b,2") });
  await load(project, day(D2, "a,4"));
  return { first, correction: await load(project, day(D1, "b,2", "c,50")) };
}

test.describe("undo", () => {
  test("puts a version back, keeps the other out, and can be undone", async ({ project }) => {
    const { correction } = await correct(project);
    expect((await stateOf(project, "loaded"))?.detail).toMatch(/in the mart; 0\.\d kB kept for undo$/);
    const undone = await undo(project, correction);
    expect(await lastBatch(project)).toMatchObject({ outcome: "undone", first: D1, last: D1 });
    expect(await sums(project)).toEqual({ [D1]: "3.00", [D2]: "4.00" });
    expect(await refusal(project, 1, "undo", correction)).toContain(`batch ${undone} has already undone it`);

    expect(await load(project, day(D1, "c,50.0", "b,2"))).toBe(undone);
    renameSync(project.path(`in/${D1}.csv`), project.path("in/20261228.csv"));
    expect(await load(project)).toBe(undone);
    expect(await stateOf(project, "undone")).toMatchObject({ first: D1, rows: 2 });

    await undo(project, undone);
    await load(project);
    expect(await sums(project)).toEqual({ [D1]: "52.00", [D2]: "4.00" });
    expect(await stateOf(project, "undone")).toBeUndefined();
  });

  test("ends when the feed gives something else, or on --accept", async ({ project }) => {
    await undo(project, (await correct(project)).correction);
    await undo(project, await load(project, day(D1, "a,7")));
    expect((await sums(project))[D1]).toBe("3.00");
    await load(project, {}, "--accept");
    expect((await sums(project))[D1]).toBe("7.00");
    expect(await stateOf(project, "undone")).toBeUndefined();
  });

  test("steps back through later batches, as far as withdrawing the date", async ({ project }) => {
    const { first, correction } = await correct(project);
    expect(await refusal(project, 1, "undo", first)).toContain(`batch ${correction} has changed ${D1} since`);
    await undo(project, correction);
    const withdrawal = await undo(project, first);
    expect(await sums(project)).toEqual({ [D2]: "4.00" });
    await load(project, day(D1, "c,50", "b,2"));
    expect(await sums(project)).toEqual({ [D2]: "4.00" });
    await undo(project, withdrawal);
    expect(await sums(project)).toEqual({ [D1]: "3.00", [D2]: "4.00" });
  });

  test("a withdrawn date does not return with half of its rows", async ({ project }) => {
    const files = { [`a/${D1}.csv`]: "id,amount\na,1\n", [`b/${D1}.csv`]: "id,amount\nb,2\n" };
    const feeds = 'a: {files: "a/{date}.csv"}, b: {files: "b/{date}.csv"}';
    await undo(project, await load(project, { ...book({ feeds }), ...files }));
    await load(project, { [`a/${D1}.csv`]: "id,amount\na,10\n" });
    expect(await sums(project)).toEqual({});
    expect((await stateOf(project, "waiting"))?.detail).toContain(`took out the rows of b/${D1}.csv`);
    await load(project, {}, "--accept");
    expect(await sums(project)).toEqual({ [D1]: "12.00" });
  });

  test("carried dates follow the date that they came from", async ({ project }) => {
    const [FRIDAY, SATURDAY] = ["2026-12-18", "2026-12-19"];
    const feeds = 'a: {files: "a/{date}.csv", days: [mon, tue, wed, thu, fri]}, b: {files: "b/{date}.csv"}';
    const file = (feed: string, date: string, amount: string) => ({
      [`${feed}/${date}.csv`]: `id,amount\n${feed},${amount}\n`,
    });
    await load(project, { ...book({ feeds }), ...file("a", FRIDAY, "10"), ...file("b", FRIDAY, "1") });
    await load(project, file("b", SATURDAY, "2"));
    expect(await marks(project)).toEqual({ [SATURDAY]: { carried: { a: FRIDAY } } });
    expect(await load(project, file("a", FRIDAY, "20"))).toBe("4");
    expect(await refusal(project, 1, "undo", "4")).toContain("only carried rows forward");

    const undone = await undo(project, "3");
    expect(await sums(project)).toEqual({ [FRIDAY]: "11.00", [SATURDAY]: "12.00" });
    expect(await load(project, file("a", FRIDAY, "20.0"))).toBe(undone);
    const withdrawal = await undo(project, "1");
    await load(project, file("a", FRIDAY, "20.00"));
    expect(await sums(project)).toEqual({});
    await undo(project, withdrawal);
    expect(await sums(project)).toEqual({ [FRIDAY]: "11.00", [SATURDAY]: "12.00" });
    await load(project, {}, "--accept");
    expect(await sums(project)).toEqual({ [FRIDAY]: "21.00", [SATURDAY]: "22.00" });
  });

  test("a database's undone rows stay out until they change", async ({ project }) => {
    const change = (sql: string) => project.sqlite("bank.db", sql);
    change(`CREATE TABLE t (as_of TEXT, id TEXT, amount INTEGER); INSERT INTO t VALUES ('${D1}', 'a', 1)`);
    project.write(book({ feeds: "all: {source: bank, table: t}", more: `start: ${D1}` }));
    project.editModel((model) => `sources: {bank: "sqlite:bank.db"}\n${model}`);
    const refresh = (...flags: string[]) => load(project, {}, "--today", D2, ...flags);
    const first = await refresh();
    change("UPDATE t SET amount = 2");
    const undone = await undo(project, await refresh());
    expect(await refresh()).toBe(undone);
    expect(await stateOf(project, "undone")).toMatchObject({ first: D1 });
    await undo(project, first);
    await refresh();
    expect(await sums(project)).toEqual({});
    await refresh("--accept");
    expect(await sums(project)).toEqual({ [D1]: "2.00" });
  });

  test("refuses what it cannot do, and an expired version leaves the disk", async ({ project }) => {
    const { correction } = await correct(project);
    expect(await refusal(project, 2, "undo", "99")).toContain("there is no batch 99");
    expect(await refusal(project, 2, "undo", "last")).toContain("not the number of a batch");
    project.write(day(D3, "a,x"));
    await refuse(project);
    const failed = JSON.stringify((await lastBatch(project)).batch);
    expect(await refusal(project, 1, "undo", failed)).toContain("published no change of rows (failed)");
    expect(martFiles(project)).toHaveLength(3);
    project.write(book({ more: "undo_for: 0 days" }));
    expect(await refusal(project, 1, "undo", correction)).toContain("has expired");
    expect(martFiles(project)).toHaveLength(2);
    project.write(book({ more: "undo_for: soon" }));
    expect(await refusal(project, 2, "status")).toContain('line 9: "undo_for" takes 0 to 3660 days');
  });

  test("a version is kept for 30 days", async ({ project }) => {
    const refreshIn = (days: number) =>
      execFileSync("faketime", ["-f", `+${String(days)}d`, binary, "-C", project.folder, "refresh"], {
        env: { ...process.env, ASAN_OPTIONS: "verify_asan_link_order=0" },
        timeout: 30_000,
      });
    await correct(project);
    refreshIn(29);
    expect(martFiles(project)).toHaveLength(3);
    refreshIn(31);
    expect(martFiles(project)).toHaveLength(2);
    expect(await marks(project)).toEqual({ [D1]: RESTATED });
  });

  test("brings back the lookup values that --restate replaced", async ({ project }) => {
    const more = "lookups: {places: {files: places.csv, on: id, take: [region]}}";
    const model = book({ columns: "region: text", more });
    await load(project, { ...model, ...day(D1, "a,1"), "places.csv": "id,region\na,North\nb,East\n" });
    const batch = await load(project, { "places.csv": "id,region\na,South\nb,West\n" }, "--restate");
    expect(readdirSync(project.path(".daybook/lookups/book"))).toHaveLength(2);
    await undo(project, batch);
    await load(project, day(D1, "a,1", "b,1"));
    expect(await list(project, "region")).toEqual([["North"], ["East"]]);
  });

  test("a new column restates nothing, and lets no undone rows in", async ({ project }) => {
    const file = (amount: string) => ({ [`in/${D1}.csv`]: `id,amount,note\na,${amount},x\n` });
    await load(project, { ...book(), ...file("1"), [`in/${D2}.csv`]: "id,amount,note\na,4,y\n" });
    await undo(project, await load(project, file("2")));
    project.write(book({ columns: "note: text" }));
    expect(await refusal(project, 1, "undo", "2")).toContain("run `daybook refresh` first");
    const rebuilt = await load(project);
    expect(await list(project, "amount", "note")).toEqual([
      ["1.00", null],
      ["4.00", "y"],
    ]);
    expect(await marks(project)).toEqual({ [D1]: RESTATED });
    expect(martFiles(project).filter((name) => name.startsWith(D2))).toHaveLength(1);
    expect(await refusal(project, 1, "undo", rebuilt)).toContain("no change of rows (rebuilt)");
    await load(project, file("3"));
    expect((await sums(project))[D1]).toBe("3.00");
  });

  test("events whose move was undone never count twice", async ({ project }) => {
    await load(project, { ...book(ONE_FILE), ...events(`${D1},a,1`, `${D2},b,2`, `${D3},c,4`) });
    const moved = [`${D1},a,1`, `${D3},b,2`, `${D3},c,4`];
    await undo(project, await load(project, events(...moved), "--accept"));
    project.write(events(...moved, `${D3},d,8`));
    expect(await refuse(project)).toContain(`${D3} is held: rows have moved between it and ${D2}`);
    expect(await sums(project)).toEqual({ [D1]: "1.00", [D2]: "2.00", [D3]: "4.00" });
    await load(project, {}, "--accept");
    expect(await sums(project)).toEqual({ [D1]: "1.00", [D3]: "14.00" });
  });
});

test.describe("close", () => {
  test("holds corrections, new dates and undos until they are accepted", async ({ project }) => {
    const { correction } = await correct(project);
    await project.succeed(["close", "book", "--through", D2]);
    expect(await lastBatch(project)).toMatchObject({ outcome: "closed", first: D1, last: D2 });
    expect(await stateOf(project, "closed")).toMatchObject({ last: D2, dates: 2 });
    expect(await refusal(project, 1, "undo", correction)).toContain(`${D1} is closed`);
    await undo(project, correction, "--accept");

    project.write({ ...day("2026-12-27", "a,9"), ...day(D2, "a,5"), ...day(D3, "a,6") });
    const told = await refuse(project);
    expect(told).toContain("2026-12-27 is held");
    expect(told).toContain(`closed through ${D2}, and this would change the date (rows: 0 added, 1 changed`);
    expect(await sums(project)).toEqual({ [D1]: "3.00", [D2]: "4.00", [D3]: "6.00" });
    await load(project, {}, "--accept", "--from", D2);
    expect(await sums(project)).toEqual({ [D1]: "3.00", [D2]: "5.00", [D3]: "6.00" });
  });

  test("lets the model change, but holds --restate", async ({ project }) => {
    const lookup = "lookups: {places: {files: places.csv, on: id, take: [region]}}";
    const files = { [`in/${D1}.csv`]: "id,amount,note\na,1,x\n", "places.csv": "id,region\na,North\n" };
    await load(project, { ...book(), ...files });
    await project.succeed(["close", "book", "--through", D1]);
    await load(project, book({ columns: "region: text, note: text", more: lookup }));
    expect(await marks(project)).toBeUndefined();

    project.write({ "places.csv": "id,region\na,South\n" });
    project.editModel((model) => `${model}    derived: {twice: {type: integer, sql: amount * 2}}\n`);
    expect(await refusal(project, 1, "refresh", "--restate")).toContain("--accept --restate");
    expect(await list(project, "region", "note", "twice")).toEqual([["North", "x", 2]]);
    await load(project, {}, "--accept", "--restate");
    expect(await list(project, "region")).toEqual([["South"]]);
  });

  test("moves back or lifts only when told to", async ({ project }) => {
    await correct(project);
    const close = (...flags: string[]) => ["close", "book", ...flags];
    await project.succeed(close("--through", D2));
    expect(await refusal(project, 2, ...close("--through", D1))).toContain("--reopen");
    expect(await refusal(project, 2, ...close("--reopen"))).toContain("--through or --lift");
    expect(await refusal(project, 2, ...close("--through", "2962-12-29"))).toContain("has not come yet");
    await project.succeed(close("--through", D1, "--reopen"));
    expect(await lastBatch(project)).toMatchObject({ outcome: "reopened", first: D2, last: D2 });
    await load(project, day(D2, "a,5"));
    await project.succeed(close("--lift"));
    await load(project, day(D1, "a,6"));
    expect(await stateOf(project, "closed")).toBeUndefined();
  });

  for (const key of ["id", ""]) {
    test(`holds both halves of a move of events, ${key ? "with" : "without"} a key`, async ({ project }) => {
      const before = { ...day(D1, "a,1", "b,2"), ...day(D2, "c,4", "d,8") };
      await load(project, { ...book({ kind: "events", key }), ...before });
      await project.succeed(["close", "book", "--through", D1]);
      project.write({ ...day(D1, "a,1"), ...day(D2, "b,2", "c,4", "d,8"), ...day(D3, "e,16") });
      await refuse(project);
      expect(await sums(project)).toEqual({ [D1]: "3.00", [D2]: "12.00", [D3]: "16.00" });
      project.write({ ...day(D1, "a,1", "b,2", "c,4"), ...day(D2, "d,8") });
      await refuse(project);
      expect(await sums(project)).toEqual({ [D1]: "3.00", [D2]: "12.00", [D3]: "16.00" });
      await load(project, {}, "--accept");
      expect(await sums(project)).toEqual({ [D1]: "7.00", [D2]: "8.00", [D3]: "16.00" });
    });
  }
});

for (const [key, told] of [
  ["id", "rows: 2 added, 2 changed, 1 removed"],
  ["", "rows: 4 added, 0 changed, 3 removed"],
] as const) {
  test(`the log counts a correction's rows ${key ? "by key" : "whole"}`, async ({ project }) => {
    await load(project, { ...book({ kind: "events", key }), ...day(D1, "a,1", "b,2", "c,3", "d,4") });
    await load(project, day(D1, "a,2", "b,1", "d,4", "e,1", "f,2"));
    expect((await lastBatch(project)).detail).toContain(told);
  });
}

test("marks name only the dates used, in replies, notes and exports", async ({ project }) => {
  await load(project, { ...book(), ...day(D1, "a,1"), ...day(D2, "a,4") });
  const headers = await addUserWithToken(project, "ada", "--role admin");
  const server = await project.serve();
  const post = (route: string, body: object) => call(server, `POST /api/v1/${route}`, headers, body);
  const marksIn = async (route: string, body: object) =>
    ((await post(route, body)).json() as { marks?: object }).marks;
  const query = { measures: ["amount"], where: { as_of: D1 } };
  const pivot = { rows: sideOf(["id"]), values: [{ measure: "amount", show: "change", since: D1 }] };
  expect([await marksIn("query", query), await marksIn("pivot", pivot)]).toEqual([undefined, undefined]);

  await load(project, day(D1, "a,2"));
  const expected = { [D1]: RESTATED };
  for (const turn of ["fresh", "cached"]) {
    expect(await marksIn("query", query), turn).toEqual(expected);
    expect(await marksIn("pivot", pivot), turn).toEqual(expected);
  }
  expect(await marksIn("query", { measures: ["amount@-1d"] })).toEqual(expected);
  expect(await marksIn("query", { measures: ["amount"] })).toBeUndefined();
  expect((await call(server, "GET /api/v1/model", headers)).json()).toMatchObject({
    cubes: [{ marks: expected }],
  });

  const csv = await post("export", query);
  expect([csv.headers["daybook-restated"], csv.text]).toEqual(["1", "amount\n2.00\n"]);
  const asked = ["query", JSON.stringify(query)];
  expect((await project.succeed(asked)).stderr).toContain(`note: ${D1} was restated on`);
  await project.succeed([...asked, "--format", "xlsx", "--output", "out.xlsx"]);
  expect(JSON.stringify(readWorkbook(project.path("out.xlsx")))).toContain(`${D1} was restated on`);
});

test("an undo rebuilds the loan reports, which tell of it", async ({ project }) => {
  const more = `bands: {bucket: {of: dpd, from: [0, 1]}}
    loans: {borrower: id, dpd: dpd, balance: amount, bucket: bucket, opened: opened, manager: manager}`;
  const file = (date: string, dpd: string) => ({
    [`in/${date}.csv`]: `id,amount,opened,manager,dpd\na,5,${D1},M,${dpd}\n`,
  });
  const model = book({ columns: "dpd: integer, opened: date, manager: text", more });
  await load(project, { ...model, ...file(D1, "0"), ...file(D2, "0"), ...file(D3, "0") });
  const ask = (...args: string[]) => project.json<{ tables: object; marks?: object }>(["report", ...args]);
  const { tables } = await ask("contract", "book", "a");
  const batch = await load(project, file(D2, "1"));
  expect((await ask("contract", "book", "a")).tables).not.toEqual(tables);
  await undo(project, batch);
  expect(await ask("contract", "book", "a")).toMatchObject({ tables, marks: { [D2]: RESTATED } });
  expect((await ask("bridge", "book", "--from", D2)).marks).toEqual({ [D2]: RESTATED });
  expect((await ask("bridge", "book", "--from", D1)).marks).toBeUndefined();
  expect((await ask("managers", "book")).marks).toEqual({ [D2]: RESTATED });
  expect((await ask("worklist", "book", "--from", D1)).marks).toEqual({ [D2]: RESTATED });
});
