/** Days off, and the rows that are carried over them. */
import { rmSync } from "node:fs";
import type { Project } from "../support/index.js";
import { WEEKDAYS, byDay, dec, expect, range, test } from "./feeding.js";
import { book, contracts, lines, list, martFiles, refuse, report, sums } from "./loading.js";
import type { Book } from "./loading.js";

const model = (calendar = WEEKDAYS, options: Book = {}) =>
  book({
    feeds: `loans: {files: "loans-{date}.csv", ${calendar}}, cards: {files: "cards-{date}.csv"}`,
    ...options,
  });

const files = (feed: string, amounts: Record<number, number>) =>
  Object.fromEntries(
    Object.entries(amounts).map(([day, amount]) => [
      `${feed}-${dec(Number(day))}.csv`,
      lines("id,amount", `${feed},${amount}`),
    ]),
  );
const CARDS = files("cards", { 3: 1, 4: 1, 5: 1, 6: 1, 7: 1 });

async function refreshed(project: Project, ...args: string[]) {
  await project.succeed(["refresh", ...args]);
  return sums(project);
}

async function undo(project: Project, outcome: string, day: number): Promise<void> {
  const batch = (await report(project, "log")).find(
    (row) => row.outcome === outcome && row.first === dec(day),
  );
  await project.succeed(["undo", JSON.stringify(batch?.batch)]);
}

test("days off wait for the last due date, and rows of their own win", async ({ project }) => {
  project.write({ ...model(), ...CARDS, ...files("loans", { 3: 30, 7: 70 }) });
  expect((await project.succeed(["refresh"])).stderr).toContain(`to carry forward its rows of ${dec(4)}`);
  expect(await sums(project)).toEqual(byDay({ 3: 31, 7: 71 }));

  project.write({ ...files("loans", { 4: 40 }), [`loans-${dec(6)}.csv`]: lines("id,amount") });
  expect(await refreshed(project)).toEqual(byDay({ 3: 31, 4: 41, 5: 41, 6: 41, 7: 71 }));
  project.write(files("loans", { 5: 50 }));
  expect(await refreshed(project)).toEqual(byDay({ 3: 31, 4: 41, 5: 51, 6: 51, 7: 71 }));
  expect((await project.succeed(["refresh"])).stdout).toBe("book: 5 dates unchanged\n");
});

test("rows are carried from a date that waits for another feed, also over a holiday", async ({ project }) => {
  const cards = files("cards", { 5: 1, 6: 2, 7: 3 });
  project.write({ ...model(`${WEEKDAYS}, holidays: ${dec(7)}`), ...cards, ...files("loans", { 4: 40 }) });
  expect(await refreshed(project)).toEqual(byDay({ 5: 41, 6: 42, 7: 43 }));
  project.write(files("loans", { 4: 50 }));
  expect(await refreshed(project)).toEqual(byDay({ 5: 51, 6: 52, 7: 53 }));
});

test("days off follow a correction, its undo, and the undo of the load", async ({ project }) => {
  project.write({ ...model(), ...CARDS, ...files("loans", { 3: 30, 4: 40 }) });
  const first = await refreshed(project);
  project.write(files("loans", { 4: 50 }));
  expect(await refreshed(project, ...range(4))).toEqual(byDay({ 3: 31, 4: 51, 5: 51, 6: 51 }));

  await undo(project, "replaced", 4);
  expect(await sums(project)).toEqual(first);
  expect(await refreshed(project)).toEqual(first);
  await undo(project, "loaded", 4);
  expect(await sums(project)).toEqual(byDay({ 3: 31 }));
  expect(await refreshed(project, "--accept")).toEqual(byDay({ 3: 31, 4: 51, 5: 51, 6: 51 }));
});

test("carried rows are joined by their new date, and restated with their original", async ({ project }) => {
  const rates = (saturday: number) => lines("as_of,rate", `${dec(4)},4`, `${dec(5)},${saturday}`);
  const more = "lookups: {rates: {files: rates.csv, on: as_of, take: [rate]}}";
  project.write({ ...model(WEEKDAYS, { columns: "rate: integer", more }), "rates.csv": rates(5) });
  project.write({ ...files("cards", { 4: 1, 5: 1 }), ...files("loans", { 4: 40 }) });
  await project.succeed(["refresh"]);
  project.write({ "rates.csv": rates(6), ...files("loans", { 4: 50 }) });
  await project.succeed(["refresh"]);
  expect((await list(project, "rate")).flat()).toEqual([4, 4, 5, 5]);
  await project.succeed(["refresh", "--restate", ...range(4)]);
  expect((await list(project, "rate")).flat()).toEqual([4, 4, 6, 6]);
});

