/** The map, and what can be done to a table while the others run. */
import { statSync } from "node:fs";

import { expect, test } from "./replicas.js";

const SLOTS = "SELECT count(*) FROM pg_replication_slots WHERE database = current_database()";

function tables(...names: string[]): string {
  return names
    .map(
      (name) => `CREATE TABLE ${name} (id int PRIMARY KEY, amount numeric(18,2), notes text);
        INSERT INTO ${name} SELECT n, n * 1.5, 'note ' || n FROM generate_series(1, 20) n;`,
    )
    .join("");
}

test("tables are mapped by name and by pattern, renamed, and lose the columns that are skipped", async ({
  project,
  newDatabase,
  newReplica,
}) => {
  const replica = newReplica(await newDatabase("postgres"), await newDatabase("postgres"));
  const { source, target } = replica;
  await source.run(
    `CREATE SCHEMA bank; ${tables("bank.loans", "bank.payments", "bank.card_a", "bank.card_b", "bank.other")}`,
  );
  const payments = (skip: string) => `bank.payments: {stream: 2, as: staging.payments, skip: [${skip}]}`;

  replica.model(`{bank.loans: {}, bank.lones: {}, ${payments("note")}}`);
  const refusal = await replica.fail();
  expect(refusal).toContain("src has no table bank.lones");
  expect(refusal).toContain("bank.payments has no column note to skip");
  expect(await source.value(SLOTS)).toBe("0");

  replica.model(`{"bank.card*": {as: "cards.*"}, bank.card_b: {}, BANK.Loans: {}, ${payments("notes")}}`);
  expect((await project.succeed(["replicate", "--schema"])).stdout).toMatch(
    /CREATE TABLE "?staging"?\."?payments/,
  );
  expect(await target.value("SELECT count(*) FROM pg_tables WHERE schemaname !~ '^(pg_|information)'")).toBe(
    "0",
  );
  await replica.catchUp();
  await source.run(`UPDATE bank.payments SET amount = 0, notes = 'secret' WHERE id < 5; DELETE FROM bank.card_a WHERE id > 9;
    ${tables("bank.card_c")}`);
  await replica.catchUp();

  expect(
    await target.rows(
      "SELECT schemaname || '.' || tablename FROM pg_tables WHERE schemaname !~ '^(pg_|information)' ORDER BY 1",
    ),
  ).toEqual([
    ["bank.card_b"],
    ["bank.loans"],
    ["cards.card_a"],
    ["cards.card_c"],
    ["public.daybook_streams"],
    ["staging.payments"],
  ]);
  expect((await target.rows("SELECT * FROM staging.payments"))[0]).toHaveLength(2);
  await replica.expectEqual("bank.payments", { as: "staging.payments", columns: "id, amount" });
  await replica.expectEqual("bank.card_a", { as: "cards.card_a" });
  await replica.expectEqual("bank.card_c", { as: "cards.card_c" });
  expect(await source.value(SLOTS)).toBe("2");

  // A stream that has gone lets go of the source, and its table is copied in the one that it moved to.
  replica.model("{bank.loans: {}, bank.payments: {as: staging.payments, skip: [notes]}}");
  await source.run("UPDATE bank.payments SET amount = 7");
  await replica.catchUp();
  await replica.expectEqual("bank.payments", { as: "staging.payments", columns: "id, amount" });
  expect(await source.value(SLOTS)).toBe("1");

  project.editModel((model) => model.replace(/replicas:.*/, ""));
  await project.succeed(["replicate"]);
  expect(await source.value(`SELECT (${SLOTS}) + (SELECT count(*) FROM pg_publication)`)).toBe("0");
  await replica.expectEqual("bank.loans");
});

test("a table that daybook did not make is replaced only when it is told to, and never the source's own", async ({
  newDatabase,
  newReplica,
}) => {
  const replica = newReplica(await newDatabase("postgres"), await newDatabase("postgres"));
  await replica.source.run(tables("loans"));
  await replica.target.run("CREATE TABLE loans (mine text); INSERT INTO loans VALUES ('precious')");
  replica.model("[loans]");
  expect(await replica.fail()).toContain("dst already has a table loans, which this replica did not make");
  expect(await replica.target.rows("SELECT * FROM loans")).toEqual([["precious"]]);
  await replica.catchUp("--overwrite");
  await replica.expectEqual("loans");

  await replica.target.run("ALTER TABLE loans DROP COLUMN notes");
  await replica.catchUp("--copy", "loans");
  await replica.expectEqual("loans");
  await replica.target.run("DROP TABLE loans");
  expect(await replica.fail()).toContain("dst no longer has the table loans");
  await replica.catchUp("--copy", "loans");
  await replica.expectEqual("loans");

  replica.model("[loans]", { to: replica.source.url.replace("postgresql:", "postgres:") });
  const refusal = await replica.project.run(["replicate", "--until-caught-up", "--overwrite"]);
  expect(refusal).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("would replace the source's own table"),
  });
  expect(await replica.source.value("SELECT count(*) FROM loans")).toBe("20");
});

