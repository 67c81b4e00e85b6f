/** axe-core on every screen, dialog and menu of the demo, in both themes. */
import type { Locator, Page } from "@playwright/test";
import { monthEnd } from "../cli/days.js";
import { addUser } from "../support/accounts.js";
import { expect, Project } from "../support/index.js";
import { checkAccess } from "./access.js";
import { test } from "./app.js";
import { follow, pressKeys } from "./controls.js";
import { signInAt } from "./sign-in.js";

let project: Project;
let origin: string;

test.beforeAll(async () => {
  project = new Project();
  await project.succeed(["demo", ".", "--contracts", "300", "--no-serve"]);
  project.write({ "in/cards-2099-01-01.parquet": "broken" });
  await project.run(["refresh"]);
  await addUser(project, "ann", "--role admin");
  await addUser(project, "sue", "--role regional");
  ({ origin } = await project.serve());
});
test.afterAll(() => project.dispose());

const button = (page: Page, name: string | RegExp) => page.getByRole("button", { name }).first();
const item = (page: Page, name: string | RegExp) => page.getByRole("menu").last().getByText(name).first();

/** Clicks each in turn, checks what the last one opened, and closes it. */
async function checkOpened(page: Page, ...steps: Locator[]): Promise<void> {
  for (const step of steps) await step.click();
  await checkAndClose(page, String(steps.at(-1)));
}

async function checkAndClose(page: Page, what: string): Promise<void> {
  const overlays = page.locator("[role=dialog], [role=menu]");
  await expect(overlays.last(), what).toBeVisible();
  await checkAccess(page, what);
  await expect(async () => {
    await page.keyboard.press("Escape");
    await expect(overlays).toHaveCount(0, { timeout: 300 });
  }).toPass({ intervals: [0], timeout: 10_000 });
}

test("signing in, the home page and saved views", async ({ page }) => {
  await page.goto(origin);
  await checkAccess(page, "signing in");
  await signInAt(page, origin, "ann");
  await expect(page.getByRole("table")).toHaveCount(3);
  await checkAccess(page, "home");
  await checkOpened(page, button(page, /^ann$/));
  await checkOpened(page, button(page, /^ann$/), item(page, "Change password"));
  const menu = button(page, "Actions for");
  await checkOpened(page, menu);
  for (const name of ["Share…", "Rename…", "Delete…"]) await checkOpened(page, menu, item(page, name));
  await page.goto(`${origin}/#view=999`);
  await expect(page.getByRole("alert")).toBeVisible();
  await checkAccess(page, "a missing view");
});

test("adding the first user", async ({ shop, page }) => {
  await shop.follow({ admin: "users" });
  await checkOpened(page, button(page, "Add the first user"));
});

test("administration", async ({ page }) => {
  await signInAt(page, `${origin}/#admin=dates`, "ann");
  for (const name of ["Loaded dates", "Batch log", "Audit trail", "Users"]) {
    await follow(page, name);
    await expect(page.getByRole("main").locator(".card").first()).toBeVisible();
    await checkAccess(page, name);
  }
  await checkOpened(page, button(page, "Add user"));
  const menu = button(page, "Actions for sue");
  await checkOpened(page, menu);
  for (const name of ["Roles and", "Set password", "API tokens", "Remove…"])
    await checkOpened(page, menu, item(page, name));
  await button(page, "View as sue").click();
  await expect(page.getByText("Your part only")).toBeVisible();
  await checkAccess(page, "viewing as another");
});

test("the pivot, its shelves and its menus", async ({ app, page }) => {
  await signInAt(page, `${origin}/#view=1`, "ann");
  await expect(app.pivot).toBeVisible();
  await checkAccess(page, "the pivot");
  const [fields, main] = [page.getByRole("complementary"), page.getByRole("main")];
  const field = (name: string) => fields.getByRole("button", { name, exact: true });
  const chip = (name: string) =>
    main.getByRole("listitem").getByRole("button", { name, exact: true }).first();
  for (const name of [
    /^Date|^Latest/,
    "Compare with",
    "Export",
    "Arrears by region",
    "New formula",
    "New band",
  ])
    await checkOpened(page, button(page, name));
  await checkOpened(page, field("Product"));
  for (const name of ["Product", "Days past due"])
    await checkOpened(page, field(name), item(page, "Filter…"));
  await checkOpened(page, chip("Region"), item(page, "Sort"));
  await checkOpened(page, chip("Region"), item(page, /^Top/));
  await checkOpened(page, chip("Balance"), item(page, "Show as"));
  await app.figure(0, 0).click({ button: "right" });
  await checkAndClose(page, "a figure's menu");
  await page.goto(`${origin}/#explore`);
  await checkOpened(page, button(page, "Save view"));
});

test("a list of rows, and the charts", async ({ app, page }) => {
  await signInAt(page, `${origin}/#view=6`, "ann");
  await expect(app.pivot).toBeVisible();
  await checkAccess(page, "a pivot with columns");
  await app.figure(-1, 0).click();
  await expect(app.list).toBeVisible();
  await checkAccess(page, "a list of rows");
  await checkOpened(page, app.dialog.getByRole("button", { name: /^Columns/ }));
  await page.goto(`${origin}/#view=4`);
  for (const name of ["Trend", "Bars", "Heat map"]) {
    await page.getByRole("radio", { name }).click();
    await expect(page.getByRole("figure").first()).toBeVisible();
    await checkAccess(page, name);
  }
  await pressKeys(page.getByRole("application").first(), "Home", "Enter");
  await checkAndClose(page, "a chart point's menu");
});

test("the search box, a contract and its borrower", async ({ page }) => {
  await signInAt(page, origin, "ann");
  const late = await project.query({ list: ["contract_no"], order: ["-dpd"], limit: 1 });
  await page.getByRole("combobox", { name: /^Find/ }).fill(String(late.rows[0]?.[0]));
  const match = page.getByRole("option", { name: /days late/ }).first();
  await expect(match).toBeVisible();
  await checkAccess(page, "matches");
  await match.click();
  await page.getByRole("application").press("End");
  await checkAccess(page, "a contract");
  await page.getByRole("main").getByRole("link").first().click();
  await expect(page.getByRole("heading", { name: /^Borrower/ })).toBeVisible();
  await checkAccess(page, "a borrower");
});

test("the reports", async ({ page }) => {
  await signInAt(page, `${origin}/#report=roll&from=${monthEnd(new Date().toISOString(), -2)}`, "ann");
  for (const name of ["Roll", "Bridge", "Managers", "Worklist", "Vintage"]) {
    await follow(page, name);
    await expect(page.getByRole("main").locator("[role=grid], figure").first()).toBeVisible();
    await checkAccess(page, name);
  }
  await page.getByLabel("Issued").selectOption("6");
  await page.getByRole("radio", { name: "Triangle" }).click();
  await checkAccess(page, "the triangle");
  for (const name of ["Definitions", /^On /]) await checkOpened(page, button(page, name));
});
