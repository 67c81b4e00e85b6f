/** The life of a database server on loopback. It ends with this process, however that ends. */
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, chmodSync, closeSync, existsSync, mkdirSync, mkdtempSync } from "node:fs";
import { openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { writeCertificate } from "../certificates.js";
import { freePort } from "../ports.js";
import type { Database } from "./database.js";
import type { Sql } from "./session.js";

export interface ServerOptions {
  /** In the server's own words. They override the defaults. */
  settings?: Record<string, string | number>;
  /** Offers TLS, with a certificate for 127.0.0.1 alone that vouches for itself. */
  tls?: boolean;
  /** Keeps the data here after `stop`, and uses what is already here. Default: a temporary folder. */
  folder?: string;
  /** A command that becomes the server, whose own follows it, such as `env NAME=VALUE`. */
  wrapper?: string[];
}

/** Its own SQL runs as OWNER, outside any test's database. */
export interface DatabaseServer extends Sql {
  port: number;
  folder: string;
  /** The path of its certificate, if it has `tls`. */
  certificate: string;
  /** An empty database with a new name. `clauses` follow the name in CREATE DATABASE. */
  createDatabase(clauses?: string): Promise<Database>;
  /** One that exists. */
  database(name: string): Database;
  /** Keeps the port and the data. `meanwhile` runs while the server is down. */
  restart(how?: { crash?: boolean; meanwhile?: () => Promise<unknown> }): Promise<void>;
  stop(): Promise<void>;
}

interface Site {
  folder: string;
  data: string;
  port: number;
  certificate: string;
  key: string;
}

export interface Recipe {
  /** The system's user who runs it in place of root. */
  account: string;
  signals: { clean: NodeJS.Signals; crash: NodeJS.Signals };
  /** The user's database, which always exists. */
  firstDatabase: string;
  /** Writes what it needs into the folder, and gives the command that makes `data`. */
  initialise(site: Site): string[];
  serve(site: Site, options: ServerOptions): string[];
  database(port: number, name: string): Database;
}

const execute = promisify(execFile);
const isRoot = process.getuid?.() === 0;
const START_SECONDS = 100;

/** The arguments of setpriv, which has the kernel end the command when this process is gone. */
function tethered(recipe: Recipe, command: string[]): string[] {
  const user = isRoot ? ["--reuid", recipe.account, "--regid", "nogroup", "--clear-groups"] : [];
  return [...user, "--pdeathsig", recipe.signals.crash, ...command];
}

async function prepareSite(recipe: Recipe, options: ServerOptions): Promise<Site> {
  const folder = resolve(options.folder ?? mkdtempSync(join(tmpdir(), "daybook-database-")));
  const [data, certificate, key] = [join(folder, "data"), join(folder, "tls.crt"), join(folder, "tls.key")];
  const site = { folder, data, certificate, key, port: await freePort() };
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "log"), "");
  if (options.tls) {
    writeCertificate(folder, "tls", "127.0.0.1");
    chmodSync(key, 0o600);
  }
  const initialise = existsSync(data) ? undefined : recipe.initialise(site);
  if (isRoot) await execute("chown", ["-R", recipe.account, folder]);
  if (initialise) {
    const { stdout } = await execute("setpriv", tethered(recipe, initialise), { cwd: folder });
    appendFileSync(join(folder, "log"), stdout);
  }
  return site;
}

/** Waits until it answers, and gives the way to end it. */
async function launch(recipe: Recipe, site: Site, options: ServerOptions) {
  const log = openSync(join(site.folder, "log"), "a");
  const command = tethered(recipe, [...(options.wrapper ?? []), ...recipe.serve(site, options)]);
  const child = spawn("setpriv", command, { cwd: site.folder, stdio: ["ignore", log, log] });
  closeSync(log);
  const ended = once(child, "close");
  const end = async (signal: NodeJS.Signals) => {
    child.kill(signal);
    await ended;
  };
  const deadline = Date.now() + START_SECONDS * 1000;
  for (;;) {
    try {
      await recipe.database(site.port, recipe.firstDatabase).run("SELECT 1");
      return end;
    } catch (error) {
      if ((child.exitCode ?? child.signalCode) !== null || Date.now() > deadline) {
        await end(recipe.signals.crash);
        throw new Error(`${String(error)}\n${readFileSync(join(site.folder, "log"), "utf8").slice(-3000)}`);
      }
      await setTimeout(50);
    }
  }
}

export async function startServer(recipe: Recipe, options: ServerOptions): Promise<DatabaseServer> {
  const site = await prepareSite(recipe, options);
  const { port, folder, certificate } = site;
  const database = (name: string) => recipe.database(port, name);
  const { run, rows, value } = database(recipe.firstDatabase);
  let end = await launch(recipe, site, options);
  let created = 0;
  return {
    ...{ port, folder, certificate, run, rows, value, database },
    async createDatabase(clauses = "") {
      const name = `test_${++created}`;
      await run(`CREATE DATABASE ${name} ${clauses}`);
      return database(name);
    },
    async restart({ crash = false, meanwhile } = {}) {
      await end(crash ? recipe.signals.crash : recipe.signals.clean);
      try {
        await meanwhile?.();
      } finally {
        end = await launch(recipe, site, options);
      }
    },
    async stop() {
      if (options.folder) return end(recipe.signals.clean);
      await end(recipe.signals.crash);
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
