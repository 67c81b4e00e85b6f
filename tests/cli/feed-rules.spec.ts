/** The rules of feeds in databases that do not depend on the driver. */
import { renameSync } from "node:fs";
import {
  CARDS,
  LOANS,
  POSTGRES,
  SQLITE,
  WEEKDAYS,
  byDay,
  dec,
  expect,
  insert,
  many,
  range,
  test,
} from "./feeding.js";
import { contracts, list, martFiles, report, sums } from "./loading.js";

const FROM_FIRST = `start: ${dec(1)}`;
const BOTH = "loans: {source: dwh, table: loans}, cards: {source: dwh, table: cards}";
const daily = (table: string, days: number[]) =>
  insert(
    table,
    days.map((day) => [dec(day), table, day]),
  );

test("rows are never given a date that they may not have", async ({ open, project }) => {
  const fed = await open(POSTGRES, LOANS + daily("loans", [1, 2]));
  const model = (sql: string) => {
    fed.model({ feeds: `loans: {source: dwh, sql: "${sql}"}`, more: FROM_FIRST });
  };
  model("SELECT id, amount FROM loans -- :date");
  expect(await fed.refresh(3, [], 2)).toContain("nothing tells the date of the rows");
  model("SELECT * FROM loans WHERE as_of <= :date");
  expect(await fed.fail(3)).toContain(`feed loans (dwh, ${dec(2)}) gives rows of another date, ${dec(1)}`);
  expect(await sums(project)).toEqual(byDay({ 1: 1 }));
  model("SELECT * FROM loans WHERE as_of BETWEEN :from AND :to");
  await fed.refresh(3);
  expect(await sums(project)).toEqual(byDay({ 1: 1, 2: 2 }));
});

test("a fault in one date's rows stops only that date, and a wrong query is told once", async ({
  open,
  project,
}) => {
  const fed = await open(POSTGRES, LOANS + daily("loans", [1, 2, 3]));
  const sql =
    "SELECT id, (6 / amount)::int AS amount, 'NaN'::numeric(9,2) AS odd FROM loans WHERE as_of = :date";
  fed.model({ feeds: `loans: {source: dwh, sql: "${sql}"}` });
  await fed.refresh(4);
  await fed.database.run("UPDATE loans SET amount = amount - 2");
  expect(await fed.fail(4)).toMatch(/feed loans \(dwh, 2026-12-02\): .*division by zero/);
  expect(await sums(project)).toEqual(byDay({ 1: -6, 2: 3, 3: 6 }));

  await fed.database.run("DROP TABLE loans");
  expect((await fed.fail(9)).match(/^error: .*/gm)).toEqual([expect.stringMatching(/feed loans: .*loans/)]);
});

test("an unreachable source is tried once, stops nothing else, and loses no date", async ({
  open,
  newProxy,
  project,
}) => {
  const fed = await open(POSTGRES, LOANS + daily("loans", [1, 2, 3, 4, 5, 6]));
  const proxy = await newProxy(fed.database);
  fed.url = proxy.url;
  fed.model({
    feeds: 'loans: {source: dwh, table: loans}, cards: {files: "{date}.csv"}',
    more: "look_back: 2",
  });
  for (const day of [1, 2, 3, 4, 5, 6]) project.write({ [`${dec(day)}.csv`]: contracts(1, 10) });
  proxy.refuse();
  await fed.fail(3);
  proxy.resume();
  await fed.refresh(6);

  proxy.refuse();
  project.write({ [`${dec(5)}.csv`]: contracts(1, 20) });
  const told = await fed.fail(7);
  expect(told.match(/^(error|note): /gm)).toHaveLength(1);
  expect(await sums(project)).toEqual(byDay({ 1: 11, 2: 12, 3: 13, 4: 14, 5: 25 }));
});

test("--missing rechecks nothing, and an outage forgets no stopped or missed correction", async ({
  open,
  project,
}) => {
  const fed = await open(POSTGRES, LOANS + daily("loans", [1, 2]));
  fed.model({ amount: "integer", more: "look_back: 2 days" });
  await fed.refresh(3);
  await fed.database.run("UPDATE loans SET amount = 0.5 WHERE amount = 1");
  await fed.refresh(3, ["--missing"]);
  await fed.fail(3);
  await fed.database.run("UPDATE loans SET amount = 7");
  await fed.refresh(20);
  expect(await sums(project)).toEqual({ [dec(1)]: 7, [dec(2)]: 7 });
});

