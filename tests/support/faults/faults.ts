/**
 * Runs a command with interposer.c, which stops at each call that changes a file, DuckDB's and SQLite's too.
 * A test can count those steps, look at the home between them, and make any of them go wrong.
 */
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { join, relative } from "node:path";
import { createInterface } from "node:readline";
import { Dice } from "../../../bench/workloads/dice.js";
import { describeFailure, repository } from "../daybook.js";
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

export interface WatchOptions {
  /** Within the project. Only what happens under them is a step. Default: all of it. */
  folders?: string[];
  judge?: Judge;
}

/** The fault at step `at` and, if it lasts, at all later ones. A full disk still lets files be deleted. */
export function faultAt(fault: Fault, at: number, { lasts = false } = {}): Judge {
  return ({ number, call }) => {
    const isDue = lasts ? number >= at : number === at;
    return isDue && !(fault === "full" && call === "unlink") ? fault : undefined;
  };
}

/** Runs a command to its end, whatever its exit code. An error of the judge kills it, and is thrown. */
export async function watch(project: Project, args: string[], options: WatchOptions = {}): Promise<Watched> {
  if (!existsSync(INTERPOSER)) throw new Error(`${INTERPOSER} is absent; run: ninja -C build interposer`);
  const root = realpathSync(project.folder);
  const folders = (options.folders ?? ["."]).map((folder) => join(root, folder, "/"));
  const steps: Step[] = [];
  let failure: Error | undefined;

  const answer = async (question: string) => {
    const [, call, path = ""] = /^(\w+) (.*)$/.exec(question) ?? [];
    if (!folders.some((folder) => `${path}/`.startsWith(folder))) return undefined;
    const step = { number: steps.length + 1, call: call as Step["call"], path: relative(root, path) };
    steps.push(step);
    try {
      return await options.judge?.(step);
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

/**
 * What to try: all of it with DAYBOOK_PROPERTY_ROUNDS. Otherwise `share` items, by the seed and `name`, with an
 * equal chance for each kind.
 */
export function chooseShare<Item>(
  items: Item[],
  share: number,
  name: string,
  kindOf: (item: Item) => string,
) {
  if (process.env.DAYBOOK_PROPERTY_ROUNDS) return items;
  const dice = new Dice(`${name} ${process.env.DAYBOOK_PROPERTY_SEED ?? "1"}`);
  const kinds = dice.several([...new Set(items.map(kindOf))], share);
  return kinds.map((kind) => dice.pick(items.filter((item) => kindOf(item) === kind)));
}

/** Most steps are writes to the catalog, and they would crowd out the rest. */
const kindOfStep = ({ call, path }: Step) => `${call} ${path.split("/", 2).join("/")}`;

export const describeStep = ({ number, call, path }: Step) => `step ${number}, ${call} ${path}`;

/** Notes all of a project's files. The result puts them back as they were. */
export function remember(project: Project): () => void {
  const bundle = execFileSync("tar", ["--create", "--format=posix", "-C", project.folder, "."], {
    maxBuffer: Infinity,
  });
  return () => {
    for (const name of readdirSync(project.folder)) rmSync(project.path(name), { recursive: true });
    execFileSync("tar", ["--extract", "-C", project.folder], { input: bundle });
  };
}

export interface Walk {
  fault: Fault;
  /** Whether it goes on from its step to the end of the command. */
  lasts?: boolean;
  folders?: string[];
  /** Narrows the steps at which it starts. */
  fits?: (step: Step) => boolean;
  /** How many steps to try without DAYBOOK_PROPERTY_ROUNDS. */
  share: number;
  /** Puts back what the command changes outside the project. */
  reset?: () => Promise<void>;
}

/**
 * Counts a command's steps. Then, from the same files each time, it meets the command with the fault at each
 * chosen step and calls `check`. It gives what went wrong, one entry for each step.
 */
export async function walk(
  project: Project,
  args: string[],
  { fault, lasts, folders, fits = () => true, share, reset }: Walk,
  check: (outcome: Watched) => Promise<void>,
): Promise<{ tried: number; failures: string[] }> {
  const rewind = remember(project);
  const clean = await watch(project, args, { folders });
  if (clean.code !== 0) throw new Error(describeFailure(args, clean));
  const chosen = chooseShare(clean.steps.filter(fits), share, `${args.join(" ")} ${fault}`, kindOfStep);
  const failures: string[] = [];
  for (const step of chosen) {
    rewind();
    await reset?.();
    const outcome = await watch(project, args, { folders, judge: faultAt(fault, step.number, { lasts }) });
    await check(outcome).catch((error: unknown) => {
      const met = outcome.steps[step.number - 1] ?? step;
      failures.push(`${fault} at ${describeStep(met)}: ${String(error)}\n${describeFailure(args, outcome)}`);
    });
  }
  rewind();
  return { tried: chosen.length, failures };
}
