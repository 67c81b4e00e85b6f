import { send, tokenOf } from "../../support/accounts.js";
import type { Pass } from "../../support/accounts.js";
import { expect } from "../../support/index.js";
import type { Cell, Project, Reply, Server } from "../../support/index.js";

export type User = "admin" | "north";

interface Answer extends Reply {
  status: number;
  grain?: Record<string, string>;
  error?: { message: string; hint: string; archived?: true };
}

/** A server, with an administrator and a user who sees one region. */
export class Counter {
  private constructor(
    readonly server: Server,
    private readonly passes: Record<User, Pass>,
  ) {}

  static async open(project: Project): Promise<Counter> {
    await project.succeed(["user", "add", "boss", "--role", "admin"]);
    await project.succeed(["user", "add", "nora", "--role", "regional", "--set", "region=North"]);
    const passes = { admin: await tokenOf(project, "boss"), north: await tokenOf(project, "nora") };
    return new Counter(await project.serve(), passes);
  }

  async ask(query: object, user: User = "admin"): Promise<Answer> {
    const response = await send(this.server, "POST /api/v1/query", this.passes[user], query);
    return { ...((await response.json()) as Answer), status: response.status };
  }

  /** Averages are rounded, since the order of adding may change their last bits. */
  async rows(query: object, user: User = "admin"): Promise<Cell[][]> {
    const { error, rows, totals = [] } = await this.ask(query, user);
    if (error) expect(error, JSON.stringify(query)).toBeUndefined();
    return [rows, ...totals.map((total) => total.rows)]
      .flat()
      .map((row) => row.map((cell) => (typeof cell === "number" ? Number(cell.toPrecision(12)) : cell)));
  }
}
