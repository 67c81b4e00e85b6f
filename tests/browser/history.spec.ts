/** The app on a home with archived dates. The last test changes the home. */
import { renameSync } from "node:fs";
import type { Page } from "@playwright/test";
import { loadAgedBook } from "../cli/aged-book.js";
import { tokenOf } from "../support/accounts.js";
import type { Pass } from "../support/accounts.js";
import { expect } from "../support/index.js";
import type { Project } from "../support/index.js";
import { checkAccess } from "./access.js";
import { test } from "./app.js";
import { button, radio, submit } from "./controls.js";

const GRAIN_NOTE =
  "Days are kept from Apr 1, 2026, months from Jan 1, 2025, years from Jan 1, 2023. Earlier dates are left out.";
const ROLL = { report: "roll", cube: "book", from: "2026-03-15", to: "2026-04-15" };

let project: Project;
let origin: string;
let passes: Record<"ann" | "sue", Pass>;

test.describe.configure({ mode: "default" });
test.beforeAll(async () => {
  project = await loadAgedBook({ isArchived: true });
  passes = { ann: await tokenOf(project, "ann"), sue: await tokenOf(project, "sue") };
  ({ origin } = await project.serve());
});
test.afterAll(() => project.dispose());

async function enter(page: Page, name: keyof typeof passes, fragment = ""): Promise<void> {
  await page.setExtraHTTPHeaders(passes[name]);
  await page.goto(`${origin}/#${fragment}`);
}

test("a snapshot's periods say which day they show, and an archived day is one click away", async ({
  app,
  page,
}) => {
  await enter(page, "ann", "cube=book&rows=day.year&rows=day.month&measures=balance&measures=paid");
  await app.toggle("2026 As of Jun 28, 2026");
  await expect(app.pivot.getByRole("row", { name: /^2024/ })).toHaveText(
    "2024 As of Aug 1, 2024 · yearly1,10933",
  );
  await expect(app.pivot.getByRole("row", { name: /^Mar/ })).toHaveText(
    /As of Mar 1, 2026 · monthly1,118133$/,
  );
  await expect(app.pivot.getByRole("row", { name: /^Apr/ })).toHaveText(/As of Apr 28, 20261,12333$/);
  await expect(page.getByRole("note")).toHaveText(GRAIN_NOTE);

  const filter = { field: "day.month", values: ["2026-03"], exclude: false };
  await app.follow({ cube: "book", rows: "region", measures: ["balance", "paid"], filter });
  await expect(page.locator(".toolbar-caption")).toContainText("As of Mar 1, 2026 · Paid");

  await app.follow({ cube: "book", rows: "region", measures: "balance" });
  await button(page, /^Latest/).click();
  await page.getByRole("combobox", { name: "Month" }).selectOption("2026-03");
  await expect(page.locator(".calendar .archived")).toHaveText(["15", "28"]);
  await page.locator(".calendar .archived").first().click();
  await expect(page.getByRole("alert")).toContainText("the rows of 2026-03-15 are archived");
  await checkAccess(page, "a refusal");
  await button(page, "Include the history").click();
  await app.expectPivot([
    ["North", "124"],
    ["South", "1,000"],
    ["Total", "1,124"],
  ]);
  await expect(radio(page, "Both")).toBeChecked();
  await app.figure(0, 0).click();
  expect(await app.listed("No")).toEqual(["A", "C"]);
  await app.list.getByRole("link", { name: "C", exact: true }).click();
  await expect(page.getByRole("main")).toContainText("This page includes the archived days");
});

