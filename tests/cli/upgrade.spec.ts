/** A home that an earlier version stored opens whole. */
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { DATES, rowsAtLast, TODAY, VIEW } from "../homes/contents.js";
import { call, sessionOf } from "../support/accounts.js";
import { repository } from "../support/daybook.js";
import { expect, test } from "../support/index.js";
import type { Reply } from "../support/index.js";
import { CUBES, deliver, paidIn } from "./archive/bank.js";
import { allRows } from "./archive/stores.js";

const HOMES = join(repository, "tests/homes");
const bundles = readdirSync(HOMES).filter((name) => name.endsWith(".tar.gz"));

test("there is a stored home of today's format", async ({ project }) => {
  project.write({ "daybook.yaml": "sources: {core: 'sqlite:core.db'}" });
  await project.succeed(["user", "list"]);
  const format = project.inCatalog("PRAGMA user_version");
  expect(bundles, "tests/homes/make.ts makes one").toContain(`format-${format}.tar.gz`);
});

for (const bundle of bundles) {
  test(`${bundle} keeps its rows, history, users and views, and goes on`, async ({ project }) => {
    execFileSync("tar", ["--extract", "--no-same-owner", "--file", join(HOMES, bundle)], {
      cwd: project.folder,
    });
    const rows = DATES.flatMap(rowsAtLast);
    for (const cube of CUBES) {
      expect((await project.query(allRows(cube, "both"))).rows).toEqual(rows);
      expect((await project.query({ cube, measures: ["paid"] })).rows).toEqual([[paidIn(rows)]]);
    }
    await project.succeed(["verify"]);

    const server = await project.serve();
    const nora = await sessionOf(server, "nora");
    expect((await call(server, "GET /api/v1/views/1", nora)).json()).toMatchObject(VIEW);
    const hers = (await (
      await call(server, "POST /api/v1/query", nora, allRows("book", "both"))
    ).json()) as Reply;
    expect(hers.rows).toEqual(rows.filter(([, , region]) => region === "North"));

    deliver(project, [TODAY]);
    await project.succeed(["refresh", "book"]);
    await project.succeed(["restore", "book", "--from", "2019-12-01", "--to", TODAY]);
    expect((await project.query(allRows("book", "current"))).rows).toEqual([...rows, ...rowsAtLast(TODAY)]);
  });
}
