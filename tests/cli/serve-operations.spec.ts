/** The log, the metrics, and the limits that keep a server answering. */
import { once } from "node:events";
import { Agent } from "node:http";
import { connect } from "node:net";
import { addUserWithToken } from "../support/accounts.js";
import type { Pass } from "../support/accounts.js";
import { send } from "../support/http.js";
import { expect, test } from "../support/index.js";
import type { Server } from "../support/index.js";
import { ask, loadBookWithRoles, loadLongDay, TOTAL } from "./serving.js";

let server: Server;
let headers: Pass;

test.beforeEach(async ({ project }) => {
  await loadBookWithRoles(project);
  headers = await addUserWithToken(project, "nell", "--role north");
  server = await project.serve();
});

const query = (body: string) => ask(`${server.origin}/api/v1/query`, headers, body);

async function rawSocket() {
  const socket = connect(Number(new URL(server.origin).port), "127.0.0.1").on("error", () => undefined);
  await once(socket, "connect");
  return socket;
}

test("each request is one line of the log, with no query string or token", async () => {
  const { bytes } = await send(`${server.origin}/api/v1/query?secret=1`, { headers, body: TOTAL });
  await send(`${server.origin}/a%0Ab%1B[2J%20c`);
  const { stderr } = await server.stop();
  expect(stderr).toMatch(
    new RegExp(
      `^\\d{4}-\\d\\d-\\d\\dT[\\d:.]{12}Z 127.0.0.1 nell POST /api/v1/query 200 ${bytes.length} [\\d.]+ms$`,
      "m",
    ),
  );
  expect(stderr).toContain(" - GET /a%0Ab%1B%5B2J%20c ");
  expect(stderr).not.toContain("secret");
  expect(stderr).not.toContain(headers.authorization?.slice(-20));
});

test("the metrics need their role, count what happened and name nobody", async ({ project }) => {
  const monitor = await addUserWithToken(project, "max", "--role monitor");
  const read = (who?: Pass) => send(`${server.origin}/metrics`, { headers: who });
  expect([(await read()).status, (await read(monitor)).status]).toEqual([401, 403]);
  project.editModel((model) => `${model}server: {metrics_role: monitor}\n`);
  expect((await read(headers)).status).toBe(403);
  for (const body of [TOTAL, TOTAL, TOTAL, "{"]) await query(body);
  await send(`${server.origin}/North`, { headers });

  const route = 'method="POST",route="/api/v1/query"';
  await expect
    .poll(async () => (await read(monitor)).text.split("\n"))
    .toEqual(
      expect.arrayContaining([
        `daybook_requests_total{${route},status="200"} 3`,
        `daybook_requests_total{${route},status="400"} 1`,
        'daybook_requests_total{method="other",route="other",status="404"} 1',
        `daybook_request_seconds_bucket{${route},le="+Inf"} 4`,
        "daybook_cache_hits_total 2",
        "daybook_cache_misses_total 1",
        "daybook_queries_running 0",
        'daybook_loaded_dates{cube="book"} 2',
        `daybook_newest_date_seconds{cube="book"} ${Date.parse("2026-12-30") / 1000}`,
      ]),
    );
  const { text } = await read(monitor);
  expect(text).not.toMatch(/nell|North/);
  for (const line of text.trimEnd().split("\n"))
    expect(line).toMatch(/^(# (HELP|TYPE) daybook_\w+ .+|daybook_\w+(\{.+\})? [\d.]+)$/);
});

test("the model's budget holds for each query", async ({ project }) => {
  await loadLongDay(project, "2026-12-31", 50_000);
  const model = project.read("daybook.yaml");
  const heavy = JSON.stringify({
    by: ["id", "owner"],
    measures: ["par"],
    totals: Array<string[]>(20).fill(["id"]),
  });
  const budgets = [
    ["query_seconds: 0.001", /longer than|busy|waited/],
    ["query_megabytes: 1", /memory/],
  ] as const;
  for (const [setting, message] of budgets) {
    project.write({ "daybook.yaml": `${model}server: {${setting}}\n` });
    expect(await query(heavy)).toMatchObject({ error: { message: expect.stringMatching(message) } });
  }
});

test("a query whose client has gone is cancelled", async ({ project }) => {
  await loadLongDay(project, "2026-12-31", 50_000);
  const admin = await addUserWithToken(project, "ann", "--role admin");
  const body = JSON.stringify({ by: ["id"], measures: ["par"], totals: Array<string[]>(25).fill(["id"]) });
  const head = `Host: 127.0.0.1\r\nAuthorization: ${headers.authorization}\r\nContent-Length: ${body.length}`;
  const socket = await rawSocket();
  socket.write(`POST /api/v1/query HTTP/1.1\r\n${head}\r\n\r\n${body}`, () => socket.destroy());
  await expect.poll(() => server.output.stderr).toContain("nell POST /api/v1/query 499 ");
  expect((await send(`${server.origin}/metrics`, { headers: admin })).text).toContain(
    "queries_cancelled_total 1\n",
  );
});

test("a query that would swell once parsed is refused", async () => {
  for (const items of ["0,".repeat(2_000_000), "{},".repeat(200_000)])
    expect(await query(`[${items}0]`)).toMatchObject({
      status: 400,
      error: { hint: "shorten its lists of values" },
    });
});

test("a stranger's body is refused before it is sent, or else dropped", async () => {
  const cases = [
    ["/api/v1/query", " 401 "],
    ["/signin", " 413 "],
  ] as const;
  for (const [path, status] of cases) {
    const socket = await rawSocket();
    socket.write(
      `POST ${path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 9000000\r\nExpect: 100-continue\r\n\r\n`,
    );
    expect(String(await once(socket, "data"))).toContain(status);
    socket.destroy();
    const chunked = { body: "x".repeat(1 << 20), headers: { "transfer-encoding": "chunked" } };
    expect((await send(server.origin + path, chunked)).status).toBe(Number(status));
  }
});

test("large bodies count against their sender only while they last", async () => {
  for (let i = 0; i < 4; i++) expect((await query(TOTAL + " ".repeat(15 << 20))).status).toBe(200);
});

test("it keeps 800 connections alive", async () => {
  const agent = new Agent({ keepAlive: true, maxFreeSockets: 800 });
  const replies = await Promise.all(
    Array.from({ length: 800 }, () => send(`${server.origin}/api/v1/model`, { headers, agent })),
  );
  expect(new Set(replies.map(({ status }) => status))).toEqual(new Set([200]));
  expect(Object.values(agent.freeSockets).flat()).toHaveLength(800);
  agent.destroy();
});

test("a request that never ends is dropped, while a user's idle connection stays", async () => {
  const agent = new Agent({ keepAlive: true });
  await send(`${server.origin}/api/v1/model`, { headers, agent });
  const socket = await rawSocket();
  socket.write("GET /healthz HTTP/1.1\r\nSlow: ");
  const drip = setInterval(() => socket.write("x"), 500);
  await new Promise((closed) => socket.resume().on("close", closed));
  clearInterval(drip);
  expect(Object.values(agent.freeSockets).flat()).toHaveLength(1);
  agent.destroy();
});
