/** Logical decoding, from PostgreSQL to PostgreSQL. What a table should hold comes from psql on the source. */
import { startPostgres } from "../support/databases.js";
import type { Database } from "../support/databases.js";
import { expect, test as base, type Replica } from "./replicas.js";

const SLOT = "pg_replication_slots WHERE database = current_database() AND NOT temporary";
/** 6,400 characters that do not compress, so they are stored apart. */
const toasted = (seed: string) =>
  `(SELECT string_agg(md5(${seed} || n::text), '') FROM generate_series(1, 200) n)`;

const test = base.extend<{ replica: Replica }>({
  replica: async ({ newReplica, newDatabase }, use) => {
    const replica = newReplica(await newDatabase("postgres"), await newDatabase("postgres"));
    replica.model(`{"*": {}}`);
    await use(replica);
  },
});

/** Gives what it said. */
async function catchUp(replica: Replica, ...tables: string[]): Promise<string> {
  const { stderr, stdout } = await replica.catchUp();
  await Promise.all(tables.map((table) => replica.expectEqual(table)));
  return stdout + stderr;
}

async function kill({ child, ended }: ReturnType<Replica["start"]>): Promise<void> {
  child.kill("SIGKILL");
  await ended;
}

const until = (database: Database, sql: string) =>
  expect.poll(() => database.value(sql).catch(String), { intervals: [20] }).toBe("t");

test("what commits around the snapshot arrives once, also after a kill in the copy", async ({
  replica,
  newProxy,
}) => {
  const { source, target } = replica;
  // With no key, a row that came both by the copy and as a change would be there twice.
  await source.run(`CREATE TABLE log (n int, note text); ALTER TABLE log REPLICA IDENTITY FULL;
    INSERT INTO log SELECT n, repeat('x', 100) FROM generate_series(1, 3000) n`);
  const proxy = await newProxy(source);
  replica.model("{log: {}}", { from: proxy.url });
  const isCopying = () => proxy.connections.some(({ isOpen, received }) => isOpen && received > 50_000);
  proxy.rate = 200_000;
  const first = replica.start();
  await expect.poll(isCopying, { intervals: [10] }).toBe(true);
  await kill(first);

  const [early, late] = [source.session(), source.session()];
  await early.run("BEGIN; INSERT INTO log VALUES (-1, 'open as the snapshot is asked for')");
  const caughtUp = replica.catchUp();
  await until(source, "SELECT count(*) = 1 FROM pg_replication_slots WHERE temporary");
  await early.run("COMMIT");
  await expect.poll(isCopying, { intervals: [10] }).toBe(true);
  await late.run("INSERT INTO log VALUES (-2, 'during the copy'); DELETE FROM log WHERE n IN (1, 3000)");
  proxy.rate = Infinity;
  await caughtUp;
  await catchUp(replica, "log");
  expect(await target.value("SELECT count(*) FROM log")).toBe("3000");
});

