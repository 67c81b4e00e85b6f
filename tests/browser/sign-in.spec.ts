import { addUser, loadTeamBook, PASSWORD } from "../support/accounts.js";
import { expect } from "../support/index.js";
import { test } from "./app.js";
import { signIn } from "./sign-in.js";

test.beforeEach(async ({ project }) => {
  await loadTeamBook(project);
  await addUser(project, "ann", "--role regional --set region=South");
});

test("the page's icon loads before anyone has signed in", async ({ page, project }) => {
  await page.goto((await project.serve()).origin);
  const icon = page.locator("link[rel=icon]");
  await expect(icon).toHaveAttribute("href", "/signin.svg");
  await expect(page.locator('img[src="/signin.svg"]')).not.toHaveJSProperty("naturalWidth", 0);
});

test("signing in leads back to the very address, also after a wrong password", async ({
  app,
  page,
  project,
}) => {
  const server = await project.serve();
  await page.goto(`${server.origin}/?from=mail#explore`);
  await signIn(page, "ann");
  await expect(app.pivot).toBeVisible();
  await app.arrange({ measures: ["Balance"] });
  const address = page.url();
  expect(address).toMatch(/\/\?from=mail#./);

  await page.context().clearCookies();
  await page.reload();
  await signIn(page, "ann", "a wrong guess");
  await expect(page.getByRole("alert")).toHaveText("The name or the password is wrong.");
  await expect(page.getByLabel("Password")).toBeFocused();
  await signIn(page, "ann");
  await expect(app.figure(-1, 0)).toHaveText("20");
  expect(page.url()).toBe(address);

  await page.context().clearCookies();
  await app.use("Id", "Add to rows");
  await signIn(page, "ann");
  await expect(app.pivot.getByRole("rowheader", { name: "2", exact: true })).toBeVisible();
  expect(page.url()).toContain("/?from=mail#");
});

test("the menu changes the password and signs out", async ({ app, page, project }) => {
  await page.goto(`${(await project.serve()).link}#explore`);
  await signIn(page, "ann");
  await page.getByRole("button", { name: "ann", exact: true }).click();
  await page.getByRole("menuitem", { name: "Change password" }).click();
  await page.getByLabel("Current password").fill(PASSWORD);
  await page.getByLabel("New password", { exact: true }).fill("a newer password");
  await page.getByLabel("New password again").fill("a never password");
  await page.keyboard.press("Enter");
  await expect(app.dialog.getByRole("alert")).toContainText("differ");
  await page.getByLabel("New password again").fill("a newer password");
  await page.keyboard.press("Enter");
  await app.dialog.getByRole("button", { name: "Close" }).click();

  await page.getByRole("button", { name: "ann", exact: true }).click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await signIn(page, "ann", "a newer password");
  await expect(page.getByRole("link", { name: "Home" })).toHaveAttribute("aria-current");
});
