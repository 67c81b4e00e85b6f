/** How files are read, and what bad input is told. */
import { closeSync, openSync, readFileSync, writeSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "../support/index.js";
import { D1, D2, D3, book, contracts, lines, list, refuse, report, sums, writeParquet } from "./loading.js";

const DAY = `in/${D1}.csv`;

test.describe("a file saved another way gives the same rows", () => {
  const clean = lines("id,amount,opened", "007,1234.50,2026-04-03", '"a, b",-0.25,2026-04-25');
  const files: Record<string, string | Uint8Array> = {
    clean,
    gzipped: gzipSync(clean),
    "with a byte-order mark and CRLF": "\ufeff" + clean.replaceAll("\n", "\r\n"),
    "with no last line break": clean.trimEnd(),
    "by a German spreadsheet": lines(
      "sep=;",
      "id;amount;opened",
      "007;1.234,50;03.04.2026",
      "a, b;-0,25;25.04.2026",
    ),
    "by an American one": lines("id,amount,opened", '007,"1,234.50",4/3/2026', '"a, b",(0.25),4/25/2026'),
    "with tabs": lines(
      "id\tamount\topened",
      "007\t1.2345E+03\t3 Apr 2026",
      "a, b\t-.25\t2026-04-25 00:00:00.0",
    ),
    "with pipes and padding": lines(
      "id | amount | opened",
      "007 | 1234.5 | 20260403",
      "a, b | -0.25 | 20260425",
    ),
    "with a title, other headers and empty rows": lines(
      "Book, by amount",
      "",
      " OPENED ,Note,Id,Amount,Note",
      "2026-04-03,x,007,1234.50,",
      ",,,,",
      '2026-04-25,"two\nlines","a, b",-0.25,',
    ),
    "with a comma after each row": lines(
      "id,amount,opened",
      "007,1234.50,2026-04-03,",
      '"a, b",-0.25,2026-04-25,',
    ),
  };
  for (const [how, content] of Object.entries(files))
    test(how, async ({ project }) => {
      project.write({ ...book({ columns: "opened: date" }), [DAY]: content });
      await project.succeed(["refresh"]);
      expect(await list(project, "id", "amount", "opened")).toEqual([
        ["007", "1234.50", "2026-04-03"],
        ["a, b", "-0.25", "2026-04-25"],
      ]);
    });
});

test.describe("a bad file stops its own date, and says where and why", () => {
  const rows = (...body: string[]) => lines("id,amount", ...body);
  const faults: [string, string | Uint8Array, string][] = [
    [
      "a bad cell",
      rows('"two\nlines",1', "", 'b,"12,5O"'),
      ', line 5, column amount: "12,5O" is not a number',
    ],
    ["too many decimals", rows("a,1.005"), ', line 2, column amount: "1.005" has more decimals than the 2'],
    ["an unclear number", rows('a,"1,234"'), ', line 2, column amount: "1,234" is ambiguous'],
    [
      "two decimal marks",
      rows("a,1.5", 'b,"2,5"', "c,3.5"),
      ', line 3, column amount: "2,5" has another decimal',
    ],
    ["a blank key", rows("a,1", '"",2'), ", line 3, column id: the key is blank"],
    ["a duplicate key", rows("a,1", "b,1", "a,2"), `, line 2 and ${DAY}, line 4: duplicate key id "a"`],
    ["a missing column", lines("id,amt", "a,1"), ", line 1: there is no column amount"],
    ["a column twice", lines("id,amount,Amount", "a,1,2"), ", line 1: two columns are named Amount"],
    ["a cut row", rows("a,1") + "b", ", line 3: the row has 1 cell, but the header has 2"],
    ["an unquoted comma", rows("a,1", "b,1,200"), ", line 3: the row has 3 cells, but the header has 2"],
    [
      "a line of totals",
      lines("id,name,amount", "a,x,1", "Total,,1"),
      ", line 3: the last row is a line of totals",
    ],
    ["a NUL", rows("a\0b,1"), ', line 2, column id: "a\ufffdb" has a NUL'],
    [
      "Latin-1",
      Buffer.from(rows("Zürich,1"), "latin1"),
      ', line 2, column id: "Z\ufffdrich" has a NUL or bytes',
    ],
    ["UTF-16 with no mark", Buffer.from(rows("a,1"), "utf16le"), " is not UTF-8 text"],
    ["no bytes", "", " is empty"],
    ["half a gzip", gzipSync(contracts(500)).subarray(0, 400), " is half-written"],
  ];
  for (const [fault, content, message] of faults)
    test(fault, async ({ project }) => {
      project.write({ ...book(), [DAY]: content, [`in/${D2}.csv`]: rows("a,7") });
      expect(await refuse(project)).toContain(`error: ${DAY}${message}`);
      expect(await sums(project)).toEqual({ [D2]: "7.00" });
    });
});

test("a bad cell leaves a loaded date as it was, until the file is corrected", async ({ project }) => {
  const file = (...amounts: string[]) => ({
    "book.csv": lines("as_of,id,amount", ...[D1, D2].map((date, i) => `${date},a,${amounts[i] ?? ""}`)),
  });
  project.write({ ...book({ feeds: "all: {files: book.csv}" }), ...file("1", "2") });
  await project.succeed(["refresh"]);
  project.write(file("x", "3"));
  expect(await refuse(project)).toContain(`hint: nothing was loaded for ${D1}`);
  expect(await sums(project)).toEqual({ [D1]: "1.00", [D2]: "3.00" });
  expect(await report(project, "status")).toMatchObject([{}, { state: "failed", first: D1, last: D1 }]);

  project.write(file("", "3"));
  await project.succeed(["refresh"]);
  expect(await sums(project)).toEqual({ [D1]: null, [D2]: "3.00" });
  expect(await report(project, "status")).toHaveLength(1);
});

test("a row with no clear date stops the whole file, and the dates that it shares", async ({ project }) => {
  project.write({
    ...book({ feeds: 'all: {files: "*.csv"}' }),
    "a.csv": lines("as_of,id,amount", `${D1},a,1`, "03/04/2026,b,1"),
    "b.csv": lines("as_of,id,amount", `${D1},c,2`, `${D2},c,4`),
  });
  expect(await refuse(project)).toMatch(
    /a.csv, line 3, column as_of: "03\/04\/2026" is ambiguous.*\n.*date_format/,
  );
  expect(await sums(project)).toEqual({ [D2]: "4.00" });

  project.write(book({ feeds: 'all: {files: "*.csv", date_format: DD/MM/YYYY}' }));
  await project.succeed(["refresh"]);
  expect(await sums(project)).toEqual({ "2026-04-03": "1.00", [D1]: "3.00", [D2]: "4.00" });
});

test("a key may not repeat across files, for events too", async ({ project }) => {
  project.write({
    ...book({ kind: "events", feeds: 'all: {files: "*.csv"}' }),
    "a.csv": lines("as_of,id,amount", `${D1},x,1`, `${D2},y,1`),
    "b.csv": lines("as_of,id,amount", `${D3},z,1`, `${D2},y,1`),
  });
  expect(await refuse(project)).toContain('a.csv, line 3 and b.csv, line 3: duplicate key id "y"');
  expect(await sums(project)).toEqual({ [D1]: "1.00", [D3]: "1.00" });
});

test("a file that is open for writing waits until it is closed", async ({ project }) => {
  project.write({ ...book(), [DAY]: "id,amount\na,12" });
  const writer = openSync(project.path(DAY), "a");
  expect(await refuse(project)).toContain(`${DAY} is still being written`);
  writeSync(writer, "34\n");
  closeSync(writer);
  await project.succeed(["refresh"]);
  expect(await sums(project)).toEqual({ [D1]: "1234.00" });
});

test("after a reshape, a bad cell is named by its key and column", async ({ project }) => {
  const reshape = `SELECT no AS id, unnest(['${D1}', '${D2}']) AS as_of, unnest([mon, tue]) AS amount FROM input;`;
  project.write({
    ...book({ feeds: `all: {files: wide.csv, reshape: "${reshape}"}` }),
    "wide.csv": lines("A wide file", "No,Mon,Tue", "007,1.5,2", "008,5.00E+05,oops"),
  });
  expect(await refuse(project)).toContain('wide.csv, key id "008", column amount: "oops" is not a number');
  expect(await sums(project)).toEqual({ [D1]: "500001.50" });

  project.write(book({ feeds: 'all: {files: wide.csv, reshape: "SELEKT 1"}' }));
  expect(await refuse(project, 2)).toContain("daybook.yaml, line 7: in the feed's reshape");
});

test.describe("Parquet", () => {
  const model = book({ columns: "n: integer, r: float, day: date", feeds: 'all: {files: "in/*.parquet"}' });
  const good = `SELECT DATE '${D1}' AS as_of, 'a' AS id, 1.5 AS amount, 1 AS n, 1.0::DOUBLE AS r, as_of AS day`;

  test("values of other types are converted exactly", async ({ project }) => {
    project.write(model);
    await writeParquet(
      project,
      "in/a.parquet",
      `SELECT TIMESTAMP '${D1}' AS as_of, 7::DOUBLE AS id, 0.1::DOUBLE + 0.2::DOUBLE AS amount, 45.0 AS n,
        1.1::FLOAT AS r, '${D2}' AS day`,
    );
    await writeParquet(
      project,
      "in/b.parquet",
      `SELECT * REPLACE ('' AS id, 3 AS amount, -0::DOUBLE AS r) FROM (${good})`,
    );
    await project.succeed(["refresh"]);
    expect(await list(project, "as_of", "id", "amount", "n", "r", "day")).toEqual([
      [D1, "", "3.00", 1, 0, D1],
      [D1, "7", "0.30", 45, 1.1, D2],
    ]);
  });

  const faults = {
    "1.005::DOUBLE AS amount": 'amount: "1.005" has more decimals',
    "1.005 AS amount": 'amount: "1.005" has more decimals',
    "1e17::DECIMAL(38,2) AS amount": 'amount: "100000000000000000.00" is too large',
    "18446744073709551615::UBIGINT AS n": 'n: "18446744073709551615" is too large',
    "'-9223372036854775808'::BIGINT AS n": 'n: "-9223372036854775808" is too large',
    "'nan'::DOUBLE AS r": 'r: "nan" is not a number',
    "'infinity'::DATE AS day": 'day: "infinity" is not a date',
    "TIMESTAMP '2026-01-01 08:00' AS day": 'day: "2026-01-01 08:00:00" is not a date',
    "'a' || chr(0) || 'b' AS id": 'id: "a\ufffdb" has a NUL',
  };
  for (const [cell, message] of Object.entries(faults))
    test(`${cell} is refused`, async ({ project }) => {
      project.write(model);
      await writeParquet(project, "in/a.parquet", `SELECT * REPLACE (${cell}) FROM (${good})`);
      expect(await refuse(project)).toContain(`in/a.parquet, row 1, column ${message}`);
    });

  test("half a file is not loaded", async ({ project }) => {
    project.write(model);
    await writeParquet(project, "in/a.parquet", good);
    project.write({ "in/b.parquet": readFileSync(project.path("in/a.parquet")).subarray(0, 200) });
    expect(await refuse(project)).toContain("in/b.parquet is half-written or damaged");
    expect(await sums(project)).toEqual({ [D1]: "1.50" });
  });
});
