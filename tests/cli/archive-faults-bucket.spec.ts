/** The same promises as in archive-faults.spec.ts, with the history in a bucket. */
import type { Step } from "../support/faults/faults.js";
import { Relay } from "../support/faults/relay.js";
import type { Mishap } from "../support/faults/relay.js";
import { chooseShare, remember, Walk, WALK_TIMEOUT } from "../support/faults/walk.js";
import type { Project } from "../support/index.js";
import { expect, S3_KEYS, test as base } from "../support/s3.js";
import type { Bucket } from "../support/s3.js";
import { isExhaustive } from "../support/seeds.js";
import { archive, ARCHIVED, byCommand, checkAnswers, checkFinished, GONE } from "./archive/jobs.js";
import { JOBS, load, restore, RESTORED } from "./archive/jobs.js";
import type { State } from "./archive/jobs.js";
import { allRows, datesInMart } from "./archive/stores.js";
import { Desk } from "./desk.js";

const CUBE = "payments";

/** The project is loaded, and reaches its bucket through the relay. */
const test = base.extend<{ relay: Relay }>({
  relay: [
    async ({ project, bucket }, use) => {
      const relay = await Relay.start(bucket.server.port);
      await load(project, CUBE, bucket.setting("", { endpoint: relay.endpoint }));
      await use(relay);
      await relay.stop();
    },
    { auto: true },
  ],
});

test.describe.configure({ timeout: WALK_TIMEOUT });

async function checkFinishedInBucket(project: Project, bucket: Bucket, state: State): Promise<void> {
  const keys = (await bucket.list()).map((key) => key.replace(`${CUBE}/`, ""));
  await checkFinished(project, CUBE, state, keys);
}

/** Notes a bucket's objects. The result puts them back as they were. */
async function rememberBucket(bucket: Bucket): Promise<() => Promise<void>> {
  const objects = await Promise.all(
    (await bucket.list()).map(async (key) => [key, await bucket.read(key)] as const),
  );
  return async () => {
    for (const key of await bucket.list()) await bucket.delete(key);
    for (const [key, bytes] of objects) await bucket.write(key, bytes);
  };
}

/** A put is followed by an unlink, a get by a rename, and any request in the end by a commit. */
const isBesideRequest = ({ call, path }: Step) =>
  call === "unlink" || call === "rename" || (call === "sync" && path.includes("catalog.db"));

const MISHAPS: Mishap[] = ["unheard", "unanswered", "damaged"];

for (const name of ["archive", "restore", "a correction of an archived date"] as const) {
  const job = JOBS[name];

  test(`${name} finishes once a bucket that broke at any request is back`, async ({
    project,
    bucket,
    relay,
  }) => {
    const args = await job.prepare(project, CUBE);
    const [rewind, rewindBucket] = [remember(project), await rememberBucket(bucket)];
    relay.exchanges = [];
    await project.succeed(args);
    const trials = relay.exchanges.flatMap((exchange) => MISHAPS.map((mishap) => ({ mishap, ...exchange })));
    expect(trials.length).toBeGreaterThan(0);
    if (isExhaustive) console.log(`${trials.length} broken requests`);

    const share = name === "archive" ? 2 : 1;
    for (const { mishap, number, method } of chooseShare(trials, share, name, (trial) => trial.mishap)) {
      await test.step(`${mishap} from request ${number}, a ${method}`, async () => {
        rewind();
        await rewindBucket();
        relay.exchanges = [];
        relay.judge = (exchange) => (exchange.number >= number ? mishap : undefined);
        const { code, stderr } = await project.run(args);
        relay.judge = () => undefined;
        if (code !== 0 || mishap !== "damaged") expect(stderr).toMatch(/^error: .*s3:\/\/bucket/m);
        expect(stderr).not.toContain(S3_KEYS.secretKey);
        await checkAnswers(byCommand(project), CUBE, job.after);
        await project.succeed(args);
        await checkFinishedInBucket(project, bucket, job.after);
      });
    }
  });

  test(`${name} to a bucket, killed, finishes when run again`, async ({ project, bucket }) => {
    const args = await job.prepare(project, CUBE);
    const walk = await Walk.rehearse(project, args, await rememberBucket(bucket));
    const failures = await walk.meet({ fault: "kill", fits: isBesideRequest, share: 1 }, async () => {
      await checkAnswers(byCommand(project), CUBE, job.after);
      await project.succeed(args);
      await checkFinishedInBucket(project, bucket, job.after);
    });
    expect(failures.join("\n\n")).toBe("");
  });
}

test("a bucket that is away or damaged fails only what needs it", async ({ project, bucket, relay }) => {
  await project.succeed(archive(CUBE));
  const desk = await Desk.open(project);
  const checkRefused = async (cause: RegExp) => {
    const { status, error } = await desk.ask(allRows(CUBE, "both"));
    expect(status).toBeGreaterThanOrEqual(500);
    expect(error?.message).toBeTruthy();
    const { code, stderr } = await project.run(restore(CUBE));
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(cause) });
    expect(datesInMart(project, CUBE)).not.toContain(GONE);
    expect(await desk.rows({ cube: CUBE, by: ["as_of.year"], measures: ["n"] })).toHaveLength(2);
    await project.succeed(["refresh", CUBE]);
  };

  relay.judge = () => "unheard";
  await checkRefused(/s3:\/\/bucket/);
  relay.judge = () => undefined;

  const key = (await bucket.list()).find((each) => each.includes(GONE)) ?? "";
  const sound = await bucket.damage(key);
  await checkRefused(/2020-01-31.* is damaged/);
  await bucket.delete(key);
  await checkRefused(/2020-01-31.* is missing/);

  await bucket.write(key, sound);
  await checkAnswers((query) => desk.rows(query), CUBE, ARCHIVED);
  await project.succeed(restore(CUBE));
  await checkFinishedInBucket(project, bucket, RESTORED);
});
