import { expect } from "../support/index.js";
import { expectLines, test } from "./app.js";
import { button, chip, chips, choose } from "./controls.js";

test("a formula is written with labels, previewed, edited and deleted", async ({ shop, page }) => {
  await shop.arrange({ rows: ["Region"], measures: ["Value"] });
  const formula = page.getByRole("textbox", { name: "Formula" });
  await button(page, "New formula").click();
  await page.getByLabel("Name").fill("Fresh");
  await formula.fill("[Value] [Old value]");
  await formula.press("Enter");
  await expect(formula).toHaveAccessibleDescription('the formula needs an operator at "[Old value]"');
  await formula.fill("value - ");
  await button(page, "Old value").click();
  await expectLines(page.getByRole("region", { name: "Preview" }), [
    ["North", "300.00"],
    ["South", "150.00"],
    ["Total", "450.00"],
  ]);
  await expect(page.getByRole("dialog").getByText("450.00")).toBeVisible();
  await button(page, "OK").click();
  await choose(chip(page, "Region"), "Sort", "Smallest first", "Fresh");
  await page.reload();

  await page.getByRole("region", { name: "Your own" }).getByRole("button", { name: "Edit Fresh" }).click();
  await expect(formula).toHaveValue("[Value] - [Old value] ");
  await formula.fill("([Value] - OLD VALUE) / [Value]");
  await page.getByLabel("Format").selectOption("Whole percentage");
  await button(page, "OK").click();
  await shop.expectPivot([
    ["South", "600.00", "25%"],
    ["North", "400.00", "75%"],
    ["Total", "1,000.00", "45%"],
  ]);

  await button(page, "New formula").click();
  await formula.fill("2 * Fresh");
  await formula.press("Enter");
  await button(page, "Edit Fresh").click();
  await button(page, "Delete").click();
  await expect(formula).toHaveAccessibleDescription(/“My formula” uses this/);
  await button(page, "Cancel").click();
  for (const name of ["My formula", "Fresh"]) {
    await button(page, `Edit ${name}`).click();
    await button(page, "Delete").click();
  }
  await shop.expectPivot([
    ["North", "400.00"],
    ["South", "600.00"],
    ["Total", "1,000.00"],
  ]);
});

test("a band is added, and changing it clears what named its members", async ({ shop, page }) => {
  await shop.arrange({ measures: ["Value"] });
  await choose(button(page, "Age"), "Group into bands…");
  await page.getByLabel("Start of band 1").fill("30");
  await page.getByLabel("Start of band 2").fill("30");
  await expect(page.getByLabel("Start of band 2")).toHaveAccessibleDescription(/30/);
  await page.getByLabel("Start of band 2").fill("5");
  await button(page, "OK").click();
  await shop.expectPivot([
    ["Under 5", "100.00"],
    ["5-29", "200.00"],
    ["30+", "550.00"],
    ["(blank)", "150.00"],
    ["Total", "1,000.00"],
  ]);

  await choose(chip(page, "Age band"), "Filter…");
  await page.getByRole("option", { name: "5-29" }).click();
  await button(page, "Apply").click();
  await button(page, "Edit Age band").click();
  await button(page, "Remove band 1").click();
  await page.getByLabel("Name of band 1").fill("<b>Old</b>");
  await button(page, "OK").click();
  await shop.expectPivot([
    ["Under 30", "300.00"],
    ["<b>Old</b>", "550.00"],
    ["(blank)", "150.00"],
    ["Total", "1,000.00"],
  ]);

  await button(page, "Edit Age band").click();
  await button(page, "Delete").click();
  await expect(chips(page, "Rows")).toHaveCount(0);
  await shop.expectPivot([["Total", "1,000.00"]]);
});