test("a date that waits for one feed fetches no other", async ({ open, newProxy }) => {
  const fed = await open(POSTGRES, LOANS + CARDS + insert("loans", many(1, 5000)));
  const proxy = await newProxy(fed.database);
  fed.url = proxy.url;
  fed.model({ feeds: BOTH, more: FROM_FIRST });
  expect(await fed.refresh(2)).toContain(`${dec(1)} waits for the feed cards`);
  expect(proxy.bytes).toBeLessThan(40_000);
  expect(await fed.refresh(2, ["--accept", ...range(1)])).toContain("1 date loaded; 5000 rows");
  expect(await fed.problems()).toEqual([]);
});

test("a cube may start on a day off, which follows corrections of the day before", async ({
  open,
  project,
}) => {
  const fed = await open(POSTGRES, LOANS + CARDS + daily("loans", [4, 7]) + daily("cards", [5, 6, 7]));
  fed.model({ feeds: BOTH.replace("loans}", `loans, ${WEEKDAYS}}`), more: `start: ${dec(5)}` });
  await fed.refresh(6);
  await fed.refresh(8);
  expect(await sums(project)).toEqual(byDay({ 5: 9, 6: 10, 7: 14 }));
  expect(await fed.refresh(8)).toContain("book: 3 dates unchanged\n");
  await fed.database.run("UPDATE loans SET amount = 40 WHERE amount = 4");
  await fed.refresh(8);
  expect(await sums(project)).toEqual(byDay({ 5: 45, 6: 46, 7: 14 }));

  fed.model({ feeds: BOTH.replace("loans}", `loans, ${WEEKDAYS}}`), more: `start: ${dec(4)}` });
  await fed.database.run(daily("cards", [4]));
  await fed.refresh(8);
  expect(await sums(project)).toEqual(byDay({ 4: 44, 5: 45, 6: 46, 7: 14 }));
});

test("a feed that moves from files to a database replaces its rows, and keeps its history", async ({
  open,
  project,
}) => {
  const fed = await open(POSTGRES, LOANS + daily("loans", [2, 3, 4]));
  project.write(Object.fromEntries([1, 2, 3].map((day) => [`${dec(day)}.csv`, contracts(1, 10)])));
  fed.model({ kind: "events", key: "", feeds: 'loans: {files: "{date}.csv"}' });
  await fed.refresh(4);
  fed.model({ kind: "events", key: "", more: "look_back: 2 days" });
  await fed.refresh(5);
  expect(await sums(project)).toEqual(byDay({ 1: 10, 2: 10, 3: 3, 4: 4 }));
});

test("a file waits for a `ready` in a database", async ({ open, project }) => {
  const fed = await open(
    POSTGRES,
    `CREATE TABLE jobs (day date, ok boolean); ${insert("jobs", [[dec(1), "t"]])}`,
  );
  const ready = 'ready: {source: dwh, sql: "SELECT ok FROM jobs WHERE day = :date"}';
  fed.model({ feeds: `all: {files: "{date}.csv", ${ready}}` });
  project.write({ [`${dec(1)}.csv`]: contracts(1), [`${dec(2)}.csv`]: 'id,amount\n"half' });
  await fed.refresh(3);
  expect(await fed.problems()).toEqual([`waiting ${dec(2)}`]);

  project.write({ [`${dec(1)}.csv`]: contracts(5), [`${dec(2)}.csv`]: contracts(2) });
  await fed.database.run(`UPDATE jobs SET ok = false; ${insert("jobs", [[dec(2), "t"]])}`);
  await fed.refresh(3);
  expect(await sums(project)).toEqual(byDay({ 1: 1, 2: 2 }));
});

test("a lookup that is being refilled blanks no date", async ({ open, project }) => {
  const fed = await open(
    POSTGRES,
    `${LOANS + daily("loans", [1, 2])} CREATE TABLE offices AS SELECT 'loans' AS id, 'North' AS region`,
  );
  const lookups = 'lookups: {offices: {source: dwh, sql: "TABLE offices", on: id, take: [region]}}';
  fed.model({ columns: "region: text", more: lookups });
  await fed.refresh(2);
  await fed.database.run("TRUNCATE offices");
  expect(await fed.fail(3)).toContain("lookup offices (dwh) has no rows");
  await fed.refresh(3, ["--accept"]);
  expect(await list(project, "region")).toEqual([["North"], [null]]);
});

