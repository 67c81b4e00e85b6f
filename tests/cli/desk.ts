/** Asks a served home for figures and reports, as any of its users. */
import { addUserWithToken, call, type Pass } from "../support/accounts.js";
import { recordsOf, type RunOptions } from "../support/daybook.js";
import type { Cell, Project, Reply, Server } from "../support/index.js";

export type Lines = Record<string, Cell>[];

export interface Report {
  from?: string;
  to: string;
  tables: Record<string, Pick<Reply, "columns" | "rows" | "count">>;
  notes: string[];
  restricted?: boolean;
  narrowed?: boolean;
}

/** The rows of a table that the reply must have, by column name. */
export function linesOf(table: Pick<Reply, "columns" | "rows"> | undefined): Lines {
  if (!table) throw new Error("the reply has no such table");
  return recordsOf(table);
}

/** Quotes the integers that a double cannot hold, so that they stay exact. */
function parseExactly(text: string): unknown {
  return JSON.parse(text.replace(/(?<=[[,]\s*)-?\d{16,}(?=\s*[,\]])/g, '"$&"'));
}

interface Answer extends Reply {
  status: number;
  grain?: Record<string, string>;
  error?: { message: string; hint: string; archived?: true };
}

const STAFF = { admin: { rights: "--role admin" }, north: { rights: "--role regional --set region=North" } };

export class Desk {
  private constructor(
    readonly server: Server,
    private readonly passes: Map<string, Pass>,
  ) {}

  /** Adds the users, each with the arguments of `user add`, and starts the server. */
  static async open(
    project: Project,
    users: Record<string, { rights: string }> = STAFF,
    options?: RunOptions,
  ): Promise<Desk> {
    const passes = new Map<string, Pass>();
    for (const [name, { rights }] of Object.entries(users))
      passes.set(name, await addUserWithToken(project, name, rights));
    return new Desk(await project.serve(["serve"], options), passes);
  }

  /** Gives the reply whatever its status. */
  async ask(request: object, user = "admin", route = "query"): Promise<Answer> {
    const { status, text } = await call(
      this.server,
      `POST /api/v1/${route}`,
      this.passes.get(user) ?? {},
      request,
    );
    return { ...(parseExactly(text) as Answer), status };
  }

  private async succeed(request: object, user: string, route: string): Promise<unknown> {
    const { status, ...reply } = await this.ask(request, user, route);
    if (status === 200) return reply;
    throw new Error(`${user} asked ${JSON.stringify(request)}: ${status} ${JSON.stringify(reply)}`);
  }

  async report(request: object, user = "admin"): Promise<Report> {
    return (await this.succeed(request, user, "report")) as Report;
  }

  async query(query: object, user = "admin"): Promise<Reply> {
    return (await this.succeed(query, user, "query")) as Reply;
  }

  /** Those of the totals too. Averages are rounded, since the order of adding may change their last bits. */
  async rows(query: object, user = "admin"): Promise<Cell[][]> {
    const { rows, totals = [] } = await this.query(query, user);
    return [rows, ...totals.map((total) => total.rows)]
      .flat()
      .map((row) => row.map((cell) => (typeof cell === "number" ? Number(cell.toPrecision(12)) : cell)));
  }

  /** A sanitizer's findings show in the exit code. */
  async close(): Promise<void> {
    const { code, stderr } = await this.server.stop();
    if (code !== 0) throw new Error(`the server ended with ${String(code)}\n${stderr}`);
  }
}
