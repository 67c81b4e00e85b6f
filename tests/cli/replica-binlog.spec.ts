import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, startMariadb, test as base } from "../support/databases.js";
import type { Database } from "../support/databases.js";
import { BinlogReplica, CHANGES, expectLateCommit, LOANS } from "./binlog-replicas.js";
import { MARIADB_TYPES, ODD_TYPES } from "./binlog-types.js";

const test = base.extend<{ replica: BinlogReplica }>({
  replica: async ({ project, newDatabase }, use) => {
    await use(new BinlogReplica(project, await newDatabase("mariadb"), await newDatabase("postgres")));
  },
});

async function lastBinlog(source: Database): Promise<string> {
  return (await source.value("SHOW MASTER STATUS")) ?? "";
}

test("every type arrives the same by copy and by change", async ({ replica }) => {
  const found = await replica.expectTypesAlike(MARIADB_TYPES);
  expect(found["BIGINT UNSIGNED"]?.[0]).toBe("18446744073709551615");
  expect(found["TIME(1)"]?.slice(0, 3)).toEqual(["-838:59:58.9", "838:59:58.5", "-00:00:00.5"]);
  expect(found["BINARY(4)"]?.[0]).toBe("\\x61000000");
  expect(found["VARCHAR(10) CHARACTER SET latin1"]?.[0]).toBe("é€ ");
  expect(found.UUID?.[0]).toBe("123e4567-e89b-12d3-a456-426614174000");
});

test("zero dates and other odd values arrive the same in SQLite", async ({ project, newDatabase }) => {
  const replica = new BinlogReplica(project, await newDatabase("mariadb"), await newDatabase("sqlite"));
  await replica.expectTypesAlike(ODD_TYPES);
  expect(await replica.target.rows("SELECT c0, c1 FROM t_types WHERE id = 100")).toEqual([
    ["0000-00-00", "0000-00-00 00:00:00"],
  ]);
});

test("changes arrive once, and what was rolled back never does", async ({ replica }) => {
  await replica.follow(LOANS);
  await replica.withoutCopy("t_loans", () =>
    replica.withoutCopy("t_marks", async () => {
      await replica.follow(CHANGES);
      await expectLateCommit(replica);
    }),
  );
  await replica.expectEqual("t_loans");
  await replica.expectEqual("t_marks");
});

test("compressed events, files without checksums and a compressed connection are read", async ({
  replica,
}) => {
  const { project, source, target } = replica;
  await new BinlogReplica(project, source, target, `${source.url}?compress=true`).follow(LOANS);
  try {
    await source.run(
      "SET GLOBAL log_bin_compress = ON, log_bin_compress_min_len = 10, binlog_checksum = NONE",
    );
    await source.run("/* a note */ TRUNCATE TABLE `t_marks`; INSERT INTO t_marks VALUES (1, 'x'), (1, 'x')");
    await replica.withoutCopy("t_loans", () => replica.follow(CHANGES));
  } finally {
    await source.run("SET GLOBAL log_bin_compress = OFF, binlog_checksum = CRC32");
  }
  await replica.follow("DELETE FROM t_marks WHERE id = 1");
  await replica.expectEqual("t_loans");
  await replica.expectEqual("t_marks");
});

test("hidden, generated and versioned columns and partitions are followed", async ({ replica }) => {
  const tables = ["t_hashed", "t_versioned", "t_periods", "t_parts"];
  const each = (sql: string) => tables.map((table) => sql.replaceAll("@", table)).join("");
  await replica.follow(`
    CREATE TABLE t_hashed (id INT PRIMARY KEY, n INT, long_key TEXT UNIQUE, twice INT AS (n * 2) VIRTUAL,
      thrice INT AS (n * 3) STORED);
    CREATE TABLE t_versioned (id INT PRIMARY KEY, n INT) WITH SYSTEM VERSIONING;
    CREATE TABLE t_periods (id INT, n INT, since TIMESTAMP(6) AS ROW START, until TIMESTAMP(6) AS ROW END,
      PERIOD FOR SYSTEM_TIME (since, until)) WITH SYSTEM VERSIONING;
    CREATE TABLE t_parts (id INT PRIMARY KEY, n INT, unseen INT INVISIBLE DEFAULT 7) PARTITION BY HASH (id) PARTITIONS 3;
    ${each("INSERT INTO @ (id, n) VALUES (1, 1), (2, 2), (3, 3);")}`);
  const changes = `INSERT INTO @ (id, n) VALUES (4, 4); UPDATE @ SET n = n + 10 WHERE id <> 3; DELETE FROM @ WHERE id = 2;
    UPDATE @ SET id = 5 WHERE id = 1; REPLACE INTO @ (id, n) VALUES (4, 44);`;
  await replica.withoutCopy("t_versioned", () =>
    replica.follow(
      `${each(changes)} DELETE HISTORY FROM t_versioned; UPDATE t_parts SET unseen = 8 WHERE id = 5`,
    ),
  );
  await replica.expectEqual("t_hashed");
  await replica.expectEqual("t_versioned");
  await replica.expectEqual("t_periods", { columns: "id, n" });
  expect(await replica.target.rows("SELECT id, n, unseen FROM t_parts ORDER BY id")).toEqual([
    ["3", "3", "7"],
    ["4", "44", "7"],
    ["5", "11", "8"],
  ]);
});

