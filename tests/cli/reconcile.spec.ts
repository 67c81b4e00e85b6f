import type { Database, Engine } from "../support/databases.js";
import type { Cell, Project } from "../support/index.js";
import { expect, sorted, test } from "./replicas.js";

interface Counts {
  rows: number;
  missing: number;
  extra: number;
  changed: number;
  repaired: number;
}

/** `lines` have the difference, the key, the column and both values. */
async function reconcile(project: Project, ...args: string[]) {
  const { code, stdout, stderr } = await project.run(["reconcile", ...args, "--format", "json"]);
  expect(stderr).not.toContain("error:");
  const { rows, tables } = JSON.parse(stdout) as { rows: Cell[][]; tables: Counts[] };
  const lines = rows.map((row) => (row[3] === null ? [row[1], row[2]] : row.slice(1, 6)));
  return { code, stderr, lines, tables, copies: rows.map((row) => row[6]) };
}

/** The numbers from 1, as `i`. */
function series(engine: Engine, count: number): string {
  const last = String(count);
  if (engine === "postgres") return `generate_series(1, ${last}) i`;
  if (engine === "mariadb") return `(SELECT seq AS i FROM seq_1_to_${last}) s`;
  return `(WITH RECURSIVE s (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s WHERE i < ${last}) SELECT i FROM s)`;
}

/** The same values in each product's own types and spellings. `wide` has more decimals and another zone. */
async function fillBook(database: Database, rows: number, wide = false): Promise<void> {
  const { engine } = database;
  const instant = { postgres: "timestamptz", mariadb: "timestamp(6) NULL", sqlite: "timestamp" }[engine];
  const at = {
    postgres: wide ? "'2026-12-30 13:45:00.25+05:30'" : "'2026-12-30 08:15:00.25+00'",
    mariadb: "'2026-12-30 08:15:00.250000'",
    sqlite: "'2026-12-30T08:15:00.250Z'",
  }[engine];
  const bytes = engine === "postgres" ? ["bytea", String.raw`'\x00ff'`] : ["blob", "x'00ff'"];
  const code = engine === "mariadb" ? "concat('Ké', i)" : "'Ké' || i";
  await database.run(`${engine === "mariadb" ? "SET time_zone = '+00:00';" : ""}
    CREATE TABLE book (code varchar(20), id bigint, a varchar(9), b text, amount decimal(14, ${wide ? "4" : "2"}),
      fee decimal(14, 2), rate double precision, ok boolean, day date, at ${instant}, raw ${bytes[0] ?? ""},
      big bigint, PRIMARY KEY (code, id));
    INSERT INTO book SELECT ${code}, i, 'a', 'bc', i * 1.5, 1, 0.1, true, '2026-12-30', ${at}, ${bytes[1] ?? ""}, 1
      FROM ${series(engine, rows)};
    UPDATE book SET a = NULL, rate = NULL, at = NULL WHERE id = 2; UPDATE book SET fee = 10000 WHERE id = 11`);
}

const FAULTS = `
  DELETE FROM book WHERE id = 1;
  UPDATE book SET a = '' WHERE id = 2;
  UPDATE book SET a = 'ab', b = 'c' WHERE id = 3;
  UPDATE book SET amount = 7.5 WHERE id = 4; UPDATE book SET amount = 6 WHERE id = 5;
  UPDATE book SET amount = -amount WHERE id = 6;
  UPDATE book SET rate = 0.10000000000000002 WHERE id = 7;
  UPDATE book SET big = 4294967296 WHERE id = 8;
  UPDATE book SET b = 'BC' WHERE id = 9;
  UPDATE book SET fee = 10000 WHERE id = 10; UPDATE book SET fee = 1 WHERE id = 11;
  UPDATE book SET day = '2026-12-31', ok = false WHERE id = 12;
  UPDATE book SET code = 'ké13' WHERE id = 13`;

