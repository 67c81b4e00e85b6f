/**
 * One kept-alive HTTP connection, for one request at a time. Many clicks take less time than a general client
 * spends on a request, so this one does nothing but find the reply's end until it is asked for the body.
 */
import { once } from "node:events";
import { connect, type Socket } from "node:net";

const HEAD_END = "\r\n\r\n";
/** JSON holds no raw carriage return, so nothing else in a reply ends like this. */
const LAST_CHUNK = Buffer.from("\r\n0\r\n\r\n");

function joinChunks(framed: Buffer): Buffer {
  const chunks: Buffer[] = [];
  for (let at = 0; at < framed.length;) {
    const start = framed.indexOf("\r\n", at) + 2;
    const end = start + parseInt(framed.toString("latin1", at, start), 16);
    chunks.push(framed.subarray(start, end));
    at = end + 2;
  }
  return Buffer.concat(chunks);
}

export class Response {
  private pieces: Buffer[] = [];
  private size = 0;
  private head = "";
  /** Undefined when the body comes in chunks. */
  private length: number | undefined;

  /** Tells whether the response is now whole. */
  add(piece: Buffer): boolean {
    this.pieces.push(piece);
    this.size += piece.length;
    if (!this.head && !this.readHead()) return false;
    if (this.length !== undefined) return this.size >= this.head.length + this.length;
    const tail = this.pieces.slice(-LAST_CHUNK.length).map((each) => each.subarray(-LAST_CHUNK.length));
    return Buffer.concat(tail).subarray(-LAST_CHUNK.length).equals(LAST_CHUNK);
  }

  get ok(): boolean {
    return this.status === 200;
  }

  get status(): number {
    return Number(this.head.split(" ", 2)[1]);
  }

  /** The values of a header, whose name is given in lower case. */
  headers(name: string): string[] {
    const lines = this.head.split("\r\n").filter((line) => line.toLowerCase().startsWith(`${name}:`));
    return lines.map((line) => line.slice(name.length + 1).trim());
  }

  text(): string {
    const body = Buffer.concat(this.pieces).subarray(this.head.length);
    return (this.length === undefined ? joinChunks(body) : body).toString("utf8");
  }

  private readHead(): boolean {
    const received = Buffer.concat(this.pieces);
    const end = received.indexOf(HEAD_END);
    if (end < 0) return false;
    this.head = received.toString("latin1", 0, end + HEAD_END.length);
    const length = /^content-length: *(\d+)/im.exec(this.head);
    this.length = length ? Number(length[1]) : undefined;
    return true;
  }
}

export class Connection {
  private pending?: { response: Response; resolve(response: Response): void; reject(error: Error): void };

  private constructor(
    private readonly socket: Socket,
    private readonly headers: string,
  ) {
    socket.on("data", (piece: Buffer) => {
      if (this.pending?.response.add(piece)) this.pending.resolve(this.pending.response);
    });
    socket.on("error", (error) => this.pending?.reject(error));
    socket.on("close", () => this.pending?.reject(new Error("the server closed the connection")));
  }

  /** `extra` holds headers for every request. */
  static async open(origin: string, extra: Record<string, string>): Promise<Connection> {
    const { host, hostname, port } = new URL(origin);
    const socket = connect({ host: hostname, port: Number(port), noDelay: true });
    await once(socket, "connect");
    const headers = Object.entries({ Host: host, "Content-Type": "application/json", ...extra });
    return new Connection(socket, headers.map(([name, value]) => `${name}: ${value}\r\n`).join(""));
  }

  get isClosed(): boolean {
    return !this.socket.writable;
  }

  send(method: "GET" | "POST", path: string, body = ""): Promise<Response> {
    const length = String(Buffer.byteLength(body));
    return new Promise((resolve, reject) => {
      this.pending = { response: new Response(), resolve, reject };
      this.socket.write(
        `${method} ${path} HTTP/1.1\r\n${this.headers}Content-Length: ${length}${HEAD_END}${body}`,
      );
    });
  }

  close(): void {
    this.socket.destroy();
  }
}
