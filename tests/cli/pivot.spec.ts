/** POST /api/v1/pivot, and a query's own bands and formulas. */
import { Dice } from "../../bench/workloads/dice.js";
import { addUserWithToken } from "../support/accounts.js";
import type { Pass } from "../support/accounts.js";
import { expect, Project, test } from "../support/index.js";
import { cellOf, FIELDS, files, linesOf, MEASURES, MODEL, randomPath, SINCE } from "./plain-pivot.js";
import type { Figure, Keep, Line, Pivot, Side } from "./plain-pivot.js";
import { ask, audited, loadBookWithRoles, loadLongDay } from "./serving.js";

interface Page {
  status: number;
  error?: { message: string };
  rows: { count: number; left_out: number; lines: (Line & { date?: string })[] };
  columns: Page["rows"];
  values: { linear?: boolean }[];
  cells: unknown[][];
  total: unknown[];
  version: number;
}

function client(origin: string, who: Pass) {
  return async (request: object, route = "pivot") =>
    (await ask(`${origin}/api/v1/${route}`, who, JSON.stringify(request))) as unknown as Page;
}

function randomFigure(dice: Dice): Figure {
  const measure = dice.pick(MEASURES);
  if (dice.chance(0.5)) return { measure };
  if (dice.chance(0.5)) return { measure, show: dice.pick(["change", "change_percent"]), since: SINCE };
  return { measure, show: `share_of_${dice.pick(["row", "column", "parent", "total"])}` };
}

function randomKeep(dice: Dice, field: string): Keep {
  const how = dice.pick([{ top: 1 }, { top: 2 }, { bottom: 2 }, { test: { gt: dice.pick([0, 1, 300]) } }]);
  return { field, by: randomFigure(dice), ...how };
}

function randomSide(dice: Dice, fields: string[], across: string[]): Side {
  const paths = () =>
    Array.from({ length: dice.between(0, 3) }, () => randomPath(dice, fields, dice.between(1, 2)));
  const sort = dice.chance(0.25)
    ? {}
    : { by: randomFigure(dice), at: randomPath(dice, across, dice.between(0, 1)) };
  return {
    fields,
    depth: dice.between(1, 3),
    open: paths(),
    closed: paths(),
    sort: dice.chance(0.6) ? { ...sort, descending: dice.chance(0.5) } : undefined,
    keep: [...fields, ...fields].filter(() => dice.chance(0.2)).map((field) => randomKeep(dice, field)),
  };
}

function randomPivot(dice: Dice): Pivot {
  const fields = dice.several(FIELDS, dice.between(1, 4));
  const split = dice.between(0, fields.length);
  const [rows, columns] = [fields.slice(0, split), fields.slice(split)];
  const values = Array.from({ length: dice.between(1, 3) }, () => randomFigure(dice));
  return { rows: randomSide(dice, rows, columns), columns: randomSide(dice, columns, rows), values };
}

test("random pivots and their windows equal those worked out row by row", async ({ project }) => {
  project.write({ "daybook.yaml": MODEL, ...files() });
  await project.succeed(["refresh", "--accept"]);
  const admin = await addUserWithToken(project, "ann", "--role admin");
  const fetchPage = client((await project.serve()).origin, admin);
  const bare = (lines: Line[]) => lines.map(({ path, except }) => ({ path, except }));
  let others = 0;
  for (let seed = 0; seed < 300; seed++) {
    const dice = new Dice(String(seed));
    const pivot = randomPivot(dice);
    const [allRows, allColumns] = [linesOf(pivot, "rows"), linesOf(pivot, "columns")];
    others += allRows.filter(({ except }) => except).length;
    const part = {
      row: dice.between(0, 9),
      rows: dice.between(0, 5),
      column: dice.between(0, 3),
      columns: 3,
    };
    for (const window of [{ row: 0, rows: seed % 2 ? 500 : 6000, column: 0, columns: 500 }, part]) {
      const page = await fetchPage({ ...pivot, window });
      const rows = allRows.slice(window.row, window.row + window.rows);
      const columns = allColumns.slice(window.column, window.column + window.columns);
      const cells = (row: Line) => columns.map((column) => cellOf(pivot, row, column));
      const what = JSON.stringify({ ...pivot, window });
      expect(page.error, what).toBeUndefined();
      expect(
        [
          page.rows.count,
          bare(page.rows.lines),
          page.columns.count,
          bare(page.columns.lines),
          page.cells,
          page.total,
        ],
        what,
      ).toEqual([allRows.length, rows, allColumns.length, columns, rows.map(cells), cells({ path: [] })]);
    }
  }
  expect(others).toBeGreaterThan(50);
});