const changed = (id: number, column: string) => ["changed", `code=Ké${String(id)}, id=${String(id)}`, column];
const NAMED = [
  ["missing", "code=Ké1, id=1"],
  ...[changed(2, "a"), changed(3, "a"), changed(3, "b"), changed(4, "amount"), changed(5, "amount")],
  ...[changed(6, "amount"), changed(7, "rate"), changed(8, "big"), changed(9, "b"), changed(10, "fee")],
  ...[changed(11, "fee"), changed(12, "ok"), changed(12, "day")],
  ["missing", "code=Ké13, id=13"],
  ["extra", "code=ké13, id=13"],
];

const PAIRS: [Engine, Engine, "url" | "odbcUrl"][] = [
  ["postgres", "postgres", "url"],
  ["postgres", "mariadb", "url"],
  ["mariadb", "sqlite", "url"],
  ["sqlite", "postgres", "url"],
  ["mariadb", "postgres", "odbcUrl"],
  ["sqlite", "sqlite", "odbcUrl"],
];

for (const [from, to, way] of PAIRS) {
  const title = `${from} against ${to}${way === "url" ? "" : ", through ODBC"}`;
  test(`${title}: spellings do not differ, faults that would cancel do, and a repair mends them`, async ({
    project,
    newDatabase,
    newProxy,
  }) => {
    const [source, target] = await Promise.all([newDatabase(from), newDatabase(to)]);
    await Promise.all([fillBook(source, 5000), fillBook(target, 5000, from === to && to === "postgres")]);
    const proxy =
      to === "sqlite" ? (from === "sqlite" ? undefined : await newProxy(source)) : await newProxy(target);
    const args =
      to === "sqlite"
        ? [(proxy ?? source)[way], "book", target[way], "book"]
        : [source[way], "book", (proxy ?? target)[way], "book"];

    expect(await reconcile(project, ...args)).toMatchObject({ code: 0, lines: [], tables: [{ rows: 5000 }] });
    // The rows would take 500 kB: so both sides came to the same hashes.
    expect(proxy?.bytes ?? 0).toBeLessThan(150_000);

    const before = await source.rows("SELECT * FROM book WHERE id < 20");
    await target.run(FAULTS);
    const { code, lines, tables } = await reconcile(project, ...args, "--repair");
    expect(lines.map((line) => line.slice(0, 3))).toEqual(NAMED);
    expect(lines[1]?.slice(3)).toEqual([null, ""]);
    expect(lines[7]?.slice(3)).toEqual(["0.1", "0.10000000000000002"]);
    expect({ code, tables }).toMatchObject({
      code: 0,
      tables: [{ missing: 2, extra: 1, changed: 11, repaired: 14 }],
    });
    const plain = "SELECT code, id, a, b, big, day FROM book WHERE id < 20";
    expect(sorted(await target.rows(plain))).toEqual(sorted(await source.rows(plain)));
    expect(await source.rows("SELECT * FROM book WHERE id < 20")).toEqual(before);
  });
}

test("PostgreSQL's own hashes miss no change of one cell", async ({ project, newDatabase }) => {
  const changes = [
    ["numeric(9,2)", "1", "-1"],
    ["numeric(9,2)", "0", "NaN"],
    ["numeric", "Infinity", "NaN"],
    ["bigint", "1", "4294967296"],
    ["float8", "0", "5e-324"],
    ["date", "infinity", "-infinity"],
    ["timestamp", "2000-01-01 00:00:00.000001", "2000-01-01 01:11:34.967296"],
    ["timestamptz", "2000-01-01 00:00:00.000001+00", "2000-01-01 01:11:34.967296+00"],
    ["json", "{}", "{ }"],
    ["text[]", "{a,b}", '{"a,b"}'],
  ] as const;
  const database = await newDatabase("postgres");
  const columns = changes.map(([type, usual], at) => `c${String(at)} ${type} DEFAULT '${usual}'`);
  await database.run(`CREATE TABLE a (id int PRIMARY KEY, ${columns.join(", ")});
    INSERT INTO a (id) SELECT generate_series(0, 9); CREATE TABLE b AS TABLE a;
    ${changes.map(([, , other], at) => `UPDATE b SET c${String(at)} = '${other}' WHERE id = ${String(at)}`).join(";")}`);
  const { lines } = await reconcile(project, database.url, "a", database.url, "b");
  expect(lines.map((line) => line[2])).toEqual(changes.map((_, at) => `c${String(at)}`));
});

