/** A replica named `core` between two test databases, and the means to hold one against the other. */
import { test as base, expect } from "../support/databases.js";
import type { Database, Rows } from "../support/databases.js";
import { launch } from "../support/daybook.js";
import type { Outcome } from "../support/daybook.js";
import type { Project } from "../support/index.js";

interface ReportedTable {
  table: string;
  state: string;
  error: { message: string; hint: string | null } | null;
}

export class Replica {
  private readonly running: ReturnType<typeof launch>[] = [];

  constructor(
    readonly project: Project,
    readonly source: Database,
    readonly target: Database,
  ) {}

  /** `tables` and `more` are YAML in flow style. */
  model(tables: string, { more = "", from = this.source.url, to = this.target.url } = {}): void {
    const sources = `sources: {src: ${JSON.stringify(from)}, dst: ${JSON.stringify(to)}}`;
    const replica = `{from: src, to: dst, tables: ${tables}${more && `, ${more}`}}`;
    this.project.write({ "daybook.yaml": `${sources}\nreplicas: {core: ${replica}}\n` });
  }

  catchUp(...args: string[]): Promise<Outcome> {
    return this.project.succeed(["replicate", "core", "--until-caught-up", ...args]);
  }

  /** Gives the stderr of a run that must exit with 1. */
  fail(...args: string[]): Promise<string> {
    return this.project.fail(["replicate", "core", "--until-caught-up", ...args], { code: 1 });
  }

  /** Runs it until the test ends. */
  start(): ReturnType<typeof launch> {
    const process = launch(this.project.folder, ["replicate", "core"]);
    this.running.push(process);
    return process;
  }

  /** As the running process last told. */
  states(): Record<string, string> {
    const { streams } = JSON.parse(this.project.read(".daybook/replicas/core/report.json")) as {
      streams: { tables: ReportedTable[] }[];
    };
    return Object.fromEntries(
      streams.flatMap(({ tables }) => tables.map(({ table, state }) => [table, state])),
    );
  }

  async expectEqual(table: string, { as = table, columns = "*" } = {}): Promise<void> {
    expect(sorted(await this.target.rows(`SELECT ${columns} FROM ${as}`))).toEqual(
      sorted(await this.source.rows(`SELECT ${columns} FROM ${table}`)),
    );
  }

  async becomesEqual(table: string, options?: { as?: string; columns?: string }): Promise<void> {
    await expect(() => this.expectEqual(table, options)).toPass({ intervals: [100], timeout: 30_000 });
  }

  /** A slot would keep the shared server's log, and there are only so many. */
  async dispose(): Promise<void> {
    for (const { child } of this.running) child.kill("SIGTERM");
    await Promise.all(this.running.map(({ ended }) => ended));
    await this.project.run(["replicate", "core", "--remove"]);
  }
}

export function sorted(rows: Rows): string[] {
  return rows.map((row) => JSON.stringify(row)).sort();
}

export const test = base.extend<{ newReplica: (source: Database, target: Database) => Replica }>({
  newReplica: async ({ project }, use) => {
    const made: Replica[] = [];
    await use((source, target) => {
      const replica = new Replica(project, source, target);
      made.push(replica);
      return replica;
    });
    for (const replica of made) await replica.dispose();
  },
});

export { expect };
