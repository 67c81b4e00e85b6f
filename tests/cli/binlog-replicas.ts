/** What the tests of the binlog share: a replica of the tables named t_*, and changes for it to follow. */
import { expect } from "../support/databases.js";
import type { Database, Rows } from "../support/databases.js";
import type { Project } from "../support/project.js";
import { createSamples, insertSamples } from "./binlog-types.js";
import type { Samples } from "./binlog-types.js";
import { Replica } from "./replicas.js";

export class BinlogReplica extends Replica {
  constructor(project: Project, source: Database, target: Database, from = source.url) {
    super(project, source, target);
    this.model(`{"${source.name}.t_*": {as: "*"}}`, { from });
  }

  /** Runs the statements in one session of the source, if there are any, and then catches up. */
  async follow(sql?: string): Promise<void> {
    if (sql) await this.source.run(sql);
    await this.catchUp();
  }

  /** Fails if the table is copied again during `work`, which would hide a fault in following its changes. */
  async withoutCopy(table: string, work: () => Promise<void>): Promise<void> {
    await this.target.run(`INSERT INTO ${table} (id) VALUES (-1)`);
    await work();
    expect(await this.target.rows(`DELETE FROM ${table} WHERE id = -1 RETURNING id`)).toEqual([["-1"]]);
  }

  /** The same rows arrive by the copy, by INSERT and by UPDATE. Gives them by type. */
  async expectTypesAlike(samples: Samples): Promise<Record<string, Rows[number]>> {
    await this.follow(createSamples("t_types", samples) + insertSamples("t_types", samples, 0));
    const changes = `${insertSamples("t_types", samples, 100)} ${insertSamples("t_types", samples, 300)}
      UPDATE t_types SET id = id - 100 WHERE id >= 300`;
    await this.withoutCopy("t_types", () => this.follow(changes));
    const types = Object.keys(samples);
    const exact = types.map((_, i) =>
      this.target.engine === "sqlite" ? `hex(c${i}) || typeof(c${i})` : `c${i}`,
    );
    const rows = await this.target.rows(`SELECT id / 100, ${exact.join()} FROM t_types ORDER BY id`);
    const [copied = {}, inserted, updated] = ["0", "1", "2"].map((way) => {
      const own = rows.filter((row) => row[0] === way);
      return Object.fromEntries(types.map((type, i) => [type, own.map((row) => row[i + 1] ?? null)]));
    });
    expect(String(rows.length)).toBe(await this.source.value("SELECT COUNT(*) FROM t_types"));
    expect(inserted).toEqual(copied);
    expect(updated).toEqual(copied);
    return copied;
  }
}

export const LOANS = `CREATE TABLE t_loans (id INT PRIMARY KEY, amount INT, note VARCHAR(200));
  INSERT INTO t_loans VALUES (1, 10, 'a'), (2, 20, 'b'), (3, 30, 'c');
  CREATE TABLE t_marks (id INT, mark VARCHAR(9));
  INSERT INTO t_marks VALUES (1, 'x'), (1, 'x'), (1, 'x'), (2, NULL), (2, NULL);
  CREATE TABLE other (id INT) ENGINE = MyISAM;`;

/** Changes of every plain kind, and all the ways to take some back. */
export const CHANGES = `UPDATE t_loans SET id = 4 WHERE id = 1;
  UPDATE t_loans SET amount = amount + 1; UPDATE t_loans SET amount = amount * 2, note = REPEAT('n', 200);
  DELETE FROM t_loans WHERE id = 2; REPLACE INTO t_loans VALUES (3, 33, NULL), (2, 22, 'again');
  DELETE FROM t_marks WHERE id = 1 LIMIT 1; UPDATE t_marks SET mark = 'y' WHERE id = 2 LIMIT 1;
  BEGIN; INSERT INTO t_marks VALUES (10, 'undone'); INSERT INTO other VALUES (1); ROLLBACK;
  BEGIN; INSERT INTO t_marks VALUES (11, 'undone'); CREATE TEMPORARY TABLE scratch (id INT); ROLLBACK;
  BEGIN; INSERT INTO t_marks VALUES (12, 'kept'); SAVEPOINT \`One\`; INSERT INTO t_marks VALUES (13, 'undone');
    SAVEPOINT two; INSERT INTO other VALUES (2); DELETE FROM t_loans WHERE id > 0; ROLLBACK TO two;
    INSERT INTO t_marks VALUES (14, 'undone'); ROLLBACK TO one; INSERT INTO t_marks VALUES (15, 'kept'); COMMIT;
  XA START 'a'; INSERT INTO t_marks VALUES (16, 'undone'); XA END 'a'; XA PREPARE 'a'; XA ROLLBACK 'a';
  XA START 'a', 'B', 7; INSERT INTO t_marks VALUES (17, 'kept'); XA END 'a', 'B', 7; XA PREPARE 'a', 'B', 7;
    XA COMMIT 'a', 'B', 7;
  XA START 'c'; INSERT INTO t_marks VALUES (18, 'kept'); XA END 'c'; XA COMMIT 'c' ONE PHASE;
  FLUSH BINARY LOGS;
  CREATE TABLE selected AS SELECT * FROM t_loans; ALTER TABLE t_loans ADD INDEX (amount), COMMENT 'a, DROP id';
  CREATE TABLE IF NOT EXISTS t_loans (id INT); CREATE TABLE alike LIKE t_loans; TRUNCATE alike; ANALYZE TABLE t_loans;
  SET binlog_row_image = MINIMAL;
  UPDATE t_loans SET id = 5, amount = 50 WHERE id = 4; DELETE FROM t_loans WHERE id = 3;`;

/** An XA transaction that is prepared before one run, and committed files later. */
export async function expectLateCommit(replica: BinlogReplica): Promise<void> {
  const session = replica.source.session();
  await session.run(
    "XA START 'late'; INSERT INTO t_marks VALUES (20, 'late'); XA END 'late'; XA PREPARE 'late'",
  );
  await replica.follow("FLUSH BINARY LOGS; INSERT INTO t_marks VALUES (21, 'between'); FLUSH BINARY LOGS");
  const early = await replica.target.rows("SELECT id FROM t_marks WHERE id >= 20");
  await session.run("XA COMMIT 'late'");
  expect(early).toEqual([["21"]]);
  await replica.follow();
}
