/** Runs the program as a user would. The benchmark uses this too, so it knows nothing of the test runner. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const repository = fileURLToPath(new URL("../..", import.meta.url));
export const binary = resolve(process.env.DAYBOOK ?? join(repository, "build/daybook"));

export interface RunOptions {
  /** Added to this process's environment. */
  env?: Record<string, string>;
  stdin?: string;
  /** Options of `prlimit`, such as "--data=50000000". */
  limits?: string[];
}

export interface Outcome {
  /** Null when a signal ended the program. */
  code: number | null;
  stdout: string;
  stderr: string;
}

export type Cell = string | number | boolean | null | { is: string };

export interface Reply {
  columns: string[];
  rows: Cell[][];
  count: number;
  totals?: { by: string[]; rows: Cell[][] }[];
  dates: string[];
  narrowed?: true;
  ms: number;
}

/** A table's rows by column name. */
export function recordsOf({ columns, rows }: Pick<Reply, "columns" | "rows">): Record<string, Cell>[] {
  return rows.map((row) => Object.fromEntries(columns.map((name, at) => [name, row[at] ?? null])));
}

export interface Server {
  /** The printed sign-in link. */
  link: string;
  /** Such as http://127.0.0.1:41234 */
  origin: string;
  pid: number;
  /** What it has written so far. */
  output: Outcome;
  ended: Promise<Outcome>;
  /** Sends SIGTERM and waits. It may be called twice. */
  stop(): Promise<Outcome>;
}

/** A misused GLib call ends the program, and so fails the test. */
const STRICT = { G_DEBUG: "fatal-criticals" };

/** Starts a command in `folder`. `output` grows as it runs. */
export function launch(folder: string, args: string[], options: RunOptions = {}) {
  const [program, ...before] = options.limits ? ["prlimit", ...options.limits, binary] : [binary];
  const child = spawn(program, [...before, ...args], {
    cwd: folder,
    env: { ...process.env, ...STRICT, ...options.env },
  });
  const output: Outcome = { code: null, stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text: string) => (output.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text: string) => (output.stderr += text));
  // A program that refuses its arguments ends before it reads its input.
  child.stdin.on("error", () => undefined).end(options.stdin);
  const ended = once(child, "close").then(() => ({ ...output, code: child.exitCode }));
  return { child, output, ended };
}

export function describeFailure(args: string[], outcome: Outcome): string {
  return `daybook ${args.join(" ")} ended with ${String(outcome.code)}\n${outcome.stderr}`;
}

/** Runs a command in `folder` to its end, whatever its exit code. */
export function run(folder: string, args: string[], options: RunOptions = {}): Promise<Outcome> {
  return launch(folder, args, options).ended;
}

/** The same, but any exit code other than 0 is an error. */
export async function succeed(folder: string, args: string[], options: RunOptions = {}): Promise<Outcome> {
  const outcome = await run(folder, args, options);
  if (outcome.code !== 0) throw new Error(describeFailure(args, outcome));
  return outcome;
}

/** Starts `serve` or `demo` on a free port of loopback, and waits for its link. */
export async function start(folder: string, args: string[], options: RunOptions = {}): Promise<Server> {
  const { child, output, ended } = launch(folder, [...args, "--listen", "127.0.0.1:0"], options);
  const link = await new Promise<string>((found, fail) => {
    child.stdout.on("data", () => {
      const printed = /https?:\/\/\S+(?=\s*\n)/.exec(output.stdout);
      if (printed) found(printed[0]);
    });
    ended.then((outcome) => {
      fail(new Error(describeFailure(args, outcome)));
    }, fail);
  });
  const stop = () => {
    child.kill("SIGTERM");
    return ended;
  };
  return { link, origin: new URL(link).origin, pid: child.pid ?? 0, output, ended, stop };
}
