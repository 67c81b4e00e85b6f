/** A `test` whose `webhook` receives alerts on loopback. It also has the fixtures of databases.ts. */
import { createServer } from "node:http";
import { test as base } from "../support/databases.js";
import { listenOnLoopback } from "../support/ports.js";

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
