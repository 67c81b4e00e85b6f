import { Agent } from "node:http";
import { cookieFrom } from "../support/accounts.js";
import { open, readAll, send } from "../support/http.js";
import { expect, test } from "../support/index.js";
import type { Reply, Server } from "../support/index.js";
import { HEADER, loadSmallBook } from "./small-book.js";

const QUERY = '{"cube": "book", "measures": ["balance"]}';

const agent = new Agent({ keepAlive: true });

let server: Server;
let cookie: string;

test.beforeEach(async ({ project }) => {
  await loadSmallBook(project);
  server = await project.serve();
  cookie = cookieFrom(await send(server.link)).cookie ?? "";
});

function post(body: string, headers: Record<string, string> = { cookie }) {
  return send(`${server.origin}/api/v1/query`, { body, headers, agent });
}

async function rowsOf(body: string) {
  return ((await post(body)).json() as Reply).rows;
}

test("the link sets a cookie that opens the app", async () => {
  const signedIn = await send(server.link);
  expect([signedIn.status, signedIn.headers.location]).toEqual([303, "/"]);
  expect(signedIn.headers["set-cookie"]?.[0]).toMatch(/HttpOnly; SameSite=/);

  const app = await send(server.origin, { headers: { cookie } });
  expect(app.status).toBe(200);
  expect(app.headers["content-type"]).toContain("text/html");
  expect(app.headers["content-security-policy"]).toContain("default-src 'self'");
});

test("only the health check and the sign-in page are open", async () => {
  const status = async (path: string) => (await send(server.origin + path)).status;
  expect([await status("/healthz"), await status("/signin")]).toEqual([200, 200]);
  for (const path of ["/", "/index.html", "/api/v1/model", "/nothing", `/signin?token=${"0".repeat(64)}`])
    expect(await status(path), path).toBe(401);

  const strangers: Record<string, string>[] = [
    {},
    { cookie: `${cookie}0` },
    { authorization: "Bearer wrong" },
  ];
  for (const headers of strangers) {
    const response = await post(QUERY, headers);
    expect(response.status).toBe(401);
    expect(response.json()).toEqual({
      error: { message: expect.any(String), hint: expect.any(String) },
    });
  }
});

test("the cookie counts only from the app's own origin and host", async () => {
  expect((await post(QUERY, { cookie, origin: server.origin })).status).toBe(200);
  expect((await post(QUERY, { cookie, origin: "http://127.0.0.1:1" })).status).toBe(403);
  expect((await post(QUERY, { cookie, "sec-fetch-site": "same-site" })).status).toBe(403);

  const model = `${server.origin}/api/v1/model`;
  expect((await send(model, { headers: { cookie, host: "localhost:9000" } })).status).toBe(200);
  expect((await send(model, { headers: { cookie, host: "other.invalid" } })).status).toBe(403);
  expect((await send(server.link, { headers: { host: "other.invalid" } })).status).toBe(403);
});

test("the model describes fields, hierarchies and measures", async () => {
  const response = await send(`${server.origin}/api/v1/model`, { headers: { cookie } });
  const holding = (...items: object[]): unknown =>
    expect.arrayContaining(items.map((item) => expect.objectContaining({ ...item })));
  expect(response.json()).toMatchObject({
    title: "Small book",
    cubes: [
      {
        name: "book",
        kind: "snapshots",
        date: "as_of",
        key: ["id"],
        dates: ["2026-12-29", "2026-12-30"],
        fields: holding(
          { name: "balance", kind: "column", type: "decimal", scale: 2 },
          { name: "as_of.month", kind: "month", column: "as_of" },
          { name: "bucket", kind: "band", column: "dpd", labels: ["Under 0", "Current", "1-30", "31+"] },
        ),
        hierarchies: [{ name: "people", levels: ["region", "owner"] }],
        measures: holding(
          { name: "late", kind: "sum", field: "balance", over_time: "last", where: { dpd: { gt: 30 } } },
          {
            name: "par",
            label: "PAR 30",
            format: "percent",
            over_time: "operands",
            operands: ["late", "balance"],
          },
        ),
      },
    ],
  });
});

test("a running server answers from what was just loaded", async ({ project }) => {
  expect(await rowsOf(QUERY)).toEqual([["1236560.39"]]);
  project.write({ "in/2026-12-31.csv": `${HEADER}1,North,Ann,12.34,0\n` });
  await project.succeed(["refresh"]);
  expect(await rowsOf(QUERY)).toEqual([["12.34"]]);
});

test("queries at the same time each get their own answer", async () => {
  const balances = ["1500.00", "500.00", "1234567.89", "-7.50"];
  const asked = Array.from({ length: 40 }, (_, i) => i % balances.length);
  const answers = await Promise.all(
    asked.map((i) => rowsOf(JSON.stringify({ measures: ["balance"], where: { id: i + 1 } }))),
  );
  expect(answers.flat(2)).toEqual(asked.map((i) => balances[i]));
});

test("a connection is kept alive", async () => {
  async function portUsed() {
    const reply = await open(`${server.origin}/healthz`, { agent });
    const port = reply.socket.localPort;
    expect(String(await readAll(reply))).toBe("ok\n");
    return port;
  }
  const first = await portUsed();
  expect(first).toBeGreaterThan(0);
  expect(await portUsed()).toBe(first);
});

test("a bad request gets an error, and the server goes on", async () => {
  const misspelt = await post('{"by": ["regoin"]}');
  expect(misspelt.status).toBe(400);
  expect(misspelt.json()).toEqual({
    error: { message: expect.stringContaining("regoin"), hint: expect.stringContaining("region") },
  });
  for (const body of ["", "[]", "{", "[".repeat(100_000)]) expect((await post(body)).status).toBe(400);
  expect((await post(" ".repeat(17 << 20))).status).toBe(413);
  expect((await send(`${server.origin}/api/v1/query`, { headers: { cookie } })).status).toBe(405);
  expect((await send(`${server.origin}/api/v1/nothing`, { headers: { cookie } })).status).toBe(404);
  expect(await rowsOf(QUERY)).toEqual([["1236560.39"]]);
});

test("an address that is malformed or taken is refused", async ({ project }) => {
  const cases: [string, number, string][] = [
    ["8350", 2, "not HOST:PORT"],
    ["127.0.0.1:65536", 2, "not HOST:PORT"],
    ["other.invalid:0", 2, "not HOST:PORT"],
    [new URL(server.origin).host, 1, "already in use"],
  ];
  for (const [address, code, message] of cases) {
    const outcome = await project.run(["serve", "--listen", address]);
    expect(outcome, address).toMatchObject({ code, stdout: "" });
    expect(outcome.stderr).toContain(message);
  }
});

for (const signal of ["SIGTERM", "SIGINT"]) {
  test(`${signal} stops it cleanly, with a connection open`, async () => {
    await rowsOf(QUERY);
    process.kill(server.pid, signal);
    await expect.poll(() => send(`${server.origin}/healthz`).then(Boolean, () => false)).toBe(false);
    expect(await server.ended).toMatchObject({ code: 0, stdout: `${server.link}\n` });
  });
}

test("a reply says whether it came from the cache", async () => {
  const status = async () => (await post(QUERY)).headers["cache-status"];
  expect([await status(), await status()]).toEqual(["daybook; fwd=miss", "daybook; hit"]);
});
