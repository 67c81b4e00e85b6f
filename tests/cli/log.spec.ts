/** The batch log: what it records of each job, its filters, `retry`, and the routes that start those jobs. */
import { renameSync } from "node:fs";
import { addUserWithToken } from "../support/accounts.js";
import { recordsOf } from "../support/daybook.js";
import { watch } from "../support/faults/faults.js";
import { send } from "../support/http.js";
import { expect, test } from "../support/index.js";
import type { Project, Reply } from "../support/index.js";
import { contracts, report, stateOf } from "./loading.js";
import { soon, writeBook } from "./nights.js";
import { ask, audited } from "./serving.js";

const TODAY = ["--today", "2020-04-02"];
const DAYS = ["2020-01-10", "2020-01-20", "2020-02-10", "2020-04-01"];

const log = (project: Project, ...flags: string[]) => project.records(["log", ...flags]);
const lastBatch = async (project: Project) => (await log(project, "-n", "1"))[0] ?? {};

/** The days have 1, 2, 3 and 4 events. */
async function loadEvents(project: Project): Promise<void> {
  writeBook(project, { kind: "events", key: "", more: "keep: {daily: 1 month, history: old/}" });
  DAYS.forEach((day, i) => project.write({ [`in/${day}.csv`]: contracts(i + 1) }));
  await project.succeed(["refresh"]);
}

test("each job is logged with every field, is found by any of them, and shows in `status`", async ({
  project,
}) => {
  await loadEvents(project);
  await project.succeed(["archive", ...TODAY]);
  await project.succeed([
    "restore",
    "book",
    "--from",
    "2020-02-10",
    "--to",
    "2020-02-10",
    "--days",
    "3",
    ...TODAY,
  ]);
  const csv = (await project.succeed(["log", "--format", "csv"])).stdout;
  expect(csv.split(/\r?\n/)[0]).toBe(
    "batch,time,cube,outcome,first,last,rows,seconds,detail,job,source_store,source_table,target_store,target_table," +
      "started,finished,granularity,operation,completed,error,retries",
  );
  expect((await project.succeed(["log"])).stdout).toMatch(
    /^ *batch +time +cube +outcome +first +last +rows +seconds +detail\n/,
  );
  const all = await log(project);
  const firstOf = (job: string) => all.find((batch) => batch.job === job) ?? {};
  const january = {
    first: "2020-01-10",
    last: "2020-01-20",
    rows: 3,
    granularity: "day",
    operation: "insert",
  };
  const history = expect.stringContaining("old/book");
  expect(firstOf("load")).toMatchObject({
    ...january,
    source_store: "feed",
    source_table: "all",
    target_store: "mart",
    target_table: "book",
  });
  expect(firstOf("archive")).toMatchObject({
    ...january,
    source_store: "mart",
    target_store: "history",
    target_table: history,
  });
  expect(firstOf("summary")).toMatchObject({ outcome: "summarised", granularity: "month" });
  expect(firstOf("restore")).toMatchObject({ source_store: "history", target_store: "mart", rows: 3 });
  for (const batch of all)
    expect(batch).toMatchObject({ completed: true, error: null, retries: 0, finished: batch.time });

  const found = async (...flags: string[]) =>
    (await log(project, ...flags)).map(({ job, first }) => `${job as string} ${first as string}`);
  const time = firstOf("load").time as string;
  expect(await found("book", "--job", "archive", "--from", "2020-01-21")).toEqual(["archive 2020-02-10"]);
  expect(await found("--outcome", "loaded", "--to", "2020-01-10", "--completed")).toEqual([
    "load 2020-01-10",
  ]);
  expect(await found("--text", "OLD/BOOK", "--date", "2020-02-10")).toEqual([
    "archive 2020-02-10",
    "restore 2020-02-10",
  ]);
  expect(await found("--since", time.slice(0, 16), "--until", "9999-12-31")).toHaveLength(all.length);
  expect(await found("--until", time.slice(0, 10))).toContain("load 2020-01-10");
  for (const flags of [["--incomplete"], ["--until", "2020-04-02"], ["--since", "9999-01-01 00:00"]])
    expect(await found(...flags)).toEqual([]);
  expect(await project.fail(["log", "--job", "archiv"])).toContain('did you mean "archive"?');
  expect(await project.fail(["log", "--since", "2020-01-01 25:00"])).toContain('"since" is not a date');

  expect(await project.fail(["undo", String(firstOf("archive").batch)])).toContain(
    "`daybook restore CUBE --from",
  );
  expect(await project.fail(["undo", String(firstOf("restore").batch)])).toContain("--release");
  expect(await project.fail(["retry", String(firstOf("archive").batch)])).toContain("it has completed");
  expect(await project.fail(["retry", "999"])).toContain("there is no batch 999");

  expect(await report(project, "status")).toMatchObject([
    { state: "loaded", first: "2020-02-10", dates: 2, rows: 7 },
    {
      state: "archived",
      first: "2020-01-10",
      last: "2020-02-10",
      dates: 3,
      rows: 6,
      detail: expect.stringMatching(/kB in .*old\/book/),
    },
    {
      state: "summarised",
      first: "2020-01-01",
      last: "2020-02-29",
      detail: expect.stringContaining("2 months"),
    },
    {
      state: "restored",
      first: "2020-02-10",
      rows: 3,
      detail: expect.stringContaining("through 2020-04-05"),
    },
  ]);
  const counts =
    "SELECT (SELECT count(*) FROM book), (SELECT count(*) FROM Book_History), count(*) FROM book_both";
  expect((await project.json(["sql", counts])).rows).toEqual([[7, 6, 10]]);
  renameSync(project.path("old"), project.path("gone"));
  expect((await project.json(["sql", "SELECT count(*) FROM book"])).rows).toEqual([[7]]);
  expect(await project.fail(["sql", "FROM book_both"])).toContain("cannot reach the history store");
});

