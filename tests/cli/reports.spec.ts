/** The loan reports on books small enough to work out by hand, and the usual mistakes in each. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, Project, shared, test, type Cell } from "../support/index.js";
import { Desk, linesOf, type Report } from "./desk.js";
import { workedBooks } from "./reports/worked-books.js";

let home: Project;
let desk: Desk;

test.beforeAll(async () => {
  home = new Project(workedBooks());
  await home.succeed(["refresh", "--accept"]);
  desk = await Desk.open(home, {
    root: { rights: "--role admin" },
    nora: { rights: "--role regional --set region=North" },
    sam: { rights: "--role regional --set region=South" },
  });
});

test.afterAll(() => home.dispose());

function ask(report: string, cube: string, more = {}, user = "root"): Promise<Report> {
  return desk.report({ report, cube, ...more }, user);
}

/** Some columns of a table, named in one string. */
function read(report: Report, table: string, columns: string): (Cell | undefined)[][] {
  return linesOf(report.tables[table]).map((line) => columns.split(" ").map((name) => line[name]));
}

const stepsOf = (bridge: Report) => read(bridge, "steps", "step amount").filter(([, amount]) => amount !== 0);
const near = (value: number) => expect.closeTo(value, 9);

test.describe("the worked example", () => {
  const CELLS = "opening outcome closing contracts balance by_balance";
  const NORTH = [
    ["opening", 8000],
    ["new", 700],
    ["decreases", -200],
    ["exits", -1500],
    ["transfers_out", -2000],
    ["closing", 5000],
  ];

  test("half of Current rolls forward, and of 1-30 a quarter cures and the rest leaves", async () => {
    const roll = await ask("roll", "example");
    expect(roll).toMatchObject({ from: "2026-11-30", to: "2026-12-30" });
    expect(read(roll, "matrix", CELLS)).toEqual([
      ["Current", "same", "Current", 2, 3000, 0.5],
      ["Current", "worse", "1-30", 1, 3000, 0.5],
      ["1-30", "cured", "Current", 1, 500, 0.25],
      ["1-30", "exit", null, 1, 1500, 0.75],
    ]);
  });

  test("rates keep exits in their denominators, and new contracts out", async () => {
    const roll = await ask("roll", "example");
    expect(
      read(roll, "rates", "opening contracts balance cure_by_count cure_by_balance forward_by_balance"),
    ).toEqual([
      ["Current", 3, 6000, null, null, 0.5],
      ["1-30", 2, 2000, 0.5, 0.25, 0],
    ]);
    expect(read(roll, "new", "closing contracts balance")).toEqual([["Current", 1, 700]]);
  });

  test("a user who sees only North finds E under moved, where a filter follows it", async () => {
    const [own, filtered] = [
      await ask("roll", "example", {}, "nora"),
      await ask("roll", "example", { where: { region: "North" } }),
    ];
    expect(own.restricted).toBe(true);
    expect(read(own, "matrix", CELLS).slice(0, 3)).toEqual([
      ["Current", "same", "Current", 1, 1000, near(1 / 6)],
      ["Current", "worse", "1-30", 1, 3000, 0.5],
      ["Current", "moved", null, 1, 2000, near(1 / 3)],
    ]);
    expect(read(filtered, "matrix", CELLS)[0]).toEqual(["Current", "same", "Current", 2, 3000, 0.5]);
    const behind = { report: "roll", figure: { outcome: "moved" } };
    expect((await desk.query({ cube: "example", list: ["id"], behind }, "nora")).rows).toEqual([["E"]]);
  });

  test("transfers close each region's bridge, and cancel in the bank's", async () => {
    expect(stepsOf(await ask("bridge", "example", { where: { region: "North" } }))).toEqual(NORTH);
    expect(stepsOf(await ask("bridge", "example", { where: { region: "South" } }))).toEqual([
      ["transfers_in", 2000],
      ["increases", 100],
      ["closing", 2100],
    ]);
    expect(stepsOf(await ask("bridge", "example"))).toEqual([
      ["opening", 8000],
      ["new", 700],
      ["increases", 100],
      ["decreases", -200],
      ["exits", -1500],
      ["closing", 7100],
    ]);
  });

  test("regional users get their own bridges, and South is not told what E owed in North", async () => {
    expect(stepsOf(await ask("bridge", "example", {}, "nora"))).toEqual(NORTH);
    expect(stepsOf(await ask("bridge", "example", {}, "sam"))).toEqual([
      ["transfers_in", 2100],
      ["closing", 2100],
    ]);
    const roll = await ask("roll", "example", {}, "sam");
    expect([roll.tables.matrix?.rows, roll.tables.new?.rows]).toEqual([[], []]);
  });

  test("North fell by 3000, though its present contracts rose by 500", async () => {
    expect(read(await ask("bridge", "example"), "members", "member opening closing change")).toEqual([
      ["North", 8000, 5000, -3000],
      ["South", 0, 2100, 2100],
    ]);
  });

  test("a figure's contracts cannot be compared with a measure of the whole book", async () => {
    const query = { cube: "example", measures: ["balance@-1m"], behind: { report: "worklist" } };
    await expect(desk.query(query, "root")).rejects.toThrow(/400 .*a measure at another date/);
  });

  test("first rows have no borrower's bucket, which is of one date", async () => {
    const query = { cube: "example", list: ["id", "borrower_bucket"], behind: { report: "vintage" } };
    await expect(desk.query(query, "root")).rejects.toThrow(/400 .*first rows/);
  });
});