test("a table is paused, resumed, copied again, added and removed while the others run", async ({
  project,
  newDatabase,
  newReplica,
}) => {
  const replica = newReplica(await newDatabase("postgres"), await newDatabase("postgres"));
  const { source, target } = replica;
  await source.run(`${tables("a", "b", "c")}
    CREATE TABLE log (line text); ALTER TABLE log REPLICA IDENTITY FULL; INSERT INTO log VALUES ('x'), ('x')`);
  const write = () =>
    source.run(
      "UPDATE a SET amount = amount + 1; UPDATE b SET amount = amount + 1; INSERT INTO log VALUES ('x')",
    );
  const order = (...args: string[]) => project.succeed(["replicate", "core", ...args]);
  replica.model("[a, b, log]");
  const running = replica.start();
  await replica.becomesEqual("log");
  expect((await project.run(["replicate", "core"])).stderr).toContain(
    "another process is running the replica core",
  );

  await order("--pause", "log");
  await write();
  await replica.catchUp();
  await replica.expectEqual("a");
  expect(await target.value("SELECT count(*) FROM log")).toBe("2");
  expect(replica.states()).toEqual({
    "public.a": "streaming",
    "public.b": "streaming",
    "public.log": "paused",
  });
  await write();
  await replica.catchUp("--resume", "log");
  await replica.expectEqual("log");

  await target.run("DELETE FROM b WHERE id < 9; CREATE VIEW on_b AS SELECT * FROM b; DELETE FROM log");
  await order("--copy", "b", "--copy", "log");
  await write();
  await replica.catchUp();
  await replica.expectEqual("b", { as: "on_b" });
  await replica.expectEqual("log");

  replica.model("[b, c, log]");
  await replica.becomesEqual("c");
  const left = await target.rows("SELECT * FROM a ORDER BY id");
  await write();
  await replica.becomesEqual("b");
  expect(await target.rows("SELECT * FROM a ORDER BY id")).toEqual(left);
  expect((await project.run(["replicate", "core", "--pause", "a"])).code).toBe(2);

  replica.model("[a, b, c, log]");
  await replica.becomesEqual("a");
  await replica.expectEqual("log");
  running.child.kill("SIGTERM");
  expect(await running.ended).toMatchObject({ code: 0 });
});

test("what a replica stores in the home is private, and a user's own SQLite target is not", async ({
  project,
  newDatabase,
}) => {
  const source = await newDatabase("sqlite");
  await source.run("CREATE TABLE loans (id INTEGER PRIMARY KEY)");
  project.write({
    "daybook.yaml": `sources: {src: ${JSON.stringify(source.url)}, own: "sqlite:own.db"}
replicas:
  kept: {from: src, to: mart, tables: [loans]}
  given: {from: src, to: own, tables: [loans]}\n`,
  });
  expect(await project.run(["replicate", "--until-caught-up", "--overwrite"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("name the replica that may overwrite"),
  });
  await project.succeed(["replicate", "--until-caught-up"]);
  const mode = (file: string) => statSync(project.path(file)).mode & 0o777;
  expect(mode(".daybook/replicas/kept/copy.db")).toBe(0o600);
  expect(mode(".daybook/replicas/kept/report.json")).toBe(0o600);
  expect(mode("own.db")).toBe(mode("daybook.yaml") & 0o644);
});

test("--remove does not claim success when it cannot tell what the source keeps", async ({
  project,
  newDatabase,
  newReplica,
}) => {
  const source = await newDatabase("sqlite");
  await source.run("CREATE TABLE loans (id INTEGER PRIMARY KEY)");
  const replica = newReplica(source, await newDatabase("sqlite"));
  replica.model("[loans]");
  await replica.catchUp();
  project.write({ ".daybook/replicas/core/stream-1.json": "{" });
  const refused = await project.run(["replicate", "core", "--remove"]);
  expect(refused.code).toBe(1);
  expect(refused.stderr).toContain("stream-1.json");

  await replica.catchUp();
  await project.succeed(["replicate", "core", "--pause", "loans"]);
  await project.succeed(["replicate", "core", "--remove"]);
  expect(await source.rows("SELECT name FROM sqlite_schema")).toEqual([["loans"]]);

  // An order that was never carried out goes with it.
  await replica.catchUp();
  expect(Object.values(replica.states())).toEqual(["streaming"]);
});
