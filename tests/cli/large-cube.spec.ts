/** The cube is read where it lies, so it may be larger than the memory that a process is allowed. */
import { statSync } from "node:fs";
import { join } from "node:path";
import { filesIn } from "../support/files.js";
import { expect, test } from "../support/index.js";
import { Desk } from "./desk.js";
import { ADMIN, COLUMNS, loadNoise, SCAN, sumsIn } from "./noise-book.js";

const ALLOWED = 48_000_000;
/** A thread's stack counts as data. */
const limits = [`--data=${ALLOWED}`, "--stack=1000000"];

test("a cube larger than the memory allowed answers, and a query past it is refused", async ({ project }) => {
  await loadNoise(project);
  const folder = project.path(".daybook/cube");
  const bytes = filesIn(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
  expect(bytes).toBeGreaterThan(ALLOWED);

  const { stdout } = await project.succeed(["query", JSON.stringify(SCAN), "--format", "csv"], { limits });
  expect(stdout).toBe(project.read("sums.csv"));

  const desk = await Desk.open(project, ADMIN, { limits });
  expect((await desk.ask({ ...SCAN, by: COLUMNS, measures: ["n"] })).error?.message).toContain(
    "MB of memory",
  );
  expect((await desk.query(SCAN)).rows.join()).toBe(sumsIn(project));
});
