/** The export menu, through nginx and under a path prefix where that can matter. */
import type { Page } from "@playwright/test";
import { readFileSync } from "node:fs";
import { oddBook } from "../cli/export-book.js";
import { addUser } from "../support/accounts.js";
import { expect, Project } from "../support/index.js";
import type { Server } from "../support/index.js";
import { behindNginx } from "../support/network.js";
import { readWorkbook } from "../support/workbook.js";
import { test } from "./app.js";
import { download, startExport } from "./export.js";
import { signInAt } from "./sign-in.js";

const VIEW = "#cube=book&rows=region&rows=owner&rows.depth=2&measures=balance";

let project: Project;
let server: Server;

test.use({ ignoreHTTPSErrors: true });

test.beforeAll(async () => {
  project = new Project(oddBook);
  await project.succeed(["refresh"]);
  await addUser(project, "ann", "--role admin");
  await addUser(project, "tom", "--role trainee");
  await addUser(project, "bo", "--role trainee --role north");
  server = await project.serve();
});
test.afterAll(() => project.dispose());

async function openAs(page: Page, name: string, url = server.origin): Promise<void> {
  await signInAt(page, `${url}/${VIEW}`, name);
  await expect(page.getByText("992.50")).toBeVisible();
}

test("a workbook holds what the screen shows, also under a path prefix", async ({ app: { page } }) => {
  await behindNginx(project, true, async ({ url }) => {
    await openAs(page, "ann", url);
    const file = await download(page, "Excel workbook");
    expect(file.suggestedFilename()).toBe("Balance by Region, Owner 2026-12-30.xlsx");
    await expect(page.getByText("with 8 rows")).toBeVisible();
    expect(readWorkbook(await file.path()).values).toEqual([
      ["Region / Owner", "Balance"],
      ["Total", 0],
      ["<script>", 0],
      ["Север", 1000],
      ["007", 300],
      ["=1+1", 600],
      ["مرحبا", 100],
      ["(blank)", -7.5],
      ["Ann", -7.5],
      ["Total", 992.5],
    ]);
  });
});

test("viewing as a user, a CSV has their rows, and the page says that it is narrowed", async ({
  app: { page },
}) => {
  await openAs(page, "ann");
  await page.evaluate(() => sessionStorage.setItem("daybook.viewAs", "bo"));
  await page.reload();
  const file = await download(page, "CSV");
  expect(readFileSync(await file.path(), "utf8")).toBe(`\ufeffregion,owner,balance,total_over
Север,,1000.00,owner
Север,007,300.00,
Север,"'=1+1",600.00,
Север,مرحبا,100.00,
,,1000.00,region owner
`);
  await expect(page.getByText("The file leaves out rows")).toBeVisible();
});

test("the list behind a figure is exported with its own columns", async ({ app: { page } }) => {
  await openAs(page, "ann");
  const drill = { row: { path: ["Север"] }, column: { path: [] }, value: { measure: "balance" } };
  const fields = ["owner", "balance"];
  await page.goto(
    `${server.origin}/${VIEW}&drill=${encodeURIComponent(JSON.stringify({ ...drill, fields }))}`,
  );
  await expect(page.getByRole("dialog").getByText("600.00")).toBeVisible();
  const file = await download(page, "Excel workbook");
  expect(file.suggestedFilename()).toMatch(/Север.* 2026-12-30\.xlsx$/);
  expect(readWorkbook(await file.path()).values).toEqual([
    ["Owner", "Balance"],
    ["=1+1", 600],
    ["007", 300],
    ["مرحبا", 100],
  ]);

  // The rows of a search never come, so the list before it stays on screen.
  await page.route("**/api/v1/query", () => undefined);
  const searching = page.waitForRequest((request) => request.postData()?.includes("007") ?? false);
  await page.getByRole("searchbox", { name: "Search these rows" }).fill("007");
  await searching;
  const searched = await download(page, "CSV");
  expect(readFileSync(await searched.path(), "utf8")).toBe("\ufeffowner,balance\n007,300.00\n");
});

test("a user who may not export is told why", async ({ app: { page } }) => {
  await openAs(page, "tom");
  await page.getByRole("button", { name: "Export" }).click();
  await expect(page.getByRole("menuitem", { disabled: true })).toHaveCount(2);
  await expect(page.getByText("Your roles do not allow exporting")).toBeVisible();
});

test("it shows that it is working, can be cancelled, and shows a refusal", async ({ app: { page } }) => {
  await addUser(project, "eve", "--role admin");
  await openAs(page, "eve");
  await page.route("**/api/v1/export?*", () => undefined, { times: 1 });
  await startExport(page, "Excel workbook");
  await expect(page.getByRole("progressbar", { name: "Preparing the file" })).toBeVisible();
  await Promise.all([
    page.waitForEvent("requestfailed"),
    page.getByRole("button", { name: "Cancel the export" }).click(),
  ]);

  await project.succeed(["user", "edit", "eve", "--role", "trainee"]);
  await startExport(page, "Excel workbook");
  await expect(page.getByRole("alert")).toContainText("your roles do not allow exporting this");
});

test("a transfer that breaks leaves no file", async ({ app: { page } }) => {
  await addUser(project, "ida", "--role admin");
  await openAs(page, "ida");
  await page.route("**/api/v1/export?*", async (route) => {
    const response = await route.fetch();
    await project.succeed(["user", "edit", "ida", "--role", "trainee"]);
    await route.fulfill({ response });
  });
  expect(await (await download(page, "CSV")).failure()).not.toBeNull();
});