test("an undone correction stays out until the source changes", async ({ open, project }) => {
  const fed = await open({ ...POSTGRES, isOdbc: true }, LOANS + daily("loans", [1]));
  fed.model();
  await fed.refresh(2);
  await fed.database.run("UPDATE loans SET amount = 5");
  await fed.refresh(2);
  await project.succeed(["undo", JSON.stringify((await report(project, "log")).at(-1)?.batch)]);
  await fed.refresh(2);
  expect(await sums(project)).toEqual(byDay({ 1: 1 }));
  await fed.database.run("UPDATE loans SET amount = 6");
  await fed.refresh(2);
  expect(await sums(project)).toEqual(byDay({ 1: 6 }));
});

test.describe("events", () => {
  test("an empty day is late until a later one has rows, or `ready` says yes", async ({ open, project }) => {
    const fed = await open(POSTGRES, LOANS + CARDS + daily("loans", [1, 2, 3]) + daily("cards", [2]));
    fed.model({ kind: "events", feeds: BOTH, more: FROM_FIRST });
    await fed.refresh(4);
    expect(await sums(project)).toEqual(byDay({ 1: 1, 2: 4 }));
    expect(await fed.problems()).toEqual([`waiting ${dec(3)}`]);
    fed.model({ kind: "events", feeds: BOTH.replace("cards}", "cards, ready: SELECT 1}"), more: FROM_FIRST });
    await fed.refresh(4);
    expect(await sums(project)).toEqual(byDay({ 1: 1, 2: 4, 3: 3 }));
  });

  test("those of a day off are loaded, though none are waited for", async ({ open, project }) => {
    const fed = await open(POSTGRES, LOANS + daily("loans", [4, 5]));
    fed.model({ kind: "events", feeds: `loans: {source: dwh, table: loans, ${WEEKDAYS}}` });
    await fed.refresh(7);
    expect(await sums(project)).toEqual(byDay({ 4: 4, 5: 5 }));
    expect(await fed.problems()).toEqual([]);
  });

  for (const key of ["id", ""]) {
    test(`a date's only row moves when that is accepted, ${key ? "by key" : "with no key"}`, async ({
      open,
      project,
    }) => {
      const fed = await open(
        POSTGRES,
        LOANS +
          insert(
            "loans",
            [1, 2].map((n) => [dec(n), `e${n}`, n]),
          ),
      );
      fed.model({ kind: "events", key, more: `${FROM_FIRST}\n    look_back: 1 day` });
      await fed.refresh(3);
      await fed.database.run(`UPDATE loans SET as_of = '${dec(3)}' WHERE id = 'e1'`);
      for (let night = 0; night < 2; night++) {
        await fed.fail(4);
        expect(await sums(project)).toEqual(byDay({ 1: 1, 2: 2 }));
      }
      await fed.refresh(4, ["--accept"]);
      expect(await sums(project)).toEqual(byDay({ 2: 2, 3: 1 }));
    });

    test(`an event that leaves an archived date counts once, ${key ? "by key" : "with no key"}`, async ({
      open,
      project,
    }) => {
      const old = [-60, -59].flatMap((day) => [1, 2, 4].map((n) => [dec(day), `e${n}${day}`, n]));
      const fed = await open(
        POSTGRES,
        LOANS + insert("loans", [...old, [dec(-58), "alone", 8]]) + daily("loans", [1]),
      );
      const more = `start: ${dec(-60)}\n    look_back: 1 day\n    keep: {daily: 1 month, history: archive/}`;
      fed.model({ kind: "events", key, more });
      await fed.refresh(2);
      await project.succeed(["archive", "--today", dec(2)]);
      const move = (id: string, day: number) =>
        fed.database.run(`UPDATE loans SET as_of = '${dec(day)}' WHERE id = '${id}'`);
      const expectSums = async (amounts: Record<number, number>) => {
        const ask = async (query: object) =>
          (await project.query({ cube: "book", measures: ["amount"], ...query })).rows;
        expect(await ask({ by: ["as_of"], store: "both" })).toEqual(Object.entries(byDay(amounts)).sort());
        const total = Object.values(amounts).reduce((sum, amount) => sum + amount);
        expect(await ask({})).toEqual([[total.toFixed(2)]]);
      };

      await move("e4-60", 2);
      await fed.refresh(3);
      await expectSums({ [-60]: 3, [-59]: 7, [-58]: 8, 1: 1, 2: 4 });
      expect(martFiles(project).join()).not.toContain(dec(-59));

      await move("alone", 3);
      expect(await fed.fail(4)).toContain(`${dec(-58)} is held`);
      await expectSums({ [-60]: 3, [-59]: 7, [-58]: 8, 1: 1, 2: 4 });
      await fed.refresh(4, ["--accept"]);
      await expectSums({ [-60]: 3, [-59]: 7, 1: 1, 2: 4, 3: 8 });

      // Once each archived file has been read, events that are new need no history store.
      await fed.database.run(insert("loans", [[dec(4), "new", 16]]));
      renameSync(project.path("archive"), project.path("away"));
      await fed.refresh(5);
      renameSync(project.path("away"), project.path("archive"));
      await expectSums({ [-60]: 3, [-59]: 7, 1: 1, 2: 4, 3: 8, 4: 16 });
    });
  }

  test("rows that leave a held date for an earlier month wait for it, and move in one batch", async ({
    open,
    project,
  }) => {
    const fed = await open(POSTGRES, LOANS + daily("loans", [0]) + insert("loans", many(1, 300)));
    fed.model({ kind: "events" });
    await fed.refresh(2);
    await fed.database.run(`UPDATE loans SET as_of = '${dec(0)}', amount = 2 WHERE id LIKE 'c1%'`);
    await fed.fail(2);
    await fed.fail(2, range(0));
    expect(await sums(project)).toEqual(byDay({ 0: 0, 1: 300 }));
    await fed.refresh(2, ["--accept"]);
    expect(await sums(project)).toEqual(byDay({ 0: 222, 1: 189 }));
    expect((await report(project, "log")).at(-1)).toMatchObject({ first: dec(0), last: dec(1) });
  });

  test("a purge of days that are all alike holds nothing", async ({ open, project }) => {
    const fed = await open(
      POSTGRES,
      LOANS +
        insert(
          "loans",
          [1, 2].flatMap((day) => many(day, 3)),
        ),
    );
    fed.model({ kind: "events", key: "" });
    await fed.refresh(3);
    await fed.database.run(`DELETE FROM loans WHERE as_of = '${dec(1)}'; ${insert("loans", many(3, 3))}`);
    await fed.refresh(4);
    expect(await sums(project)).toEqual(byDay({ 1: 3, 2: 3, 3: 3 }));
  });
});