test("unlike types hold equal values", async ({ project, newDatabase }) => {
  const [source, target] = await Promise.all([newDatabase("postgres"), newDatabase("mariadb")]);
  await source.run(`CREATE TABLE t (id numeric PRIMARY KEY, a char(5), b real, c real, d float8, e date, f time, g timestamptz, h boolean, i text);
    INSERT INTO t VALUES (1.0, 'ab', 0.1, 0.1, 1e20, '2026-12-30', '08:15:00.25', '2026-12-30 08:15+00', true, '007')`);
  await target.run(`CREATE TABLE t (ID int PRIMARY KEY, a varchar(5), b float, c double, d decimal(30, 2), e datetime, f time(6), g text, h bit(1), i int);
    INSERT INTO t VALUES (1, 'ab', 0.1, 0.1, 1e20, '2026-12-30', '08:15:00.25', '2026-12-30T10:15:00+02:00', 1, 7)`);
  const { lines } = await reconcile(project, source.url, "t", target.url, "t");
  expect(lines).toEqual([["changed", "id=1.0", "i", "007", "7"]]);
});

test("text keys that the two sides order differently, and few bytes", async ({
  project,
  newDatabase,
  newProxy,
}) => {
  const [source, target] = await Promise.all([newDatabase("postgres"), newDatabase("postgres")]);
  const fill = (database: Database, collation: string) =>
    database.run(`CREATE TABLE t (k text COLLATE "${collation}" PRIMARY KEY, v text);
      INSERT INTO t SELECT substr('aB_éZ', i % 5 + 1, 1) || i, repeat('x', 400) FROM ${series("postgres", 40_000)}; ANALYZE t`);
  await Promise.all([fill(source, "C"), fill(target, "en-x-icu")]);
  await target.run("DELETE FROM t WHERE k = 'B1'; UPDATE t SET v = 'y' WHERE k = 'é3'");
  const proxy = await newProxy(target);
  for (const where of [[], ["--where", "v <> ''"]]) {
    proxy.reset();
    const { lines, tables } = await reconcile(
      project,
      source.url,
      "t",
      proxy.url,
      "t",
      "--jobs",
      "2",
      ...where,
    );
    expect(lines.map((line) => line.slice(0, 2))).toEqual([
      ["missing", "k=B1"],
      ["changed", "k=é3"],
    ]);
    expect(tables).toMatchObject([{ rows: 40_000 }]);
    expect(proxy.bytes).toBeLessThan((40_000 * 400) / 100);
  }
});

for (const engine of ["postgres", "mariadb", "sqlite"] as const)
  test(`${engine}: no key, repeated and NULL keys, a column on one side, and --where`, async ({
    project,
    newDatabase,
  }) => {
    const database = await newDatabase(engine);
    await database.run(`CREATE TABLE a (k int, v varchar(5), day date); CREATE TABLE b (k int, v varchar(5), day date);
      INSERT INTO a VALUES (1, 'x', '2026-12-30'), (1, 'x', '2026-12-30'), (1, 'x', '2026-12-30'), (NULL, 'n', '2026-12-29'), (2, 'p', '2026-12-29'), (2, 'q', '2026-12-29');
      INSERT INTO b VALUES (1, 'x', '2026-12-30'), (NULL, 'm', '2026-12-29'), (2, 'q', '2026-12-29'), (2, 'p', '2026-12-29');
      CREATE TABLE c AS SELECT k, v, 1 AS more FROM a`);
    const run = (table: string, ...more: string[]) =>
      reconcile(project, database.url, "a", database.url, table, ...more);

    for (const where of ["day=2026-12-30", "day > '2026-12-29'"])
      expect(await run("b", "--where", where)).toMatchObject({
        code: 1,
        lines: [["missing", "k=1, v=x, day=2026-12-30"]],
        copies: [2],
        tables: [{ rows: 3, missing: 2 }],
      });
    expect((await run("b", "--key", "k")).lines).toEqual([
      ["missing", "k=1"],
      ["changed", "k=NULL", "v", "n", "m"],
    ]);
    expect(await run("b", "--where", "v=p", "--where", "v=q")).toMatchObject({
      code: 0,
      tables: [{ rows: 2 }],
    });
    expect(await run("c")).toMatchObject({
      code: 1,
      lines: [
        ["missing column", null, "day", null, null],
        ["extra column", null, "more", null, null],
      ],
    });
    expect((await run("c", "--skip", "day,more")).code).toBe(0);

    expect((await run("b", "--repair")).code).toBe(0);
    expect(sorted(await database.rows("SELECT * FROM b"))).toEqual(
      sorted(await database.rows("SELECT * FROM a")),
    );
    const refused = await project.run(["reconcile", database.url, "a", database.odbcUrl, "a", "--repair"]);
    expect(refused).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("are the same table") as string,
    });
  });

