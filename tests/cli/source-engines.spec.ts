/** What is particular to MariaDB and to SQLite. */
import { existsSync } from "node:fs";
import { expect, startMariadb, test } from "../support/databases.js";
import type { Database } from "../support/databases.js";
import type { Project } from "../support/index.js";
import { expectRows, makeTable } from "./extract-tables.js";

const ROWS = 2000;

/** Checks the rows of the table `t`, and gives the plan. */
async function readWhole(project: Project, db: Database, args: string[] = [], url = db.url) {
  const all = ["extract", url, "--table", "t", "--jobs", "3", ...args];
  expectRows((await project.succeed(all)).stdout, await db.rows("SELECT * FROM t"));
  const { stdout, stderr } = await project.succeed([...all, "--explain"]);
  return { isSplit: stdout.includes(" >= "), stdout, stderr };
}

test("mariadb: a zero date, for which IS NULL holds, is in one range only", async ({
  project,
  newDatabase,
}) => {
  const db = await newDatabase("mariadb");
  await makeTable(
    db,
    "t",
    "day date NOT NULL, KEY (day)",
    "IF(n % 100, '2020-01-01' + INTERVAL n DAY, '0000-00-00')",
    ROWS,
  );
  expect(await readWhole(project, db)).toMatchObject({ isSplit: true });
  expect(await readWhole(project, db, ["--no-snapshot"], db.odbcUrl)).toMatchObject({ isSplit: true });
});

test("mariadb: keys split only where they compare as they sort", async ({ project, newDatabase }) => {
  const db = await newDatabase("mariadb");
  const columns = "state enum('z','m','a','k'), big bigint unsigned, id uuid";
  await makeTable(db, "t", columns, "1 + n % 4, 18446744073709551615 - n, uuid()", ROWS);
  for (const [key, isSplit] of Object.entries({ state: false, big: true, id: true }))
    expect(await readWhole(project, db, ["--split", key])).toMatchObject({ isSplit });
});

test("mariadb: an invisible key splits a table, and stays out of its rows", async ({
  project,
  newDatabase,
}) => {
  const db = await newDatabase("mariadb");
  await makeTable(db, "t", "id int INVISIBLE AUTO_INCREMENT PRIMARY KEY, n int", "-n", ROWS);
  expect((await readWhole(project, db)).stdout).toContain("id >= ");
});

test("mariadb: an expression of bits gives the same bits", async ({ project, newDatabase }) => {
  const db = await newDatabase("mariadb");
  await db.run("CREATE TABLE t (b bit(8)); INSERT INTO t VALUES (5)");
  const { stdout } = await project.succeed(["extract", db.url, "--sql", "SELECT b, if(1, b, b) AS c FROM t"]);
  expect(stdout).toBe("b,c\n00000101,00000101\n");
});

test("mariadb: a table that has no snapshots is read in one statement", async ({ project, newDatabase }) => {
  const db = await newDatabase("mariadb");
  await makeTable(db, "kept", "id int PRIMARY KEY", "n", ROWS);
  await db.run("CREATE TABLE t (PRIMARY KEY (id)) ENGINE = MyISAM SELECT * FROM kept");
  expect(await readWhole(project, db)).toMatchObject({
    isSplit: false,
    stderr: expect.stringContaining("t is stored by MyISAM"),
  });
  expect(await readWhole(project, db, [], db.odbcUrl)).toMatchObject({ isSplit: false });
  expect(await readWhole(project, db, ["--no-snapshot"])).toMatchObject({ isSplit: true });
  expect(
    (await project.succeed(["extract", db.url, "--table", "kept", "--jobs", "3", "--explain"])).stderr,
  ).toBe("");
  await db.run("DROP TABLE t");
});

test("mariadb: the GRANT in the hint is what allows a shared snapshot", async ({ project, newDatabase }) => {
  const db = await newDatabase("mariadb");
  await makeTable(db, "t", "id int PRIMARY KEY", "n", ROWS);
  const reader = { user: `hinted_${db.name}`, password: "only-reads" };
  await db.run(`GRANT SELECT ON ${db.name}.* TO ${reader.user} IDENTIFIED BY '${reader.password}'`);
  for (const what of [
    ["--table", "t"],
    ["--sql", "SELECT * FROM t"],
  ]) {
    const explain = () =>
      project.succeed(["extract", db.reachedBy(reader).url, ...what, "--jobs", "2", "--explain"]);
    const refused = await explain();
    expect(refused.stdout).not.toContain(" >= ");
    await db.run(/GRANT [^;]*/.exec(refused.stderr)?.[0] ?? refused.stderr);
    expect(await explain()).toMatchObject({ stdout: expect.stringContaining(" >= "), stderr: "" });
  }
});

