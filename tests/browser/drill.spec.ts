import { readFileSync } from "node:fs";
import { addUser } from "../support/accounts.js";
import { expect } from "../support/index.js";
import { test } from "./app.js";
import type { App } from "./app.js";
import { download } from "./export.js";
import { loadShopWithRoles } from "./shop.js";
import { signInAt } from "./sign-in.js";

/** Each label of a group in the footer, with its figure. */
const footer = (app: App, name: "Whole cell" | "Listed") =>
  app.dialog.getByRole("group", { name, exact: true }).locator("label");
const expectItems = (app: App, items: string) =>
  expect.poll(async () => (await app.listed("Item")).join("")).toBe(items);

const places = { cube: "stock", rows: ["region", "town"], "rows.open": [["South"]] };
const top = (field: string) => ({ field, by: { measure: "value" }, top: 1 });
const change = { measure: "value", show: "change", since: "2026-01-30" };

// With `places`, the lines are North, South, Mill, (blank), then West for a measure over time, then the total.
const cases = [
  { cell: "a blank member", view: { measures: "value" }, line: 3, items: "e", footer: ["Value 150.00"] },
  { cell: "a subtotal", view: { measures: "value" }, line: 1, items: "de", footer: ["Value 600.00"] },
  { cell: "the total", view: { measures: "clients" }, line: -1, items: "abcde", footer: ["Clients 3"] },
  {
    cell: "a filtered measure",
    view: { measures: "old" },
    line: -1,
    items: "ad",
    footer: ["Old value 550.00"],
  },
  {
    cell: "a ratio",
    view: { measures: "old_share" },
    line: 0,
    items: "abc",
    footer: ["Old value 100.00", "Value 400.00", "Old share 25.00%"],
  },
  {
    cell: "a measure over time",
    view: { measures: "sales" },
    line: 0,
    items: "aaabc",
    footer: ["Sales 7.00"],
  },
  {
    cell: "Others, with a blank among them,",
    view: { measures: "value", rows: "town", "rows.open": [], "rows.keep": top("town") },
    line: 1,
    items: "ce",
    footer: ["Value 250.00"],
  },
  {
    cell: "a share of its parent in Others",
    view: { measures: { measure: "value", show: "share_of_parent" }, "rows.keep": top("town") },
    line: 3,
    items: "e",
    footer: ["Value 150.00", "Share of parent 25.00%"],
  },
  {
    cell: "a formula of the user's own",
    view: { measures: "young", define: { measures: { young: { formula: "value - old", label: "Young" } } } },
    line: 0,
    items: "abc",
    footer: ["Value 400.00", "Old value 100.00", "Young 300.00"],
  },
  {
    cell: "a member that was absent at another date",
    view: { measures: "value", rows: "colour@2026-01-30", "rows.open": [] },
    line: 1,
    items: "bcde",
    footer: ["Value 900.00"],
  },
];

for (const { cell, view, line, items, footer: figures } of cases)
  test(`${cell} opens as its own rows, with its figure below`, async ({ shop }) => {
    await shop.visit({ ...places, ...view });
    await expect(shop.figure(line, 0)).toHaveText(figures.at(-1)?.split(" ").at(-1) ?? "");
    await shop.figure(line, 0).click();
    await expectItems(shop, items);
    await expect(footer(shop, "Whole cell")).toHaveText(figures);
    await expect(footer(shop, "Listed")).toHaveCount(0);
  });

test("a month's cell lists the day that it shows, and its title names it", async ({ shop }) => {
  await shop.visit({ cube: "stock", columns: "day.month", measures: "value" });
  await shop.figure(-1, 0).click();
  expect(await shop.listed("Worth")).toEqual(["90.00", "7.00"]);
  await expect(shop.dialog.getByRole("heading")).toHaveText("Rows behind Value Day (month) Jan 2026");
  await expect(shop.dialog.getByText("As of Jan 30, 2026")).toBeVisible();
});

