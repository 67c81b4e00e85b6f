import { join } from "node:path";
import { engines } from "./engines/index.js";
import { bytesAt, freeBytes } from "./machine.js";
import type { Options } from "./options.js";
import { workloads } from "./workloads/index.js";

/** The most by which the folder grows at any moment of the run. */
function bytesNeeded({ recipe, folder, ...options }: Options): number {
  const workload = workloads[recipe.workload];
  const bytes = (part: keyof typeof workload.bytesPerRow) =>
    workload.rows(recipe.size) * workload.bytesPerRow[part];
  let grown = Math.max(0, bytes("files") - bytesAt(join(folder, workload.filesFolder)));
  let peak = grown;
  for (const name of options.engines) {
    const present = bytesAt(engines[name].store({ folder }));
    const loaded = options.reuse && present > 0 ? present : bytes(name);
    peak = Math.max(peak, grown + loaded - present);
    grown += (engines[name].isPeer && !options.keep ? 0 : loaded) - present;
  }
  return peak;
}

export function checkSpace(options: Options): void {
  const gigabytes = (bytes: number) => `${(bytes / 1e9).toFixed(1)} GB`;
  const [needed, free] = [bytesNeeded(options), freeBytes(options.folder)];
  if (needed > free)
    throw new Error(
      `${options.folder} needs about ${gigabytes(needed)} more and has ${gigabytes(free)}; try another --dir`,
    );
}
