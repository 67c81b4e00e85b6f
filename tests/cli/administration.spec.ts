import {
  addUser,
  auditOf,
  call,
  loadTeamBook,
  PASSWORD,
  seenBy,
  sessionOf,
  TEAM_MODEL,
  tokenOf,
} from "../support/accounts.js";
import { expect, test } from "../support/index.js";
import type { Reply } from "../support/index.js";

test.beforeEach(async ({ project }) => {
  await loadTeamBook(project);
  await addUser(project, "root", "--role admin");
});

test("users and tokens are managed over HTTP", async ({ project }) => {
  const root = await tokenOf(project, "root");
  const server = await project.serve();
  const added = await call(server, "POST /api/v1/users", root, {
    name: "zoë",
    roles: ["regional"],
    password: PASSWORD,
  });
  expect([added.status, added.json()]).toMatchObject([
    201,
    { warnings: [expect.stringContaining("region")] },
  ]);
  const zoe = await sessionOf(server, "zoë");
  expect(await seenBy(server, zoe)).toBe(0);
  await call(server, "PATCH /api/v1/users/zoë", root, { attributes: { region: ["North", "West"] } });
  expect(await seenBy(server, zoe)).toBe(301);
  const listed = (await call(server, "GET /api/v1/users", root)).text;
  expect(JSON.parse(listed)).toMatchObject({
    users: [{ name: "root" }, { name: "zoë", has_password: true }],
  });
  expect(listed).not.toContain("argon2");

  const made = await call(server, "POST /api/v1/tokens", root, { user: "zoë", label: "Reports" });
  const { id, token } = made.json() as { id: number; token: string };
  expect(await seenBy(server, { authorization: `Bearer ${token}` })).toBe(301);
  expect((await call(server, "GET /api/v1/tokens?user=zoë", root)).json()).toMatchObject({
    rows: [[id, "zoë", "Reports", expect.any(String)]],
  });
  expect((await call(server, `DELETE /api/v1/tokens/${id}`, root)).status).toBe(204);
  expect(await seenBy(server, { authorization: `Bearer ${token}` })).toBe("401");

  const routes =
    "GET users,POST users,PATCH users/zoë,DELETE users/root,GET tokens,POST tokens,DELETE tokens/1,GET audit";
  for (const route of routes.split(","))
    expect((await call(server, route.replace(" ", " /api/v1/"), zoe)).status, route).toBe(403);
  const mistakes = [
    { roles: [] },
    { roles: [1] },
    { roles: ["boss"] },
    { role: "admin" },
    { name: "x" },
    { attributes: [] },
    { attributes: { region: [{}] } },
    { password: 12345678 },
    [],
  ];
  for (const body of mistakes)
    expect((await call(server, "PATCH /api/v1/users/zoë", root, body)).status, JSON.stringify(body)).toBe(
      400,
    );
  expect((await call(server, "POST /api/v1/users", root, { name: "roleless" })).status).toBe(400);

  expect((await call(server, "DELETE /api/v1/users/zoë", root)).status).toBe(204);
  expect(await seenBy(server, zoe)).toBe("401");
  for (const [route, body] of [
    ["DELETE /api/v1/users/zoë"],
    ["PATCH /api/v1/users/zoë", { roles: ["admin"] }],
    [`DELETE /api/v1/tokens/${id}`],
    ["GET /api/v1/tokens?user=zoë"],
    ["POST /api/v1/tokens", { user: "zoë" }],
  ] as [string, object?][])
    expect((await call(server, route, root, body)).status, route).toBe(404);
  expect((await auditOf(project, "--user", "ROOT")).map(({ action }) => action).join(" ")).toBe(
    "user_added user_changed token_added token_revoked user_removed",
  );
});

test("the audit trail is filtered and paged", async ({ project }) => {
  await addUser(project, "ann", "--role regional --set region=North");
  const root = await tokenOf(project, "root");
  const server = await project.serve();
  const ann = await sessionOf(server, "ann");
  await call(server, "POST /api/v1/query", ann, { cube: "book", list: ["id"] });
  await call(server, "POST /signout", ann);
  expect(await auditOf(project, "--user", "ann")).toMatchObject([
    { action: "sign_in", client: "127.0.0.1" },
    { action: "drill_through", cube: "book" },
    { action: "sign_out" },
  ]);
  expect(await auditOf(project, "--text", "NORTH")).toMatchObject([
    { action: "user_added", detail: { name: "ann" } },
  ]);

  const page = async (filter: string) =>
    ((await call(server, `GET /api/v1/audit?${filter}`, root)).json() as Reply).rows;
  const all = await page("");
  expect(await page("limit=2")).toEqual(all.slice(0, 2));
  expect(await page(`limit=2&before=${String(all[1]?.[0])}`)).toEqual(all.slice(2, 4));
  const [last = "", first = ""] = [all[0], all.at(-1)].map((row) => String(row?.[1]).slice(0, 10));
  expect(await page(`from=${first}&to=${last}`)).toEqual(all);
  expect([await page("to=2001-01-01"), await page("from=2999-01-01")]).toEqual([[], []]);
  for (const filter of ["limit=0", "limit=1001", "from=today", "action=signin"])
    expect((await call(server, `GET /api/v1/audit?${filter}`, root)).status, filter).toBe(400);
});

test("a change of roles is audited once, when a server loads it", async ({ project }) => {
  await (await project.serve()).stop();
  await (await project.serve()).stop();
  project.write({ "daybook.yaml": TEAM_MODEL.replace("{book: {}}", "{book: {export: false}}") });
  await project.serve();
  expect((await auditOf(project, "--action", "roles_changed")).map(({ detail }) => detail)).toMatchObject([
    { what: "roles.head_office", before: null },
    { what: "roles.regional", before: null },
    { what: "roles.head_office", before: { book: { export: true } }, after: { book: { export: false } } },
  ]);
});
