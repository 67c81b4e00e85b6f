/** Lookups, derived columns, and what a change to the model rebuilds. */
import { cpSync, rmSync } from "node:fs";
import { expect, shared, test } from "../support/index.js";
import { D1, D2, book, lines, list, martFiles, refuse, report, sums } from "./loading.js";

const FIRST = `in/${D1}.csv`;
const SECOND = `in/${D2}.csv`;

test.describe("lookups", () => {
  const offices = (take = "region") =>
    book({
      columns: take.replaceAll(/\w+/g, "$&: text"),
      more: `lookups: {branches: {files: branches.csv, on: branch, take: [${take}]}}`,
    });
  const day = (...rows: string[]) => lines("id,branch,amount", ...rows.map((row) => `${row},1`));
  const branches = (...rows: string[]) => ({ "branches.csv": lines("branch,region,city", ...rows) });

  test("a date keeps the values that it first got, until it is restated", async ({ project }) => {
    project.write({ ...offices(), ...branches("B1,North,x", "B2,North,x"), [FIRST]: day("a,B1", "b,B3") });
    await project.succeed(["refresh"]);
    expect(await report(project, "status")).toMatchObject([{ rows: 2 }, { state: "unmatched", rows: 1 }]);

    project.write({
      ...branches("B1,South,x", "B2,South,x", "B3,South,x", "B4,South,x"),
      [FIRST]: day("a,B1", "b,B3", "c,B2", "d,B4"),
      [SECOND]: day("a,B1"),
    });
    await project.succeed(["refresh"]);
    expect((await list(project, "region")).flat()).toEqual(["North", null, "North", "South", "South"]);
    expect(await report(project, "status")).toMatchObject([{ rows: 5 }, { state: "unmatched", rows: 1 }]);

    rmSync(project.path("in"), { recursive: true });
    await project.succeed(["refresh", "--restate"]);
    expect((await list(project, "region")).flat()).toEqual(["South", "South", "South", "South", "South"]);
    expect(await report(project, "status")).toHaveLength(1);
  });

  test("a column that is newly taken is filled in, and the past of the others stays", async ({ project }) => {
    project.write({ ...offices(), ...branches("B1,North,Oslo"), [FIRST]: day("a,B1") });
    await project.succeed(["refresh"]);
    rmSync(project.path(FIRST));
    project.write({ ...offices("region, city"), ...branches("B1,South,Oslo") });
    await project.succeed(["refresh"]);
    expect(await list(project, "region", "city")).toEqual([["North", "Oslo"]]);
  });

  test("a duplicate key is named, and no row is multiplied", async ({ project }) => {
    project.write({ ...offices(), ...branches("B1,North,x", "B1,South,x"), [FIRST]: day("a,B1") });
    expect(await refuse(project)).toContain(
      'branches.csv, line 2 and branches.csv, line 3: duplicate key branch "B1"',
    );
    expect(await report(project, "status")).toMatchObject([{ state: "empty" }, { state: "failed" }]);
  });

  test("they join in order, on typed and untyped keys, and may give the date", async ({ project }) => {
    project.write({
      ...book({
        columns: "rate: float",
        feeds: "all: {files: facts.csv}",
        more: `lookups: {days: {files: days.csv, on: time_id, take: {day: as_of}},
      rates: {files: rates.csv, on: [as_of, currency], take: [rate]}}`,
      }),
      "facts.csv": lines("time_id,id,currency,amount", "1,a,EUR,1", "2,a,EUR,1"),
      "days.csv": lines("time_id,day", `1,${D1} 00:00:00.0`, `2,${D2} 00:00:00.0`),
      "rates.csv": lines(
        "as_of,currency,rate",
        "28.12.2026,EUR,1.5",
        "29.12.2026,EUR,2.5",
        "29.12.2026,GBP,9",
      ),
    });
    await project.succeed(["refresh"]);
    expect(await list(project, "as_of", "rate")).toEqual([
      [D1, 1.5],
      [D2, 2.5],
    ]);

    project.write({ "rates.csv": lines("as_of,currency,rate", `${D1},EUR,7`, `${D2},EUR,8`) });
    project.write({ "facts.csv": lines("time_id,id,currency,amount", "1,a,EUR,2", "2,a,EUR,1") });
    await project.succeed(["refresh"]);
    await project.succeed(["refresh", "--restate", "--from", D2]);
    expect((await list(project, "rate")).flat()).toEqual([1.5, 8]);

    project.write({ "facts.csv": lines("time_id,id,currency,amount", "1,a,EUR,1", "3,a,EUR,1") });
    expect(await refuse(project)).toContain("facts.csv, line 3, column as_of: the row has no date");
  });
});

