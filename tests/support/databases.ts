/** What the tests that need a database import. The benchmark uses the files in databases/ directly. */
import type { Database, Engine } from "./databases/database.js";
import { startMariadb } from "./databases/mariadb.js";
import { MYSQLD, startMysql } from "./databases/mysql.js";
import { startPostgres } from "./databases/postgres.js";
import { TcpProxy } from "./databases/proxy.js";
import type { DatabaseServer } from "./databases/server.js";
import { openSqlite } from "./databases/sqlite.js";
import { test as base } from "./index.js";

export { ENGINES, OWNER, quoteName } from "./databases/database.js";
export type { Rows, Session } from "./databases/session.js";
export { expect } from "./index.js";
export { MYSQLD, startMariadb, startMysql, startPostgres };
export type { Database, DatabaseServer, Engine, TcpProxy };

const STARTERS = { postgres: startPostgres, mariadb: startMariadb };
type ServerEngine = keyof typeof STARTERS;

interface WorkerFixtures {
  /** The worker's server of that kind, started when it is first asked for. Other tests use it afterwards. */
  databaseServer: (engine: ServerEngine) => Promise<DatabaseServer>;
}

interface TestFixtures {
  /** An empty database. `clauses` follow the name in CREATE DATABASE. SQLite's is a file in `project`. */
  newDatabase: (engine: Engine, clauses?: string) => Promise<Database>;
  /** A proxy to a database's server, and the database's URLs through it. */
  newProxy: (database: Database) => Promise<TcpProxy & { url: string; odbcUrl: string }>;
}

export const test = base.extend<TestFixtures, WorkerFixtures>({
  databaseServer: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const started: Partial<Record<ServerEngine, Promise<DatabaseServer>>> = {};
      await use((engine) => (started[engine] ??= STARTERS[engine]()));
      await Promise.allSettled(Object.values(started).map(async (server) => (await server).stop()));
    },
    { scope: "worker" },
  ],

  newDatabase: async ({ databaseServer, project }, use) => {
    const made: Database[] = [];
    let files = 0;
    await use(async (engine, clauses) => {
      const database = await (engine === "sqlite"
        ? openSqlite(project.path(`source-${++files}.sqlite`))
        : (await databaseServer(engine)).createDatabase(clauses));
      made.push(database);
      return database;
    });
    await Promise.all(made.map((database) => database.close()));
  },

  // eslint-disable-next-line no-empty-pattern -- As above.
  newProxy: async ({}, use) => {
    const made: TcpProxy[] = [];
    await use(async (database) => {
      const proxy = await TcpProxy.start(database.port);
      made.push(proxy);
      return Object.assign(proxy, database.reachedBy({ port: proxy.port }));
    });
    await Promise.all(made.map((proxy) => proxy.stop()));
  },
});
