/** Budgets and the queue, as clients meet them. The tests wait for states, and assert no times. */
import { execFileSync } from "node:child_process";
import { setMaxListeners } from "node:events";
import { writeFile } from "node:fs/promises";
import { getPriority } from "node:os";
import { addUserWithToken } from "../support/accounts.js";
import type { Pass } from "../support/accounts.js";
import { launch } from "../support/daybook.js";
import { send } from "../support/http.js";
import { expect, Project, test } from "../support/index.js";
import type { Server } from "../support/index.js";
import { ask, loadBookWithRoles, TOTAL } from "./serving.js";
import { HEADER } from "./small-book.js";

const ROWS = 100_000;
const RUNNING_PER_USER = 3;
const WAITING_PER_USER = 48;

/** It searches every owner 100,000 times, so it runs until something stops it. */
const ENDLESS = JSON.stringify({
  measures: ["balance"],
  where: { any: Array.from({ length: 400 }, (_, i) => ({ owner: { contains: `nobody ${i}` } })) },
  totals: Array<string[]>(250).fill([]),
});

let project: Project;
let model: string;
let server: Server;
let heavy: Pass, light: Pass, admin: Pass;
let clients = new AbortController();

test.beforeAll(async () => {
  project = new Project();
  await loadBookWithRoles(project);
  const lines = Array.from({ length: ROWS }, (_, id) => `${id},North,Owner number ${id},${id},0\n`);
  project.write({ "in/2026-12-31.csv": HEADER + lines.join("") });
  await project.succeed(["refresh"]);
  model = project.read("daybook.yaml");
  heavy = await addUserWithToken(project, "hugo", "--role north");
  light = await addUserWithToken(project, "lea", "--role north");
  admin = await addUserWithToken(project, "ann", "--role admin");
});
test.afterAll(() => project.dispose());

async function serve(settings = "") {
  project.write({ "daybook.yaml": `${model}server: {${settings}}\n` });
  server = await project.serve();
  clients = new AbortController();
  setMaxListeners(100, clients.signal);
}
test.afterEach(() => {
  clients.abort();
});

const query = (who: Pass, body: object | string) =>
  ask(`${server.origin}/api/v1/query`, who, typeof body === "string" ? body : JSON.stringify(body));

async function metrics(): Promise<Record<string, number>> {
  const { text } = await send(`${server.origin}/metrics`, { headers: admin });
  const lines = [...text.matchAll(/^daybook_quer(?:ies|y)_(\w+) (\S+)$/gm)];
  return Object.fromEntries(lines.map(([, name = "", value]) => [name, Number(value)]));
}

/** They last until `clients` is aborted. */
function startEndless(who: Pass, count: number): void {
  for (let i = 0; i < count; i++)
    send(`${server.origin}/api/v1/query`, { headers: who, body: ENDLESS, signal: clients.signal }).catch(
      () => undefined,
    );
}

const refusal = (status: number, message: string, hint: string) => ({
  status,
  error: { message: expect.stringContaining(message), hint: expect.stringContaining(hint) },
});

const SUM = [[`${(ROWS * (ROWS - 1)) / 2}.00`]];

test("a query past its time is refused with what to narrow", async () => {
  await serve("query_seconds: 0.2");
  expect(await query(heavy, ENDLESS)).toMatchObject(refusal(400, "limit of 0.2 s", "fewer dates or rows"));
  expect(await metrics()).toMatchObject({ timed_out_total: 1, running: 0 });
});

test("a query past its memory is refused each time, and passes once it is narrowed", async () => {
  await serve("query_megabytes: 2");
  const ranking = { by: ["owner"], measures: ["balance"], order: ["-balance"], limit: 1 };
  for (let i = 0; i < 2; i++)
    expect(await query(heavy, ranking)).toMatchObject(refusal(400, "2 MB of memory", "fewer fields"));
  expect(await query(heavy, { list: ["id", "owner"] })).toMatchObject(refusal(400, "2 MB", "in pages"));
  expect(await query(heavy, { ...ranking, where: { id: { lt: 100 } } })).toMatchObject({
    rows: [["Owner number 99", "99.00"]],
  });
  await expect.poll(metrics).toMatchObject({ too_large_total: 3, memory_bytes: 0 });
});

test("a result with too many cells is refused", async () => {
  await serve();
  const years = Array.from({ length: 12 }, (_, i) => `@-${i + 1}y`);
  const measures = ["balance", "late", "par"].flatMap((name) => years.map((step) => name + step));
  expect(await query(heavy, { by: ["id"], measures: ["contracts", ...measures] })).toMatchObject(
    refusal(400, `would have ${38 * ROWS} cells`, "`offset` and `limit`"),
  );
});

test("a user who fills their share of the queue is refused, and holds up nobody else", async () => {
  await serve();
  await query(heavy, TOTAL);
  const full = { running: RUNNING_PER_USER, waiting: WAITING_PER_USER };
  startEndless(heavy, RUNNING_PER_USER + WAITING_PER_USER);
  await expect.poll(metrics).toMatchObject(full);
  expect(await query(heavy, ENDLESS)).toMatchObject(refusal(503, "of your queries are waiting", "wait for"));

  // What is in the cache needs no turn.
  expect(await query(heavy, TOTAL)).toMatchObject({ status: 200, rows: SUM });
  const page = Array.from({ length: 12 }, () => query(light, { measures: ["balance"], skip: ["cache"] }));
  for (const reply of await Promise.all(page)) expect(reply).toMatchObject({ status: 200, rows: SUM });
  expect(await metrics()).toMatchObject({ ...full, refused_total: 1 });
});

test("queries whose clients go away leave, whether they run or wait", async () => {
  await serve();
  startEndless(heavy, 5);
  await expect.poll(metrics).toMatchObject({ running: 3, waiting: 2, cancelled_total: 0 });
  clients.abort();
  await expect.poll(metrics).toMatchObject({ running: 0, waiting: 0, cancelled_total: 5, memory_bytes: 0 });
});

test("a refresh lowers its own priority", async ({ project: empty }) => {
  // A model in a pipe holds the refresh at its first step.
  execFileSync("mkfifo", [empty.path("daybook.yaml")]);
  const { child, ended } = launch(empty.folder, ["refresh"]);
  await expect.poll(() => getPriority(child.pid)).toBe(Math.min(getPriority() + 15, 19));
  await expect
    .poll(() => execFileSync("ionice", ["-p", String(child.pid)], { encoding: "utf8" }))
    .toBe("best-effort: prio 7\n");
  await writeFile(empty.path("daybook.yaml"), "");
  await ended;
});
