import { Agent, get } from "node:http";
import type { RequestOptions } from "node:http";
import { expect, test } from "../support/index.js";
import type { Reply, Server } from "../support/index.js";
import { HEADER, loadSmallBook } from "./small-book.js";

const QUERY = '{"cube": "book", "measures": ["balance"]}';

let server: Server;
let cookie: string;

test.beforeEach(async ({ project }) => {
  await loadSmallBook(project);
  server = await project.serve();
  const signedIn = await fetch(server.link, { redirect: "manual" });
  cookie = signedIn.headers.get("set-cookie")?.split(";")[0] ?? "";
});

function post(body: string, headers: Record<string, string> = { cookie }) {
  return fetch(`${server.origin}/api/v1/query`, { method: "POST", body, headers });
}

async function rowsOf(body: string) {
  return ((await (await post(body)).json()) as Reply).rows;
}

/** Unlike fetch, it can set Host, and says whether it kept its connection. */
function plainGet(url: string, options: RequestOptions) {
  return new Promise<{ status: number | undefined; reused: boolean }>((done, fail) => {
    const request = get(url, options, (response) => {
      response.resume().on("end", () => {
        done({ status: response.statusCode, reused: request.reusedSocket });
      });
    }).on("error", fail);
  });
}

test("the link sets a cookie that opens the app", async () => {
  const signedIn = await fetch(server.link, { redirect: "manual" });
  expect([signedIn.status, signedIn.headers.get("location")]).toEqual([303, "/"]);
  expect(signedIn.headers.get("set-cookie")).toMatch(/HttpOnly; SameSite=/);

  const app = await fetch(server.origin, { headers: { cookie } });
  expect(app.status).toBe(200);
  expect(app.headers.get("content-type")).toContain("text/html");
  expect(app.headers.get("content-security-policy")).toContain("default-src 'self'");
});

test("only the health check and the sign-in page are open", async () => {
  const status = async (path: string) => (await fetch(server.origin + path)).status;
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
    expect(await response.json()).toEqual({
      error: { message: expect.any(String), hint: expect.any(String) },
    });
  }
});

test("the cookie counts only from the app's own origin and host", async () => {
  expect((await post(QUERY, { cookie, origin: server.origin })).status).toBe(200);
  expect((await post(QUERY, { cookie, origin: "http://127.0.0.1:1" })).status).toBe(403);
  expect((await post(QUERY, { cookie, "sec-fetch-site": "same-site" })).status).toBe(403);

  const model = `${server.origin}/api/v1/model`;
  expect((await plainGet(model, { headers: { cookie, host: "localhost:9000" } })).status).toBe(200);
  expect((await plainGet(model, { headers: { cookie, host: "other.invalid" } })).status).toBe(403);
  expect((await plainGet(server.link, { headers: { host: "other.invalid" } })).status).toBe(403);
});

test("the model describes fields, hierarchies and measures", async () => {
  const response = await fetch(`${server.origin}/api/v1/model`, { headers: { cookie } });
  const holding = (...items: object[]): unknown =>
    expect.arrayContaining(items.map((item) => expect.objectContaining({ ...item })));
  expect(await response.json()).toMatchObject({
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
  const agent = new Agent({ keepAlive: true });
  await plainGet(`${server.origin}/healthz`, { agent });
  expect(await plainGet(`${server.origin}/healthz`, { agent })).toEqual({ status: 200, reused: true });
  agent.destroy();
});

test("a bad request gets an error, and the server goes on", async () => {
  const misspelt = await post('{"by": ["regoin"]}');
  expect(misspelt.status).toBe(400);
  expect(await misspelt.json()).toEqual({
    error: { message: expect.stringContaining("regoin"), hint: expect.stringContaining("region") },
  });
  for (const body of ["", "[]", "{", "[".repeat(100_000)]) expect((await post(body)).status).toBe(400);
  expect((await post(" ".repeat(17 << 20))).status).toBe(413);
  expect((await fetch(`${server.origin}/api/v1/query`, { headers: { cookie } })).status).toBe(405);
  expect((await fetch(`${server.origin}/api/v1/nothing`, { headers: { cookie } })).status).toBe(404);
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
    await expect.poll(() => fetch(`${server.origin}/healthz`).then(Boolean, () => false)).toBe(false);
    expect(await server.ended).toMatchObject({ code: 0, stdout: `${server.link}\n` });
  });
}

test("a reply says whether it came from the cache", async () => {
  const status = async () => (await post(QUERY)).headers.get("cache-status");
  expect([await status(), await status()]).toEqual(["daybook; fwd=miss", "daybook; hit"]);
});