test("the first pages, trends and member lists of events are not refused", async ({ app, page }) => {
  await enter(page, "ann", "home=sales");
  await expect(page.getByRole("link", { name: /^Amount 33 / })).toBeVisible();
  await expect(page.getByRole("img", { name: /^Buyers/ })).toBeVisible();
  await page.getByRole("link", { name: "Explore" }).click();
  await app.expectPivot([
    ["North", "9", "1"],
    ["South", "90", "1"],
    ["Total", "99", "2"],
  ]);
  await expect(button(page, "Days not archived")).toBeVisible();

  await app.follow({ cube: "sales", rows: "region", measures: "amount" });
  await app.use("Buyer", "Filter…");
  await expect(app.dialog.getByRole("option")).toHaveText(["amy", "bob"]);
  await expect(app.dialog).toContainText("Some archived dates are left out of this list.");
  await page.keyboard.press("Escape");
  await radio(page, "History").click();
  await app.expectPivot([
    ["North", "121"],
    ["South", "210"],
    ["Total", "331"],
  ]);
  await app.use("Buyer", "Filter…");
  await expect(app.dialog.getByRole("option")).toHaveText(["amy", "bob", "cy"]);
  await page.keyboard.press("Escape");

  await app.follow({ cube: "sales", rows: "region", measures: "amount", chart: "trend" });
  await expect(page.locator(".grain-line text")).toHaveText(["Months", "Days"]);
  await expect(page.getByRole("region", { name: "Trend" })).toContainText(GRAIN_NOTE);
  await app.follow({ cube: "book", rows: "region", measures: "balance", chart: "trend" });
  await expect(page.locator(".grain-line text")).toHaveText(["Years", "Months", "Days"]);
});

test("a user can stop a slow read, reach back from a contract's page, and is told whom to ask", async ({
  app,
  page,
}) => {
  await enter(page, "sue", "cube=book&rows=region&measures=paid");
  await app.expectPivot([
    ["South", "270"],
    ["Total", "270"],
  ]);
  await page.route("**/pivot", () => undefined, { times: 1 });
  await radio(page, "Both").click();
  await button(page, "Stop").click();
  await expect(page.getByRole("alert")).toContainText("You stopped reading the history");
  await button(page, "Try again").click();
  await app.expectPivot([
    ["South", "300"],
    ["Total", "300"],
  ]);

  await app.follow({ story: "contract", cube: "book", key: "B" });
  await expect(page.getByRole("main")).toContainText(/days before Apr 1, 2026 are archived.*14 dates/);
  await button(page, "Include the history").click();
  await expect(page.getByRole("main")).toContainText("30 dates");

  await app.follow(ROLL);
  await expect(page.getByRole("alert")).toContainText("Ask an administrator to restore these dates.");
  await expect(page.getByRole("alert").getByRole("button")).toHaveCount(0);
});

test("an administrator restores, releases, archives and runs a failed batch again", async ({ app, page }) => {
  await enter(page, "ann", new URLSearchParams(ROLL).toString());
  await button(page, "Restore Mar 15, 2026").click();
  await expect(page.getByRole("grid", { name: "Month by month" })).toBeVisible();

  await app.follow({ admin: "dates" });
  const [book, sales] = [
    page.getByRole("region", { name: "Book" }),
    page.getByRole("region", { name: "Sales" }),
  ];
  await expect(
    book.getByRole("link", { name: /^Mar 15, 2026 · Restored · 3 rows.*held until/ }),
  ).toBeVisible();
  await expect(book.getByRole("link", { name: /^Mar 28, 2026 · Archived/ })).toBeVisible();
  await expect(book).toContainText(/Mar 28, 2026 43 rows/);

  renameSync(project.path("old-sales"), project.path("away"));
  await sales.getByRole("button", { name: "Restore…" }).click();
  await page.getByLabel("From").fill("2026-02-15");
  await page.getByLabel("To", { exact: true }).fill("2026-02-15");
  await checkAccess(page, "the restore dialog");
  await submit(page, "Restore");
  await expect(sales).toContainText(/Last restore or release .*Failed/);
  renameSync(project.path("away"), project.path("old-sales"));

  await app.follow({ admin: "batches", job: "restore", completed: "false" });
  await page.getByRole("table").getByRole("button", { expanded: false }).click();
  await expect(page.locator(".details")).toContainText(/Source history.*Target mart.*Completed No/);
  await checkAccess(page, "the log");
  await button(page, /^Run again/).click();
  await app.follow({ admin: "dates" });
  await expect(sales.getByRole("link", { name: /^Feb 15, 2026 · Restored/ })).toBeVisible();

  await button(page, "Release Mar 15, 2026").click();
  await expect(book.getByRole("link", { name: /^Mar 15, 2026 · Archived/ })).toBeVisible();
  await sales.getByRole("button", { name: "Archive now" }).click();
  await expect(sales.getByRole("link", { name: /^Jun 28, 2026 · Archived/ })).toBeVisible();
  await app.follow({ home: "sales" });
  await expect(page.getByRole("link", { name: /^Amount 33 / })).toBeVisible();
});