test("a table that is wholly different or empty gives true counts and a short list", async ({
  project,
  newDatabase,
}) => {
  const database = await newDatabase("sqlite");
  // Together the rows pass what is sorted in memory.
  await database.run(`CREATE TABLE a (id integer PRIMARY KEY, v text, w text); CREATE TABLE b (id integer PRIMARY KEY, v text, w text);
    INSERT INTO a SELECT i, 'a', printf('%1000d', i) FROM ${series("sqlite", 20_000)}`);
  const run = (...more: string[]) => reconcile(project, database.url, "a", database.url, "b", ...more);
  const empty = await run();
  expect(empty).toMatchObject({ code: 1, tables: [{ rows: 20_000, missing: 20_000 }] });
  expect(empty.lines).toHaveLength(1000);
  await database.run(
    "INSERT INTO b SELECT id, 'b', w FROM a WHERE id > 5; INSERT INTO b VALUES (0, 'b', '')",
  );
  const other = await run("--limit", "3");
  expect(other.tables).toMatchObject([{ missing: 5, extra: 1, changed: 19_995 }]);
  expect(other.stderr).toContain("not listed: 19998");
});

test("a repair of one day keeps a row that only has the wrong day", async ({ project, newDatabase }) => {
  const database = await newDatabase("postgres");
  await database.run(`CREATE TABLE a (id int PRIMARY KEY, at timestamptz, v int); CREATE TABLE b (LIKE a INCLUDING ALL);
    INSERT INTO a VALUES (1, '2026-12-29 23:59+00', 1), (2, '2026-12-28', 2); INSERT INTO b VALUES (1, '2026-12-30 23:59+00', 1)`);
  const args = [database.url, "a", database.url, "b", "--where", "at=2026-12-30", "--repair"];
  expect(await reconcile(project, ...args)).toMatchObject({ code: 0, lines: [["extra", "id=1"]] });
  expect(await database.rows("SELECT * FROM b")).toEqual(await database.rows("SELECT * FROM a WHERE id = 1"));
});

test("wrong calls are refused", async ({ project, newDatabase }) => {
  const { url, ...database } = await newDatabase("sqlite");
  await database.run("CREATE TABLE a (id int, day date)");
  const calls: [string[], string][] = [
    [[url, "a"], "SOURCE TABLE SOURCE TABLE"],
    [[url, "a", url, "nothing"], "nothing"],
    [[url, "a", url, "a", "--key", "ib"], "id"],
    [[url, "a", url, "a", "--where", "day=30.12.2026"], "no value for the column day"],
    [[url, "a", url, "a", "--where", "day is is"], "syntax"],
  ];
  for (const [args, words] of calls) {
    const { code, stderr } = await project.run(["reconcile", ...args]);
    expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining(words) as string });
  }
});

