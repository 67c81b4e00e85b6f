import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeDatabase, OWNER, serverOdbcUrl, serverUrl } from "./database.js";
import { startServer } from "./server.js";
import type { DatabaseServer, Recipe, ServerOptions } from "./server.js";
import type { Client, Rows } from "./session.js";

const STORAGE = {
  innodb_buffer_pool_size: "64M",
  innodb_log_file_size: "16M",
  innodb_flush_log_at_trx_commit: 2,
  innodb_flush_method: "nosync",
  innodb_doublewrite: 0,
  debug_no_sync: 1,
};

const SETTINGS = {
  ...STORAGE,
  bind_address: "127.0.0.1",
  socket: "socket",
  skip_name_resolve: 1,
  character_set_server: "utf8mb4",
  default_time_zone: "+00:00",
  max_allowed_packet: "64M",
  max_recursive_iterations: 100_000_000,
  server_id: 1,
  log_bin: "binlog",
  binlog_format: "ROW",
  binlog_row_image: "FULL",
  binlog_row_metadata: "FULL",
};

const ENTITIES: Record<string, string> = { "&lt;": "<", "&gt;": ">", "&quot;": '"', "&amp;": "&" };

/** XML is the client's one format that tells NULL from 'NULL'. It prints a zero byte as a space. */
function parseXml(output: string): Rows {
  const rows = output.split("<row>").slice(1);
  return rows.map((row) =>
    Array.from(row.matchAll(/<field name="[^"]*"(?: xsi:nil="true" \/>|>([^<]*)<)/g), ([, text]) =>
      text === undefined ? null : text.replace(/&\w+;/g, (entity) => ENTITIES[entity] ?? entity),
    ),
  );
}

function client(port: number, name: string): Client {
  const flags = `--no-defaults --xml --unbuffered --local-infile --default-character-set=utf8mb4
    --max-allowed-packet=64M --host=127.0.0.1 --port=${port} --user=${OWNER.user}`;
  return {
    command: ["mariadb", ...flags.split(/\s+/), name],
    env: { MYSQL_PWD: OWNER.password },
    echo: (text) => `system echo ${text}`,
    parse: parseXml,
  };
}

export function asFlags(settings: Record<string, string | number>): string[] {
  return Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
}

export const recipe: Recipe = {
  account: "nobody",
  signals: { clean: "SIGTERM", crash: "SIGKILL" },
  firstDatabase: "mysql",
  initialise({ folder, data }) {
    const users = `DELETE FROM mysql.global_priv WHERE user <> 'mariadb.sys';
      FLUSH PRIVILEGES;
      GRANT ALL ON *.* TO ${OWNER.user} IDENTIFIED BY '${OWNER.password}' WITH GRANT OPTION;\n`;
    writeFileSync(join(folder, "users.sql"), users);
    const flags = ["--skip-test-db", "--skip-name-resolve", `--extra-file=${join(folder, "users.sql")}`];
    return [
      "mariadb-install-db",
      "--no-defaults",
      ...flags,
      ...asFlags({ datadir: data, tmpdir: folder, ...STORAGE }),
    ];
  },
  serve({ folder, data, port, certificate, key }, { settings, tls }) {
    const secure: Record<string, string> = tls ? { ssl_cert: certificate, ssl_key: key } : {};
    const all = { datadir: data, tmpdir: folder, port, ...SETTINGS, ...secure, ...settings };
    return ["/usr/sbin/mariadbd", "--no-defaults", ...asFlags(all)];
  },
  database(port, name) {
    return describeDatabase({ engine: "mariadb", name, port }, client(port, name), (access) => ({
      url: serverUrl("mysql", access, name),
      odbcUrl: serverOdbcUrl("MariaDB Unicode", access, name),
    }));
  },
};

export function startMariadb(options: ServerOptions = {}): Promise<DatabaseServer> {
  return startServer(recipe, options);
}
