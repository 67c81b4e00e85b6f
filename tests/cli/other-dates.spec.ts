/** Fields and measures at another date, with every answer worked out by hand. */
import { expect, test } from "../support/index.js";
import { testCases } from "./worked-cases.js";
import type { Case } from "./worked-cases.js";

const MODEL = `
cubes:
  book:
    kind: snapshots
    date: as_of
    key: [id]
    columns: {as_of: date, id: text, region: text, dpd: integer, balance: "decimal(12,2)", paid: integer, note: text}
    feeds:
      book: {files: book.csv}
    bands:
      bucket: {of: dpd, from: [0, 1], labels: [Current, 1-30]}
    measures:
      contracts: {count: rows}
      balance: {sum: balance}
      late: {sum: balance, where: {dpd: {gt: 0}}}
      par: {formula: late / balance}
      paid: {sum: paid, over_time: sum}
      mean: {sum: balance, over_time: average}
      net: {formula: balance - paid}
  sales:
    kind: events
    date: day
    columns: {day: date, shop: text, amount: integer}
    feeds:
      sales: {files: sales.csv}
    measures:
      amount: {sum: amount}
`;

// From 30 November to 30 December, B falls late, C cures, D leaves, E moves south and F is new.
const BOOK = `as_of,id,region,dpd,balance,paid,note
2026-11-10,A,North,0,1100,7,
2026-11-30,A,North,0,1000,100,x
2026-11-30,B,North,0,3000,0,
2026-11-30,C,North,9,500,0,y
2026-11-30,D,North,20,1500,30,
2026-11-30,E,North,0,2000,0,x
2026-12-30,A,North,0,900,100,
2026-12-30,B,North,5,3000,0,
2026-12-30,C,North,0,400,100,
2026-12-30,E,South,0,2100,0,
2026-12-30,F,North,0,700,0,
`;

const SALES = `day,shop,amount
2025-11-01,Old,1
2025-11-30,Main,2
2025-12-05,Main,4
2025-12-20,Main,8
2026-11-03,Main,16
2026-12-10,Main,32
`;

const ABSENT = { is: "absent" };
const UNLOADED = { is: "unloaded" };

