/** Two PostgreSQL servers that lose no commit, and daybook between them. The source is kept between runs. */
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Database } from "../../tests/support/databases/database.js";
import { startPostgres } from "../../tests/support/databases/postgres.js";
import type { DatabaseServer } from "../../tests/support/databases/server.js";
import { describeFailure, launch, succeed } from "../../tests/support/daybook.js";
import { fillPostgresBook, POSTGRES_VERSION, type SourceOptions } from "../extract/sources.js";
import { flushWrites } from "../machine.js";
import { say } from "../progress.js";
import { timeCommand } from "../timing.js";

/** No checkpoint or vacuum begins in the middle of a timing, and a subscription starts when it is told to. */
const SETTINGS = {
  ...{ fsync: "on", full_page_writes: "on", shared_buffers: "2GB", maintenance_work_mem: "512MB" },
  ...{
    max_wal_size: "8GB",
    checkpoint_timeout: "1h",
    autovacuum: "off",
    wal_retrieve_retry_interval: "20ms",
  },
};

/** The writer's last word: a copy that has it has all that came before. */
const PULSE = `CREATE TABLE pulse (id int PRIMARY KEY, at timestamptz); INSERT INTO pulse VALUES (1, now())`;

export interface Site {
  folder: string;
  servers: Record<"source" | "target", DatabaseServer>;
  /** On the source, with the tables `book` and `pulse`. */
  bank: Database;
  contracts: number;
}

export async function describeSource({ bank }: Site): Promise<{ version: string; rows: number }> {
  return {
    version: String(await bank.value(POSTGRES_VERSION)),
    rows: Number(await bank.value("SELECT count(*) FROM book")),
  };
}

export async function emptyDatabase(server: DatabaseServer, name: string): Promise<Database> {
  await server.run(`DROP DATABASE IF EXISTS ${name} WITH (FORCE); CREATE DATABASE ${name}`);
  return server.database(name);
}

/** So that a timing inherits no dirty pages, and pays for its own full-page writes. */
export async function settle({ servers, folder }: Site): Promise<void> {
  await Promise.all([servers.source.run("CHECKPOINT"), servers.target.run("CHECKPOINT")]);
  flushWrites(folder);
}

/** The count of a table's rows, and a hash of all their cells, by PostgreSQL itself. */
export function digestOf(database: Database, table: string): Promise<string | null> {
  return database.value(
    `SELECT count(*) || ' ' || sum(hashtextextended(t::text COLLATE "C", 0)) FROM ${table} t`,
  );
}

export async function checkCopy(who: string, copy: Database, table: string, expected: string | null) {
  if ((await digestOf(copy, table)) !== expected)
    throw new Error(`${who} gave another ${table} than the source has`);
}

export class Replica {
  private constructor(
    private readonly folder: string,
    readonly target: Database,
  ) {}

  /** With an empty target. It has not run yet. */
  static async define(site: Site, source: Database, tables: string[]): Promise<Replica> {
    const target = await emptyDatabase(site.servers.target, "by_daybook");
    const folder = join(site.folder, "project");
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder);
    const model = {
      sources: { core: { url: source.url }, warehouse: { url: target.url } },
      replicas: {
        core: { from: "core", to: "warehouse", tables: Object.fromEntries(tables.map((name) => [name, {}])) },
      },
    };
    writeFileSync(join(folder, "daybook.yaml"), JSON.stringify(model, null, 2));
    return new Replica(folder, target);
  }

  async catchUp(): Promise<{ seconds: number; peakMemory: number }> {
    const args = ["replicate", "--until-caught-up"];
    const { outcome, ...figures } = await timeCommand(this.folder, args);
    if (outcome.code !== 0) throw new Error(describeFailure(args, outcome));
    return figures;
  }

  async runDuring<Result>(work: () => Promise<Result>): Promise<Result> {
    const { child, ended } = launch(this.folder, ["replicate"]);
    const failure = ended.then((outcome) =>
      Promise.reject(new Error(describeFailure(["replicate"], outcome))),
    );
    try {
      return await Promise.race([work(), failure]);
    } finally {
      child.kill("SIGTERM");
      await ended;
    }
  }

  async remove(): Promise<void> {
    await succeed(this.folder, ["replicate", "core", "--remove"]);
  }
}

/** A run that was cut short leaves its slots and publications. */
async function tidy(bank: Database): Promise<void> {
  await bank.run(`SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots;
    SELECT format('DROP PUBLICATION %I', pubname) FROM pg_publication \\gexec
    VACUUM`);
}

export async function withSite<Result>(
  { folder, contracts, reuse }: SourceOptions,
  use: (site: Site) => Promise<Result>,
): Promise<Result> {
  // It is written last, so it also tells that the tables are whole.
  const record = join(folder, "source", "contracts");
  const isLoaded = reuse && existsSync(record) && readFileSync(record, "utf8") === String(contracts);
  rmSync(isLoaded ? join(folder, "target") : folder, { recursive: true, force: true });
  const [source, target] = await Promise.all([
    startPostgres({ folder: join(folder, "source"), settings: SETTINGS }),
    startPostgres({ folder: join(folder, "target"), settings: { ...SETTINGS, wal_level: "replica" } }),
  ]);
  try {
    const bank = source.database("bank");
    say(`${isLoaded ? "Reusing" : "Loading"} the source`);
    if (!isLoaded) {
      await source.run("CREATE DATABASE bank");
      await fillPostgresBook(bank, contracts, folder);
      await bank.run(PULSE);
      writeFileSync(record, String(contracts));
    }
    await tidy(bank);
    return await use({ folder, servers: { source, target }, bank, contracts });
  } finally {
    await Promise.all([source.stop(), target.stop()]);
    rmSync(target.folder, { recursive: true, force: true });
  }
}
