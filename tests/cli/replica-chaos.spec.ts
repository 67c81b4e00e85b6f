/** Each kind of capture under a random write load, while daybook and both databases fail at random. */
import { setTimeout } from "node:timers/promises";
import { Dice } from "../../bench/workloads/dice.js";
import { expect, startPostgres, test } from "../support/databases.js";
import type { Database, DatabaseServer, Session } from "../support/databases.js";
import { launch } from "../support/daybook.js";
import { seeds } from "../support/seeds.js";
import { sorted } from "./replicas.js";
import { openLedger, randomTransaction, type Ledger } from "./write-load.js";

const CASES = [
  { name: "pgoutput", engine: "postgres", capture: "log" },
  { name: "the binlog", engine: "mariadb", capture: "log" },
  { name: "a queue in SQLite", engine: "sqlite", capture: "queue" },
  { name: "a queue in PostgreSQL", engine: "postgres", capture: "queue" },
] as const;

/** The copy moves about 300 kB. */
const SLOW_BYTES_A_SECOND = 600_000;
const BYTES_INTO_THE_COPY = [60_000, 200_000] as const;

/** Does `work` again and again, on a new session after each failure, until it is stopped. */
function repeat(database: Database, work: (session: Session) => Promise<void>) {
  let session = database.session();
  const state = { isStopped: false, rounds: 0 };
  const running = (async () => {
    while (!state.isStopped) {
      try {
        await work(session);
        state.rounds++;
      } catch {
        await Promise.all([session.close(), setTimeout(50)]);
        session = database.session();
      }
    }
  })();
  const stop = async () => {
    state.isStopped = true;
    await running;
    return state.rounds;
  };
  return { stop, kill: () => session.close() };
}

function write(source: Database, ledger: Ledger, seed: number, writer: number) {
  const dice = new Dice(`writer ${writer} ${seed}`);
  return repeat(source, async (session) => {
    for (const statements of randomTransaction(dice, source.engine, writer, ledger)) {
      await session.run(statements);
      await setTimeout(dice.between(0, 10));
    }
  });
}

function watch(target: Database, ledger: Ledger) {
  const seen = new Set<string | null>();
  const watcher = repeat(target, async (session) => {
    seen.add(await session.value(ledger.imbalance));
    await setTimeout(5);
  });
  return { ...watcher, seen };
}

async function contents(database: Database, { tables }: Ledger) {
  const read = async ([table, columns]: [string, string]) =>
    sorted(await database.rows(`SELECT '${table}', ${columns} FROM ${table}`));
  return (await Promise.all(Object.entries(tables).map(read))).flat();
}

/** Where the source is the worker's PostgreSQL, the target needs another. */
let secondServer: Promise<DatabaseServer> | undefined;
test.afterAll(async () => (await secondServer)?.stop());

for (const seed of seeds(1)) {
  for (const { name, engine, capture } of CASES) {
    test(`by ${name}, the target shows whole transactions and ends equal to the source, seed ${seed}`, async ({
      project,
      databaseServer,
      newDatabase,
      newProxy,
    }) => {
      const dice = new Dice(`${name} ${seed}`);
      const [source, targetServer] = await Promise.all([
        newDatabase(engine),
        engine === "postgres" ? (secondServer ??= startPostgres()) : databaseServer("postgres"),
      ]);
      const target = await targetServer.createDatabase();
      if (engine === "sqlite") await source.run("PRAGMA journal_mode = WAL");
      const ledger = await openLedger(source, capture === "log");
      const proxy = await newProxy(engine === "sqlite" ? target : source);
      const [from, to] = engine === "sqlite" ? [source.url, proxy.url] : [proxy.url, target.url];
      project.write({
        "daybook.yaml": `
          sources: {core: {url: "${from}"}, warehouse: {url: "${to}"}}
          replicas:
            core:
              from: core
              to: warehouse
              capture: ${capture}
              tables: {${Object.keys(ledger.tables)
                .map((table) => `${table}: {as: public.${table}}`)
                .join(", ")}}`,
      });

      const writers = [write(source, ledger, seed, 0), write(source, ledger, seed, 1)];
      const watcher = watch(target, ledger);
      let daybook = launch(project.folder, ["replicate"]);
      const kill = async () => {
        expect(daybook.child.exitCode, daybook.output.stderr).toBeNull();
        daybook.child.kill("SIGKILL");
        await daybook.ended;
      };
      const faults = {
        "kill daybook": async () => {
          await kill();
          daybook = launch(project.folder, ["replicate"]);
        },
        "restart the source": async () => {
          if (engine === "sqlite") await Promise.all(writers.map((writer) => writer.kill()));
          else await (await databaseServer(engine)).restart({ crash: dice.chance(0.5) });
        },
        "restart the target": () => targetServer.restart({ crash: dice.chance(0.5) }),
      };
      const upsets = {
        ...faults,
        "cut the connections": () => proxy.cutAll(),
        "copy a table again": () =>
          project.succeed(["replicate", "core", "--copy", dice.pick(["loans", "deposits"])]),
      };
      const hasRun = async (bytes: number) => {
        const goal = proxy.bytes + bytes;
        await expect.poll(() => proxy.bytes, { intervals: [5], timeout: 60_000 }).toBeGreaterThan(goal);
      };

      try {
        proxy.totalRate = SLOW_BYTES_A_SECOND;
        for (const [what, fault] of dice.several(Object.entries(faults), 2)) {
          await hasRun(dice.between(...BYTES_INTO_THE_COPY));
          await test.step(`during the copy, ${what}`, fault);
        }
        proxy.totalRate = Infinity;
        await expect.poll(() => watcher.seen.size, { intervals: [10], timeout: 60_000 }).toBeGreaterThan(0);
        for (const [what, upset] of dice.several(Object.entries(upsets), Infinity)) {
          await hasRun(dice.between(20_000, 100_000));
          await test.step(what, async () => void (await upset()));
        }
        await hasRun(100_000);
        const written = await Promise.all(writers.map((writer) => writer.stop()));
        await kill();
        await project.succeed(["replicate", "--until-caught-up"]);

        expect(Math.min(...written)).toBeGreaterThan(10);
        expect(await source.value(ledger.imbalance)).toBe("0");
        expect(await contents(target, ledger)).toEqual(await contents(source, ledger));
        expect([...watcher.seen]).toEqual(["0"]);
        await project.succeed(["replicate", "core", "--remove"]);
      } finally {
        daybook.child.kill("SIGKILL");
        await test.info().attach("daybook's last run", { body: (await daybook.ended).stderr });
        await Promise.all([watcher, ...writers].map((each) => each.stop()));
        await target.close();
      }
    });
  }
}
