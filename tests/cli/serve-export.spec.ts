/** Exports, and what the audit trail keeps of them and of drill-throughs. */
import { once } from "node:events";
import { connect } from "node:net";
import { addUserWithToken, tokenOf } from "../support/accounts.js";
import type { Pass } from "../support/accounts.js";
import { open, readAll, send } from "../support/http.js";
import { expect, test } from "../support/index.js";
import type { Server } from "../support/index.js";
import { behindNginx } from "../support/network.js";
import { ask, audited, loadBookWithRoles, loadLongDay, ownerOf } from "./serving.js";
import { HEADER } from "./small-book.js";

const ROWS = 130_000;
/** Two chunks, and 40 MB. */
const LONG_LIST = JSON.stringify({ list: ["id", "owner", "balance", "dpd"] });

let server: Server;
let headers: Pass;

test.beforeEach(async ({ project }) => {
  await loadBookWithRoles(project);
  headers = await addUserWithToken(project, "rita", "--role regional --set region=North");
  server = await project.serve();
});

const exported = (query: object, who = headers) =>
  send(`${server.origin}/api/v1/export`, { headers: who, body: JSON.stringify(query) });
const startLongExport = () => open(`${server.origin}/api/v1/export`, { headers, body: LONG_LIST });

function expectWholeList(bytes: Buffer): void {
  const lines = Array.from({ length: ROWS }, (_, id) => `${id},${ownerOf(id)},${id}.00,0\n`);
  expect(bytes.toString() === `id,owner,balance,dpd\n${lines.join("")}`).toBe(true);
}

test("an export holds the user's rows, with formulas as text, and is audited", async ({ project }) => {
  const query = { by: ["owner"], measures: ["balance"], totals: [[]] };
  const reply = await exported(query);
  expect(reply.text).toBe(`owner,balance,total_over\n"'=1+1",500.00,\nAnn,1500.00,\n,2000.00,owner\n`);
  expect(reply.headers).toMatchObject({
    "content-disposition": 'attachment; filename="book.csv"',
    "daybook-rows": "2",
  });
  expect(await audited(project, "export")).toEqual([
    { user: "rita", detail: { query, dates: ["2026-12-30"], rows: 2 } },
  ]);

  expect((await exported({ list: ["id"], offset: 1, limit: 5 })).text).toBe("id\n2\n");
  expect((await exported({ list: ["id"], offset: 9 })).text).toBe("id\n");
  for (const wrong of [[], { list: ["id"], limit: -1 }, { list: ["id"], limit: "1" }, { list: ["nothing"] }])
    expect((await exported(wrong)).status).toBe(400);
  expect(
    (await exported({ list: ["id"] }, await addUserWithToken(project, "tom", "--role trainee"))).status,
  ).toBe(403);
});

test("each list is audited once, however it is paged", async ({ project }) => {
  const query = (body: object) => ask(`${server.origin}/api/v1/query`, headers, JSON.stringify(body));
  await query({ by: ["region"], measures: ["balance"] });
  for (const offset of [0, 1, 2]) await query({ list: ["id"], offset, limit: 1 });
  await query({ by: ["id"], where: { dpd: 40 } });
  expect(await audited(project, "drill_through")).toMatchObject([
    { user: "rita", detail: { query: { by: ["id"], where: { dpd: 40 } }, rows: 1 } },
    { user: "rita", detail: { query: { list: ["id"] }, rows: 2 } },
  ]);
});

test("an export says so when it leaves out rows that the user's totals hold", async ({ project }) => {
  const both = await addUserWithToken(project, "tom", "--role trainee --role north");
  const query = { by: ["region"], measures: ["balance"] };
  expect(await exported(query, both)).toMatchObject({
    text: "region,balance\nNorth,2000.00\n",
    headers: { "daybook-narrowed": "true" },
  });
  expect((await exported(query)).headers).not.toHaveProperty("daybook-narrowed");
});

