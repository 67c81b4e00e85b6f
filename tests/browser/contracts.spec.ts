/** Finding contracts and borrowers, and their pages. The figures are worked out by hand from bank.ts. */
import type { Page } from "@playwright/test";
import { addUser } from "../support/accounts.js";
import { expect, Project } from "../support/index.js";
import { readWorkbook } from "../support/workbook.js";
import { expectLines, linesOf, test } from "./app.js";
import { bankFiles, ODD_BORROWER, ODD_LOAN } from "./bank.js";
import { follow, pressKeys } from "./controls.js";
import { download } from "./export.js";
import { signInAt } from "./sign-in.js";

let project: Project;
let origin: string;

test.beforeAll(async () => {
  project = new Project(bankFiles);
  await project.succeed(["refresh"]);
  await addUser(project, "ann", "--role admin");
  await addUser(project, "nora", "--role regional --set region=North");
  await addUser(project, "rex", "--role recovery --set region=North");
  await addUser(project, "kit", "--role keyless");
  ({ origin } = await project.serve());
});
test.afterAll(() => project.dispose());

const story = (of: string, ...key: string[]) =>
  `${origin}/#story=${of}&cube=book${key.map((part) => `&key=${part}`).join("")}`;
const box = (page: Page) => page.getByRole("combobox", { name: /^Find/ });
const section = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
/** As a list, since the page before may have several headings. */
const expectPage = (page: Page, name: string) =>
  expect(page.getByRole("heading", { level: 2 })).toHaveText([name]);
const column = async (page: Page, name: string, index: number) =>
  (await linesOf(section(page, name))).map((line) => line[index]);

test("a contract is found by keyboard, and its page tells its story on any date", async ({ app, page }) => {
  await signInAt(page, origin, "ann");
  await expect(box(page)).toBeVisible();
  await page.keyboard.press("/");
  await page.keyboard.type("a");
  await expect(page.getByRole("listbox").getByRole("option")).toHaveText([
    "Card A1 Gold · B2 Current",
    "Loan A1 Car · B1 Current",
    "Loan A2 Home · B1 10 days late",
    "Loan A3 Cash · B1 Closed: Repaid",
  ]);
  await pressKeys(page.keyboard, "ArrowDown", "Enter");
  await expectPage(page, "Loan A1");
  await expectLines(section(page, "Episodes"), [
    ["1", "Oct 15, 2026", "Oct 31, 2026 – Dec 28, 2026", "46", "200.00", "200.00", "Cured by Dec 29, 2026"],
    ["", "Dec 28, 2026: from 46 to 43 days past due, 100.00 still overdue", "100.00", ""],
    ["", "Dec 29, 2026: from 43 to 0 days past due", "100.00", ""],
  ]);
  await expectLines(section(page, "Changes"), [["Dec 28, 2026", "Manager", "Ann", "Bob"]]);
  expect((await column(page, "History", 1)).join(" ")).toBe(
    "800.00 800.00 900.00 1,000.00 1,000.00 1,000.00",
  );

  const chart = page.getByRole("application");
  await pressKeys(chart, "End", "ArrowLeft", "ArrowLeft");
  await expect(page.getByRole("tooltip")).toHaveText(
    "Dec 28, 2026Balance 900.00Overdue 100.00Days past due 43Manager: Ann → Bob",
  );
  // The episode has 75 days, and ends a day after the change.
  const [shaded, change] = await Promise.all(
    [".episode", ".change-mark .head"].map((mark) => chart.locator(mark).boundingBox()),
  );
  if (!shaded || !change) throw new Error("a mark is not drawn");
  expect((change.x + change.width / 2 - shaded.x) / shaded.width).toBeCloseTo(74 / 75, 2);

  await page.getByRole("button", { name: /^As of/ }).click();
  await app.dialog.getByRole("combobox").selectOption("Nov 2026");
  await app.dialog.getByRole("button", { name: /November 30/ }).click();
  await page.reload();
  await expect(page.getByText("46 days late")).toBeVisible();
  expect(await column(page, "Episodes", 6)).toEqual(["Still late"]);

  const file = await download(page, "Excel workbook");
  const { values } = readWorkbook(await file.path()).sheet("Rows by date");
  expect(values.slice(1).map(([date]) => String(date).slice(0, 10))).toEqual([
    "2026-09-30",
    "2026-10-31",
    "2026-11-30",
  ]);
});

test("from a roll cell to a contract, to its borrower, to their other loan, and back", async ({
  app,
  page,
}) => {
  await signInAt(page, `${origin}/#report=roll&cube=book`, "ann");
  const matrix = page.getByRole("grid", { name: "Roll matrix" });
  const fromCurrent = matrix
    .getByRole("row")
    .filter({ has: page.getByRole("rowheader", { name: "Current" }) });
  // After the opening total, and those that stayed current, come those that rolled to 1-30.
  await fromCurrent.getByRole("gridcell").nth(2).click();
  expect(await app.listed("Number")).toEqual(["A2"]);
  await follow(page, "A2");
  await expectPage(page, "Loan A2");
  await follow(page, "B1");
  await expectPage(page, "Borrower B1");
  await expectLines(section(page, "Contracts"), [
    ["Loan A1Car", "", "Current", "0.00", "800.00"],
    ["Loan A2Home", "", "10 days late", "250.00", "5,000.00"],
    ["Loan A3Cash", "", "Closed: Repaidsince Oct 31, 2026", "–", "–"],
  ]);
  await expect(section(page, "Contracts").getByRole("img").nth(1)).toHaveAccessibleName(
    "Current: Sep 30, 2026 – Nov 30, 2026; 1-30: Dec 28, 2026 – Dec 30, 2026",
  );
  // A closed loan that stays in the feed at zero is not current.
  await expect(section(page, "Contracts").getByRole("img").nth(2)).toHaveAccessibleName(
    "Current: Sep 30, 2026; Closed: Oct 31, 2026",
  );
  expect(await column(page, "Episodes", 1)).toEqual(["Oct 15, 2026", "Dec 20, 2026"]);
  await section(page, "Contracts").getByRole("link", { name: "Loan A1" }).click();
  await expectPage(page, "Loan A1");
  for (let step = 0; step < 3; step++) await page.goBack();
  expect(await app.listed("Number")).toEqual(["A2"]);
});