test.describe("derived columns", () => {
  const derived = (type: string, sql: string, kind: "snapshots" | "events" = "snapshots") =>
    book({ kind, more: `derived: {d: {type: "${type}", sql: "${sql}"}}` });
  const files = { [FIRST]: lines("id,amount", "a,0.60"), [SECOND]: lines("id,amount", "a,0.01") };

  for (const kind of ["snapshots", "events"] as const)
    test(`a result that would be rounded stops its date of ${kind}`, async ({ project }) => {
      project.write({ ...derived("decimal(9,2)", "amount / 3", kind), ...files });
      expect(await refuse(project)).toMatch(/daybook.yaml, line 9: derived column d: 0.0033\d+ does not fit/);
      expect(await list(project, "as_of", "d")).toEqual([[D1, "0.20"]]);
    });

  const misfits = [
    ["integer", "amount * 1.5"],
    ["integer", "pow(2, 60) + 1"],
    ["integer", "'1.5'"],
    ["decimal(2,2)", "amount + 1"],
    ["float", "amount / 0"],
    ["date", "as_of + INTERVAL 1 HOUR"],
    ["boolean", "2"],
    ["integer", "id::INTEGER"],
  ] as const;
  for (const [type, sql] of misfits)
    test(`${sql} is no ${type}`, async ({ project }) => {
      project.write({ ...derived(type, sql), ...files });
      expect(await refuse(project)).toContain("daybook.yaml, line 9: derived column d: ");
    });

  for (const sql of ["amont + 1", "sum(amount) OVER ()", "1 +"])
    test(`${sql} is a mistake in the model`, async ({ project }) => {
      project.write({ ...derived("float", sql), ...files });
      expect(await refuse(project, 2)).toContain("daybook.yaml, line 9: derived column d: ");
    });

  test("a change is rebuilt from the mart, for all dates or for none", async ({ project }) => {
    project.write({ ...derived("integer", "amount * 100"), ...files });
    await project.succeed(["refresh"]);
    rmSync(project.path("in"), { recursive: true });
    const stored = martFiles(project);

    project.write(derived("integer", "amount * 10"));
    await refuse(project);
    project.write(derived("integer", "amount * 100"));
    expect((await list(project, "d")).flat()).toEqual([60, 1]);

    project.write(derived("integer", "amount * 200"));
    expect((await project.run(["query", '{"cube": "book", "by": ["d"]}'])).code).not.toBe(0);
    expect((await project.succeed(["refresh"])).stdout).toBe("book: 2 dates rebuilt\n");
    expect((await list(project, "d")).flat()).toEqual([120, 2]);
    expect(martFiles(project)).toEqual(stored);
  });
});

test.describe("a change to the model", () => {
  test.beforeEach(async ({ project }) => {
    const file = (amount: string) => lines("id,amount,fee,note", `a,${amount},9,hello`);
    project.write({ ...book(), [FIRST]: file("1.50"), [SECOND]: file("20") });
    await project.succeed(["refresh"]);
    rmSync(project.path(FIRST));
  });

  test("a new band answers for old dates", async ({ project }) => {
    for (const [bound, labels] of [
      [10, ["low", "high"]],
      [30, ["low", "low"]],
    ] as const) {
      project.write(
        book({ more: `bands: {size: {of: amount, from: [0, ${String(bound)}], labels: [low, high]}}` }),
      );
      await project.succeed(["refresh"]);
      expect((await list(project, "size")).flat()).toEqual(labels);
    }
  });

  test("a new column is read from the files that remain, and outlives its removal", async ({ project }) => {
    project.write(book({ columns: "note: text" }));
    await project.succeed(["refresh"]);
    expect(await report(project, "status")).toMatchObject([{ dates: 2 }, { state: "incomplete", last: D1 }]);
    project.write(book());
    await project.succeed(["refresh"]);
    rmSync(project.path(SECOND));
    project.write(book({ columns: "note: text" }));
    await project.succeed(["refresh"]);
    expect((await list(project, "note")).flat()).toEqual([null, "hello"]);
  });

  test("a changed feed is read again, and a renamed one does not count twice", async ({ project }) => {
    project.write(book({ feeds: 'other: {files: "in/{date}.csv"}' }));
    await project.succeed(["refresh"]);
    project.write(book({ feeds: 'other: {files: "in/{date}.csv", rename: {fee: amount}}' }));
    await project.succeed(["refresh"]);
    expect(await sums(project)).toEqual({ [D1]: "1.50", [D2]: "9.00" });
  });

  test("a type may widen, but not lose what is stored", async ({ project }) => {
    project.write(book({ amount: "integer" }));
    expect(await refuse(project)).toContain("stored column amount: 1.50 does not fit the type integer");
    project.write(book({ amount: "decimal(38,4)" }));
    await project.succeed(["refresh"]);
    expect(await sums(project)).toEqual({ [D1]: "1.5000", [D2]: "20.0000" });
  });

  test("a lost cube is rebuilt", async ({ project }) => {
    rmSync(project.path(".daybook/cube"), { recursive: true });
    await project.succeed(["refresh"]);
    expect(await sums(project)).toEqual({ [D1]: "1.50", [D2]: "20.00" });
  });
});

for (const [name, dates, rows] of [
  ["foodmart", 323, 86_837],
  ["uci-cards", 6, 180_000],
] as const)
  test(`the model of ${name} loads as it is`, async ({ project }) => {
    cpSync(shared(`data/${name}`), project.folder, { recursive: true });
    await project.succeed(["refresh"]);
    expect(await report(project, "status")).toMatchObject([{ state: "loaded", dates, rows }]);
  });
