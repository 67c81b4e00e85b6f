/** The reports find, contract and borrower, against values worked out by hand. */
import { expect, test } from "../support/index.js";
import type { Project } from "../support/index.js";
import {
  DATES,
  FEB,
  JAN,
  JUL,
  JUN,
  MAR,
  borrower,
  contract,
  find,
  pick,
  serveStoryBook,
} from "./story-book.js";
import type { Told } from "./story-book.js";

const { modelOf, tell } = serveStoryBook();

const EPISODE =
  "episode missed_due first_seen last_seen worst_dpd peak_overdue paid_down ending ended reason";
const PAYDOWN = "episode date amount dpd_before dpd overdue balance";

test("a gap in the dates is no cure, and each step towards one is a paydown", async () => {
  const told = await tell(contract("Loan", "A1"));
  expect(pick(told, "episodes", EPISODE)).toEqual([
    [1, "2026-02-18", FEB, JUN, 122, 400, 440, "cured", JUL, null],
  ]);
  expect(pick(told, "paydowns", PAYDOWN)).toEqual([
    [1, MAR, 40, 10, 31, 60, 960],
    [1, JUL, 400, 122, 0, 0, 560],
  ]);
  expect(pick(told, "contracts", "borrower first_seen last_seen state bucket worst_dpd balance")).toEqual([
    ["Ann", JAN, JUL, "open", "Current", 122, 560],
  ]);
  expect(pick(told, "changes", "date field before after")).toEqual([[MAR, "manager", "Max", "Mia"]]);
  expect(pick(told, "history", "bucket").flat()).toEqual(["Current", "1-30", "31+", "31+", "Current"]);
});

test("a cure and a relapse between two kept dates make two episodes", async () => {
  expect(pick(await tell(contract("B1")), "episodes", EPISODE)).toEqual([
    [1, "2026-01-26", JAN, MAR, 64, 60, 0, "cured_unseen", null, null],
    [2, "2026-06-15", JUN, JUL, 16, 20, 0, "open", null, null],
  ]);
});

test("a loan written off at zero is an exit, and has paid nothing", async () => {
  const told = await tell(contract("C1"));
  expect(pick(told, "episodes", EPISODE)).toEqual([
    [1, "2025-11-02", JAN, FEB, 118, 400, 0, "exit", MAR, "Written off"],
  ]);
  expect(pick(told, "paydowns", PAYDOWN)).toEqual([]);
  expect(pick(told, "contracts", "state reason last_seen")).toEqual([["closed", "Written off", MAR]]);
});

test("blank days neither break an episode nor hide a payment", async () => {
  const told = await tell(contract("D1"));
  expect(pick(told, "episodes", EPISODE)).toEqual([
    [1, "2026-01-28", JAN, MAR, 62, 30, 5, "open", null, null],
  ]);
  expect(pick(told, "paydowns", PAYDOWN)).toEqual([[1, JUN, 5, 62, null, 25, 395]]);
});

test("a story knows nothing after `to`, and `from` only leaves lines out", async () => {
  const early = await tell({ ...contract("Loan", "A1"), to: MAR });
  expect(pick(early, "episodes", "last_seen worst_dpd ending")).toEqual([[MAR, 31, "open"]]);
  expect((await tell({ ...contract("N1"), to: JUN })).status).toBe(404);
  const late = await tell({ ...contract("B1"), from: "2026-04-01" });
  expect(pick(late, "episodes", "episode")).toEqual([[2]]);
  expect(pick(late, "history", "as_of").flat()).toEqual([JUN, JUL]);
  expect(pick(late, "changes", "field")).toEqual([]);
});

test("a contract that leaves the feed is gone, and one that leaves the user's sight has moved", async () => {
  const whole = await tell(contract("E1"));
  expect(pick(whole, "episodes", "worst_dpd ending ended")).toEqual([[29, "exit", MAR]]);
  expect(pick(whole, "contracts", "state")).toEqual([["gone"]]);
  const north = await tell(contract("E1"), "north");
  expect(pick(north, "episodes", "worst_dpd ending ended")).toEqual([[1, "moved", FEB]]);
  expect(pick(north, "contracts", "state last_seen")).toEqual([["moved", JAN]]);
  expect(north.restricted).toBe(true);
  expect(pick(await tell(contract("E1"), "south"), "contracts", "state first_seen")).toEqual([["gone", FEB]]);
});

test("whoever may not see what closes a contract is not told that it is open", async () => {
  const told = await tell(contract("F2"), "statusless");
  expect(pick(told, "contracts", "state")).toEqual([[null]]);
  expect(Object.keys(told.tables)).toEqual(["contracts", "changes", "history"]);
  expect(JSON.stringify(told)).not.toContain("Written off");
});

test("a borrower's page has all their contracts, each while it was theirs", async () => {
  const told = await tell(borrower("Bob"));
  expect(pick(told, "contracts", "no first_seen last_seen state balance")).toEqual([
    ["B1", JAN, JUL, "open", 600],
    ["B2", MAR, JUL, "open", 200],
    ["F1", JAN, JAN, "moved", 90],
  ]);
  expect(JSON.stringify(told)).not.toContain("Fay");
  expect(pick(await tell(borrower("Bob"), "north"), "contracts", "no first_seen")).toEqual([["B1", MAR]]);
  const filtered = await tell({ ...borrower("Bob"), where: { bucket: "31+" } });
  expect(pick(filtered, "history", "no as_of")).toEqual(DATES.map((date) => ["B1", date]));
});

