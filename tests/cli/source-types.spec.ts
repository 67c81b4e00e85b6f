import { expect, OWNER, quoteName, test } from "../support/databases.js";
import type { Rows } from "../support/databases.js";
import { askDuckdb } from "../support/duckdb.js";
import { hasServer, joined, makeTable, parseCsv, WAYS } from "./extract-tables.js";
import { CASES } from "./source-values.js";

/** The one row of a file: each column's type and value. */
async function readParquetRow(path: string): Promise<Rows> {
  const sql = `SELECT [typeof(COLUMNS(*)), COLUMNS(*)::VARCHAR] FROM read_parquet('${path}')`;
  return (await askDuckdb("SET TimeZone = 'UTC'", sql))[0] as Rows;
}

/** Neither the locale nor the zone of the machine may matter. */
const env = { LC_ALL: "C", TZ: "Asia/Tokyo" };

for (const way of WAYS) {
  test(`${way.name}: each value arrives intact, or Parquet refuses it by name`, async ({
    project,
    newDatabase,
  }) => {
    const db = await newDatabase(way.engine);
    const cases = CASES[way.engine].map((each, i) => ({
      ...each,
      ...(way.url === "odbcUrl" && each.odbc),
      name: `c${i}`,
    }));
    await db.run(`${way.engine === "mariadb" ? "SET sql_mode = '', time_zone = '+05:30';" : ""}
      CREATE TABLE t (id int PRIMARY KEY, ${cases.map(({ name, type }) => `${name} ${type}`).join()});
      INSERT INTO t VALUES (1, ${cases.map(({ literal }) => literal).join()}), (2${", NULL".repeat(cases.length)})`);
    if (way.engine === "postgres") await db.run(`ALTER DATABASE ${db.name} SET timezone = 'America/Lima'`);
    const extract = (...args: string[]) =>
      project.run(["extract", db[way.url], "--jobs", "1", ...args], { env });
    const labelled = (some: typeof cases, cells: unknown[] = []) =>
      some.map(({ type }, i) => [type, cells[i]]);

    const { rows } = parseCsv((await extract("--table", "t", "--order")).stdout);
    expect(labelled(cases, rows[0]?.slice(1))).toEqual(cases.map(({ type, csv }) => [type, csv]));
    expect(rows[1]).toEqual(["2", ...cases.map(() => null)]);

    const toParquet = (names: string) =>
      extract("--sql", `SELECT ${names} FROM t WHERE id = 1`, "--out", "t.parquet");
    const kept = cases.filter(({ parquet }) => parquet);
    expect(await toParquet(kept.map(({ name }) => name).join())).toMatchObject({ code: 0 });
    expect(labelled(kept, await readParquetRow(project.path("t.parquet")))).toEqual(
      kept.map(({ type, parquet, held, csv }) => [type, [parquet, held ?? csv]]),
    );
    for (const { name, csv } of cases.filter(({ parquet }) => !parquet)) {
      const { code, stderr } = await toParquet(name);
      expect({ code, stderr }).toEqual({
        code: 1,
        stderr: expect.stringContaining(`column ${name}: "${csv}"`),
      });
    }
  });

  test(`${way.name}: long values are whole, whatever size the driver claims`, async ({
    project,
    newDatabase,
  }) => {
    const db = await newDatabase(way.engine);
    const [text, bytes] = {
      postgres: ["varchar", "bytea"],
      mariadb: ["longtext", "longblob"],
      sqlite: ["varchar(5)", "blob"],
    }[way.engine];
    const repeated = (piece: string, times: string) =>
      way.engine === "sqlite"
        ? `replace(hex(zeroblob(${times})), '00', '${piece}')`
        : `repeat('${piece}', (${times})${way.engine === "postgres" ? "::int" : ""})`;
    // Lengths around each buffer's size, in rows on both sides of a block's end, and one very long.
    const times = "CASE WHEN n = 1500 THEN 300000 ELSE n % 1100 END";
    const asBytes =
      way.engine === "mariadb" ? repeated("ab", times) : `CAST(${repeated("ab", times)} AS ${bytes})`;
    await makeTable(
      db,
      "t",
      `id int PRIMARY KEY, words ${text}, bytes ${bytes}`,
      `n, ${joined(db, "'é'", repeated("😀", times))}, ${asBytes}`,
      2100,
    );
    for (const column of ["words", "bytes"]) {
      const sql = `SELECT id, ${column} FROM t ORDER BY id`;
      const { stdout } = await project.succeed(["extract", db[way.url], "--sql", sql, "--jobs", "1"], {
        env,
      });
      const lines = stdout.split("\n").slice(1, -1);
      const wrong = lines.filter((line, i) => {
        const count = i + 1 === 1500 ? 300_000 : (i + 1) % 1100;
        return (
          line !== `${i + 1},${column === "words" ? `é${"😀".repeat(count)}` : `\\x${"6162".repeat(count)}`}`
        );
      });
      expect([lines.length, wrong.slice(0, 3).map((line) => line.slice(0, 20))]).toEqual([2100, []]);
    }
  });

  test(`${way.name}: tables and columns may have any name`, async ({ project, newDatabase }) => {
    const db = await newDatabase(way.engine);
    const [table, key, other] = ['Lån\'s "book".`v2`', 'select "é" `?`', "a\\b; :c --"];
    await makeTable(
      db,
      quoteName(db, table),
      `${quoteName(db, key)} int PRIMARY KEY, ${quoteName(db, other)} int`,
      "n, -n",
      1000,
    );
    const args = [
      "extract",
      db[way.url],
      "--table",
      quoteName(db, table),
      "--jobs",
      "2",
      "--no-snapshot",
      "--order",
    ];
    expect((await project.succeed([...args, "--explain"], { env })).stdout).toContain(`${key} >= `);
    expect(parseCsv((await project.succeed(args, { env })).stdout)).toEqual({
      header: [key, other],
      rows: Array.from({ length: 1000 }, (_, i) => [`${i + 1}`, `${-i - 1}`]),
    });
  });

  test(`${way.name}: a parameter comes back as it went in`, async ({ project, newDatabase }) => {
    const db = await newDatabase(way.engine);
    const texts = ["'", "\\", "\\'; --", '"`?', "007", "1.50", "é😀", "%_", "x".repeat(5000)];
    const sql = `SELECT ${texts.map((_, i) => `${joined(db, "'<'", way.engine === "postgres" ? `CAST(:p${i} AS text)` : `:p${i}`)} AS c${i}`).join()}`;
    const parameters = texts.flatMap((text, i) => ["--param", `p${i}=${text}`]);
    const { stdout } = await project.succeed(["extract", db[way.url], "--sql", sql, ...parameters], { env });
    expect(parseCsv(stdout).rows).toEqual([texts.map((text) => `<${text}`)]);
  });
}

