/** What the tests of the nightly run and of its control share. */
import { createServer } from "node:http";
import { expect, test as base } from "../support/databases.js";
import type { Project, Server } from "../support/index.js";
import { listenOnLoopback } from "../support/ports.js";
import { book } from "./loading.js";
import type { Book } from "./loading.js";

const HOUR = 3_600_000;
const offset = 12 - new Date().getUTCHours();

/** A zone in which it is about noon, so that no test meets midnight. The names' signs are inverted. */
export const ZONE = `Etc/GMT${offset > 0 ? "-" : "+"}${Math.abs(offset)}`;
const shown = (ms: number) => new Date(Date.now() + offset * HOUR + ms).toISOString();
export const daysAgo = (days: number) => shown(-days * 24 * HOUR).slice(0, 10);
export const timeIn = (seconds: number) => shown(seconds * 1000).slice(11, 19);

const ENDLESS = "SELECT * FROM input WHERE (SELECT max(hash(n)) FROM range(1000000000000) t(n)) > 0";
export const ENDLESS_FEED = `all: {files: "in/{date}.csv", reshape: "${ENDLESS}"}`;

export function writeBook(project: Project, options: Book, top = ""): void {
  project.write({ "daybook.yaml": `${book(options)["daybook.yaml"]}timezone: ${ZONE}\n${top}\n` });
}

export const soon = <T>(read: () => T | Promise<T>) =>
  expect.poll(read, { timeout: 20_000, intervals: [100] });

/** Such as "(scheduled) started" and "(retry) failed". */
export const runsIn = (server: Server) =>
  [...server.output.stderr.matchAll(/refresh of book (\(\w+\) \w+)/g)].map((match) => match[1]);

interface Message {
  text: string;
  alerts: { cube: string | null; kind: string; first: string | null; message: string }[];
}

export interface Webhook {
  /** The model's lines, and the environment that they need. */
  yaml: string;
  env: Record<string, string>;
  /** What it answers. With 0 it never does. */
  status: number;
  /** Those that it answered with 200. */
  messages: Message[];
  /** Their alerts, as "held 2026-12-30". */
  alerts(): string[];
}

export const SECRET = "s3cret-path";

export const test = base.extend<{ webhook: Webhook }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  webhook: async ({}, use) => {
    const server = createServer((request, response) => {
      let body = "";
      request.setEncoding("utf8").on("data", (text: string) => (body += text));
      request.on("end", () => {
        const fits = request.url === `/${SECRET}` && request.headers["content-type"] === "application/json";
        if (fits && webhook.status === 200) webhook.messages.push(JSON.parse(body) as Message);
        if (webhook.status) response.writeHead(webhook.status).end();
      });
    });
    const port = await listenOnLoopback(server);
    const webhook: Webhook = {
      yaml: `alerts:\n  webhook: http://127.0.0.1:${port}/\${HOOK}\n  retry_after: 1 second\n`,
      env: { HOOK: SECRET, no_proxy: "*" },
      status: 200,
      messages: [],
      alerts: () =>
        webhook.messages.flatMap(({ alerts }) =>
          alerts.map(({ kind, first }) => `${kind} ${first ?? ""}`.trim()),
        ),
    };
    await use(webhook);
    server.closeAllConnections();
    server.close();
  },
});