test("flows are told from the measures, or must be stated, and a change reaches what is carried", async ({
  project,
}) => {
  const write = (measures: string, more = "") => {
    const yaml = model(WEEKDAYS, { columns: "paid: float", more })["daybook.yaml"];
    project.write({ "daybook.yaml": yaml.replace("measures: {", `measures: {${measures}, `) });
  };
  const paid = async () => (await refreshed(project), (await list(project, "paid")).flat());
  project.write({
    [`loans-${dec(4)}.csv`]: lines("id,amount,paid", "a,1,7", "b,1,"),
    [`cards-${dec(4)}.csv`]: lines("id,amount,paid"),
    [`cards-${dec(5)}.csv`]: lines("id,amount,paid", "c,1,2"),
  });
  write("paid: {sum: paid, over_time: sum}");
  expect(await paid()).toEqual([7, null, 0, null, 2]);

  const both = "paid: {sum: paid}, total: {formula: paid, over_time: sum}";
  write(both);
  expect(await refuse(project, 2)).toMatch(/"paid" is added up over time, but is also summed.*\n.*flows/);
  write(both, "flows: []");
  expect(await paid()).toEqual([7, null, 7, null, 2]);
});

test("a flow that is derived from a balance is in doubt, whatever the balance is called", async ({
  project,
}) => {
  const more = `derived: {interest: {type: float, sql: '"loan balance" / 100'}}`;
  const yaml = model(WEEKDAYS, { columns: "loan balance: float", more })["daybook.yaml"];
  project.write({
    "daybook.yaml": yaml.replace("measures: {", "measures: {interest: {sum: interest, over_time: sum}, "),
  });
  expect(await refuse(project, 2)).toContain("is derived from amounts that may be balances");
});

test("carried rows are checked for keys, mended when lost, and held on a closed date", async ({
  project,
}) => {
  project.write({ ...model(), ...files("cards", { 4: 1, 5: 1 }), [`loans-${dec(4)}.csv`]: contracts(300) });
  project.write({ [`cards-${dec(6)}.csv`]: contracts(1) });
  expect(await refuse(project)).toMatch(/carried from 2026-12-04, line 2.*duplicate key id "c0"/);
  rmSync(project.path(`cards-${dec(6)}.csv`));

  for (const name of martFiles(project)) rmSync(project.path(`.daybook/mart/book/${name}`));
  expect(await refreshed(project)).toEqual(byDay({ 4: 301, 5: 301 }));

  await project.succeed(["close", "book", "--through", dec(5)]);
  project.write({ [`loans-${dec(4)}.csv`]: contracts(100) });
  await refuse(project);
  expect(await sums(project)).toEqual(byDay({ 4: 301, 5: 301 }));
  expect(await refreshed(project, "--accept")).toEqual(byDay({ 4: 101, 5: 101 }));
});

test("a feed gives nothing before `from` or after `until`", async ({ project }) => {
  const all = lines("as_of,id,amount", ...[3, 4, 7].map((day) => `${dec(day)},loan,${day}0`));
  const write = (span: string) => {
    const feeds = `loans: {files: all.csv, ${WEEKDAYS}, ${span}}, cards: {files: "cards-{date}.csv"}`;
    project.write(book({ feeds }));
  };
  project.write({ ...CARDS, "all.csv": all });
  write(`from: ${dec(4)}, until: ${dec(5)}`);
  expect(await refreshed(project)).toEqual(byDay({ 3: 1, 4: 41, 5: 41, 6: 1, 7: 1 }));
  write(`from: ${dec(3)}`);
  expect(await refreshed(project)).toEqual(byDay({ 3: 31, 4: 41, 5: 41, 6: 41, 7: 71 }));

  write(`until: ${dec(5)}`);
  expect(await refuse(project)).toContain(`${dec(7)} is held: it has rows of the feed loans, but is after`);
  expect(await refreshed(project, "--accept")).toEqual(byDay({ 3: 31, 4: 41, 5: 41, 6: 1, 7: 1 }));
});