test("the check touches nothing, and its statements mend what it finds", async ({ replica }) => {
  const { source, project } = replica;
  const user = `reader_${source.name}`;
  await source.run(`CREATE ROLE ${user} LOGIN PASSWORD 'r3ader';
    CREATE TABLE keyless (n int); INSERT INTO keyless VALUES (1);
    CREATE UNLOGGED TABLE scratch (id int PRIMARY KEY);
    CREATE TABLE nameless (id int PRIMARY KEY); ALTER TABLE nameless REPLICA IDENTITY NOTHING;
    CREATE TABLE coded (id int PRIMARY KEY, code text NOT NULL CONSTRAINT by_code UNIQUE);
    CREATE TABLE guarded (id int PRIMARY KEY); INSERT INTO guarded VALUES (1);
    ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
    CREATE TABLE split (n int) PARTITION BY LIST (n); ALTER TABLE split REPLICA IDENTITY FULL;
    CREATE TABLE split_1 PARTITION OF split DEFAULT`);
  replica.model(`{coded: {key: [code]}, "*": {}}`, {
    from: source.reachedBy({ user, password: "r3ader" }).url,
  });
  const said = await replica.fail();
  const statements = Array.from(said.matchAll(/(?:ALTER (?:TABLE|ROLE)|GRANT|CREATE) [^;\n]*;/g), String);
  expect(statements).toEqual(
    expect.arrayContaining([
      `ALTER ROLE ${user} REPLICATION;`,
      `ALTER ROLE ${user} BYPASSRLS;`,
      `GRANT SELECT ON public.coded TO ${user};`,
      "ALTER TABLE public.keyless REPLICA IDENTITY FULL;",
      "ALTER TABLE public.split_1 REPLICA IDENTITY FULL;",
      "ALTER TABLE public.nameless REPLICA IDENTITY DEFAULT;",
      "ALTER TABLE public.coded REPLICA IDENTITY USING INDEX by_code;",
      "ALTER TABLE public.scratch SET LOGGED;",
    ]),
  );
  expect(await source.value(`SELECT (SELECT count(*) FROM pg_publication) + count(*) FROM ${SLOT}`)).toBe(
    "0",
  );
  await source.run("UPDATE keyless SET n = 2");

  await source.run([...new Set(statements)].sort().join("\n"));
  expect((await project.succeed(["replicate", "--check"])).stderr).toContain("max_slot_wal_keep_size");
  await catchUp(replica, "keyless", "guarded");
  await source.run(
    "UPDATE keyless SET n = 3; INSERT INTO coded VALUES (1, 'a'); UPDATE coded SET code = 'b'",
  );
  await catchUp(replica, "keyless", "coded");
});

test("the check names the server's settings, and tables that the log cannot follow", async ({ replica }) => {
  const server = await startPostgres({
    settings: { wal_level: "replica", max_replication_slots: 1, max_wal_senders: 1 },
  });
  try {
    await server.run(`CREATE TABLE sums (id int PRIMARY KEY, twice int GENERATED ALWAYS AS (2 * id) STORED);
      CREATE TABLE parent (id int PRIMARY KEY); CREATE TABLE child (PRIMARY KEY (id)) INHERITS (parent)`);
    replica.model(`{ "*": {}}`, { from: server.database("postgres").url });
    const said = await replica.fail();
    for (const words of [
      "ALTER SYSTEM SET wal_level = logical;",
      "ALTER SYSTEM SET max_replication_slots = 10;",
      "ALTER SYSTEM SET max_wal_senders = 10;",
      "skip: [twice]",
      "child inherits from public.parent",
    ])
      expect(said).toContain(words);
  } finally {
    await server.stop();
  }
});

test("values that are not sent, changed keys, equal rows, TRUNCATE and rollbacks", async ({ replica }) => {
  const { source, target } = replica;
  const tables = ["docs", "full_docs", "long_keys", "twins", "emptied", "also_emptied"];
  await source.run(`CREATE TABLE docs (id int PRIMARY KEY, n int, body text, scan bytea);
    INSERT INTO docs SELECT id, 0, ${toasted("id")}, ${toasted("-id")}::bytea FROM generate_series(1, 6) id;
    CREATE TABLE full_docs (n int, body text); ALTER TABLE full_docs REPLICA IDENTITY FULL;
    INSERT INTO full_docs SELECT n, body FROM docs;
    CREATE TABLE long_keys (n int, name text PRIMARY KEY); INSERT INTO long_keys VALUES (0, left(${toasted("'k'")}, 2500));
    CREATE TABLE twins (a int, b text); ALTER TABLE twins REPLICA IDENTITY FULL;
    INSERT INTO twins SELECT 1, NULL FROM generate_series(1, 4);
    CREATE TABLE emptied (id int PRIMARY KEY); INSERT INTO emptied VALUES (1), (2);
    CREATE TABLE also_emptied (id int PRIMARY KEY); INSERT INTO also_emptied VALUES (1)`);
  await catchUp(replica, ...tables);
  await source.run(`UPDATE docs SET n = 1 WHERE id = 1;
    UPDATE docs SET id = 20 WHERE id = 2; UPDATE docs SET id = 2 WHERE id = 3; UPDATE docs SET id = 3 WHERE id = 20;
    UPDATE docs SET body = NULL WHERE id = 4; UPDATE docs SET id = 40 WHERE id = 4;
    DELETE FROM docs WHERE id = 5; INSERT INTO docs VALUES (5, 5, ${toasted("'new'")}); UPDATE docs SET id = 50 WHERE id = 5;
    DO $$ BEGIN FOR i IN 1..200 LOOP UPDATE docs SET n = n + 1 WHERE id = 6; COMMIT; END LOOP; END $$;
    UPDATE full_docs SET n = 1; UPDATE long_keys SET n = 1;
    DELETE FROM twins WHERE ctid = (SELECT min(ctid) FROM twins);
    UPDATE twins SET b = '' WHERE ctid = (SELECT min(ctid) FROM twins);
    BEGIN; INSERT INTO emptied VALUES (3); TRUNCATE emptied, also_emptied; INSERT INTO emptied VALUES (2), (4); COMMIT;
    BEGIN; DELETE FROM docs; TRUNCATE twins; ROLLBACK;
    BEGIN; INSERT INTO emptied VALUES (5); SAVEPOINT s; DELETE FROM emptied; ROLLBACK TO s; COMMIT`);
  expect(await catchUp(replica, ...tables)).not.toContain("copied");
  expect(await target.rows("SELECT id, length(body) FROM docs WHERE id IN (3, 50) ORDER BY 1")).toEqual([
    ["3", "6400"],
    ["50", "6400"],
  ]);
});