test("a parameter in quotes is refused, since no row would ever match it", async ({ open }) => {
  const fed = await open(SQLITE, LOANS + daily("loans", [1]));
  for (const text of ["':date'", "'{date}'"]) {
    const sql = `"SELECT * FROM loans WHERE as_of = ${text}"`;
    for (const keys of [`sql: ${sql}`, `table: loans, ready: ${sql}`]) {
      fed.model({ feeds: `loans: {source: dwh, ${keys}}`, more: FROM_FIRST });
      expect(await fed.refresh(2, [], 2)).toContain(`${text} is a text, not a parameter`);
    }
  }
});

test("midnight in another zone is not taken for a date, and the hint leads to it", async ({
  open,
  project,
}) => {
  const fed = await open(
    POSTGRES,
    "CREATE TABLE loans AS SELECT timestamptz '2026-12-01 00:00-05' AS as_of, 'a' AS id, 1 AS amount",
  );
  fed.model({ more: FROM_FIRST });
  expect(await fed.fail(2)).toContain("a timestamp with a zone is read in UTC");
  const sql = "SELECT (as_of AT TIME ZONE 'America/New_York')::date AS as_of, id, amount FROM loans";
  fed.model({ feeds: `loans: {source: dwh, sql: "${sql}"}`, more: FROM_FIRST });
  await fed.refresh(2);
  expect(await sums(project)).toEqual(byDay({ 1: 1 }));
});