test("under writes a replica shows its faults and no others, and is repaired", async ({
  project,
  newDatabase,
  newReplica,
}) => {
  const [source, target] = await Promise.all([newDatabase("postgres"), newDatabase("postgres")]);
  await source.run(`CREATE TABLE t (id int PRIMARY KEY, n int, notes text); CREATE TABLE bag (n int);
    ALTER TABLE bag REPLICA IDENTITY FULL;
    INSERT INTO t SELECT i, 0, 'private' FROM ${series("postgres", 100)}; INSERT INTO bag VALUES (-1), (-1)`);
  const replica = newReplica(source, target);
  replica.model("{t: {as: staging.copy, skip: [notes]}, bag: {as: bag}}");
  await replica.catchUp();
  await target.run(`UPDATE staging.copy SET n = 77123 WHERE id = 50; DELETE FROM staging.copy WHERE id = 51;
    DELETE FROM bag; INSERT INTO bag VALUES (-1)`);
  expect((await reconcile(project, "core", "--table", "t")).stderr).toContain(
    "nothing runs the replica core",
  );

  replica.start();
  await source.run("CREATE TABLE halt ()");
  const writing = source.run(`DO $$ BEGIN FOR i IN 1..30000 LOOP
      UPDATE t SET n = n + 1 WHERE id <= 5; INSERT INTO bag VALUES (i % 7); COMMIT;
      EXIT WHEN EXISTS (TABLE halt); PERFORM pg_sleep(0.002);
    END LOOP; END $$`);
  await expect.poll(() => target.value("SELECT count(*) > 5 FROM bag")).toBe("t");
  const outcome = await reconcile(project, "core", "--repair").finally(() =>
    source.run("INSERT INTO halt DEFAULT VALUES"),
  );
  await writing;
  expect(outcome.lines.sort()).toEqual([
    ["changed", "id=50", "n", "0", "77123"],
    ["missing", "id=51"],
    ["missing", "n=-1"],
  ]);
  expect(outcome.code).toBe(0);
  await replica.becomesEqual("t", { as: "staging.copy", columns: "id, n" });
  await replica.becomesEqual("bag");

  const { stdout } = await project.succeed(["log", "core"]);
  expect(stdout).toMatch(/different .*100 rows: 1 missing, 1 changed\n/);
  expect(stdout).toMatch(/repaired .*1 missing, 1 changed, 2 repaired/);
  expect(stdout).not.toContain("77123");
});

test("changes that wait for a replica do not count twice after a repair", async ({
  project,
  newDatabase,
  newReplica,
}) => {
  const [source, target] = await Promise.all([newDatabase("postgres"), newDatabase("sqlite")]);
  await source.run(
    "CREATE TABLE bag (n int); ALTER TABLE bag REPLICA IDENTITY FULL; INSERT INTO bag VALUES (1)",
  );
  const replica = newReplica(source, target);
  replica.model("{bag: {as: bag}}");
  await replica.catchUp();
  await source.run("INSERT INTO bag VALUES (1), (2)");
  expect((await reconcile(project, "core", "--repair")).code).toBe(0);
  await replica.expectEqual("bag");
  await replica.catchUp();
  await replica.expectEqual("bag");
});

test("the mart's copy is compared and repaired", async ({ project, newDatabase, newReplica }) => {
  const source = await newDatabase("postgres");
  await fillBook(source, 20);
  const replica = newReplica(source, source);
  project.write({
    "daybook.yaml": `sources: {src: "${source.url}"}\nreplicas: {core: {from: src, to: mart, tables: {book: {}}}}\n`,
  });
  await replica.catchUp();
  expect(await reconcile(project, "core")).toMatchObject({ code: 0, tables: [{ rows: 20 }] });
  await source.run("UPDATE book SET at = at + interval '1 microsecond' WHERE id = 3");
  const { code, lines } = await reconcile(project, "core", "--repair");
  expect({ code, lines }).toEqual({
    code: 0,
    lines: [
      [...changed(3, "at"), "2026-12-30 08:15:00.250001+00", expect.stringContaining("08:15:00.250000")],
    ],
  });
});
