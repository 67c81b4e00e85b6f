/** Reports as workbooks, as CSV and in the terminal. */
import { expect, test } from "../support/index.js";
import { readWorkbook } from "../support/workbook.js";
import { audited } from "./serving.js";
import { FEB, JAN, JUL, JUN, MAR, contract, serveStoryBook } from "./story-book.js";

const { post, passOf, project } = serveStoryBook();

async function workbookOf(request: object, user?: string) {
  const response = await post("export?format=xlsx", request, user);
  expect(response.status).toBe(200);
  project().write({ "out.xlsx": response.bytes });
  return { ...readWorkbook(project().path("out.xlsx")), file: response.headers["content-disposition"] };
}

const ROLL = { report: "roll", from: FEB, to: MAR, where: { manager: "Max" } };

test("the roll reads as a grid, and its notes say what was asked", async () => {
  const book = await workbookOf(ROLL, "north");
  expect(book.file).toContain(`book-roll-${MAR}.xlsx`);
  expect(book.names.slice(0, 3)).toEqual(["Roll", "Matrix", "Rates"]);
  expect(book.values.slice(6, 11)).toEqual([
    [
      "Opening balance",
      "Current",
      "1-30",
      "31+",
      "(blank)",
      "Left: Written off",
      "Moved out of sight",
      "Opening balance",
    ],
    ["Current", null, null, null, null, null, 50, 50],
    ["1-30", null, null, 1000, null, null, null, 1000],
    ["31+", null, null, null, null, 900, null, 900],
    ["(blank)", null, null, 400, null, null, null, 400],
  ]);
  expect(book.cells[2]?.[3]).toMatchObject({ value: 1, format: "#,##0.00%" });
  expect(book.sheet("Matrix").values[3]).toEqual(["31+", "Left the book", null, "Written off", 1, 900, 1, 1]);
  expect(book.notes).toMatchObject({
    Cube: "Loan book",
    Report: "Roll",
    Dates: `${FEB} to ${MAR}`,
    Settings: "Months of rates: 12",
    Filters: "Manager is Max",
    Remarks: expect.stringContaining("only the rows that your roles show"),
    "Exported by": "north",
    Rights: "Only the rows that this user's roles show",
  });
  expect((await audited(project(), "export"))[0]).toMatchObject({
    user: "north",
    detail: { query: ROLL, dates: [FEB, MAR] },
  });
});

test("the vintage reads as a triangle", async () => {
  const book = await workbookOf({ report: "vintage", to: MAR, by: "kind" });
  const { values } = book.sheet("Triangle by count");
  expect(values.map((row) => row.slice(1))).toEqual([
    ["Kind", "Contracts", "Amount issued", "Complete", "Month 0", "Month 1", "Month 2"],
    ["Card", 1, 50, "No", 0, 0, 0],
    ["Loan", 6, 3170, "No", expect.closeTo(1 / 6), expect.closeTo(2 / 6), expect.closeTo(4 / 6)],
    ["Loan", 1, 300, "Yes", 0, null, null],
  ]);
  expect(book.notes.Settings).toContain("Late: more than 30 days past due");
});

test("a story has a sheet for each table, under the model's labels", async () => {
  const book = await workbookOf(contract("Loan", "B1"), "both");
  expect(book.names).toEqual(["Contracts", "Episodes", "Paydowns", "Changes", "Rows by date", "Notes"]);
  expect(book.sheet("Episodes").values[1]).toContain("Cured between two dates");
  expect(book.sheet("Changes").values[1]).toEqual([
    "Loan",
    "B1",
    `${MAR}T00:00:00`,
    "Region",
    "South",
    "North",
  ]);
  expect(book.notes).toMatchObject({
    Settings: "Key: Loan; B1",
    Rights: expect.stringContaining("Followed"),
  });
});

test("a list behind a figure says which", async () => {
  const behind = { ...ROLL, figure: { opening: "31+", outcome: "exit" } };
  const book = await workbookOf({ list: ["no", "balance"], behind });
  expect(book.values.slice(1)).toEqual([["C1", 900]]);
  expect(book.notes).toMatchObject({
    "Behind the report": "Roll",
    Figure: "Opening bucket: 31+\nOutcome: Left the book",
    "Its dates": `${FEB} to ${MAR}`,
    "Its filters": "Manager is Max",
    Date: FEB,
  });
});

test("a CSV holds one table, and all of a worklist", async () => {
  const request = { report: "worklist", from: FEB, to: JUN, offset: 1, limit: 1 };
  const whole = await post("export", request);
  const numbers = whole.text
    .trim()
    .split("\n")
    .map((line) => line.split(",")[2]);
  expect(numbers).toEqual(["no", "A1", "B1", "A1"]);
  expect(whole.headers["daybook-rows"]).toBe("3");
  expect((await post("export?table=summary", request)).text).toBe(
    "change,contracts,balance\nfell_late,1,50\nrelapsed,1,600\nworse,1,960\n",
  );
  expect((await post("export?table=nothing", request)).status).toBe(400);
  expect((await post("export?table=summary&format=xlsx", request)).status).toBe(400);
  expect((await post("export?table=summary", { list: ["no"] })).status).toBe(400);
  const kept = await post("export?format=xlsx&download=true", request);
  expect(kept.json()).toMatchObject({ rows: 3, dates: [FEB, JUN] });
});

test("a role that may not export gets no report", async () => {
  await passOf("discreet");
  const outcome = await project().run([
    "report",
    "find",
    "book",
    "A",
    "--as",
    "discreet",
    "--format",
    "xlsx",
    "-o",
    "no.xlsx",
  ]);
  expect(outcome.stderr).toContain("do not allow exporting");
  expect((await post("export", { report: "find", text: "A" }, "discreet")).status).toBe(403);
});

test("ratios show two decimals, but in CSV, and the terminal leaves out the funnel", async () => {
  const managers = ["report", "managers", "--late", "0", "--from", JAN, "--to", JUL];
  const { stdout } = await project().succeed(managers);
  // Of the two loans of July one is late, and both are Max's.
  expect(stdout).toMatch(/^Max +2 +30 +1 +50\.00% +1\.00 +50\.00% +1\.00 +0\.01 +5\.56 /m);
  expect(stdout).not.toContain("funnel");
  expect((await project().succeed([...managers, "--table", "funnel"])).stdout).toContain("high998");
  expect((await project().succeed([...managers, "--format", "csv"])).stdout).toMatch(/,5\.56\d{6}/);
  await project().succeed([...managers, "--format", "xlsx", "-o", "managers.xlsx"]);
  const [headings, first] = readWorkbook(project().path("managers.xlsx")).cells;
  expect([headings?.[7]?.value, first?.[7]?.format]).toEqual(["Actual over expected", "#,##0.00"]);
});
