/** Capture through a queue: by daybook's triggers, and by a change table that the database fills. */
import { ENGINES } from "../support/databases.js";
import type { Database, Engine } from "../support/databases.js";
import { expect, test } from "./replicas.js";

const QUEUE = { more: "capture: queue" };

/** The name and kind of all that daybook has made in a source. */
const MADE: Record<Engine, string> = {
  postgres: `SELECT relname::text, CASE relkind WHEN 'r' THEN 'table' END FROM pg_class WHERE relname ~ '^daybook'
    UNION ALL SELECT tgname, 'trigger' FROM pg_trigger WHERE tgname ~ '^daybook'
    UNION ALL SELECT proname, NULL FROM pg_proc WHERE proname ~ '^daybook'`,
  mariadb: `SELECT table_name, 'table' FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name LIKE 'daybook%'
    UNION ALL SELECT trigger_name, 'trigger' FROM information_schema.triggers WHERE trigger_schema = DATABASE()`,
  sqlite: "SELECT name, type FROM sqlite_schema WHERE name LIKE '%daybook%'",
};

async function made(source: Database, kind: string): Promise<string> {
  return (await source.rows(MADE[source.engine])).find((row) => row[1] === kind)?.[0] ?? "";
}

async function entries(source: Database): Promise<number> {
  return Number(await source.value(`SELECT count(*) FROM ${await made(source, "table")}`));
}

const as = (...names: string[]) => `{${names.map((name) => `${name}: {as: ${name}}`).join(", ")}}`;

for (const engine of ENGINES) {
  for (const driver of ["url", "odbcUrl"] as const) {
    test(`${engine} by its ${driver}: rows and keys change, and removing the replica leaves nothing`, async ({
      project,
      newDatabase,
      newReplica,
    }) => {
      const replica = newReplica(await newDatabase(engine), await newDatabase("postgres"));
      const { source } = replica;
      await source.run(`CREATE TABLE loans (id integer PRIMARY KEY, cents bigint, notes varchar(20), spare integer);
        CREATE TABLE rates (code varchar(9) NOT NULL, since date NOT NULL, points integer, UNIQUE (since, code));
        INSERT INTO loans VALUES (1, 10, 'one', 0), (2, 20, NULL, 0), (3, 30, '', 0), (4, 40, 'four', 0);
        INSERT INTO rates VALUES ('eur', '2026-01-01', 1), ('zł''', '2026-01-02', 2), ('usd', '2026-01-01', 3)`);
      replica.model("{loans: {as: loans, skip: [spare]}, rates: {as: rates}}", {
        ...QUEUE,
        from: source[driver],
      });
      await replica.catchUp();

      await source.run(`ALTER TABLE loans DROP COLUMN spare;
        UPDATE loans SET cents = cents + 1; UPDATE loans SET cents = 9007199254740993, notes = 'żółć' WHERE id = 1;
        UPDATE loans SET id = 20 WHERE id = 2; UPDATE loans SET id = 2 WHERE id = 3; DELETE FROM loans WHERE id = 4;
        INSERT INTO loans VALUES (5, 50, 'brief'); DELETE FROM loans WHERE id = 5;
        BEGIN; DELETE FROM loans; ROLLBACK;
        UPDATE rates SET code = 'EUR' WHERE points = 1; DELETE FROM rates WHERE points = 2;
        UPDATE rates SET since = '2026-03-01' WHERE points = 3`);
      await replica.catchUp();
      await replica.expectEqual("loans");
      await replica.expectEqual("rates");
      expect(await entries(source)).toBe(0);

      await project.succeed(["replicate", "core", "--remove"]);
      expect(await source.rows(MADE[engine])).toEqual([]);
    });
  }
}