test("a load that failed is run again, and each attempt is counted until one completes", async ({
  project,
}) => {
  writeBook(project, {});
  project.write({ "in/2020-01-10.csv": "id,amount\na,much\n" });
  await project.fail(["refresh"]);
  project.write({ "in/2020-01-11.csv": contracts(1) });
  await project.fail(["retry", "1"]);
  project.write({ "in/2020-01-10.csv": contracts(1) });
  await project.succeed(["retry", "2"]);
  project.write({ "in/2020-01-10.csv": contracts(1, 2) });
  await project.succeed(["refresh", "--to", "2020-01-10"]);
  await project.succeed(["undo", "4"]);
  const failed = { outcome: "failed", completed: false, error: expect.stringContaining('"much"') };
  expect(await log(project)).toMatchObject([
    { ...failed, retries: 0 },
    { ...failed, retries: 1 },
    { outcome: "loaded", last: "2020-01-10", completed: true, retries: 2 },
    { outcome: "replaced", operation: "update", retries: 0 },
    { job: "undo", source_store: "mart" },
  ]);
});

test("an archive shows as running, then as cancelled or interrupted, and `retry` finishes it", async ({
  project,
}) => {
  await loadEvents(project);
  let seen: unknown[] = [];
  await watch(project, ["archive", ...TODAY], async ({ path }) => {
    if (seen.length || !path.startsWith("old/book/2020")) return undefined;
    const batch = await lastBatch(project);
    seen = [batch, await stateOf(project, "archiving"), await project.fail(["retry", String(batch.batch)])];
    await project.succeed(["cancel"]);
    return undefined;
  });
  expect(seen).toMatchObject([
    { job: "archive", outcome: "running", completed: false, finished: null },
    { detail: expect.stringContaining("archiving 2020-01") },
    expect.stringContaining("still running"),
  ]);
  const cancelled = await lastBatch(project);
  expect(cancelled).toMatchObject({ job: "archive", outcome: "cancelled" });

  await watch(project, ["retry", JSON.stringify(cancelled.batch)], ({ call, path }) =>
    call === "write" && path.startsWith("old/book/2020") ? "kill" : undefined,
  );
  const [killed] = await log(project, "--outcome", "interrupted");
  expect(killed).toMatchObject({ job: "archive", retries: 1, seconds: null });
  const id = JSON.stringify(killed?.batch);
  expect((await stateOf(project, "interrupted"))?.detail).toContain(`daybook retry ${id}`);
  await project.succeed(["retry", id]);
  expect(await log(project, "--outcome", "archived")).toMatchObject([
    { first: "2020-01-10", retries: 2 },
    { first: "2020-02-10", retries: 0 },
  ]);
  expect((await report(project, "status")).map(({ state }) => state)).toEqual([
    "loaded",
    "archived",
    "summarised",
  ]);
});

