/** A home lives through one job after another, each killed at a random step, and often never run again. */
import { existsSync } from "node:fs";
import { Dice } from "../../bench/workloads/dice.js";
import { describeFailure } from "../support/daybook.js";
import { watch } from "../support/faults/faults.js";
import { filesIn } from "../support/files.js";
import { expect, test } from "../support/index.js";
import type { Cell, Project } from "../support/index.js";
import { isExhaustive, seeds } from "../support/seeds.js";
import { CUBES, deliver, paidIn, rowsOn, writeModel } from "./archive/bank.js";
import type { CubeName } from "./archive/bank.js";
import { keepOf } from "./archive/calendar.js";
import { allRows } from "./archive/stores.js";
import { plusDays } from "./days.js";

const KILLS_PER_HOME = isExhaustive ? 25 : 4;

type Days = Map<string, Cell[][]>;
const flat = (days: Days) => [...days.keys()].sort().flatMap((date) => days.get(date) ?? []);

class Life {
  kills = 0;
  private today = "2020-01-10";
  private readonly delivered: Days = new Map();
  private stored: Days = new Map();
  private backedUp: Cell[][] | undefined;
  /** The most that each command has taken. */
  private readonly steps = new Map<string, number>();

  constructor(
    private readonly project: Project,
    private readonly cube: CubeName,
    private readonly dice: Dice,
  ) {}

  private async rowsIn(folder: string, engine: string): Promise<Cell[][]> {
    const query = ["query", JSON.stringify(allRows(this.cube, "both")), "--engine", engine];
    return (await this.project.json(["-C", folder, ...query])).rows;
  }

  private deliver(date: string): string[] {
    const region = `Region ${this.dice.between(0, 999)}`;
    const rows = rowsOn(date).map((row) => row.map((cell, at) => (at === 2 ? region : cell)));
    this.delivered.set(date, rows);
    deliver(this.project, [date], () => rows);
    return ["refresh", this.cube, "--today", this.today];
  }

  nextDay(): string[] {
    this.today = plusDays(this.today, this.dice.between(5, 40));
    return this.deliver(plusDays(this.today, -1));
  }

  nextJob(): string[] {
    const day = this.dice.pick([...this.stored.keys()]);
    const jobs = [
      () => this.nextDay(),
      () => this.nextDay(),
      () => this.deliver(day),
      () => ["archive", this.cube, "--today", this.today],
      () => ["restore", this.cube, "--from", day, "--to", day, "--days", "0", "--today", this.today],
      () => ["backup", "copy"],
    ];
    return this.dice.pick(jobs)();
  }

  /** Each date is as it was or as it was delivered, and a refresh that ends leaves only the latter. */
  private async checkStored(job: string, hasEnded: boolean): Promise<void> {
    const found: Days = new Map();
    for (const row of await this.rowsIn(".", "cube"))
      found.set(row[0] as string, [...(found.get(row[0] as string) ?? []), row]);
    for (const date of new Set([...found.keys(), ...this.delivered.keys()])) {
      const [old, fresh] = [this.stored.get(date), this.delivered.get(date)];
      expect(job !== "refresh" ? [old] : hasEnded ? [fresh] : [old, fresh], date).toContainEqual(
        found.get(date),
      );
    }
    this.stored = found;
  }

  private async checkBackup(hasEnded: boolean): Promise<void> {
    const found = existsSync(this.project.path("copy/catalog.db"))
      ? await this.rowsIn("copy", "duckdb")
      : undefined;
    expect(hasEnded ? [flat(this.stored)] : [this.backedUp, flat(this.stored)]).toContainEqual(found);
    this.backedUp = found;
  }

  async run(args: string[], isDoomed: boolean): Promise<void> {
    const [job = ""] = args;
    const doom = isDoomed ? this.dice.between(1, this.steps.get(job) ?? 100) : Infinity;
    const outcome = await watch(this.project, args, ({ number }) => (number >= doom ? "kill" : undefined));
    expect([0, null], describeFailure(args, outcome)).toContain(outcome.code);
    if (outcome.code === null) this.kills++;
    else this.steps.set(job, Math.max(outcome.steps.length, this.steps.get(job) ?? 1));
    await (job === "backup"
      ? this.checkBackup(outcome.code === 0)
      : this.checkStored(job, outcome.code === 0));
  }

  /** Jobs that end leave no file but those that `verify` counts, and summaries that add up. */
  async finish(): Promise<void> {
    const { project, cube, today } = this;
    for (const job of ["refresh", "archive"]) await this.run([job, cube, "--today", today], false);
    const { rows } = await project.query({ cube, measures: ["paid"] });
    expect(rows).toEqual([[paidIn(flat(this.delivered))]]);
    const verified = await project.json(["verify", cube]);
    const counted = verified.rows.slice(1).map(([, place, files, , mended]) => ({ place, files, mended }));
    const present = ["mart", "summaries", "history", "cube", "staging"].flatMap((place) => {
      const files = filesIn(project.path(place === "history" ? "archive" : `.daybook/${place}`)).length;
      return files ? [{ place, files, mended: 0 }] : [];
    });
    expect(counted).toEqual(present);
  }
}

for (const seed of seeds(2)) {
  const cube = CUBES[seed % CUBES.length] ?? "book";
  test(`${KILLS_PER_HOME} random kills lose nothing of ${cube} and double nothing, seed ${seed}`, async ({
    project,
  }) => {
    test.setTimeout(600_000);
    const dice = new Dice(`kills ${seed}`);
    const life = new Life(project, cube, dice);
    writeModel(project, keepOf({ daily: "1 month", monthly: "3 months", summary_by: ["product"] }));
    await life.run(life.nextDay(), false);
    while (life.kills < KILLS_PER_HOME) await life.run(life.nextJob(), dice.between(1, 4) > 1);
    await life.finish();
  });
}
