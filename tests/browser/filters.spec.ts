import { expect } from "../support/index.js";
import { test } from "./app.js";

test.beforeEach(({ shop }) => shop.arrange({ measures: ["Value"] }));

test("members are searched on the server, then kept or left out", async ({ shop, page }) => {
  await shop.use("Town", "Filter…");
  await expect(page.getByRole("option")).toHaveText(["Mill", "Port", "(blank)"]);
  const searched = page.waitForRequest((request) =>
    Boolean(request.postData()?.includes('"contains":"MIL"')),
  );
  await page.getByRole("searchbox", { name: "Search members" }).fill("MIL");
  await searched;
  await expect(page.getByRole("option")).toHaveText(["Mill"]);
  await page.getByRole("option").click();
  await page.getByRole("button", { name: "Apply" }).click();
  await shop.expectPivot([["Total", "750.00"]]);

  await page.getByRole("button", { name: "Town Mill" }).click();
  await page.getByLabel("Exclude these").check();
  await page.getByRole("button", { name: "Apply" }).click();
  await shop.expectPivot([["Total", "250.00"]]);
  await shop.figure(-1, 0).click();
  expect(await shop.listed("Item")).toEqual(["c", "e"]);
});

test("a range counts both ends, and blanks only when asked", async ({ shop, page }) => {
  await shop.use("Age", "Filter…");
  await page.getByLabel("From").fill("0");
  await page.getByLabel("To", { exact: true }).fill("10");
  await page.keyboard.press("Enter");
  await shop.expectPivot([["Total", "300.00"]]);

  await page.getByRole("button", { name: "Age 0 – 10" }).click();
  await page.getByLabel("Include blanks").check();
  await page.getByRole("button", { name: "Apply" }).click();
  await page.reload();
  await shop.expectPivot([["Total", "450.00"]]);
});

test("a filter that leaves nothing says so", async ({ shop, page }) => {
  await shop.use("Age", "Filter…");
  await page.getByLabel("From").fill("1000");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("status")).toContainText("No rows match");
  await page.getByRole("button", { name: "Remove Age" }).click();
  await shop.expectPivot([["Total", "1,000.00"]]);
});

test("the date picker offers only loaded dates, alone or as a range", async ({ shop, page }) => {
  await page.getByRole("checkbox", { name: "Sales" }).check();
  await page.getByRole("button", { name: "Latest Feb 26, 2026" }).click();
  await page.getByRole("combobox", { name: "Month" }).selectOption("Jan 2026");
  await expect(page.getByRole("button", { name: "January 29" })).toBeDisabled();
  await page.getByRole("button", { name: "January 30" }).click();
  await shop.expectPivot([["Total", "97.00", "18.00"]]);
  await expect(page.getByRole("heading", { name: "As of Jan 30, 2026" })).toBeVisible();

  await page.getByRole("button", { name: "Date Jan 30, 2026" }).click();
  await page.getByRole("radio", { name: "Range" }).click();
  await page.getByRole("button", { name: "January 15" }).click();
  await page.getByRole("button", { name: "January 30" }).click();
  await shop.expectPivot([["Total", "97.00", "19.00"]]);
  await expect(page.getByRole("heading", { name: "Sales: Jan 15, 2026 – Jan 30, 2026" })).toBeVisible();
});
