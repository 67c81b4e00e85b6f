/** `per`, with every answer worked out by hand. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { addUserWithToken } from "../support/accounts.js";
import { repository } from "../support/daybook.js";
import { expect, Project, test } from "../support/index.js";
import { CURRENCY_MODEL, CURRENCY_ROWS, currencyFiles } from "./currency-book.js";
import { ask, sideOf } from "./serving.js";
import { testCases } from "./worked-cases.js";

const MIXED = { is: "mixed" };

const book = testCases(currencyFiles, {
  "each kind of measure, formulas, folds and totals are mixed where their own rows are": {
    query: {
      by: ["region"],
      measures: ["owed", "late", "odds", "mean", "most", "pooled", "daily", "owed@-1d"],
      totals: [[]],
    },
    rows: [
      ["East", "60.00", "0.00", 0, 60, "60.00", MIXED, MIXED, "70.00"],
      ["North", MIXED, "180.00", MIXED, MIXED, MIXED, MIXED, MIXED, MIXED],
      ["South", "30.00", "30.00", null, 30, "30.00", "70.00", 35, "40.00"],
      ["West", MIXED, "0.00", MIXED, MIXED, MIXED, MIXED, MIXED, null],
    ],
    totals: [[Array<typeof MIXED>(8).fill(MIXED)]],
  },
  "mixed sorts last, fails comparisons and can be asked for, and units name the currency": {
    query: {
      by: ["region"],
      measures: ["owed@-1d", "contracts"],
      having: { any: [{ "owed@-1d": { lt: 50 } }, { "owed@-1d": [null, MIXED] }] },
      order: ["-owed@-1d"],
      units: true,
    },
    rows: [
      ["South", "40.00", 1, "EUR", null],
      ["West", null, 2, null, null],
      ["North", MIXED, 2, MIXED, null],
    ],
  },
});

test("the terminal and CSV say (mixed)", async () => {
  for (const format of ["table", "csv"]) {
    const { stdout } = await book().succeed(["query", '{"measures": ["owed"]}', "--format", format]);
    expect(stdout).toContain("(mixed)");
  }
});

test("pivots, reports and rights never work across currencies", async () => {
  const north = await addUserWithToken(book(), "nora", "--role regional --set region=North");
  const south = await addUserWithToken(book(), "sam", "--role regional --set region=South");
  const all = await addUserWithToken(book(), "ada", "--role admin");
  const { origin } = await book().serve();
  const post = (route: string, body: object, user = all) =>
    ask(`${origin}/api/v1/${route}`, user, JSON.stringify({ cube: "book", ...body }));
  const report = async (body: object) => (await post("report", body)).tables;

  expect(await post("query", { measures: ["owed"] }, south)).toMatchObject({ rows: [["30.00"]] });
  expect(await post("query", { measures: ["owed"] }, north)).toMatchObject({ rows: [[MIXED]] });

  const change = { measure: "owed", show: "change", since: "-1d" };
  const pivot = await post("pivot", {
    rows: sideOf(["region"], { sort: { by: change, descending: true } }),
    columns: sideOf([]),
    values: [change, { measure: "owed", show: "share_of_total" }, { measure: "late" }],
  });
  expect(pivot).toMatchObject({
    rows: { lines: ["South", "East", "North", "West"].map((region) => ({ path: [region] })) },
    cells: [
      [["-10.00", MIXED, "30.00"]],
      [[MIXED, MIXED, "0.00"]],
      [[MIXED, MIXED, "180.00"]],
      [[MIXED, MIXED, "0.00"]],
    ],
    values: [{}, {}, { units: ["EUR", "USD"] }],
  });

  expect(await post("report", { report: "roll" })).toMatchObject({
    mixed: "currency",
    tables: { rates: { rows: [["Current", 4, MIXED, null, MIXED, 0.5, MIXED, 0, MIXED]] } },
  });
  expect(await report({ report: "roll", where: { currency: "USD" } })).toMatchObject({
    rates: { rows: [["Current", 2, "270.00", null, null, 0.5, 200 / 270, 0, 0]] },
  });
  expect(await post("report", { report: "bridge" })).toMatchObject({
    status: 400,
    error: { hint: 'filter by one value of "currency"' },
  });
  expect(await report({ report: "bridge", where: { currency: "EUR" } })).toMatchObject({
    steps: {
      rows: [
        ["opening", null, 2, "140.00"],
        ["new", null, 1, "6.00"],
        ["transfers_in", null, 1, "60.00"],
        ["increases", null, 0, "0.00"],
        ["decreases", null, 2, "-20.00"],
        ["exits", null, 0, "0.00"],
        ["transfers_out", null, 0, "0.00"],
        ["closing", null, 4, "186.00"],
      ],
    },
  });
  expect(await report({ report: "vintage" })).toMatchObject({
    cohorts: { rows: [["2025-01", 6, MIXED, false]] },
  });
  expect(await report({ report: "vintage", by: "currency" })).toMatchObject({
    cohorts: {
      rows: [
        ["2025-01", "EUR", 3, "146.00", false],
        ["2025-01", "USD", 2, "270.00", false],
        ["2025-01", null, 1, "5.00", false],
      ],
    },
  });
  // Of the two issued in USD, one is now owed in EUR.
  const { total } = (await report({ report: "managers", where: { currency: "USD" } })) as {
    total: { columns: string[]; rows: unknown[][] };
  };
  const figures = ["amount", "balance", "held_balance"].map(
    (name) => total.rows[0]?.[total.columns.indexOf(name)],
  );
  expect(figures).toEqual(["270.00", MIXED, "180.00"]);
  expect(await report({ report: "worklist" })).toMatchObject({
    contracts: {
      rows: [
        ["fell_late", "c", "Bo", "South", "Current", "Late", 1, "30.00", "EUR"],
        ["fell_late", "b", "Ann", "North", "Current", "Late", 1, "180.00", "USD"],
      ],
    },
    summary: {
      rows: [
        ["fell_late", 2, MIXED],
        ["relapsed", 0, "0.00"],
        ["worse", 0, "0.00"],
      ],
    },
  });
});

test("a summary keeps the currencies apart, and one that lacks them refuses", async ({ project }) => {
  const keep =
    "    keep: {daily: 1 month, summary_by: [region], period_days: [last], history: old, purge_after: 2 months}\nroles:";
  const model = CURRENCY_MODEL.replace("roles:", keep);
  const delivered = `${CURRENCY_ROWS}2025-06-30,a,Ann,North,EUR,1,0,2025-01-30\n`;
  const query = { by: ["region"], measures: ["pooled"], where: { "as_of.month": "2025-01" } };
  const rows = [
    ["East", MIXED],
    ["North", MIXED],
    ["South", "70.00"],
    ["West", MIXED],
  ];
  project.write({ "daybook.yaml": model, "book.csv": delivered });
  await project.succeed(["refresh"]);
  await project.succeed(["archive"]);
  expect(await project.query(query)).toMatchObject({ rows, grain: {} });

  const older = new Project({
    "daybook.yaml": model.replaceAll(", per: currency", ""),
    "book.csv": delivered,
  });
  await older.succeed(["refresh"]);
  await older.succeed(["archive"]);
  older.write({ "daybook.yaml": model });
  await older.succeed(["refresh"]);
  await expect(older.query(query)).rejects.toThrow("a `per` field that the summary lacks");
  await older.dispose();
});

test("the manual's conversion holds a date that lacks a rate, and totals it once it has one", async ({
  project,
}) => {
  const manual = readFileSync(join(repository, "docs/currencies.md"), "utf8");
  const [model = "", rates = ""] = [/```yaml\n(cubes:.*?)```/s, /```csv\n(.*?)```/s].map(
    (block) => block.exec(manual)?.[1],
  );
  project.write({
    "daybook.yaml": model,
    "rates.csv": rates,
    "in/2026-12-30.csv": "id,currency,owed\na,EUR,100.00\nb,USD,10.05\nc,GBP,10.00\n",
  });
  const held = await project.run(["refresh"]);
  expect(held.stdout + held.stderr).toContain("has_rate");
  project.write({ "rates.csv": `${rates}2026-12-30,GBP,1.2\n` });
  await project.succeed(["refresh"]);
  expect((await project.query({ measures: ["owed", "owed_eur"] })).rows).toEqual([[MIXED, "121.05"]]);
});