// prettier-ignore
const CASES: Record<string, Case> = {
  "a roll matrix weighs by opening balance and keeps the exits": {
    query: { by: ["bucket", "bucket@2026-12-30"], measures: ["contracts", "balance"], where: { as_of: "2026-11-30" }, totals: [["bucket"]] },
    rows: [["Current", "Current", 2, "3000.00"], ["Current", "1-30", 1, "3000.00"], ["1-30", "Current", 1, "500.00"], ["1-30", ABSENT, 1, "1500.00"]],
    totals: [[["Current", 3, "6000.00"], ["1-30", 2, "2000.00"]]],
    dates: ["2026-11-30", "2026-12-30"],
  },
  "looking back finds the new and the transferred": {
    query: { by: ["region", "region@-1m"], measures: ["balance"] },
    rows: [["North", "North", "4300.00"], ["North", ABSENT, "700.00"], ["South", "North", "2100.00"]],
  },
  "compare with counts the contracts that have left": {
    query: { by: ["region"], measures: ["balance", "balance@-1m", "par@-1m"], totals: [[]] },
    rows: [["North", "5000.00", "8000.00", 0.25], ["South", "2100.00", null, null]],
    totals: [[["7100.00", "8000.00", 0.25]]],
    dates: ["2026-11-30", "2026-12-30"],
  },
  "a row that exists only then appears, and can be sorted on": {
    query: { by: ["id"], measures: ["balance", "balance@-1m"], where: { dpd: { gt: 0 } }, order: ["-balance@-1m"] },
    rows: [["D", null, "1500.00"], ["C", null, "500.00"], ["B", "3000.00", null]],
  },
  "a measure that only having names makes no row appear": {
    query: { by: ["id"], measures: ["balance"], having: { "balance@-1m": { gte: 1500 } } },
    rows: [["B", "3000.00"], ["E", "2100.00"]],
  },
  "a month keeps its label, and its flows read the whole month before": {
    query: { by: ["as_of.month"], measures: ["paid", "paid@-1m", "mean@-1m", "net@-1m"] },
    rows: [["2026-11", 137, UNLOADED, UNLOADED, UNLOADED], ["2026-12", 200, 137, 4550, "7863.00"]],
  },
  "a fixed date serves every cell": {
    query: { by: ["as_of.month"], measures: ["balance@2026-11-10", "paid@2026-11-30"] },
    rows: [["2026-11", "1100.00", 130], ["2026-12", "1100.00", 130]],
  },
  "having tells the unloaded from a blank": {
    query: { by: ["as_of.month", "region"], measures: ["contracts"], having: { "balance@-1m": null } },
    rows: [["2026-12", "South", 1]],
  },
  "having finds the unloaded": {
    query: { by: ["as_of.month"], measures: ["contracts"], having: { "balance@-1m": UNLOADED } },
    rows: [["2026-11", 5]],
  },
  "under a measure at another date, a field steps from that date": {
    query: { by: ["as_of@-20d"], measures: ["contracts", "contracts@-1m"] },
    rows: [["2026-11-10", null, 1], [ABSENT, null, 4], [UNLOADED, 5, null]],
    dates: ["2026-11-10", "2026-11-30", "2026-12-30"],
  },
  "blank, absent and unloaded come last in that order, also descending": {
    query: { by: ["note@-1m"], dates: "all", order: ["-note@-1m"] },
    rows: [["y"], ["x"], [null], [ABSENT], [UNLOADED]],
  },
  "null matches only a true blank": {
    query: { list: ["id"], where: { "note@-1m": null }, dates: "all" },
    rows: [["B"]],
  },
  "the absent fail a comparison": {
    query: { list: ["id"], where: { "dpd@-1m": { lt: 1 } } },
    rows: [["A"], ["B"], ["E"]],
  },
  "the absent pass not": {
    query: { list: ["id", "dpd@-1m"], where: { "dpd@-1m": { not: [0, null] } } },
    rows: [["C", 9], ["F", ABSENT]],
  },
  "a drill-through echoes a cell, also within any": {
    query: { list: ["id"], where: { any: [{ "note@-1m": ["y", ABSENT] }, { id: "A" }] }, order: ["-balance@-1m"] },
    rows: [["A"], ["C"], ["F"]],
  },
  "a history steps from each row's own date": {
    query: { list: ["as_of", "balance@-30d", "as_of.month@+30d"], where: { id: "A" }, dates: "all" },
    rows: [["2026-11-10", UNLOADED, UNLOADED], ["2026-11-30", UNLOADED, "2026-12"], ["2026-12-30", "1000.00", UNLOADED]],
  },
  "events compare a whole month with a whole month, and a month to date with one to date": {
    query: { cube: "sales", by: ["day.month", "shop"], measures: ["amount", "amount@-1y"], where: { "day.year": "2026" } },
    rows: [["2026-11", "Main", 16, 2], ["2026-11", "Old", null, 1], ["2026-12", "Main", 32, 4]],
  },
};

const project = testCases({ "daybook.yaml": MODEL, "book.csv": BOOK, "sales.csv": SALES }, CASES);

for (const engine of ["cube", "duckdb"]) {
  test(`${engine}: tables and CSV spell out the absent and the unloaded`, async () => {
    const query = { cube: "book", list: ["id", "balance@-1m", "balance@+1m"], where: { id: "F" } };
    const command = ["query", JSON.stringify(query), "--engine", engine, "--format"];
    expect((await project().succeed([...command, "csv"])).stdout).toContain("\nF,(absent),(unloaded)\n");
    expect((await project().succeed([...command, "table"])).stdout).toMatch(/F +\(absent\) +\(unloaded\)\n/);
  });
}