test("mariadb: a transaction that stays open is not waited for, and not half seen", async ({
  project,
  newDatabase,
}) => {
  const db = await newDatabase("mariadb");
  await makeTable(db, "t", "id int PRIMARY KEY, n int", "n, 0", ROWS);
  const expected = await db.rows("SELECT * FROM t");
  await db.session().run("BEGIN; UPDATE t SET n = 1 WHERE id = 1");
  const { stdout, stderr } = await project.succeed(["extract", db.url, "--table", "t", "--jobs", "3"]);
  expectRows(stdout, expected);
  expect(stderr).toContain("a long transaction");
});

test("sqlite: a table with no index splits by its rowid", async ({ project, newDatabase }) => {
  const db = await newDatabase("sqlite");
  await makeTable(db, "t", "n int", "-n", ROWS);
  expect((await readWhole(project, db)).stdout).toContain("rowid >= ");
});

test("sqlite: each row is in one range, whatever its key is stored as", async ({ project, newDatabase }) => {
  const db = await newDatabase("sqlite");
  const mixed = "CASE n % 4 WHEN 0 THEN n WHEN 1 THEN n + 0.5 WHEN 2 THEN 'x' || n END";
  const digits = "CASE n % 4 WHEN 0 THEN n WHEN 1 THEN '00' || n WHEN 2 THEN n || '.50' ELSE n || '.5' END";
  await makeTable(db, "t", "number int, code text, untyped", `${mixed}, ${digits}, ${mixed}`, ROWS);
  for (const [key, isSplit] of Object.entries({ number: true, code: true, untyped: false }))
    expect(await readWhole(project, db, ["--split", key])).toMatchObject({ isSplit });
});

test("sqlite: a parameter is a number beside an expression, and text beside text", async ({
  project,
  newDatabase,
}) => {
  const db = await newDatabase("sqlite");
  await db.run(
    "CREATE TABLE t (code text, n int); INSERT INTO t VALUES ('007', 9), ('7', 9), ('5', 9), ('5', 1)",
  );
  const sql = "SELECT code, n + 0 AS m FROM t WHERE n + 0 > :five AND code IN (:bond, :five) ORDER BY 1";
  for (const url of [db.url, db.odbcUrl]) {
    const { stdout } = await project.succeed([
      "extract",
      url,
      "--sql",
      sql,
      "--param",
      "five=5",
      "--param",
      "bond=007",
    ]);
    expect(stdout).toBe("code,m\n007,9\n5,9\n");
  }
});

test("sqlite: a path may be relative, and a wrong one makes no file", async ({ project, newDatabase }) => {
  const db = await newDatabase("sqlite");
  await db.run("CREATE TABLE t AS SELECT 1 AS n");
  expect((await project.succeed(["extract", "sqlite:source-1.sqlite", "--table", "t"])).stdout).toBe(
    "n\n1\n",
  );
  for (const url of ["sqlite:absent.db", "odbc:Driver={SQLite3};Database=absent.db"]) {
    expect(await project.run(["extract", url, "--table", "t"])).toMatchObject({ code: 1 });
    expect(existsSync(project.path("absent.db"))).toBe(false);
  }
});

test("mariadb: a query means the days of the server's zone, and its instants arrive in UTC", async ({
  project,
}) => {
  const server = await startMariadb({ settings: { default_time_zone: "+05:00" } });
  try {
    const db = await server.createDatabase();
    await db.run(`CREATE TABLE t (id int PRIMARY KEY, at timestamp(6) NULL);
      INSERT INTO t VALUES (1, '2026-12-20 01:00:00.25'), (2, '2026-12-19 23:00:00'), (3, '2026-12-20 09:00:00'), (4, NULL)`);
    const sql = "SELECT id, at, date(at) AS day FROM t WHERE at >= :from OR at IS NULL ORDER BY id DESC";
    const { stdout } = await project.succeed(["extract", db.url, "--sql", sql, "--param", "from=2026-12-20"]);
    expect(stdout).toBe(
      "id,at,day\n4,,\n3,2026-12-20 04:00:00+00,2026-12-20\n1,2026-12-19 20:00:00.250000+00,2026-12-20\n",
    );
    const table = await project.succeed(["extract", db.url, "--table", "t", "--order"]);
    expect(table.stdout).toContain("2,2026-12-19 18:00:00+00");
    await db.close();
  } finally {
    await server.stop();
  }
});