test("PAR counts whole balances of more than 30 days, not overdue instalments", async () => {
  expect(read(await ask("bridge", "par"), "summary", "closing opening_par closing_par par_effect")).toEqual([
    [5_000_000, 0, 0.04, 0.04],
  ]);
  expect(read(await ask("managers", "par"), "total", "held_par")).toEqual([[0.04]]);
});

test.describe("roll and bridge", () => {
  test("a loan written off and left in the feed at zero is an exit, not a cure", async () => {
    const roll = await ask("roll", "exits");
    expect(read(roll, "matrix", "outcome reason balance").filter(([outcome]) => outcome === "exit")).toEqual([
      ["exit", "Repaid", 200],
      ["exit", "Written off", 100],
      ["exit", null, 300],
    ]);
    expect(read(roll, "rates", "opening cure_by_count cure_by_balance exit_by_balance")[0]).toEqual([
      "31-90",
      0.2,
      0.15,
      0.6,
    ]);
    expect(
      read(await ask("bridge", "exits"), "steps", "step reason amount").filter(([step]) => step === "exits"),
    ).toEqual([
      ["exits", "Repaid", -200],
      ["exits", "Written off", -100],
      ["exits", null, -300],
    ]);
  });

  test("blank days past due are not current", async () => {
    const cells = read(await ask("roll", "exits"), "matrix", "opening outcome closing balance");
    expect(cells.filter(([, outcome]) => outcome !== "exit")).toEqual([
      ["31-90", "cured", "Current", 150],
      ["31-90", "unknown", null, 250],
      [null, "unknown", "Current", 500],
    ]);
  });

  test("contracts pair by date, not with their next row", async () => {
    const roll = await ask("roll", "episodes", { from: "2026-09-30", where: { id: ["gap", "seen cure"] } });
    expect(read(roll, "matrix", "opening outcome closing")).toEqual([
      ["1-30", "same", "1-30"],
      ["1-30", "worse", "91+"],
    ]);
  });
});

