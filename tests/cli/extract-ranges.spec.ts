import { expect, test } from "../support/databases.js";
import type { Database, Engine } from "../support/databases.js";
import type { Project } from "../support/index.js";
import type { Way } from "./extract-tables.js";
import {
  expectRows,
  expectRowsInOrder,
  joined,
  makeLoans,
  makeTable,
  MANY,
  OWN_DRIVERS,
  WAYS,
} from "./extract-tables.js";

const JOBS = 4;

/** Keys that these drivers do not describe well enough to split by. */
const READ_WHOLE = ["mariadb by ODBC: UUIDs", "sqlite by ODBC: dates"];

/** Unless told, SQLite's own driver prefers the rowid. */
const splitOn = (way: Way, key: string) => (way.name === "sqlite" ? ["--split", key] : []);

/** What --explain prints for one relation. */
async function explain(project: Project, args: string[]) {
  const { stdout, stderr } = await project.succeed(["extract", ...args, "--explain"]);
  const [heading = "", ...lines] = stdout.trimEnd().split("\n");
  return { heading, ranges: lines.map((line) => line.trim()), stderr };
}

/** The database's own client counts the rows of `t` in each range. */
async function expectEven(db: Database, ranges: string[]): Promise<void> {
  const rows = await db.rows(ranges.map((range) => `SELECT count(*) FROM t WHERE ${range}`).join(";\n"));
  const counts = rows.map(Number);
  expect(counts.reduce((sum, count) => sum + count)).toBe(MANY);
  expect(counts.length).toBeGreaterThanOrEqual(JOBS);
  expect(Math.max(...counts), `the rows of each range: ${counts.join(", ")}`).toBeLessThan(MANY / JOBS);
}

interface Key {
  name: string;
  columns: string;
  /** Of `n`. */
  cells: string;
  key: string;
}

function keysOf(db: Database): Key[] {
  const own = <Text>(choices: Record<Engine, Text>) => choices[db.engine];
  const word =
    "CASE n % 6 WHEN 0 THEN 'a' WHEN 1 THEN 'B' WHEN 2 THEN 'é' WHEN 3 THEN 'Z''' WHEN 4 THEN ' A' ELSE '_' END";
  const day = own({
    postgres: "DATE '2020-01-01' + (n % 900)::int",
    mariadb: "DATE '2020-01-01' + INTERVAL n % 900 DAY",
    sqlite: "date('2020-01-01', (n % 900) || ' days')",
  });
  const single = (name: string, type: string, cell: string) => ({
    name,
    columns: `k ${type}`,
    cells: cell,
    key: "k",
  });
  return [
    single(
      "nine tenths in a hundredth of the range",
      "bigint NOT NULL",
      "CASE WHEN n <= 10800 THEN n ELSE 10800 + (n - 10800) * 891 END",
    ),
    single(
      "gaps, out to both ends of 64 bits",
      "bigint NOT NULL",
      "CASE n WHEN 1 THEN -9223372036854775807 - 1 WHEN 2 THEN 9223372036854775807 ELSE n + (n % 3 - 1) * 1000000000000 END",
    ),
    single("NULL in one row of twenty", "int", "CASE WHEN n % 20 > 0 THEN n END"),
    single(
      "text, in an order other than that of its bytes",
      own({
        postgres: 'varchar(20) COLLATE "en-x-icu"',
        mariadb: "varchar(20) COLLATE utf8mb4_unicode_ci",
        sqlite: "text COLLATE NOCASE",
      }),
      joined(db, word, "(n % 1000)"),
    ),
    single(
      "UUIDs",
      own({ postgres: "uuid", mariadb: "uuid", sqlite: "text" }),
      own({
        postgres: "md5(n::text)::uuid",
        mariadb: "concat(left(md5(n), 12), '4', mid(md5(n), 13, 3), '8', right(md5(n), 15))",
        sqlite: "lower(hex(sha3(n, 224)))",
      }),
    ),
    single("dates", "date", day),
    {
      name: "several columns, of which the first has two values",
      columns: "kind varchar(8) NOT NULL, number int NOT NULL",
      cells: "CASE WHEN n % 10 = 0 THEN 'card' ELSE 'loan' END, n",
      key: "kind, number",
    },
    {
      name: "several columns, each with NULLs",
      columns: "a int, b int, c int",
      cells:
        "CASE WHEN n % 23 > 0 THEN n % 3 END, CASE WHEN n % 13 > 0 THEN n % 4 END, CASE WHEN n % 11 > 0 THEN n END",
      key: "a, b, c",
    },
  ];
}

