/** Both engines share the date rules, so agreeing proves nothing here: every answer is worked out by hand. */
import { expect, test } from "../support/index.js";
import { testCases } from "./worked-cases.js";
import type { Case } from "./worked-cases.js";

const MODEL = `
cubes:
  book:
    kind: snapshots
    date: as_of
    key: [id]
    columns:
      as_of: date
      id: integer
      region: text
      branch: text
      borrower: text
      balance: decimal(12,2)
      paid: decimal(12,2)
      dpd: integer
    feeds:
      book: {files: book.csv}
    bands:
      bucket: {of: dpd, from: [0, 31], labels: [Sound, Late]}
    measures:
      contracts: {count: rows}
      borrowers: {distinct: borrower}
      ever: {distinct: borrower, over_time: sum}
      most_borrowers: {distinct: borrower, over_time: max}
      balance: {sum: balance}
      mean: {sum: balance, over_time: average}
      low: {sum: balance, over_time: min}
      peak: {sum: balance, over_time: max}
      paid: {sum: paid, over_time: sum}
      late: {sum: balance, where: {dpd: {gt: 30}}}
      par: {formula: late / balance}
      mean_par: {formula: par, over_time: average}
      north_par: {formula: par, where: {region: North}}
      net: {formula: balance - paid}
      closing_net: {formula: net, over_time: last}
  sales:
    kind: events
    date: day
    columns:
      day: date
      shop: text
      amount: decimal(18,2)
    derived:
      name: {type: text, sql: "replace(shop, 'Unnamed', '')"}
    feeds:
      sales: {files: sales.csv}
    measures:
      lines: {count: rows}
      amount: {sum: amount}
      daily_lines: {count: rows, over_time: average}
      january: {count: rows, where: {day.month: 2026-01}}
`;

// Branch N2 closes in October. Ann borrows in two regions. The book is 700, 680, 480 and 800.
const BOOK = `as_of,id,region,branch,borrower,balance,paid,dpd
2026-10-15,1,North,N1,ann,100,10,0
2026-10-15,2,North,N2,bob,200,20,40
2026-10-15,3,South,S1,ann,400,0,0
2026-10-31,1,North,N1,ann,90,10,0
2026-10-31,2,North,N2,bob,210,0,56
2026-10-31,3,South,S1,ann,380,20,0
2026-11-15,1,North,N1,ann,80,10,0
2026-11-15,3,South,S1,ann,360,20,0
2026-11-15,4,South,S1,cy,40,0,0
2026-11-30,1,North,N1,ann,100,0,35
2026-11-30,3,South,S1,ann,300,60,0
2026-11-30,5,North,N1,dee,300,5,0
2026-11-30,6,,X,eve,100,,
`;

// The first amount is 2^53 cents.
const SALES = `day,shop,amount
2026-01-05,Total,90071992547409.92
2026-01-05,Unnamed,0
2026-01-20,Total,0.01
2026-01-20,Total,0.02
2026-02-05,,
2026-02-05,Total,0.02
`;

const EVERY_DATE = ["2026-10-15", "2026-10-31", "2026-11-15", "2026-11-30"];

