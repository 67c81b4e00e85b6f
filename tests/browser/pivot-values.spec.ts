/** Shares, changes, tops, heat, menus and copying, on figures worked out by hand from shop.ts. */
import type { Locator } from "@playwright/test";
import { addUser } from "../support/accounts.js";
import { expect } from "../support/index.js";
import { linesOf, test } from "./app.js";
import { loadShopWithRoles } from "./shop.js";
import { signInAt } from "./sign-in.js";

const places = { cube: "stock", rows: ["region", "town"] };
const member = (grid: Locator, name: string) => grid.getByRole("rowheader", { name, exact: true }).first();

test("a balance and a flow side by side each show what they show alone", async ({ shop }) => {
  const regions = { cube: "stock", rows: "region" };
  await shop.follow({ ...regions, measures: ["value", "sales"] });
  await shop.expectPivot([
    ["North", "400.00", "7.00"],
    ["South", "600.00", "8.00"],
    ["West", "–", "16.00"],
    ["Total", "1,000.00", "31.00"],
  ]);
  await shop.follow({ ...regions, measures: "sales" });
  await shop.expectPivot([
    ["North", "7.00"],
    ["South", "8.00"],
    ["West", "16.00"],
    ["Total", "31.00"],
  ]);
  await shop.follow({ ...regions, measures: "value" });
  await shop.expectPivot([
    ["North", "400.00"],
    ["South", "600.00"],
    ["Total", "1,000.00"],
  ]);
});

test("a top and its others add up, with ratios and distinct counts from their own rows", async ({
  shop,
  page,
}) => {
  const items = { cube: "stock", rows: "item", measures: ["value", "clients", "old_share"] };
  const top = { field: "item", by: { measure: "value" }, top: 1 };
  const [first, total] = [
    ["d", "450.00", "1", "100.00%"],
    ["Total", "1,000.00", "3", "55.00%"],
  ];
  await shop.follow({ ...items, "rows.keep": top });
  await shop.expectPivot([first, ["Others", "550.00", "3", "18.18%"], total]);
  await shop.figure(1, 0).click();
  expect((await shop.listed("Item")).sort()).toEqual(["a", "b", "c", "e"]);

  await shop.follow({ ...items, "rows.keep": { ...top, others: false } });
  await shop.expectPivot([first, total]);
  await expect(page.getByText("4 rows are left out. The totals still include them.")).toBeVisible();
});

test("shares are of the row, the column, the parent and the total", async ({ shop }) => {
  const measures = ["row", "column", "parent", "total"].map((of) => ({
    measure: "value",
    show: `share_of_${of}`,
  }));
  await shop.follow({ ...places, "rows.open": [["North"]], columns: "colour", measures });
  // North's Mill has 100 of red: of its own 300, red's 800, North's 200 of red, and 1,000 in all.
  await expect
    .poll(async () => (await linesOf(shop.pivot))[1]?.slice(5, 8))
    .toEqual(["33.33%", "12.50%", "50.00%"]);
  await shop.pivot.press("End");
  await expect.poll(async () => (await linesOf(shop.pivot))[1]?.at(-1)).toBe("30.00%");
});

test("compare with adds signed changes that sort, open, and say since when", async ({ shop }) => {
  await shop.follow({
    cube: "stock",
    rows: "region",
    measures: ["value", "old_share"],
    compare: "2026-01-30",
  });
  await shop.pivot.getByRole("button", { name: "Value change since Jan 30, 2026" }).click();
  await shop.expectPivot([
    ["South", "600.00", "+600.00", "75.00%", "–"],
    ["North", "400.00", "+310.00", "25.00%", "+25.00 pp"],
    ["West", "–", "-7.00", "–", "–"],
    ["Total", "1,000.00", "+903.00", "55.00%", "+55.00 pp"],
  ]);
  await shop.figure(1, 1).click();
  await expect(shop.dialog).toContainText("North");
});

