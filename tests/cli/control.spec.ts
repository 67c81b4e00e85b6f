import { existsSync } from "node:fs";
import { addUserWithToken } from "../support/accounts.js";
import { expect, test } from "../support/databases.js";
import { launch } from "../support/daybook.js";
import type { Project } from "../support/index.js";
import { childOf, openFilesOf } from "../support/processes.js";
import { contracts, report, stateOf, sums } from "./loading.js";
import { daysAgo, ENDLESS_FEED, runsIn, soon, writeBook } from "./nights.js";
import { ask, audited } from "./serving.js";

const YESTERDAY = daysAgo(1);
const SCHEDULE = 'schedule: {at: "03:00", poll: 1 second, retry_after: 1 second}';
const started: ReturnType<typeof launch>[] = [];

test.beforeEach(({ project }) => project.write({ [`in/${YESTERDAY}.csv`]: contracts(3) }));
test.afterEach(() => {
  for (const { child } of started.splice(0)) child.kill("SIGKILL");
});

function begin(project: Project, ...args: string[]) {
  const job = launch(project.folder, args);
  started.push(job);
  return job;
}

const untilReading = (project: Project) =>
  soon(async () => (await stateOf(project, "refreshing"))?.detail).toContain("reading");

test("`cancel` stops a job inside DuckDB, while another process watches it", async ({ project }) => {
  writeBook(project, { feeds: ENDLESS_FEED });
  expect((await project.succeed(["cancel"])).stdout).toBe("nothing is running\n");
  const job = begin(project, "refresh");
  await untilReading(project);
  const watcher = begin(project, "status", "--watch");
  await soon(() => watcher.output.stdout).toContain(`book: 0% reading in/${YESTERDAY}.csv\n`);

  expect((await project.succeed(["cancel", "book"])).stdout).toBe("book: cancelled\n");
  expect(await stateOf(project, "refreshing")).toBeUndefined();
  expect(await job.ended).toMatchObject({ code: 1, stderr: expect.stringContaining("error: cancelled") });
  expect(await watcher.ended).toMatchObject({ code: 0, stdout: expect.stringMatching(/book +empty/) });
  expect(await report(project, "log")).toMatchObject([
    { outcome: "cancelled", detail: `stopped while reading in/${YESTERDAY}.csv` },
  ]);
});

test("one job writes a cube, and however it ends, the next one runs and clears up", async ({ project }) => {
  writeBook(project, { feeds: ENDLESS_FEED });
  for (const signal of ["SIGINT", "SIGTERM", "SIGKILL"] as const) {
    const job = begin(project, "refresh");
    await untilReading(project);
    expect((await project.run(["refresh"])).stderr).toContain("another job on book is running");
    job.child.kill(signal);
    await job.ended;
  }
  expect((await project.succeed(["cancel"])).stdout).toBe("nothing is running\n");
  project.write({ ".daybook/staging/book/litter": "" });
  writeBook(project, {});
  await project.succeed(["refresh"]);
  expect((await report(project, "log")).map(({ outcome }) => outcome)).toEqual([
    "cancelled",
    "cancelled",
    "loaded",
  ]);
  expect(existsSync(project.path(".daybook/staging/book/litter"))).toBe(false);
});

test("a server's job has no sockets and dies with it; a crash is retried and a cancel is not", async ({
  project,
}) => {
  writeBook(project, { feeds: ENDLESS_FEED, more: SCHEDULE });
  const killed = await project.serve();
  await untilReading(project);
  expect(openFilesOf(childOf(killed.pid)).filter((file) => file.startsWith("socket:"))).toEqual([]);
  process.kill(killed.pid, "SIGKILL");
  await soon(() => stateOf(project, "refreshing")).toBeUndefined();

  const stopped = await project.serve();
  await untilReading(project);
  await stopped.stop();
  expect(await stateOf(project, "refreshing")).toBeUndefined();

  const server = await project.serve();
  await untilReading(project);
  process.kill(childOf(server.pid), "SIGKILL");
  await soon(() => runsIn(server)).toContain("(retry) started");
  expect(server.output.stderr).toContain("(scheduled) failed: the refresh was killed by signal 9");
  await untilReading(project);
  await project.succeed(["cancel"]);
  await soon(() => runsIn(server)).toContain("(retry) cancelled");
  await soon(async () => (await stateOf(project, "scheduled"))?.detail).toContain(
    `next run at ${daysAgo(-1)} 03:00`,
  );
});

