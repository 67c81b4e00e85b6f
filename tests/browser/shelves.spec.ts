import type { Locator, Page } from "@playwright/test";
import { expect } from "../support/index.js";
import { test } from "./app.js";
import { button, chip, chips, choose, shelf } from "./controls.js";

const listed = (page: Page, name: string) => page.getByRole("complementary").getByText(name, { exact: true });

/** Holds one thing over the left end of another. */
async function hold(source: Locator, target: Locator): Promise<void> {
  await source.hover();
  await source.page().mouse.down();
  for (const x of [8, 6, 4]) await target.hover({ position: { x, y: 10 } });
}

async function drag(source: Locator, target: Locator): Promise<void> {
  await hold(source, target);
  await source.page().mouse.up();
}

test.beforeEach(({ shop }) => shop.arrange({ rows: ["Region"], measures: ["Value"] }));

test("things are dragged onto the shelves, along and between them, and away", async ({ shop, page }) => {
  await hold(listed(page, "Colour"), chip(page, "Region"));
  await expect(page.locator(".drop-mark + li")).toHaveText("Region");
  await page.mouse.up();
  await expect(chips(page, "Rows")).toHaveText(["Colour", "Region"]);
  await drag(chip(page, "Region"), chip(page, "Colour"));
  await expect(chips(page, "Rows")).toHaveText(["Region", "Colour"]);
  await drag(chip(page, "Colour"), shelf(page, "Columns"));
  await shop.expectPivot([
    ["North", "200.00", "200.00", "400.00"],
    ["South", "", "600.00", "600.00"],
    ["Total", "200.00", "800.00", "1,000.00"],
  ]);

  await drag(listed(page, "Clients"), chip(page, "Value"));
  await drag(chip(page, "Value"), shelf(page, "Rows"));
  await expect(chips(page, "Values")).toHaveText(["Clients", "Value"]);
  await drag(chip(page, "Colour"), shop.pivot);
  await drag(listed(page, "Place"), shelf(page, "Rows"));
  await expect(chips(page, "Columns")).toHaveCount(0);
  await expect(chips(page, "Rows")).toHaveText(["Region", "Town"]);

  await drag(listed(page, "Size"), shelf(page, "Filters"));
  await page.getByRole("option", { name: "L" }).click();
  await button(page, "Apply").click();
  await shop.expectPivot([
    ["North", "1", "100.00"],
    ["South", "1", "450.00"],
    ["Total", "1", "550.00"],
  ]);
});

test("the keyboard moves and removes chips, and keeps its place", async ({ shop, page }) => {
  await shop.use("Town", "Add to rows");
  await shop.use("Size", "Add to rows");
  await expect(page.getByRole("menu")).toHaveCount(0);
  await chip(page, "Region").press("Shift+ArrowRight");
  await expect(chips(page, "Rows")).toHaveText(["Town", "Region", "Size"]);
  await page.keyboard.press("Shift+ArrowDown");
  await expect(chips(page, "Columns")).toHaveText(["Region"]);
  await expect(chip(page, "Region")).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(page.getByRole("menuitem", { name: "Filter…" })).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(chip(page, "Region")).toBeFocused();
  await chip(page, "Town").press("Delete");
  await expect(chips(page, "Rows")).toHaveText(["Size"]);
  await expect(chip(page, "Size")).toBeFocused();
});

test("a shelf shows two lines of chips, and the rest on request", async ({ shop, page }) => {
  await page.setViewportSize({ width: 1100, height: 768 });
  const fields = ["Item", "Town", "Client", "Colour", "Size", "Age", "Worth", "Sold", "Day"];
  for (const field of fields) await shop.use(field, "Add to columns");
  await expect(chip(page, "Day")).not.toBeInViewport();
  await button(page, /^\+\d more$/).click();
  await expect(chip(page, "Day")).toBeInViewport();
});

test("a top has its others, and goes with the value that it read", async ({ shop, page }) => {
  await shop.arrange({ rows: ["Town"], measures: ["Value", "Clients"] });
  await choose(chip(page, "Town"), "Top or bottom…");
  await page.getByLabel("How many").fill("0");
  await page.keyboard.press("Enter");
  await expect(page.getByLabel("How many")).toHaveAccessibleDescription(/from 1 to 10,000/);
  await page.getByLabel("How many").fill("1");
  await page.keyboard.press("Enter");
  await expect(chips(page, "Rows")).toHaveText(["Town · top 1"]);
  await shop.expectPivot([
    ["Mill", "750.00", "2"],
    ["Others", "250.00", "2"],
    ["Total", "1,000.00", "3"],
  ]);
  await button(page, "Remove Value").click();
  await expect(chips(page, "Rows")).toHaveText(["Town"]);
});

test("a limit on a percentage is typed as one", async ({ shop, page }) => {
  await shop.arrange({ rows: ["Region"], measures: ["Old share"] });
  await choose(chip(page, "Old share"), "Filter rows by it…");
  await page.getByLabel("Number (%)").fill("25");
  await page.getByLabel("Show the rest").uncheck();
  await button(page, "Apply").click();
  await shop.expectPivot([
    ["South", "75.00%"],
    ["Total", "55.00%"],
  ]);

  await choose(chip(page, "Region · Old share > 25%"), "Old share > 25%");
  await page.getByLabel("Is", { exact: true }).selectOption("between");
  await expect(page.getByLabel("From (%)")).toHaveValue("25");
  await page.getByLabel("To (%)").fill("74.5%");
  await button(page, "Apply").click();
  await shop.expectPivot([
    ["North", "25.00%"],
    ["Total", "55.00%"],
  ]);
});

test("a value is shown again another way, and a sort by it follows it", async ({ shop, page }) => {
  await choose(chip(page, "Value"), "Add again as", "Share of total");
  await choose(chip(page, "Region"), "Sort", "Largest first", "Value · share of total");
  await shop.expectPivot([
    ["South", "600.00", "60.00%"],
    ["North", "400.00", "40.00%"],
    ["Total", "1,000.00", "100.00%"],
  ]);
  await choose(chip(page, "Value · share of total"), "Show as", "Change since", "Another date…");
  await page.getByRole("combobox", { name: "Month" }).selectOption("Jan 2026");
  await button(page, /January 30/).click();
  await shop.expectPivot([
    ["South", "600.00", "+600.00"],
    ["North", "400.00", "+310.00"],
    ["West", "–", "-7.00"],
    ["Total", "1,000.00", "+903.00"],
  ]);
});

test("a field as it was makes a matrix, and filters by what was not there", async ({ shop, page }) => {
  await choose(chip(page, "Region"), "Add as it was", "About 1 month earlier");
  await shop.expectPivot([
    ["North", "100.00", "300.00", "400.00"],
    ["South", "", "600.00", "600.00"],
    ["Total", "100.00", "900.00", "1,000.00"],
  ]);
  await choose(chip(page, "Region, Jan 30, 2026"), "Filter…");
  await page.getByRole("option", { name: "(not there then)" }).click();
  await button(page, "Apply").click();
  await page.reload();
  await expect(shop.figure(-1, 1)).toHaveText("900.00");
});