test("the last part of a key will do where the user sees only one such contract", async () => {
  const ambiguous = await tell(contract("A1"));
  expect(ambiguous.status).toBe(400);
  expect(JSON.stringify(ambiguous)).toMatch(/Card A1.*Loan A1/);
  expect(pick(await tell(contract("A1"), "south"), "contracts", "kind")).toEqual([["Card"]]);
  for (const key of [[], [null], [["A1"]], [{ gt: "A" }], ["x", "Loan", "A1"]])
    expect((await tell(contract(...key))).status, JSON.stringify(key)).toBe(400);
});

test("what is hidden reads the same as what is missing", async () => {
  for (const user of ["north", "both", "late"]) {
    const missing = await tell(contract("Loan", "Z9"), user);
    expect(missing.status).toBe(404);
    expect(await tell(contract("Loan", "F1"), user)).toEqual(missing);
    expect(await tell(contract("F1"), user)).toEqual(missing);
  }
  expect(await tell(borrower("Fay"), "both")).toEqual(await tell(borrower("Nobody"), "both"));
});

test("find takes the start of a number in any case, and closed contracts too", async () => {
  const told = await tell(find(" b "));
  expect(pick(told, "contracts", "no borrower state")).toEqual([
    ["B1", "Bob", "open"],
    ["B2", "Bob", "open"],
  ]);
  expect(pick(told, "borrowers", "borrower")).toEqual([["Bob"]]);
  expect(pick(await tell(find("c")), "contracts", "no state")).toEqual([["C1", "closed"]]);
  expect(pick(await tell({ ...find("b"), limit: 1 }), "contracts", "no")).toEqual([["B1"]]);
  expect(pick(await tell({ ...find("b"), to: FEB }), "contracts", "no")).toEqual([["B1"]]);
  expect(pick(await tell(find("%")), "contracts", "no")).toEqual([]);
  expect((await tell(find(" "))).status).toBe(400);
});

const FOUND = {
  north: "Card A1, Loan A1, Ann, Loan B1, Bob",
  both: "Card A1, Loan A1, Ann, Loan B1, Bob",
  south: "Card A1, Ann, Loan B1, Loan B2, Bob, Loan F1, Loan F2, Fay",
  south_nameless: "Card A1, Loan B1, Loan B2, Loan F1, Loan F2",
  late: "Card A1, Loan A1, Ann, Loan B1, Bob, Loan F2, Fay",
  collector: "Card A1, Loan A1, Ann, Loan B1, Loan B2, Bob, Loan F1, Loan F2, Fay",
  north_collector: "Card A1, Loan A1, Ann, Loan B1, Bob",
};

test("find gives the numbers that a role has shown singly on some date, and no others", async () => {
  for (const [user, expected] of Object.entries(FOUND)) {
    const found = [];
    for (const text of "abf") {
      const told = await tell(find(text), user);
      found.push(...pick(told, "contracts", "kind no"), ...(told.tables.borrowers?.rows ?? []));
    }
    expect(found.map((key) => (key as string[]).join(" ")).join(", "), user).toBe(expected);
  }
  const late = await tell(find("a"), "late");
  expect(pick(late, "contracts", "kind first_seen last_seen balance")).toEqual([
    ["Card", JUN, JUL, 50],
    ["Loan", FEB, JUN, 960],
  ]);
});

test("a role that hides a part of the key, or what `closed` tests, is told so", async () => {
  expect(await modelOf("kindless")).toMatchObject({ cubes: [{ key: ["no"], partial_key: true }] });
  expect(JSON.stringify(await modelOf("north"))).not.toContain("partial_key");
  const refusal = async (report: string, user: string) => JSON.stringify(await tell({ report }, user));
  expect(await refusal("worklist", "kindless")).toMatch(/kind.*which this report needs/);
  expect(await refusal("roll", "statusless")).toMatch(/status.*which this report needs/);
});

const print = (project: Project, ...words: string[]) => project.json<Told>(["report", ...words]);

test("a cube without `loans:` has a plain history, and integer keys are found by their digits", async ({
  project,
}) => {
  project.write({
    "daybook.yaml": `cubes:
  stock:
    kind: snapshots
    date: day
    key: [item]
    columns: {day: date, item: integer, site: text, shelf: text, held: integer}
    feeds: {all: {files: "{date}.csv"}}
    hierarchies: {place: [site, shelf]}
`,
    [`${JAN}.csv`]:
      "item,site,shelf,held\n12,X,a,1\n120,X,a,2\n13,X,a,3\n212,X,a,4\n9200000000000000001,X,a,5\n",
    [`${FEB}.csv`]: "item,site,shelf,held\n12,X,b,7\n1299,X,a,2\n13,X,a,3\n212,X,a,4\n0,X,a,5\n",
  });
  await project.succeed(["refresh"]);
  const told = await print(project, "contract", "stock", "12");
  expect(Object.keys(told.tables)).toEqual(["contracts", "changes", "history"]);
  expect(pick(told, "history", "day held")).toEqual([
    [JAN, 1],
    [FEB, 7],
  ]);
  expect(pick(told, "changes", "field before after")).toEqual([["shelf", "a", "b"]]);
  const found = async (text: string) =>
    pick(await print(project, "find", "stock", text), "contracts", "item state");
  expect(await found("12")).toEqual([
    [12, "open"],
    [120, "gone"],
    [1299, "open"],
  ]);
  expect(await found("0")).toEqual([[0, "open"]]);
  expect(await found("9")).toHaveLength(1);
  expect(await found("x")).toEqual([]);
  const complaint = async (call: string) => (await project.run(["report", ...call.split(" ")])).stderr;
  expect(await complaint("contract stock")).toContain("needs a number after the cube's name");
  expect(await complaint("roll stock 12")).toContain("takes nothing after the cube's name");
  expect(await complaint("roll stock --late 30")).toContain("the report roll takes no --late");
  const refused = await project.run(["report", "borrower", "stock", "1"]);
  expect(refused).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("needs `borrower` under `loans:`"),
  });
});
