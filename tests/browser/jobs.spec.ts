import { contracts } from "../cli/loading.js";
import { daysAgo, ENDLESS_FEED, writeBook } from "../cli/nights.js";
import { expect } from "../support/index.js";
import { test } from "./app.js";
import { submit } from "./controls.js";

test("an administrator watches and cancels a refresh, and starts one that accepts a held date", async ({
  app: { page },
  project,
}) => {
  const more = 'schedule: "03:00"\n    checks: {sane: {every_row: {amount: {gte: 0}}}}';
  writeBook(project, { more });
  project.write({ [`in/${daysAgo(3)}.csv`]: contracts(6), [`in/${daysAgo(2)}.csv`]: contracts(5, -1) });
  await page.goto(`${(await project.serve()).link}#admin=dates`);
  const cube = page.getByRole("region", { name: "Book" });
  await expect(cube).toContainText(/Last refresh .*Held1 date loaded, 1 held.*Next look for late data/);
  await expect(page.getByRole("link", { name: /· Late/ })).toHaveCount(1);
  expect(await cube.getByRole("listitem").filter({ hasText: "the check sane" }).innerText()).toMatch(
    /fails on 5 of 5 rows\n {2}in\/.*, line 2, key id "c0": amount -1.00\n/,
  );
  await expect(page.getByRole("link", { name: /· Held · .*the check sane fails/ })).toHaveCount(1);

  writeBook(project, { more, feeds: ENDLESS_FEED });
  await page.getByRole("button", { name: "Refresh…" }).click();
  await submit(page, "Start");
  await expect(page.getByRole("list", { name: "Running refreshes" })).toContainText("reading in/");
  await page.getByRole("button", { name: "Cancel the refresh of Book" }).click();
  await expect(cube).toContainText("Cancelledstopped while reading");

  writeBook(project, { more });
  await page.getByRole("button", { name: "Refresh…" }).click();
  await page.getByLabel("From").fill(daysAgo(2));
  await page.getByLabel("Publish the dates that are held").check();
  await submit(page, "Start");
  await expect(page.getByRole("link", { name: /· Loaded · 5 rows/ })).toBeVisible();
  await expect(page.getByRole("link", { name: /· Held/ })).toHaveCount(0);
});