test("a long side has one order in its first lines and far below them", async ({ project }) => {
  await loadBookWithRoles(project);
  await loadLongDay(project, "2026-12-31", 6000);
  const admin = await addUserWithToken(project, "ann", "--role admin");
  const fetchPage = client((await project.serve()).origin, admin);
  const ascending = Array.from({ length: 6000 }, (_, id) => id);
  const orders: [object | undefined, number[]][] = [
    [undefined, ascending],
    [{ descending: true }, [...ascending].reverse()],
    [{ by: "balance", descending: true }, [...ascending].reverse()],
    [{ by: "contracts", descending: true }, ascending],
  ];
  for (const [sort, ids] of orders) {
    for (const row of [0, 4990, 4995, 5995]) {
      const { rows } = await fetchPage({
        rows: { fields: ["id"], sort },
        values: ["balance"],
        window: { row, rows: 10 },
      });
      expect([rows.count, rows.lines.flatMap(({ path }) => path)]).toEqual([6000, ids.slice(row, row + 10)]);
    }
  }
});

test("a period is not compared with one that starts before the data", async ({ project }) => {
  project.write({ "daybook.yaml": MODEL, ...files() });
  await project.succeed(["refresh", "--accept"]);
  const admin = await addUserWithToken(project, "ann", "--role admin");
  const fetchPage = client((await project.serve()).origin, admin);
  const change = { measure: "paid", show: "change", since: "-1m" };
  const { rows, cells, total } = await fetchPage({
    rows: { fields: ["as_of.month"] },
    values: ["paid", change],
  });
  const [october, november, december] = cells.flat() as [number, unknown][];
  expect(rows.lines.map(({ date }) => date)).toEqual(["2026-10-31", "2026-11-30", "2026-12-15"]);
  expect([october?.[1], november?.[1]]).toEqual([
    { is: "unloaded" },
    Number(november?.[0]) - Number(october?.[0]),
  ]);
  expect(december?.[1]).toEqual(expect.any(Number));
  expect(total).toEqual([[expect.any(Number), { is: "unloaded" }]]);
});

