/** What becomes of a table whose definition changes, under each kind of capture. */
import { expect, test } from "./replicas.js";

const CAPTURES = [
  { name: "pgoutput", engine: "postgres", more: "" },
  { name: "binlog", engine: "mariadb", more: "" },
  { name: "a queue", engine: "postgres", more: "capture: queue" },
] as const;

for (const { name, engine, more } of CAPTURES) {
  test(`${name}: safe changes are followed, and any other stops that table alone`, async ({
    newDatabase,
    newReplica,
  }) => {
    const replica = newReplica(await newDatabase(engine), await newDatabase("postgres"));
    const { source, target } = replica;
    const retype = (column: string, type: string) =>
      `ALTER TABLE t ${engine === "postgres" ? `ALTER ${column} TYPE` : `MODIFY ${column}`} ${type};`;
    await source.run(`CREATE TABLE t (id int PRIMARY KEY, code varchar(3), amount decimal(5,2), small int);
      CREATE TABLE other (id int PRIMARY KEY); INSERT INTO t VALUES (1, 'a', 1.5, 1), (2, 'b', 2.5, 2)`);
    replica.model("[t, other]", { more });
    await replica.catchUp();

    await source.run("ALTER TABLE t ADD COLUMN region varchar(9) DEFAULT 'North'");
    await replica.catchUp();
    await replica.expectEqual("t");

    await source.run(`INSERT INTO t VALUES (3, 'c', 3.5, 3, 'South'); ALTER TABLE t ADD COLUMN notes text;
      ${retype("code", "varchar(20)")} ${retype("amount", "decimal(12,4)")} ${retype("small", "bigint")}
      INSERT INTO t VALUES (4, 'much longer', 1234567.8912, 5000000000, 'East', NULL)`);
    await replica.catchUp();
    await replica.expectEqual("t");

    await source.run(`UPDATE t SET notes = 'kept'; ALTER TABLE t RENAME COLUMN notes TO remarks;
      UPDATE t SET remarks = 'new', small = 9 WHERE id = 1; INSERT INTO other VALUES (1)`);
    const stopped = await replica.fail();
    expect(stopped).toMatch(/t is stopped: .*notes/);
    expect(stopped).toContain("--copy");
    await replica.expectEqual("other");
    expect(await target.rows("SELECT count(*), max(small) FROM t WHERE id < 4")).toEqual([["3", "3"]]);

    await source.run("ALTER TABLE t RENAME COLUMN remarks TO notes");
    await replica.catchUp();
    await replica.expectEqual("t");

    await source.run("ALTER TABLE t DROP COLUMN region; DELETE FROM t WHERE id = 2");
    expect(await replica.fail()).toMatch(/t is stopped: .*region/);
    expect(await target.value("SELECT region FROM t WHERE id = 2")).toBe("North");
    await replica.catchUp("--copy", "t");
    await replica.expectEqual("t");

    await source.run("DROP TABLE t; INSERT INTO other VALUES (2)");
    expect(await replica.fail()).toContain("src has no table t");
    await replica.expectEqual("other");
    expect(await target.value("SELECT count(*) FROM t")).toBe("3");
  });
}

test("values that an ALTER gives while it runs arrive, with or without a change", async ({
  newDatabase,
  newReplica,
}) => {
  const replica = newReplica(await newDatabase("postgres"), await newDatabase("postgres"));
  await replica.source.run("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)");
  replica.model("[t]");
  replica.start();
  await replica.becomesEqual("t");
  await replica.source.run(`BEGIN; INSERT INTO t VALUES (2); ALTER TABLE t ADD COLUMN a int DEFAULT 7;
    INSERT INTO t VALUES (3, 8); COMMIT`);
  await replica.becomesEqual("t");
  await replica.source.run("ALTER TABLE t ADD COLUMN b float8 DEFAULT random()");
  await replica.becomesEqual("t");
  await replica.source.run("ALTER TABLE t ALTER a TYPE int USING a * 100");
  await replica.becomesEqual("t");
});
