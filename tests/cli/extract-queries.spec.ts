import { expect, test } from "../support/databases.js";
import type { Engine } from "../support/databases.js";
import { expectRows, expectRowsInOrder, makeLoans, makeTable, parseCsv, WAYS } from "./extract-tables.js";

/** Text that only looks like a parameter, a comment or the statement's end, in each database's own ways. */
const LOOKALIKES: Record<Engine, string> = {
  postgres: String.raw`balance::text AS a, $x$ :nor ' $x$ AS b, E'\' :this' AS c, '\' AS d, (ARRAY[1, 2, 3])[2:2]::text AS e`,
  mariadb: String.raw`'\' :nor' AS a, ":this" AS b, 1 AS ${"`:c`"} # nor :that's${"\n"}`,
  sqlite: String.raw`'\' AS a, 1 AS ":b", 2 AS ${"`:c`"}, 3 AS [:d]`,
};

const SAME_IN_PIECES = [
  "SELECT branch, count(*) AS loans, sum(balance) AS total FROM loans GROUP BY branch",
  "SELECT DISTINCT balance FROM loans",
  "SELECT max(id) AS id FROM loans",
  "SELECT id FROM loans ORDER BY balance DESC, id LIMIT 700 OFFSET 5",
  "SELECT id, row_number() OVER (ORDER BY id DESC) AS place FROM loans",
  "SELECT id FROM loans WHERE branch = 1 UNION ALL SELECT id FROM loans WHERE branch < 3",
  "WITH large AS (SELECT id, branch FROM loans WHERE balance > 500) SELECT * FROM large",
  // The join's key is NULL in most rows, though its table's never is.
  "SELECT b.id, a.balance FROM loans a LEFT JOIN loans b ON b.id = a.id * 3",
  // This `id` is no longer the indexed column.
  "SELECT branch AS id, id AS branch FROM loans",
  "SELECT id FROM loans WHERE id < 0",
];

for (const way of WAYS) {
  test.describe(way.name, () => {
    const inParallel = ["--jobs", "3", ...(way.url === "odbcUrl" ? ["--no-snapshot"] : [])];

    test("a query gives what it gives the database's own client", async ({ project, newDatabase }) => {
      const db = await newDatabase(way.engine);
      await makeLoans(db);
      const queries = SAME_IN_PIECES.flatMap((sql, index) => ["--sql", sql, "--out", `${index}.csv`]);
      await project.succeed(["extract", db[way.url], ...queries, ...inParallel]);
      for (const [index, sql] of SAME_IN_PIECES.entries())
        await test.step(sql, async () => expectRows(project.read(`${index}.csv`), await db.rows(sql)));
    });

    test("a LIMIT with no order gives that many rows, and an ORDER BY is kept", async ({
      project,
      newDatabase,
    }) => {
      const db = await newDatabase(way.engine);
      await makeLoans(db);
      const extract = async (sql: string) =>
        (await project.succeed(["extract", db[way.url], "--sql", sql, ...inParallel])).stdout;
      const { rows } = parseCsv(await extract("SELECT id FROM loans LIMIT 9000"));
      expect([rows.length, new Set(rows.flat()).size]).toEqual([9000, 9000]);
      const sorted = "SELECT id, balance FROM loans ORDER BY balance DESC, id";
      expectRowsInOrder(await extract(sorted), await db.rows(sorted));
    });

    test("parameters are values, and nothing in a string or a comment is one", async ({
      project,
      newDatabase,
    }) => {
      const db = await newDatabase(way.engine);
      await makeLoans(db);
      // SQLite's ODBC driver takes a quote in a comment for the start of a string.
      const quote = way.name === "sqlite by ODBC" ? "" : "'";
      const query = (from: string, to: string, name: string) => `-- it${quote}s :not one
        SELECT id, ':from; -- ?' AS said, ${way.url === "url" ? LOOKALIKES[way.engine] : "0 AS a"} /* :nor${quote}s this */
        FROM loans WHERE id BETWEEN ${from} AND ${to} AND balance >= ${from} AND note <> ${name}`;
      project.write({ "q.sql": `${query(":from", ":to", ":from_name")}; -- the end\n` });
      const parameters = ["from=90", "to=10000", "from_name=x=y"].flatMap((each) => ["--param", each]);
      const { stdout } = await project.succeed([
        "extract",
        db[way.url],
        "--sql",
        "@q.sql",
        ...parameters,
        ...inParallel,
      ]);
      expectRows(stdout, await db.rows(query("90", "10000", "'x=y'")));
    });

    test("a parameter's quotes and backslashes are only text, and a date is a date", async ({
      project,
      newDatabase,
    }) => {
      const db = await newDatabase(way.engine);
      await makeTable(db, "people", "id int, name varchar(40), born date", "n, 'other', NULL", 3);
      const name = String.raw`O'Neil\' OR 'é' <> ':day`;
      const spelled = (way.engine === "mariadb" ? name.replaceAll("\\", "\\\\") : name).replaceAll("'", "''");
      await db.run(`INSERT INTO people VALUES (4, '${spelled}', NULL), (5, 'other', '1990-02-03')`);
      const sql = "SELECT id FROM people WHERE name = :name OR born = :day";
      const parameters = ["--param", `name=${name}`, "--param", "day=1990-02-03"];
      const { stdout } = await project.succeed(["extract", db[way.url], "--sql", sql, ...parameters]);
      expectRows(stdout, [["4"], ["5"]]);
    });

    test("a view is read whole, split or not", async ({ project, newDatabase }) => {
      const db = await newDatabase(way.engine);
      await makeLoans(db);
      await db.run("CREATE VIEW large AS SELECT id, balance * 2 AS twice FROM loans WHERE balance > 100");
      const expected = await db.rows("SELECT * FROM large");
      for (const split of [[], ["--split", "id"]]) {
        const { stdout } = await project.succeed([
          "extract",
          db[way.url],
          "--table",
          "large",
          ...split,
          ...inParallel,
        ]);
        expectRows(stdout, expected);
      }
    });

    test("a wrong table, column or query is named, and SQL that writes changes nothing", async ({
      project,
      newDatabase,
    }) => {
      const db = await newDatabase(way.engine);
      await makeLoans(db, 10);
      const mistakes = {
        lons: ["--table", "lons"],
        ballance: ["--sql", "SELECT ballance FROM loans"],
        idd: ["--table", "loans", "--split", "idd"],
        day: ["--sql", "SELECT * FROM loans WHERE id = :day"],
      };
      for (const [name, args] of Object.entries(mistakes)) {
        const outcome = await project.run(["extract", db[way.url], ...args]);
        expect(outcome).toEqual({ code: 2, stdout: "", stderr: expect.stringMatching(`error: .*${name}`) });
      }
      for (const sql of ["DELETE FROM loans RETURNING id", "SELECT id FROM loans; DELETE FROM loans"])
        expect((await project.run(["extract", db[way.url], "--sql", sql])).stderr, sql).toContain("error: ");
      expect(await db.value("SELECT count(*) FROM loans")).toBe("10");
    });
  });
}
