import type { Locator } from "@playwright/test";
import { expect } from "../support/index.js";
import { test } from "./app.js";
import type { App } from "./app.js";
import { pressKeys } from "./controls.js";

const charts = (app: App) => app.page.getByRole("application");

const boxesOf = (marks: Locator) =>
  marks.evaluateAll((all) => all.map((mark) => mark.getBoundingClientRect().toJSON() as DOMRect));

/** How far along the first line its middle point lies. */
async function middleOfLine(chart: Locator): Promise<number> {
  const path = (await chart.locator(".line path").first().getAttribute("d")) ?? "";
  const [first = 0, middle = 0, last = 0] = Array.from(path.matchAll(/[ML]([\d.]+)/g), ([, x]) => Number(x));
  return (middle - first) / (last - first);
}

test("a trend adds the date, spaces the days as they are, and gives each value a panel", async ({
  shop,
  page,
}) => {
  await shop.visit({ cube: "stock", rows: "region", measures: ["value", "old_share"] });
  await page.getByRole("radio", { name: "Trend" }).click();
  await expect(charts(shop)).toHaveCount(2);
  await expect(charts(shop).last()).toHaveAccessibleName("Trend of Old share by Day and Region");
  expect(await middleOfLine(charts(shop).first())).toBeCloseTo(15 / 42, 2);
  expect(await shop.figuresOf("Value")).toEqual([
    ["Jan 15, 2026", "1.00", "", ""],
    ["Jan 30, 2026", "90.00", "", "7.00"],
    ["Feb 26, 2026", "400.00", "600.00", ""],
  ]);
  await page.getByRole("button", { name: "West" }).click();
  await expect(charts(shop).first().locator(".line")).toHaveCount(2);
});

for (const [rows, columns] of [
  ["day.month", "region"],
  ["region", "day.month"],
])
  test(`a trend of ${rows} by ${columns} drills from a month by keyboard`, async ({ shop, page }) => {
    await shop.visit({ cube: "stock", rows, columns, measures: "value", chart: "trend" });
    await expect(
      charts(shop)
        .getByText(/^(Jan|Feb) /)
        .first(),
    ).toHaveText(/^Jan 3[01]$/);
    await expect(
      charts(shop)
        .getByText(/^(Jan|Feb) /)
        .last(),
    ).toHaveText(/^Feb 2[56]$/);
    await pressKeys(charts(shop), "Home", "ArrowDown", "ArrowDown");
    await expect(page.locator("[aria-live]", { hasText: "Jan 2026" })).toHaveText(
      "Jan 2026 · As of Jan 30, 2026, West, 7.00",
    );
    await page.keyboard.press("Enter");
    await expect(page.getByRole("menuitem", { name: "Show the rows behind it" })).toBeFocused();
    await page.keyboard.press("Enter");
    expect(await shop.listed("Item")).toEqual(["w"]);
  });

test("a trend of one chosen day leads up to it, and its points list their own dates", async ({
  shop,
  page,
}) => {
  const dates = { from: "2026-01-30", to: "2026-01-30" };
  await shop.visit({ cube: "stock", measures: "value", dates, chart: "trend" });
  await pressKeys(charts(shop), "Home", "Enter");
  await page.getByRole("menuitem", { name: "Show the rows behind it" }).click();
  await page.reload();
  expect(await shop.listed("Worth")).toEqual(["1.00"]);
});

test("bars stack an amount, and set a distinct count or dates side by side", async ({ shop, page }) => {
  await shop.visit({
    cube: "stock",
    rows: "region",
    columns: "colour",
    measures: ["value", "clients"],
    chart: "bars",
  });
  const [blue, red, south] = await boxesOf(charts(shop).first().locator("rect"));
  expect([red?.top, red?.left]).toEqual([blue?.top, expect.closeTo(blue?.right ?? 0, -0.5)]);
  expect((south?.width ?? 0) / (red?.width ?? 0)).toBeCloseTo(600 / 200, 1);
  const [one, other] = await boxesOf(charts(shop).last().locator("rect"));
  expect(one?.left).toBe(other?.left);
  await expect(page.getByText("Side by side")).toHaveCount(1);

  await shop.visit({
    cube: "stock",
    rows: "region",
    columns: "day.month",
    measures: "value",
    chart: "bars",
  });
  await expect(charts(shop)).toHaveAccessibleName("Bars of Value by Day (month) and Region");
});

