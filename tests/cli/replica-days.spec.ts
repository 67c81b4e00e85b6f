/** From writes in a source, through a replica and its snapshots, to a cube. */
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, renameSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { addUserWithToken } from "../support/accounts.js";
import { expect, startPostgres, test } from "../support/databases.js";
import type { DatabaseServer } from "../support/databases.js";
import { Project } from "../support/index.js";
import { book, list, refuse, report, sums } from "./loading.js";
import type { Book } from "./loading.js";
import { daysAgo, ZONE } from "./nights.js";
import { ask } from "./serving.js";

/** That of ZONE, such as +07:00. */
const OFFSET = ZONE.replace(
  /.*([+-])(\d+)/,
  (_, sign, hours: string) => `${sign === "-" ? "+" : "-"}${hours.padStart(2, "0")}:00`,
);

let clock: Project;
let server: DatabaseServer;

/** The server's clock jumps there, or up to a second past, and runs on. */
function setClock(instant: string): void {
  const seconds = Math.ceil((Date.parse(instant) - Date.now()) / 1000);
  writeFileSync(clock.path("next"), `${seconds < 0 ? "" : "+"}${seconds}\n`, { mode: 0o644 });
  renameSync(clock.path("next"), clock.path("offset"));
}

test.beforeAll(async () => {
  clock = new Project();
  chmodSync(clock.folder, 0o755);
  setClock("2025-10-01T00:00Z");
  const library = execFileSync("faketime", ["now", "printenv", "LD_PRELOAD"], { encoding: "utf8" }).trim();
  const faking = ["FAKETIME_NO_CACHE=1", `FAKETIME_TIMESTAMP_FILE=${clock.path("offset")}`];
  server = await startPostgres({ wrapper: ["env", `LD_PRELOAD=${library}`, ...faking] });
});

test.afterAll(async () => {
  await server.stop();
  await clock.dispose();
});

function writeModel(project: Project, url: string, replica: string, cube: Book, top = ""): void {
  const replicas = `sources: {core: "${url}"}\nreplicas: {core: {from: core, to: mart, ${replica}}}\n`;
  project.write({ "daybook.yaml": `${book(cube)["daybook.yaml"]}${replicas}${top}\n` });
}

async function catchUpAndRefresh(project: Project, ...options: string[]): Promise<string> {
  await project.succeed(["replicate", "--until-caught-up"]);
  const { stdout, stderr } = await project.succeed(["refresh", ...options]);
  return stderr + stdout;
}

