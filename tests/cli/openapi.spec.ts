/** The OpenAPI file against the running server, in both directions. */
import Ajv from "ajv";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { addUserWithToken, PASSWORD } from "../support/accounts.js";
import type { Pass } from "../support/accounts.js";
import { openSqlite } from "../support/databases/sqlite.js";
import { repository } from "../support/daybook.js";
import { send } from "../support/http.js";
import { expect, test } from "../support/index.js";
import { report } from "./loading.js";
import { soon } from "./nights.js";
import { loadBookWithRoles, sideOf, viewOf } from "./serving.js";

interface Message {
  $ref?: string;
  content?: Record<string, { schema?: object }>;
}

interface Operation {
  security?: object[];
  requestBody?: Message;
  responses: Record<string, Message>;
}

interface Description {
  paths: Record<string, Record<string, Operation>>;
  components: { responses: Record<string, Message> };
}

let origin: string;
let admin: Pass;
let description: Description;
/** By "METHOD /path". */
let operations: Map<string, Operation>;

test.beforeEach(async ({ project }) => {
  await loadBookWithRoles(project);
  project.editModel((model) =>
    model.replace(
      "    measures:",
      "    loans: {dpd: dpd, balance: balance, bucket: bucket}\n    keep: {daily: forever, history: old/}\n    measures:",
    ),
  );
  await project.succeed(["refresh"]);
  await (await openSqlite(project.path("core.sqlite"))).run("CREATE TABLE cards (id INTEGER PRIMARY KEY)");
  project.editModel(
    (model) =>
      `${model}sources: {core: "sqlite:core.sqlite"}\nreplicas: {core: {from: core, to: mart, tables: [cards], serve: false}}\n`,
  );
  admin = await addUserWithToken(project, "ann", "--role admin");
  ({ origin } = await project.serve());
  description = JSON.parse(
    (await send(`${origin}/api/v1/openapi.json`, { headers: admin })).text,
  ) as Description;
  operations = new Map();
  for (const [path, item] of Object.entries(description.paths))
    for (const [method, operation] of Object.entries(item))
      if (method !== "parameters") operations.set(`${method.toUpperCase()} ${path}`, operation);
});

function expectDescribed(what: string, message: Message | undefined, type: string, text: string): void {
  const name = message?.$ref?.split("/").at(-1);
  const found = name ? description.components.responses[name] : message;
  expect(found, what).toBeDefined();
  if (!text) return;
  const schema = found?.content?.[type]?.schema;
  expect(schema, `${what} as ${type}`).toBeDefined();
  const validate = new Ajv({ unknownFormats: ["password", "int64"] }).compile({
    ...schema,
    components: description.components,
  });
  const isValid = validate(type === "application/json" ? JSON.parse(text) : text);
  expect(isValid, `${what}: ${JSON.stringify(validate.errors)}`).toBe(true);
}

/** Holds the request and its reply against the description. */
async function call(route: string, who?: Pass, body?: object, argument = "1", search = "") {
  const [method, path = ""] = route.split(" ");
  const { requestBody, responses = {} } = operations.get(route) ?? {};
  const text = body && JSON.stringify(body);
  if (text) expectDescribed(`the body of ${route}`, requestBody, "application/json", text);
  const url = origin + path.replace(/\{.*\}/, argument) + search;
  const reply = await send(url, { method, headers: who, body: text });
  const status = reply.status ?? 0;
  const response = responses[status] ?? (status >= 400 ? responses.default : undefined);
  expectDescribed(
    `${route} ${status}`,
    response,
    reply.headers["content-type"]?.split(";")[0] ?? "",
    reply.text,
  );
  return { status, text: reply.text };
}