test.describe("on the small book", () => {
  let project: Project;
  let admin: ReturnType<typeof client>, north: typeof admin, trainee: typeof admin;

  test.beforeAll(async () => {
    project = new Project();
    await loadBookWithRoles(project);
    const users = [
      await addUserWithToken(project, "ann", "--role admin"),
      await addUserWithToken(project, "nora", "--role north"),
      await addUserWithToken(project, "tim", "--role trainee"),
    ] as const;
    const { origin } = await project.serve();
    [admin, north, trainee] = [client(origin, users[0]), client(origin, users[1]), client(origin, users[2])];
  });
  test.afterAll(() => project.dispose());

  test("a month says which day it shows, and a change since when", async () => {
    const page = await admin({
      columns: { fields: ["as_of.month"] },
      values: [{ measure: "balance", show: "change", since: "-1d" }],
    });
    expect(page.columns.lines).toEqual([{ path: ["2026-12"], date: "2026-12-30" }, { path: [] }]);
    expect(page.values).toEqual([{ type: "decimal", scale: 2, linear: true, since: "2026-12-29" }]);
    expect(page.total).toEqual([["1235060.39"], ["1235060.39"]]);
    expect((await admin({ values: [{ measure: "balance", show: "change", since: "-1y" }] })).total).toEqual([
      [{ is: "unloaded" }],
    ]);
  });

  test("lines, shares and others cover only the user's rows, whoever asked before", async () => {
    const request = {
      rows: { fields: ["owner"], keep: [{ field: "owner", by: "balance", top: 1 }] },
      values: ["balance", { measure: "balance", show: "share_of_total" }],
    };
    expect((await admin(request)).rows.lines[0]).toEqual({ path: ['Bo, "B"'] });
    const page = await north(request);
    expect(page.rows.lines).toEqual([{ path: ["Ann"] }, { path: [], except: ["Ann"] }]);
    expect(page.cells).toEqual([[["1500.00", 0.75]], [["500.00", 0.25]]]);
    expect((await trainee(request)).status).toBe(403);
  });

  test("one line on each side picks a cell, with its share", async () => {
    const values = ["balance", { measure: "balance", show: "share_of_total" }];
    const pick = (only: object) => north({ rows: { fields: ["owner"], only }, values });
    expect((await pick({ at: ["Ann"] })).cells).toEqual([[["1500.00", 0.75]]]);
    const others = await pick({ except: ["Ann"] });
    expect([others.rows.lines, others.cells]).toEqual([
      [{ path: [], except: ["Ann"] }],
      [[["500.00", 0.25]]],
    ]);
    expect((await pick({ at: ["Nobody"] })).cells).toEqual([[null]]);
    expect((await pick({ at: ["Ann"], except: [] })).status).toBe(400);
  });

  test("members that are dropped without others are counted, and stay in the total", async () => {
    const keep = [{ field: "region", by: "balance", test: { gte: "2000.00" }, others: false }];
    const page = await admin({ rows: { fields: ["region"], keep }, values: ["contracts"] });
    expect([page.rows.count, page.rows.left_out, page.total]).toEqual([2, 1, [[4]]]);
  });

  test("single contracts on rows are audited once, however they are scrolled", async () => {
    for (const row of [0, 1])
      await north({ rows: { fields: ["id"] }, values: ["balance"], window: { row, rows: 1 } });
    expect((await audited(project, "drill_through")).filter(({ user }) => user === "nora")).toHaveLength(1);
  });

  test("a user's own band and formula work in a pivot and on both engines", async () => {
    const define = {
      bands: { size: { of: "balance", from: [0, 1000.5], labels: ["Small", "Large"] } },
      measures: { good: { formula: "balance - late" }, each: { formula: "good / contracts", format: "0.0" } },
    };
    const query = {
      define,
      by: ["size"],
      measures: ["good", "each", "good@-1d"],
      where: { size: { not: "Under 0" } },
    };
    for (const engine of ["cube", "duckdb"] as const)
      expect((await project.query(query, { engine })).rows).toEqual([
        ["Small", "0.00", 0, "1000.00"],
        ["Large", "1236067.89", 618033.945, null],
      ]);
    const page = await north({ define, rows: { fields: ["size@-1d"] }, values: ["each"] });
    expect([page.rows.lines, page.values, page.cells]).toEqual([
      [{ path: ["Small"] }],
      [{ type: "float", format: "0.0" }],
      [[[750]]],
    ]);
  });

  test("only sums and counts, added and scaled, are said to add up", async () => {
    const formulas = {
      "balance - late": true,
      "-balance / 1000": true,
      "2 * contracts": true,
      "balance + 1": undefined,
      "balance / contracts": undefined,
      "balance * late": undefined,
    };
    for (const [formula, linear] of Object.entries(formulas)) {
      const { values } = await admin({ define: { measures: { own: { formula } } }, values: ["own"] });
      expect(
        values.map((value) => value.linear),
        formula,
      ).toEqual([linear]);
    }
  });

  test("a band or a formula does not reach a hidden field", async () => {
    const requests = [
      { define: { bands: { mine: { of: "dpd", from: [1] } } }, by: ["mine"] },
      { define: { measures: { mine: { formula: "late + 0" } } }, measures: ["mine"] },
    ];
    for (const request of requests) {
      expect((await north(request, "query")).status).toBe(200);
      expect((await trainee(request, "query")).error?.message).toContain("unknown");
    }
  });

  test("a wrong request is refused with its cause", async () => {
    const region = { fields: ["region"] };
    const mistakes: [object, string][] = [
      [{}, "asks for nothing"],
      [{ value: ["balance"] }, 'unknown key "value"'],
      [{ rows: ["region"] }, "must be a JSON object"],
      [{ rows: region, columns: region }, "twice"],
      [{ rows: { ...region, open: [["North", "Ann"]] } }, "at most 1 values"],
      [{ rows: { ...region, keep: [{ field: "owner", by: "balance", top: 1 }] } }, "not a field of the rows"],
      [{ rows: { ...region, keep: [{ field: "region", by: "balance" }] } }, "one of"],
      [{ rows: { ...region, keep: [{ field: "region", by: "balance", top: 10001 }] } }, "at most 10000"],
      [{ rows: { ...region, sort: { by: "balance", except: [] } } }, "needs a field below"],
      [{ values: [{ measure: "balance", show: "change" }] }, "since"],
      [{ values: [{ measure: "balance", show: "share" }] }, "unknown way"],
      [{ values: ["balance"], window: { rows: -1 } }, "whole number"],
      [{ values: ["x"], define: { measures: { x: { formula: "x + 1" } } } }, 'unknown measure "x"'],
      [{ values: ["balance"], define: { measures: { balance: { formula: "late" } } } }, "balance"],
      [{ values: ["balance"], define: { bands: { b: { of: "dpd", from: [2, 1] } } } }, "not above"],
    ];
    for (const [request, cause] of mistakes) {
      const { status, error } = await admin(request);
      expect
        .soft([status, error?.message], JSON.stringify(request))
        .toEqual([400, expect.stringContaining(cause)]);
      expect.soft(error?.message).not.toContain("daybook.yaml");
    }
  });
});