test.describe("the worklist", () => {
  test("tells a first fall from a relapse, also one between two loaded dates", async () => {
    expect(read(await ask("worklist", "episodes"), "contracts", "id change opening closing")).toEqual([
      ["unseen cure", "relapsed", "1-30", "1-30"],
      ["seen cure", "relapsed", "Current", "1-30"],
      ["first time", "fell_late", "Current", "1-30"],
      ["known before", "relapsed", "Current", "1-30"],
      ["deeper", "worse", "1-30", "31-90"],
    ]);
  });

  test("reads neither a missing row nor a blank as a cure", async () => {
    const worklist = await ask("worklist", "episodes", { from: "2026-09-30", limit: 2 });
    expect(read(worklist, "contracts", "id change")).toEqual([
      ["gap", "worse"],
      ["blank", "worse"],
    ]);
  });
});

test.describe("vintage", () => {
  async function curveOf(cohort: string, columns: string, more = {}) {
    const lines = read(await ask("vintage", "cohorts", more), "curves", `cohort ${columns}`);
    return lines.filter(([name]) => name === cohort).map((line) => line.slice(1));
  }

  test("keeps the original denominator as loans close, and no cure lowers the curve", async () => {
    expect(await curveOf("2026-01", "age by_count by_amount")).toEqual([
      [0, 0, 0],
      [1, 0.25, 0.4],
      [2, 0.5, 0.5],
      [3, 0.5, 0.5],
    ]);
  });

  test("draws no age that a cohort has not reached", async () => {
    expect(await curveOf("2026-03", "age open")).toEqual([
      [0, false],
      [1, true],
    ]);
    expect(await curveOf("2026-Q1", "age late_contracts", { period: "quarter" })).toEqual([
      [0, 0],
      [1, 1],
    ]);
  });

  test("marks a cohort from before the first loaded date incomplete", async () => {
    const vintage = await ask("vintage", "cohorts");
    expect(read(vintage, "cohorts", "cohort contracts amount complete")).toEqual([
      ["2025-11", 1, 100, false],
      ["2026-01", 4, 1000, true],
      ["2026-03", 1, 100, true],
    ]);
    expect(vintage.notes.join()).toContain("before 2026-01-01, the first loaded date, are incomplete");
    expect((await curveOf("2025-11", "age by_count")).join(" ")).toBe("2,0 3,0 4,1 5,1");
  });
});

