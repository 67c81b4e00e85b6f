import { describeDatabase } from "./database.js";
import type { Database } from "./database.js";
import { parseSeparated, SEPARATORS } from "./session.js";
import type { Client } from "./session.js";

/** Makes the file if there is none. `path` is absolute. */
export async function openSqlite(path: string): Promise<Database> {
  const format = ["-ascii", "-nullvalue", SEPARATORS.absent];
  const setUp = ["-cmd", ".timeout 60000", "-cmd", "PRAGMA synchronous = OFF"];
  const client: Client = {
    command: ["sqlite3", "-init", "/dev/null", "-batch", ...format, ...setUp, "-bail", path],
    echo: (text) => `.print ${text}`,
    parse: parseSeparated,
  };
  const database = describeDatabase({ engine: "sqlite", name: path, port: 0 }, client, () => ({
    url: `sqlite:${path}`,
    odbcUrl: `odbc:Driver={SQLite3};Database=${path}`,
  }));
  await database.run("VACUUM");
  return database;
}
