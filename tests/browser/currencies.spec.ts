import { currencyFiles } from "../cli/currency-book.js";
import { expect } from "../support/index.js";
import { test } from "./app.js";

test("every screen keeps the currencies apart, and offers a way to the figures", async ({
  app,
  page,
  project,
}) => {
  project.write(currencyFiles);
  await project.succeed(["refresh"]);
  await app.open(await project.serve());
  await expect(app.figure(0, 1)).toHaveText("186.00");
  await expect(app.figure(-1, 1)).toHaveText("(mixed)");

  await app.arrange({ rows: ["Region"], measures: ["Owed"] });
  await expect(app.figure(1, 0)).toHaveText("(mixed)");
  await page.getByRole("radio", { name: "Bars" }).click();
  await expect(page.getByText("Owed is left out where its rows differ in Currency.")).toBeVisible();
  await page.goBack();
  await page.getByRole("button", { name: "Split by Currency" }).click();
  await expect(app.figure(1, 1)).toHaveText("180.00");
  await page.getByRole("radio", { name: "Bars" }).click();
  await expect(page.getByText("Owed is drawn on one scale in EUR, ")).toBeVisible();

  await page.getByRole("link", { name: "Home" }).click();
  const owed = page.getByRole("link", { name: /^Owed/ }).first();
  await expect(owed).toContainText("186.00");
  await page.getByRole("radio", { name: "USD" }).click();
  await expect(owed).toContainText("180.00");

  await page.getByRole("link", { name: "Reports" }).click();
  await expect(page.getByRole("radio", { name: "EUR" })).toBeChecked();
  await page.getByRole("radio", { name: "All", exact: true }).click();
  await expect(page.getByText("are not added up")).toBeVisible();
  await page.getByRole("link", { name: "Bridge" }).click();
  await expect(page.getByRole("alert")).toContainText("differ in");
  await page.getByRole("radio", { name: "EUR" }).click();
  await expect(page.getByText("186.00").first()).toBeVisible();

  await page.getByRole("link", { name: "Worklist" }).click();
  await page.getByRole("radio", { name: "USD" }).click();
  await page.getByRole("link", { name: "Ann" }).click();
  await expect(page.getByRole("cell", { name: "90.00 EUR" })).toBeVisible();
  await expect(page.getByRole("cell", { name: "180.00 USD" })).toBeVisible();
});
