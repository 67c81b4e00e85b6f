/** Pivots, saved views and exports of an archived home, against one that was never archived. */
import { writeFileSync } from "node:fs";
import { call, tokenOf } from "../support/accounts.js";
import { expect, test } from "../support/index.js";
import type { Project } from "../support/index.js";
import { readWorkbook } from "../support/workbook.js";
import { GRAIN, loadAgedBook } from "./aged-book.js";
import { sideOf } from "./serving.js";

interface Side {
  lines: { path: string[]; date?: string }[];
}

interface Page {
  rows: Side;
  columns: Side;
  values: { since?: string }[];
  cells: unknown[][];
  total: unknown[];
  grain?: object;
  error?: { message: string; archived?: true };
}

const projects: Project[] = [];

async function open(isArchived: boolean) {
  const project = await loadAgedBook({ isArchived });
  projects.push(project);
  const passes = { ann: await tokenOf(project, "ann"), sue: await tokenOf(project, "sue") };
  const server = await project.serve();
  const ask = (route: string, body?: object, who: keyof typeof passes = "ann") =>
    call(server, `${body ? "POST" : "GET"} /api/v1/${route}`, passes[who], body);
  const pivot = async (request: object, who?: keyof typeof passes) =>
    (await ask("pivot", request, who)).json() as Page;
  return { project, ask, pivot };
}

let aged: Awaited<ReturnType<typeof open>>;
let plain: typeof aged;

test.beforeAll(async () => {
  [aged, plain] = await Promise.all([open(true), open(false)]);
});
test.afterAll(() => Promise.all(projects.map((project) => project.dispose())));

const figuresOf = ({ rows, columns, cells, total, error }: Page) => ({ rows, columns, cells, total, error });
const office = { fields: ["region", "branch"], depth: 2 };
const calendar = (...open: string[][]) => ({ fields: ["day.year", "day.month", "day"], open });
const TO_DAYS = calendar(["2025"], ["2026"], ["2026", "2026-05"]);
const change = (measure: string, since: string) => ({ measure, show: "change", since });

/** What the summaries answer, for a measure that adds up over time. */
const answerable = (by: string) =>
  [
    { rows: office },
    { rows: TO_DAYS },
    { rows: office, columns: TO_DAYS },
    { rows: { fields: ["branch"], keep: [{ field: "branch", by, top: 1 }] }, columns: calendar() },
    { rows: { ...office, sort: { by, at: ["2024"] } }, columns: calendar() },
    {
      rows: { fields: ["region", "day.year"], depth: 2 },
      values: [{ measure: by, show: "share_of_parent" }],
    },
    { rows: office, where: { "day.month": "2026-03" }, values: [by, change(by, "-1m")] },
    { rows: office, where: { "day.year": "2024" }, values: [by, change(by, "-1y")] },
  ].map((pivot) => ({ values: [by], ...pivot }));

/** What they cannot. */
const REFUSED = [
  { cube: "book", rows: calendar(["2023"]), values: ["paid"] },
  { cube: "book", rows: calendar(["2026"], ["2026", "2026-03"]), values: ["balance", "paid"] },
  { cube: "book", rows: { fields: ["client"] }, values: ["paid"] },
  { cube: "book", rows: office, where: { day: "2026-03-15" }, values: ["balance"] },
  { cube: "book", rows: office, where: { day: { lte: "2026-03-20" } }, values: ["balance"] },
  { cube: "book", rows: office, where: { day: "2026-04-15" }, values: [change("balance", "-1m")] },
  { cube: "sales", rows: office, values: ["buyers"] },
  { cube: "sales", rows: { fields: ["buyer"] }, values: ["amount"] },
  { cube: "sales", rows: office, where: { day: { gte: "2026-03-10" } }, values: ["amount"] },
  { cube: "sales", rows: office, where: { "day.year": "2022" }, values: ["amount"] },
  {
    cube: "sales",
    rows: { ...office, keep: [{ field: "region", by: "buyers", top: 1 }] },
    values: ["amount"],
  },
];

const FLOWS = [
  ...answerable("paid").map((pivot) => ({ cube: "book", ...pivot })),
  ...answerable("amount").map((pivot) => ({ cube: "sales", ...pivot })),
];

