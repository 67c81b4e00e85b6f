/** Requests to a server. A redirect is not followed. */
import http from "node:http";
import https from "node:https";

type SendOptions = https.RequestOptions & { body?: string };

/** Gives the reply unread. A request with a body is a POST. */
export function open(url: string, { body, ...options }: SendOptions = {}): Promise<http.IncomingMessage> {
  const method = body === undefined ? "GET" : "POST";
  return new Promise((done, fail) => {
    (url.startsWith("https") ? https : http)
      .request(url, { method, agent: false, ...options }, done)
      .on("error", fail)
      .end(body);
  });
}

/** Throws if the transfer breaks. */
export async function readAll(reply: http.IncomingMessage): Promise<Buffer> {
  const pieces: Buffer[] = [];
  for await (const piece of reply) pieces.push(piece as Buffer);
  return Buffer.concat(pieces);
}

export async function send(url: string, options?: SendOptions) {
  const reply = await open(url, options);
  const bytes = await readAll(reply);
  const text = bytes.toString();
  return {
    status: reply.statusCode ?? 0,
    headers: reply.headers,
    bytes,
    text,
    json: (): unknown => JSON.parse(text),
  };
}

export type Received = Awaited<ReturnType<typeof send>>;
