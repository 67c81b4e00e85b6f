/** A damaged file is never read as if it were whole: it is made again, or named with the way to get it back. */
import { execFileSync } from "node:child_process";
import {
  chownSync,
  copyFileSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { basename } from "node:path";
import { filesIn } from "../support/files.js";
import { expect, test } from "../support/index.js";
import type { Project, Reply } from "../support/index.js";
import { rowsOn, vintageOf } from "./archive/bank.js";
import { findFile, flipBit } from "./archive/damage.js";
import { archive, ARCHIVED, byCommand, checkAnswers, GONE, load, restore } from "./archive/jobs.js";
import { allRows } from "./archive/stores.js";
import { Desk } from "./desk.js";
import { book, D1, D2, lines, list, refuse, sums } from "./loading.js";

const [MART, CUBE] = [".daybook/mart/book", ".daybook/cube/book"];
const NEWEST = "2020-06-01";
/** Where the first strip of a cube's file starts. */
const FIRST_STRIP = 64;

/** Gives what it said, and "mended/lost" for each place that had either. */
async function verify(project: Project, code: number) {
  const outcome = await project.run(["verify", "--format", "json"]);
  expect(outcome.code, outcome.stderr).toBe(code);
  const { rows } = JSON.parse(outcome.stdout) as Reply;
  const touched = rows.filter(([, , , , mended, lost]) => mended !== 0 || lost !== 0);
  const found = Object.fromEntries(
    touched.map((row) => [row[1] as string, row.slice(4).map(Number).join("/")]),
  );
  return { said: outcome.stderr, found, rows };
}

async function loadTwoDays(project: Project, more = ""): Promise<void> {
  project.write({
    ...book({
      columns: "region: text",
      more: `lookups: {branches: {files: b.csv, on: branch, take: [region]}}\n    ${more}`,
    }),
    "b.csv": lines("branch,region", "B1,North"),
    [`in/${D1}.csv`]: lines("id,branch,amount", "a,B1,1", "b,B1,2"),
    [`in/${D2}.csv`]: lines("id,branch,amount", "a,B1,4", "b,B1,8"),
  });
  await project.succeed(["refresh"]);
}
const SUMS = { [D1]: "3.00", [D2]: "12.00" };

test("a sound home passes with each file counted, and only its owner can read it", async ({ project }) => {
  await load(project, "book");
  for (const args of [archive("book"), restore("book")]) await project.succeed(args);
  const { found, rows } = await verify(project, 0);
  expect(found).toEqual({});
  const folders = { mart: MART, summaries: ".daybook/summaries/book", history: "archive/book", cube: CUBE };
  const expected = Object.entries(folders).map(([place, folder]) => {
    const sizes = filesIn(project.path(folder)).map(
      (name) => statSync(project.path(`${folder}/${name}`)).size,
    );
    return ["book", place, sizes.length, sizes.reduce((sum, size) => sum + size), 0, 0];
  });
  expect(rows.slice(1)).toEqual(expected);
  const open = execFileSync("find", [".daybook", "archive", "-perm", "/077"], { cwd: project.folder });
  expect(String(open)).toBe("");
});

test("each kind of cube file is rebuilt when it is damaged or missing, with no feed", async ({ project }) => {
  await load(project, "book");
  await project.succeed(archive("book"));
  rmSync(project.path("in"), { recursive: true });
  const before = await vintageOf(project);
  const kinds = new Set(readdirSync(project.path(CUBE)).map((name) => name.replace(/.*\./, ".")));
  expect(kinds.size).toBeGreaterThanOrEqual(4);
  for (const kind of kinds) {
    const path = findFile(project, CUBE, kind);
    flipBit(path, FIRST_STRIP);
    expect(await verify(project, 0)).toMatchObject({
      found: { cube: "1/0" },
      said: expect.stringContaining(path),
    });
  }
  flipBit(findFile(project, CUBE, NEWEST, ".segment"), FIRST_STRIP);
  expect(await byCommand(project)(allRows("book", "current", { as_of: NEWEST }))).toEqual(rowsOn(NEWEST));
  rmSync(project.path(CUBE), { recursive: true });
  expect(await vintageOf(project)).toBe(before);
  await checkAnswers(byCommand(project), "book", ARCHIVED);
  expect((await verify(project, 0)).found).toEqual({});
});

test("a refresh that meets a damaged cube file builds it again and goes on", async ({ project }) => {
  await loadTwoDays(project);
  flipBit(findFile(project, CUBE, ".leaf"), FIRST_STRIP);
  project.write({ [`in/${D2}.csv`]: lines("id,branch,amount", "a,B1,4", "b,B1,16") });
  expect((await project.succeed(["refresh"])).stderr).toContain(".leaf is damaged");
  expect(await sums(project)).toEqual({ ...SUMS, [D2]: "20.00" });
});

test("the only currency of a cube is not read from a damaged file", async ({ project }) => {
  project.write({
    "daybook.yaml": `cubes: {book: {kind: events, date: day, columns: {day: date, currency: text, paid: integer},
      feeds: {all: {files: paid.csv}}, measures: {paid: {sum: paid, per: currency}}}}`,
    "paid.csv": lines("day,currency,paid", `${D1},EUR,5`),
  });
  await project.succeed(["refresh"]);
  const texts = findFile(project, CUBE, ".leaf");
  flipBit(texts, readFileSync(texts).indexOf("EUR"));
  expect((await project.query({ measures: ["paid"], units: true })).rows).toEqual([[5, "EUR"]]);
});

test("a server notices a file that changes or shrinks under it, and rebuilds it", async ({ project }) => {
  await load(project, "payments");
  const desk = await Desk.open(project);
  const query = { ...allRows("payments", "current", { as_of: NEWEST }), skip: ["cache"] };
  for (const harm of [(path: string) => flipBit(path, FIRST_STRIP), truncateSync]) {
    expect(await desk.rows(query)).toEqual(rowsOn(NEWEST));
    harm(findFile(project, ".daybook/cube/payments", "2020-06", ".segment"));
    const { status, error } = await desk.ask(query, "north");
    expect({ status, message: error?.message }).toEqual({
      status: 503,
      message: "this cube has lost a file, and is being rebuilt",
    });
    await expect.poll(async () => (await desk.ask(query)).rows).toEqual(rowsOn(NEWEST));
  }
});

test("a damaged file of the mart is never read, and is loaded again", async ({ project }) => {
  await loadTwoDays(project);
  const path = findFile(project, MART, D1);
  flipBit(path);
  for (const args of [
    ["query", "--by", "as_of", "--measure", "amount", "--engine", "duckdb"],
    ["sql", "SELECT count(*) FROM book"],
  ])
    expect(await project.run(args)).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining(`${path} is damaged`),
    });

  const { found, said } = await verify(project, 1);
  expect(found).toEqual({ mart: "0/1" });
  expect(said).toContain(
    `the rows of in/${D1}.csv for ${D1}: copy mart/book/${basename(path)} from a backup`,
  );
  expect(filesIn(project.path(".daybook/damaged"))).toEqual([`mart/book/${basename(path)}`]);
  await project.succeed(["refresh"]);
  expect((await verify(project, 0)).found).toEqual({});

  // Nor does a rebuild take it for whole.
  flipBit(findFile(project, MART, D2));
  rmSync(project.path(CUBE), { recursive: true });
  expect(await project.run(["rebuild"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("is damaged"),
  });
  await project.succeed(["refresh"]);
  expect(await sums(project)).toEqual(SUMS);
});

