/** A TCP proxy from one port of loopback to another, which counts, slows and breaks what passes. */
import { once } from "node:events";
import { connect, createServer } from "node:net";
import type { Socket } from "node:net";
import { pipeline } from "node:stream/promises";
import { setTimeout } from "node:timers/promises";
import { listenOnLoopback } from "../ports.js";

/** Timers run late, so a busy line may catch up by this much. */
const SLACK_MS = 10;

/** A line of limited speed, which one connection or several send over. */
class Line {
  private freeAt = 0;

  async carry(bytes: number, bytesPerSecond: number): Promise<void> {
    const now = performance.now();
    this.freeAt = Math.max(this.freeAt, now - SLACK_MS) + (1000 * bytes) / bytesPerSecond;
    if (this.freeAt > now) await setTimeout(this.freeAt - now);
  }
}

interface Connection {
  /** From 0, in the order of arrival. */
  readonly index: number;
  /** From the server to the client, which is the direction that rates and cuts apply to. */
  received: number;
  sent: number;
  /** It is cut once it has received this many bytes. */
  cutAfter: number;
  isOpen: boolean;
  cut(): void;
}

export class TcpProxy {
  port = 0;
  /** Bytes a second for each connection, and for all together. Either may change at any time. */
  rate = Infinity;
  totalRate = Infinity;
  /** Called for each new connection, before any of its bytes pass. */
  onConnection: (connection: Connection) => void = () => undefined;
  /** Open or not, since the start or `reset`. */
  connections: Connection[] = [];
  /** The most that were open at once. */
  peak = 0;

  private readonly open = new Set<Connection>();
  private readonly sharedLine = new Line();
  private readonly listener = createServer({ noDelay: true }, (client) => this.accept(client));
  private isRefusing = false;

  private constructor(private readonly target: number) {}

  static async start(targetPort: number): Promise<TcpProxy> {
    const proxy = new TcpProxy(targetPort);
    proxy.port = await listenOnLoopback(proxy.listener);
    return proxy;
  }

  /** In both directions. */
  get bytes(): number {
    return this.connections.reduce((sum, { received, sent }) => sum + received + sent, 0);
  }

  /** Starts the counts again. */
  reset(): void {
    this.connections = [];
    this.peak = this.open.size;
  }

  cutAll(): void {
    for (const connection of this.open) connection.cut();
  }

  /** An outage: cuts every connection, and each new one until `resume`. */
  refuse(): void {
    this.isRefusing = true;
    this.cutAll();
  }

  resume(): void {
    this.isRefusing = false;
  }

  async stop(): Promise<void> {
    this.refuse();
    await once(this.listener.close(), "close");
  }

  private accept(client: Socket): void {
    if (this.isRefusing) return void client.resetAndDestroy();
    const server = connect({ port: this.target, host: "127.0.0.1", noDelay: true });
    const cut = () => {
      connection.isOpen = false;
      this.open.delete(connection);
      client.destroy();
      server.destroy();
    };
    const index = this.connections.length;
    const connection: Connection = { index, received: 0, sent: 0, cutAfter: Infinity, isOpen: true, cut };
    this.connections.push(connection);
    this.peak = Math.max(this.peak, this.open.add(connection).size);
    client.on("data", (piece) => (connection.sent += piece.length));
    client.on("error", cut).on("close", cut).pipe(server);
    pipeline(server, (pieces) => this.deliver(pieces, connection), client).then(cut, cut);
    this.onConnection(connection);
  }

  private async *deliver(pieces: AsyncIterable<Buffer>, connection: Connection) {
    const line = new Line();
    for await (const whole of pieces) {
      const piece = whole.subarray(0, Math.max(0, connection.cutAfter - connection.received));
      await Promise.all([
        line.carry(piece.length, this.rate),
        this.sharedLine.carry(piece.length, this.totalRate),
      ]);
      connection.received += piece.length;
      yield piece;
      if (connection.received >= connection.cutAfter) return;
    }
  }
}
