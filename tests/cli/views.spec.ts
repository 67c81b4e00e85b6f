/** Saved views over HTTP: who may read and change one, and what a reader is told of it. */
import { addUserWithToken } from "../support/accounts.js";
import type { Pass } from "../support/accounts.js";
import { send } from "../support/http.js";
import { expect, Project, test } from "../support/index.js";
import { loadBookWithRoles, sideOf, viewOf } from "./serving.js";
import { HEADER } from "./small-book.js";

interface Saved {
  id: number;
  name: string;
  state: Record<string, unknown>;
}

let project: Project;
let origin: string;
const who: Record<string, Pass> = {};

test.beforeAll(async () => {
  project = new Project();
  await loadBookWithRoles(project);
  project.write({ "in/2026-12-28.csv": `${HEADER}9,North,Gone,70.00,0\n` });
  await project.succeed(["refresh"]);
  project.editModel(
    (model) => `${model}  office: {book: {}}\n  collector: {book: {detail: {dpd: {gt: 30}}}}\n`,
  );
  for (const role of ["admin", "office", "north", "trainee", "monitor", "collector"])
    who[role] = await addUserWithToken(project, role, `--role ${role}`);
  ({ origin } = await project.serve());
});
test.afterAll(() => project.dispose());

async function call(user: string, method: string, route: string, body?: object) {
  const { status, text } = await send(`${origin}/api/v1/${route}`, {
    method,
    headers: who[user],
    body: body && JSON.stringify(body),
  });
  return { status, text, json: JSON.parse(text || "{}") as Saved & { views: Saved[] } };
}

async function save(user: string, state: object, more: object = { everyone: true }): Promise<string> {
  const { status, text, json } = await call(user, "POST", "views", { name: "A view", state, ...more });
  expect(status, text).toBe(201);
  return `views/${json.id}`;
}

async function listed(user: string, route: string) {
  return (await call(user, "GET", "views")).json.views.find(({ id }) => `views/${id}` === route);
}

const only = (field: string, values: unknown[], exclude = false) => ({ field, values, exclude });
const range = (field: string, from: string, to: string, blanks = false) => ({ field, from, to, blanks });

async function filtersFor(reader: string, filters: object[]) {
  return (await call(reader, "GET", await save("office", viewOf({ filters })))).json.state.filters;
}

test("a reader gets no path, drill-through or position, and its author gets all of it", async () => {
  const by = { measure: "balance" };
  const keep = (at: string) => ({ field: "owner", by, top: 1, at: [at] });
  const state = viewOf({
    rows: sideOf(["region", "owner"], {
      depth: 2,
      open: [["東京"]],
      closed: [["東京"]],
      sort: { by, at: ["東京"], except: ["東京"], descending: true },
      keep: [keep("東京"), keep("North")],
    }),
    columns: sideOf(["region@-1d"]),
    drill: { row: { path: ["東京"] }, column: { path: [] }, value: by, search: "東京" },
    unheard_of: "東京",
    compare: "-1d",
  });
  const route = await save("office", state);
  expect((await call("office", "GET", route)).json.state).toEqual(state);

  const { text, json } = await call("north", "GET", route);
  expect(text + (await call("north", "GET", "views")).text).not.toMatch(/東京|\\u6771/i);
  expect(json.state).toEqual(
    viewOf({
      rows: sideOf(["region", "owner"], {
        depth: 2,
        sort: { by, descending: true },
        keep: [{ field: "owner", by, top: 1 }, keep("North")],
      }),
      columns: sideOf(["region@-1d"]),
      compare: "-1d",
    }),
  );
});

test("a filter keeps only the reader's own members, of any date", async () => {
  expect(
    await filtersFor("north", [
      only("region", ["東京", "North", null]),
      only("owner", ['Bo, "B"', "Gone"], true),
      only("owner@-1d", ['Bo, "B"', "Ann", { is: "absent" }]),
      only("balance", ["1234567.89", "500.00"]),
      only("bucket", ["1-30"]),
    ]),
  ).toEqual([
    only("region", ["North", null]),
    only("owner", ["Gone"], true),
    only("owner@-1d", ["Ann", { is: "absent" }]),
    only("balance", ["500.00"]),
    only("bucket", ["1-30"]),
  ]);
  expect(await filtersFor("collector", [only("id", [1, 2, 3])])).toEqual([only("id", [2])]);
});

test("an emptied list stays, and matches nothing", async () => {
  expect(await filtersFor("north", [only("region", ["東京"])])).toEqual([only("region", [])]);
  const { json } = await call("north", "POST", "query", { measures: ["balance"], where: { region: [] } });
  expect(json).toMatchObject({ rows: [] });
});

test("the ends of a range of names or keys move in to the reader's own", async () => {
  expect(
    await filtersFor("north", [
      range("owner", 'Bo, "B"', ""),
      range("id", "2", "4"),
      range("region", "東京", "東京", true),
      range("dpd", "5", "90"),
    ]),
  ).toEqual([
    range("owner", "Gone", ""),
    range("id", "2", "2"),
    only("region", [null]),
    range("dpd", "5", "90"),
  ]);
});

test("a search stays only if it finds one of the reader's own", async () => {
  const search = (text: string, exclude = false) => ({ field: "region", match: "contains", text, exclude });
  expect(await filtersFor("north", [search("ORT"), search("東京"), search("東", true)])).toEqual([
    search("ORT"),
    only("region", []),
    only("region", [], true),
  ]);
});

