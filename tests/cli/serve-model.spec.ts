/** What a user is told of the model, and a model that changes under a running server. */
import { closeSync, openSync, readdirSync, renameSync, rmSync, symlinkSync, writeSync } from "node:fs";
import { addUserWithToken } from "../support/accounts.js";
import type { Pass } from "../support/accounts.js";
import { send } from "../support/http.js";
import { expect, test } from "../support/index.js";
import type { Server } from "../support/index.js";
import { ask, loadBookWithRoles, TOTAL } from "./serving.js";

let server: Server;
let admin: Pass, north: Pass;

test.beforeEach(async ({ project }) => {
  await loadBookWithRoles(project);
  admin = await addUserWithToken(project, "ann", "--role admin");
  north = await addUserWithToken(project, "nell", "--role north");
  server = await project.serve();
});

const total = (who: Pass) => ask(`${server.origin}/api/v1/query`, who, TOTAL);
const modelOf = (who: Pass) => ask(`${server.origin}/api/v1/model`, who);
const metrics = async () => (await send(`${server.origin}/metrics`, { headers: admin })).text;

test("the model holds only what the user's roles show", async ({ project }) => {
  const model = await modelOf(await addUserWithToken(project, "tom", "--role trainee"));
  expect(model.cubes).toMatchObject([
    {
      rights: { all_rows: true, export: false },
      hierarchies: [{ levels: ["region"] }],
      measures: [{ name: "contracts" }, { name: "balance" }],
    },
  ]);
  expect(JSON.stringify(model)).not.toMatch(/owner|dpd|bucket/);
  expect((await modelOf(north)).cubes).toMatchObject([{ rights: { all_rows: false, export: true } }]);
  expect((await modelOf(await addUserWithToken(project, "max", "--role monitor"))).cubes).toEqual([]);
});

test("a changed role holds from the very next request", async ({ project }) => {
  const model = project.read("daybook.yaml");
  const balances = ["1500.00", "500.00", "1234567.89"];
  for (let round = 0; round < 30; round++) {
    const changed = model.replace("{region: North}", `{id: ${(round % 3) + 1}}`);
    project.write({ [round % 5 ? "daybook.yaml" : "next.yaml"]: changed });
    if (round % 5 === 0) renameSync(project.path("next.yaml"), project.path("daybook.yaml"));
    expect((await total(north)).rows).toEqual([[balances[round % 3]]]);
  }
});

test("requests go on while the model changes under them", async ({ project }) => {
  const model = project.read("daybook.yaml");
  await Promise.all(
    Array.from({ length: 6 }, async (_, client) => {
      for (let round = 0; round < 20; round++) {
        if (client === 0) project.write({ "daybook.yaml": `${model}# ${round}\n` });
        expect((await total(north)).rows).toEqual([["2000.00"]]);
      }
    }),
  );
});

test("a broken model leaves the old one serving, and is reported once", async ({ project }) => {
  const model = project.read("daybook.yaml");
  project.write({ "daybook.yaml": model.replace("{region: North}", "{regoin: North}") });
  for (let i = 0; i < 3; i++) expect((await total(north)).rows).toEqual([["2000.00"]]);
  expect((await modelOf(admin)).fault).toMatchObject({ message: expect.stringContaining("regoin") });
  expect(await modelOf(north)).not.toHaveProperty("fault");
  expect(await metrics()).toContain("daybook_model_broken 1\n");

  rmSync(project.path("daybook.yaml"));
  expect((await total(north)).rows).toEqual([["2000.00"]]);
  project.write({ "daybook.yaml": `${model}home: elsewhere\n` });
  expect((await modelOf(admin)).fault).toMatchObject({ hint: expect.stringContaining("restart") });
  project.write({ "daybook.yaml": model });
  expect(await metrics()).toContain("daybook_model_broken 0\n");
  expect((await server.stop()).stderr.match(/error: .*regoin/g)).toHaveLength(1);
});

test("a file that is half written is not served, even if that half is valid", async ({ project }) => {
  const cubes = project.read("daybook.yaml").split("roles:")[0] ?? "";
  const file = openSync(project.path("daybook.yaml"), "w");
  writeSync(file, `${cubes}roles:\n  north:\n    book:\n      export: false\n`);
  expect((await total(north)).rows).toEqual([["2000.00"]]);
  writeSync(file, "      where: {id: 2}\n");
  closeSync(file);
  expect((await total(north)).rows).toEqual([["500.00"]]);
});

test("a model that needs a refresh says so, and its roles hold at once", async ({ project }) => {
  project.editModel((model) => model.replace("CASE id", "CASE id + 1").replace(/north: .*/, "north: {}"));
  expect(await total(admin)).toMatchObject({
    status: 503,
    error: { hint: expect.stringContaining("refresh") },
  });
  expect((await total(north)).status).toBe(403);
  expect(await metrics()).toContain('daybook_needs_refresh{cube="book"} 1\n');
  await project.succeed(["refresh"]);
  expect((await total(admin)).rows).toEqual([["1236560.39"]]);
});

test("the cause of a failure goes to the log and to administrators only", async ({ project }) => {
  const folder = project.path(".daybook/cube/book");
  for (const name of readdirSync(folder)) {
    rmSync(`${folder}/${name}`);
    symlinkSync(name, `${folder}/${name}`);
  }
  const reply = await total(north);
  expect(reply.status).toBe(500);
  expect(JSON.stringify(reply)).not.toContain(".daybook");
  await expect.poll(() => server.output.stderr).toContain(folder);
  expect(JSON.stringify(await total(admin))).toContain(folder);
});