test("a partitioned table is one table, and is copied again when rows move with a partition", async ({
  replica,
}) => {
  const { source } = replica;
  await source.run(`CREATE TABLE book (id int, region int, note text, PRIMARY KEY (id, region)) PARTITION BY LIST (region);
    CREATE TABLE north PARTITION OF book FOR VALUES IN (1);
    CREATE TABLE south (note text, region int NOT NULL, id int NOT NULL);
    ALTER TABLE book ATTACH PARTITION south FOR VALUES IN (2);
    INSERT INTO book SELECT n, 1 + n % 2, ${toasted("n")} FROM generate_series(1, 6) n`);
  await catchUp(replica, "book");
  const isCopiedAfter = async (sql: string) => {
    await source.run(sql);
    return (await catchUp(replica, "book")).includes("copied");
  };
  const moves = "UPDATE book SET region = 3 - region WHERE id < 3; UPDATE book SET id = -id WHERE id > 4";
  expect(await isCopiedAfter(`${moves}; CREATE TABLE east PARTITION OF book FOR VALUES IN (3)`)).toBe(false);
  expect(await isCopiedAfter("INSERT INTO book VALUES (1, 3, 'east')")).toBe(false);
  for (const sql of [
    "TRUNCATE north",
    "ALTER TABLE book DETACH PARTITION east; UPDATE east SET id = 9; ALTER TABLE book ATTACH PARTITION east FOR VALUES IN (3)",
    "DROP TABLE south",
    "CREATE TABLE west PARTITION OF book FOR VALUES IN (4); INSERT INTO book VALUES (1, 4, 'brief'); DROP TABLE west",
  ])
    expect(await isCopiedAfter(sql), sql).toBe(true);
});

test("an update made while the replica identity did not cover the key makes a new copy", async ({
  replica,
}) => {
  await replica.source.run(`CREATE TABLE t (id int PRIMARY KEY, code int NOT NULL CONSTRAINT by_code UNIQUE);
    INSERT INTO t VALUES (1, 1)`);
  await catchUp(replica, "t");
  await replica.source.run(`ALTER TABLE t REPLICA IDENTITY USING INDEX by_code; UPDATE t SET id = 2;
    ALTER TABLE t REPLICA IDENTITY DEFAULT`);
  await catchUp(replica, "t");
});

