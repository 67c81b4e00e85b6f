import { setTimeout as delay } from "node:timers/promises";
import { PASSWORD } from "../support/accounts.js";
import { launch } from "../support/daybook.js";
import { expect } from "../support/index.js";
import { test } from "./app.js";
import { follow, pick, submit } from "./controls.js";
import { loadShopWithRoles } from "./shop.js";

const model = (feed = "") => `cubes:
  book: {kind: snapshots, date: day, key: [id], columns: {day: date, id: integer},
         feeds: {all: {files: "in/{date}.csv"${feed}}}, measures: {items: {count: rows}}}`;
const ids = (count: number) => `id\n${Array.from({ length: count }, (_, id) => id).join("\n")}\n`;

test("the calendar marks gaps but not weekends, and a running refresh shows its stage", async ({
  app: { page },
  project,
}) => {
  for (const day of ["02", "03", "04", "05", "06", "09", "10", "12", "13"])
    project.write({ [`in/2026-03-${day}.csv`]: ids(200) });
  project.write({ "daybook.yaml": model(), "in/2026-03-16.csv": ids(20), "in/2026-03-17.csv": "id\nten\n" });
  expect((await project.run(["refresh"])).code).toBe(1);
  await page.goto(`${(await project.serve()).link}#admin=dates`);
  await expect(page.getByRole("link", { name: /· Gap/ })).toHaveText(["11"]);
  await expect(page.getByRole("link", { name: /· Held/ })).toHaveText(["16"]);
  await expect(page.getByRole("link", { name: /· Loaded · 200 rows/ })).toHaveCount(9);
  await page.getByRole("link", { name: "Mar 17, 2026 · Failed" }).press("Enter");
  const batches = page.getByRole("table", { name: "Batch log" }).locator("tbody tr");
  await expect(batches).toHaveText([/Failed.*"ten"/]);
  await follow(page, "Clear filters");
  await page.getByLabel("Outcome").selectOption("Held");
  await page.reload();
  await expect(batches).toHaveText([/HeldMar 16, 2026/]);

  const endless = "SELECT * FROM input WHERE (SELECT max(hash(n)) FROM range(1000000000000) t(n)) > 0";
  project.write({ "daybook.yaml": model(`, reshape: "${endless}"`) });
  const { child, ended } = launch(project.folder, ["refresh"]);
  try {
    await expect(page.getByText("reading in/2026-03-02.csv")).toBeVisible();
    await expect(page.getByRole("progressbar", { name: "Refreshing Book" })).toBeVisible();
    expect((await project.run(["status"])).stdout).toMatch(/refreshing.* 0% reading in\/2026-03-02.csv/);
  } finally {
    child.kill("SIGKILL");
    await ended;
  }
  await expect(page.getByText("No refresh is running")).toBeVisible();
});

test("the link's visitor becomes the first user, adds another, and views the app as them", async ({
  app,
  page,
  project,
}) => {
  await loadShopWithRoles(project);
  const { link, origin } = await project.serve();
  await page.goto(`${link}#admin=users`);
  await page.getByRole("button", { name: "Add the first user" }).click();
  await expect(app.dialog).toContainText("The printed link stops working");
  await page.getByLabel("Name").fill("ann");
  for (const input of await page.getByLabel("Password").all()) await input.fill(PASSWORD);
  // The page polls every second, and must not do so between the link's end and the sign-in.
  await page.route("**/signin", (route) => delay(1100).then(() => route.continue()), { times: 1 });
  await page.keyboard.press("Enter");
  await expect(page.getByRole("rowheader")).toHaveText(["ann you"]);

  await page.getByRole("button", { name: "Add user" }).click();
  await page.getByLabel("Name").fill("сью");
  await page.getByLabel("regional").check();
  await page.getByLabel("region, one value").fill("North");
  await submit(page, "Add user");
  await pick(page, "Actions for сью", "Roles and attributes…");
  await page.getByLabel("region, one value").fill("South\nWest");
  await submit(page, "Save");
  await pick(page, "Actions for сью", "Set password…");
  await expect(app.dialog.locator("input").first()).toBeVisible();
  for (const input of await app.dialog.locator("input").all()) await input.fill(PASSWORD);
  await submit(page, "Save");
  await expect(page.getByRole("row", { name: "сью" })).toContainText("South, WestA password");

  await pick(page, "Actions for сью", "API tokens…");
  await page.getByRole("button", { name: "Make token" }).click();
  const headers = { authorization: `Bearer ${await page.getByLabel("The new token").inputValue()}` };
  expect((await fetch(`${origin}/api/v1/me`, { headers })).status).toBe(200);
  await page.getByRole("button", { name: "Revoke" }).click();
  await expect(app.dialog).toContainText("No tokens yet");
  expect((await fetch(`${origin}/api/v1/me`, { headers })).status).toBe(401);
  await submit(page, "Close");

  await page.getByRole("button", { name: "View as сью" }).click();
  await expect(page.getByRole("link", { name: /^Value 600\.00/ })).toBeVisible();
  await follow(page, "Explore");
  await page.reload();
  await expect(app.figure(-1, 0)).toHaveText("600.00");
  await expect(page.getByText("You are viewing the app as сью")).toBeVisible();
  await page.getByRole("button", { name: "Back to my own view" }).click();
  await pick(page, "Actions for сью", "Remove…");
  await submit(page, "Remove");
  await expect(page.getByRole("rowheader")).toHaveText(["ann you"]);
  await follow(page, "Explore");
  await expect(app.figure(-1, 0)).toHaveText("1,000.00");
  await app.figure(0, 0).click();
  await expect(app.list).toBeVisible();

  await page.goto(`${origin}/#admin=audit`);
  const records = page.getByRole("table", { name: "Audit trail" }).locator("tbody tr");
  await expect(records.first()).toContainText("region is North");
  await page.getByLabel("Action").selectOption("Changed a user");
  await page.getByLabel("Search").fill("north");
  await expect(records).toHaveText([/name сью attributes region North → region South, West/]);
});
