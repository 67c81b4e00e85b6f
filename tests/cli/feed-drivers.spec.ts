/** The pitfalls of loading, through each driver. */
import { rmSync } from "node:fs";
import { CARDS, DRIVERS, LOANS, WEEKDAYS, byDay, dec, expect, insert, many, range, test } from "./feeding.js";
import { list, martFiles, report, sums } from "./loading.js";

for (const driver of DRIVERS) {
  test.describe(driver.name, () => {
    test("a date waits for each feed that is due, and a day off is carried with its flows at zero", async ({
      open,
      project,
    }) => {
      const fed = await open(
        driver,
        CARDS +
          LOANS.replace(");", ", paid integer);") +
          insert("loans", [[dec(4), "loan", 100, 7]]) +
          insert("cards", [[dec(4), "card", 1]]) +
          insert("cards", [[dec(5), "card", 2]]) +
          insert("cards", [[dec(7), "card", 4]]),
      );
      fed.model({
        columns: "paid: integer",
        feeds: `loans: {source: dwh, table: loans, ${WEEKDAYS}},
      cards: {source: dwh, sql: "SELECT id, amount FROM cards WHERE as_of = :date", set: {paid: 1}}`,
        more: `start: ${dec(4)}\n    flows: [paid]`,
      });
      expect(await fed.refresh(8)).toContain(`${dec(7)} waits for the feed loans (dwh)`);
      expect(await fed.problems()).toEqual([`waiting ${dec(6)}`, `waiting ${dec(7)}`]);
      expect(await list(project, "as_of", "id", "amount", "paid")).toEqual([
        [dec(4), "card", "1.00", 1],
        [dec(4), "loan", "100.00", 7],
        [dec(5), "card", "2.00", 1],
        [dec(5), "loan", "100.00", 0],
      ]);

      await fed.database.run(
        `UPDATE loans SET amount = 200; ${insert("loans", [[dec(7), "loan", 90, 10]])}` +
          insert("cards", [[dec(6), "card", 3]]),
      );
      await fed.refresh(8);
      expect(await sums(project)).toEqual(byDay({ 4: 201, 5: 202, 6: 203, 7: 94 }));
      expect(await fed.problems()).toEqual([]);
    });

    test("a purge removes nothing, and a half-filled table is held", async ({ open, project }) => {
      const fed = await open(
        driver,
        LOANS +
          insert(
            "loans",
            [1, 2].flatMap((day) => many(day, 300)),
          ),
      );
      fed.model();
      await fed.refresh(3);
      expect(await fed.problems()).toEqual([]);

      await fed.database.run(`DELETE FROM loans WHERE as_of = '${dec(1)}' OR id LIKE 'c2%';`);
      await fed.database.run(insert("loans", many(3, 150)));
      const told = await fed.fail(4);
      expect(told).toContain(`feed loans (dwh, ${dec(1)}) no longer has ${dec(1)}`);
      expect(told).toContain("the feed loans (dwh) has shrunk to 189 rows, from 300 as loaded");
      expect(await fed.problems()).toEqual([`held ${dec(2)}`, `held ${dec(3)}`]);
      expect(await sums(project)).toEqual(byDay({ 1: 300, 2: 300 }));

      await fed.refresh(4, ["--accept"]);
      expect(await sums(project)).toEqual(byDay({ 1: 300, 2: 189, 3: 150 }));
    });

    test("a duplicate key in a feed or a lookup is named, and a moved branch leaves the past", async ({
      open,
      project,
    }) => {
      const fed = await open(
        driver,
        LOANS +
          "CREATE TABLE offices (id varchar(9), area varchar(9));" +
          insert("offices", [["a", "North"]]) +
          insert("loans", [[dec(1), "a", 1]]) +
          insert("loans", [[dec(1), "stray", 2]]),
      );
      const lookups = "lookups: {offices: {source: dwh, table: offices, on: id, take: {area: region}}}";
      fed.model({ columns: "region: text", more: lookups });
      await fed.refresh(2);

      await fed.database.run(insert("offices", [["a", "South"]]) + insert("loans", [[dec(2), "a", 3]]));
      expect(await fed.fail(3)).toContain('lookup offices (dwh): duplicate key id "a"');

      await fed.database.run(
        `DELETE FROM offices WHERE area = 'North'; UPDATE loans SET amount = 5 WHERE amount = 1;` +
          insert(
            "loans",
            [3, 3].map((day) => [dec(day), "a", 1]),
          ),
      );
      expect(await fed.fail(4)).toContain(`feed loans (dwh, ${dec(3)}): duplicate key id "a"`);
      expect(await list(project, "as_of", "id", "region", "amount")).toEqual([
        [dec(1), "a", "North", "5.00"],
        [dec(1), "stray", null, "2.00"],
        [dec(2), "a", "South", "3.00"],
      ]);
    });

    test("values are read exactly, or refused by their row's key", async ({ open, project }) => {
      const fed = await open(
        driver,
        "CREATE TABLE loans (as_of date, id varchar(9), amount varchar(30), fee double precision," +
          " opened varchar(10));" +
          insert("loans", [
            [dec(1), "007", "5.00E+05", 0.1 + 0.2, "03/04/2026"],
            [dec(1), "008", "1", 0, "25/04/2026"],
            [dec(2), "007", "1.005", 0, null],
            [dec(3), "007", "1", 1.005, null],
            [dec(4), "007", "1", 0, "03/04/2026"],
          ]),
      );
      const columns = 'fee: "decimal(9,2)", opened: date';
      fed.model({ columns });
      const told = await fed.fail(5);
      expect(told).toContain(`feed loans (dwh, ${dec(2)}), key id "007", column amount: "1.005"`);
      expect(told).toContain(`feed loans (dwh, ${dec(3)}), key id "007", column fee: "1.005"`);
      expect(told).toContain(`feed loans (dwh, ${dec(4)}), key id "007", column opened: "03/04/2026"`);
      expect(told).not.toMatch(/file|parquet/);

      fed.model({ columns, feeds: "loans: {source: dwh, table: loans, date_format: DD/MM/YYYY}" });
      await fed.fail(5);
      expect(await list(project, "as_of", "id", "amount", "fee", "opened")).toEqual([
        [dec(1), "007", "500000.00", "0.30", "2026-04-03"],
        [dec(1), "008", "1.00", "0.00", "2026-04-25"],
        [dec(4), "007", "1.00", "0.00", "2026-04-03"],
      ]);
    });

    test("a swap of amounts and a deleted row are found, and a change in an unused column is not", async ({
      open,
      project,
    }) => {
      const rows = [1, 2, 3, 4].flatMap((day) => [1, 2].map((n) => [dec(day), `c${n}`, n, "x"]));
      const fed = await open(driver, LOANS.replace(");", ", note varchar(9));") + insert("loans", rows));
      fed.model({ more: "look_back: 4 days" });
      await fed.refresh(5);
      await fed.database.run(
        `UPDATE loans SET amount = 3 - amount WHERE as_of <= '${dec(2)}'; UPDATE loans SET note = 'y';
        DELETE FROM loans WHERE as_of = '${dec(3)}' AND id = 'c1'`,
      );
      expect(await fed.refresh(6)).toContain("2 dates replaced, 2 unchanged, 1 waiting");
      expect((await report(project, "log")).filter(({ outcome }) => outcome === "replaced")).toMatchObject([
        { first: dec(2), detail: expect.stringContaining("0 added, 2 changed, 0 removed") },
        { first: dec(3), detail: expect.stringContaining("0 added, 0 changed, 1 removed") },
      ]);

      expect(await fed.refresh(6, range(1, 4))).toContain("1 date replaced, 3 unchanged");
      expect((await list(project, "amount")).flat().map(Number)).toEqual([2, 1, 2, 1, 2, 1, 2]);
    });

    test("weekends, holidays and a long outage neither block dates nor lose them", async ({
      open,
      project,
    }) => {
      const days = [3, 4, 8, 10, 11, 14];
      const fed = await open(
        driver,
        LOANS +
          insert(
            "loans",
            days.map((day) => [dec(day), "a", day]),
          ),
      );
      fed.model({
        feeds: `loans: {source: dwh, table: loans, ${WEEKDAYS}, holidays: [${dec(7)}]}`,
        more: "look_back: 2 days",
      });
      await fed.refresh(4);
      await fed.refresh(15);
      expect(await sums(project)).toEqual(byDay(Object.fromEntries(days.map((day) => [day, day]))));
      expect(await fed.problems()).toEqual([`waiting ${dec(9)}`]);

      await fed.database.run(insert("loans", [[dec(9), "a", 9]]));
      expect(await fed.refresh(15)).toContain("1 date loaded, 6 unchanged;");
    });

    test("a changed model and a lost file are mended, also before the look-back", async ({
      open,
      project,
    }) => {
      const fed = await open(
        driver,
        LOANS.replace(");", ", dpd integer);") +
          insert(
            "loans",
            [1, 2].map((day) => [dec(day), "a", 1, 20 * day]),
          ),
      );
      const window = `start: ${dec(1)}\n    look_back: 1 day`;
      fed.model({ more: window });
      await fed.refresh(3);

      const bands = "bands: {bucket: {of: dpd, from: [0, 31], labels: [Early, Late]}}";
      fed.model({ columns: "dpd: integer", more: `${window}\n    ${bands}` });
      await fed.refresh(3);
      expect(await list(project, "bucket")).toEqual([["Early"], ["Late"]]);

      for (const name of martFiles(project)) rmSync(project.path(`.daybook/mart/book/${name}`));
      await fed.refresh(3);
      expect(await list(project, "dpd")).toEqual([[20], [40]]);
    });

    test("timestamps and numbers narrow a table, and `ready` guards new and loaded dates", async ({
      open,
      project,
    }) => {
      const moment = driver.engine === "postgres" ? "timestamp" : "datetime";
      const fed = await open(
        driver,
        `CREATE TABLE loans (stamp ${moment}, id varchar(9), amount integer);
        CREATE TABLE cards (day_key integer, id varchar(9), amount integer);
        CREATE TABLE jobs (day date, state varchar(9));` +
          insert(
            "loans",
            [1, 2, 3].map((day) => [`${dec(day)} 00:00:00`, "a", day]),
          ) +
          insert(
            "cards",
            [1, 2, 3].map((day) => [20261200 + day, "b", 10]),
          ) +
          insert("jobs", [
            [dec(1), "done"],
            [dec(2), "running"],
          ]),
      );
      fed.model({
        feeds: `loans: {source: dwh, table: loans, rename: {stamp: as_of},
        ready: "SELECT state FROM jobs WHERE day = :date"},
      cards: {source: dwh, sql: "SELECT * FROM cards", rename: {day_key: as_of}}`,
        more: `start: ${dec(1)}`,
      });
      expect(await fed.refresh(4)).toContain(
        `${dec(2)} waits for the feed loans, whose \`ready\` query says no`,
      );
      expect(await fed.problems()).toEqual([`waiting ${dec(2)}`, `waiting ${dec(3)}`]);

      await fed.database.run(
        `UPDATE jobs SET state = CASE state WHEN 'done' THEN 'no' ELSE 'done' END;
        UPDATE loans SET amount = amount + 100`,
      );
      await fed.refresh(4);
      expect(await sums(project)).toEqual(byDay({ 1: 11, 2: 112 }));
      await fed.database.run("UPDATE jobs SET state = 'executing'");
      const unknown = await project.run(["refresh", "--today", dec(4)]);
      expect(unknown.stderr).toContain('gave "executing", which is neither yes nor no');
      expect(await sums(project)).toEqual(byDay({ 1: 11, 2: 112 }));
      await fed.database.run("UPDATE jobs SET state = '1'");
      await fed.refresh(4);
      expect(await sums(project)).toEqual(byDay({ 1: 111, 2: 112 }));
    });

    test("an event that moves from before the look-back counts once", async ({ open, project }) => {
      const rows = [-1, 1, 2].flatMap((day) => ["a", "b"].map((id) => [dec(day), `${id}${day}`, 1]));
      const fed = await open(driver, LOANS + insert("loans", rows));
      fed.model({ kind: "events", more: `start: ${dec(-1)}\n    look_back: 1 day` });
      await fed.refresh(3);
      await fed.database.run(`UPDATE loans SET as_of = '${dec(3)}', amount = 5 WHERE id = 'a-1'`);
      await fed.refresh(4);
      expect(await sums(project)).toEqual(byDay({ [-1]: 1, 1: 2, 2: 2, 3: 5 }));
      expect(await fed.problems()).toEqual([]);
    });
  });
}
