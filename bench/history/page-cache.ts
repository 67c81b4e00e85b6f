/** Which of a folder's files have been read, as the kernel's page cache shows it. */
import { execFileSync } from "node:child_process";
import { flushWrites } from "../machine.js";

/** The bytes that are cached, in whole pages, by the path of each file that has any. */
export function cachedFiles(folder: string): Map<string, number> {
  const fincore = ["fincore", "--bytes", "--raw", "--noheadings", "--output", "RES,FILE"];
  const lines = execFileSync("find", [".", "-type", "f", "-exec", ...fincore, "{}", "+"], {
    cwd: folder,
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  return new Map(
    [...lines.matchAll(/^([1-9]\d*) (.*)$/gm)].map(([, bytes, path = ""]) => [path, Number(bytes)]),
  );
}

export function evict(folder: string): void {
  flushWrites(folder);
  const input = [...cachedFiles(folder).keys()].join("\n");
  execFileSync("xargs", ["-I@", "dd", "if=@", "iflag=nocache", "count=0", "status=none"], {
    cwd: folder,
    input,
  });
  if (cachedFiles(folder).size > 0) throw new Error(`${folder} stays in memory; choose a --dir on a disk`);
}