const KEYS = {
  postgres: {
    before: "CREATE TYPE mood AS ENUM ('sad', 'glad');",
    session:
      "SET DateStyle = 'SQL, DMY'; SET TimeZone = 'Asia/Kolkata'; SET extra_float_digits = -9; SET IntervalStyle = sql_standard;",
    values: {
      timestamptz: "'2026-02-01 03:04:05.678901+00'",
      date: "'2026-02-01'",
      float8: "0.1::float8 + 0.2",
      float4: "0.1",
      bytea: "'\\x00ff5c'",
      uuid: "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'",
      "numeric(30,4)": "12345678901234567890.5",
      "char(4)": "'a'",
      interval: "'-1 day -2 hours'",
      "int[]": "'{1,2}'",
      boolean: "true",
      mood: "'glad'",
    },
  },
  mariadb: {
    before: "",
    session: "SET time_zone = '+05:30';",
    values: {
      "timestamp(3)": "'2026-02-01 03:04:05.678'",
      datetime: "'2026-02-01 03:04:05'",
      "time(2)": "'03:04:05.6'",
      double: "0.1e0 + 0.2e0",
      float: "0.1234567",
      "varbinary(4)": "x'00ff5c'",
      "bigint unsigned": "18446744073709551615",
      "decimal(30,4)": "12345678901234567890.5",
      "varchar(4) CHARACTER SET latin1": "'é'",
      "enum('sad','blob')": "'blob'",
      uuid: "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'",
      year: "2026",
    },
  },
};

for (const engine of ["postgres", "mariadb"] as const) {
  test(`${engine}: keys of any type come back exactly, whatever the writer's settings`, async ({
    newDatabase,
    newReplica,
  }) => {
    const replica = newReplica(await newDatabase(engine), await newDatabase("postgres"));
    const { before, session, values } = KEYS[engine];
    const columns = Object.keys(values).map((type, i) => `c${i} ${type}`);
    const key = columns.map((_, i) => `c${i}`).join();
    const row = (n: number) => `INSERT INTO odd VALUES (${n}, 0, ${Object.values(values).join()});`;
    await replica.source
      .run(`${before} CREATE TABLE odd (n int, v int, ${columns.join()}, PRIMARY KEY (n, ${key}));
      ${session} ${row(1)} ${row(2)}`);
    replica.model(as("odd"), QUEUE);
    await replica.catchUp();
    await replica.source.run(`${session} DELETE FROM odd WHERE n = 1; UPDATE odd SET v = 7; ${row(3)}`);
    await replica.catchUp();
    await replica.expectEqual("odd", { columns: "n, v" });
  });

  test(`${engine}: an entry that commits after a later one is not lost`, async ({
    newDatabase,
    newReplica,
  }) => {
    const replica = newReplica(await newDatabase(engine), await newDatabase("postgres"));
    const { source } = replica;
    await source.run("CREATE TABLE loans (id int PRIMARY KEY); CREATE TABLE fees (id int PRIMARY KEY)");
    replica.model(as("loans", "fees"), QUEUE);
    await replica.catchUp();
    replica.start();

    const slow = source.session();
    await slow.run("BEGIN; INSERT INTO loans VALUES (1); INSERT INTO fees VALUES (1)");
    await source.run("INSERT INTO loans VALUES (2), (3), (4)");
    await replica.becomesEqual("loans");
    await expect.poll(() => entries(source)).toBe(0);
    await slow.run("COMMIT");
    await replica.becomesEqual("loans");
    await replica.expectEqual("fees");
  });

  test(`${engine}: writes go on when the key is renamed or widened, and none is lost`, async ({
    newDatabase,
    newReplica,
  }) => {
    const replica = newReplica(await newDatabase(engine), await newDatabase("postgres"));
    const { source } = replica;
    await source.run("CREATE TABLE loans (id int PRIMARY KEY); INSERT INTO loans VALUES (1), (2)");
    replica.model(as("loans"), QUEUE);
    await replica.catchUp();
    await source.run(`ALTER TABLE loans RENAME COLUMN id TO nr; UPDATE loans SET nr = 3 WHERE nr = 1;
      ALTER TABLE loans RENAME COLUMN nr TO id`);
    await replica.catchUp();
    await replica.expectEqual("loans");
    await source.run(`ALTER TABLE loans ${engine === "postgres" ? "ALTER id TYPE" : "MODIFY id"} bigint;
      UPDATE loans SET id = 5000000000 WHERE id = 2`);
    await replica.catchUp();
    await replica.expectEqual("loans");
    expect(await entries(source)).toBe(0);
  });
}

