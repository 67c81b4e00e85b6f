/** Refresh, replication and backup, with a fault at each step. archive-faults.spec.ts has archive and restore. */
import { existsSync } from "node:fs";
import { checkEnding, Walk, WALK_TIMEOUT } from "../support/faults/walk.js";
import type { Trouble } from "../support/faults/walk.js";
import { expect, test } from "../support/index.js";
import type { Project } from "../support/index.js";
import { deliver, rowsOn, writeModel } from "./archive/bank.js";
import { archive, GONE, inventory, load } from "./archive/jobs.js";
import { allRows } from "./archive/stores.js";

test.describe.configure({ timeout: WALK_TIMEOUT });

const TROUBLES: Trouble[] = [
  { fault: "kill", share: 2 },
  { fault: "io", share: 1 },
  { fault: "full", lasts: true, share: 1 },
];

/** `look` gives what is stored, which after a fault must be one of `states`. The last is that of a job that ends. */
async function walkThrough<State>(
  project: Project,
  args: string[],
  look: () => Promise<State>,
  states: State[],
) {
  const walk = await Walk.rehearse(project, args);
  const tidy = inventory(project);
  for (const trouble of TROUBLES) {
    const failures = await walk.meet(trouble, async (outcome) => {
      checkEnding(outcome, trouble);
      expect(states).toContainEqual(await look());
      await project.succeed(args);
      expect(await look()).toEqual(states.at(-1));
      expect(inventory(project), "the files that are left").toEqual(tidy);
    });
    expect.soft(failures.join("\n\n")).toBe("");
  }
}

const [FIRST, SECOND] = ["2020-06-01", "2020-06-02"];
const corrected = (date: string) => rowsOn(date).slice(1);

for (const cube of ["book", "payments"]) {
  test(`a refresh of ${cube} leaves each date wholly old or wholly new`, async ({ project }) => {
    writeModel(project);
    deliver(project, [FIRST]);
    await project.succeed(["refresh", cube]);
    deliver(project, [FIRST], corrected);
    deliver(project, [SECOND]);
    const look = async () => (await project.query(allRows(cube, "current"))).rows;
    const states = [rowsOn(FIRST), corrected(FIRST), [...corrected(FIRST), ...rowsOn(SECOND)]];
    await walkThrough(project, ["refresh", cube], look, states);
  });
}

test("a backup is wholly the old one or wholly the new", async ({ project }) => {
  const args = ["backup", "copy"];
  const everything = allRows("payments", "both");
  await load(project, "payments");
  const before = (await project.query(everything)).rows;
  await project.succeed(args);
  deliver(project, [GONE], corrected);
  for (const job of [["refresh", "payments"], archive("payments")]) await project.succeed(job);
  const after = before.filter((row) => row !== before.find(([date]) => date === GONE));
  const query = ["-C", "copy", "query", JSON.stringify(everything), "--engine", "duckdb"];
  const look = async () => (await project.json(query)).rows;
  await walkThrough(project, args, look, [before, after]);
});

test("a replica shows whole transactions, and applies each once", async ({ project }) => {
  const transfer = "UPDATE cards SET owed = owed + iif(id = 1, -7, 7) WHERE id < 3";
  project.sqlite(
    "core.db",
    "CREATE TABLE cards (id INTEGER PRIMARY KEY, owed INT); INSERT INTO cards VALUES (1, 10), (2, 20)",
  );
  project.write({
    "daybook.yaml": `sources: {core: "sqlite:core.db"}\nreplicas: {core: {from: core, to: mart, tables: [cards]}}\n`,
  });
  const args = ["replicate", "--until-caught-up"];
  await project.succeed(args);
  project.sqlite("core.db", `BEGIN; ${transfer}; INSERT INTO cards VALUES (3, 5); COMMIT`);
  const copy = ".daybook/replicas/core/copy.db";
  expect(existsSync(project.path(copy))).toBe(true);
  const look = () =>
    Promise.resolve(
      project.sqlite(copy, "SELECT group_concat(owed) FROM (SELECT owed FROM cards ORDER BY id)"),
    );
  await walkThrough(project, args, look, ["10,20", "3,27,5"]);
});
