/** The benchmark's figures count only if its check of the answers can fail. */
import { findDifference, findUnorderedDifference, type Cell } from "../../bench/answers.js";
import { findTableDifferences } from "../../bench/loans/tables.js";
import { expect, test } from "../support/index.js";

function compare(ours: Cell[][], theirs: Cell[][], column = "figure") {
  return findDifference({ columns: [column], rows: ours }, { columns: ["any"], rows: theirs });
}

test("the benchmark finds a cent, a unit, a blank or a row of difference", () => {
  expect(compare([["90071992547409930.01"]], [["90071992547409930.02"]])).toContain("row 1");
  expect(compare([[10 ** 14]], [[10 ** 14 + 1]])).toContain("row 1");
  expect(compare([[0.25]], [[0.250000001]])).toContain("row 1");
  expect(compare([[null]], [[0]])).toContain("row 1");
  expect(compare([["a"], ["b"]], [["b"], ["a"]])).toContain("row 1");
  expect(compare([["a"]], [["a", "b"]])).toContain("row 1");
  expect(compare([["a"]], [["a"], ["b"]])).toBe("1 rows against 2");
  expect(compare([["2026-11"]], [["2026-12-01"]], "opened.month")).toContain("row 1");
  expect(compare([[{ is: "absent" }]], [["Current"]])).toContain("row 1");
  expect(compare([], [])).toContain("no rows");
});

test("the benchmark allows for a ratio's last bit, and for a month spelt as its first day", () => {
  expect(compare([[0.1 + 0.2]], [[0.3]])).toBeUndefined();
  expect(compare([["2026-12"]], [["2026-12-01 00:00:00"]], "opened.month")).toBeUndefined();
});

test("the benchmark takes an outer join's blank for an absent contract", () => {
  expect(compare([[{ is: "absent" }]], [[null]])).toBeUndefined();
  expect(compare([[{ is: "absent" }]], [[{ is: "absent" }]])).toBeUndefined();
});

test("the benchmark tells a moved contract from an absent one, in rows of any order", () => {
  const roll = (...rows: Cell[][]) => ({ columns: ["bucket", "balance"], rows });
  const ours = roll([{ is: "absent" }, "1.00"], [{ is: "moved" }, "2.00"]);
  expect(findUnorderedDifference(ours, roll(["moved", "2.00"], [null, "1.00"]))).toBeUndefined();
  expect(findUnorderedDifference(ours, roll(["moved", "1.00"], [null, "2.00"]))).toContain("row 1");
  expect(findUnorderedDifference(ours, roll([null, "3.00"]))).toBe("2 rows against 1");
});

test("the benchmark compares a loan report's tables by name, and misses no table or column", () => {
  const steps = { columns: ["step", "amount"], rows: [["new", "1.00"]] };
  const against = (columns: string[], row: Cell[]) =>
    findTableDifferences({ steps }, { steps: { columns, rows: [row] } });
  expect(against(["amount", "place", "step"], ["1.00", 2, "new"])).toEqual([]);
  expect(against(["amount", "step"], ["1.01", "new"])).toEqual([expect.stringContaining("steps: row 1")]);
  expect(against(["step"], ["new"])).toEqual(["steps: the SQL does not give the column amount"]);
  expect(findTableDifferences({ steps }, { other: steps })).toEqual([
    "steps: the SQL does not give it",
    "other: daybook does not give it",
  ]);
  const empty = { steps: { ...steps, rows: [] } };
  expect(findTableDifferences(empty, empty)).toEqual(["no rows, which proves nothing"]);
});
