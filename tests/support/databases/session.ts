/** SQL through a database's own command-line client, which is where the tests get their expected values. */
import { spawn } from "node:child_process";
import { once } from "node:events";

/** Cells as the client spells them, with null for NULL. */
export type Rows = (string | null)[][];

export interface Client {
  command: string[];
  env?: Record<string, string>;
  /** Input that makes the client print `text`, and nothing after it. */
  echo(text: string): string;
  parse(output: string): Rows;
}

export interface Sql {
  /** One statement or several. Throws the client's message at the first that fails. */
  run(sql: string): Promise<void>;
  rows(sql: string): Promise<Rows>;
  /** The first cell of the first row. */
  value(sql: string): Promise<string | null>;
}

/** One connection, for one call at a time. A statement that fails ends it. */
export interface Session extends Sql {
  close(): Promise<void>;
}

export const SEPARATORS = { cell: "\x1f", row: "\x1e", absent: "\x1d" };
const DONE = "--end-of-the-answer--";

/** Reads what a client prints with SEPARATORS. */
export function parseSeparated(output: string): Rows {
  const lines = output.split(SEPARATORS.row).slice(0, -1);
  return lines.map((line) => line.split(SEPARATORS.cell).map((c) => (c === SEPARATORS.absent ? null : c)));
}

function sqlOver(rows: Sql["rows"]): Sql {
  return {
    rows,
    run: async (sql) => void (await rows(sql)),
    value: async (sql) => (await rows(sql))[0]?.[0] ?? null,
  };
}

export function openSession(client: Client): Session {
  const [program = "", ...args] = client.command;
  const child = spawn(program, args, { env: { PATH: process.env.PATH, LANG: "C.UTF-8", ...client.env } });
  const ended = once(child, "close");
  let complaint = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => (complaint += text));
  child.stdin.on("error", () => undefined);
  const pieces = child.stdout.setEncoding("utf8")[Symbol.asyncIterator]() as AsyncIterator<string, undefined>;

  async function rows(sql: string): Promise<Rows> {
    child.stdin.write(`${sql.trimEnd().replace(/;$/, "")}\n;\n${client.echo(DONE)}\n`);
    let [output, tail] = ["", ""];
    while (!tail.trimEnd().endsWith(DONE)) {
      const { value: piece } = await pieces.next();
      if (piece === undefined) {
        await ended;
        throw new Error(`${complaint.slice(-2000)}from ${program}, for: ${sql.slice(0, 500)}`);
      }
      output += piece;
      tail = (tail + piece).slice(-2 * DONE.length);
    }
    return client.parse(output.slice(0, output.lastIndexOf(DONE)));
  }

  async function close(): Promise<void> {
    child.kill("SIGKILL");
    child.stdout.destroy();
    await ended;
  }
  return { ...sqlOver(rows), close };
}

/** Each call has a connection of its own. */
export function sqlThrough(client: Client): Sql {
  return sqlOver(async (sql) => {
    const session = openSession(client);
    try {
      return await session.rows(sql);
    } finally {
      await session.close();
    }
  });
}
