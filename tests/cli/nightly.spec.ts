import { setTimeout } from "node:timers/promises";
import { existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { addUserWithToken } from "../support/accounts.js";
import { send } from "../support/http.js";
import { expect } from "../support/index.js";
import type { Project } from "../support/index.js";
import { contracts, report, stateOf, sums } from "./loading.js";
import { daysAgo, runsIn, soon, timeIn, writeBook } from "./nights.js";
import { SECRET, test } from "./webhook.js";

const [OLDER, YESTERDAY] = [daysAgo(2), daysAgo(1)];
const fileOf = (date: string) => `in/${date}.csv`;
const QUICK = 'at: "03:00", poll: 1 second, retry_after: 1 second, retries: 1';

/** So that no poll meets the file half written. */
function deliverWhole(project: Project, date: string, content: string): void {
  project.write({ arriving: content });
  renameSync(project.path("arriving"), project.path(fileOf(date)));
}

test("one of two servers runs the schedule, follows the model, and is succeeded", async ({ project }) => {
  writeBook(project, { more: 'schedule: "03:00"' });
  project.write({ [fileOf(YESTERDAY)]: contracts(1) });
  const first = await project.serve();
  await soon(() => runsIn(first)).toEqual(["(scheduled) started", "(scheduled) done"]);
  expect((await stateOf(project, "scheduled"))?.detail).toContain(`next run at ${daysAgo(-1)} 03:00:00`);

  const second = await project.serve();
  project.write({ [fileOf(YESTERDAY)]: contracts(2) });
  writeBook(project, { more: `schedule: ["03:00", "${timeIn(2)}"]` });
  await soon(() => runsIn(first)).toHaveLength(4);
  expect(await sums(project)).toEqual({ [YESTERDAY]: "2.00" });

  await first.stop();
  await soon(() => second.output.stderr).toContain("this server runs the schedule");
  await second.stop();
  expect(runsIn(second)).toEqual([]);
  expect((await stateOf(project, "scheduled"))?.detail).toContain("once `daybook serve` is running");

  project.write({ [fileOf(YESTERDAY)]: contracts(3) });
  // The time that is missed must be later than the one that was served.
  await setTimeout(1000);
  writeBook(project, { more: `schedule: "${timeIn(0)}"` });
  await project.serve();
  await soon(async () => (await project.query({ measures: ["amount"] })).rows).toEqual([["3.00"]]);
  expect(await sums(project)).toEqual({ [YESTERDAY]: "3.00" });
});

test("a date that no feed delivered alerts once, and is polled for until it comes", async ({
  project,
  webhook,
}) => {
  writeBook(project, { more: `schedule: {${QUICK}}` }, webhook.yaml);
  project.write({ [fileOf(OLDER)]: contracts(1) });
  const headers = await addUserWithToken(project, "ann", "--role admin");
  webhook.status = 503;
  const server = await project.serve(["serve"], { env: webhook.env });
  await soon(async () => (await stateOf(project, "undelivered"))?.detail).toContain("status 503");
  expect(await stateOf(project, "overdue")).toMatchObject({ first: YESTERDAY, dates: 1 });
  const metrics = (await send(`${server.origin}/metrics`, { headers })).text;
  expect(metrics).toContain('daybook_overdue_dates{cube="book"} 1\n');
  expect(metrics).toMatch(/daybook_next_run_seconds\{cube="book"\} \d{10}\n/);

  webhook.status = 200;
  await soon(() => webhook.messages[0]?.text).toBe(
    `daybook\nbook overdue ${YESTERDAY}: nothing has come from all`,
  );
  deliverWhole(project, YESTERDAY, contracts(5));
  await soon(() => server.output.stderr).toContain("(poll) done: 1 date loaded; 5 rows");
  expect((await report(project, "status")).map(({ state }) => state)).toEqual(["loaded", "scheduled"]);
  expect(webhook.alerts()).toEqual([`overdue ${YESTERDAY}`]);
  expect(runsIn(server).length).toBeLessThanOrEqual(4);
  expect(server.output.stderr + readFileSync(project.path(".daybook/catalog.db"), "latin1")).not.toContain(
    SECRET,
  );
});

test("one archive follows the scheduled refresh and its retries, and its failure alerts once", async ({
  project,
  webhook,
}) => {
  const keep = "keep: {daily: 1 month, history: old/}";
  writeBook(project, { more: `${keep}\n    schedule: {${QUICK}, overdue_after: never}` }, webhook.yaml);
  for (const date of ["2020-01-10", "2020-01-15", "2020-01-20"])
    project.write({ [fileOf(date)]: contracts(1) });
  project.write({ [fileOf(YESTERDAY)]: "id,amount\na,much\n", old: "a file is in the way" });
  const server = await project.serve(["serve"], { env: webhook.env });
  const jobs = () =>
    [...server.output.stderr.matchAll(/(\w+) of book (\(\w+\) (?!started)\w+)/g)].map((match) =>
      match.slice(1).join(" "),
    );
  await soon(() => webhook.alerts()).toEqual([`failed ${YESTERDAY}`, "failed"]);
  expect(webhook.messages.at(-1)?.text).toContain("book failed: the archive failed: ");
  expect((await stateOf(project, "failed"))?.detail).toContain("the last archive failed: ");

  deliverWhole(project, YESTERDAY, contracts(1));
  await soon(jobs).toContain("refresh (poll) done");
  expect(jobs().filter((job) => !job.includes("poll"))).toEqual([
    "refresh (scheduled) failed",
    "refresh (retry) failed",
    "archive (scheduled) failed",
  ]);
  rmSync(project.path("old"));
  writeBook(
    project,
    { more: `${keep}\n    schedule: {at: "${timeIn(0)}", overdue_after: never}` },
    webhook.yaml,
  );
  await soon(jobs).toContain("archive (scheduled) done");
  expect((await report(project, "status")).map(({ state }) => state)).toEqual([
    "loaded",
    "archived",
    "scheduled",
  ]);
  // A poll may have been reading the file just as it was replaced.
  expect(webhook.messages.slice(2).filter(({ text }) => !text.includes("still being written"))).toEqual([]);
});

test("archived and purged dates are not overdue", async ({ project, webhook }) => {
  const feeds = `all: {files: "in/{date}.csv", until: ${daysAgo(98)}}`;
  for (const ago of [100, 99, 98]) project.write({ [fileOf(daysAgo(ago))]: contracts(1) });
  for (const [purge, states] of [
    ["", ["loaded", "archived"]],
    ["purge_after: 1 month", ["loaded", "purged"]],
  ] as const) {
    const more = `start: ${daysAgo(100)}\n    look_back: 110 days\n    keep: {daily: 1 month, history: old/, ${purge}}`;
    writeBook(project, { feeds, more }, webhook.yaml);
    for (const command of ["refresh", "archive", "refresh"])
      await project.succeed([command], { env: webhook.env });
    expect((await report(project, "status")).map(({ state }) => state)).toEqual(states);
  }
  expect(webhook.alerts()).toEqual([]);
});

test("a feed's day off is not overdue", async ({ project, webhook }) => {
  const feeds = `all: {files: "in/{date}.csv", holidays: [${OLDER}]}`;
  writeBook(project, { feeds }, webhook.yaml);
  project.write({ [fileOf(daysAgo(3))]: contracts(1) });
  await project.succeed(["refresh"], { env: webhook.env });
  expect(webhook.alerts()).toEqual([`overdue ${YESTERDAY}`]);
});

test("a day of events that came empty is not overdue", async ({ project, newDatabase, webhook }) => {
  const database = await newDatabase("sqlite");
  await database.run(
    `CREATE TABLE book (as_of date, id text, amount integer); INSERT INTO book VALUES ('${OLDER}', 'a', 1)`,
  );
  const feeds = 'all: {source: dwh, table: book, ready: "SELECT :date IS NOT NULL"}';
  writeBook(
    project,
    { kind: "events", feeds, more: `start: ${OLDER}` },
    `${webhook.yaml}sources: {dwh: "${database.url}"}`,
  );
  await project.succeed(["refresh"], { env: webhook.env });
  expect((await report(project, "status")).map(({ state }) => state)).toEqual(["loaded"]);
  expect(webhook.messages).toEqual([]);
});

test("a poll reads no file of a date that still lacks another", async ({ project }) => {
  writeBook(project, { feeds: 'all: {files: "in/{date}.csv"}, late: {files: "late/{date}.csv"}' });
  project.write({ [fileOf(YESTERDAY)]: "id,amount\na,unreadable\n" });
  expect((await project.succeed(["refresh", "--missing"])).stdout).toBe("book: 1 date waiting\n");
  expect((await stateOf(project, "waiting"))?.detail).toContain("waits for the feed late");
  project.write({ [fileOf(YESTERDAY)]: contracts(1), [`late/${YESTERDAY}.csv`]: "id,amount\nz,2\n" });
  await project.succeed(["refresh", "--missing"]);
  expect(await sums(project)).toEqual({ [YESTERDAY]: "3.00" });
});

test("from cron, each problem alerts once, and again only if it comes back", async ({ project, webhook }) => {
  const { env } = webhook;
  writeBook(project, {}, webhook.yaml);
  const broken = { [fileOf(YESTERDAY)]: "id,amount\na,<!channel>\n" };
  project.write({ [fileOf(daysAgo(3))]: contracts(500), [fileOf(OLDER)]: contracts(5), ...broken });
  await project.run(["refresh", "--no-alert"], { env });
  expect(webhook.messages).toEqual([]);
  for (let night = 0; night < 2; night++) expect((await project.run(["refresh"], { env })).code).toBe(1);
  expect(webhook.alerts()).toEqual([`failed ${YESTERDAY}`, `held ${OLDER}`]);
  expect(webhook.messages.map(({ text }) => text)).toEqual([expect.stringContaining("&lt;!channel&gt;")]);

  project.write({ [fileOf(YESTERDAY)]: contracts(5) });
  await project.succeed(["refresh", "--accept", "--no-alert"]);
  project.write(broken);
  await project.run(["refresh"], { env });
  expect(webhook.alerts().slice(2)).toEqual([`failed ${YESTERDAY}`]);
});

test("rows with no match alert only where a role depends on the lookup", async ({ project, webhook }) => {
  const more = `lookups:
      offices: {files: offices.csv, on: id, take: [size]}
      colours: {files: colours.csv, on: id, take: [colour]}
    derived: {double: {type: integer, sql: size * 2}}
    bands: {class: {of: double, from: [0, 10], labels: [Small, Large]}}`;
  const roles = "roles: {local: {book: {where: {class: {user: class}}}}}";
  writeBook(project, { columns: "size: integer, colour: text", more }, webhook.yaml + roles);
  project.write({ "offices.csv": "id,size\nc0,1\n", "colours.csv": "id,colour\nx,red\n" });
  for (const [ago, rows] of [
    [4, 2],
    [3, 2],
    [2, 1],
    [1, 3],
  ] as const) {
    project.write({ [fileOf(daysAgo(ago))]: contracts(rows) });
    await project.succeed(["refresh", "--today", daysAgo(ago - 1)], { env: webhook.env });
  }
  expect(webhook.alerts()).toEqual([`unmatched ${daysAgo(4)}`, `unmatched ${YESTERDAY}`]);
  expect(webhook.messages[1]?.text).toContain(
    "2 rows have no match in the lookup offices, and roles depend on class",
  );
});

test("a command gets the alert as data, and once, while the webhook hangs", async ({ project, webhook }) => {
  const { env } = webhook;
  const command = `  timeout: 1 second\n  command: cat >> got.json; printf %s "$DAYBOOK_ALERT" > got.txt`;
  writeBook(project, {}, webhook.yaml + command);
  project.write({ [fileOf(YESTERDAY)]: "id,amount\na,$(touch ran)\n" });
  webhook.status = 0;
  expect((await project.run(["refresh"], { env })).stderr).toContain("the webhook failed: Timeout");
  expect((await project.run(["alert"])).stderr).toContain("environment has no variable HOOK");
  webhook.status = 200;
  expect((await project.succeed(["alert"], { env })).stdout).toBe("1 alert sent\n");
  expect(JSON.parse(project.read("got.json"))).toMatchObject({ alerts: [{ cube: "book", kind: "failed" }] });
  expect(project.read("got.txt")).toContain('"$(touch ran)"');
  expect(existsSync(project.path("ran"))).toBe(false);

  await project.succeed(["alert", "--test"], { env });
  expect(webhook.alerts()).toEqual([`failed ${YESTERDAY}`, "test"]);
  writeBook(project, {}, 'alerts: {webhook: "${HOOK}", command: exit 3}');
  const refused = await project.run(["alert", "--test"], {
    env: { HOOK: `file://${project.path("got.txt")}` },
  });
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/must start with[^]*status 3/) });
});