test("a list links its rows whatever its columns, and Back returns to the same row", async ({
  app,
  page,
}) => {
  await signInAt(page, origin, "ann");
  const list = (fields: string[]) => ({
    cube: "book",
    measures: "balance",
    drill: { row: { path: [] }, column: { path: [] }, value: { measure: "balance" }, fields },
  });
  await app.follow(list(["balance", "borrower"]));
  await pressKeys(app.list, "Control+End", "End", "ArrowUp", "Enter");
  await expectPage(page, "Borrower Y158");
  await page.goBack();
  await expect(app.list.getByRole("link", { name: "Y159" })).toBeVisible();
  await pressKeys(page.keyboard, "Home", "Enter");
  await expectPage(page, "Loan Z158");

  await app.follow(list(["no", "balance"]));
  await app.list.getByRole("link", { name: "A1" }).first().click();
  await expectPage(page, "Card A1");
});

test("odd numbers stay text and survive the address; a missing one says what to do", async ({
  app,
  page,
}) => {
  await signInAt(page, origin, "ann");
  await box(page).fill("<SCRIPT>a/b#");
  await box(page).press("Enter");
  await expectPage(page, `Loan ${ODD_LOAN}`);
  await follow(page, ODD_BORROWER);
  await page.reload();
  await expectPage(page, `Borrower ${ODD_BORROWER}`);
  await follow(page, `Loan ${ODD_LOAN}`);
  await page.reload();
  await expectPage(page, `Loan ${ODD_LOAN}`);

  await box(page).fill("Q");
  await expect(page.getByText("Nothing starts with “Q”.")).toBeVisible();
  await app.follow({ story: "contract", cube: "book", key: ["Loan", "Q"] });
  await expect(page.getByRole("alert")).toContainText("Nothing was found for “Loan Q”");
  await app.follow({ story: "borrower", cube: "book", key: "B1", to: "2026-12-01" });
  await page.getByRole("button", { name: "Show the latest date" }).click();
  await expectPage(page, "Borrower B1");
});

test("a regional user sees their part of a story, and with `follow` the whole, audited", async ({
  app,
  page,
}) => {
  await signInAt(page, story("borrower", "B1"), "nora");
  await expect(page.getByRole("note")).toContainText("covers only your part");
  expect(await column(page, "Contracts", 0)).toEqual(["Loan A1Car", "Loan A3Cash"]);
  await page.goto(story("contract", "Loan", "M1"));
  await expectPage(page, "Loan M1");
  expect(await column(page, "History", 1)).toEqual(["270.00", "270.00", "270.00", "300.00"]);
  await pressKeys(page.getByRole("application"), "Home", "ArrowRight");
  await expect(page.getByRole("tooltip")).toHaveText("Oct 31, 2026No row, or out of your sight");
  await page.goto(story("contract", "Loan", "G1"));
  await expect(page.getByText("Out of your sight", { exact: true })).toBeVisible();
  await page.goto(story("contract", "Loan", "A2"));
  await expect(page.getByRole("alert")).toContainText("Nothing was found");

  await signInAt(page, story("borrower", "B1"), "rex");
  await expect(page.getByRole("note")).toHaveText(/^This page reaches beyond your own part.*audit trail\.$/);
  await section(page, "Contracts").getByRole("link", { name: "Loan A2" }).click();
  await expectPage(page, "Loan A2");
  await signInAt(page, `${origin}/#admin=audit&action=follow`, "ann");
  await app.settle();
  await expect(page.getByRole("row").filter({ hasText: "rex" })).toHaveCount(2);

  await signInAt(page, origin, "kit");
  await expect(page.getByText("Data to")).toBeVisible();
  await expect(box(page)).toHaveCount(0);
});

test("a cube without loans has the history of a key, with no loan word", async ({ app, page }) => {
  const loanWords = /\b(loan|contract|borrower|arrears|overdue|past due|balance|episode)/i;
  await signInAt(page, `${origin}/#home=stock`, "ann");
  await page.getByRole("combobox", { name: "Find by Item" }).fill("a");
  const match = page.getByRole("option", { name: "a Present" });
  await expect(match).toBeVisible();
  expect(await page.getByRole("banner").innerHTML()).not.toMatch(loanWords);
  await match.click();
  await expectPage(page, "Item a");
  await app.settle();
  await expect(page.getByRole("application")).toHaveAccessibleName("Over time: Age, Worth, Sold");
  expect(await column(page, "History", 2)).toEqual(["100.00", "90.00", "1.00"]);
  await expect(page.getByText("No change of Region or Town.")).toBeVisible();
  expect(await page.locator("body").innerHTML()).not.toMatch(loanWords);
});
