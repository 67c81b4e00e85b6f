/** The history store itself, on a real S3 server and in a folder. */
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { repository } from "../support/daybook.js";
import { askDuckdb } from "../support/duckdb.js";
import { filesIn } from "../support/files.js";
import type { Project, RunOptions } from "../support/index.js";
import { makeCertificate } from "../support/network.js";
import { listenOnLoopback } from "../support/ports.js";
import { S3Server, S3_KEYS, expect, requireMinio, test, withByteChanged } from "../support/s3.js";
import { report } from "./loading.js";

const OLD = ["2025-01-10", "2025-01-11", "2025-01-12", "2025-01-13"];
const NEW = "2025-06-02";
const ARCHIVE = ["archive", "--today", NEW];
const CACHE = ".daybook/cache/book/files";

/** Two contracts, which together owe 100 more than the day of the month. */
const rowsOf = (date: string) => `id,balance\na,100\nb,${Number(date.slice(8))}\n`;
const balancesOf = (dates: string[]) => dates.map((date) => [date, 100 + Number(date.slice(8))]);

function keepIn(project: Project, history: string, more = ""): void {
  project.write({
    "daybook.yaml": `cubes:
  book:
    kind: snapshots
    date: as_of
    key: [id]
    columns: {as_of: date, id: text, balance: integer}
    feeds: {all: {files: "in/{date}.csv"}}
    measures: {balance: {sum: balance}}
    keep: {daily: 1 month, period_days: first, history: ${history}${more}}
`,
  });
}

async function load(project: Project, history: string): Promise<void> {
  keepIn(project, history);
  project.write(Object.fromEntries([...OLD, NEW].map((date) => [`in/${date}.csv`, rowsOf(date)])));
  await project.succeed(["refresh"]);
}

function question(dates: string[]) {
  return {
    cube: "book",
    store: "history",
    measures: ["balance"],
    by: ["as_of"],
    where: { as_of: { gte: dates[0], lte: dates.at(-1) } },
  };
}

async function expectRight(project: Project, dates: string[], options?: RunOptions): Promise<void> {
  expect((await project.query(question(dates), options)).rows).toEqual(balancesOf(dates));
}

const refusal = (project: Project, dates: string[]) =>
  project.fail(["query", JSON.stringify(question(dates))]);

const pathsIn = (folder: string) => filesIn(folder).map((name) => join(folder, name));

const cached = (project: Project) => pathsIn(project.path(CACHE));
const datesOf = (keys: string[]) => keys.map((key) => /\d{4}-\d\d-\d\d/.exec(key)?.[0]);

test("a bucket takes, corrects, gives back and purges dates under any prefix", async ({
  project,
  bucket,
}) => {
  const prefix = "old books/a+b=c&d/Zürich 100%25?#(~)";
  const [history, options] = [JSON.stringify(`s3://${bucket.name}/${prefix}`), { env: bucket.env }];
  await load(project, history);
  await project.succeed(ARCHIVE, options);
  expect(datesOf(await bucket.list(`${prefix}/book/2025/`))).toEqual(OLD);
  await expectRight(project, OLD, options);

  project.write({ "in/2025-01-12.csv": "id,balance\na,112\n" });
  await project.succeed(["refresh", "--from", "2025-01-12", "--to", "2025-01-12"], options);
  await project.succeed(ARCHIVE, options);
  expect(datesOf(await bucket.list(`${prefix}/book/2025/`))).toEqual(OLD);
  expect(datesOf(await bucket.list(`${prefix}/book/replaced/`))).toEqual(["2025-01-12"]);
  await expectRight(project, OLD, options);
  expect(cached(project)).toHaveLength(OLD.length - 1); // The first is also in the mart.

  keepIn(project, history, ", purge_after: 2 months");
  await project.succeed(ARCHIVE, options);
  expect(await bucket.list()).toEqual([]);
  expect(cached(project)).toEqual([]);
});

test("a bucket that refuses says why, and no secret is shown or stored", async ({ project, bucket }) => {
  await load(project, `"s3://${bucket.name}"`);
  const token = "a-session-token";
  const cases: [Record<string, string>, RegExp][] = [
    [
      { AWS_SECRET_ACCESS_KEY: `${S3_KEYS.secretKey}!` },
      /SignatureDoesNotMatch: The request.*\nhint: check `access_key`/,
    ],
    [{ AWS_SESSION_TOKEN: token }, /InvalidTokenId/],
    [{ AWS_SECRET_ACCESS_KEY: "" }, /no keys.*\nhint: set AWS_ACCESS_KEY_ID/],
    [{ AWS_ENDPOINT_URL: `http://me:${token}@127.0.0.1:${bucket.server.port}` }, /endpoint must be/],
  ];
  const shown: string[] = [];
  for (const [env, cause] of cases) {
    shown.push(await project.fail(ARCHIVE, { env: { ...bucket.env, ...env } }));
    expect(shown.at(-1)).toMatch(cause);
  }
  keepIn(project, bucket.setting("", { url: "s3://absent" }));
  expect(await project.fail(ARCHIVE)).toMatch(/s3:\/\/absent\/book\/.*NoSuchBucket.*\nhint: create/);

  const talker = createServer((request, reply) => {
    request.resume();
    reply.writeHead(403).end(`<Error><Code>No</Code><Message>\x1b[2J${S3_KEYS.secretKey}</Message></Error>`);
  });
  keepIn(project, bucket.setting("", { endpoint: `http://127.0.0.1:${await listenOnLoopback(talker)}` }));
  const repeated = await project.fail(ARCHIVE).finally(() => talker.close());
  expect(repeated).toContain("No: ?[2J***");

  keepIn(project, bucket.setting());
  await project.succeed(ARCHIVE);
  await expectRight(project, OLD);
  const stored = pathsIn(project.path(".daybook")).map((path) => readFileSync(path, "latin1"));
  for (const secret of [S3_KEYS.secretKey, token])
    expect([...shown, ...stored].filter((text) => text.includes(secret))).toEqual([]);
});

