import { once } from "node:events";
import { expect, OWNER, quoteName, test } from "../support/databases.js";
import type { Rows } from "../support/databases.js";
import { launch } from "../support/daybook.js";
import { askDuckdb } from "../support/duckdb.js";
import {
  entriesIn,
  expectRows,
  expectRowsInOrder,
  makeLoans,
  makeTable,
  OWN_DRIVERS,
  parseCsv,
  WAYS,
} from "./extract-tables.js";

async function readParquet(path: string): Promise<Rows> {
  return (await askDuckdb(`SELECT COLUMNS(*)::VARCHAR FROM read_parquet('${path}')`)) as Rows;
}

for (const way of WAYS) {
  test(`${way.name}: a table goes to stdout as CSV, with NULL apart from empty text`, async ({
    project,
    newDatabase,
  }) => {
    const db = await newDatabase(way.engine);
    const name = (text: string) => quoteName(db, text);
    await db.run(`CREATE TABLE ${name("Loan Book")} (${name("order")} int PRIMARY KEY, ${name("a, b")} varchar(20));
      INSERT INTO ${name("Loan Book")} VALUES (1, NULL), (2, ''), (3, 'say "é"'), (4, 'two\nlines')`);
    const { stdout } = await project.succeed([
      "extract",
      db[way.url],
      "--table",
      name("Loan Book"),
      "--order",
    ]);
    expect(stdout).toBe('order,"a, b"\n1,\n2,""\n3,"say ""é"""\n4,"two\nlines"\n');
  });
}

for (const way of OWN_DRIVERS) {
  test(`${way.name}: Parquet holds every row, in key order if asked`, async ({ project, newDatabase }) => {
    const db = await newDatabase(way.engine);
    await makeTable(db, "t", "id bigint PRIMARY KEY, n int", "n * 7919 % 100003, nullif(n % 50, 0)");
    await project.succeed([
      "extract",
      db.url,
      "--table",
      "t",
      "--out",
      "t.parquet",
      "--order",
      "--jobs",
      "4",
    ]);
    const csv = ["id,n", ...(await readParquet(project.path("t.parquet"))), ""].join("\n");
    expectRowsInOrder(csv, await db.rows("SELECT * FROM t ORDER BY id"));
  });
}

test("several tables and queries each reach their own file", async ({ project, newDatabase }) => {
  const db = await newDatabase("postgres");
  await makeLoans(db, 500);
  await db.run("CREATE TABLE closed (id int, why text)");
  const [loans, sql] = [await db.rows("SELECT * FROM loans"), "SELECT DISTINCT branch FROM loans"];
  const extract = (...args: string[]) => project.succeed(["extract", db.url, ...args]);
  project.write({ "paired/loans.csv": "older", "named/.keep": "", "folder/.keep": "" });

  await extract(
    "--sql",
    sql,
    "--table",
    "loans",
    "--out",
    "paired/branches.csv",
    "--out",
    "paired/loans.csv",
  );
  expectRows(project.read("paired/branches.csv"), await db.rows(sql));
  expectRows(project.read("paired/loans.csv"), loans);

  await extract("--table", "loans", "--table", "closed", "--out", "named/{name}.csv");
  expectRows(project.read("named/loans.csv"), loans);
  expect(project.read("named/closed.csv")).toBe("id,why\n");

  await extract("--table", "loans", "--table", "closed", "--out", "folder", "--format", "parquet");
  expect(entriesIn(project, "folder")).toEqual([".keep", "closed.parquet", "loans.parquet"]);
  expect(await readParquet(project.path("folder/closed.parquet"))).toEqual([]);
  expect((await readParquet(project.path("folder/loans.parquet"))).sort()).toEqual(loans.sort());
});

test("a source may be named in the model, with its password in the environment", async ({
  project,
  newDatabase,
  newProxy,
}) => {
  const db = await newDatabase("postgres");
  await makeLoans(db);
  const proxy = await newProxy(db);
  const url = proxy.url.replace(OWNER.password, "${BANK_PASSWORD}");
  project.write({ "daybook.yaml": `sources:\n  warehouse: {url: "${url}", jobs: 3}\n` });
  const args = ["extract", "warehouse", "--table", "loans"];
  const { stdout } = await project.succeed(args, { env: { BANK_PASSWORD: OWNER.password } });
  expectRows(stdout, await db.rows("SELECT * FROM loans"));
  expect(proxy.peak).toBe(3);
  expect(await project.run(args)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("BANK_PASSWORD"),
  });
});

test("a reader who closes the pipe ends the extract, quietly", async ({ project, newDatabase, newProxy }) => {
  const db = await newDatabase("postgres");
  await makeLoans(db, 200_000);
  const proxy = await newProxy(db);
  proxy.totalRate = 8e6;
  const { child, ended } = launch(project.folder, [
    "extract",
    proxy.url,
    "--table",
    "loans",
    "--out",
    "-",
    "--jobs",
    "2",
  ]);
  await once(child.stdout, "data");
  child.stdout.destroy();
  const { stdout, stderr } = await ended;
  expect(parseCsv(stdout.slice(0, stdout.indexOf("\n") + 1)).header).toEqual([
    "id",
    "branch",
    "balance",
    "note",
  ]);
  expect(stderr).not.toContain("error");
  expect(proxy.bytes).toBeLessThan(Number(await db.value("SELECT sum(length(note)) FROM loans")));
});

test("a wrong call says what is wrong, and writes nothing", async ({ project, newDatabase }) => {
  const db = await newDatabase("sqlite");
  await makeLoans(db, 10);
  const loans = [db.url, "--table", "loans"];
  const calls: [string[], RegExp][] = [
    [[], /SOURCE|source/],
    [[db.url], /--table/],
    [["oracle://127.0.0.1/bank", "--table", "loans"], /postgresql:/],
    [["warehouse", "--table", "loans"], /warehouse/],
    [[...loans, "--jobs", "0"], /--jobs/],
    [[...loans, "--jobs", "many"], /--jobs/],
    [[...loans, "--format", "xml"], /--format/],
    [[...loans, "--out", "a.xlsx"], /CSV and Parquet/],
    [[...loans, "--out", db.url.slice("sqlite:".length)], /is a SQLite database/],
    [[...loans, "--param", "day=1"], /:day/],
    [[...loans, "--param", "day"], /--param/],
    [[...loans, "--sql", "SELECT 1"], /--out/],
    [[...loans, "--sql", "SELECT 1", "--out", "a.csv"], /--out/],
    [[...loans, "--out", "a.csv", "--out", "b.csv"], /--out/],
    [[...loans, "--sql", "SELECT 1", "--out", "a.csv", "--out", "./a.csv"], /a\.csv/],
    [[...loans, "--split", "id", "--split", "branch"], /--split/],
  ];
  const before = entriesIn(project, ".");
  for (const [args, cause] of calls) {
    const outcome = await project.run(["extract", ...args]);
    expect
      .soft(outcome, args.join(" "))
      .toEqual({ code: 2, stdout: "", stderr: expect.stringMatching(cause) });
  }
  const missing = [
    [[db.url, "--sql", "@absent.sql"], "absent.sql"],
    [[...loans, "--out", "absent/a.csv"], "absent"],
    [["sqlite:absent.sqlite", "--table", "loans"], "absent.sqlite"],
  ] as const;
  for (const [args, name] of missing) {
    const { code, stderr } = await project.run(["extract", ...args]);
    expect
      .soft({ isFailure: code === 1 || code === 2, stderr })
      .toEqual({ isFailure: true, stderr: expect.stringContaining(name) });
  }
  expect(entriesIn(project, ".")).toEqual(before);
});
