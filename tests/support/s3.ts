/** What the tests that need a bucket import. This `test` also has the fixtures of databases.ts. */
import { test as base } from "./databases.js";
import { TcpProxy } from "./databases/proxy.js";
import { requirePath } from "./index.js";
import { MINIO, S3Server } from "./minio.js";
import type { Bucket } from "./minio.js";

export { expect } from "./index.js";
export { S3_KEYS, withByteChanged } from "./minio.js";
export { S3Server };
export type { Bucket };

/** Without MinIO the test skips, or fails when CI=true. */
export function requireMinio(): void {
  requirePath(MINIO, "./dev test installs it with micromamba");
}

interface WorkerFixtures {
  /** The worker's server, started when it is first asked for. Other tests use it afterwards. */
  s3Server: () => Promise<S3Server>;
}

interface TestFixtures {
  /** An empty bucket. Without MinIO the test skips, or fails when CI=true. */
  bucket: Bucket;
  /** A proxy to the bucket's server. */
  s3Proxy: TcpProxy & { endpoint: string };
}

export const test = base.extend<TestFixtures, WorkerFixtures>({
  s3Server: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const started: Promise<S3Server>[] = [];
      await use(() => (started[0] ??= S3Server.start()));
      await Promise.allSettled(started.map(async (server) => (await server).stop()));
    },
    { scope: "worker" },
  ],

  bucket: async ({ s3Server }, use) => {
    requireMinio();
    await use(await (await s3Server()).createBucket());
  },

  s3Proxy: async ({ bucket }, use) => {
    const proxy = await TcpProxy.start(bucket.server.port);
    await use(Object.assign(proxy, { endpoint: `http://127.0.0.1:${proxy.port}` }));
    await proxy.stop();
  },
});