test("an administrator archives, restores, retries and releases over HTTP", async ({ project }) => {
  await loadEvents(project);
  project.editModel((model) => `${model}roles: {clerk: {book: {}}}\n`);
  const [admin, clerk] = [
    await addUserWithToken(project, "ann", "--role admin"),
    await addUserWithToken(project, "bo", "--role clerk"),
  ];
  const api = `${(await project.serve()).origin}/api/v1`;
  const read = async (path: string) => recordsOf((await ask(api + path, admin)) as unknown as Reply);
  const stores = async () =>
    (await read("/dates")).map(({ rows, store, held_until }) => [rows, store, held_until !== null]);
  const lastRun = async (job: string) =>
    (
      (await ask(`${api}/jobs`, admin)).cubes as Record<string, { number: number; outcome: string } | null>[]
    )[0]?.[job];
  const start = async (job: string, method: string, path: string, body?: object) => {
    const before = (await lastRun(job))?.number;
    const request = { method, body: body && JSON.stringify(body) };
    expect((await send(api + path, { ...request, headers: clerk })).status).toBe(403);
    await soon(async () => (await send(api + path, { ...request, headers: admin })).status).toBe(202);
    await soon(async () => (await lastRun(job))?.number).not.toBe(before);
    return (await lastRun(job))?.outcome;
  };
  const loaded = await ask(`${api}/freshness`, admin);

  expect(await start("last_archive", "POST", "/archives", { cube: "book" })).toBe("done");
  const archived = [1, 2, 3, 4].map((rows) => [rows, "history", false]);
  expect(await stores()).toEqual(archived);
  expect((await ask(`${api}/freshness`, admin)).cubes).toEqual(loaded.cubes);
  expect((await send(`${api}/../../metrics`, { headers: admin })).text).toContain(
    'daybook_archived_dates{cube="book"} 4\n',
  );
  const oneDay = JSON.stringify({ measures: ["n"], where: { as_of: "2020-01-10" } });
  expect(await ask(`${api}/query`, clerk, oneDay)).toMatchObject({ status: 409, error: { archived: true } });

  const range = { cube: "book", from: "2020-01-01", to: "2020-02-29", days: 2 };
  for (const wrong of [
    { to: "2019-01-01" },
    { from: "2020-02-11" },
    { from: "--release" },
    { days: -1 },
    { cube: "other" },
  ])
    expect((await ask(`${api}/restores`, admin, JSON.stringify({ ...range, ...wrong }))).status).toBe(400);
  renameSync(project.path("old"), project.path("gone"));
  expect(await start("last_restore", "POST", "/restores", range)).toBe("failed");
  const [failed] = await read("/batches?job=restore&completed=false&to=2020-01-10");
  expect(failed).toMatchObject({
    last: "2020-01-20",
    error: expect.stringContaining("cannot reach the history store"),
  });
  renameSync(project.path("gone"), project.path("old"));
  expect(await start("last_restore", "POST", `/batches/${JSON.stringify(failed?.batch)}/retry`)).toBe("done");
  expect(await stores()).toEqual([...[1, 2, 3].map((rows) => [rows, "both", true]), archived[3]]);
  expect(await read("/batches?outcome=restored")).toMatchObject([{ retries: 0 }, { retries: 1 }]);
  expect((await ask(`${api}/query`, clerk, oneDay)).rows).toEqual([[1]]);

  expect(await start("last_restore", "DELETE", "/restores?cube=book")).toBe("done");
  expect(await stores()).toEqual(archived);
  for (const action of ["archive_started", "restore_started", "batch_retried", "restore_released"])
    expect(await audited(project, action)).toMatchObject([{ user: "ann" }]);
});