test.describe("managers", () => {
  const byName = (report: Report, columns: string) => read(report, "members", `member ${columns}`).sort();

  test("early default leaves out loans too young for it, and says what it stands for", async () => {
    const managers = await ask("managers", "cohorts");
    expect(read(managers, "total", "issued old_enough early early_share")).toEqual([[5, 4, 2, 0.5]]);
    expect(managers.notes.join()).toContain("fell due within 45 days of issue");
  });

  test("a young book earns nothing and a risky product costs nothing, whatever their PAR", async () => {
    expect(byName(await ask("managers", "mix"), "par late expected ratio verdict")).toEqual([
      ["Ann", 0.4, 4, near(4), near(1), null],
      ["Bob", 0.1, 4, near(4), near(1), null],
      ["Cy", 0.8, 8, near(8), near(1), null],
      ["Di", 0.8, 4, near(4), near(1), null],
    ]);
  });

  test("a bad loan counts against who issued it, not who inherited it", async () => {
    expect(byName(await ask("managers", "handed"), "issued late par held held_par")).toEqual([
      ["Ann", 1, 1, 1, 0, null],
      ["Bob", 1, 0, 0, 4, 0.4],
    ]);
  });

  test("contracts from before the first loaded date are left out of the ranking, and counted", async () => {
    const managers = await ask("managers", "handed");
    expect(read(managers, "total", "issued left_out")).toEqual([[2, 2]]);
    expect(managers.notes.join()).toContain("2 contracts are left out of the ranking");
  });

  test("with issued_by and ever_late they are ranked, for managers alone", async () => {
    const managers = await ask("managers", "sourced");
    expect(byName(managers, "issued late expected")).toEqual([
      ["Ann", 2, 2, 1],
      ["Bob", 2, 0, 1],
    ]);
    expect(read(managers, "total", "left_out")).toEqual([[0]]);
    expect(read(await ask("managers", "sourced", { by: "region" }), "total", "left_out")).toEqual([[2]]);
  });

  test("a filter leaves the benchmark whole, and rights do not", async () => {
    const expected = async (more: object, user?: string) =>
      read(await ask("managers", "counts", more, user), "members", "expected")[0];
    expect(await expected({ where: { region: "North" } })).toEqual([near(20)]);
    expect(await expected({}, "nora")).toEqual([near(146 / 6)]);
  });

  test("intervals come near the exact Poisson limits, and rank the worst first", async () => {
    // Garwood's 95% limits for these counts, as tables of the chi-squared distribution give them.
    const exact = [
      [100, 81.364, 121.627, "worse"],
      [30, 20.241, 42.827, "worse"],
      [10, 4.795, 18.39, "better"],
      [5, 1.623, 11.668, "better"],
      [1, 0.025, 5.572, "better"],
      [0, 0, 3.689, "better"],
    ] as const;
    const lines = linesOf((await ask("managers", "counts", { where: { region: "North" } })).tables.members);
    // Each of them is expected to have 20.
    expect(
      lines.map((line) => [
        line.late,
        20 * Number(line.ratio_low),
        20 * Number(line.ratio_high),
        line.verdict,
      ]),
    ).toEqual(
      exact.map(([late, low, high, verdict]) => [
        late,
        expect.closeTo(low, 1),
        expect.closeTo(high, 1),
        verdict,
      ]),
    );
  });

  test("the funnel's limits are the ratios whose intervals just reach 1", async () => {
    const byar = (count: number, z: number) =>
      count * (1 - 1 / (9 * count) + z / (3 * Math.sqrt(count))) ** 3;
    const points = read(await ask("managers", "counts"), "funnel", "expected low95 high95 low998 high998");
    expect(points.length).toBeGreaterThan(10);
    for (const [mean = 0, ...ratios] of points.map((point) => point.map(Number))) {
      const [low95 = 0, high95 = 0, low998 = 0, high998 = 0] = ratios.map((ratio) => ratio * mean);
      const reached = [
        byar(low95 + 1, 1.96),
        byar(high95, -1.96),
        byar(low998 + 1, 3.09),
        byar(high998, -3.09),
      ];
      expect(reached).toEqual(Array(4).fill(expect.closeTo(mean, 2)));
    }
  });
});

test("a report whose parts are missing says which it needs", async () => {
  const needs = { roll: "bucket", worklist: "bucket", vintage: "opened", managers: "opened.*manager" };
  for (const [report, parts] of Object.entries(needs))
    await expect(ask(report, "bare")).rejects.toThrow(new RegExp(`: 400 .*needs .*${parts}`));
  expect(stepsOf(await ask("bridge", "bare")).at(-1)).toEqual(["closing", 500]);
});

test("1,479 current Taiwan cards, owing 69,516,338, roll to 31-60 in August 2005", async ({ project }) => {
  const source = (name: string) => readFileSync(join(shared("data/uci-cards"), name), "utf8");
  const loans = "    loans: {dpd: dpd, balance: balance, bucket: bucket}\n    measures:";
  project.write({
    "cards.csv": source("cards.csv"),
    "daybook.yaml": source("daybook.yaml").replace("    measures:", loans),
  });
  await project.succeed(["refresh"]);
  const roll = await project.json<Report>(["report", "roll", "cards", "--to", "2005-08-31"]);
  const cells = read(roll, "matrix", "opening closing contracts balance");
  expect(cells).toContainEqual(["Current", "31-60", 1479, "69516338.00"]);
  const behind = { report: "roll", to: "2005-08-31", figure: { opening: "Current", closing: "31-60" } };
  expect((await project.query({ measures: ["cards", "balance"], behind })).rows).toEqual([
    [1479, "69516338.00"],
  ]);
});
