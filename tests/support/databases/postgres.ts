import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeDatabase, OWNER, serverOdbcUrl, serverUrl } from "./database.js";
import { startServer } from "./server.js";
import type { DatabaseServer, Recipe, ServerOptions } from "./server.js";
import { parseSeparated, SEPARATORS } from "./session.js";
import type { Client } from "./session.js";

export const POSTGRES_PROGRAMS = process.env.POSTGRES_PROGRAMS ?? "/usr/lib/postgresql/15/bin";

const SETTINGS = {
  listen_addresses: "127.0.0.1",
  unix_socket_directories: "",
  fsync: "off",
  full_page_writes: "off",
  shared_buffers: "32MB",
  timezone: "UTC",
  wal_level: "logical",
};

function psql(url: string): Client {
  const format = ["-A", "-t", "-0", "-F", SEPARATORS.cell, "-P", `null=${SEPARATORS.absent}`];
  return {
    command: [join(POSTGRES_PROGRAMS, "psql"), "-X", "-q", "-w", "-v", "ON_ERROR_STOP=1", ...format, url],
    env: { PGCLIENTENCODING: "UTF8" },
    echo: (text) => `\\echo ${text}`,
    // Only with -0 does the last row end like the others.
    parse: (output) => parseSeparated(output.replaceAll("\0", SEPARATORS.row)),
  };
}

const recipe: Recipe = {
  account: "nobody",
  // SIGQUIT leaves the data as a crash would, and unlike SIGKILL ends the server's other processes too.
  signals: { clean: "SIGINT", crash: "SIGQUIT" },
  firstDatabase: "postgres",
  initialise({ folder, data }) {
    writeFileSync(join(folder, "password"), OWNER.password);
    const flags = "--no-sync --auth=scram-sha-256 --pwfile=password --encoding=UTF8 --locale=C.UTF-8";
    return [join(POSTGRES_PROGRAMS, "initdb"), ...flags.split(" "), "-U", OWNER.user, "-D", data];
  },
  serve({ data, port, certificate, key }, { settings, tls }) {
    const secure = tls ? { ssl: "on", ssl_cert_file: certificate, ssl_key_file: key } : {};
    const all = Object.entries({ ...SETTINGS, port, ...secure, ...settings });
    return [join(POSTGRES_PROGRAMS, "postgres"), "-D", data, ...all.map(([k, v]) => `--${k}=${v}`)];
  },
  database(port, name) {
    const client = psql(serverUrl("postgresql", { ...OWNER, port }, name));
    return describeDatabase({ engine: "postgres", name, port }, client, (access) => ({
      url: serverUrl("postgresql", access, name),
      odbcUrl: serverOdbcUrl("PostgreSQL Unicode", access, name),
    }));
  },
};

export function startPostgres(options: ServerOptions = {}): Promise<DatabaseServer> {
  return startServer(recipe, options);
}