test("writes in PostgreSQL reach a pivot as each Berlin midnight had them, after days of downtime", async ({
  project,
}) => {
  const source = await server.createDatabase();
  const writeAt = (instant: string, sql: string) => {
    setClock(instant);
    return source.run(sql);
  };
  await writeAt(
    "2025-10-23T10:00+02:00",
    `CREATE SCHEMA bank;
     CREATE TABLE bank.cards (account text PRIMARY KEY, branch int, balance numeric(12,2), as_of date);
     INSERT INTO bank.cards VALUES ('a', 1, 100.25, '2001-01-01'), ('b', 2, 20, '2002-02-02')`,
  );
  project.write({ "branches.csv": "branch,region\n1,North\n2,South\n" });
  writeModel(project, source.url, 'serve: false, timezone: Europe/Berlin, tables: ["bank.card*"]', {
    columns: "region: text, kind: text",
    feeds:
      "cards: {replica: core, table: bank.cards, rename: {account: id, balance: amount}, set: {kind: card}}",
    more: "lookups: {branches: {files: branches.csv, on: branch, take: [region]}}",
  });
  expect(await catchUpAndRefresh(project)).toContain("the replica core has no snapshot of bank.cards yet");

  // Nothing runs from here on. The clocks go back on the 26th, which so has 25 hours.
  await writeAt("2025-10-23T23:59:30+02:00", "UPDATE bank.cards SET balance = 110.25 WHERE account = 'a'");
  await writeAt("2025-10-24T00:00:10+02:00", "INSERT INTO bank.cards VALUES ('c', 2, 3, NULL)");
  const straddling = source.session();
  await straddling.run("BEGIN; DELETE FROM bank.cards WHERE account = 'b'");
  setClock("2025-10-26T23:30+01:00");
  await straddling.run("COMMIT");
  await straddling.close();
  await writeAt("2025-10-27T00:30+01:00", "UPDATE bank.cards SET branch = 2 WHERE account = 'a'");
  await writeAt("2025-10-29T08:00+01:00", "UPDATE bank.cards SET balance = 0");

  expect(await catchUpAndRefresh(project, "--today", "2025-10-25")).toContain("book: 2 dates loaded");
  expect(await catchUpAndRefresh(project)).toContain("book: 4 dates loaded");

  const admin = await addUserWithToken(project, "ann", "--role admin");
  const pivot = { rows: { fields: ["as_of"] }, columns: { fields: ["region"] }, values: ["amount"] };
  const { origin } = await project.serve();
  const reply = await ask(`${origin}/api/v1/pivot`, admin, JSON.stringify(pivot));
  const days = [23, 24, 25, 26, 27, 28].map((day) => `2025-10-${day}`);
  expect(reply).toMatchObject({
    rows: { lines: days.map((day) => ({ path: [day] })) },
    columns: { lines: [{ path: ["North"] }, { path: ["South"] }, { path: [] }] },
    cells: [
      [["110.25"], ["20.00"], ["130.25"]],
      [["110.25"], ["23.00"], ["133.25"]],
      [["110.25"], ["23.00"], ["133.25"]],
      [["110.25"], ["3.00"], ["113.25"]],
      [null, ["113.25"], ["113.25"]],
      [null, ["113.25"], ["113.25"]],
    ],
  });

  const folder = project.path(".daybook/replicas/core/days/bank.cards.days");
  const file = (day: string) => `${folder}/${day}.parquet`;
  expect(statSync(file("2025-10-24")).ino).toBe(statSync(file("2025-10-25")).ino);

  // A snapshot goes once it is old and loaded, and its date stays.
  for (const day of days) utimesSync(file(day), new Date("2025-11-01"), new Date("2025-11-01"));
  const before = await sums(project);
  await project.succeed(["refresh"]);
  expect(readdirSync(folder).filter((name) => name.startsWith("2025-10-2") && name < "2025-10-29")).toEqual(
    [],
  );
  await project.succeed(["refresh"]);
  expect(await sums(project)).toMatchObject(before);
});

test("a queue leaves the midnights that it did not see missing, says why, and waits for none", async ({
  project,
}) => {
  const source = await server.createDatabase();
  const [d1, d2, d3, d4] = [daysAgo(4), daysAgo(3), daysAgo(2), daysAgo(1)];
  const lookAt = async (day: string, time: string, sql: string) => {
    setClock(`${day}T${time}${OFFSET}`);
    await source.run(sql);
    await project.succeed(["replicate", "--until-caught-up"]);
  };
  const feeds = 'cards: {replica: core, table: cards}, loans: {files: "in/{date}.csv"}';
  const top = `timezone: ${ZONE}\nalerts: {command: "cat >> alerts"}`;
  writeModel(project, source.url, "capture: queue, tables: [cards]", { feeds }, top);
  for (const day of [d1, d2, d3, d4]) project.write({ [`in/${day}.csv`]: "id,amount\nloan,1000\n" });

  await lookAt(
    d1,
    "23:59:20",
    "CREATE TABLE cards (id text PRIMARY KEY, amount int); INSERT INTO cards VALUES ('a', 1)",
  );
  await lookAt(d2, "09:00", "UPDATE cards SET amount = 2");
  await lookAt(d4, "23:59:20", "UPDATE cards SET amount = 4");
  await lookAt(daysAgo(0), "00:00:10", "UPDATE cards SET amount = 5");

  const { stdout, stderr } = await project.succeed(["refresh", "--alert"]);
  const why = `the replica core has no snapshot of public.cards for the feed cards: its queue keeps no history, and was not read between ${d2} 09:00`;
  expect(stderr).toContain(`${d2} to ${d3} are missing: ${why}`);
  expect(stdout + stderr).not.toContain("wait");
  expect(await sums(project)).toEqual({ [d1]: "1001.00", [d4]: "1004.00" });
  expect((await report(project, "status")).filter(({ cube }) => cube === "book")).toMatchObject([
    { state: "loaded" },
    { state: "missing", first: d2, last: d3, detail: expect.stringContaining(why) },
  ]);
  expect(existsSync(project.path("alerts"))).toBe(false);

  await project.succeed(["refresh", "--accept", "--from", d2, "--to", d2]);
  expect(await sums(project)).toMatchObject({ [d2]: "1000.00" });
});