const AWKWARD: Record<string, string[]> = {
  boolean: ["t", "f"],
  bigint: ["-9223372036854775808", "9223372036854775807"],
  real: ["0.1", "3.4028235e38", "1e-45", "NaN", "-0"],
  "double precision": ["0.30000000000000004", "5e-324", "-Infinity"],
  "numeric(12, 2)": ["-0.05", "NaN"],
  numeric: ["1.500", "1e-40", "123456789012345678901234567890123456789012", "Infinity"],
  money: ["-1234567.89", "0.05", "92233720368547758.07"],
  text: ["", "tab\tline\nslash\\ \\N ünï 😀"],
  "char(4)": ["a", ""],
  bytea: ["\\x", "\\x005c00ff"],
  date: ["0044-03-15 BC", "12026-01-01", "infinity"],
  timestamp: ["2026-03-29 02:30:00.00025", "0001-01-01 00:00:00.5 BC", "-infinity"],
  timestamptz: ["2026-10-25 02:30:00.5+02", "1880-01-01 00:00:00+00", "294276-01-01 00:00:00+00"],
  timetz: ["24:00:00+05:45"],
  interval: ["-1 year 2 mons -3 days 04:05:06.7"],
  inet: ["10.0.0.1", "10.0.0.1/8", "::1"],
  "bit(3)": ["101"],
  json: ['{"b": 1,  "a": [1.0]}'],
  jsonb: ['{"b": 1, "a": [1.0, null]}', "null"],
  xml: ["<a>b &amp; c</a>"],
  "timestamptz[]": ['{"2026-01-01 00:00+01",NULL}'],
  "bytea[]": ['{"\\\\x00"}'],
  tstzrange: ["[2026-01-01 00:00+01,)"],
  point: ["(0.1,1e-300)"],
  mood: ["sad"],
  price: ["-12.50"],
  address: ["10.0.0.1"],
  blob: ["\\x00ff"],
};

test("awkward values arrive the same by copy and by change, whatever the source's settings", async ({
  replica,
}) => {
  const { source, target } = replica;
  const types = Object.keys(AWKWARD);
  const rows = [0, 1, 2, 3, 4].map((row) => {
    const cells = Object.values(AWKWARD).map((values) => (row in values ? `'${values[row]}'` : "NULL"));
    return `(${row}, ${cells.join(", ")})`;
  });
  const columns = types.map((type) => `"${type}" ${type}`).join(", ");
  const settings = `TimeZone = 'Asia/Kathmandu', DateStyle = 'German', IntervalStyle = 'sql_standard',
    extra_float_digits = -3, bytea_output = 'escape'`;
  await source.run(`CREATE TYPE mood AS ENUM ('sad'); CREATE DOMAIN price AS money; CREATE DOMAIN address AS inet;
    CREATE DOMAIN blob AS bytea; CREATE TABLE copied (id int PRIMARY KEY, ${columns});
    CREATE TABLE changed (LIKE copied INCLUDING ALL); INSERT INTO copied VALUES ${rows.join(", ")};
    CREATE TABLE keyless AS TABLE copied; ALTER TABLE keyless REPLICA IDENTITY FULL;
    ${settings
      .split(",")
      .map((setting) => `ALTER DATABASE ${source.name} SET ${setting};`)
      .join(" ")}`);
  await replica.catchUp();
  await source.run("INSERT INTO changed TABLE copied; UPDATE keyless SET id = id + 10");
  await replica.catchUp();

  const read = (from: string) => target.rows(`SELECT * FROM ${from} ORDER BY id`);
  const copied = await read("copied");
  expect(await read("changed")).toEqual(copied);
  expect((await read("keyless")).map(([id, ...cells]) => [String(Number(id) - 10), ...cells])).toEqual(
    copied,
  );
  const builtIn = types.slice(0, types.indexOf("mood")).map((type) => `"${type}"`);
  await source.run(`ALTER DATABASE ${source.name} RESET ALL`);
  await replica.expectEqual("changed", { columns: builtIn.join(", ") });
  expect(copied[0]?.slice(-4)).toEqual(["sad", "-12.50", "10.0.0.1/32", "\\x00ff"]);
});