test("SQLite: rows that REPLACE removes through any unique index are noted", async ({
  newDatabase,
  newReplica,
}) => {
  const replica = newReplica(await newDatabase("sqlite"), await newDatabase("postgres"));
  const { source } = replica;
  await source.run(`PRAGMA journal_mode = WAL;
    CREATE TABLE people (id text COLLATE NOCASE PRIMARY KEY, badge integer UNIQUE, mail text, desk integer, phone text);
    CREATE UNIQUE INDEX "by (mail" ON people (lower(substr(mail, 1, 9)) DESC /* , */);
    CREATE UNIQUE INDEX by_desk ON people (desk) WHERE desk > 0 -- those who have one
    ;
    CREATE TABLE tags (name blob PRIMARY KEY, n integer UNIQUE ON CONFLICT REPLACE) WITHOUT ROWID;
    INSERT INTO people SELECT 'p' || value, value, 'm' || value, value, 't' || value FROM generate_series(1, 9);
    INSERT INTO tags VALUES (x'00', 1), (x'ff', 2)`);
  replica.model(as("people", "tags"));
  await replica.catchUp();
  await source.run(`REPLACE INTO people (id) VALUES ('P1'); REPLACE INTO people (id, badge) VALUES ('a', 2);
    REPLACE INTO people (id, mail) VALUES ('b', 'M3'); UPDATE OR REPLACE people SET desk = 4 WHERE id = 'p5';
    REPLACE INTO people (rowid, id) VALUES (6, 'c'); INSERT INTO tags VALUES (x'01', 1)`);
  await replica.catchUp();
  await replica.expectEqual("people");
  expect(await replica.target.rows("SELECT name FROM tags ORDER BY n")).toEqual([["\\x01"], ["\\xff"]]);

  await source.run(`CREATE UNIQUE INDEX later ON people (phone); REPLACE INTO people (id, phone) VALUES ('d', 't7');
    DELETE FROM tags`);
  await replica.catchUp();
  await replica.expectEqual("people");
  expect(await replica.target.rows("SELECT * FROM tags")).toEqual([]);

  await source.run("INSERT INTO people (badge) VALUES (100), (101)");
  expect(await replica.fail()).toContain("people has rows whose key is NULL");
  await source.run("UPDATE people SET id = badge WHERE id IS NULL");
  await replica.catchUp();
  await replica.expectEqual("people");
});

test("a paused table keeps its entries, and entries that are read twice do no harm", async ({
  project,
  newDatabase,
  newReplica,
}) => {
  const replica = newReplica(await newDatabase("sqlite"), await newDatabase("postgres"));
  const { source } = replica;
  await source.run("CREATE TABLE loans (id integer PRIMARY KEY); CREATE TABLE fees (id integer PRIMARY KEY)");
  replica.model(as("loans", "fees"));
  await replica.catchUp();
  await project.succeed(["replicate", "core", "--pause", "fees"]);
  const queue = await made(source, "table");
  await source.run(`INSERT INTO loans SELECT value FROM generate_series(1, 2500); INSERT INTO fees VALUES (1), (2);
    CREATE TABLE kept AS SELECT * FROM ${queue}`);
  await replica.catchUp();
  expect([await entries(source), await replica.target.value("SELECT count(*) FROM fees")]).toEqual([2, "0"]);

  await source.run(`INSERT OR IGNORE INTO ${queue} SELECT * FROM kept; DELETE FROM loans WHERE id > 2`);
  await project.succeed(["replicate", "core", "--resume", "fees"]);
  await replica.catchUp();
  await replica.expectEqual("loans");
  await replica.expectEqual("fees");

  await source.run(`DROP TRIGGER ${await made(source, "trigger")}`);
  expect(await replica.fail()).toMatch(/(loans|fees) is stopped: the source has stopped keeping its changes/);
});