test("only an administrator, as themselves, starts and cancels a refresh, and it is audited", async ({
  project,
}) => {
  writeBook(project, { feeds: ENDLESS_FEED }, "roles: {reader: {book: {}}}");
  const [ann, bo] = [
    await addUserWithToken(project, "ann", "--role admin"),
    await addUserWithToken(project, "bo", "--role reader"),
  ];
  const jobs = `${(await project.serve()).origin}/api/v1/jobs`;
  for (const who of [bo, { ...ann, "daybook-as": "ann" }])
    for (const url of [jobs, `${jobs}/cancel`]) expect((await ask(url, who, "{}")).status).toBe(403);
  const wrong = [
    { cube: "--restate" },
    { from: "soon" },
    { from: YESTERDAY, to: daysAgo(2) },
    { restate: true },
  ];
  for (const body of wrong) expect((await ask(jobs, ann, JSON.stringify(body))).status).toBe(400);

  expect(await ask(jobs, ann, "{}")).toEqual({ status: 202, cubes: ["book"] });
  await untilReading(project);
  expect((await ask(jobs, ann, "{}")).status).toBe(409);
  expect(await ask(`${jobs}/cancel`, ann, "{}")).toEqual({ status: 200, cubes: ["book"] });
  expect(await ask(jobs, ann)).toMatchObject({
    jobs: [],
    cubes: [{ next: null, last: { outcome: "cancelled" } }],
  });

  writeBook(project, {}, "roles: {reader: {book: {}}}");
  project.write({ [`in/${daysAgo(2)}.csv`]: contracts(1) });
  await ask(jobs, ann, JSON.stringify({ cube: "book", from: YESTERDAY }));
  await soon(() => ask(jobs, ann)).toMatchObject({ cubes: [{ last: { outcome: "done" } }] });
  expect(await sums(project)).toEqual({ [YESTERDAY]: "3.00" });
  expect((await audited(project, "refresh_started"))[0]).toEqual({
    user: "ann",
    detail: { from: YESTERDAY, accept: false },
  });
  expect(await audited(project, "refresh_cancelled")).toMatchObject([{ user: "ann" }]);
});

const fromDatabase = (feed: string) => ({
  feeds: `all: {source: dwh, ${feed}}`,
  more: `start: ${YESTERDAY}`,
});

test("`cancel` also ends the query in the source", async ({ project, newDatabase }) => {
  const database = await newDatabase("postgres");
  await database.run(`CREATE TABLE book AS SELECT DATE '${YESTERDAY}' AS as_of, 'a' AS id, 1 AS amount`);
  const sql = "SELECT book.* FROM book, pg_sleep(600) WHERE as_of = :date";
  writeBook(project, fromDatabase(`sql: "${sql}"`), `sources: {dwh: "${database.url}"}`);
  const sleepers = () =>
    database.value(
      "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()",
    );
  begin(project, "refresh");
  await soon(sleepers).not.toBe("0");
  expect((await project.succeed(["cancel"])).stdout).toBe("book: cancelled\n");
  await soon(sleepers).toBe("0");
});

test("a watcher sees a fetch's rows, rate and time left", async ({ project, newDatabase, newProxy }) => {
  const database = await newDatabase("postgres");
  await database.run(`CREATE TABLE book AS SELECT DATE '${YESTERDAY}' AS as_of, n AS id, 1 AS amount
    FROM generate_series(1, 300000) n; ALTER TABLE book ADD PRIMARY KEY (id); ANALYZE book`);
  const proxy = await newProxy(database);
  proxy.totalRate = 1_500_000;
  writeBook(project, fromDatabase("table: book"), `sources: {dwh: "${proxy.url}"}`);
  begin(project, "refresh");
  await soon(() => stateOf(project, "refreshing")).toBeDefined();
  const watcher = begin(project, "status", "--watch");
  await soon(() => watcher.output.stdout).toMatch(/\d+ of about \d+ rows, \d+ rows\/s, \d+ s left/);
});