test("every route is described, with all of its methods", async () => {
  const table = readFileSync(join(repository, "src/server/routes.c"), "utf8");
  const routes = [...table.matchAll(/\{"([A-Z]+)", "(.+?)"/g)].map((row) => row.slice(1).join(" "));
  expect([...operations.keys()].sort()).toEqual(routes.sort());
  for (const path of Object.keys(description.paths)) {
    const { headers } = await send(origin + path.replace(/\{.*\}/, "1"), {
      method: "OPTIONS",
      headers: admin,
    });
    for (const method of (headers.allow ?? "none").split(", "))
      expect(operations.has(`${method} ${path}`), path).toBe(true);
  }
});

test("a route needs a token unless it is described as open", async () => {
  for (const [route, { security }] of operations) {
    const [method, path = ""] = route.split(" ");
    const { headers } = await send(origin + path.replace(/\{.*\}/, "1"), { method });
    if (security?.length !== 0) expect(headers["www-authenticate"], route).toBe("Bearer");
    else if (route !== "POST /signin") expect(headers["www-authenticate"], route).toBeUndefined();
  }
});

test("every described route answers as described", async ({ project }) => {
  const waiting = new Set(operations.keys());
  const succeed = async (route: string, body?: object, argument?: string, who = admin) => {
    const { status, text } = await call(route, who, body, argument);
    expect(status, `${route}: ${text}`).toBeLessThan(400);
    waiting.delete(route);
    return text;
  };
  await succeed("POST /api/v1/users", { name: "bo", roles: ["north"], password: PASSWORD });
  await succeed(
    "PATCH /api/v1/users/{name}",
    { roles: ["regional"], attributes: { region: ["North"] } },
    "bo",
  );
  const token = JSON.parse(await succeed("POST /api/v1/tokens", { user: "bo" })) as {
    id: string;
    token: string;
  };
  const bo = { authorization: `Bearer ${token.token}` };
  await succeed("POST /signin", { name: "bo", password: PASSWORD });
  await succeed("POST /api/v1/me/password", { current: PASSWORD, new: `${PASSWORD}!` }, "", bo);
  await succeed("POST /api/v1/query", {
    by: ["region", "dpd@-1d"],
    measures: ["balance", "par"],
    totals: [[]],
  });
  await succeed("POST /api/v1/query", { list: ["id", "bucket"], skip: ["aggregates"] }, "", bo);
  await succeed("POST /api/v1/pivot", {
    rows: { fields: ["region", "owner"], depth: 2, keep: [{ field: "owner", by: "balance", top: 1 }] },
    columns: { fields: ["as_of.month"] },
    values: ["balance", { measure: "par", show: "change", since: "-1d" }],
  });
  await succeed("POST /api/v1/report", { report: "roll", from: "2026-12-29", months: 1 }, "", bo);
  await succeed("POST /api/v1/report", { report: "contract", key: [2] });
  await succeed("POST /api/v1/query", { list: ["id"], behind: { report: "worklist", figure: {} } });
  await succeed("POST /api/v1/export", { list: ["id"] });
  await succeed("POST /api/v1/export", { report: "bridge", by: "region" });
  await succeed("POST /api/v1/views", { name: "Regions", state: viewOf({ rows: sideOf(["region"]) }) });
  await succeed("PATCH /api/v1/views/{id}", { roles: ["regional"], pinned: true });
  const url = `${origin}/api/v1/export?download=true`;
  const { text } = await send(url, { headers: admin, body: '{"list": ["id"]}' });
  expectDescribed(url, operations.get("POST /api/v1/export")?.responses[202], "application/json", text);
  await succeed("GET /api/v1/export/{id}", undefined, (JSON.parse(text) as { id: string }).id);
  await succeed("POST /api/v1/jobs/cancel", { cube: "book" });
  await succeed("POST /api/v1/jobs", { from: "2026-12-29", accept: false });
  project.write({ "in/2026-01-01.csv": "no header" });
  const failedBatch = async () =>
    (await report(project, "log")).find(({ outcome }) => outcome === "failed")?.batch;
  await soon(() => project.run(["refresh"]).then(failedBatch)).toBeDefined();
  for (const [route, body, argument, search] of [
    ["POST /api/v1/batches/{id}/retry", undefined, JSON.stringify(await failedBatch())],
    ["POST /api/v1/archives", { cube: "book" }],
    ["POST /api/v1/restores", { cube: "book", from: "2026-12-29", to: "2026-12-29", days: 1 }],
    ["DELETE /api/v1/restores", undefined, "", "?cube=book"],
  ] as const) {
    await soon(async () => (await call(route, admin, body, argument, search)).status).toBe(202);
    waiting.delete(route);
  }
  await project.succeed(["replicate", "--until-caught-up"]);
  await project.succeed(["reconcile", "core"]);
  await succeed("POST /api/v1/replicas/tables", { replica: "core", table: "cards", action: "pause" });
  for (const route of waiting) if (route.startsWith("GET ")) await succeed(route);

  expect((await call("POST /api/v1/query", bo, { by: ["nothing"] })).status).toBe(400);
  expect((await call("POST /api/v1/report", bo, { report: "contract", key: [3] })).status).toBe(404);
  expect((await call("GET /api/v1/users", bo)).status).toBe(403);
  expect((await call("GET /api/v1/model")).status).toBe(401);
  await succeed("DELETE /api/v1/views/{id}");
  await succeed("DELETE /api/v1/tokens/{id}", undefined, token.id);
  await succeed("DELETE /api/v1/users/{name}", undefined, "bo");
  await succeed("POST /signout");
  expect([...waiting]).toEqual([]);
});
