/** Looking at what the stores hold: their files, and their rows. */
import { DuckDBInstance } from "@duckdb/node-api";
import { statSync } from "node:fs";
import { join } from "node:path";
import { filesIn } from "../../support/files.js";
import type { Project } from "../../support/index.js";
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