test("what an administrator writes into a view is cut down for its owner too", async () => {
  const route = await save("north", viewOf(), {});
  await call("admin", "PATCH", route, { state: viewOf({ filters: [only("region", ["東京", "North"])] }) });
  expect((await call("north", "GET", route)).json.state.filters).toEqual([only("region", ["North"])]);
});

test("a view that needs a hidden field or cube is not there for that reader", async () => {
  const needs = [
    { rows: sideOf(["owner"]) },
    { columns: sideOf(["bucket@-1d"]) },
    { values: [{ measure: "par" }] },
    { filters: [range("dpd", "1", "")] },
    { rows: sideOf(["region"], { sort: { by: { measure: "late" }, descending: true } }) },
    { rows: sideOf(["region"], { keep: [{ field: "region", by: { measure: "late" }, top: 1 }] }) },
    { define: { bands: { late_days: { of: "dpd", from: [1] } } } },
  ];
  const absent = (await call("trainee", "GET", "views/99999")).text;
  for (const need of needs) {
    const route = await save("office", viewOf(need));
    expect(await listed("north", route)).toBeDefined();
    expect(await listed("trainee", route), JSON.stringify(need)).toBeUndefined();
    expect(await call("trainee", "GET", route)).toMatchObject({ status: 404, text: absent });
    expect(await call("trainee", "PATCH", route, { pinned: true })).toMatchObject({
      status: 404,
      text: absent,
    });
    expect((await call("trainee", "POST", "views", { name: "x", state: viewOf(need) })).json).toHaveProperty(
      "error",
    );
  }
  const plain = await save("office", viewOf());
  expect(await listed("trainee", plain)).toBeDefined();
  expect(await listed("monitor", plain)).toBeUndefined();
});

test("only its roles read a view, and only its owner or an administrator changes it", async () => {
  const route = await save("office", viewOf(), {});
  expect((await call("north", "GET", route)).status).toBe(404);
  expect(await listed("admin", route)).toBeUndefined();
  await call("office", "PATCH", route, { roles: ["north"] });
  expect(await listed("north", route)).toMatchObject({ owner: "office", may_change: false });
  expect((await call("collector", "GET", route)).status).toBe(404);

  for (const change of [{ name: "Mine" }, { state: viewOf() }, { roles: [] }, { everyone: true }])
    expect((await call("north", "PATCH", route, change)).status).toBe(403);
  expect((await call("north", "DELETE", route)).status).toBe(403);
  expect((await call("office", "PATCH", route, { featured: true })).status).toBe(403);

  await call("admin", "PATCH", route, { name: "Renamed", featured: true });
  await call("north", "PATCH", route, { pinned: false });
  expect(await listed("office", route)).toMatchObject({ name: "Renamed", pinned: true });
  expect(await listed("north", route)).toMatchObject({ pinned: false });
  expect((await call("office", "DELETE", route)).status).toBe(204);
  expect(await listed("north", route)).toBeUndefined();
});

test("a removed user's shared views pass to the administrators, and not to a namesake", async () => {
  who.leaver = await addUserWithToken(project, "leaver", "--role office");
  const [shared, own] = [await save("leaver", viewOf()), await save("leaver", viewOf(), { pinned: true })];
  await project.succeed(["user", "remove", "leaver"]);
  who.leaver = await addUserWithToken(project, "leaver", "--role office");
  expect(await listed("leaver", shared)).toMatchObject({
    owner: null,
    former_owner: "leaver",
    may_change: false,
  });
  expect(await listed("admin", shared)).toMatchObject({ may_change: true });
  expect((await call("admin", "GET", own)).status).toBe(404);
});

test("bad views, and those past a limit, are refused", async () => {
  const refusals: [object, string][] = [
    [{ name: " " }, "a name of 1 to 100"],
    [{ name: "x".repeat(101) }, "a name of 1 to 100"],
    [{ roles: ["nort"] }, "north"],
    [{ everyone: "yes" }, "true or false"],
    [{ state: [] }, "cube"],
    [{ state: viewOf({ filters: [{ field: "region", contains: "x" }] }) }, "filters"],
    [{ state: viewOf({ filters: [only("region", ["x".repeat(300_000)])] }) }, "at most 256 kB"],
  ];
  for (const [change, message] of refusals)
    expect(await call("office", "POST", "views", { name: "x", state: viewOf(), ...change })).toMatchObject({
      status: 400,
      text: expect.stringContaining(message),
    });
  for (let count = 0; count < 200; count++) await save("collector", viewOf(), {});
  expect((await call("collector", "POST", "views", { name: "x", state: viewOf() })).text).toContain(
    "200 saved views",
  );
});

test("the routes of loading are for administrators", async () => {
  for (const route of ["status", "dates", "jobs", "replicas", "batches"])
    expect((await call("office", "GET", route)).status).toBe(403);
  expect((await call("monitor", "GET", "freshness")).json).toMatchObject({ cubes: [] });
  expect((await call("admin", "GET", "dates")).json).toMatchObject({
    rows: [
      ["2026-12-28", 1, expect.stringMatching(/Z$/), "mart", null],
      ["2026-12-29", 2, expect.anything(), "mart", null],
      ["2026-12-30", 4, expect.anything(), "mart", null],
    ],
  });
});
