/** `serve` running replicas, and what `status`, the metrics and the alerts tell of them. */
import { addUserWithToken } from "../support/accounts.js";
import { send } from "../support/http.js";
import { expect } from "../support/index.js";
import type { Project } from "../support/index.js";
import { report } from "./loading.js";
import { soon } from "./nights.js";
import { Replica } from "./replicas.js";
import { ask, audited } from "./serving.js";
import { test } from "./webhook.js";
import type { Webhook } from "./webhook.js";

async function states(project: Project): Promise<Record<string, unknown>> {
  return Object.fromEntries(
    (await report(project, "status")).map(({ cube, state }) => [cube as string, state]),
  );
}

const detailOf = async (project: Project, name: string) =>
  (await report(project, "status")).find(({ cube }) => cube === name)?.detail;

const told = (webhook: Webhook) =>
  webhook.messages.flatMap(({ alerts }) =>
    alerts.map(({ kind, message }) => `${kind} ${message.split(":")[0]}`),
  );

const pidsIn = (log: string) =>
  [...log.matchAll(/replica core: started as process (\d+)/g)].map(([, pid]) => Number(pid));

test("serve keeps a replica going through a restart of its source and a kill, and lets go of a dropped one", async ({
  project,
  newDatabase,
  databaseServer,
  webhook,
}) => {
  const [source, target] = [await newDatabase("postgres"), await newDatabase("sqlite")];
  await source.run("CREATE TABLE cards (id int PRIMARY KEY, amount int); INSERT INTO cards VALUES (1, 1)");
  const replica = new Replica(project, source, target);
  replica.model("{cards: {as: cards}}", { more: "alert_after: 1 second" });
  project.editModel((model) => model + webhook.yaml);
  expect(await states(project)).toEqual({ "replica core": "not started" });
  const admin = await addUserWithToken(project, "ann", "--role admin");
  const server = await project.serve(["serve"], { env: webhook.env });
  const metrics = async () => (await send(`${server.origin}/metrics`, { headers: admin })).text;
  await replica.becomesEqual("cards");
  await soon(() => states(project)).toEqual({
    "replica core": "running",
    "replica core, stream 1": "streaming",
    "replica core, public.cards": "streaming",
  });
  await soon(() => detailOf(project, "replica core, stream 1")).toMatch(
    /^lag .* s, \d+ changes\/s, backlog .*, retained /,
  );
  expect(await metrics()).toMatch(
    /^daybook_replica_retained\{replica="core",stream="1",unit="bytes"\} \d+$/m,
  );
  expect(await ask(`${server.origin}/api/v1/query`, admin, "{}")).toMatchObject({ status: 400 });

  await (
    await databaseServer("postgres")
  ).restart({
    async meanwhile() {
      await soon(() => told(webhook)).toEqual(["failing stream 1"]);
      expect(await metrics()).toContain(
        'daybook_replica_stream_state{replica="core",stream="1",state="retrying"} 1',
      );
    },
  });
  await source.run("INSERT INTO cards VALUES (2, 2)");
  await replica.becomesEqual("cards");
  const [pid = NaN, ...others] = pidsIn(server.output.stderr);
  expect(others).toEqual([]);
  await soon(() => detailOf(project, "replica core, stream 1")).toContain("last error");

  process.kill(pid, "SIGKILL");
  await source.run("INSERT INTO cards VALUES (3, 3)");
  await replica.becomesEqual("cards");
  expect(server.output.stderr).toContain(
    "replica core: its process was killed by signal 9, and starts again in 1 s",
  );

  project.editModel((model) => model.replace(/^replicas:.*$/m, ""));
  expect(await report(project, "status")).toMatchObject([
    { state: "dropped", detail: expect.stringContaining("run `daybook replicate core --remove`") },
  ]);
  await soon(() => server.output.stderr).toContain("replica core: removed");
  expect(await states(project)).toEqual({});
  expect(await source.rows("SELECT 1 FROM pg_replication_slots WHERE database = current_database()")).toEqual(
    [],
  );
  expect(told(webhook).filter((alert) => alert === "failing stream 1")).toHaveLength(1);
});

test("serve leaves a replica to the process that runs it, reconciles it, and alerts once for each problem", async ({
  project,
  newDatabase,
  webhook,
}) => {
  const [source, target] = [await newDatabase("sqlite"), await newDatabase("sqlite")];
  await source.run(`CREATE TABLE cards (id INTEGER PRIMARY KEY, owner TEXT); INSERT INTO cards VALUES (1, 'Ines');
    CREATE TABLE loans (id INTEGER PRIMARY KEY, notes TEXT)`);
  const replica = new Replica(project, source, target);
  replica.model("[cards, loans]", { more: 'reconcile: "04:00"' });
  project.editModel((model) => model + webhook.yaml);
  await replica.catchUp();
  expect(await states(project)).toMatchObject({
    "replica core": "not running",
    "replica core, cards": "not running",
  });
  expect(await detailOf(project, "replica core")).toContain("its source keeps every change for it");
  await target.run("UPDATE cards SET owner = 'Olga'");

  const own = replica.start();
  try {
    await soon(() => states(project)).toMatchObject({ "replica core": "running" });
    const [admin, server] = [
      await addUserWithToken(project, "ann", "--role admin"),
      await project.serve(["serve"], { env: webhook.env }),
    ];
    await soon(() => told(webhook)).toEqual(["different cards"]);
    expect(await detailOf(project, "replica core, cards")).toMatch(/reconciled at .*1 changed/);
    await soon(() => server.output.stderr).toMatch(/reconciliation of cards: .*1 changed/);
    expect(server.output.stderr).toContain("replica core: another process runs it");
    expect(server.output.stderr).not.toMatch(/Ines|Olga|started as process/);

    own.child.kill("SIGTERM");
    await source.run("ALTER TABLE loans RENAME COLUMN notes TO remarks");
    await soon(() => told(webhook)).toEqual(["different cards", "stopped loans"]);
    await soon(() => pidsIn(server.output.stderr)).toHaveLength(1);

    const act = (body: object) => ask(`${server.origin}/api/v1/replicas/tables`, admin, JSON.stringify(body));
    expect(await act({ replica: "core", table: "card", action: "pause" })).toMatchObject({ status: 400 });
    expect(await act({ replica: "../core", table: "cards", action: "pause" })).toMatchObject({ status: 400 });
    expect(await act({ replica: "core", table: "cards", action: "copy" })).toMatchObject({ status: 202 });
    await replica.becomesEqual("cards");
    expect(await audited(project, "table_copied")).toEqual([
      { user: "ann", detail: { replica: "core", table: "cards" } },
    ]);
    expect(told(webhook)).toHaveLength(2);
  } finally {
    own.child.kill("SIGTERM");
    await own.ended;
  }
});
