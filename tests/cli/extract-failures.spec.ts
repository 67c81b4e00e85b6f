import { readFileSync } from "node:fs";
import { expect, OWNER, test } from "../support/databases.js";
import type { Database } from "../support/databases.js";
import { launch } from "../support/daybook.js";
import type { Project } from "../support/index.js";
import { freePort } from "../support/ports.js";
import {
  entriesIn,
  expectRows,
  expectRowsInOrder,
  hasServer,
  makeLoans,
  MANY,
  OWN_DRIVERS,
  until,
  WAYS,
} from "./extract-tables.js";

const EARLIER = "yesterday's rows\n";

/** The folder `out`, with a file that a failed extract must leave as it is. */
function withEarlierFile(project: Project, name = "loans.csv") {
  project.write({ [`out/${name}`]: EARLIER });
  const expectUntouched = () => {
    expect(entriesIn(project, "out")).toEqual([name]);
    expect(project.read(`out/${name}`)).toBe(EARLIER);
  };
  return { args: ["--table", "loans", "--out", `out/${name}`, "--jobs", "3"], expectUntouched };
}

for (const way of OWN_DRIVERS.filter(hasServer)) {
  test(`${way.name}: a dropped connection's range is read again, from the same state`, async ({
    project,
    newDatabase,
    newProxy,
  }) => {
    const db = await newDatabase(way.engine);
    await makeLoans(db);
    const proxy = await newProxy(db);
    proxy.rate = 1e6;
    // The first connection is the one that the others took their snapshot from.
    for (const [dropped, order] of [
      [[0], []],
      [[1, 2], ["--order"]],
    ] as [number[], string[]][]) {
      const expected = await db.rows("SELECT * FROM loans ORDER BY id");
      proxy.reset();
      proxy.onConnection = (connection) => {
        if (dropped.includes(connection.index)) connection.cutAfter = 140_000;
      };
      const running = project.succeed(["extract", proxy.url, "--table", "loans", "--jobs", "3", ...order]);
      await until(() => proxy.bytes > 60_000);
      await db.run("UPDATE loans SET balance = balance + 1 WHERE id % 100 = 0");
      (order.length > 0 ? expectRowsInOrder : expectRows)((await running).stdout, expected);
      expect(dropped.map((index) => proxy.connections[index]?.received)).toEqual(dropped.map(() => 140_000));
    }
  });
}

for (const way of WAYS.filter(hasServer)) {
  test(`${way.name}: losing every connection fails, and leaves the earlier file`, async ({
    project,
    newDatabase,
    newProxy,
  }) => {
    const db = await newDatabase(way.engine);
    await makeLoans(db);
    const { args, expectUntouched } = withEarlierFile(project);
    const proxy = await newProxy(db);
    proxy.totalRate = 5e5;
    // psqlODBC 13.02 follows a null pointer if it is cut off in any block of a cursor's rows but the first.
    const url = proxy[way.url] + (way.name === "postgres by ODBC" ? `;Fetch=${MANY + 1}` : "");
    // After `cutAll` the database answers again, but the state that was being read is gone.
    for (const fault of ["cutAll", "refuse"] as const) {
      proxy.reset();
      const running = project.run(["extract", url, ...args]);
      await until(() => proxy.bytes > 150_000);
      proxy[fault]();
      const { code, stderr } = await running;
      expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining("error: ") });
      expect(stderr).not.toContain(OWNER.password);
      expectUntouched();
    }
  });

  test(`${way.name}: no server, or a wrong password, is a failure that shows no password`, async ({
    project,
    newDatabase,
  }) => {
    const db = await newDatabase(way.engine);
    const { args, expectUntouched } = withEarlierFile(project);
    for (const access of [
      { port: await freePort(), password: OWNER.password },
      { password: "n0t-the-one" },
    ]) {
      const { code, stderr } = await project.run(["extract", db.reachedBy(access)[way.url], ...args]);
      expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining("error: ") });
      expect(stderr).not.toContain(access.password);
      expectUntouched();
    }
  });
}

const FAILS_LATE = {
  postgres: "1 / (id - 11000)",
  mariadb: "9223372036854775807 + (id = 11000)",
  sqlite: "abs(-9223372036854775807 - (id = 11000))",
};

for (const way of WAYS) {
  test(`${way.name}: an error late in the second query leaves no file of either`, async ({
    project,
    newDatabase,
  }) => {
    const db = await newDatabase(way.engine);
    await makeLoans(db);
    const { args, expectUntouched } = withEarlierFile(project);
    const failing = [
      "--sql",
      `SELECT id, ${FAILS_LATE[way.engine]} AS x FROM loans`,
      "--out",
      "out/x.parquet",
    ];
    const { code, stderr } = await project.run(["extract", db[way.url], ...args, ...failing]);
    expect(stderr).toMatch(/error: .*(division by zero|out of range|overflow)/);
    expect([1, 2]).toContain(code);
    expectUntouched();
  });
}

for (const name of ["loans.csv", "loans.parquet"]) {
  test(`a signal leaves no part of ${name}, and the earlier one as it was`, async ({
    project,
    newDatabase,
    newProxy,
  }) => {
    const db = await newDatabase("postgres");
    await makeLoans(db);
    const { args, expectUntouched } = withEarlierFile(project, name);
    const proxy = await newProxy(db);
    proxy.totalRate = 1.5e6;
    for (const signal of ["SIGTERM", "SIGHUP", "SIGKILL"] as const) {
      proxy.reset();
      const { child, ended } = launch(project.folder, ["extract", proxy.url, ...args]);
      await until(() => proxy.bytes > 400_000);
      child.kill(signal);
      expect((await ended).code).not.toBe(0);
      expectUntouched();
    }
  });
}

/** Each would take many minutes, and notices no closed socket meanwhile. */
const ENDLESS = {
  postgres: "SELECT id, pg_sleep(600)::text AS x FROM loans",
  mariadb: "SELECT id, benchmark(1e10, md5(id)) AS x FROM loans",
  sqlite:
    "SELECT id, (SELECT count(*) FROM loans a, loans b WHERE a.balance < b.balance + loans.id) AS x FROM loans",
};

async function countEndless(db: Database): Promise<number> {
  const running =
    db.engine === "postgres"
      ? "pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'"
      : "information_schema.processlist WHERE db = database() AND id <> connection_id() AND time_ms > 200 AND info IS NOT NULL";
  return Number(await db.value(`SELECT count(*) FROM ${running}`));
}

/** The hundredths of a second for which a process has computed. */
function processorTicks(pid: number | undefined): number {
  return Number(readFileSync(`/proc/${pid}/stat`, "utf8").split(" ")[13]);
}

for (const way of WAYS) {
  test(`${way.name}: SIGINT stops the query in the source`, async ({ project, newDatabase }) => {
    const db = await newDatabase(way.engine);
    await makeLoans(db);
    project.write({ "out/.keep": "" });
    const args = ["extract", db[way.url], "--sql", ENDLESS[way.engine], "--out", "out/x.csv", "--jobs", "2"];
    const { child, ended } = launch(project.folder, args);
    try {
      await until(async () =>
        hasServer(way) ? (await countEndless(db)) > 0 : processorTicks(child.pid) > 40,
      );
      child.kill("SIGINT");
      await until(() => (child.exitCode ?? child.signalCode) !== null);
    } finally {
      child.kill("SIGKILL");
    }
    expect((await ended).code).not.toBe(0);
    if (hasServer(way)) await expect.poll(() => countEndless(db)).toBe(0);
    expect(entriesIn(project, "out")).toEqual([".keep"]);
  });
}
