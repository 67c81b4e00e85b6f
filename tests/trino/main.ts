/** `./dev trino`: starts an S3 server and a Trino cluster, runs the tests that need them, and stops them. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { repository } from "../support/daybook.js";
import { S3_KEYS, S3Server } from "../support/minio.js";
import { startTrino } from "../support/trino.js";

const SUITES = [
  ["build/trino_property"],
  ["node_modules/.bin/playwright", "test", "--config", "tests/trino/playwright.config.ts"],
];

const say = (text: string) => process.stderr.write(`==> ${text}\n`);

/** It is interrupted if this process ends first. */
async function passes(command: string[], env: Record<string, string>): Promise<boolean> {
  say(command.join(" "));
  const child = spawn("setpriv", ["--pdeathsig", "SIGINT", ...command], {
    cwd: repository,
    env: { ...process.env, ...env },
    stdio: "inherit",
  });
  await once(child, "close");
  return child.exitCode === 0;
}

async function countFailures(s3: S3Server): Promise<number> {
  const bucket = await s3.createBucket();
  const trino = await startTrino({ s3: { endpoint: s3.endpoint, ...S3_KEYS }, quickStart: true });
  const env = {
    DAYBOOK_TEST_TRINO: JSON.stringify({ url: trino.url }),
    DAYBOOK_TEST_HISTORY: bucket.setting("history"),
  };
  let failures = 0;
  try {
    for (const suite of SUITES) if (!(await passes(suite, env))) failures++;
  } finally {
    await trino.stop();
  }
  return failures;
}

say("Starting MinIO and two Trino nodes on loopback");
const s3 = await S3Server.start();
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"])
  process.on(signal, () => void s3.stop().finally(() => process.exit(130)));
const failures = await countFailures(s3).finally(() => s3.stop());
say(failures ? `${failures} of ${SUITES.length} suites failed` : "Passed");
process.exitCode = failures ? 1 : 0;
