/** The pages of the loan reports. Every figure is worked out by hand from lending.ts. */
import type { Locator, Page } from "@playwright/test";
import { addUser, sessionOf } from "../support/accounts.js";
import { expect, Project } from "../support/index.js";
import type { Server } from "../support/index.js";
import { readWorkbook } from "../support/workbook.js";
import { cellOf, expectLines, linesOf, test } from "./app.js";
import type { App } from "./app.js";
import { button, follow, pressKeys, radio } from "./controls.js";
import { download } from "./export.js";
import { lendingFiles } from "./lending.js";

let project: Project;
let server: Server;
const cookies: Record<string, string> = {};

test.beforeAll(async () => {
  project = new Project(lendingFiles());
  await project.succeed(["refresh"]);
  await addUser(project, "ann", "--role admin");
  await addUser(project, "nora", "--role regional --set region=North");
  await addUser(project, "rita", "--role reasonless");
  server = await project.serve();
  for (const name of ["ann", "nora", "rita"])
    cookies[name] = Object.values(await sessionOf(server, name))[0] ?? "";
});
test.afterAll(() => project.dispose());

async function visit(page: Page, fragment: string, user = "ann"): Promise<void> {
  const [name = "", value = ""] = (cookies[user] ?? "").split("=");
  await page.context().addCookies([{ name, value, url: server.origin }]);
  await page.goto(`${server.origin}/#${fragment}`);
}

const grid = (page: Page, name: string) => page.getByRole("grid", { name, exact: true });

/** Checks the contracts of the open list, and closes it. */
async function expectListed(app: App, contracts: string[]): Promise<void> {
  expect(await app.listed("No")).toEqual(contracts);
  await button(app.page, "Close").click();
}

async function expectBehind(app: App, figure: Locator, contracts: string[]): Promise<void> {
  await figure.click();
  await expectListed(app, contracts);
}

test("the roll matrix, its months, and the contracts behind them", async ({ app, page }) => {
  await visit(page, "home");
  await follow(page, "Reports");
  const [matrix, months] = [grid(page, "Roll matrix"), grid(page, "Month by month")];
  await expectLines(matrix, [
    ["Current", "3", "66.67%", "33.33%", "", "", "33.33%", "0.00%"],
    ["1-30", "2", "50.00%", "", "50.00%", "50.00%", "0.00%", "50.00%"],
    ["Total", "5", "60.00%", "20.00%", "20.00%", "", "", ""],
  ]);
  await expect(matrix.getByRole("columnheader", { name: "<b>Written off" })).toBeVisible();
  await radio(page, "Balance").click();
  await radio(page, "Amounts").click();
  await page.reload();
  await expectLines(matrix, [
    ["Current", "6,000.00", "3,000.00", "3,000.00", "", "", "50.00%", "0.00%"],
    ["1-30", "2,000.00", "500.00", "", "1,500.00", "25.00%", "0.00%", "75.00%"],
    ["Total", "8,000.00", "3,500.00", "3,000.00", "1,500.00", "", "", ""],
  ]);
  await expectLines(months, [
    ["Nov 30, 2026 – Dec 30, 2026", "25.00%", "50.00%", "0.00%"],
    ["Oct 30, 2026 – Nov 30, 2026", "", "24.69%", ""],
    ["Sep 30, 2026 – Oct 30, 2026", "", "0.00%", ""],
  ]);
  await expectBehind(app, cellOf(matrix, 1, 3), ["D"]);
  await expectBehind(app, cellOf(months, 1, 1), ["C", "D"]);
  await expectBehind(app, button(page, "1 contract, 700.00"), ["F"]);
  await pressKeys(page.getByRole("application", { name: "Cure" }), "End", "Enter");
  await expectListed(app, ["C"]);

  await cellOf(matrix, 2, 1).click();
  expect(await app.listed("No")).toEqual(["A", "C", "E"]);
  expect((await linesOf(app.list))[1]?.slice(1, 7)).toEqual([
    "C",
    "cy",
    "500.00",
    "400.00",
    "1-30",
    "Current",
  ]);
  await app.dialog.getByRole("searchbox").fill("eve");
  await expect(app.dialog.locator("footer")).toHaveText(/1 row.*Listed.*2,000\.00.*All.*3,500\.00/);
  await page.reload();
  expect(await app.listed("No")).toEqual(["E"]);
});

