/** Asks a served home for reports, as any of its users. */
import { send, tokenOf, type Pass } from "../../support/accounts.js";
import { recordsOf } from "../../support/daybook.js";
import type { Cell, Project, Reply, Server } from "../../support/index.js";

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

export class Desk {
  private constructor(
    private readonly server: Server,
    private readonly passes: Map<string, Pass>,
  ) {}

  /** Adds the users, each with the arguments of `user add`, and starts the server. */
  static async open(project: Project, users: Record<string, { rights: string }>): Promise<Desk> {
    const passes = new Map<string, Pass>();
    for (const [name, { rights }] of Object.entries(users)) {
      await project.succeed(["user", "add", name, ...rights.split(" ")]);
      passes.set(name, await tokenOf(project, name));
    }
    return new Desk(await project.serve(), passes);
  }

  private async ask(route: string, user: string, request: object): Promise<unknown> {
    const response = await send(this.server, `POST /api/v1/${route}`, this.passes.get(user) ?? {}, request);
    const text = await response.text();
    if (!response.ok) throw new Error(`${user} asked ${JSON.stringify(request)}: ${response.status} ${text}`);
    return parseExactly(text);
  }

  async report(user: string, request: object): Promise<Report> {
    return (await this.ask("report", user, request)) as Report;
  }

  async query(user: string, query: object): Promise<Reply> {
    return (await this.ask("query", user, query)) as Reply;
  }

  /** A sanitizer's findings show in the exit code. */
  async close(): Promise<void> {
    const { code, stderr } = await this.server.stop();
    if (code !== 0) throw new Error(`the server ended with ${String(code)}\n${stderr}`);
  }
}