test("a model that breaks at night alerts, by the one in force", async ({ project, webhook }) => {
  project.write({ [fileOf(OLDER)]: contracts(1) });
  writeBook(project, { more: `schedule: {${QUICK}, overdue_after: never}` }, webhook.yaml);
  await project.serve(["serve"], { env: webhook.env });
  project.write({ "daybook.yaml": "cubes: [" });
  await soon(() => webhook.messages[0]?.text).toMatch(/book failed: daybook.yaml/);
});

const TABLES = `CREATE TABLE book (as_of date, id text, amount numeric(18,2)); CREATE TABLE finished (day date);
  INSERT INTO book VALUES ('${OLDER}', 'a', 1), ('${YESTERDAY}', 'a', 2); INSERT INTO finished VALUES ('${OLDER}')`;
const READY = 'all: {source: dwh, table: book, ready: "SELECT count(*) > 0 FROM finished WHERE day = :date"}';
const NIGHTLY = `start: ${OLDER}\n    schedule: {${QUICK}, overdue_after: never}`;

test("`ready` is polled until it says yes, and a poll rechecks no loaded date", async ({
  project,
  newDatabase,
}) => {
  const database = await newDatabase("postgres");
  await database.run(`${TABLES}; INSERT INTO book VALUES ('${daysAgo(3)}', 'a', 7)`);
  writeBook(
    project,
    { feeds: READY, more: NIGHTLY.replace(OLDER, daysAgo(3)) },
    `sources: {dwh: "${database.url}"}`,
  );
  const server = await project.serve();
  await soon(() => runsIn(server)).toContain("(scheduled) waiting");
  expect(await sums(project)).toEqual({ [OLDER]: "1.00" });

  await database.run(`UPDATE book SET amount = 9 WHERE as_of = '${OLDER}';
    INSERT INTO finished VALUES ('${daysAgo(3)}'), ('${YESTERDAY}')`);
  await soon(() => runsIn(server)).toContain("(poll) done");
  expect(await sums(project)).toEqual({ [daysAgo(3)]: "7.00", [OLDER]: "1.00", [YESTERDAY]: "2.00" });
  expect((await report(project, "log")).filter(({ outcome }) => outcome === "waiting").length).toBeLessThan(
    3,
  );
});

