/** The programs that are timed. Each run reads one table, and leaves its output in an empty folder. */
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { OWNER } from "../../tests/support/databases/database.js";
import { POSTGRES_PROGRAMS } from "../../tests/support/databases/postgres.js";
import { binary } from "../../tests/support/daybook.js";
import type { Source } from "./sources.js";
import { DAY, type TableName } from "./tables.js";

const JDBC_DRIVER = "/usr/share/java/postgresql.jar";
const MYDUMPER_CHUNKS = 32;
export const JOBS = availableParallelism();

export interface Contender {
  name: string;
  table: TableName;
  command: string[];
  /** A file whose every cell is checked, or else the way to count what it read. */
  output: string | ((folder: string, stdout: string) => number);
  /** For a program that times itself. */
  seconds?: (stdout: string) => number;
}

export function daybook(
  name: string,
  url: string,
  { table = "book", output = "out.csv", jobs = JOBS }: { table?: TableName; output?: string; jobs?: number },
  what = ["--table", table],
): Contender {
  const command = [binary, "extract", url, ...what, "--out", output, "--jobs", String(jobs)];
  return { name, table, command, output };
}

export function daybookOnTheDay({ database: { url } }: Source): Contender[] {
  const query = ["--sql", "SELECT * FROM book WHERE as_of = :day", "--param", `day=${DAY}`];
  return [
    daybook("daybook to CSV", url, {}),
    daybook("daybook to Parquet", url, { output: "out.parquet" }),
    daybook("daybook to CSV, as a query", url, {}, query),
    daybook("daybook to Parquet, as a query", url, { output: "out.parquet" }, query),
  ];
}

export function psql({ database }: Source): Contender {
  const copy = "\\copy book TO out.csv (FORMAT csv, HEADER)";
  const command = [join(POSTGRES_PROGRAMS, "psql"), "-X", database.url, "-c", copy];
  return { name: "psql's \\copy", table: "book", command, output: "out.csv" };
}

/** Compiles the loop into `classes`. */
export function jdbc({ database }: Source, classes: string): Contender {
  execFileSync("javac", ["-d", classes, fileURLToPath(new URL("FetchLoop.java", import.meta.url))]);
  const url = `jdbc:postgresql://127.0.0.1:${String(database.port)}/${database.name}`;
  const args = [url, OWNER.user, OWNER.password, "SELECT * FROM book"];
  return {
    name: "a JDBC loop",
    table: "book",
    command: ["java", "-cp", `${JDBC_DRIVER}:${classes}`, "FetchLoop", ...args],
    output: (_, stdout) => Number(stdout.split(" ")[0]),
    seconds: (stdout) => Number(stdout.split(" ")[1]),
  };
}

/** Each row of an INSERT has a line of its own. */
function countDumpedRows(folder: string): number {
  let rows = 0;
  for (const name of readdirSync(folder).filter((each) => each.startsWith("bank.book."))) {
    const dump = readFileSync(join(folder, name));
    for (let at = dump.indexOf("\n("); at >= 0; at = dump.indexOf("\n(", at + 1)) rows++;
  }
  return rows;
}

export function mydumper({ database, expected }: Source): Contender {
  const flags = {
    ...{ host: "127.0.0.1", port: database.port, ...OWNER, database: database.name, "tables-list": "book" },
    ...{ outputdir: ".", threads: JOBS, rows: Math.ceil(expected.book.rows / MYDUMPER_CHUNKS) },
  };
  const args = Object.entries(flags).map(([name, value]) => `--${name}=${String(value)}`);
  return {
    name: "mydumper",
    table: "book",
    command: ["mydumper", ...args, "--no-schemas"],
    output: countDumpedRows,
  };
}
