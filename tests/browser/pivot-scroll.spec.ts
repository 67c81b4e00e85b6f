/** A pivot of three million lines. Item n is worth n / 2 rounded down, so each figure is a tie of two. */
import { DuckDBInstance } from "@duckdb/node-api";
import type { Page } from "@playwright/test";
import { expect, Project } from "../support/index.js";
import type { Server } from "../support/index.js";
import { labelsOf, linesOf, test } from "./app.js";
import type { App } from "./app.js";

const ITEMS = 3_000_000;
/** Twice the sum of 0 to 1,499,999. */
const TOTAL = ["Total", "2,249,998,500,000"];

const model = `
cubes:
  items:
    kind: events
    date: day
    columns: {day: date, item: integer, crate: integer, worth: integer}
    feeds:
      all: {files: "*.parquet"}
    measures:
      worth: {sum: worth}
`;

const items = { cube: "items", rows: "item", measures: "worth" };
const largestFirst = { ...items, "rows.sort": { by: { measure: "worth" }, descending: true } };

let project: Project;
let server: Server;

async function load(name: string, select: string): Promise<void> {
  const db = await (await DuckDBInstance.create()).connect();
  await db.run(`COPY (${select}) TO '${project.path(name)}'`);
  db.closeSync();
  await project.succeed(["refresh"]);
}

test.beforeAll(async () => {
  project = new Project({ "daybook.yaml": model });
  await load(
    "first.parquet",
    `SELECT DATE '2026-01-01' AS day, n AS item, n // 10000 AS crate, n // 2 AS worth FROM range(${ITEMS}) t(n)`,
  );
  server = await project.serve();
});
test.afterAll(() => project.dispose());
test.beforeEach(({ app }) => app.open(server));

/** The line at this place when the largest come first. Of a tie, the lower item leads. */
function lineAt(place: number): string[] {
  const worth = ITEMS / 2 - 1 - Math.floor(place / 2);
  return [String(2 * worth + (place % 2)), worth.toLocaleString("en")];
}

const scroller = (page: Page) => page.locator(".pivot .grid");
const dragTo = (page: Page, share: number) =>
  scroller(page).evaluate(
    (grid, to) => (grid.scrollTop = to * (grid.scrollHeight - grid.clientHeight)),
    share,
  );

async function placeOfTop({ pivot }: App): Promise<number> {
  const headRows = await pivot.locator("thead tr").count();
  return Number(await pivot.locator("tbody tr").first().getAttribute("aria-rowindex")) - headRows - 1;
}

async function expectLinesFrom(app: App, first: number): Promise<void> {
  const size = await app.pivot.locator("tbody tr").count();
  expect(size).toBeLessThan(30);
  const from = first < 0 ? ITEMS - size : first;
  await app.expectPivot([...Array.from({ length: size }, (_, offset) => lineAt(from + offset)), TOTAL]);
}

test("the keyboard, the scroll bar and the wheel reach every line, with ties and the total unchanged", async ({
  app,
  page,
}) => {
  await app.follow(largestFirst);
  await expect(app.figure(0, 0)).toHaveText("1,499,999");
  await expectLinesFrom(app, 0);
  await app.pivot.press("Control+End");
  await expectLinesFrom(app, -1);

  await dragTo(page, 0.5);
  await expect.poll(() => placeOfTop(app)).toBeLessThan(0.51 * ITEMS);
  const middle = await placeOfTop(app);
  expect(middle).toBeGreaterThan(0.49 * ITEMS);
  await expectLinesFrom(app, middle);
  await app.figure(3, 0).hover();
  for (let turn = 1; turn <= 8; turn++) {
    await page.mouse.wheel(0, 280);
    await expectLinesFrom(app, middle + 10 * turn);
  }

  await dragTo(page, 1);
  await expectLinesFrom(app, -1);
  await page.mouse.wheel(0, -280);
  await expect.poll(async () => (await linesOf(app.pivot)).at(-2)).toEqual(lineAt(ITEMS - 11));
  await page.mouse.wheel(0, 1000);
  await expectLinesFrom(app, -1);
  await app.pivot.getByRole("button", { name: "Worth" }).click();
  await expect(app.pivot.getByRole("rowheader").first()).toHaveText("0");
});

test("three million columns scroll to their total", async ({ app }) => {
  await app.follow({ cube: "items", columns: "item", measures: "worth" });
  await expect(app.pivot).toHaveAttribute("aria-colcount", String(ITEMS + 2));
  await app.pivot.press("End");
  await expect
    .poll(async () => (await linesOf(app.pivot))[0]?.slice(-3))
    .toEqual(["1,499,999", "1,499,999", TOTAL[1]]);
  await expect(app.pivot.getByRole("columnheader", { name: "2999999" })).toBeInViewport();
  await expect(app.figure(0, -1)).toBeInViewport({ ratio: 1 });
  expect(await app.pivot.getByRole("gridcell").count()).toBeLessThan(15);
});

test("dragging asks for one window at a time, and then for the one in sight", async ({ app, page }) => {
  await app.follow(largestFirst);
  await expect(app.figure(0, 0)).toHaveText("1,499,999");
  let [requests, release] = [0, () => {}];
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route("**/api/v1/pivot", async (route) => {
    requests++;
    await released;
    await route.continue();
  });
  for (let step = 1; step <= 20; step++) {
    await dragTo(page, step / 20);
    await expect
      .poll(() => placeOfTop(app), { intervals: [20] })
      .toBeGreaterThan(((step - 0.5) / 20) * ITEMS);
  }
  release();
  await expectLinesFrom(app, -1);
  expect(requests).toBeLessThanOrEqual(2);
});

test("expanding keeps the place, and deep in a parent the header names it", async ({ app, page }) => {
  await app.follow({ ...items, rows: ["crate", "item"] });
  await expect(app.pivot).toHaveAttribute("aria-rowcount", "302");
  await scroller(page).evaluate((grid) => (grid.scrollTop = 200 * 28));
  await app.toggle("202");
  const labels = async () => (await labelsOf(app.pivot)).slice(0, 4);
  await expect.poll(labels).toEqual(["200", "201", "202", "2020000"]);
  await dragTo(page, 0.5);
  await expect(app.pivot.getByRole("columnheader", { name: "in 202" })).toBeVisible();
});

test("a cell keeps its heat when the lines around it change", async ({ app, page }) => {
  await app.follow({ ...largestFirst, measures: { measure: "worth", heat: true } });
  await expect(app.figure(0, 0)).toHaveClass(/heat-6/);
  await dragTo(page, 0.5);
  await expect(app.pivot.locator("tbody td:not(.heat-3)")).toHaveCount(0);
});

test("after a load, the lines and the total in sight are of one version", async ({ app, page }) => {
  const dates = { from: "2025-01-01", to: "2026-01-01" };
  await app.follow({ ...largestFirst, dates });
  await expect(app.figure(0, 0)).toHaveText("1,499,999");
  await load(
    "late.parquet",
    `SELECT DATE '2025-12-31' AS day, ${ITEMS} AS item, 0 AS crate, 2000000 AS worth`,
  );
  await app.figure(3, 0).hover();
  // The new item comes first, and so moves every line down by one.
  await expect(async () => {
    await page.mouse.wheel(0, 280);
    await expect(app.figure(-1, 0)).toHaveText("2,250,000,500,000", { timeout: 300 });
  }).toPass({ intervals: [0] });
  await app.settle();
  const [top, lines] = [await placeOfTop(app), (await linesOf(app.pivot)).slice(0, -1)];
  expect(lines).toEqual(lines.map((_, offset) => lineAt(top + offset - 1)));
});
