import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { repository } from "../support/daybook.js";
import { expect, test } from "../support/index.js";
import type { Project } from "../support/index.js";
import { book, list, refuse } from "./loading.js";

function prepare(project: Project, feed: string, columns = "", more = "") {
  execFileSync("/usr/bin/python3", [join(repository, "tests/cli/workbooks.py")], { cwd: project.folder });
  const feeds = `all: {${feed}}`;
  project.write(book({ amount: "decimal(18,3)", columns: `opened: timestamp, ${columns}`, feeds, more }));
}

const MARCH_4 = "2026-03-04 00:00:00";

test("a workbook's cells load as they are stored, however it was written", async ({ project }) => {
  prepare(project, 'files: "good/*{date}.xlsx", blanks: "#N/A"');
  await project.succeed(["refresh"]);
  expect(await list(project, "as_of.day", "id", "amount", "opened")).toEqual([
    [1, "00042", "0.125", "2026-03-04 05:06:07.890000"],
    [1, "09:30:00", "2.500", null],
    [1, "1.5", "0.300", "1900-02-28 00:00:00"],
    [1, "12345", "1.234", MARCH_4],
    [1, "text", "1.234", null],
    [1, "TRUE", "-7.000", null],
    [2, "a", "1.234", MARCH_4],
    [3, "a", "1.234", MARCH_4],
    [4, "a", "1.234", MARCH_4],
    [5, "12345", "1234.560", null],
    [5, "a\rb_x0041_ & c\nd", null, null],
    [5, "rich", "1234.500", "2026-03-04 05:06:07"],
  ]);
});

test("a feed names its sheet, and its notation leaves numbers and dates alone", async ({ project }) => {
  prepare(
    project,
    'files: "named/{date}.xlsx", sheet: ЗАЙМЫ, decimal: comma, date_format: YYYY-DD-MM',
    "owner: text",
    "lookups: {owners: {files: named/owners.xlsx, on: id, take: owner}}",
  );
  await project.succeed(["refresh"]);
  expect(await list(project, "id", "amount", "opened", "owner")).toEqual([["a", "1.234", MARCH_4, "007"]]);
});

test("each workbook that cannot be trusted is refused with its cause", async ({ project }) => {
  prepare(project, 'files: "bad/{date}.xlsx"');
  const stderr = await refuse(project);
  const causes = [
    ", row 2, column id: the cell holds the error #REF!",
    ", row 3, column amount: the formula was saved without its value",
    'its sheets are "Cards", "Loans"\nhint: .*`sheet',
    "(\\$.*€|€.*\\$)",
    ", row 2: the cells C2:C3 are merged",
    ', row 3, column amount: "1.234" is ambiguous',
    "keeps only 15 digits",
    "old .xls workbook, or one that is encrypted",
    "OpenDocument",
    "xlsb",
    "half-written or damaged",
    "DOCTYPE",
    "unpacks to more than 200 times its size",
    "a cell is longer than 128 kB",
    "a shared string that is not there",
    "more than 16,384",
    "saved without its value",
  ];
  for (const [i, cause] of causes.entries())
    expect.soft(stderr).toMatch(new RegExp(`2026-01-${String(i + 1).padStart(2, "0")}\\.xlsx.*${cause}`));
});