test("no contract is shown or exported while the audit trail cannot be written", async ({ project }) => {
  const query = (body: object) =>
    send(`${server.origin}/api/v1/query`, { headers, body: JSON.stringify(body) });
  const list = { list: ["owner"] };
  project.inCatalog(
    "CREATE TRIGGER full BEFORE INSERT ON audit BEGIN SELECT raise(FAIL, 'disk is full'); END",
  );
  // The second answer comes from the cache.
  for (const reply of [await query(list), await query(list), await exported(list)]) {
    expect(reply.status).toBe(500);
    expect(reply.text).not.toContain("Ann");
  }
  expect((await query({ measures: ["balance"] })).status).toBe(200);

  project.inCatalog("DROP TRIGGER full");
  for (const reply of [await query(list), await exported(list)]) expect(reply.text).toContain("Ann");
  for (const action of ["drill_through", "export"]) expect(await audited(project, action)).toHaveLength(1);
});

test("over HTTP/1.0, which cannot show a break, it is refused", async () => {
  const socket = connect(Number(new URL(server.origin).port), "127.0.0.1");
  socket.write(
    `POST /api/v1/export HTTP/1.0\r\nHost: 127.0.0.1\r\nAuthorization: ${headers.authorization}\r\n\r\n`,
  );
  expect(String(await once(socket, "data"))).toContain(" 505 ");
  socket.destroy();
});

test.describe("a long export", () => {
  test.beforeEach(({ project }) => loadLongDay(project, "2026-12-31", ROWS));

  test("keeps to one version of the data, and may end while the server stops", async ({ project }) => {
    const reply = await startLongExport();
    project.write({
      "in/2027-01-01.csv": project.read("in/2026-12-31.csv").replace(HEADER, `${HEADER}-1,North,A,1,1\n`),
    });
    await project.succeed(["refresh"]);
    const stopped = server.stop();
    await expect.poll(() => send(`${server.origin}/healthz`).then(Boolean, () => false)).toBe(false);
    expectWholeList(await readAll(reply));
    expect((await stopped).code).toBe(0);
  });

  test("does not keep the server from stopping, and a user has only four", async () => {
    const replies = await Promise.all([1, 2, 3, 4].map(startLongExport));
    expect((await exported({ list: ["id"] })).status).toBe(429);
    expect((await server.stop()).code).toBe(0);
    for (const reply of replies) await expect(readAll(reply)).rejects.toThrow("aborted");
  });

  test("breaks when a right, the token or the user is revoked, also through nginx", async ({ project }) => {
    const changes: (() => unknown)[] = [
      () => project.succeed(["user", "edit", "rita", "--set", "region=North", "--set", "region=South"]),
      () => project.succeed(["user", "edit", "rita", "--role", "north"]),
      () => project.editModel((model) => model.replace("{region: North}", "{region: North, dpd: 0}")),
      () => project.succeed(["user", "revoke", "1"]),
    ];
    for (const change of changes) {
      const reply = await startLongExport();
      expect(reply.statusCode).toBe(200);
      await change();
      await expect(readAll(reply)).rejects.toThrow("aborted");
    }
    await expect.poll(() => server.output.stderr).toMatch(/rita POST \/api\/v1\/export 200 \d+ \S+ broken\n/);

    headers = await tokenOf(project, "rita");
    await behindNginx(project, true, async ({ url, ca }) => {
      const start = () => open(`${url}/api/v1/export`, { ca, headers, body: LONG_LIST });
      expectWholeList(await readAll(await start()));
      const reply = await start();
      await project.succeed(["user", "remove", "rita"]);
      await expect(readAll(reply)).rejects.toThrow("aborted");
    });
  });

  test("gives what a reply is too small for", async () => {
    const steps = ["-1d", "-2d", "-3d", "-4d"].flatMap((step) =>
      ["id", "region", "balance", "dpd", "bucket", "note"].map((field) => `${field}@${step}`),
    );
    const wide = { list: ["id", ...steps] };
    expect(await ask(`${server.origin}/api/v1/query`, headers, JSON.stringify(wide))).toMatchObject({
      status: 400,
      error: { message: expect.stringContaining("3000000"), hint: expect.stringContaining("narrow") },
    });
    const ids = (await exported({ ...wide, offset: 5, limit: 45_000 })).text.match(/^\d+/gm);
    expect(ids?.join()).toBe(Array.from({ length: 45_000 }, (_, i) => i + 5).join());
  });
});