test("PostgreSQL: TRUNCATE, partitions, replica sessions and writers without rights are noted", async ({
  newDatabase,
  newReplica,
}) => {
  const replica = newReplica(await newDatabase("postgres"), await newDatabase("postgres"));
  const { source } = replica;
  const clerk = `clerk_${source.name}`;
  await source.run(`CREATE TABLE loans (id int PRIMARY KEY); CREATE ROLE ${clerk}; GRANT INSERT ON loans TO ${clerk};
    CREATE TABLE fees (id int PRIMARY KEY) PARTITION BY RANGE (id);
    CREATE TABLE low PARTITION OF fees FOR VALUES FROM (0) TO (10); CREATE TABLE high PARTITION OF fees DEFAULT;
    INSERT INTO loans VALUES (1), (2); INSERT INTO fees VALUES (1), (2)`);
  replica.model(as("loans", "fees"), QUEUE);
  await replica.catchUp();
  await source.run(`TRUNCATE loans; SET ROLE ${clerk}; INSERT INTO loans VALUES (3); RESET ROLE;
    SET session_replication_role = replica; UPDATE fees SET id = 11 WHERE id = 1`);
  await replica.catchUp();
  await replica.expectEqual("loans");
  await replica.expectEqual("fees");

  await expect(source.run(`DROP TABLE ${await made(source, "table")}`)).rejects.toThrow("depend on it");
  await source.run(`TRUNCATE low;
    ALTER TABLE loans DISABLE TRIGGER ALL; INSERT INTO loans VALUES (4); ALTER TABLE loans ENABLE TRIGGER ALL`);
  expect(await replica.fail()).toContain("loans is stopped: the source has stopped keeping its changes");
  await replica.expectEqual("fees");
});

test("PostgreSQL: the check refuses tables without a key, and its statements mend the rights", async ({
  newDatabase,
  newReplica,
}) => {
  const replica = newReplica(await newDatabase("postgres"), await newDatabase("postgres"));
  const { source } = replica;
  const user = `copier_${source.name}`;
  await source.run(`CREATE ROLE ${user} LOGIN PASSWORD 'pw'; REVOKE CREATE ON SCHEMA public FROM PUBLIC;
    CREATE TABLE loans (id int PRIMARY KEY); CREATE TABLE heap (id int UNIQUE);
    CREATE TABLE late (id int PRIMARY KEY DEFERRABLE); CREATE ROLE app_${user}; ALTER TABLE loans OWNER TO app_${user}`);
  const from = source.reachedBy({ user, password: "pw" }).url;
  replica.model(as("loans", "heap", "late"), { ...QUEUE, from });
  const refusal = await replica.fail();
  expect(refusal).toContain("public.heap has no key");
  expect(refusal).toContain("public.late has no key");
  expect(await source.rows(MADE.postgres)).toEqual([]);

  await source.run(refusal.match(/GRANT .*?;/g)?.join("") ?? "");
  replica.model(as("loans"), { ...QUEUE, from });
  await replica.catchUp();
});