test("a change shows now, then and the change, and lists either date's rows", async ({ shop }) => {
  await shop.visit({ ...places, measures: change });
  await shop.figure(-1, 0).click();
  await expectItems(shop, "abcde");
  const figures = ["Value, Feb 26, 2026 1,000.00", "Value, Jan 30, 2026 97.00", "Change +903.00"];
  await expect(footer(shop, "Whole cell")).toHaveText(figures);
  await shop.dialog.getByRole("radio", { name: "Jan 30, 2026" }).click();
  await expectItems(shop, "aw");
  await shop.dialog.getByRole("searchbox").fill("wes");
  await expect(footer(shop, "Listed")).toHaveText(["Value 7.00"]);
  await expect(footer(shop, "Whole cell")).toHaveText(figures);
});

test("a month's change in a measure over time lists the same days of the month before", async ({ shop }) => {
  const dates = { from: "2026-01-01", to: "2026-02-28" };
  const measures = { measure: "sales", show: "change", since: "-1m" };
  await shop.visit({ cube: "stock", columns: "day.month", dates, measures });
  await shop.figure(-1, 1).click();
  await shop.dialog.getByRole("radio", { name: "Jan 15, 2026" }).click();
  await expectItems(shop, "a");
  // February is loaded through the 26th, so January's 30th is not compared.
  await expect(footer(shop, "Whole cell")).toHaveText([
    "Sales, Feb 26, 2026 12.00",
    "Sales, Jan 15, 2026 1.00",
    "Change +11.00",
  ]);
});

test("a search, a filter and a sort live in the address, and the export has just those rows", async ({
  shop,
  page,
}) => {
  await shop.visit({ ...places, measures: "value" });
  await shop.figure(-1, 0).click();
  await shop.dialog.getByRole("searchbox").fill("MILL");
  await expectItems(shop, "abd");
  await shop.list.getByRole("button", { name: "Filter by Age" }).click();
  await page.getByLabel("From", { exact: true }).fill("11");
  await page.getByRole("button", { name: "Apply" }).click();
  await expectItems(shop, "ad");
  await shop.list.getByRole("button", { name: "Worth", exact: true }).click();
  await expectItems(shop, "da");

  await page.reload();
  await expectItems(shop, "da");
  await expect(footer(shop, "Listed")).toHaveText(["Value 550.00"]);
  await expect(footer(shop, "Whole cell")).toHaveText(["Value 1,000.00"]);
  const file = await download(page, "CSV");
  const lines = readFileSync(await file.path(), "utf8")
    .trim()
    .split(/\r?\n/);
  expect(lines.slice(1)).toEqual([
    "d,450.00,South,Mill,ann,red,L,60,8.00",
    "a,100.00,North,Mill,ann,red,S,43,4.00",
  ]);

  for (let step = 0; step < 3; step++) await page.goBack();
  await expectItems(shop, "abcde");
  await expect(shop.dialog.getByRole("searchbox")).toHaveValue("");
});

test("chosen columns, with one at another date, are remembered for the next cell", async ({ shop, page }) => {
  await shop.visit({ ...places, measures: "value" });
  await shop.figure(0, 0).click();
  await shop.dialog.getByRole("button", { name: "Columns" }).click();
  const picker = page.getByRole("dialog", { name: "Columns" });
  for (const name of ["Region", "Town", "Client", "Colour", "Size", "Sold"])
    await picker.getByRole("checkbox", { name }).uncheck();
  await picker.getByRole("button", { name: "Move Age earlier" }).press("Enter");
  await picker.getByLabel("Column", { exact: true }).selectOption("Worth");
  await picker.getByLabel("When").selectOption("Jan 30, 2026");
  await picker.getByRole("button", { name: "Add" }).click();

  await shop.visit({ ...places, measures: "value" });
  await shop.figure(-1, 0).click();
  await expect(shop.list.getByRole("columnheader")).toHaveText([
    "#",
    "Item",
    "Age",
    "Worth",
    "Worth, Jan 30, 2026",
  ]);
  expect((await shop.listed("Worth, Jan 30, 2026"))[0]).toBe("90.00");
});