test("a PostgreSQL database in latin1 is read as UTF-8, by each driver", async ({ project, newDatabase }) => {
  const db = await newDatabase("postgres", "TEMPLATE template0 ENCODING 'LATIN1' LOCALE 'C'");
  await db.run("CREATE TABLE t AS SELECT 'Ærø' AS \"ø\"");
  for (const url of [db.url, db.odbcUrl, db.odbcUrl.replace("Unicode", "ANSI")]) {
    const args = ["extract", url, "--sql", 'SELECT * FROM t WHERE "ø" = :name', "--param", "name=Ærø"];
    expect((await project.succeed(args, { env })).stdout).toBe("ø\nÆrø\n");
  }
});

for (const way of WAYS.filter((each) => each.url === "odbcUrl" && hasServer(each))) {
  test(`${way.name}: a DSN reads as its connection string does`, async ({ project, newDatabase }) => {
    const db = await newDatabase(way.engine);
    await db.run("CREATE TABLE t (name varchar(9), day date); INSERT INTO t VALUES ('é😀', '2026-12-30')");
    const settings = db.odbcUrl
      .slice("odbc:".length)
      .replace(/[{}]/g, "")
      .replace("PWD", "Password")
      .split(";");
    project.write({
      "odbc.ini": ["[book]", ...settings, `Username=${OWNER.user}`, "Servername=127.0.0.1", ""].join("\n"),
    });
    const options = { env: { ODBCINI: project.path("odbc.ini") } };
    const { stdout } = await project.succeed(["extract", "odbc:DSN=book", "--table", "t"], options);
    expect(stdout).toBe("name,day\né😀,2026-12-30\n");
  });
}
