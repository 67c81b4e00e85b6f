import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { peakMemoryDuring } from "../../bench/machine.js";
import { expect, test } from "../support/databases.js";
import type { Database } from "../support/databases.js";
import { binary, launch } from "../support/daybook.js";
import type { Project } from "../support/index.js";
import { makeTable, WAYS } from "./extract-tables.js";

const ROWS = 60_000;
const WIDTH = 4000;
/** A third of the 240 MB that each test reads. */
const LIMIT = 80e6;

/** Gives a query of wide rows. */
async function makeWideRows(db: Database, rows = ROWS): Promise<string> {
  await makeTable(db, "t", "id int PRIMARY KEY", "n", rows);
  const wide = db.engine === "sqlite" ? `printf('%0${WIDTH}d', id)` : `lpad(concat(id), ${WIDTH}, '0')`;
  return `SELECT id, ${wide} AS wide FROM t`;
}

/** Counts the bytes on stdout, which nobody reads until `pause` has passed. */
async function drain(project: Project, args: string[], pause = 0) {
  const child = spawn(binary, ["extract", ...args], {
    cwd: project.folder,
    stdio: ["ignore", "pipe", "ignore"],
  });
  let bytes = 0;
  const ended = once(child, "close");
  const reading = setTimeout(pause).then(async () => {
    for await (const piece of child.stdout) bytes += (piece as Buffer).length;
    await ended;
  });
  const peak = await peakMemoryDuring(child.pid ?? 0, reading);
  return { code: child.exitCode, bytes, peak };
}

async function expectFlat(
  project: Project,
  db: Database,
  args: string[],
  { pause = 0, limit = LIMIT } = {},
): Promise<void> {
  const digits = Number(
    await db.value(`SELECT sum(length(${db.engine === "sqlite" ? "id" : "concat(id)"})) FROM t`),
  );
  const { peak, ...outcome } = await drain(project, args, pause);
  expect(outcome).toEqual({ code: 0, bytes: "id,wide\n".length + digits + ROWS * (WIDTH + 2) });
  expect(peak).toBeGreaterThan(0);
  expect(peak).toBeLessThan(limit);
}

for (const way of WAYS) {
  test(`${way.name}: a result far larger than the memory used streams over one connection`, async ({
    project,
    newDatabase,
  }) => {
    const db = await newDatabase(way.engine);
    await expectFlat(project, db, [db[way.url], "--sql", await makeWideRows(db), "--jobs", "1"]);
  });
}

test("ranges that wait for their turn, and for a slow reader, stay out of memory", async ({
  project,
  newDatabase,
}) => {
  const db = await newDatabase("postgres");
  const args = [db.url, "--sql", await makeWideRows(db), "--jobs", "2", "--split", "id", "--order"];
  // Two ranges for each connection may wait, each with 24 MB.
  await expectFlat(project, db, args, { pause: 1000, limit: 4 * 24e6 + 40e6 });
});

test("Parquet is written as its rows arrive", async ({ project, newDatabase }) => {
  const db = await newDatabase("postgres");
  const rows = 3 * ROWS;
  // Without --order, each of the machine's cores would hold a group of rows.
  const args = [
    "extract",
    db.url,
    "--sql",
    await makeWideRows(db, rows),
    "--jobs",
    "1",
    "--order",
    "--out",
    "t.parquet",
  ];
  const { child, ended } = launch(project.folder, args);
  const peak = await peakMemoryDuring(child.pid ?? 0, ended);
  expect(peak).toBeLessThan((rows * WIDTH) / 2);
  expect((await ended).code).toBe(0);
});
