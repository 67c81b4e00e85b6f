/** Events that are copied, or moved to another date, never count twice. */
import { renameSync, rmSync } from "node:fs";
import { expect, test } from "../support/index.js";
import { D1, D2, D3, book, lines, refuse, sums } from "./loading.js";

const D4 = "2026-12-31";
const model = book({ kind: "events", key: "", columns: "at: timestamp", feeds: 'all: {files: "in/*.csv"}' });
const file = (...rows: string[]) => lines("as_of,id,amount,at", ...rows);
const row = (date: string, id: string, amount: number) => `${date},${id},${String(amount)},${date} 08:15`;
const ROWS = [row(D1, "a", 10), row(D1, "a", 10), row(D2, "b", 5), row(D3, "c", 1)];
const ORIGINAL = file(...ROWS);
const LOADED = { [D1]: "20.00", [D2]: "5.00", [D3]: "1.00" };

test.beforeEach(async ({ project }) => {
  project.write({ ...model, "in/a.csv": ORIGINAL });
  await project.succeed(["refresh"]);
});

test("a copy is held until the original goes, or both are accepted", async ({ project }) => {
  project.write({ "in/b.csv": ORIGINAL });
  expect(await refuse(project)).toContain(`${D1} is held: in/b.csv repeats rows of in/a.csv`);
  rmSync(project.path("in/a.csv"));
  await project.succeed(["refresh"]);
  expect(await sums(project)).toEqual(LOADED);

  project.write({ "in/c.csv": file(...ROWS, row(D3, "d", 2)) });
  await refuse(project);
  expect(await sums(project)).toEqual(LOADED);
  await project.succeed(["refresh", "--accept"]);
  await project.succeed(["refresh"]);
  expect(await sums(project)).toEqual({ [D1]: "40.00", [D2]: "10.00", [D3]: "4.00" });
});

for (const [name, from, to, moved] of [
  ["the first date to a new one", D1, D4, { [D2]: "5.00", [D3]: "1.00", [D4]: "20.00" }],
  ["the first date to another", D1, D2, { [D2]: "25.00", [D3]: "1.00" }],
  ["a later date", D2, D4, { [D1]: "20.00", [D3]: "1.00", [D4]: "5.00" }],
] as const)
  test(`a move of ${name} is held as a whole`, async ({ project }) => {
    project.write({ "in/a.csv": ORIGINAL.replaceAll(from, to) });
    expect(await refuse(project)).toContain(`${from} is held`);
    await refuse(project);
    expect(await sums(project)).toEqual(LOADED);
    await project.succeed(["refresh", "--accept"]);
    expect(await sums(project)).toEqual(moved);
  });

test("a move in a renamed file is held, and both dates can be kept", async ({ project }) => {
  renameSync(project.path("in/a.csv"), project.path("in/b.csv"));
  project.write({ "in/b.csv": ORIGINAL.replaceAll(D1, D4) });
  expect(await refuse(project)).toContain(`to keep both, add \`--from ${D2}\``);
  expect(await sums(project)).toEqual(LOADED);
  await project.succeed(["refresh", "--accept", "--from", D2]);
  await project.succeed(["refresh"]);
  expect(await sums(project)).toEqual({ ...LOADED, [D4]: "20.00" });
});

test("rows that leave a date which fails are held with it", async ({ project }) => {
  project.write({ "in/a.csv": file(`${D1},a,x,`, ...ROWS.slice(2), row(D4, "a", 10)) });
  expect(await refuse(project)).toContain(`${D4} is held`);
  expect(await sums(project)).toEqual(LOADED);
});

test("a rolling export loses nothing, even to a late row for an old date", async ({ project }) => {
  project.write({ "in/a.csv": file(row(D3, "c", 1), row(D4, "d", 7)) });
  await project.succeed(["refresh"]);
  project.write({ "in/a.csv": file(row("2026-12-01", "e", 3), row(D3, "c", 1), row(D4, "d", 7)) });
  await project.succeed(["refresh", "--accept"]);
  expect(await sums(project)).toEqual({ ...LOADED, "2026-12-01": "3.00", [D4]: "7.00" });
});

test("a rolling export whose days are alike is not held", async ({ project }) => {
  for (const dates of [
    [D1, D2, D3],
    [D2, D3, D4],
  ]) {
    project.write({ "in/daily.csv": file(...dates.map((date) => row(date, "rent", 100))) });
    await project.succeed(["refresh"]);
  }
  expect(await sums(project)).toEqual({ [D1]: "120.00", [D2]: "105.00", [D3]: "101.00", [D4]: "100.00" });
});
