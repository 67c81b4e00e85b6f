/** A real S3 server on loopback. It ends with this process. The benchmark may use it, so it knows no test runner. */
import { spawn } from "node:child_process";
import { createHash, createHmac } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { repository } from "./daybook.js";
import { freePort } from "./ports.js";

export const MINIO = process.env.MINIO ?? join(repository, "build/minio/bin/minio");
export const S3_KEYS = { accessKey: "daybook-test-key", secretKey: "s3cret/of+the:tests" };
const S3_REGION = "us-east-1";

const START_SECONDS = 60;

export interface Bucket {
  name: string;
  server: S3Server;
  /** The variables with which daybook reaches it, for `history: s3://NAME`. */
  env: Record<string, string>;
  /** A value for `history:` that needs no variables. `more` adds or replaces keys, such as `endpoint`. */
  setting(prefix?: string, more?: Record<string, string>): string;
  /** Whole keys, in order. */
  list(prefix?: string): Promise<string[]>;
  read(key: string): Promise<Buffer>;
  write(key: string, bytes: Buffer): Promise<void>;
  /** Changes one byte in the middle, and gives the object as it was. */
  damage(key: string): Promise<Buffer>;
  delete(key: string): Promise<void>;
}

const escape = (text: string) =>
  encodeURIComponent(text).replace(/[!'()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`);
const sha256 = (bytes: string | Buffer) => createHash("sha256").update(bytes).digest("hex");

/** Signature Version 4. The path is escaped, and the query sorted. */
function signedHeaders(method: string, url: URL, body: Buffer) {
  const time = new Date().toISOString().replace(/[-:]|\.\d+/g, "");
  const headers = { host: url.host, "x-amz-content-sha256": sha256(body), "x-amz-date": time };
  const names = Object.keys(headers).join(";");
  const lines = Object.entries(headers).map(([name, value]) => `${name}:${value}`);
  const request = [method, url.pathname, url.search.slice(1), ...lines, "", names, sha256(body)].join("\n");
  const scope = [time.slice(0, 8), S3_REGION, "s3", "aws4_request"];
  const signature = [...scope, ["AWS4-HMAC-SHA256", time, scope.join("/"), sha256(request)].join("\n")]
    .reduce<Buffer>(
      (key, text) => createHmac("sha256", key).update(text).digest(),
      Buffer.from(`AWS4${S3_KEYS.secretKey}`),
    )
    .toString("hex");
  const credential = [S3_KEYS.accessKey, ...scope].join("/");
  const authorization = `AWS4-HMAC-SHA256 Credential=${credential}, SignedHeaders=${names}, Signature=${signature}`;
  return { ...headers, authorization, "content-length": body.length };
}

export class S3Server {
  readonly endpoint: string;
  private readonly folder = mkdtempSync(join(tmpdir(), "daybook-s3-"));
  private end = () => Promise.resolve();
  private buckets = 0;

  private constructor(
    readonly port: number,
    private readonly tls?: { certificate: string; key: string },
  ) {
    this.endpoint = `${tls ? "https" : "http"}://127.0.0.1:${port}`;
    if (!tls) return;
    writeFileSync(join(this.folder, "public.crt"), tls.certificate);
    writeFileSync(join(this.folder, "private.key"), tls.key);
  }

  /** `tls` holds the texts of a certificate and its key. */
  static async start(tls?: { certificate: string; key: string }): Promise<S3Server> {
    const server = new S3Server(await freePort(), tls);
    await server.launch();
    return server;
  }

  async stop(): Promise<void> {
    await this.end();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }

  async createBucket(): Promise<Bucket> {
    const name = `bucket-${++this.buckets}`;
    await this.send("PUT", name);
    const path = (key: string) => `${name}/${key.split("/").map(escape).join("/")}`;
    const { accessKey, secretKey } = S3_KEYS;
    const access = { endpoint: this.endpoint, access_key: accessKey, secret_key: secretKey };
    const bucket: Bucket = {
      name,
      server: this,
      env: {
        AWS_ENDPOINT_URL: this.endpoint,
        AWS_ACCESS_KEY_ID: accessKey,
        AWS_SECRET_ACCESS_KEY: secretKey,
      },
      setting: (prefix = "", more = {}) =>
        JSON.stringify({ url: `s3://${name}/${prefix}`, ...access, ...more }),
      list: (prefix = "") => this.list(name, prefix),
      read: (key) => this.send("GET", path(key)),
      write: async (key, bytes) => void (await this.send("PUT", path(key), bytes)),
      delete: async (key) => void (await this.send("DELETE", path(key))),
      async damage(key) {
        const sound = await bucket.read(key);
        await bucket.write(key, withByteChanged(sound));
        return sound;
      },
    };
    return bucket;
  }

  private async list(bucket: string, prefix: string): Promise<string[]> {
    const keys: string[] = [];
    for (let isTruncated = true; isTruncated;) {
      const query = `encoding-type=url&marker=${escape(keys.at(-1) ?? "")}&prefix=${escape(prefix)}`;
      const page = (await this.send("GET", `${bucket}?${query}`)).toString();
      for (const [, key = ""] of page.matchAll(/<Key>(.*?)<\/Key>/g))
        keys.push(decodeURIComponent(key.replaceAll("+", " ")));
      isTruncated = page.includes("<IsTruncated>true");
    }
    return keys;
  }

  private async send(method: string, path: string, body: Buffer = Buffer.alloc(0)): Promise<Buffer> {
    const url = new URL(`${this.endpoint}/${path}`);
    const options = {
      method,
      agent: false,
      headers: signedHeaders(method, url, body),
      ca: this.tls?.certificate,
    };
    const request = (this.tls ? https : http).request(url, options).end(body);
    const [reply] = (await once(request, "response")) as [http.IncomingMessage];
    const bytes = await buffer(reply);
    if ((reply.statusCode ?? 0) >= 300) throw new Error(`${method} ${path}: ${bytes.toString()}`);
    return bytes;
  }

  private async launch(): Promise<void> {
    const env = {
      PATH: process.env.PATH,
      HOME: this.folder,
      MINIO_ROOT_USER: S3_KEYS.accessKey,
      MINIO_ROOT_PASSWORD: S3_KEYS.secretKey,
      MINIO_BROWSER: "off",
      MINIO_UPDATE: "off",
      MINIO_CALLHOME_ENABLE: "off",
      MINIO_DRIVE_SYNC: "off",
      MINIO_CI_CD: "on",
    };
    const flags = ["--quiet", "--address", `127.0.0.1:${this.port}`, "--certs-dir", this.folder];
    const command = ["--pdeathsig", "SIGKILL", MINIO, "server", ...flags, join(this.folder, "data")];
    const child = spawn("setpriv", command, { env, stdio: ["ignore", "ignore", "pipe"] });
    let log = "";
    child.stderr.on("data", (piece: Buffer) => (log += piece.toString()));
    const ended = once(child, "close");
    this.end = async () => {
      child.kill("SIGKILL");
      await ended;
    };
    for (const deadline = Date.now() + START_SECONDS * 1000; ; await setTimeout(50)) {
      try {
        return void (await this.send("GET", ""));
      } catch (error) {
        if ((child.exitCode ?? child.signalCode) === null && Date.now() < deadline) continue;
        await this.stop();
        throw new Error(`${String(error)}\n${log}`);
      }
    }
  }
}

export function withByteChanged(bytes: Buffer): Buffer {
  const changed = Buffer.from(bytes);
  const middle = changed.length >> 1;
  changed.writeUInt8(changed.readUInt8(middle) ^ 1, middle);
  return changed;
}
