import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { describeFailure, recordsOf, run, start, succeed } from "./daybook.js";
import type { Cell, Outcome, Reply, RunOptions, Server } from "./daybook.js";

/** Contents by relative path. */
export type Files = Record<string, string | Uint8Array>;

export interface QueryOptions extends RunOptions {
  engine?: "cube" | "duckdb" | "trino";
  /** The user whose rights apply. */
  as?: string;
}

/** A temporary folder in which commands run. */
export class Project {
  readonly folder = mkdtempSync(join(tmpdir(), "daybook-test-"));
  private readonly servers: Server[] = [];

  constructor(files: Files = {}) {
    this.write(files);
  }

  path(name: string): string {
    return join(this.folder, name);
  }

  write(files: Files): void {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(name)), { recursive: true });
      writeFileSync(this.path(name), content);
    }
  }

  read(name: string): string {
    return readFileSync(this.path(name), "utf8");
  }

  editModel(edit: (model: string) => string): void {
    this.write({ "daybook.yaml": edit(this.read("daybook.yaml")) });
  }

  /** What `sqlite3` prints. It waits for a lock, which a server may hold. */
  sqlite(name: string, sql: string): string {
    return String(execFileSync("sqlite3", ["-cmd", ".timeout 60000", this.path(name), sql])).trim();
  }

  inCatalog(sql: string): string {
    return this.sqlite(".daybook/catalog.db", sql);
  }

  /** Gives the outcome whatever the exit code. */
  run(args: string[], options?: RunOptions): Promise<Outcome> {
    return run(this.folder, args, options);
  }

  /** Throws unless the exit code is 0. */
  succeed(args: string[], options?: RunOptions): Promise<Outcome> {
    return succeed(this.folder, args, options);
  }

  /** Gives stderr. Throws unless the exit code is `code`, or without that any above 0. */
  async fail(args: string[], { code, ...options }: RunOptions & { code?: number } = {}): Promise<string> {
    const outcome = await this.run(args, options);
    const isExpected = code === undefined ? Boolean(outcome.code) : outcome.code === code;
    if (!isExpected)
      throw new Error(`expected ${code ?? "a failure"}, but ${describeFailure(args, outcome)}`);
    return outcome.stderr;
  }

  /** What the command prints with `--format json`. */
  async json<Printed = Reply>(args: string[], options?: RunOptions): Promise<Printed> {
    return JSON.parse((await this.succeed([...args, "--format", "json"], options)).stdout) as Printed;
  }

  /** The rows of the table that the command prints, by column name. */
  async records(args: string[]): Promise<Record<string, Cell>[]> {
    return recordsOf(await this.json<Reply>(args));
  }

  query(query: object, options: QueryOptions = {}): Promise<Reply> {
    const args = ["query", JSON.stringify(query), "--engine", options.engine ?? "cube"];
    if (options.as) args.push("--as", options.as);
    return this.json(args, options);
  }

  /** Starts `serve`, or another command that serves, such as ["demo", "--contracts", "2000"]. */
  async serve(args = ["serve"], options?: RunOptions): Promise<Server> {
    const server = await start(this.folder, args, options);
    this.servers.push(server);
    return server;
  }

  /** Stops its servers and removes the folder. */
  async dispose(): Promise<void> {
    await Promise.all(this.servers.map((server) => server.stop()));
    rmSync(this.folder, { recursive: true, force: true });
  }
}
