/** daybook as its users meet it: loaded by `refresh`, and asked through the HTTP API. */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describeFailure, run, start, succeed, type Server } from "../../tests/support/daybook.js";
import type { Answer } from "../answers.js";
import { bytesAt } from "../machine.js";
import { timeCommand } from "../timing.js";
import type { Dataset } from "../workloads/dataset.js";
import { workloads } from "../workloads/index.js";
import type { Click } from "../workloads/workload.js";
import { Connection } from "./connection.js";
import type { Engine, Loader, Mode, Session } from "./engine.js";
import { deliver, emptyInbox, inbox } from "./inbox.js";

export const SCANNING = "scanning";
export const AS_SHIPPED = "as shipped";

const SKIPPED = { [SCANNING]: ["cache", "aggregates"], [AS_SHIPPED]: ["cache"] };

/** Enough for the JavaScript engine to have compiled the client. */
const CLIENT_WARM_UPS = 2000;

function store(dataset: Pick<Dataset, "folder">): string {
  return join(dataset.folder, ".daybook");
}

/** Of the events that are recorded for the loan reports. */
export function eventBytes(dataset: Dataset): number {
  const cube = join(daybook.queried(dataset), workloads[dataset.workload].vocabulary.cube);
  const files = readdirSync(cube).filter((name) => name.endsWith(".events"));
  return files.reduce((sum, name) => sum + bytesAt(join(cube, name)), 0);
}

/** Gives the peak of its memory in bytes. */
export async function refresh(dataset: Dataset): Promise<number> {
  const { outcome, peakMemory } = await timeCommand(inbox(dataset), ["refresh"]);
  if (outcome.code !== 0) throw new Error(describeFailure(["refresh"], outcome));
  return peakMemory;
}

function loader(dataset: Dataset): Promise<Loader> {
  emptyInbox(dataset);
  const add = (files: string[]) => {
    for (const file of files) deliver(dataset, file);
    return refresh(dataset);
  };
  return Promise.resolve({ add, close: () => Promise.resolve() });
}

/** The header that makes a request an administrator's. */
export async function adminHeader(folder: string): Promise<Record<string, string>> {
  // This fails, harmlessly, in a store that is being reused.
  await run(folder, ["user", "add", "bench", "--role", "admin"]);
  return { Authorization: `Bearer ${(await succeed(folder, ["user", "token", "bench"])).stdout.trim()}` };
}

export async function serve(dataset: Dataset): Promise<Server> {
  const server = await start(inbox(dataset), ["serve"]);
  // However this process ends, it leaves no server behind.
  process.once("exit", () => void server.stop());
  return server;
}

export async function warmUp(connection: Connection): Promise<void> {
  for (let i = 0; i < CLIENT_WARM_UPS; i++) await connection.send("GET", "/healthz");
}

export function mode(name: keyof typeof SKIPPED, connection: Connection): Mode {
  const skip = SKIPPED[name];
  const ask = async (click: Click) => {
    const response = await connection.send("POST", "/api/v1/query", JSON.stringify({ ...click.query, skip }));
    if (!response.ok) throw new Error(`daybook refused ${click.name}: ${response.text()}`);
    return () => Promise.resolve(JSON.parse(response.text()) as Answer);
  };
  return { name, ask };
}

async function open(dataset: Dataset): Promise<Session> {
  const folder = inbox(dataset);
  const version = (await succeed(folder, ["--version"])).stdout.replace(/\n.*/s, "");
  const admin = await adminHeader(folder);
  const started = performance.now();
  const server = await serve(dataset);

  const connection = await Connection.open(server.origin, admin);
  const shipped = mode(AS_SHIPPED, connection);
  await shipped.ask(dataset.opening);
  const startSeconds = (performance.now() - started) / 1000;

  await warmUp(connection);
  const modes = [mode(SCANNING, connection), shipped];
  const close = async () => {
    connection.close();
    await server.stop();
  };
  return { version, pid: server.pid, modes, startSeconds, close };
}

export const daybook: Engine = {
  isPeer: false,
  store,
  queried: (dataset) => join(store(dataset), "cube"),
  loader,
  open,
};