test("a pivot's filters follow into the bridge, where a member becomes the filter", async ({ app, page }) => {
  await visit(
    page,
    `cube=book&rows=region&measures=balance&filter={"field":"region","values":["North"],"exclude":false}`,
  );
  await follow(page, "Reports");
  await follow(page, "Bridge");
  const waterfall = page.getByRole("application");
  const steps = waterfall.locator(".figure");
  await expect(steps).toHaveText([
    "8,000.00",
    "+700.00",
    "0.00",
    "0.00",
    "-200.00",
    "-1,500.00",
    "-2,000.00",
    "5,000.00",
  ]);
  await waterfall.getByText("Transfers out").click();
  await expectListed(app, ["E"]);

  await button(page, "Remove Region").click();
  await page.getByRole("combobox", { name: "PAR" }).selectOption("0");
  const members = grid(page, "Members that explain the change");
  await expectLines(members, [
    ["North", "8,000.00", "5,000.00", "-3,000.00", "25.00%", "60.00%", "+24.65 pp"],
    ["South", "0.00", "2,100.00", "+2,100.00", "–", "0.00%", "-7.39 pp"],
    ["Total", "8,000.00", "7,100.00", "-900.00", "25.00%", "42.25%", "+17.25 pp"],
  ]);
  await cellOf(members, 0, 4).click();
  expect(await app.listed("No")).toEqual(["B"]);
  await radio(page, "Nov 30, 2026").click();
  await expectListed(app, ["C", "D"]);

  await members.getByRole("rowheader", { name: "South" }).click();
  await expect(steps).toHaveText([
    "0.00",
    "0.00",
    "+2,000.00",
    "+100.00",
    "0.00",
    "0.00",
    "0.00",
    "2,100.00",
  ]);
  await expect(members.getByRole("rowheader")).toHaveText(["Ann", "Total"]);
  await page.goBack();
  await expect(members.getByRole("rowheader")).toHaveText(["North", "South", "Total"]);
});

test("the dates and the filters are chosen in place, and the workbook follows them", async ({
  app: { page },
}) => {
  await visit(page, "report=bridge&cube=book");
  const steps = page.getByRole("application").locator(".figure");
  await button(page, /^To /).click();
  await page.getByLabel("Month", { exact: true }).selectOption("2026-11");
  await button(page, /November 30, 2026/).click();
  await expect(button(page, "From Oct 30, 2026")).toBeVisible();
  await button(page, "Filter").click();
  await page.getByRole("menuitem", { name: "Manager" }).click();
  await page.getByRole("dialog").getByText("Ann").click();
  await button(page, "Apply").click();
  await expect(steps.first()).toHaveText("4,600.00");
  await expect(steps.last()).toHaveText("4,500.00");
  const file = await download(page, "Excel workbook");
  expect(file.suggestedFilename()).toMatch(/^Bridge .*2026-11-30\.xlsx$/);
  const { values, notes } = readWorkbook(await file.path());
  expect(values.flat()).toEqual(expect.arrayContaining([4600, -100, 4500]));
  expect(notes).toMatchObject({ Filters: "Manager is Ann" });
});

test("vintage curves and the triangle mark what is incomplete or open", async ({ app, page }) => {
  await visit(page, "report=vintage&cube=book&late=0");
  await pressKeys(page.getByRole("application"), "Home", "ArrowDown", "End");
  await expect(page.locator(".chart-tip")).toHaveText(/Oct 2026, month 2 so far.*60\.00%.*3 of 5/);
  await page.keyboard.press("Enter");
  await expectListed(app, ["B", "C", "D"]);
  await radio(page, "Triangle").click();
  await radio(page, "Amount").click();
  const triangle = grid(page, "Vintage triangle");
  await expectLines(triangle, [
    ["Aug 2026 incomplete", "50.00", "", "0.00%", "0.00%", "0.00%", "0.00%*"],
    ["Oct 2026 ", "8,100.00", "0.00%", "24.69%", "61.73%*", "", ""],
    ["Dec 2026 ", "700.00", "0.00%*", "", "", "", ""],
  ]);
  await page.getByLabel("Split by").selectOption("Manager");
  await expectBehind(app, cellOf(triangle.filter({ hasText: "Ann" }), 0, 2), ["C"]);

  await visit(page, "report=vintage&cube=wide&late=0&by=manager&limit=4");
  await expect(page.locator("figcaption")).toHaveText(["M1", "M10", "M100", "Rash"]);
  await expect(page.getByRole("note")).toContainText("4 of 12,001 members");
});

test("managers are judged on what they issued, apart from what they hold", async ({ app, page }) => {
  await visit(page, "report=managers&cube=book&late=0&par=0");
  const table = grid(page, "Members");
  const figures = async () =>
    (await linesOf(table)).map((line) => [line[0], line[2], ...line.slice(4, 9), ...line.slice(10)]);
  await expect.poll(figures).toEqual([
    [
      "Ann",
      "1.11",
      "3",
      "4,600.00",
      "2",
      "66.67%",
      "60.00%",
      "3",
      "4,300.00",
      "69.77%",
      "4",
      "6,400.00",
      "46.88%",
    ],
    [
      "Bob",
      "0.83",
      "3",
      "4,200.00",
      "1",
      "33.33%",
      "40.00%",
      "2",
      "2,800.00",
      "0.00%",
      "1",
      "700.00",
      "0.00%",
    ],
    [
      "Total",
      "1.00",
      "6",
      "8,800.00",
      "3",
      "50.00%",
      "50.00%",
      "5",
      "7,100.00",
      "42.25%",
      "5",
      "7,100.00",
      "42.25%",
    ],
  ]);
  await expectBehind(app, cellOf(table, 1, 3), ["D", "E", "F"]);
  await expectBehind(app, cellOf(table, 0, 12), ["A", "B", "C", "E"]);
  await expectBehind(app, button(page, "1 left out of the ranking"), ["Z"]);
});

