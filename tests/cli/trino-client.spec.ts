/** Trino's protocol, against a mock on loopback. `./dev trino` tests the SQL, on a real cluster. */
import { statSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { addUserWithToken } from "../support/accounts.js";
import { send } from "../support/http.js";
import { launch } from "../support/daybook.js";
import { readAll } from "../support/http.js";
import { expect, Project, test } from "../support/index.js";
import { makeCertificate } from "../support/network.js";
import { listenOnLoopback } from "../support/ports.js";

const SECRET = "s3cret-of-the-bank";
const ROWS = "id,region,balance\n1,North,1\n";
const QUERY = [
  "query",
  JSON.stringify({ store: "history", by: ["region"], measures: ["balance"], where: { as_of: "2020-01-31" } }),
];
const ASK = [...QUERY, "--engine", "trino", "--format", "csv"];
const NORTH = [2, "North", "12345678901234567890123456789012345678"];
const SOUTH = [2, null, "-5"];
const ANSWER = "region,balance\nNorth,123456789012345678901234567890123456.78\n,-0.05\n";

/** A page, a status, a connection that is cut, or one that is never answered. */
type Step = object | number | "cut" | "hang";

test.describe.configure({ mode: "serial" });
let project: Project;
const servers: http.Server[] = [];

function writeModel(trino: object): void {
  project.write({
    "daybook.yaml": `trino: ${JSON.stringify(trino)}
cubes:
  book:
    kind: snapshots
    date: as_of
    key: [id]
    columns: {as_of: date, id: integer, region: text, balance: "decimal(18,2)"}
    feeds: {loans: {files: "{date}.csv"}}
    measures: {balance: {sum: balance}}
    keep: {daily: 1 month, period_days: [first], history: archive/}
`,
  });
}

/** Vouches for the files that daybook asks about, and plays `steps` for the query itself. */
async function mock(steps: Step[], settings: object = {}, tls?: https.ServerOptions) {
  const seen: http.IncomingMessage[] = [];
  const answer = async (request: http.IncomingMessage, response: http.ServerResponse) => {
    const sql = (await readAll(request)).toString();
    seen.push(request);
    const path = /"\$file_size".*'(file:\/\/(.*?))'/.exec(sql);
    if (path)
      return response.end(JSON.stringify({ id: "q", data: [[path[1], statSync(path[2] ?? "").size, 1]] }));
    const step = request.method === "DELETE" ? 204 : steps.shift();
    if (step === "hang") return;
    if (step === "cut") return response.destroy();
    if (typeof step === "number") return response.writeHead(step).end(request.headers.authorization);
    const nextUri = steps.length ? `${url}/page/${steps.length}` : undefined;
    return response.end(JSON.stringify({ id: "q", nextUri, ...step }));
  };
  const server = tls ? https.createServer(tls, answer) : http.createServer(answer);
  servers.push(server);
  const url: string = `${tls ? "https" : "http"}://127.0.0.1:${await listenOnLoopback(server)}`;
  writeModel({ url, ...settings });
  const paths = (method: string) => seen.filter((request) => request.method === method).map(({ url }) => url);
  return { url, seen, paths };
}

const ask = () => project.run(ASK, { env: { SECRET } });

test.beforeAll(async () => {
  project = new Project({ "2020-01-01.csv": ROWS, "2020-01-31.csv": ROWS });
  await mock([]);
  await project.succeed(["refresh"]);
  await project.succeed(["archive"]);
});

test.afterAll(async () => {
  for (const server of servers) {
    server.close();
    server.closeAllConnections();
  }
  await project.dispose();
});

test("pages are followed past empty ones, a busy server and a lost connection", async () => {
  const trino = await mock([
    503,
    {},
    { data: [NORTH] },
    429,
    { data: [] },
    502,
    504,
    {},
    "cut",
    { data: [SOUTH] },
    {},
  ]);
  expect((await ask()).stdout.replaceAll("\r", "")).toBe(ANSWER);
  expect(trino.seen[0]?.headers["x-trino-user"]).toBe("daybook");
  expect(trino.paths("DELETE")).toEqual([]);
});

test("an error after some rows gives no rows", async () => {
  const error = { errorName: "QUERY_TEXT_TOO_LARGE", message: "too\u001b[2Jlong" };
  await mock([{ data: [NORTH] }, { error }]);
  const outcome = await ask();
  expect(outcome.stdout).toBe("");
  expect(outcome.stderr).toContain("Trino failed with QUERY_TEXT_TOO_LARGE: too [2Jlong");
  expect(outcome.stderr).toContain("query.max-length");
});

test("a row that cannot be read fails the query and cancels it", async () => {
  for (const row of [[1, "North"], [1, "North", 1.5], [1, "North", "1.5"], "row"]) {
    const trino = await mock([{ data: [row] }, {}]);
    expect((await ask()).stderr).toContain("a reply that daybook cannot read");
    expect(trino.paths("DELETE")).toEqual(["/page/1"]);
  }
});

test("a password goes with each request over https, to a server that ca_file vouches for", async () => {
  const tls = { cert: makeCertificate(project, "trino"), key: project.read("trino.key") };
  const settings = { user: "ann", password: "${SECRET}" };
  const stranger = await mock([], settings, tls);
  expect((await ask()).stderr).toContain("cannot reach Trino");
  expect(stranger.seen).toEqual([]);

  const trino = await mock([{}, { data: [NORTH, SOUTH] }], { ...settings, ca_file: "trino.crt" }, tls);
  expect((await ask()).code).toBe(0);
  const sent = new Set(trino.seen.map(({ headers }) => headers.authorization));
  expect([...sent]).toEqual([`Basic ${btoa(`ann:${SECRET}`)}`]);
});

test("a token that is refused is not repeated in the error", async () => {
  const trino = await mock([401], { token: "${SECRET}" });
  const { stderr } = await ask();
  expect(trino.seen[0]?.headers.authorization).toBe(`Bearer ${SECRET}`);
  expect(stderr).toContain("status 401");
  expect(stderr).not.toContain(SECRET);
});

test("a next page at another origin is not asked for", async () => {
  const other = await mock([]);
  await mock([{ nextUri: `${other.url}/page` }], { token: "${SECRET}" });
  expect((await ask()).stderr).toContain("will not follow");
  expect(other.seen).toEqual([]);
});

test("a password is not sent in the clear beyond loopback", async () => {
  // Were it sent, it would go to the mock, as the proxy.
  const proxy = await mock([]);
  writeModel({ url: "http://trino.invalid", password: "${SECRET}" });
  const { stderr } = await project.run(ASK, {
    env: { SECRET, http_proxy: proxy.url, no_proxy: "", NO_PROXY: "" },
  });
  expect(stderr).toContain("https");
  expect(proxy.seen).toEqual([]);
});

for (const signal of ["SIGINT", "SIGTERM"] as const)
  test(`${signal} cancels the statement`, async () => {
    const trino = await mock([{}, "hang"]);
    const { child, ended } = launch(project.folder, ASK);
    await expect.poll(() => trino.paths("GET"), { intervals: [20] }).toEqual(["/page/1"]);
    child.kill(signal);
    expect(await ended).toMatchObject({ code: 1, stderr: "error: cancelled\n" });
    expect(trino.paths("DELETE")).toEqual(["/page/1"]);
  });

test("the server cancels the statement when its client goes", async () => {
  const trino = await mock([{}, "hang"], { answers_history: true });
  const headers = await addUserWithToken(project, "root", "--role admin");
  const { origin } = await project.serve();
  const leaving = new AbortController();
  const options = { headers, body: QUERY[1], signal: leaving.signal };
  const reply = send(`${origin}/api/v1/query`, options).catch(String);
  await expect.poll(() => trino.paths("GET"), { intervals: [20] }).toEqual(["/page/1"]);
  leaving.abort();
  await reply;
  await expect.poll(() => trino.paths("DELETE"), { intervals: [20] }).toEqual(["/page/1"]);
});
