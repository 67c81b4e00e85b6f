/** Passes HTTP requests from one port of loopback to another, whole. It lists them, and can break any. */
import { once } from "node:events";
import http from "node:http";
import { buffer } from "node:stream/consumers";
import { withByteChanged } from "../minio.js";
import { listenOnLoopback } from "../ports.js";

interface Exchange {
  /** From 1. */
  number: number;
  method: string;
  path: string;
  /** Of the reply's body. */
  bytes: number;
}

/** The request never arrives; it is obeyed and its reply is lost; or a byte changes in each body. */
export type Mishap = "unheard" | "unanswered" | "damaged";

export class Relay {
  endpoint = "";
  /** Empty it to count afresh. */
  exchanges: Exchange[] = [];
  judge: (exchange: Exchange) => Mishap | undefined = () => undefined;

  private readonly agent = new http.Agent({ keepAlive: true });
  private readonly listener = http.createServer((request, response) => {
    this.pass(request, response).catch(() => response.destroy());
  });

  private constructor(private readonly target: number) {}

  static async start(targetPort: number): Promise<Relay> {
    const relay = new Relay(targetPort);
    relay.endpoint = `http://127.0.0.1:${await listenOnLoopback(relay.listener)}`;
    return relay;
  }

  async stop(): Promise<void> {
    this.agent.destroy();
    this.listener.closeAllConnections();
    await once(this.listener.close(), "close");
  }

  private async pass(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const { method = "", url: path = "", headers } = request;
    const exchange = { number: this.exchanges.length + 1, method, path, bytes: 0 };
    this.exchanges.push(exchange);
    const mishap = this.judge(exchange);
    if (mishap === "unheard") return void response.destroy();
    const carried = (body: Buffer) =>
      mishap === "damaged" && body.length > 0 ? withByteChanged(body) : body;

    const body = carried(await buffer(request));
    const options = { host: "127.0.0.1", port: this.target, agent: this.agent, method, path, headers };
    const [reply] = (await once(http.request(options).end(body), "response")) as [http.IncomingMessage];
    const answer = await buffer(reply);
    exchange.bytes = answer.length;
    if (mishap === "unanswered") response.destroy();
    else
      response
        .writeHead(reply.statusCode ?? 502, reply.headers)
        .end(method === "GET" ? carried(answer) : answer);
  }
}