test("a server's certificate must be vouched for", async ({ project }) => {
  requireMinio();
  const server = await S3Server.start({
    certificate: makeCertificate(project, "s3"),
    key: project.read("s3.key"),
  });
  try {
    const bucket = await server.createBucket();
    await load(project, bucket.setting());
    expect(await project.fail(ARCHIVE)).toMatch(/certificate.*\nhint: .*`ca_file`/);
    keepIn(project, bucket.setting("", { ca_file: "s3.crt" }));
    await project.succeed(ARCHIVE);
    await expectRight(project, OLD);
  } finally {
    await server.stop();
  }
});

test("a broken transfer is repeated, and the cache outlasts an outage", async ({
  project,
  bucket,
  s3Proxy,
}) => {
  await load(project, bucket.setting("", { endpoint: s3Proxy.endpoint }));
  s3Proxy.onConnection = (connection) => (connection.cutAfter = connection.index < 2 ? 10 : Infinity);
  await project.succeed(ARCHIVE);
  expect(s3Proxy.connections).toHaveLength(3);
  expect((await report(project, "log")).map((batch) => batch.retries)).toContain(2);

  s3Proxy.reset();
  await expectRight(project, OLD.slice(1, 2));
  const wholeReply = s3Proxy.connections[0]?.received ?? 0;
  s3Proxy.reset();
  s3Proxy.onConnection = (connection) =>
    (connection.cutAfter = connection.index ? Infinity : wholeReply - 100);
  await expectRight(project, OLD.slice(2, 3));
  expect(s3Proxy.connections).toHaveLength(2);

  s3Proxy.refuse();
  await expectRight(project, OLD.slice(1, 3));
  expect(await refusal(project, OLD.slice(1))).toContain(`cannot reach ${s3Proxy.endpoint}`);
  expect(cached(project)).toHaveLength(2);
});

test("the cache keeps its bound, and no damaged file gives an answer", async ({ project, bucket }) => {
  await load(project, bucket.setting());
  await project.succeed(ARCHIVE);
  const [, second = "", third = "", fourth = ""] = await bucket.list();
  const kilobytes = Math.ceil((2 * (await bucket.read(second)).length + 20) / 1000);
  expect(1000 * kilobytes).toBeLessThan(4 * (await bucket.read(second)).length);
  keepIn(project, bucket.setting("", { cache: `${kilobytes} kB` }));
  expect(await refusal(project, OLD)).toMatch(/its cache holds.*\nhint: ask for fewer dates/);
  for (const dates of [OLD.slice(0, 2), OLD.slice(2), OLD.slice(0, 2)]) {
    await expectRight(project, dates);
    expect(cached(project).reduce((sum, path) => sum + statSync(path).size, 0)).toBeLessThanOrEqual(
      1000 * kilobytes,
    );
  }

  keepIn(project, bucket.setting());
  await Promise.all([1, 2, 3].map(() => expectRight(project, OLD)));
  for (const path of cached(project)) writeFileSync(path, withByteChanged(readFileSync(path)));
  await expectRight(project, OLD.slice(0, 2));
  await bucket.damage(third);
  expect(await refusal(project, OLD.slice(2, 3))).toContain(`s3://${bucket.name}/${third} is damaged`);
  await bucket.write(third, Buffer.alloc(100_000));
  expect(await refusal(project, OLD.slice(2, 3))).toContain("is damaged");
  await bucket.delete(fourth);
  expect(await refusal(project, OLD.slice(3))).toContain(`${fourth} is missing`);
});

test("a folder reads as the manual says, and can move to a bucket", async ({ project, bucket }) => {
  await load(project, "archive");
  await project.succeed(ARCHIVE);
  project.write({ "in/2025-01-12.csv": "id,balance\nc,1\nd,111\n" });
  await project.succeed(["refresh", "--from", "2025-01-12", "--to", "2025-01-12"]);
  await project.succeed(ARCHIVE);
  expect(pathsIn(project.path("archive/book/replaced"))).toHaveLength(1);

  const manual = readFileSync(join(repository, "docs/history-store.md"), "utf8");
  const statement = /```sql\n(.*?)```/s.exec(manual)?.[1] ?? "";
  const rows = await askDuckdb(statement.replace("archive", project.path("archive")));
  expect(rows).toEqual(balancesOf(OLD).map(([date, sum]) => [date, "2", String(sum)]));

  for (const path of pathsIn(project.path("archive")))
    await bucket.write(path.slice(project.folder.length + 1), readFileSync(path));
  keepIn(project, bucket.setting("archive"));
  await expectRight(project, OLD);
});
