import { expect, test } from "../support/databases.js";
import type { Database, TcpProxy } from "../support/databases.js";
import {
  expectRows,
  hasServer,
  makeLoans,
  makeTable,
  MANY,
  ODBC_DRIVERS,
  OWN_DRIVERS,
  parseCsv,
  WAYS,
} from "./extract-tables.js";

const OPENING_BALANCE = 1000;

/** Moves money within `here`, and from there to `there`, for as long as `work` takes. */
async function whileTransferring(db: Database, [here, there]: string[], work: () => Promise<unknown>) {
  let transfers = 0;
  const transfer = () => {
    const amount = ++transfers;
    const [from, to] = [7919, 104_729].map((step) => 1 + ((amount * step) % MANY));
    return `BEGIN; UPDATE ${here} SET balance = balance - ${amount} WHERE id = ${from};
      UPDATE ${there ?? here} SET balance = balance + ${amount} WHERE id = ${to}; COMMIT;`;
  };
  const session = db.session();
  const transferSome = () => session.run(Array.from({ length: 20 }, transfer).join("\n"));
  await transferSome();
  const state = { isWorking: true };
  const working = work().finally(() => (state.isWorking = false));
  const transferring = async () => {
    while (state.isWorking) await transferSome();
  };
  await Promise.all([working, transferring()]);
  await session.close();
}

async function makeAccounts(db: Database, names: string[]): Promise<void> {
  for (const name of names)
    await makeTable(db, name, "id int PRIMARY KEY, balance bigint", `n, ${OPENING_BALANCE}`);
}

function expectWholeTotal(files: string[]): void {
  const balances = files.flatMap((csv) => parseCsv(csv).rows.map(([, balance]) => Number(balance)));
  expect(balances.length).toBe(files.length * MANY);
  expect(balances.some((balance) => balance !== OPENING_BALANCE)).toBe(true);
  expect(balances.reduce((sum, balance) => sum + balance)).toBe(files.length * MANY * OPENING_BALANCE);
}

/** How many connections carried rows. */
const busy = (proxy: TcpProxy) => proxy.connections.filter(({ received }) => received > 15_000).length;

for (const way of WAYS) {
  test(`${way.name}: transfers never move the total, in one table or between two`, async ({
    project,
    newDatabase,
    newProxy,
  }) => {
    const db = await newDatabase(way.engine);
    if (way.engine === "sqlite") await db.run("PRAGMA journal_mode = WAL");
    await makeAccounts(db, ["savings", "deposits"]);
    const proxy = hasServer(way) ? await newProxy(db) : undefined;
    const isParallel = way.url === "url";
    if (proxy && isParallel) proxy.rate = 4e5;

    for (const tables of [["savings"], ["savings", "deposits"]]) {
      const args = [...tables.flatMap((name) => ["--table", name, "--out", `${name}.csv`]), "--jobs", "4"];
      proxy?.reset();
      await whileTransferring(db, tables, () =>
        project.succeed(["extract", (proxy ?? db)[way.url], ...args]),
      );
      expectWholeTotal(tables.map((name) => project.read(`${name}.csv`)));
      if (proxy) expect(busy(proxy) > 1).toBe(isParallel);
    }
  });
}

test("sqlite: transfers never move the total under a rollback journal", async ({ project, newDatabase }) => {
  const db = await newDatabase("sqlite");
  await makeAccounts(db, ["savings", "deposits"]);
  const args = ["--table", "savings", "--table", "deposits", "--out", "{name}.csv", "--jobs", "4"];
  await whileTransferring(db, ["savings", "deposits"], () => project.succeed(["extract", db.url, ...args]));
  expectWholeTotal([project.read("savings.csv"), project.read("deposits.csv")]);
});

const mariadbReader = { name: "a MariaDB user who may only SELECT", engine: "mariadb", url: "url" } as const;

for (const way of [mariadbReader, ...ODBC_DRIVERS.filter(hasServer)]) {
  test(`${way.name}: one connection reads, unless the user gives up the snapshot`, async ({
    project,
    newDatabase,
    newProxy,
  }) => {
    const db = await newDatabase(way.engine);
    await makeLoans(db);
    const reader = way === mariadbReader ? { user: `reader_${db.name}`, password: "only-reads" } : undefined;
    if (reader)
      await db.run(`GRANT SELECT ON ${db.name}.* TO ${reader.user} IDENTIFIED BY '${reader.password}'`);
    const proxy = await newProxy(db);
    const args = [
      "extract",
      db.reachedBy({ ...reader, port: proxy.port })[way.url],
      "--table",
      "loans",
      "--jobs",
      "3",
    ];
    const expected = await db.rows("SELECT * FROM loans");

    const careful = await project.succeed(args);
    expectRows(careful.stdout, expected);
    expect(careful.stderr).toMatch(/note:.*1 connection.*--no-snapshot/);
    expect(busy(proxy)).toBe(1);

    proxy.reset();
    proxy.rate = 1e6;
    expectRows((await project.succeed([...args, "--no-snapshot"])).stdout, expected);
    expect(busy(proxy)).toBe(3);
  });
}

for (const way of OWN_DRIVERS.filter(hasServer)) {
  test(`${way.name}: several tables share as many connections as --jobs allows`, async ({
    project,
    newDatabase,
    newProxy,
  }) => {
    const db = await newDatabase(way.engine);
    await makeLoans(db);
    await makeAccounts(db, ["savings"]);
    const proxy = await newProxy(db);
    for (const jobs of [1, 3]) {
      proxy.reset();
      proxy.rate = 4e6 / jobs;
      const tables = ["--table", "loans", "--table", "savings", "--out", "{name}.csv"];
      await project.succeed(["extract", proxy.url, ...tables, "--jobs", String(jobs)]);
      const holdsLock = way.engine === "mariadb" && jobs > 1 ? 1 : 0;
      expect([proxy.connections.length, busy(proxy)]).toEqual([jobs + holdsLock, jobs]);
    }
  });

  test(`${way.name}: a user with fewer connections than --jobs gets every row`, async ({
    project,
    newDatabase,
  }) => {
    const db = await newDatabase(way.engine);
    await makeLoans(db);
    const [user, password] = [`limited_${db.name}`, "two-at-most"];
    await db.run(
      way.engine === "postgres"
        ? `CREATE USER ${user} PASSWORD '${password}' CONNECTION LIMIT 2; GRANT SELECT ON loans TO ${user}`
        : `GRANT SELECT, RELOAD ON *.* TO ${user} IDENTIFIED BY '${password}' WITH MAX_USER_CONNECTIONS 2`,
    );
    const { url } = db.reachedBy({ user, password });
    const { stdout, stderr } = await project.succeed(["extract", url, "--table", "loans", "--jobs", "6"]);
    expectRows(stdout, await db.rows("SELECT * FROM loans"));
    expect(stderr).toContain("note:");
  });
}
