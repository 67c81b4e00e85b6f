/** A grocer's year of sales, which are events. The figures are those that Mondrian's tests publish. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator, Page } from "@playwright/test";
import { expect, Project, shared } from "../support/index.js";
import type { Server } from "../support/index.js";
import { linesOf, settle, test } from "./app.js";
import { button, chip, choose } from "./controls.js";

const LOAN_WORDS = /\b(loan|contract|borrower|portfolio|arrears|overdue|past due|balance|branch|PAR \d)/i;

let project: Project | undefined;
let server: Server;

test.beforeAll(async () => {
  const source = shared("data/foodmart");
  const files = readdirSync(source).map((file) => [file, readFileSync(join(source, file))] as const);
  project = new Project(Object.fromEntries(files));
  await project.succeed(["refresh"]);
  server = await project.serve();
});
test.afterAll(() => project?.dispose());

/** The markup also holds the tooltips, placeholders and names for screen readers. A state is only for the styles. */
async function expectNoLoanWord(page: Page): Promise<void> {
  await settle(page);
  const markup = (await page.locator("body").innerHTML()).replaceAll(/ data-state="\w+"/g, "");
  expect(LOAN_WORDS.exec(markup)?.[0]).toBeUndefined();
}

const boxOf = (part: Locator) => part.evaluate((each) => each.getBoundingClientRect().toJSON() as DOMRect);

test("from the home page to the best quarter for drinks and its sales, with no loan word on the way", async ({
  app,
  page,
}) => {
  await page.goto(server.link);
  await expect(page.getByRole("link", { name: /^Store sales 56,965\.64 \+6\.75%/ })).toBeVisible();
  await expectNoLoanWord(page);

  await page.getByRole("link", { name: "Explore" }).click();
  await expect(app.pivot).toBeVisible();
  await app.chooseByRightClick(app.pivot.getByRole("rowheader", { name: "Drink" }), "Keep only Drink");
  await expectNoLoanWord(page);
  for (const name of ["Lines", "Customers", "Store sales", "Margin"])
    await page.getByRole("checkbox", { name, exact: true }).uncheck();
  await app.use("The date (quarter)", "Add to columns");
  await expect
    .poll(async () => (await linesOf(app.pivot))[0])
    .toEqual(["Drink", "5,976.00", "5,895.00", "6,065.00", "6,661.00", "24,597.00"]);

  await app.figure(0, 3).click();
  await expect(app.dialog.getByRole("group", { name: "Whole cell" })).toContainText("6,661.00");
  await expect(app.list.getByRole("columnheader", { name: /Product name/ })).toBeInViewport();
  await expectNoLoanWord(page);
  await page.keyboard.press("Escape");

  for (const name of ["Trend", "Bars", "Heat map"]) {
    await page.getByRole("radio", { name }).click();
    await expect(page.getByRole("application", { name: `${name} of Unit sales` })).toBeVisible();
    await expectNoLoanWord(page);
  }
  for (const name of ["New formula", "New band", "Save view", "Export", "Compare with", /^All dates/]) {
    await button(page, name).click();
    await expect(page.getByRole("dialog").or(page.getByRole("menu")).first()).toBeVisible();
    await expectNoLoanWord(page);
    await page.keyboard.press("Escape");
  }
  for (const name of ["Administration", "Batch log", "Users", "Audit trail"]) {
    await page.getByRole("link", { name }).click();
    await expect(page.getByRole("link", { name })).toHaveAttribute("aria-current");
    await expectNoLoanWord(page);
  }
});

test("twelve months are not compared with eleven", async ({ app, page }) => {
  await app.open(server);
  await app.visit({ cube: "sales", rows: "the_date.month", measures: "store_sales" });
  await choose(button(page, "Compare with"), "1 month earlier");
  await expect(app.figure(-1, 1)).toHaveText(/not loaded/);

  await button(page, /^All dates/).click();
  await button(page, "This month").click();
  await app.expectPivot([
    ["Dec 1997", "56,965.64", "+3,601.93"],
    ["Total", "56,965.64", "+3,601.93"],
  ]);
});

test("tall charts lie one below the other, under a top bar that cuts nothing", async ({ app, page }) => {
  await app.open(server);
  const dates = { from: "1997-02-10", to: "1997-12-20" };
  const layout = { rows: "product_department", columns: "the_date.month", measures: "store_sales" };
  await app.visit({ cube: "sales", ...layout, dates, compare: "-1m", chart: "heat" });
  const first = await boxOf(page.getByRole("application").first());
  expect((await boxOf(page.getByRole("figure").last())).top).toBeGreaterThanOrEqual(first.bottom);

  const cut = await page
    .locator(".top-bar, .top-bar :is(h1, p, span, button):not(.unseen)")
    .evaluateAll((all) =>
      all.filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.textContent),
    );
  expect(cut).toEqual([]);
});

test("the keyboard skips the list of fields", async ({ app, page }) => {
  await app.open(server);
  await page.getByRole("searchbox", { name: "Search fields" }).press("Shift+Tab");
  await page.keyboard.press("Enter");
  await expect(chip(page, "Product family")).toBeFocused();
});

test("a list has a column that is filtered to a range in sight", async ({ app }) => {
  await app.open(server);
  await app.visit({
    cube: "sales",
    measures: "store_sales",
    filter: { field: "store_sqft", from: "30000", to: "", blanks: false },
  });
  await app.figure(0, 0).click();
  await expect(app.list.getByRole("columnheader", { name: /Store sqft/ })).toBeInViewport();
});