test("what another date lacks is said in words", async ({ shop }) => {
  await shop.follow({ cube: "stock", rows: "town@2026-01-30", measures: "value", compare: "-1m" });
  await shop.expectPivot([
    ["Mill", "100.00", "(date not loaded)"],
    ["(not there then)", "900.00", "(date not loaded)"],
    ["Total", "1,000.00", "(date not loaded)"],
  ]);
  await shop.figure(1, 0).click();
  expect((await shop.listed("Item")).sort()).toEqual(["b", "c", "d", "e"]);
});

test("heat compares only cells of the same depth", async ({ shop }) => {
  await shop.follow({ ...places, "rows.depth": 2, measures: { measure: "value", heat: true } });
  await expect(shop.pivot.getByRole("rowheader")).toHaveCount(7);
  const colours = await shop.pivot
    .locator("tbody td")
    .evaluateAll((cells) => cells.map((cell) => getComputedStyle(cell).backgroundColor));
  const [north, northMill, port, south, southMill] = colours;
  // North's 400 is the least of the regions and Port's 100 of the towns. South and its Mill are the greatest.
  expect([north, south]).toEqual([port, southMill]);
  expect(new Set([port, northMill, southMill]).size).toBe(3);
});

test("a right click expands a level, keeps one member and excludes another", async ({ shop }) => {
  await shop.follow({ ...places, measures: "value" });
  await shop.chooseByRightClick(member(shop.pivot, "North"), "Expand every Region");
  await shop.chooseByRightClick(member(shop.pivot, "Port"), "Exclude Port");
  await shop.expectPivot([
    ["North", "300.00"],
    ["Mill", "300.00"],
    ["South", "600.00"],
    ["Mill", "450.00"],
    ["(blank)", "150.00"],
    ["Total", "900.00"],
  ]);
  await shop.chooseByRightClick(shop.figure(3, 0), "Keep only Mill");
  await shop.expectPivot([
    ["South", "450.00"],
    ["Mill", "450.00"],
    ["Total", "450.00"],
  ]);
  await shop.pivot.press("ContextMenu");
  await shop.page.getByRole("menuitem", { name: "Show rows" }).press("Enter");
  expect(await shop.listed("Item")).toEqual(["d"]);
});

test("swapped axes keep what is expanded and how it is sorted", async ({ shop, page }) => {
  await shop.follow({ ...places, "rows.open": [["North"]], measures: "value" });
  await shop.pivot.getByRole("button", { name: "Value" }).click();
  await page.getByRole("button", { name: "Swap rows and columns" }).click();
  await shop.expectPivot([["Total", "600.00", "300.00", "100.00", "400.00", "1,000.00"]]);
  await expect(shop.pivot.getByRole("columnheader", { name: "North" })).toHaveAttribute("colspan", "3");
});

test("a link that names its sort and its cell by measure opens", async ({ shop, page }) => {
  const sort = { measure: "value", column: [], descending: true };
  const drill = { row: ["South"], column: [], measure: "value" };
  await shop.follow({ ...places, measures: "value", "rows.more": 1, sort, drill });
  expect((await shop.listed("Item")).sort()).toEqual(["d", "e"]);
  await page.keyboard.press("Escape");
  await shop.expectPivot([
    ["South", "600.00"],
    ["North", "400.00"],
    ["Total", "1,000.00"],
  ]);
});

test("figures that a role narrows say so", async ({ app, project, page }) => {
  const roles = `
  wide: {stock: {hide: [client]}}
  north: {stock: {where: {region: North}}}
`;
  await loadShopWithRoles(project, roles);
  await addUser(project, "nora", "--role wide --role north");
  await signInAt(page, (await project.serve()).origin, "nora");
  const remark = page.getByText("only part of your rows");
  await app.follow({ cube: "stock", measures: ["value", "clients"] });
  await app.expectPivot([["Total", "400.00", "2"]]);
  await expect(remark).toBeVisible();
  await app.follow({ cube: "stock", measures: "value" });
  await app.expectPivot([["Total", "1,000.00"]]);
  await expect(remark).toBeHidden();
});
