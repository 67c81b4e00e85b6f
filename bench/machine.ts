/** What the operating system tells of the hardware, the disk and a process's memory. */
import { execFileSync } from "node:child_process";
import { lstatSync, readdirSync, readFileSync, statfsSync } from "node:fs";
import { availableParallelism, cpus, loadavg, totalmem } from "node:os";
import { join } from "node:path";
import { repository } from "../tests/support/daybook.js";

const SAMPLE_MS = 50;

export function describeMachine(): string {
  const processor = cpus()[0]?.model ?? "unknown processor";
  const memory = (totalmem() / 2 ** 30).toFixed(0);
  const load = (loadavg()[0] ?? 0).toFixed(1);
  return `${processor}, ${String(availableParallelism())} cores, ${memory} GiB; load average ${load}`;
}

/** In bytes a second. */
export function measureBandwidth(): number {
  return Number(execFileSync(join(repository, "build/bandwidth"), { encoding: "utf8" }));
}

/** So that the disk's work on a load does not run beside the queries. */
export function flushWrites(folder: string): void {
  execFileSync("sync", ["--file-system", folder]);
}

/** Of a file, or of a folder with all that it holds; 0 if it is missing. */
export function bytesAt(path: string): number {
  const entry = lstatSync(path, { throwIfNoEntry: false });
  if (!entry?.isDirectory()) return entry?.size ?? 0;
  return readdirSync(path).reduce((sum, name) => sum + bytesAt(join(path, name)), 0);
}

export function freeBytes(folder: string): number {
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize;
}

/** Resident memory without mapped files, which belong to the page cache. 0 once the process has ended. */
export function ownMemory(pid: number): number {
  try {
    const status = readFileSync(`/proc/${String(pid)}/status`, "utf8");
    return Number(/^RssAnon:\s*(\d+) kB/m.exec(status)?.[1] ?? 0) * 1024;
  } catch {
    return 0;
  }
}

/** Waits for `work`, and gives the most memory that the process was seen to hold meanwhile. */
export async function peakMemoryDuring(pid: number, work: Promise<unknown>): Promise<number> {
  let peak = 0;
  const sample = () => (peak = Math.max(peak, ownMemory(pid)));
  const timer = setInterval(sample, SAMPLE_MS);
  try {
    await work;
    return sample();
  } finally {
    clearInterval(timer);
  }
}