test("a table whose rows change without row events is copied again", async ({ replica }) => {
  const ranges =
    "PARTITION BY RANGE (id) (PARTITION low VALUES LESS THAN (2), PARTITION high VALUES LESS THAN (9))";
  const changes = {
    t_dropped: "ALTER TABLE @ DROP PARTITION low",
    t_emptied: "/*!50100 ALTER TABLE @ TRUNCATE PARTITION high */",
    t_exchanged: "ALTER TABLE parts EXCHANGE PARTITION low WITH TABLE @",
    t_swapped:
      "CREATE TABLE next LIKE @; INSERT INTO next VALUES (7, 7); RENAME TABLE @ TO former, next TO @",
    t_remade: "DROP TABLE @; CREATE TABLE @ (id INT PRIMARY KEY, n INT DEFAULT 5)",
    t_renewed: "SET STATEMENT lock_wait_timeout = 9 FOR ALTER TABLE @ DROP n, ADD n INT DEFAULT 5",
    t_minimal: "SET binlog_row_image = MINIMAL; INSERT INTO @ (id) VALUES (7)",
  };
  const made = (table: string) => `CREATE TABLE ${table} (id INT PRIMARY KEY, n INT DEFAULT 5)
    ${/dropped|emptied|parts/.test(table) ? ranges : ""};
    INSERT INTO ${table} VALUES ${table === "t_exchanged" ? "(0, 0)" : "(1, 1), (2, 2)"};`;
  await replica.follow([...Object.keys(changes), "parts"].map(made).join(""));
  await replica.follow(
    Object.entries(changes)
      .map(([table, sql]) => sql.replaceAll("@", table))
      .join(";"),
  );
  for (const table of Object.keys(changes)) await replica.expectEqual(table);

  await replica.follow(`CREATE TRIGGER relay AFTER INSERT ON former FOR EACH ROW UPDATE t_swapped SET n = NEW.n;
    SET binlog_format = STATEMENT; INSERT INTO former VALUES (8, 88)`);
  expect(await replica.target.rows("SELECT * FROM t_swapped")).toEqual([["7", "88"]]);
});

test("added and widened columns are followed, and a dropped one stops its table", async ({ replica }) => {
  await replica.follow(LOANS);
  await replica.follow(`INSERT INTO t_loans VALUES (4, 40, 'before');
    ALTER TABLE t_loans ADD branch INT NOT NULL DEFAULT 7 AFTER id, MODIFY amount BIGINT;
    INSERT INTO t_loans VALUES (5, 8, 5000000000, 'after')`);
  await replica.expectEqual("t_loans", { columns: "id, branch, amount, note" });

  await replica.source.run(
    "ALTER TABLE t_loans DROP note; DELETE FROM t_loans; DELETE FROM t_marks WHERE id = 1",
  );
  expect(await replica.fail()).toMatch(/t_loans.*note/);
  expect(await replica.target.value("SELECT count(note) FROM t_loans")).toBe("5");
  await replica.expectEqual("t_marks");
});

test("a copy under writes joins the binlog with no gap and no overlap", async ({ replica }) => {
  const { project, source, target } = replica;
  await source.run(`${LOANS} CREATE USER ${source.name} IDENTIFIED BY 'x';
    GRANT SELECT ON ${source.name}.* TO ${source.name};
    GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO ${source.name}`);
  const writer = source.session();
  const stop = new AbortController();
  const writing = (async () => {
    for (let id = 100; !stop.signal.aborted; id++)
      await writer.run(`INSERT INTO t_marks VALUES (${id}, 'busy');`.repeat(20));
  })();
  // The owner's connections share a lock. A user who may only read gets one connection, which needs none.
  for (const url of [source.url, source.reachedBy({ user: source.name, password: "x" }).url]) {
    const own = new BinlogReplica(project, source, target, url);
    if (url !== source.url) await project.succeed(["replicate", "core", "--copy", "*"]);
    await own.follow();
    expect(
      await target.rows("SELECT id FROM t_marks WHERE id >= 100 GROUP BY id HAVING count(*) > 20"),
    ).toEqual([]);
  }
  stop.abort();
  await writing;
  await replica.follow();
  await replica.expectEqual("t_marks");
});