test("12,000 managers scroll, sort and are searched", async ({ app, page }) => {
  await visit(page, "report=managers&cube=wide&late=0");
  const table = grid(page, "Members");
  const names = table.locator("tbody").getByRole("rowheader");
  await expect(cellOf(table, 0, 0)).toHaveText("Worse");
  await pressKeys(page.getByRole("application"), "End", "Enter");
  await expect(app.dialog.locator("footer")).toContainText("100 rows");
  await button(page, "Close").click();
  await button(page, "Amount").click();
  await expect(names.nth(1)).toHaveText("M12000");
  await table.press("Control+End");
  await expect(names.last()).toHaveText("M1");
  await page.getByRole("searchbox", { name: "Search Manager" }).fill("m1199");
  await expect(names.first()).toHaveText("M11999");
  await page.getByRole("searchbox", { name: "Search Manager" }).clear();
  await radio(page, "Worse (1)").click();
  await expect(names).toHaveText(["Rash"]);
});

test("the worklist pages to its end, filters by kind, and leads to the contract", async ({ app, page }) => {
  await visit(page, "report=worklist&cube=wide");
  const list = grid(page, "Worklist");
  const line = async (index: number) => (await linesOf(list)).at(index);
  await expect
    .poll(() => line(0))
    .toEqual(["1", "Fell late", "K12100", "c12100", "Rash", "Current", "1-30", "5", "12,100.00"]);
  await list.press("Control+End");
  await expect
    .poll(() => line(-1))
    .toEqual(["1,300", "Fell late", "K10", "c10", "M10", "Current", "1-30", "5", "10.00"]);
  await button(page, /^Relapsed 0/).click();
  await expect(page.getByText("No contract got worse")).toBeVisible();

  await visit(page, "report=worklist&cube=book");
  await expectBehind(app, button(page, "Balance 3,000.00"), ["B"]);
  await list.getByRole("link", { name: "B", exact: true }).click();
  await expect(page).toHaveURL(/story=contract&cube=book&key=B/);
});

test("a restricted user is told so, and finds E under moved", async ({ app, page }) => {
  await visit(page, "report=roll&cube=book", "nora");
  await expect(page.getByRole("note")).toContainText("“Current” may only mean current in your part");
  const matrix = grid(page, "Roll matrix");
  await expect(matrix.getByRole("columnheader", { name: "Moved" })).toBeVisible();
  await expectBehind(app, cellOf(matrix, 0, 4), ["E"]);
});

test("a list gives a step's own amount, and its links keep the report's date", async ({ app, page }) => {
  await visit(page, `report=bridge&cube=book&to=2026-11-30&drill={"figure":{"step":"decreases"}}`);
  await expect(app.dialog.locator("footer")).toHaveText(/1 row.*Decreases -100\.00.*Balance 1,000\.00/);
  await app.list.getByRole("link", { name: "A", exact: true }).click();
  await expect(page).toHaveURL(/story=contract&cube=book&key=A&to=2026-11-30$/);
});

test("a role that hides what `closed` tests is not told that a contract is open", async ({ page }) => {
  await visit(page, "story=contract&cube=book&key=D", "rita");
  await expect(page.locator("header .story-state")).toHaveText("Open or closed");
  await expect(page.getByRole("note")).toContainText("Your roles hide whether a contract is closed");
});

test("a report names the parts that it lacks, and a bad link says why", async ({ app: { page } }) => {
  await visit(page, "report=managers&cube=bare");
  await expect(page.getByText("Managers needs “opened”, “manager”")).toBeVisible();
  await visit(page, "report=roll&cube=book&to=2026-12-01");
  await expect(page.getByRole("alert")).toContainText("Dec 1, 2026 is not loaded");
  await visit(page, "report=roll&cube=book&to=2026-09-30");
  await expect(page.getByRole("alert")).toContainText("needs a loaded date before Sep 30, 2026");
  await button(page, "Show the latest date").click();
  await expect(grid(page, "Roll matrix")).toBeVisible();
  await visit(
    page,
    `report=managers&cube=book&filter={"field":"borrower_bucket","values":["1-30"],"exclude":false}`,
  );
  await button(page, "Remove this filter").click();
  await expect(page.getByRole("note")).toContainText("issued before Sep 30, 2026");
  await visit(page, "report=bridge&cube=book&by=colour");
  await expect(page.getByRole("alert")).toContainText("nothing named “colour”");
});

test("a cube without loans has no reports", async ({ shop: { page } }) => {
  await expect(page.getByRole("link", { name: "Explore" })).toBeVisible();
  await expect(page.getByRole("link", { name: "Reports" })).toHaveCount(0);
});
