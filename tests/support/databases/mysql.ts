/** MySQL itself, which `./dev test` takes from conda-forge. MariaDB's client talks to it. */
import { writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { repository } from "../daybook.js";
import { OWNER } from "./database.js";
import { asFlags, recipe as mariadb } from "./mariadb.js";
import { startServer } from "./server.js";
import type { DatabaseServer, Recipe, ServerOptions } from "./server.js";

export const MYSQLD = process.env.MYSQLD ?? join(repository, "build/mysql/bin/mysqld");

const STORAGE = {
  user: userInfo().username,
  innodb_buffer_pool_size: "64M",
  innodb_redo_log_capacity: "16M",
  innodb_flush_log_at_trx_commit: 2,
  innodb_flush_method: "nosync",
  innodb_doublewrite: "OFF",
  performance_schema: "OFF",
};

const SETTINGS = {
  ...STORAGE,
  bind_address: "127.0.0.1",
  socket: "socket",
  loose_mysqlx: "OFF",
  skip_name_resolve: 1,
  default_time_zone: "+00:00",
  cte_max_recursion_depth: 100_000_000,
  sync_binlog: 0,
  binlog_row_metadata: "FULL",
};

const recipe: Recipe = {
  ...mariadb,
  /* Another user may not be able to reach the repository. */
  account: STORAGE.user,
  initialise({ folder, data }) {
    const users = `CREATE USER ${OWNER.user} IDENTIFIED BY '${OWNER.password}';
      GRANT ALL ON *.* TO ${OWNER.user} WITH GRANT OPTION;
      DROP USER root@localhost;\n`;
    writeFileSync(join(folder, "users.sql"), users);
    const flags = asFlags({
      datadir: data,
      tmpdir: folder,
      init_file: join(folder, "users.sql"),
      ...STORAGE,
    });
    return [MYSQLD, "--no-defaults", "--initialize-insecure", ...flags];
  },
  serve({ folder, data, port }, { settings }) {
    return [
      MYSQLD,
      "--no-defaults",
      ...asFlags({ datadir: data, tmpdir: folder, port, ...SETTINGS, ...settings }),
    ];
  },
};

export function startMysql(options: Omit<ServerOptions, "tls"> = {}): Promise<DatabaseServer> {
  return startServer(recipe, options);
}