test("MariaDB: the check refuses what fires no trigger, and its statements mend the rights", async ({
  newDatabase,
  newReplica,
}) => {
  const replica = newReplica(await newDatabase("mariadb"), await newDatabase("postgres"));
  const { source } = replica;
  const user = `copier_${source.name}`;
  await source.run(`CREATE TABLE loans (id int PRIMARY KEY, hidden int INVISIBLE DEFAULT 7);
    CREATE TABLE fees (id int PRIMARY KEY, CONSTRAINT of_loan FOREIGN KEY (id) REFERENCES loans (id) ON DELETE CASCADE);
    CREATE TABLE old (id int PRIMARY KEY) ENGINE = MyISAM;
    CREATE USER ${user} IDENTIFIED BY 'pw'; GRANT SELECT, REFERENCES ON ${source.name}.* TO ${user}`);
  const from = source.reachedBy({ user, password: "pw" }).url;
  replica.model(as("loans", "fees", "old"), { ...QUEUE, from });
  const refusal = await replica.fail();
  expect(refusal).toContain("fees is changed by the cascade of its foreign key of_loan");
  expect(refusal).toContain("`old` ENGINE = InnoDB;");

  await source.run(refusal.match(/(GRANT|SET GLOBAL) .*?;/g)?.join("") ?? "");
  replica.model(as("loans"), { ...QUEUE, from });
  expect((await replica.catchUp()).stderr).toContain("TRUNCATE");
  await source.run("INSERT INTO loans VALUES (1)");
  await replica.catchUp();
  await replica.expectEqual("loans", { columns: "id, hidden" });

  await source.run(`DROP TABLE ${await made(source, "table")}; INSERT INTO loans VALUES (2)`);
  expect(await replica.fail()).toContain("loans is stopped");
});

test("the database's own change tables take the place of triggers", async ({ newDatabase, newReplica }) => {
  const replica = newReplica(await newDatabase("sqlite"), await newDatabase("postgres"));
  const { source } = replica;
  await source.run(`CREATE TABLE loans (id integer PRIMARY KEY, cents integer); CREATE TABLE fees (code text PRIMARY KEY);
    CREATE TABLE changes (change_id integer, table_name text, id integer);
    INSERT INTO loans VALUES (1, 10), (2, 20); INSERT INTO fees VALUES ('a')`);
  replica.model(as("loans", "fees"), { more: "queue: changes" });
  expect(await replica.fail()).toContain("give it the column code of the type TEXT");
  await source.run("ALTER TABLE changes ADD code text");
  await replica.catchUp();
  await source.run(`UPDATE loans SET id = 3 WHERE id = 1; UPDATE fees SET code = 'b';
    INSERT INTO changes VALUES (9, 'loans', 1, NULL), (4, 'loans', 3, NULL), (5, 'fees', NULL, NULL), (6, 'other', 1, NULL)`);
  await replica.catchUp();
  await replica.expectEqual("loans");
  await replica.expectEqual("fees");
  expect(await source.rows("SELECT change_id FROM changes")).toEqual([["6"]]);
  expect(await source.rows(MADE.sqlite)).toEqual([]);
});

test("change tables laid out as OpenEdge's are read through ODBC", async ({ newDatabase, newReplica }) => {
  const replica = newReplica(await newDatabase("postgres"), await newDatabase("postgres"));
  const { source } = replica;
  await source.run(`CREATE SCHEMA "PUB"; CREATE TABLE "PUB".customer ("Cust-Num" int PRIMARY KEY, name text);
    CREATE TABLE "PUB"."CDC_customer" ("_Change-Sequence" bigint, "_Operation" int, "Cust-Num" int);
    INSERT INTO "PUB".customer VALUES (1, 'Ann'), (2, 'Bo')`);
  replica.model("{PUB.customer: {as: customer}}", { more: 'queue: "PUB.CDC_*"', from: source.odbcUrl });
  await replica.catchUp();
  await source.run(`UPDATE "PUB".customer SET "Cust-Num" = 7 WHERE name = 'Bo';
    INSERT INTO "PUB"."CDC_customer" VALUES (1, 3, 2), (1, 4, 7)`);
  await replica.catchUp();
  await replica.expectEqual('"PUB".customer', { as: "customer" });
  expect(await source.rows('SELECT * FROM "PUB"."CDC_customer"')).toEqual([]);
});
