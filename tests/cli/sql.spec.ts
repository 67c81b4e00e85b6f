import { existsSync } from "node:fs";
import { expect, test } from "../support/index.js";
import type { Project } from "../support/index.js";
import { loadSmallBook } from "./small-book.js";

test.beforeEach(({ project }) => loadSmallBook(project));

async function rowsOf(project: Project, statement: string) {
  return (await project.json(["sql", statement])).rows;
}

test("a cube's view holds every date, and its bands by label", async ({ project }) => {
  expect(await rowsOf(project, "SELECT bucket, sum(balance) FROM book GROUP BY 1 ORDER BY 2;")).toEqual([
    [null, "-7.50"],
    ["31+", "1000.00"],
    ["Current", "2500.00"],
    ["1-30", "1234567.89"],
  ]);
});

test("any type is printed", async ({ project }) => {
  const cases = [
    ["(-128)::TINYINT", -128],
    ["0.1::FLOAT", 0.1],
    ["'nan'::DOUBLE", "nan"],
    ["-0.05::DECIMAL(2,2)", "-0.05"],
    ["'1234567890123456789012345678.90'::DECIMAL(38,2)", "1234567890123456789012345678.90"],
    ["true", true],
    ["NULL", null],
    ["'infinity'::DATE", "infinity"],
    ["TIMESTAMP '2026-12-30 08:15:00'", "2026-12-30 08:15:00"],
    ["INTERVAL 3 DAY", "3 days"],
    ["[1, NULL]", "[1, NULL]"],
    ["{'a': 1}", "{'a': 1}"],
    ["'\\xFF'::BLOB", "\\xFF"],
    ["'b'::ENUM('a', 'b')", "b"],
  ] as const;
  const rows = await rowsOf(project, `SELECT ${cases.map(([expression]) => expression).join(", ")}`);
  expect(rows).toEqual([cases.map(([, printed]) => printed)]);
  const huge = await project.succeed(["sql", "SELECT 1::HUGEINT << 100 AS n", "--format", "csv"]);
  expect(huge.stdout).toBe(`n\n${String(2n ** 100n)}\n`);
});

test("a long result keeps its order", async ({ project }) => {
  const rows = await rowsOf(project, "FROM range(5000) ORDER BY 1 DESC");
  expect(rows.flat()).toEqual(Array.from({ length: 5000 }, (_, i) => 4999 - i));
});

test("comments, PIVOT, DESCRIBE and EXPLAIN work", async ({ project }) => {
  expect(await rowsOf(project, "-- a note\nSELECT 2")).toEqual([[2]]);
  expect(await rowsOf(project, "PIVOT (SELECT as_of FROM book) ON as_of USING count(*)")).toEqual([[2, 4]]);
  expect((await rowsOf(project, "DESCRIBE book")).map(([name]) => name)).toContain("bucket");
  expect((await rowsOf(project, "EXPLAIN SELECT count(*) FROM book")).length).toBeGreaterThan(5);
});

test("it changes no data and writes no file", async ({ project }) => {
  for (const statement of [
    "DELETE FROM book",
    "UPDATE book SET balance = 0",
    "COPY book TO 'out'",
    "SELECT 1; COPY book TO 'out'",
    "EXPLAIN ANALYZE COPY book TO 'out'",
    "EXPORT DATABASE 'out'",
    "/* all */ -- of it\nEXPORT DATABASE 'out'",
    "FROM enable_logging(storage = 'file', storage_path = 'out')",
    "CREATE PERSISTENT SECRET out (TYPE http)",
    "ATTACH 'out'",
    "SET log_query_path = 'out'; SELECT 1",
  ]) {
    expect((await project.run(["sql", statement])).code, statement).toBe(2);
    expect(existsSync(project.path("out")), statement).toBe(false);
  }
  expect(await rowsOf(project, "SELECT count(*), sum(balance) FROM book")).toEqual([[6, "1238060.39"]]);
});

test("a mistake in the statement exits with 2", async ({ project }) => {
  const outcome = await project.run(["sql", "SELECT balanse FROM book"]);
  expect(outcome).toMatchObject({ code: 2, stdout: "" });
  expect(outcome.stderr).toMatch(/^error: .*balanse/);
});