// prettier-ignore
const CASES: Record<string, Case> = {
  "balances are not added over time": {
    query: { measures: ["balance", "contracts"] },
    rows: [["800.00", 4]],
    dates: ["2026-11-30"],
  },
  "a month shows its close, and the total the last close": {
    query: { by: ["as_of.month"], measures: ["balance"], totals: [[]] },
    rows: [["2026-10", "680.00"], ["2026-11", "800.00"]],
    totals: [[["800.00"]]],
    dates: ["2026-10-31", "2026-11-30"],
  },
  "a month that a filter cuts short closes early": {
    query: { by: ["as_of.month"], measures: ["balance"], where: { as_of: { lte: "2026-11-29" } } },
    rows: [["2026-10", "680.00"], ["2026-11", "480.00"]],
    dates: ["2026-10-31", "2026-11-15"],
  },
  "a day of the month shows its latest month": {
    query: { by: ["as_of.day"], measures: ["balance", "paid"] },
    rows: [[15, "480.00", "60.00"], [30, "800.00", "65.00"], [31, "680.00", "30.00"]],
  },
  "a closed branch has no row": {
    query: { by: ["branch"], measures: ["balance"] },
    rows: [["N1", "400.00"], ["S1", "300.00"], ["X", "100.00"]],
  },
  "a filter on a closed branch does not move the date back": {
    query: { measures: ["balance"], where: { branch: "N2" } },
    rows: [],
    dates: ["2026-11-30"],
  },
  "a closed branch has dates but no total over them": {
    query: { by: ["branch", "as_of"], measures: ["balance"], where: { region: "North", id: 2 }, totals: [["branch"], ["as_of"]] },
    rows: [["N2", "2026-10-15", "200.00"], ["N2", "2026-10-31", "210.00"]],
    totals: [[], [["2026-10-15", "200.00"], ["2026-10-31", "210.00"]]],
  },
  "a contract that left before the close is not in its month": {
    query: { by: ["as_of.month"], measures: ["balance"], where: { id: 4 } },
    rows: [],
  },
  "a flow alone adds every date": {
    query: { by: ["branch"], measures: ["paid"] },
    rows: [["N1", "35.00"], ["N2", "20.00"], ["S1", "100.00"], ["X", null]],
  },
  "a balance beside a flow keeps its own date": {
    query: { by: ["branch"], measures: ["balance", "contracts", "paid"], totals: [[]] },
    rows: [["N1", "400.00", 2, "35.00"], ["N2", null, null, "20.00"], ["S1", "300.00", 1, "100.00"], ["X", "100.00", 1, null]],
    totals: [[["800.00", 4, "155.00"]]],
    dates: EVERY_DATE,
  },
  "a formula's operands follow their own dates unless it states its own": {
    query: { by: ["as_of.month"], measures: ["net", "closing_net"] },
    rows: [["2026-10", "620.00", "650.00"], ["2026-11", "705.00", "735.00"]],
  },
  "a fold counts a date with no rows as 0": {
    query: { by: ["branch"], measures: ["mean", "low", "peak"], totals: [[]] },
    rows: [["N1", 167.5, "80.00", "400.00"], ["N2", 102.5, "0.00", "210.00"], ["S1", 370, "300.00", "400.00"], ["X", 25, "0.00", "100.00"]],
    totals: [[[665, "480.00", "800.00"]]],
  },
  "a fold keeps to its cell's dates": {
    query: { by: ["as_of.month"], measures: ["mean"], where: { borrower: ["bob", "cy"] }, totals: [[]] },
    rows: [["2026-10", 205], ["2026-11", 20]],
    totals: [[[112.5]]],
  },
  "a folded ratio is computed on each date": {
    query: { by: ["branch"], measures: ["mean_par"] },
    rows: [["N1", 0.0625], ["N2", 0.5], ["S1", 0], ["X", 0]],
  },
  "a borrower counts once across regions and across dates": {
    query: { by: ["region"], measures: ["borrowers", "ever", "most_borrowers"], totals: [[]] },
    rows: [["North", 2, 3, 2], ["South", 1, 2, 2], [null, 1, 1, 1]],
    totals: [[[3, 5, 3]]],
  },
  "a ratio's subtotal is the ratio of the sums": {
    query: { by: ["region", "id"], measures: ["late", "par"], totals: [["region"], []] },
    rows: [["North", 1, "100.00", 1], ["North", 5, "0.00", 0], ["South", 3, "0.00", 0], [null, 6, "0.00", 0]],
    totals: [[["North", "100.00", 0.25], ["South", "0.00", 0], [null, "0.00", 0]], [["100.00", 0.125]]],
  },
  "a formula's filter applies to both sides of its ratio": {
    query: { by: ["region"], measures: ["north_par"], totals: [[]] },
    rows: [["North", 0.25], ["South", null], [null, null]],
    totals: [[[0.25]]],
  },
  "totals ignore paging and having": {
    query: { by: ["id"], measures: ["balance"], having: { balance: { gt: 100 } }, offset: 1, limit: 5, totals: [[]] },
    rows: [[5, "300.00"]],
    count: 2,
    totals: [[["800.00"]]],
  },
  "having may test a flow that is not shown, and adds no row": {
    query: { by: ["branch"], measures: ["balance"], having: { paid: { lt: 50 } } },
    rows: [["N1", "400.00"]],
    dates: EVERY_DATE,
  },
  "the others beside a top branch are computed, not subtracted": {
    query: { measures: ["balance", "borrowers", "par"], where: { branch: { not: "N1" } } },
    rows: [["400.00", 2, 0]],
  },
  "a measure sorts within its parent, and blanks stay last": {
    query: { by: ["region", "id"], measures: ["balance"], order: ["-region", "-balance"] },
    rows: [["South", 3, "300.00"], ["North", 5, "300.00"], ["North", 1, "100.00"], [null, 6, "100.00"]],
  },
  "ties break by key on every page": {
    query: { list: ["id"], order: ["-balance"], offset: 1, limit: 2 },
    rows: [[5], [1]],
    count: 4,
  },
  "bands keep their order, and a blank has none": {
    query: { by: ["bucket"], measures: ["balance"] },
    rows: [["Sound", "600.00"], ["Late", "100.00"], [null, "100.00"]],
  },
  "the rows behind a month are those of its close": {
    query: { list: ["as_of", "id", "balance"], where: { "as_of.month": "2026-10" } },
    rows: [["2026-10-31", 1, "90.00"], ["2026-10-31", 2, "210.00"], ["2026-10-31", 3, "380.00"]],
  },
  "the rows behind a flow come from every date": {
    query: { list: ["as_of", "paid"], where: { branch: "N2" }, dates: "all" },
    rows: [["2026-10-15", "20.00"], ["2026-10-31", "0.00"]],
  },
  "the rows behind a blank member": {
    query: { list: ["id", "balance"], where: { region: null } },
    rows: [[6, "100.00"]],
  },
  "members come from the last date": {
    query: { by: ["branch"] },
    rows: [["N1"], ["S1"], ["X"]],
  },
  "members come from every date on request": {
    query: { by: ["branch"], dates: "all" },
    rows: [["N1"], ["N2"], ["S1"], ["X"]],
  },
  "a period with no loaded date has no rows": {
    query: { measures: ["balance", "mean"], where: { "as_of.month": "2026-09" }, totals: [[]] },
    rows: [],
    totals: [[]],
    dates: [],
  },
  "events add up over time, to the cent past 2^53": {
    query: { cube: "sales", by: ["day.month"], measures: ["amount", "lines"], totals: [[]] },
    rows: [["2026-01", "90071992547409.95", 4], ["2026-02", "0.02", 2]],
    totals: [[["90071992547409.97", 6]]],
    dates: ["2026-01-05", "2026-01-20", "2026-02-05"],
  },
  "blank, zero, empty text and a member named Total stay apart": {
    query: { cube: "sales", by: ["name"], measures: ["amount", "january"] },
    rows: [["", "0.00", 1], ["Total", "90071992547409.97", 3], [null, null, 0]],
  },
  "events fold over their loaded dates": {
    query: { cube: "sales", measures: ["daily_lines"], where: { shop: "Unnamed", "day.day": 5 } },
    rows: [[0.5]],
  },
  "the date of events may appear in any": {
    query: { cube: "sales", list: ["day", "amount"], where: { any: [{ day: "2026-01-20" }, { shop: null }] } },
    rows: [["2026-01-20", "0.01"], ["2026-01-20", "0.02"], ["2026-02-05", null]],
  },
  "a day without events has no rows": {
    query: { cube: "sales", measures: ["lines"], where: { day: "2026-01-06" } },
    rows: [],
  },
};

const project = testCases({ "daybook.yaml": MODEL, "book.csv": BOOK, "sales.csv": SALES }, CASES);

test("a day that is not loaded is an error that names the nearest", async () => {
  const query = { cube: "book", measures: ["balance"], where: { as_of: "2026-11-02" } };
  const outcome = await project().run(["query", JSON.stringify(query)]);
  expect(outcome).toMatchObject({ code: 2, stdout: "" });
  expect(outcome.stderr).toContain("the nearest loaded date is 2026-10-31");
});