test("a list that the user's roles narrow says why, and shows both figures", async ({
  app,
  page,
  project,
}) => {
  const roles = `
  northern: {stock: {where: {region: North}}}
  reds: {stock: {where: {colour: red}, hide: [client]}}
  chaser: {stock: {detail: {age: {gt: 30}}}}
`;
  await loadShopWithRoles(project, roles);
  await addUser(project, "two", "--role northern --role reds");
  await addUser(project, "chaser", "--role chaser");
  const { origin } = await project.serve();
  async function openSouth(name: string) {
    await signInAt(page, `${origin}/#explore`, name);
    await app.visit({ ...places, measures: "value" });
    await app.figure(1, 0).click();
  }

  await openSouth("two");
  await expectItems(app, "de");
  await expect(app.list.getByRole("button", { name: "Client", exact: true })).toHaveCount(0);
  await app.dialog.getByRole("button", { name: "Columns" }).click();
  await page.getByRole("dialog", { name: "Columns" }).getByRole("checkbox", { name: "Client" }).check();
  await page.keyboard.press("Escape");
  await expect(page.getByText("Only some of your roles show Client")).toBeVisible();
  await expect(footer(app, "Whole cell")).toHaveText(["Value 600.00"]);
  await expect(footer(app, "Listed")).toHaveText(["Value –"]);
  await page.getByRole("button", { name: "Remove Client" }).click();
  await expectItems(app, "de");

  // Only one role counts clients, so their list stays within its rows even without that column.
  const drill = { row: { path: [] }, column: { path: [] }, value: { measure: "clients" }, fields: ["item"] };
  await app.visit({ cube: "stock", measures: "clients", drill });
  await expectItems(app, "abc");
  await expect(footer(app, "Whole cell")).toHaveText(["Clients 2"]);
  await expect(page.getByText("This cell uses a field that only some of your roles show")).toBeVisible();

  await openSouth("chaser");
  await expectItems(app, "d");
  expect(await app.listed("Client"), "the other user's choice of columns is theirs").toEqual(["ann"]);
  await expect(footer(app, "Listed")).toHaveText(["Value 450.00"]);
  await expect(footer(app, "Whole cell")).toHaveText(["Value 600.00"]);
  await expect(page.getByText("only some of the rows one by one")).toBeVisible();
});

test("three million rows scroll to the last, and a new load never mixes with the old", async ({
  app,
  project,
}) => {
  project.write({
    "daybook.yaml": `
cubes:
  tickets:
    kind: events
    date: day
    columns: {day: date, seat: integer}
    feeds:
      all: {files: "days-*.csv", reshape: "SELECT day, unnest(range(1, seats::integer + 1)) AS seat FROM input"}
    measures:
      tickets: {count: rows, label: Tickets}
`,
    "days-1.csv": "day,seats\n2026-01-02,3000000\n",
  });
  await project.succeed(["refresh"]);
  await app.page.goto(`${(await project.serve()).link}#explore`);
  await app.visit({ cube: "tickets", measures: "tickets" });
  const lastSeat = async () => (await app.listed("Seat")).at(-1);
  await app.figure(-1, 0).click();
  await expect(footer(app, "Whole cell")).toHaveText(["Tickets 3,000,000"]);
  await app.dialog.locator(".grid").evaluate((grid) => grid.scrollTo({ top: grid.scrollHeight }));
  await expect.poll(lastSeat, { timeout: 20_000 }).toBe("3000000");
  expect(await app.list.getByRole("row").count()).toBeLessThan(40);
  await app.list.getByRole("button", { name: "Seat", exact: true }).click();
  await expect.poll(async () => (await app.listed("Seat"))[0], { timeout: 20_000 }).toBe("3000000");

  project.write({ "days-0.csv": "day,seats\n2026-01-01,5\n" });
  await project.succeed(["refresh"]);
  await app.list.press("Control+End");
  await expect(footer(app, "Whole cell")).toHaveText(["Tickets 3,000,005"], { timeout: 20_000 });
  await expect(app.dialog.getByText("3,000,005 rows")).toBeVisible();
  await app.list.press("Control+End");
  await expect
    .poll(async () => (await app.listed("Seat")).slice(-3), { timeout: 20_000 })
    .toEqual(["2", "1", "1"]);
});
