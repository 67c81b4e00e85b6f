/** A real Trino on loopback: a coordinator that also works, and a worker. The benchmark uses this too. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, openSync, readFileSync } from "node:fs";
import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { repository } from "./daybook.js";
import { freePort } from "./ports.js";

const PREFIX = join(repository, "build/trino");
const SERVER = join(PREFIX, "opt/trino-server");
const START_SECONDS = 400;

export const hasTrino = () => existsSync(SERVER);

interface TrinoOptions {
  /** The S3 server that holds the history. Folders need nothing. */
  s3?: { endpoint: string; accessKey: string; secretKey: string };
  /** Of each node. */
  heapMegabytes?: number;
  /** Leaves out Java's optimising compiler, which costs more than it gains on tiny data. Not for timing. */
  quickStart?: boolean;
}

interface Trino {
  /** For `trino: {url}`. Its catalog is `hive`. */
  url: string;
  /** It may be called twice. */
  stop(): Promise<void>;
}

interface Page {
  nextUri?: string;
  data?: unknown[][];
  error?: { message: string };
}

/** Runs a statement to its end. */
export async function askTrino(url: string, sql: string): Promise<unknown[][]> {
  const headers = { "x-trino-user": "tests" };
  const rows: unknown[][] = [];
  let response = await fetch(`${url}/v1/statement`, { method: "POST", headers, body: sql });
  for (;;) {
    const page = (await response.json()) as Page;
    if (page.error) throw new Error(page.error.message);
    rows.push(...(page.data ?? []));
    if (!page.nextUri) return rows;
    response = await fetch(page.nextUri, { headers });
  }
}

function writeProperties(path: string, properties: Record<string, string | number | boolean>): void {
  const lines = Object.entries(properties).map(([key, value]) => `${key}=${String(value)}\n`);
  writeFileSync(path, lines.join(""));
}

function writeCatalog(folder: string, { s3 }: TrinoOptions): void {
  writeProperties(join(folder, "catalog/hive.properties"), {
    "connector.name": "hive",
    "hive.metastore": "file",
    "hive.metastore.catalog.dir": `file://${folder}/metastore`,
    "hive.security": "allow-all",
    ...(s3 && {
      "hive.s3.endpoint": s3.endpoint,
      "hive.s3.path-style-access": true,
      "hive.s3.aws-access-key": s3.accessKey,
      "hive.s3.aws-secret-key": s3.secretKey,
    }),
  });
}

function startNode(folder: string, name: string, port: number, url: string, options: TrinoOptions) {
  const [config, log] = [join(folder, `${name}.properties`), join(folder, `${name}.log`)];
  const heap = options.heapMegabytes ?? 1500;
  const isCoordinator = name === "coordinator";
  mkdirSync(join(folder, name));
  writeProperties(config, {
    coordinator: isCoordinator,
    ...(isCoordinator && { "node-scheduler.include-coordinator": true, "web-ui.enabled": false }),
    "node.environment": "test",
    "node.id": name,
    "node.bind-ip": "127.0.0.1",
    "node.internal-address": "127.0.0.1",
    "http-server.http.port": port,
    "http-server.log.enabled": false,
    "discovery.uri": url,
    "plugin.dir": join(folder, "plugin"),
    "catalog.config-dir": join(folder, "catalog"),
    "query.max-memory-per-node": `${Math.floor(heap * 0.6)}MB`,
  });
  const flags = [
    `-Xmx${heap}m`,
    "-XX:+ExitOnOutOfMemoryError",
    "-XX:ReservedCodeCacheSize=256m",
    ...(options.quickStart ? ["-XX:TieredStopAtLevel=1"] : []),
    "-Djdk.attach.allowAttachSelf=true",
    "-Dfile.encoding=UTF-8",
    `-Dconfig=${config}`,
  ];
  const output = openSync(log, "w");
  const child = spawn(
    "setpriv",
    [
      "--pdeathsig",
      "SIGKILL",
      join(PREFIX, "bin/java"),
      ...flags,
      "-cp",
      join(SERVER, "lib/*"),
      "io.trino.server.TrinoServer",
    ],
    {
      cwd: join(folder, name),
      // Or its S3 client asks the cloud's metadata address for a region.
      env: { ...process.env, AWS_EC2_METADATA_DISABLED: "true" },
      stdio: ["ignore", output, output],
    },
  );
  return { child, log, ended: once(child, "close") };
}

async function awaitNodes(url: string, nodes: ReturnType<typeof startNode>[]): Promise<void> {
  const sql = "SELECT count(*) FROM system.runtime.nodes WHERE state = 'active'";
  for (let second = 0; second < START_SECONDS; second++) {
    const dead = nodes.find(({ child }) => child.exitCode !== null || child.signalCode !== null);
    if (dead) throw new Error(`Trino did not start:\n${readFileSync(dead.log, "utf8").slice(-4000)}`);
    const rows = await askTrino(url, sql).catch(() => []);
    if (rows[0]?.[0] === nodes.length) return;
    await setTimeout(1000);
  }
  throw new Error(`Trino did not start within ${START_SECONDS} seconds`);
}

/** Takes about a minute. The nodes also end with this process, however that ends. */
export async function startTrino(options: TrinoOptions = {}): Promise<Trino> {
  if (!hasTrino()) throw new Error(`${SERVER} is absent; ./dev trino installs it`);
  const [port, workerPort] = [await freePort(), await freePort()];
  const url = `http://127.0.0.1:${port}`;
  const folder = mkdtempSync(join(tmpdir(), "daybook-trino-"));
  for (const name of ["plugin", "catalog", "metastore"]) mkdirSync(join(folder, name));
  symlinkSync(join(SERVER, "plugin/hive"), join(folder, "plugin/hive"));
  writeCatalog(folder, options);

  const nodes = [
    startNode(folder, "coordinator", port, url, options),
    startNode(folder, "worker", workerPort, url, options),
  ];
  const kill = () => {
    for (const { child } of nodes) child.kill("SIGKILL");
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  };
  process.once("exit", kill);
  const stop = async () => {
    process.off("exit", kill);
    kill();
    await Promise.all(nodes.map(({ ended }) => ended));
  };
  try {
    await awaitNodes(url, nodes);
  } catch (error) {
    await stop();
    throw error;
  }
  return { url, stop };
}