test("a damaged lookup is named, and a damaged catalog ends the check", async ({ project }) => {
  await loadTwoDays(project);
  flipBit(findFile(project, ".daybook/lookups"));
  expect((await verify(project, 1)).found).toEqual({ lookups: "0/1" });
  await project.succeed(["refresh"]);
  expect((await verify(project, 0)).found).toEqual({});

  const page = Number(project.inCatalog("SELECT rootpage FROM sqlite_schema WHERE name = 'batches'"));
  flipBit(project.path(".daybook/catalog.db"), (page - 1) * 4096);
  expect(await project.run(["verify"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/catalog.db is damaged.*a whole backup/s),
  });
});

test("the history store is checked, and mends a date that is also in the mart", async ({ project }) => {
  await load(project, "book");
  await project.succeed(archive("book"));
  flipBit(findFile(project, MART, "2020-01-06"));
  flipBit(findFile(project, ".daybook/summaries"));
  const copy = findFile(project, "archive", GONE);
  const whole = flipBit(copy);
  const { found, said } = await verify(project, 1);
  expect(found).toEqual({ mart: "1/0", summaries: "0/1", history: "0/1" });
  expect(said).toContain(`${copy} is damaged`);
  writeFileSync(copy, whole);
  await project.succeed(["refresh", "book"]);
  expect((await verify(project, 0)).found).toEqual({});
  await checkAnswers(byCommand(project, "duckdb"), "book", ARCHIVED);

  // A disk that is not mounted fails the check, and one that holds the history does not end it.
  rmSync(project.path("archive"), { recursive: true });
  const unmounted = await verify(project, 1);
  expect(unmounted.found).toEqual({ history: "0/1" });
  expect(unmounted.rows.map(([, place]) => place)).toContain("cube");
  rmSync(project.path(".daybook"), { recursive: true });
  expect(await project.run(["verify"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("there is nothing to verify"),
  });
});

test("a cube with other rows than the mart is rebuilt, though its checksums hold", async ({ project }) => {
  await loadTwoDays(project);
  const earlier = project.path("earlier");
  copyFileSync(findFile(project, CUBE, D1, ".segment"), earlier);
  rmSync(project.path(CUBE), { recursive: true });
  project.write({ [`in/${D1}.csv`]: lines("id,branch,amount", "a,B1,2", "b,B1,1") });
  await project.succeed(["refresh"]);
  copyFileSync(earlier, findFile(project, CUBE, D1, ".segment"));
  expect(await verify(project, 0)).toMatchObject({
    found: { cube: "1/0" },
    said: expect.stringContaining(`other rows than the mart from ${D1}`),
  });
  expect((await list(project, "as_of", "id", "amount")).slice(0, 2)).toEqual([
    [D1, "a", "2.00"],
    [D1, "b", "1.00"],
  ]);
});

test("a file from before there were checksums gets one if the cube agrees with it", async ({ project }) => {
  await loadTwoDays(project);
  project.inCatalog("DELETE FROM checksums");
  const [first, second] = [findFile(project, MART, D1), findFile(project, MART, D2)];
  copyFileSync(first, second);
  expect((await verify(project, 1)).said).toContain(`${second} may be damaged`);
  flipBit(first);
  expect((await verify(project, 1)).said).toContain(`${first} is damaged: it is not what was written`);
});

test("a file that is joined anew is not held against its original's checksum", async ({ project }) => {
  await loadTwoDays(project, "keep: {daily: 1 month, period_days: [last], history: archive}");
  await project.succeed(archive("book", "2027-06-01"));
  project.write({ "b.csv": lines("branch,region", "B1,South") });
  await project.succeed(["refresh", "--restate", "--from", D1, "--to", D1]);
  const query = { cube: "book", store: "both", list: ["region"], where: { as_of: D1 } };
  expect((await project.query(query)).rows).toEqual([["South"], ["South"]]);
});

test("root does not write to another user's home", async ({ project }) => {
  test.skip(process.getuid?.() !== 0, "only root could");
  await loadTwoDays(project);
  chownSync(project.path(".daybook/catalog.db"), 65534, 65534);
  expect(await refuse(project, 2)).toContain("sudo -u nobody daybook");
  expect((await project.run(["verify"])).stderr).toContain("sudo -u nobody daybook");
});
