/** Changes to the book: a backlog beside PostgreSQL's own subscription, and the lag under a steady load. */
import { setTimeout } from "node:timers/promises";
import type { Database } from "../../tests/support/databases/database.js";
import { say } from "../progress.js";
import { greatest, median, percentile } from "../statistics.js";
import { secondsFor } from "../timing.js";
import { ROUNDS, type Copies, type Rivalry } from "./copy.js";
import { checkCopy, digestOf, settle, type Replica, type Site } from "./site.js";

export const UPDATES_EACH = 3;
const CONTRACTS_FOR_EACH_TRANSACTION = 15;
const LAG_SECONDS = 15;
const PULSES_A_SECOND = 100;
const POLL_MS = 20;

export interface Backlog extends Rivalry {
  transactions: number;
}

export interface Lag {
  /** Transactions a second. */
  wanted: number;
  reached: number;
  /** In seconds. */
  median: number;
  p99: number;
  most: number;
}

/**
 * Each transaction updates rows from all over the book, and no row is updated twice. Only the pulse waits for
 * the disk: it comes at the end and, with a `rate` of transactions a second, all along. Gives the seconds.
 */
async function write(bank: Database, transactions: number, seed: number, rate?: number): Promise<number> {
  const pulse = `SET LOCAL synchronous_commit = on; UPDATE pulse SET at = clock_timestamp(); COMMIT;`;
  const pace = (each: number) => `
    IF done % ${String(UPDATES_EACH * Math.ceil(each / PULSES_A_SECOND))} = 0 THEN
      PERFORM pg_sleep_until(began + make_interval(secs => done / ${String(UPDATES_EACH * each)}::float8));
      ${pulse}
    END IF;`;
  const session = bank.session();
  await session.run(`SET synchronous_commit = off; SET work_mem = '256MB';
    CREATE TEMPORARY TABLE picked AS SELECT as_of, kind, contract_no FROM book
    ORDER BY hashtextextended(kind || contract_no, ${String(seed)}) LIMIT ${String(UPDATES_EACH * transactions)}`);
  const seconds = await secondsFor(() =>
    session.run(`DO $$ DECLARE pick record; done int := 0; began timestamptz := clock_timestamp(); BEGIN
      FOR pick IN SELECT * FROM picked LOOP
        UPDATE book SET balance = balance + 1.25, interest = interest + 0.01
        WHERE (as_of, kind, contract_no) = (pick.as_of, pick.kind, pick.contract_no);
        done := done + 1;
        IF done % ${String(UPDATES_EACH)} = 0 THEN COMMIT; END IF;
        ${rate ? pace(rate) : ""}
      END LOOP;
      ${pulse}
    END $$`),
  );
  await session.close();
  return seconds;
}

async function waitFor(database: Database, condition: string): Promise<void> {
  const session = database.session();
  while ((await session.value(`SELECT ${condition}`)) !== "t") await setTimeout(POLL_MS);
  await session.close();
}

const hasPulseOf = async (bank: Database) =>
  `at = '${String(await bank.value("SELECT at FROM pulse"))}' FROM pulse`;

/** The two take turns in going first. */
export async function timeBacklog(site: Site, { replica, peer }: Copies): Promise<Backlog> {
  const { bank, contracts } = site;
  const transactions = Math.round(contracts / CONTRACTS_FOR_EACH_TRANSACTION);
  const backlog: Backlog = { transactions, daybook: [], peer: [] };
  await bank.run("CREATE PUBLICATION peer FOR TABLE book, pulse");
  await peer.run(`CREATE SUBSCRIPTION peer CONNECTION '${bank.url}' PUBLICATION peer
    WITH (copy_data = false, enabled = false)`);
  for (let round = 0; round < ROUNDS; round++) {
    say(`Writing ${transactions.toLocaleString("en")} transactions`);
    await write(bank, transactions, round);
    const isCaughtUp = await hasPulseOf(bank);
    const subscribe = async () => {
      await peer.run("ALTER SUBSCRIPTION peer ENABLE");
      await waitFor(peer, isCaughtUp);
    };
    const turns = [
      ["peer", "the subscription", subscribe],
      ["daybook", "daybook", () => replica.catchUp()],
    ] as const;
    for (const [who, name, apply] of round % 2 ? [...turns].reverse() : turns) {
      await settle(site);
      const taken = await secondsFor(apply);
      say(`The backlog by ${name}: ${taken.toFixed(2)} s`);
      backlog[who].push(taken);
      await peer.run("ALTER SUBSCRIPTION peer DISABLE");
    }
    const expected = await digestOf(bank, "book");
    await checkCopy("the subscription", peer, "book", expected);
    await checkCopy("daybook", replica.target, "book", expected);
  }
  await peer.run("DROP SUBSCRIPTION peer");
  return backlog;
}

/** The age of the pulse that the target shows, from its first until `work` is done. */
async function agesDuring(target: Database, work: Promise<unknown>, since: string): Promise<number[]> {
  const state = { isDone: false };
  const finish = () => (state.isDone = true);
  work.then(finish, finish);
  const [session, ages] = [target.session(), [] as number[]];
  while (!state.isDone) {
    const age = await session.value(
      `SELECT extract(epoch FROM clock_timestamp() - at) FROM pulse WHERE at > '${since}'`,
    );
    if (age) ages.push(Number(age));
    await setTimeout(POLL_MS);
  }
  await session.close();
  return ages;
}

export async function timeLag(site: Site, replica: Replica, wanted: number): Promise<Lag> {
  const { bank, contracts } = site;
  const transactions = Math.floor(Math.min(wanted * LAG_SECONDS, (0.9 * contracts) / UPDATES_EACH));
  say(`Writing ${wanted.toFixed(0)} transactions a second`);
  await settle(site);
  const lag = await replica.runDuring(async () => {
    await bank.run("UPDATE pulse SET at = now()");
    await waitFor(replica.target, await hasPulseOf(bank));
    const since = String(await bank.value("SELECT now()"));
    const writing = write(bank, transactions, ROUNDS, wanted);
    const ages = await agesDuring(replica.target, writing, since);
    const reached = transactions / (await writing);
    await waitFor(replica.target, await hasPulseOf(bank));
    return { wanted, reached, median: median(ages), p99: percentile(ages, 99), most: greatest(ages) };
  });
  await checkCopy("daybook", replica.target, "book", await digestOf(bank, "book"));
  return lag;
}