test("sums over archived months and years are those of the days, within each user's rights", async () => {
  const undated = (page: Page) =>
    JSON.stringify(figuresOf(page), (key, value: unknown) => (key === "date" ? undefined : value));
  for (const who of ["ann", "sue"] as const)
    for (const pivot of FLOWS) {
      const page = await aged.pivot(pivot, who);
      const whole = await plain.pivot({ where: { day: { gte: GRAIN.years } }, ...pivot }, who);
      expect(whole.error).toBeUndefined();
      expect.soft(undated(page), JSON.stringify(pivot)).toEqual(undated(whole));
      expect.soft(page.grain, JSON.stringify(pivot)).toEqual(GRAIN);
    }
});

test("what the grain cannot answer is refused, and both stores answer as if nothing were archived", async () => {
  for (const pivot of REFUSED)
    expect.soft(await aged.pivot(pivot), JSON.stringify(pivot)).toMatchObject({ error: { archived: true } });
  const mixed = { cube: "book", rows: office, columns: TO_DAYS, values: ["balance", "paid"] };
  for (const [index, pivot] of [...REFUSED, mixed].entries()) {
    const who = index % 2 ? "ann" : "sue";
    const page = await aged.pivot({ ...pivot, store: "both" }, who);
    expect.soft([page.error, page.grain]).toEqual([undefined, undefined]);
    expect.soft(figuresOf(page), JSON.stringify(pivot)).toEqual(figuresOf(await plain.pivot(pivot, who)));
  }
});

test("a period shows the last day that is kept of it, and says which", async () => {
  const rows = calendar(["2026"], ["2026", "2026-04"]);
  const page = await aged.pivot({ cube: "book", rows, values: ["balance", "paid"] });
  expect(page.rows.lines.map(({ path, date }, row) => [path.at(-1), date, page.cells[row]?.[0]])).toEqual([
    ["2023", "2023-01-01", [1103, 66]],
    ["2024", "2024-08-01", [1109, 33]],
    ["2025", "2025-12-01", [1112, 33]],
    ["2026", "2026-06-28", [1129, 265]],
    ["2026-02", "2026-02-01", [1115, 33]],
    ["2026-03", "2026-03-01", [1118, 133]],
    ["2026-04", "2026-04-28", [1123, 33]],
    ["2026-04-01", "2026-04-01", [1121, 11]],
    ["2026-04-15", "2026-04-15", [1122, 11]],
    ["2026-04-28", "2026-04-28", [1123, 11]],
    ["2026-05", "2026-05-28", [1126, 33]],
    ["2026-06", "2026-06-28", [1129, 33]],
  ]);

  const values = ["paid", change("balance", "-1m")];
  const march = await aged.pivot({ cube: "book", where: { "day.month": "2026-03" }, values });
  expect([march.total, march.values[1]?.since]).toEqual([[[133, 3]], "2026-02-01"]);

  const recent = await aged.pivot({ cube: "book", rows: office, values: ["balance"] });
  expect([recent.total, recent.grain]).toEqual([[[1129]], undefined]);
});

test("an export's notes give the grain and the store", async () => {
  async function notesOf(store?: string) {
    const response = await aged.ask("export?format=xlsx", {
      cube: "sales",
      store,
      rows: office,
      values: ["amount"],
    });
    writeFileSync(aged.project.path("out.xlsx"), response.bytes);
    return JSON.stringify(readWorkbook(aged.project.path("out.xlsx")));
  }
  expect(await notesOf()).toContain(
    "Days are kept from 2026-04-01, months from 2025-01-01, years from 2023-01-01",
  );
  expect(await notesOf("history")).toMatch(/2022-07-01 to 2026-03-28 \(21 dates\).*Only the archived dates/);
});

test("a shared view keeps its store, and those of the reader's members that are only in the history", async () => {
  const filters = [{ field: "buyer", values: ["bob", "cy"], exclude: true }];
  const state = {
    cube: "sales",
    store: "both",
    rows: sideOf([]),
    columns: sideOf([]),
    values: [{ measure: "amount" }],
    filters,
  };
  async function sharedBy(owner: "ann" | "sue", reader: "ann" | "sue") {
    const saved = await aged.ask("views", { name: owner, state, everyone: true }, owner);
    const { id } = saved.json() as { id: number };
    return (await aged.ask(`views/${id}`, undefined, reader)).json();
  }
  expect(await sharedBy("sue", "ann")).toMatchObject({ state });
  expect(await sharedBy("ann", "sue")).toMatchObject({
    state: { store: "both", filters: [{ values: ["bob"] }] },
  });
});
