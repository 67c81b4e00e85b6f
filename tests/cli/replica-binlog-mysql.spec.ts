import { existsSync } from "node:fs";
import { expect, MYSQLD, startMysql, test } from "../support/databases.js";
import type { DatabaseServer } from "../support/databases.js";
import { BinlogReplica, CHANGES, expectLateCommit, LOANS } from "./binlog-replicas.js";
import { MYSQL_TYPES } from "./binlog-types.js";

test.describe.configure({ mode: "default" });
test.skip(
  !existsSync(MYSQLD) && process.env.CI !== "true",
  `${MYSQLD} is absent; ./dev test installs it with micromamba`,
);

let server: DatabaseServer;
test.beforeAll(async () => {
  server = await startMysql();
});
test.afterAll(() => server.stop());

test("every type of MySQL arrives the same by copy and by change", async ({ project, newDatabase }) => {
  const replica = new BinlogReplica(project, await server.createDatabase(), await newDatabase("postgres"));
  const found = await replica.expectTypesAlike(MYSQL_TYPES);
  expect(found.JSON?.[0]).toBe(`{"": "é😀", "a": [[], true, false, null], "bb": {}}`);
});

test("MySQL's changes arrive once, compressed or not", async ({ project, newDatabase }) => {
  const replica = new BinlogReplica(project, await server.createDatabase(), await newDatabase("sqlite"));
  // With GTIDs, MySQL allows no transaction whose rolled-back rows would be logged.
  await server.run(`SET GLOBAL gtid_mode = ON_PERMISSIVE; SET GLOBAL gtid_mode = OFF_PERMISSIVE;
    SET GLOBAL gtid_mode = OFF; SET GLOBAL enforce_gtid_consistency = OFF`);
  await replica.follow(`${LOANS}
    CREATE TABLE t_child (id INT PRIMARY KEY, loan INT, twice INT AS (loan * 2), body JSON,
      FOREIGN KEY (loan) REFERENCES t_loans (id) ON DELETE CASCADE)`);
  await replica.withoutCopy("t_loans", () =>
    replica.withoutCopy("t_child", async () => {
      await replica.follow(`TRUNCATE t_marks; ${CHANGES}
        SET binlog_row_image = FULL, binlog_transaction_compression = ON;
        INSERT INTO t_child (id, loan, body) VALUES (1, 2, NULL), (2, 5, JSON_OBJECT('a', 1, 'b', REPEAT('b', 200000)));
        UPDATE t_child SET body = JSON_SET(body, '$.b', REPEAT('c', 300)); DELETE FROM t_loans WHERE id = 2`);
      await expectLateCommit(replica);
    }),
  );
  await replica.expectEqual("t_loans");
  await replica.expectEqual("t_marks");
  await replica.expectEqual("t_child");

  await replica.follow(
    "SET binlog_row_value_options = PARTIAL_JSON; UPDATE t_child SET body = JSON_SET(body, '$.a', 2)",
  );
  await replica.expectEqual("t_child");
  await replica.source.close();
});
