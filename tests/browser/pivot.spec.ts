import { expect } from "../support/index.js";
import { labelsOf, linesOf, test } from "./app.js";
import { pressKeys } from "./controls.js";

test("subtotals of ratios and distinct counts are the server's, whatever is expanded", async ({ shop }) => {
  await shop.arrange({ rows: ["Place"], measures: ["Value", "Clients", "Old share"] });
  await shop.toggle("North");
  await shop.expectPivot([
    ["North", "400.00", "2", "25.00%"],
    ["Mill", "300.00", "2", "33.33%"],
    ["Port", "100.00", "1", "0.00%"],
    ["South", "600.00", "2", "75.00%"],
    ["Total", "1,000.00", "3", "55.00%"],
  ]);
});

test("a member is its whole path, on both axes", async ({ shop }) => {
  await shop.arrange({ rows: ["Place", "Item"], columns: ["Colour", "Size"], measures: ["Value"] });
  await shop.toggle("North");
  await shop.toggle("South");
  await shop.toggle("Mill", 1);
  await shop.pivot.getByRole("button", { name: "red" }).click();
  // The columns: blue, red L, red S, red's subtotal, the total.
  await shop.expectPivot([
    ["North", "200.00", "100.00", "100.00", "200.00", "400.00"],
    ["Mill", "200.00", "", "100.00", "100.00", "300.00"],
    ["Port", "", "100.00", "", "100.00", "100.00"],
    ["South", "", "450.00", "150.00", "600.00", "600.00"],
    ["Mill", "", "450.00", "", "450.00", "450.00"],
    ["d", "", "450.00", "", "450.00", "450.00"],
    ["(blank)", "", "", "150.00", "150.00", "150.00"],
    ["Total", "200.00", "550.00", "250.00", "800.00", "1,000.00"],
  ]);
});

test("a month says which day it shows, and keeps a member that has since left", async ({ shop, page }) => {
  await shop.arrange({ rows: ["Region"], columns: ["Day (month)"], measures: ["Value"] });
  await shop.expectPivot([
    ["North", "90.00", "400.00", "400.00"],
    ["South", "", "600.00", "600.00"],
    ["West", "7.00", "", ""],
    ["Total", "97.00", "1,000.00", "1,000.00"],
  ]);
  await expect(shop.pivot.getByRole("columnheader", { name: "Jan 2026 As of Jan 30, 2026" })).toBeVisible();
  await expect(page.getByRole("heading", { name: "The total is as of Feb 26, 2026" })).toBeVisible();

  await shop.use("Day (month)", "Add to rows");
  await page.getByRole("button", { name: "Expand the next level" }).click();
  await shop.expectPivot([
    ["North", "400.00"],
    ["Jan 2026 As of Jan 30, 2026", "90.00"],
    ["Feb 2026 As of Feb 26, 2026", "400.00"],
    ["South", "600.00"],
    ["Feb 2026 As of Feb 26, 2026", "600.00"],
    ["West", ""],
    ["Jan 2026 As of Jan 30, 2026", "7.00"],
    ["Total", "1,000.00"],
  ]);
});

test("a sort stays within each parent, and keeps members with nothing in its column", async ({ shop }) => {
  await shop.arrange({ rows: ["Place"], columns: ["Size"], measures: ["Value"] });
  await shop.toggle("North");
  const labels = () => labelsOf(shop.pivot);
  const large = shop.pivot.getByRole("button", { name: "Value" }).first();
  await large.click();
  await expect.poll(labels).toEqual(["South", "North", "Port", "Mill", "Total"]);
  await large.click();
  await expect.poll(labels).toEqual(["North", "Port", "Mill", "South", "Total"]);
  await large.click();
  await expect.poll(labels).toEqual(["North", "Mill", "Port", "South", "Total"]);
});

test("back, forward and reload restore the view", async ({ shop, page }) => {
  await shop.arrange({ rows: ["Place"], measures: ["Value"] });
  const collapsed = await linesOf(shop.pivot);
  await shop.toggle("South");
  await shop.figure(2, 0).click();
  await page.reload();
  expect(await shop.listed("Item")).toEqual(["d"]);
  await page.goBack();
  await expect(shop.dialog).toBeHidden();
  await page.goBack();
  await shop.expectPivot(collapsed);
  await page.goForward();
  await expect(shop.pivot.getByRole("rowheader", { name: "Mill" })).toBeVisible();
});

test("a late answer does not replace a newer one", async ({ shop, page }) => {
  await shop.arrange({ measures: ["Value"] });
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route("**/api/v1/pivot", async (route) => {
    if (!route.request().postData()?.includes("old_share")) await released;
    await route.continue();
  });
  await page.getByRole("checkbox", { name: "Clients" }).check();
  await page.getByRole("checkbox", { name: "Old share" }).check();
  await shop.expectPivot([["Total", "1,000.00", "3", "55.00%"]]);
  release();
  await page.unrouteAll({ behavior: "wait" });
  await shop.settle();
  await shop.expectPivot([["Total", "1,000.00", "3", "55.00%"]]);
});

test("a click that waits for its answer counts before the next, and gives way to a link", async ({
  shop,
  page,
}) => {
  await shop.arrange({ rows: ["Place"], measures: ["Value"] });
  const collapsed = page.url();
  const labels = () => labelsOf(shop.pivot);
  const members = shop.pivot.getByRole("rowheader");
  // Within one task, so that no answer can come between them.
  await members.evaluateAll((cells: HTMLElement[]) => cells.slice(0, 2).forEach((cell) => cell.click()));
  await expect.poll(labels).toEqual(["North", "Mill", "Port", "South", "Mill", "(blank)", "Total"]);

  await members.first().evaluate((cell: HTMLElement, link) => {
    cell.click();
    window.location.href = link;
  }, collapsed);
  await shop.settle();
  await expect.poll(labels).toEqual(["North", "South", "Total"]);
  expect(page.url()).toBe(collapsed);
});

test("the keyboard expands a member, opens a cell and comes back", async ({ shop, page }) => {
  await shop.arrange({ rows: ["Place"], measures: ["Value"] });
  await shop.pivot.press("Enter");
  await expect(shop.pivot.getByRole("rowheader", { name: "Port" })).toBeVisible();
  await pressKeys(page.keyboard, "ArrowDown", "ArrowRight", "Enter");
  expect(await shop.listed("Item")).toEqual(["a", "b"]);
  await page.keyboard.press("Escape");
  await expect(shop.pivot).toBeFocused();
});

test("a link that no longer fits, a lost server and a lost sign-in each say what to do", async ({
  shop,
  page,
}) => {
  await shop.arrange({ rows: ["Colour"], measures: ["Value"] });
  await page.goto(page.url().replace("colour", "flavour"));
  await expect(page.getByRole("alert")).toContainText("nothing named “flavour”");
  await page.getByRole("button", { name: "Start over" }).click();
  await expect(shop.pivot).toBeVisible();

  await page.route("**/api/v1/pivot", (route) => route.abort());
  await shop.use("Size", "Add to columns");
  await expect(page.getByRole("alert")).toContainText("Check that daybook is still running");
  await page.unrouteAll();
  await page.context().clearCookies();
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(page.getByRole("main")).toContainText("Open the sign-in link");
});
