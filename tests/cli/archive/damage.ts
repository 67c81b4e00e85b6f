/** Finding a stored file, and harming it. */
import { readFileSync, writeFileSync } from "node:fs";
import { filesIn } from "../../support/files.js";
import type { Project } from "../../support/index.js";

/** The first file below a folder of the project whose name has all these parts. */
export function findFile(project: Project, folder: string, ...parts: string[]): string {
  const name = filesIn(project.path(folder)).find((path) => parts.every((part) => path.includes(part)));
  if (!name) throw new Error(`${folder} has no file with ${parts.join(" and ")}`);
  return project.path(`${folder}/${name}`);
}

/** In place, so that a process which has the file open sees it. Gives the bytes that it had. */
export function flipBit(path: string, at = 60): Buffer {
  const whole = readFileSync(path);
  writeFileSync(
    path,
    whole.map((byte, place) => (place === at ? byte ^ 1 : byte)),
    { flag: "r+" },
  );
  return whole;
}