test("a heat map's tile has its exact figure, and filters down to the next level", async ({ shop, page }) => {
  await shop.visit({
    cube: "stock",
    rows: ["region", "town"],
    columns: "size",
    measures: "value",
    chart: "heat",
  });
  const tile = charts(shop).getByText("450.00");
  await tile.hover();
  await expect(page.locator("[role=tooltip]")).toHaveText("SouthL450.00");
  await tile.click();
  await page.getByRole("menuitem", { name: /only South/i }).click();
  await expect(charts(shop)).toHaveAccessibleName("Heat map of Value by Town and Size");
  expect(await shop.figuresOf("Value")).toEqual([
    ["Mill", "450.00", ""],
    ["(blank)", "", "150.00"],
  ]);
});

test("many members become a top with Others, and their names stay text", async ({ app, page, project }) => {
  const names = ["<script>", "=1+1", "Total", "Others", "Москва", "دبي", "g", "h", "i", "j"];
  project.write({
    "daybook.yaml": `
cubes:
  visits:
    kind: events
    date: day
    columns: {day: date, name: text, guest: text, spent: integer}
    feeds:
      all: {files: visits.csv}
    measures:
      spent: {sum: spent, label: Spent}
      guests: {distinct: guest, label: Guests}
`,
    "visits.csv": `day,name,guest,spent\n${names.map((name, index) => `2026-01-01,${name},ann,${10 - index}\n`).join("")}`,
  });
  await project.succeed(["refresh"]);
  await page.goto(`${(await project.serve()).link}#explore`);
  await app.visit({ cube: "visits", rows: "name", measures: ["spent", "guests"], chart: "trend" });
  await expect(page.getByText("Name: the top 8 by Spent, and the rest as Others.")).toBeVisible();
  await expect(page.getByRole("group", { name: /^Name:/ }).getByRole("button")).toHaveText([
    "<script>",
    "=1+1",
    "g",
    "h",
    "Others",
    "Total",
    "Москва",
    "دبي",
    "Others",
  ]);
  expect((await app.figuresOf("Spent"))[0]?.at(-1)).toBe("3");
  expect((await app.figuresOf("Guests"))[0]?.at(-1)).toBe("1");
  for (let step = 0; step < 9; step++) await charts(app).first().press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.getByRole("menuitem", { name: "Show the rows behind it" }).click();
  expect((await app.listed("Name")).sort()).toEqual(["i", "j"]);
});

test("a chart says so if it cannot apply a top that ranks in one column", async ({ shop, page }) => {
  const keep = { field: "region", by: { measure: "value" }, at: ["blue"], top: 1 };
  const view = { cube: "stock", rows: "region", "rows.keep": keep, columns: "colour", measures: "value" };
  const note = page.getByText("Region: “top 1” applies only in the table");
  await shop.visit({ ...view, chart: "trend" });
  await expect(note).toBeVisible();
  await shop.visit({ ...view, chart: "bars" });
  expect((await shop.figuresOf("Value")).map(([label]) => label)).toEqual(["North", "Others"]);
  await expect(note).toBeHidden();
});

test("the change of a percentage has a scale in points, and Others a colour of its own", async ({ shop }) => {
  const keep = { field: "region", by: { measure: "value" }, top: 1 };
  const change = { measure: "old_share", show: "change", since: "2026-01-30" };
  await shop.visit({
    cube: "stock",
    rows: "region",
    "rows.keep": keep,
    measures: ["value", change],
    chart: "bars",
  });
  await expect(charts(shop).last().getByText("0 pp", { exact: true })).toBeVisible();
  await expect(charts(shop).last().getByText("%")).toHaveCount(0);
  const colours = await charts(shop)
    .first()
    .locator("rect")
    .evaluateAll((bars) => bars.map((bar) => getComputedStyle(bar).color));
  expect(new Set(colours).size).toBe(2);
});