test("an outage is retried, then alerts once, and its dates load when it is over", async ({
  project,
  newDatabase,
  newProxy,
  webhook,
}) => {
  const database = await newDatabase("postgres");
  await database.run(`${TABLES}; INSERT INTO finished VALUES ('${YESTERDAY}')`);
  const proxy = await newProxy(database);
  proxy.refuse();
  writeBook(project, { feeds: READY, more: NIGHTLY }, `${webhook.yaml}sources: {dwh: "${proxy.url}"}`);
  const server = await project.serve(["serve"], { env: webhook.env });
  await soon(() => server.output.stderr).toContain("an alert was sent");
  expect(server.output.stderr).toMatch(/\(scheduled\) failed[^]*\(retry\) failed[^]*an alert was sent/);
  expect(webhook.messages).toHaveLength(1);

  proxy.resume();
  await soon(() => runsIn(server).at(-1)).toMatch(/done/);
  expect(await sums(project)).toEqual({ [OLDER]: "1.00", [YESTERDAY]: "2.00" });
  expect(webhook.alerts()).toEqual([`failed ${OLDER}`]);
});

test("the cube's zone says which day is yesterday", async ({ project, newDatabase }) => {
  const database = await newDatabase("sqlite");
  const dayAt = (hours: number) => new Date(Date.now() + hours * 3_600_000).toISOString().slice(0, 10);
  const rows = [-72, -48, -24, 0, 24].map((hours) => `('${dayAt(hours)}', 'a', 1)`);
  await database.run(
    `CREATE TABLE book (as_of date, id text, amount integer); INSERT INTO book VALUES ${rows.join()}`,
  );
  for (const [zone, hours] of [
    ["Pacific/Pago_Pago", -11],
    ["Pacific/Kiritimati", 14],
  ] as const) {
    const more = `start: ${dayAt(-72)}\n    timezone: ${zone}`;
    writeBook(
      project,
      { feeds: "all: {source: dwh, table: book}", more },
      `sources: {dwh: "${database.url}"}`,
    );
    const before = dayAt(hours - 24);
    await project.succeed(["refresh"]);
    expect([before, dayAt(hours - 24)]).toContain((await stateOf(project, "loaded"))?.last);
  }
});
