/** The borrower's worst bucket, worked out by hand. */
import { expect, test } from "../support/index.js";
import type { Reply } from "../support/index.js";
import { FEB, JAN, JUL, JUN, MAR, serveStoryBook } from "./story-book.js";

const { post, project } = serveStoryBook();

async function rowsOf(query: object, user?: string) {
  return ((await post("query", query, user)).json() as Reply).rows;
}

const LIST = { list: ["kind", "no", "borrower_bucket"] };

test("it is the worst among the open contracts, and one with no borrower decides alone", async () => {
  const expected = [
    ["Card", "A1", "31+"],
    ["Loan", "A1", "31+"],
    ["Loan", "B1", "1-30"],
    ["Loan", "B2", "1-30"],
    ["Loan", "D1", null],
    ["Loan", "F1", "Current"],
    ["Loan", "F2", "Current"],
    ["Loan", "N1", "1-30"],
    ["Loan", "N2", "Current"],
  ];
  expect(await rowsOf(LIST)).toEqual(expected);
  expect((await project().query(LIST, { engine: "duckdb" })).rows).toEqual(expected);
});

test("a contract that the user may not see never decides it", async () => {
  const query = { list: ["no", "borrower_bucket"], where: { client: ["Ann", "Bob"] } };
  expect(await rowsOf(query, "north")).toEqual([
    ["A1", "Current"],
    ["B1", "1-30"],
  ]);
  expect(await rowsOf(query, "south")).toEqual([
    ["A1", "31+"],
    ["B2", "Current"],
  ]);
  expect((await rowsOf(query, "north.south")).map((row) => row[1])).toEqual(["31+", "31+", "1-30", "1-30"]);
});

test("a filter chooses rows, and never those that decide", async () => {
  const where = { bucket: "Current", borrower_bucket: { gt: "Current" } };
  expect(await rowsOf({ measures: ["contracts", "balance"], where })).toEqual([[2, 760]]);
  expect(
    await rowsOf({ by: ["borrower_bucket"], measures: ["balance"], where: { region: "North" } }),
  ).toEqual([
    ["Current", 20],
    ["1-30", 610],
    ["31+", 560],
    [null, 395],
  ]);
});

test("each date decides its own", async () => {
  const where = { no: "F1" };
  expect(await rowsOf({ by: ["as_of", "borrower_bucket"], measures: ["contracts"], where })).toEqual([
    [JAN, "1-30", 1],
    [FEB, "Current", 1],
    [MAR, "Current", 1],
    [JUN, "31+", 1],
    [JUL, "Current", 1],
  ]);
  const then = { list: ["no", `borrower_bucket@${MAR}`], where: { no: ["B2", "F2"] } };
  expect(await rowsOf(then)).toEqual([
    ["B2", "31+"],
    ["F2", { is: "absent" }],
  ]);
  expect(await rowsOf(then, "south")).toEqual([
    ["B2", "Current"],
    ["F2", { is: "absent" }],
  ]);
});

test("a pivot splits by it, within each user's rights", async () => {
  const pivot = {
    rows: { fields: ["borrower_bucket"] },
    values: ["balance"],
    where: { kind: "Loan", client: "Ann" },
  };
  expect((await post("export", pivot)).text).toContain("\n31+,560,");
  expect((await post("export", pivot, "north")).text).toContain("\nCurrent,560,");
});

test("under `detail` it shows all the contracts of whoever is late in the role's rows", async () => {
  const query = { list: ["no"] };
  expect((await rowsOf(query, "collector")).flat()).toEqual(["A1", "A1", "B1", "B2", "N1"]);
  expect((await rowsOf(query, "north_collector")).flat()).toEqual(["B1", "N1"]);
  expect(await rowsOf({ measures: ["contracts"] }, "collector")).toEqual([[9]]);
});

test("rows whose borrower is hidden decide nothing for another role", async () => {
  const query = { list: ["no"], where: { region: "North" } };
  expect((await rowsOf(query, "north_collector.south")).flat()).toEqual(["A1", "B1", "N1"]);
  expect((await rowsOf(query, "north_collector.south_nameless")).flat()).toEqual(["B1", "N1"]);
  const pivot = { rows: { fields: ["no"] }, values: ["balance"], where: query.where };
  expect((await post("pivot", pivot, "north_collector.south")).text).toContain('"A1"');
  expect((await post("pivot", pivot, "north_collector.south_nameless")).text).not.toContain('"A1"');
  const plain = await project().query(query, { engine: "duckdb", as: "north_collector.south_nameless" });
  expect(plain.rows.flat()).toEqual(["B1", "N1"]);
});

test("hiding the borrower, or what closes a contract, hides it", async () => {
  for (const user of ["south_nameless", "statusless"])
    expect((await post("query", LIST, user)).status, user).toBe(403);
});
