/** A PostgreSQL and a MariaDB that hold the tables, and are kept between runs. */
import { DuckDBInstance, type DuckDBConnection } from "@duckdb/node-api";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Database } from "../../tests/support/databases/database.js";
import { startMariadb } from "../../tests/support/databases/mariadb.js";
import { startPostgres } from "../../tests/support/databases/postgres.js";
import { say } from "../progress.js";
import { quoted } from "../sql.js";
import { defineBank } from "../workloads/portfolio/index.js";
import { DAY, fingerprint, tablesOf, typedColumns } from "./tables.js";
import type { Fingerprint, Server, Table, TableName } from "./tables.js";

export const POSTGRES_VERSION = "SELECT 'PostgreSQL ' || split_part(version(), ' ', 2)";

/** The buffers hold three million rows. */
const SERVERS = {
  postgres: {
    start: startPostgres,
    settings: {
      shared_buffers: "1GB",
      maintenance_work_mem: "512MB",
      wal_level: "minimal",
      max_wal_senders: 0,
    },
    version: POSTGRES_VERSION,
    fill: ({ name, key }: Table, definition: string, file: string) => `
      CREATE TABLE ${name} (${definition});
      \\copy ${name} FROM ${quoted(file)} (FORMAT csv)
      ALTER TABLE ${name} ADD PRIMARY KEY (${key});
      VACUUM (FREEZE, ANALYZE) ${name}`,
  },
  mariadb: {
    start: startMariadb,
    settings: { innodb_buffer_pool_size: "1536M", innodb_log_file_size: "256M" },
    version: "SELECT concat('MariaDB ', substring_index(version(), '-', 1))",
    fill: ({ name, key }: Table, definition: string, file: string) => `
      SET sql_log_bin = 0;
      CREATE TABLE ${name} (${definition}, PRIMARY KEY (${key}));
      LOAD DATA LOCAL INFILE ${quoted(file)} INTO TABLE ${name} FIELDS TERMINATED BY ',';
      ANALYZE TABLE ${name}`,
  },
};

export interface SourceOptions {
  folder: string;
  contracts: number;
  reuse: boolean;
}

interface Loaded {
  contracts: number;
  expected: Record<TableName, Fingerprint>;
}

export interface Source extends Loaded {
  server: Server;
  version: string;
  database: Database;
}

async function fillTable(duckdb: DuckDBConnection, database: Database, table: Table, file: string) {
  const columns = Object.entries(table.columns);
  // MariaDB reads a boolean only as a number.
  const cells = typedColumns(table).map(
    (cell, at) => `${cell.replace("BOOLEAN", "INT")} AS ${columns[at]?.[0] ?? ""}`,
  );
  const rows = `FROM (SELECT ${cells.join(", ")} FROM (${table.select})) ORDER BY ${table.key}`;
  await duckdb.run(`COPY (${rows}) TO ${quoted(file)} (HEADER false)`);
  const definition = columns.map(([name, type]) => `${name} ${type} NOT NULL`).join(", ");
  await database.run(SERVERS[database.engine as Server].fill(table, definition, file));
  rmSync(file);
  return fingerprint(duckdb, table, `(${table.select})`);
}

async function fill(database: Database, tables: Table[], contracts: number, folder: string): Promise<Loaded> {
  const instance = await DuckDBInstance.create(":memory:", { temp_directory: join(folder, "spill") });
  const duckdb = await instance.connect();
  await defineBank(duckdb, contracts);
  await duckdb.run(`CREATE TABLE day AS FROM snapshot(DATE '${DAY}'); DROP TABLE contract`);
  const expected = {} as Loaded["expected"];
  for (const table of tables)
    expected[table.name] = await fillTable(duckdb, database, table, join(folder, "rows.csv"));
  duckdb.closeSync();
  instance.closeSync();
  return { contracts, expected };
}

/** The table `book` alone. `folder` is for files on their way. */
export async function fillPostgresBook(database: Database, contracts: number, folder: string): Promise<void> {
  await fill(database, [tablesOf("postgres").book], contracts, folder);
}

/** Runs the server, with its files in `parent`, for as long as `use` does. */
export async function withSource<Result>(
  server: Server,
  { folder: parent, contracts, reuse }: SourceOptions,
  use: (source: Source) => Promise<Result>,
): Promise<Result> {
  const folder = join(parent, server);
  // It is written last, so it also tells that the tables are whole.
  const record = join(folder, "loaded.json");
  const earlier =
    reuse && existsSync(record) ? (JSON.parse(readFileSync(record, "utf8")) as Loaded) : undefined;
  let loaded = earlier?.contracts === contracts ? earlier : undefined;
  if (!loaded) rmSync(folder, { recursive: true, force: true });

  const running = await SERVERS[server].start({ folder, settings: SERVERS[server].settings });
  try {
    const version = (await running.value(SERVERS[server].version)) ?? server;
    const database = running.database("bank");
    say(`${loaded ? "Reusing" : "Loading"} ${version}`);
    if (!loaded) {
      await running.run("CREATE DATABASE bank");
      loaded = await fill(database, Object.values(tablesOf(server)), contracts, parent);
      writeFileSync(record, JSON.stringify(loaded));
    }
    return await use({ ...loaded, server, version, database });
  } finally {
    await running.stop();
  }
}
