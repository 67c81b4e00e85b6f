/** What /proc tells of a running process. */
import { readdirSync, readFileSync, readlinkSync } from "node:fs";

/** Leaves out the entries that go between the listing and the reading. */
function readEach(folder: string, read: (path: string) => string): string[] {
  return readdirSync(folder).flatMap((name) => {
    try {
      return [read(`${folder}/${name}`)];
    } catch (error) {
      if (["ENOENT", "ESRCH"].includes((error as NodeJS.ErrnoException).code ?? "")) return [];
      throw error;
    }
  });
}

/** Paths, and such as "socket:[81234]". */
export function openFilesOf(pid: number): string[] {
  return readEach(`/proc/${pid}/fd`, (path) => readlinkSync(path));
}

/** Throws unless it has exactly one. */
export function childOf(pid: number): number {
  const children = readEach(`/proc/${pid}/task`, (path) => readFileSync(`${path}/children`, "utf8")).join("");
  if (!/^\d+ ?$/.test(children)) throw new Error(`process ${pid} has the children [${children}]`);
  return Number(children);
}