test("an idle slot moves on, a paused table holds it, and removing the replica drops it", async ({
  replica,
}) => {
  const { source, target, project } = replica;
  await source.run(`CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE b (id int PRIMARY KEY);
    CREATE TABLE other (n int); ALTER DATABASE ${source.name} SET synchronous_commit = off;
    ALTER DATABASE ${source.name} SET wal_sender_timeout = '100ms'`);
  replica.model("{a: {}, b: {}}");
  await catchUp(replica, "a");
  const running = replica.start();
  const end = await source.value("INSERT INTO other VALUES (1); SELECT pg_current_wal_insert_lsn()");
  await until(source, `SELECT confirmed_flush_lsn >= '${end}' FROM ${SLOT}`);

  await project.succeed(["replicate", "core", "--pause", "b"]);
  const held = await source.value("INSERT INTO b VALUES (1); SELECT pg_current_wal_insert_lsn()");
  await source.run("INSERT INTO a VALUES (1)");
  await until(target, "SELECT count(*) = 1 FROM a");
  expect(await source.value(`SELECT confirmed_flush_lsn < '${held}' FROM ${SLOT}`)).toBe("t");
  expect(running.output.stderr).not.toContain("trying again");
  await kill(running);
  await project.succeed(["replicate", "core", "--resume", "b"]);
  await catchUp(replica, "a", "b");

  await project.succeed(["replicate", "core", "--remove"]);
  expect(await source.value(`SELECT (SELECT count(*) FROM pg_publication) + count(*) FROM ${SLOT}`)).toBe(
    "0",
  );
});

test("the source can shut down while a paused table holds its slot", async ({ replica, databaseServer }) => {
  await replica.source.run("CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE b (id int PRIMARY KEY)");
  await catchUp(replica, "a");
  await replica.project.succeed(["replicate", "core", "--pause", "b"]);
  replica.start();
  await replica.source.run("INSERT INTO a VALUES (1)");
  await until(replica.target, "SELECT count(*) = 1 FROM a");
  await (await databaseServer("postgres")).restart();
  await replica.source.run("INSERT INTO a VALUES (2)");
  await until(replica.target, "SELECT count(*) = 2 FROM a");
});

test("a transaction larger than either side holds in memory arrives whole, or not at all", async ({
  replica,
}) => {
  const { source, target } = replica;
  await source.run(`CREATE TABLE wide (id int PRIMARY KEY, body text);
    ALTER DATABASE ${source.name} SET logical_decoding_work_mem = '64kB'`);
  await catchUp(replica, "wide");
  // 60 MB, which is more than one batch.
  const insert = (from: number) =>
    `INSERT INTO wide SELECT n, repeat(md5(n::text), 1000) FROM generate_series(${from}, ${from + 1899}) n`;
  await source.run(`BEGIN; ${insert(10_000)}; ROLLBACK; ${insert(1)}`);
  await replica.catchUp();
  const whole = "SELECT count(*), max(id), sum(hashtext(body)), count(DISTINCT xmin::text) FROM wide";
  expect(await target.rows(whole)).toEqual(await source.rows(whole));
  const spilled = `SELECT spill_txns > 0 FROM pg_stat_replication_slots JOIN (SELECT * FROM ${SLOT}) s USING (slot_name)`;
  await until(source, spilled);
});

const LOSSES = {
  "is ahead": `SELECT pg_replication_slot_advance(slot_name, pg_current_wal_lsn()) FROM ${SLOT}`,
  "is gone": `SELECT pg_drop_replication_slot(slot_name) FROM ${SLOT}`,
  "has passed max_slot_wal_keep_size": `ALTER SYSTEM SET max_slot_wal_keep_size = 0; SELECT pg_reload_conf();
    SELECT pg_switch_wal(); CHECKPOINT; SELECT pg_switch_wal(); CHECKPOINT;
    ALTER SYSTEM RESET max_slot_wal_keep_size; SELECT pg_reload_conf()`,
  "lost its publication": "SELECT 'DROP PUBLICATION ' || pubname FROM pg_publication \\gexec",
};

for (const [what, sql] of Object.entries(LOSSES)) {
  test(`a slot that ${what} stops the table, and offers a new copy`, async ({ replica }) => {
    const { source, target } = replica;
    await source.run("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)");
    await catchUp(replica, "t");
    await until(source, `SELECT NOT active FROM ${SLOT}`);
    await source.run(`INSERT INTO t VALUES (2); ${sql}\n; INSERT INTO t VALUES (3)`);
    expect(await replica.fail()).toMatch(/public\.t is stopped[^]*daybook replicate core --copy public\.t/);
    expect(await target.rows("TABLE t")).toEqual([["1"]]);
    await replica.project.succeed(["replicate", "--copy", "t", "--until-caught-up"]);
    await source.run("INSERT INTO t VALUES (4)");
    await catchUp(replica, "t");
  });
}
