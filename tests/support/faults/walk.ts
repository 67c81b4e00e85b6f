/** Runs one command again and again from the same files, with a fault at another step each time. */
import { expect } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { Dice } from "../../../bench/workloads/dice.js";
import { describeFailure } from "../daybook.js";
import type { Project } from "../project.js";
import { FIRST_SEED, isExhaustive } from "../seeds.js";
import { describeStep, watch } from "./faults.js";
import type { Fault, Judge, Step, Watched } from "./faults.js";

/** For a test that walks, in milliseconds. */
export const WALK_TIMEOUT = isExhaustive ? 3_600_000 : 240_000;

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
  if (isExhaustive) return items;
  const dice = new Dice(`${name} ${FIRST_SEED}`);
  const kinds = dice.several([...new Set(items.map(kindOf))], share);
  return kinds.map((kind) => dice.pick(items.filter((item) => kindOf(item) === kind)));
}

/** Most steps are writes to the catalog, and they would crowd out the rest. */
const kindOfStep = ({ call, path }: Step) => `${call} ${path.split("/", 2).join("/")}`;

/** Of a run of writes to one file, the first and the last stand for all. */
function withoutRepeats(steps: Step[]): Step[] {
  const isAlike = (step: Step, other?: Step) => other?.call === "write" && other.path === step.path;
  return steps.filter(
    (step, at) => ![step, steps[at - 1], steps[at + 1]].every((each) => isAlike(step, each)),
  );
}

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

export interface Trouble {
  fault: Fault;
  /** Whether it goes on from its step to the end of the command. */
  lasts?: boolean;
  /** Within the project. It strikes only under them. Default: everywhere. */
  folders?: string[];
  /** Narrows that further. */
  fits?: (step: Step) => boolean;
  /** How many steps to try without DAYBOOK_PROPERTY_ROUNDS. */
  share: number;
}

/** A full disk still lets files be deleted, and only a write can be damaged. */
function reaches({ fault, folders, fits }: Trouble, step: Step): boolean {
  if (fault === "full" ? step.call === "unlink" : fault === "damage" && step.call !== "write") return false;
  return (
    (folders?.some((folder) => `${step.path}/`.startsWith(`${folder}/`)) ?? true) && (fits?.(step) ?? true)
  );
}

/** Threads may shift the numbers a little, so it strikes at the first step in its reach from `number` on. */
function strikeAt(trouble: Trouble, number: number): Judge {
  let hasStruck = false;
  return (step) => {
    if (step.number < number || !reaches(trouble, step) || (hasStruck && !trouble.lasts)) return undefined;
    hasStruck = true;
    return trouble.fault;
  };
}

export class Walk {
  private constructor(
    private readonly project: Project,
    private readonly args: string[],
    private readonly rewind: () => Promise<void>,
    readonly steps: Step[],
  ) {}

  /** Runs the command unharmed, to count its steps. `reset` puts back what it changes outside the project. */
  static async rehearse(project: Project, args: string[], reset?: () => Promise<void>): Promise<Walk> {
    const rewindFiles = remember(project);
    const outcome = await watch(project, args);
    if (outcome.code !== 0) throw new Error(describeFailure(args, outcome));
    const rewind = async () => {
      rewindFiles();
      await reset?.();
    };
    return new Walk(project, args, rewind, outcome.steps);
  }

  /** Calls `check` after each troubled run, and gives a text for each that fails it. */
  async meet(trouble: Trouble, check: (outcome: Watched) => Promise<void>): Promise<string[]> {
    const { project, args } = this;
    const name = `${args.join(" ")}: ${trouble.fault} ${trouble.folders?.join() ?? "anywhere"}`;
    const reached = withoutRepeats(this.steps).filter((step) => reaches(trouble, step));
    if (reached.length === 0) throw new Error(`${name} reaches no step`);
    const failures: string[] = [];
    for (const step of chooseShare(reached, trouble.share, name, kindOfStep)) {
      await this.rewind();
      const outcome = await watch(project, args, strikeAt(trouble, step.number));
      await check(outcome).catch((error: unknown) => {
        failures.push(
          `${name}, at ${describeStep(step)}\n${String(error)}\n${describeFailure(args, outcome)}`,
        );
      });
    }
    if (isExhaustive)
      console.log(`${name}: ${reached.length} of ${this.steps.length} steps, ${failures.length} failed`);
    return failures;
  }
}

/** It may also have got over the fault, or have met it only while it tidied up. */
export function checkEnding({ code, stderr }: Watched, { fault }: Trouble): void {
  if (fault === "kill") expect(code).toBeNull();
  if (fault === "kill" || code === 0) return;
  expect(code).toBe(1);
  expect(stderr).toMatch(/^error: /m);
  if (fault === "full") expect(stderr).toMatch(/space|full|disk/i);
}