for (const way of WAYS) {
  test(`${way.name}: keys of every kind split evenly, and each row arrives once`, async ({
    project,
    newDatabase,
  }) => {
    const db = await newDatabase(way.engine);
    const source = [
      db[way.url],
      "--table",
      "t",
      "--jobs",
      String(JOBS),
      ...(way.url === "url" ? [] : ["--no-snapshot"]),
    ];
    for (const { name, columns, cells, key } of keysOf(db)) {
      await test.step(name, async () => {
        await makeTable(db, "t", `${columns}, n int`, `${cells}, n`);
        await db.run(`CREATE INDEX by_key ON t (${key})`);
        const args = [...source, ...splitOn(way, key)];
        const { heading, ranges, stderr } = await explain(project, args);
        const isSplit = !READ_WHOLE.includes(`${way.name}: ${name}`);
        expect(heading).toContain(isSplit ? `ranges of ${key}` : "1 range,");
        expect(stderr.includes("warning"), stderr).toBe(!isSplit);
        if (isSplit) await expectEven(db, ranges);
        expectRows((await project.succeed(["extract", ...args])).stdout, await db.rows("SELECT * FROM t"));
        await db.run("DROP TABLE t");
      });
    }
  });
}

for (const way of OWN_DRIVERS) {
  const jobs = ["--jobs", String(JOBS)];

  test(`${way.name}: --order follows the database's order of the key, NULLs included`, async ({
    project,
    newDatabase,
  }) => {
    const db = await newDatabase(way.engine);
    for (const { columns, cells, key } of keysOf(db).filter(({ name }) => name.includes("NULL"))) {
      await makeTable(db, "t", columns, cells);
      await db.run(`CREATE INDEX by_key ON t (${key})`);
      const { stdout } = await project.succeed([
        "extract",
        db.url,
        "--table",
        "t",
        "--order",
        ...splitOn(way, key),
        ...jobs,
      ]);
      expectRowsInOrder(stdout, await db.rows(`SELECT * FROM t ORDER BY ${key}; DROP TABLE t`));
    }
  });

  test(`${way.name}: a query splits on its table's index, within the rows that it asks for`, async ({
    project,
    newDatabase,
  }) => {
    const db = await newDatabase(way.engine);
    await makeTable(db, "book", "day int, id int, PRIMARY KEY (day, id)", "n % 2, n", 2 * MANY);
    await db.run("CREATE VIEW t AS SELECT day, id FROM book WHERE day = 1");
    const query = ["--sql", "SELECT day, id FROM book WHERE day = :day", "--param", "day=1"];
    const { ranges, stderr } = await explain(project, [db.url, ...query, ...jobs]);
    expect(stderr).toBe("");
    await expectEven(db, ranges);
  });

  test(`${way.name}: a split column with no index works, with a warning`, async ({
    project,
    newDatabase,
  }) => {
    const db = await newDatabase(way.engine);
    await makeLoans(db);
    const args = [db.url, "--table", "loans", "--split", "balance", ...jobs];
    const { heading, stderr } = await explain(project, args);
    expect(heading).toContain("balance");
    expect(stderr).toMatch(/warning: .*(balance.*index|index.*balance)/);
    expectRows((await project.succeed(["extract", ...args])).stdout, await db.rows("SELECT * FROM loans"));
  });
}

test("a PostgreSQL table with no index splits by its pages", async ({ project, newDatabase }) => {
  const db = await newDatabase("postgres");
  await makeTable(db, "t", "n int, note text", "n % 1000, 'alike'");
  const args = [db.url, "--table", "t", "--jobs", String(JOBS)];
  const { heading, ranges, stderr } = await explain(project, args);
  expect([heading, stderr]).toEqual([expect.stringContaining("of its pages"), ""]);
  await expectEven(db, ranges);
  expectRows((await project.succeed(["extract", ...args])).stdout, await db.rows("SELECT * FROM t"));
});

test("rows beyond PostgreSQL's statistics arrive, as do those of partitions", async ({
  project,
  newDatabase,
}) => {
  const db = await newDatabase("postgres");
  await db.run(`CREATE TABLE t (id int PRIMARY KEY) WITH (autovacuum_enabled = off);
    INSERT INTO t SELECT generate_series(1, 4000); ANALYZE t;
    INSERT INTO t SELECT generate_series(-999, 0) UNION ALL SELECT generate_series(5001, 6000);
    CREATE TABLE parts (id int) PARTITION BY RANGE (id);
    CREATE TABLE low PARTITION OF parts FOR VALUES FROM (MINVALUE) TO (100);
    CREATE TABLE high PARTITION OF parts DEFAULT;
    INSERT INTO parts SELECT * FROM t`);
  const expected = await db.rows("SELECT * FROM t");
  for (const table of ["t", "parts"])
    expectRows(
      (await project.succeed(["extract", db.url, "--table", table, "--jobs", "4"])).stdout,
      expected,
    );
});

test("--explain fetches no rows and writes no file", async ({ project, newDatabase, newProxy }) => {
  const db = await newDatabase("postgres");
  await makeLoans(db);
  const proxy = await newProxy(db);
  project.write({ "loans.csv": "earlier" });
  await explain(project, [proxy.url, "--table", "loans", "--out", "loans.csv"]);
  expect(proxy.bytes).toBeLessThan(Number(await db.value("SELECT sum(length(note)) / 5 FROM loans")));
  expect(project.read("loans.csv")).toBe("earlier");
});
