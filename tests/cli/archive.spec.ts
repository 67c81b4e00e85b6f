/** Archived dates as they meet corrections, calendars, databases and a model that changes. */
import { readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { expect, test } from "../support/databases.js";
import { askDuckdb } from "../support/duckdb.js";
import type { Project } from "../support/index.js";
import { book, lines, report } from "./loading.js";
import type { Book } from "./loading.js";

const KEEP = "keep: {daily: 1 month, history: old/}";
const DAYS = [
  "2020-01-01",
  "2020-01-15",
  "2020-01-31",
  "2020-02-03",
  "2020-02-14",
  "2020-02-28",
  "2020-04-01",
];

const archive = (project: Project, today = "2020-04-02") => project.succeed(["archive", "--today", today]);
const rows = async (project: Project, query: object) =>
  (await project.query({ cube: "book", ...query })).rows;
const byDay = async (project: Project, store: string) =>
  Object.fromEntries(
    (await rows(project, { by: ["as_of"], measures: ["amount"], store })).map(([day, sum]) => [
      day as string,
      sum,
    ]),
  );
const martDays = (project: Project) =>
  [...new Set(readdirSync(project.path(".daybook/mart/book")).map((name) => name.slice(0, 10)))].sort();

const refusal = (project: Project, query: object) =>
  project.fail(["query", JSON.stringify(query)], { code: 2 });

/** Two contracts on each day, with the day of the month and 100 as their amounts. */
async function loadAndArchive(project: Project, options: Book): Promise<void> {
  project.write(book({ columns: "branch: text", more: KEEP, ...options }));
  for (const day of DAYS)
    project.write({ [`in/${day}.csv`]: lines("id,amount,branch", `a,${day.slice(8)},North`, "b,100,South") });
  await project.succeed(["refresh"]);
  await archive(project);
}

function edit(project: Project, from: string, to: string): void {
  expect(project.read("daybook.yaml")).toContain(from);
  project.editModel((model) => model.replace(from, to));
}

function readOutside(project: Project, select: string): Promise<unknown[][]> {
  const files = `read_parquet('${project.path("old/book")}/[0-9]*/*.parquet', union_by_name = true)`;
  return askDuckdb(select.replace("FILES", files));
}

for (const kind of ["snapshots", "events"] as const)
  test(`a correction to an archived date of ${kind} makes a new version there, and can be undone`, async ({
    project,
  }) => {
    await loadAndArchive(project, { kind });
    edit(project, "measures: {", "measures: {flow: {sum: amount, over_time: sum}, ");
    await project.succeed(["refresh"]);
    const january = () => rows(project, { measures: ["flow"], where: { "as_of.month": "2020-01" } });
    expect(await january()).toEqual([["347.00"]]);
    const kept = martDays(project);
    expect(kept).not.toContain("2020-01-15");

    project.write({ "in/2020-01-15.csv": lines("id,amount,branch", "a,16.5,North", "b,100,South") });
    project.write({ "in/2020-01-20.csv": lines("id,amount,branch", "a,1000,North", "b,0,South") });
    expect((await project.succeed(["refresh"])).stdout).toContain("1 date loaded, 1 replaced");
    expect(await january()).toEqual([["1348.50"]]);
    expect(await byDay(project, "history")).toMatchObject({
      "2020-01-15": "116.50",
      "2020-01-20": "1000.00",
    });
    expect(await refusal(project, { list: ["id"], where: { as_of: "2020-01-20" } })).toContain("archived");
    expect(await readOutside(project, "SELECT sum(amount)::TEXT FROM FILES WHERE month(as_of) = 1")).toEqual([
      ["1348.50"],
    ]);
    expect(readdirSync(project.path("old/book/replaced/2020"))).toHaveLength(1);

    const batch = (await report(project, "log")).find(({ outcome }) => outcome === "replaced")?.batch;
    await project.succeed(["undo", String(batch as number)]);
    expect(await byDay(project, "both")).toMatchObject({ "2020-01-15": "115.00" });
    expect(await january()).toEqual([[kind === "events" ? "347.00" : "1347.00"]]);
    expect(await refusal(project, { list: ["id"], where: { as_of: "2020-01-15" } })).toContain("archived");
  });

test("old years read under columns that were renamed, widened, added and derived since", async ({
  project,
}) => {
  await loadAndArchive(project, { kind: "events" });
  rmSync(project.path("in"), { recursive: true });
  edit(project, "branch: text", "office: {type: text, was: branch}, branch: integer, fee: integer");
  edit(project, "decimal(18,2)", "decimal(18,4)");
  edit(project, "measures:", 'derived: {loud: {type: text, sql: "upper(office)"}}\n    measures:');
  project.write({ "in/2020-04-02.csv": lines("id,amount,office,branch,fee", "a,0.0001,North,7,5") });
  await project.succeed(["refresh"]);

  const whole = [
    ["North", "NORTH", null, null, "93.0000"],
    ["North", "NORTH", 7, 5, "0.0001"],
    ["South", "SOUTH", null, null, "700.0000"],
  ];
  const query = {
    by: ["office", "loud", "branch", "fee"],
    measures: ["amount"],
    order: ["office", "-amount"],
  };
  expect(await rows(project, { ...query, store: "both" })).toEqual(whole);
  expect(await rows(project, query)).toEqual(whole);
  await project.succeed(["restore", "book", "--from", "2020-01-15", "--to", "2020-01-15"]);
  expect(await rows(project, { list: ["id", "office", "amount"], where: { as_of: "2020-01-15" } })).toEqual([
    ["a", "North", "15.0000"],
    ["b", "South", "100.0000"],
  ]);
});

test("days that were restored apart leave the day between them archived", async ({ project }) => {
  await loadAndArchive(project, { kind: "events" });
  for (const day of ["2020-01-01", "2020-01-31"])
    await project.succeed(["restore", "book", "--from", day, "--to", day]);
  expect(await rows(project, { by: ["as_of.month"], measures: ["amount"] })).toEqual([
    ["2020-01", "347.00"],
    ["2020-02", "345.00"],
    ["2020-04", "101.00"],
  ]);
  expect(await refusal(project, { measures: ["amount"], where: { as_of: { lte: "2020-01-20" } } })).toContain(
    "2020-01 is summarised, and this asks for a part of it",
  );
});

test("a month shows its first day where only that is kept, and says so", async ({ project }) => {
  await loadAndArchive(project, { more: "keep: {daily: 1 month, period_days: [first], history: old/}" });
  expect(
    await project.query({
      by: ["as_of.month"],
      measures: ["amount", "amount@-1m"],
      where: { as_of: { lt: "2020-02-01" } },
    }),
  ).toMatchObject({
    rows: [["2020-01", "101.00", { is: "unloaded" }]],
    dates: ["2020-01-01"],
    grain: { days: "2020-03-01" },
  });
  expect(await byDay(project, "current")).toEqual({
    "2020-01-01": "101.00",
    "2020-02-03": "103.00",
    "2020-04-01": "101.00",
  });
  expect(await project.query({ measures: ["amount"] })).not.toHaveProperty("grain");
  for (const as_of of ["2020-01-15", { lte: "2020-01-20" }, ["2020-01-15", "2020-04-01"]])
    expect(await refusal(project, { by: ["as_of.month"], measures: ["amount"], where: { as_of } })).toMatch(
      /the rows of 2020-01-15 are archived\n.*"store": "both".*daybook restore book --from 2020-01-15 --to 2020-01-15/,
    );
  const { stderr } = await project.succeed(["query", "--by", "as_of", "--measure", "amount"]);
  expect(stderr).toContain("days are kept from 2020-03-01, and only months before that");
  await project.succeed(["restore", "book", "--from", "2020-01-15", "--to", "2020-01-15"]);
  expect(await rows(project, { measures: ["amount"], where: { "as_of.month": "2020-01" } })).toEqual([
    ["101.00"],
  ]);
});

test("a longer policy brings dates back, and a damaged copy is made again from its feed", async ({
  project,
}) => {
  await loadAndArchive(project, {});
  const folder = project.path("old/book/2020");
  writeFileSync(
    `${folder}/${readdirSync(folder).find((name) => name.startsWith("2020-01-15")) ?? ""}`,
    "PAR1",
  );
  const damaged = await project.run([
    "query",
    JSON.stringify({ measures: ["amount"], where: { as_of: "2020-01-15" }, store: "both" }),
  ]);
  expect(damaged).toMatchObject({ code: 1, stdout: "" });
  await project.succeed(["refresh", "--accept", "--from", "2020-01-01", "--to", "2020-02-29"]);
  expect(await byDay(project, "history")).toMatchObject({ "2020-01-15": "115.00" });

  edit(project, "1 month", "1 year");
  await archive(project);
  expect(Object.keys(await byDay(project, "current"))).toEqual(DAYS);
  expect(await byDay(project, "history")).toEqual({});
});

test("a day off that stays follows a correction to the archived day that it carries", async ({ project }) => {
  const feeds =
    'loans: {files: "l/{date}.csv", days: [mon, tue, wed, thu, fri]}, cards: {files: "c/{date}.csv"}';
  project.write(book({ feeds, more: KEEP }));
  for (const day of ["2020-02-27", "2020-02-28", "2020-02-29"])
    project.write({ [`c/${day}.csv`]: "id,amount\ncard,1\n" });
  for (const day of ["2020-02-27", "2020-02-28"]) project.write({ [`l/${day}.csv`]: "id,amount\nloan,10\n" });
  await project.succeed(["refresh"]);
  await archive(project);
  expect((await project.succeed(["refresh"])).stdout).toContain("3 dates unchanged");
  project.write({ "l/2020-02-28.csv": "id,amount\nloan,20\n" });
  await project.succeed(["refresh"]);
  expect(await byDay(project, "current")).toEqual({ "2020-02-27": "11.00", "2020-02-29": "21.00" });
  expect(await byDay(project, "history")).toMatchObject({ "2020-02-28": "21.00", "2020-02-29": "21.00" });
});

test("a database is not asked again for dates that were archived or purged", async ({
  project,
  newDatabase,
}) => {
  const source = await newDatabase("sqlite");
  await source.run(`CREATE TABLE sales (as_of date, id text, amount int, fee int);
    INSERT INTO sales VALUES ('2020-01-30', 'a', 1, 9), ('2020-02-02', 'b', 2, 9), ('2020-03-01', 'c', 4, 9)`);
  const more =
    "start: 2020-01-30\n    look_back: 1 day\n    keep: {daily: 1 day, purge_after: 1 month, history: old/}";
  project.write(book({ kind: "events", feeds: "all: {source: core, table: sales}", more }));
  edit(project, "cubes:", `sources: {core: "${source.url}"}\ncubes:`);
  const refresh = (...options: string[]) => project.succeed(["refresh", "--today", "2020-03-02", ...options]);
  await refresh();
  await archive(project, "2020-03-02");
  await source.run("UPDATE sales SET amount = amount * 10");
  edit(project, "id: text", "id: text, fee: integer");
  await refresh();
  expect(await byDay(project, "both")).toEqual({ "2020-02-02": "2.00", "2020-03-01": "40.00" });

  await refresh("--from", "2020-01-01");
  expect(await byDay(project, "both")).toEqual({ "2020-02-02": "20.00", "2020-03-01": "40.00" });
  expect(await rows(project, { measures: ["n"] })).toEqual([[3]]);
  expect(await refusal(project, { list: ["id"], where: { as_of: "2020-01-30" }, store: "both" })).toContain(
    "purged",
  );
});

test("a year that is partly purged can still be corrected, and a store that has gone is not begun anew", async ({
  project,
}) => {
  await loadAndArchive(project, {
    kind: "events",
    more: "keep: {daily: 1 month, monthly: 1 year, purge_after: 2 months, history: old/}",
  });
  edit(project, "purge_after: 2 months, ", "");
  rmSync(project.path(".daybook/cache"), { recursive: true, force: true });
  renameSync(project.path("old"), project.path("unmounted"));
  expect((await project.run(["archive", "--today", "2023-01-01"])).stderr).toContain(
    "cannot reach the history store",
  );
  renameSync(project.path("unmounted"), project.path("old"));
  await archive(project, "2023-01-01");

  project.write({ "in/2020-02-14.csv": lines("id,amount,branch", "a,1014,North", "b,100,South") });
  await project.succeed(["refresh"]);
  expect(await rows(project, { by: ["as_of.year"], measures: ["amount"] })).toEqual([["2020", "1793.00"]]);
});
