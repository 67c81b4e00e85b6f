/**
 * The folder in which daybook runs. Its feed is made of links to the generated files, so that they can arrive
 * one by one, or be replaced by a correction, while the files themselves stay as they are.
 */
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { Dataset } from "../workloads/dataset.js";
import { readSource } from "../workloads/files.js";
import { workloads } from "../workloads/index.js";

export function inbox(dataset: Dataset): string {
  return join(dataset.folder, "inbox");
}

export function emptyInbox(dataset: Dataset): void {
  const model = readSource(workloads[dataset.workload].sources, "daybook.yaml");
  rmSync(inbox(dataset), { recursive: true, force: true });
  mkdirSync(inbox(dataset));
  writeFileSync(join(inbox(dataset), "daybook.yaml"), `${model}\nhome: ../.daybook\n`);
}

/** Puts `content` in the feed, under the name of the generated `file`. */
export function deliver(dataset: Dataset, file: string, content = file): void {
  const link = join(inbox(dataset), relative(dataset.folder, file));
  mkdirSync(dirname(link), { recursive: true });
  rmSync(link, { force: true });
  symlinkSync(content, link);
}
