/** Looking at the stores: from outside, at their files, and through a server. */
import { DuckDBInstance } from "@duckdb/node-api";
import { statSync } from "node:fs";
import { join } from "node:path";
import { send, tokenOf } from "../../support/accounts.js";
import type { Pass } from "../../support/accounts.js";
import { filesIn } from "../../support/files.js";
import { expect } from "../../support/index.js";
import type { Cell, Project, Reply, Server } from "../../support/index.js";
import { COLUMNS } from "./bank.js";

/** Changes when a file is added, removed or written again. */
export function stampsOf(project: Project, ...folders: string[]): string[] {
  return folders.flatMap((folder) =>
    filesIn(project.path(folder)).map((name) => {
      const { ino, size, mtimeMs } = statSync(project.path(join(folder, name)));
      return `${folder}/${name} ${ino} ${size} ${mtimeMs}`;
    }),
  );
}

/** The date of each file of a cube's history. A file that is not YEAR/DATE-UUID.parquet stands for itself. */
export const datesOfCopies = (keys: string[]) =>
  keys.map((key) => /^(\d{4})\/(\1-\d\d-\d\d)-[-\da-f]+\.parquet$/.exec(key)?.[2] ?? key);

/** The same for the mart. */
export const datesInMart = (project: Project, cube: string) =>
  filesIn(project.path(`.daybook/mart/${cube}`)).map(
    (name) => /^(\d{4}-\d\d-\d\d)[^/]*\.parquet$/.exec(name)?.[1] ?? name,
  );

const outsider = DuckDBInstance.create(":memory:", { threads: "1" }).then((duck) => duck.connect());

/** What someone without daybook finds in a cube's history folder, in the form of `rowsOn`. */
export async function readWithoutDaybook(folder: string): Promise<unknown[][]> {
  if (filesIn(folder).length === 0) return [];
  const columns = COLUMNS.map((name) => (["id", "dpd"].includes(name) ? `${name}::INT` : `${name}::TEXT`));
  const sql = `SELECT ${columns.join()} FROM read_parquet($1) ORDER BY as_of, id`;
  return (await (await outsider).runAndReadAll(sql, [join(folder, "[0-9]*/*.parquet")])).getRows();
}

export const allRows = (cube: string, store: string, where = {}) => {
  return { cube, store, where, list: COLUMNS, dates: "all" };
};

export type User = "admin" | "north";

interface Answer extends Reply {
  status: number;
  grain?: Record<string, string>;
  error?: { message: string; hint: string; archived?: true };
}

/** A server, with an administrator and a user who sees one region. */
export class Counter {
  private constructor(
    readonly server: Server,
    private readonly passes: Record<User, Pass>,
  ) {}

  static async open(project: Project): Promise<Counter> {
    await project.succeed(["user", "add", "boss", "--role", "admin"]);
    await project.succeed(["user", "add", "nora", "--role", "regional", "--set", "region=North"]);
    const passes = { admin: await tokenOf(project, "boss"), north: await tokenOf(project, "nora") };
    return new Counter(await project.serve(), passes);
  }

  async ask(query: object, user: User = "admin"): Promise<Answer> {
    const response = await send(this.server, "POST /api/v1/query", this.passes[user], query);
    return { ...((await response.json()) as Answer), status: response.status };
  }

  /** Averages are rounded, since the order of adding may change their last bits. */
  async rows(query: object, user: User = "admin"): Promise<Cell[][]> {
    const { error, rows, totals = [] } = await this.ask(query, user);
    if (error) expect(error, JSON.stringify(query)).toBeUndefined();
    return [rows, ...totals.map((total) => total.rows)]
      .flat()
      .map((row) => row.map((cell) => (typeof cell === "number" ? Number(cell.toPrecision(12)) : cell)));
  }
}
