/**
 * Runs a command with interposer.c, which stops at each call that changes a file of the project, DuckDB's and SQLite's too.
 * A test can count those steps, look at the home between them, and make any of them go wrong.
 */
import { once } from "node:events";
import { existsSync, realpathSync } from "node:fs";
import { createServer } from "node:net";
import { join, relative } from "node:path";
import { createInterface } from "node:readline";
import { repository } from "../daybook.js";
import type { Outcome } from "../daybook.js";
import type { Project } from "../project.js";

const INTERPOSER = join(repository, "build/libinterposer.so");

export interface Step {
  /** From 1. */
  number: number;
  call: "write" | "sync" | "rename" | "link" | "mkdir" | "unlink";
  /** Within the project. For a rename or a link it is the new name. */
  path: string;
}

/** `full` is ENOSPC and `io` EIO. `damage` flips a bit of what a write writes, and reports success. */
export type Fault = "kill" | "full" | "io" | "damage";

/** The step waits until this has answered. */
export type Judge = (step: Step) => Fault | undefined | Promise<Fault | undefined>;

export interface Watched extends Outcome {
  steps: Step[];
}

/** Runs a command to its end, whatever its exit code. An error of the judge kills it, and is thrown. */
export async function watch(project: Project, args: string[], judge?: Judge): Promise<Watched> {
  if (!existsSync(INTERPOSER)) throw new Error(`${INTERPOSER} is absent; run: ninja -C build interposer`);
  const root = realpathSync(project.folder);
  const steps: Step[] = [];
  let failure: Error | undefined;

  const answer = async (question: string) => {
    const [, call, path = ""] = /^(\w+) (.*)$/.exec(question) ?? [];
    if (!`${path}/`.startsWith(`${root}/`)) return undefined;
    const step = { number: steps.length + 1, call: call as Step["call"], path: relative(root, path) };
    steps.push(step);
    try {
      return await judge?.(step);
    } catch (error) {
      failure ??= error as Error;
      return "kill";
    }
  };
  const listener = createServer((line) => {
    // One thread may be killed while another waits here.
    createInterface(line)
      .on("error", () => undefined)
      .once("line", (question) => void answer(question).then((fault) => line.end((fault ?? "go").charAt(0))));
  });
  const socket = `${root}.socket`;
  await once(listener.listen(socket), "listening");
  try {
    const outcome = await project.run(args, { env: { LD_PRELOAD: INTERPOSER, FAULT_SOCKET: socket } });
    if (failure) throw failure;
    return { ...outcome, steps };
  } finally {
    listener.close();
  }
}

export const describeStep = ({ number, call, path }: Step) => `step ${number}, ${call} ${path}`;
