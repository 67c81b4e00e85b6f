import { peakMemoryDuring } from "../machine.js";
import type { Loader } from "./engine.js";

/** A peer runs in this process, and takes one file at a time. */
export function peerLoader(insert: (file: string) => Promise<unknown>, close: () => Promise<void>): Loader {
  const insertAll = async (files: string[]) => {
    for (const file of files) await insert(file);
  };
  return { add: (files) => peakMemoryDuring(process.pid, insertAll(files)), close };
}
