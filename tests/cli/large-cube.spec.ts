/** The cube is read where it lies, so it may be larger than the memory that a process is allowed. */
import { statSync } from "node:fs";
import { join } from "node:path";
import { filesIn } from "../support/files.js";
import { expect, test } from "../support/index.js";
import { send } from "../support/network.js";
import { writeParquet } from "./loading.js";
import { addUser } from "./serving.js";

const ALLOWED = 48_000_000;
/** A thread's stack counts as data. */
const limits = [`--data=${ALLOWED}`, "--stack=1000000"];
const COLUMNS = ["a", "b", "c", "d", "e", "f", "g", "h"];
const each = (write: (name: string) => string) => COLUMNS.map(write).join(", ");

const MODEL = `cubes:
  noise:
    kind: events
    date: day
    columns: {day: date, ${each((name) => `${name}: integer`)}}
    feeds: {all: {files: in.parquet}}
    measures: {n: {count: rows}, ${each((name) => `sum_${name}: {sum: ${name}}`)}}
`;
/** No encoding makes hashes smaller. */
const ROWS = `SELECT DATE '2026-12-01' + (n % 4)::INT AS day, ${each((name) => `(hash(n || '${name}') >> 4)::BIGINT AS ${name}`)}
  FROM range(1000000) t(n)`;

test("a cube larger than the memory allowed answers, and a query past it is refused", async ({ project }) => {
  project.write({ "daybook.yaml": MODEL });
  await writeParquet(project, "in.parquet", ROWS);
  await writeParquet(
    project,
    "sums.csv",
    `SELECT ${each((name) => `sum(${name}) AS sum_${name}`)} FROM '${project.path("in.parquet")}'`,
  );
  await project.succeed(["refresh"]);
  const folder = project.path(".daybook/cube");
  const bytes = filesIn(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
  expect(bytes).toBeGreaterThan(ALLOWED);

  const scan = {
    cube: "noise",
    measures: COLUMNS.map((name) => `sum_${name}`),
    skip: ["aggregates", "cache"],
  };
  const { stdout } = await project.succeed(["query", JSON.stringify(scan), "--format", "csv"], { limits });
  expect(stdout).toBe(project.read("sums.csv"));

  const headers = { ...(await addUser(project, "ann", "admin")), "content-type": "application/json" };
  const { origin } = await project.serve(["serve"], { limits });
  const ask = async (query: object) =>
    (await send(`${origin}/api/v1/query`, { headers, body: JSON.stringify(query) })).text;
  expect(await ask({ ...scan, by: COLUMNS, measures: ["n"] })).toContain("MB of memory");
  expect((await ask(scan)).replaceAll(/["\s]/g, "")).toContain(`[[${stdout.split("\n")[1]}]]`);
});