test("--today loads the open day as it stands, and an odd value fails only the cube that uses it", async ({
  project,
  newDatabase,
}) => {
  const source = await newDatabase("sqlite");
  await source.run(`CREATE TABLE cards (id TEXT PRIMARY KEY, amount DECIMAL(9,2), due DATE, note TEXT);
    INSERT INTO cards VALUES ('a', 1.5, '0000-00-00', 'fine'), ('b', 2, '${daysAgo(9)}', CAST(x'ff' AS TEXT))`);
  const model = (columns: string, more = "") => {
    const feeds = `cards: {replica: core, table: cards, ${more}}`;
    writeModel(project, source.url, "tables: [cards]", { columns, feeds }, `timezone: ${ZONE}`);
  };
  const [today, tomorrow] = [daysAgo(0), ["--today", daysAgo(-1)]];
  model("");
  await catchUpAndRefresh(project, ...tomorrow);
  expect(await sums(project)).toEqual({ [today]: "3.50" });
  await source.run("UPDATE cards SET amount = 3 WHERE id = 'b'");
  await catchUpAndRefresh(project, ...tomorrow);
  expect(await sums(project)).toEqual({ [today]: "4.50" });

  model("due: date");
  const { code, stderr } = await project.run(["refresh", ...tomorrow]);
  expect(stderr).toContain(`replica core (cards, ${today}), key id "a", column due: "0000-00-00"`);
  expect(code).toBe(1);
  model("dpd: integer", 'reshape: "SELECT id, amount, as_of - try_cast(due AS date) AS dpd FROM input"');
  await project.succeed(["refresh", ...tomorrow]);
  expect(await list(project, "id", "dpd")).toEqual([
    ["a", null],
    ["b", 9],
  ]);
});

test("a feed that no replica could supply is a mistake in the model", async ({ project }) => {
  const cases: [Book, string][] = [
    [{ feeds: "f: {replica: cor, table: cards}" }, 'unknown replica "cor"'],
    [{ feeds: "f: {replica: core, table: bank.loans}" }, 'the replica "core" has no table "bank.loans"'],
    [{ feeds: "f: {replica: core, table: cards, files: x}" }, '"files" does not go with "replica"'],
    [
      { feeds: "f: {replica: core, table: cards, rename: {day: as_of}}" },
      "the date of the replica's snapshot",
    ],
    [{ feeds: "f: {replica: core, table: cards}", kind: "events" }, "which events would add up"],
  ];
  for (const [cube, mistake] of cases) {
    writeModel(project, "sqlite:core.sqlite", 'tables: ["bank.card*"]', cube);
    expect(await refuse(project, 2)).toContain(mistake);
  }
  writeModel(project, "sqlite:core.sqlite", "tables: [cards]", { feeds: "f: {replica: core, table: cards}" });
  project.editModel((model) => model.replace("to: mart", "to: core"));
  expect(await refuse(project, 2)).toContain("only one with `to: mart` keeps snapshots");
});