test("a large transaction is kept on disk until its end says what counts", async ({ replica }) => {
  await replica.follow(`${LOANS} CREATE TABLE t_wide (id INT PRIMARY KEY, filler TEXT)`);
  const insert = (first: number) =>
    `INSERT INTO t_wide SELECT seq, REPEAT(seq, 5000) FROM seq_${first}_to_${first + 399};`;
  await replica.withoutCopy("t_wide", () =>
    replica.follow(`BEGIN; ${insert(100)} SAVEPOINT s; INSERT INTO other VALUES (1); ${insert(500)} ROLLBACK TO s;
      INSERT INTO t_wide VALUES (1, 'last'); COMMIT`),
  );
  await replica.expectEqual("t_wide", { columns: "id, md5(filler)" });
});

test("a purged or reset binlog stops the tables until they are copied", async ({ replica }) => {
  const { project, source } = replica;
  const expectStopped = async (reason: RegExp) => {
    const stderr = await replica.fail();
    expect(stderr).toMatch(reason);
    expect(stderr).toContain("--copy");
    await project.succeed(["replicate", "core", "--copy", "*"]);
    await replica.follow();
    await replica.expectEqual("t_loans");
  };
  await replica.follow(LOANS);
  await source.run("DELETE FROM t_loans WHERE id = 1; FLUSH BINARY LOGS");
  const last = await lastBinlog(source);
  await expect.poll(() => source.value(`PURGE BINARY LOGS TO '${last}'; SHOW BINARY LOGS`)).toBe(last);
  await expectStopped(/purged/);

  await source.run("DELETE FROM t_loans WHERE id = 2; RESET MASTER; UPDATE t_loans SET amount = 31");
  await expectStopped(/reset/);

  // A log that has grown back to the very same offset differs only in its time, which is in seconds.
  await setTimeout(1000 - (Date.now() % 1000));
  await source.run("RESET MASTER; UPDATE t_loans SET amount = 32");
  await expectStopped(/reset/);
});

test("a damaged event is never applied", async ({ replica, databaseServer }) => {
  await replica.follow(LOANS);
  await replica.source.run("UPDATE t_loans SET note = 'true' WHERE id = 1");
  const path = join((await databaseServer("mariadb")).folder, "data", await lastBinlog(replica.source));
  const bytes = readFileSync(path);
  bytes.write("fake", bytes.lastIndexOf("true"));
  writeFileSync(path, bytes, { flag: "r+" });
  expect(await replica.fail()).toContain("wrong checksum");
  expect(await replica.target.value("SELECT note FROM t_loans WHERE id = 1")).toBe("a");
});

test("the check names each fault with the statement that mends it", async ({ project, newDatabase }) => {
  const server = await startMariadb({
    settings: {
      binlog_format: "MIXED",
      binlog_row_image: "MINIMAL",
      binlog_row_metadata: "NO_LOG",
      binlog_expire_logs_seconds: 3600,
      binlog_ignore_db: "test_2",
    },
  });
  try {
    const [source, unlogged] = [await server.createDatabase(), await server.createDatabase()];
    await source.run(`CREATE TABLE t_parent (id INT PRIMARY KEY); CREATE TABLE t_plain (id INT) ENGINE = MyISAM;
      CREATE TABLE t_child (id INT PRIMARY KEY, parent INT,
        CONSTRAINT owner FOREIGN KEY (parent) REFERENCES t_parent (id) ON DELETE CASCADE ON UPDATE SET NULL);
      SET GLOBAL mysql56_temporal_format = OFF; CREATE TABLE t_old (at TIME(3)); SET GLOBAL mysql56_temporal_format = ON;
      CREATE USER reader IDENTIFIED BY 'x'; GRANT SELECT ON ${source.name}.* TO reader`);
    const target = await newDatabase("sqlite");
    const replica = new BinlogReplica(
      project,
      source,
      target,
      source.reachedBy({ user: "reader", password: "x" }).url,
    );
    const { code, stdout, stderr } = await project.run(["replicate", "--check"]);
    const mends = (stdout + stderr).match(/\b(SET GLOBAL|GRANT|ALTER TABLE|USE) .*;/g) ?? [];
    expect([code, mends.length], stdout + stderr).toEqual([1, 8]);
    expect(stdout + stderr).toContain("ON DELETE CASCADE, whose changes never reach the binlog");
    await server.run(mends.join("\n"));
    await replica.follow();

    await unlogged.run(
      `CREATE TABLE t_unlogged (id INT); CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = ${server.port}`,
    );
    const refused = await new BinlogReplica(project, unlogged, target).project.run(["replicate", "--check"]);
    expect(refused.stdout + refused.stderr).toMatch(
      /log_slave_updates = ON[^]*binlog_ignore_db keeps test_2.t_unlogged out/,
    );
  } finally {
    await server.stop();
  }
});
