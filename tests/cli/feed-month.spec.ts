/** A month of nights against a source that keeps changing, and what a quiet night costs. */
import { launch } from "../support/daybook.js";
import { CARDS, DRIVERS, LOANS, WEEKDAYS, dec, expect, insert, range, test } from "./feeding.js";
import type { Fed } from "./feeding.js";
import { list, martFiles, report } from "./loading.js";

const isWeekend = (day: number) => [5, 6].includes(day % 7);
const rowsOf = (prefix: string, day: number) =>
  Array.from({ length: 20 }, (_, i) => [dec(day), `${prefix}${i}`, day * 100 + i + 0.25]);

/** What the mart should hold, worked out from the database's own client. */
async function expected(fed: Fed, lastDay: number): Promise<string[]> {
  const select = (table: string) => fed.database.rows(`SELECT as_of, id, amount FROM ${table}`);
  const [loans, cards] = await Promise.all([select("loans"), select("cards")]);
  const rows: string[] = [];
  for (let day = 1; day <= lastDay; day++) {
    const due = isWeekend(day) ? day - (day % 7) + 4 : day;
    const own = [
      ...loans.filter(([date]) => date === dec(due)),
      ...cards.filter(([date]) => date === dec(day)),
    ];
    rows.push(...own.map(([, id, amount]) => `${dec(day)} ${id ?? ""} ${Number(amount).toFixed(2)}`));
  }
  return rows.sort();
}

/** Starts a refresh whose source hangs, and cancels it. */
async function cancelNight(fed: Fed, today: number): Promise<void> {
  const locks = {
    postgres: "BEGIN; LOCK TABLE cards",
    mariadb: "LOCK TABLES cards WRITE",
    sqlite: "BEGIN EXCLUSIVE",
  };
  const blocker = fed.database.session();
  await blocker.run(locks[fed.driver.engine]);
  const { ended } = launch(fed.project.folder, ["refresh", "--today", dec(today)]);
  await expect
    .poll(async () => (await report(fed.project, "status"))[0]?.detail)
    .toMatch(/feed (cards|loans)/);
  await fed.project.succeed(["cancel"]);
  expect((await ended).code).toBe(1);
  await blocker.close();
}

for (const driver of DRIVERS) {
  test(`a month with mishaps ends with the mart equal to the source, on ${driver.name}`, async ({
    open,
    project,
  }) => {
    test.slow();
    const fed = await open(driver, LOANS + CARDS);
    const feeds = `loans: {source: dwh, table: loans, ${WEEKDAYS}}, cards: {source: dwh, table: cards}`;
    const model = () => {
      fed.model({ feeds, more: "look_back: 5 days" });
    };
    const mishaps: Record<number, string> = {
      5: insert("loans", [[dec(2), "late", 7]]),
      8: `UPDATE loans SET amount = 801.5 - amount WHERE as_of = '${dec(4)}' AND id IN ('l0', 'l1');`,
      10: `DELETE FROM cards WHERE as_of = '${dec(6)}' AND id = 'c3';`,
      15: insert("loans", rowsOf("l", 11)),
      29: `UPDATE loans SET amount = 0 WHERE as_of = '${dec(25)}' AND id = 'l9';`,
    };
    const writer = fed.database.session();
    model();
    for (let today = 2; today <= 32; today++) {
      const day = today - 1;
      const loans = isWeekend(day) || day === 11 ? "" : insert("loans", rowsOf("l", day));
      await writer.run(loans + insert("cards", rowsOf("c", day)) + (mishaps[today] ?? ""));
      if (today === 17) {
        const url = fed.url;
        fed.url = driver.engine === "sqlite" ? "sqlite:gone.sqlite" : url.replace(fed.database.name, "gone");
        model();
        expect((await fed.fail(today)).match(/^error: .*/gm)).toEqual([
          expect.stringContaining("loans, cards"),
        ]);
        fed.url = url;
        model();
      } else if (today === 24) {
        await cancelNight(fed, today);
      } else if ([2, 3, 5, 7, 8, 10, 12, 14, 15, 25, 28, 29, 32].includes(today)) {
        await fed.refresh(today);
      }
      if (today === 14) expect(await fed.problems()).toEqual([11, 12, 13].map((n) => `waiting ${dec(n)}`));
    }
    const mart = await list(project, "as_of", "id", "amount");
    expect(mart.map((row) => row.map(String).join(" ")).sort()).toEqual(await expected(fed, 31));
    expect(await fed.problems()).toEqual([]);

    const files = martFiles(project);
    expect(await fed.refresh(32, range(1, 31))).toContain("book: 31 dates unchanged\n");
    expect(martFiles(project)).toEqual(files);
  });
}

for (const driver of DRIVERS.slice(0, 2)) {
  test(`a recheck that finds nothing moves under 1% of the bytes, on ${driver.name}`, async ({
    open,
    newProxy,
    project,
  }) => {
    const numbers =
      driver.engine === "postgres" ? "generate_series(1, 120000) AS s (seq)" : "seq_1_to_120000";
    const fed = await open(
      driver,
      `${LOANS} INSERT INTO loans SELECT CAST(concat('2026-12-0', 1 + seq % 3) AS date), md5(concat(seq)), seq
      FROM ${numbers}; CREATE INDEX by_date ON loans (as_of);
      CREATE TABLE owners AS SELECT id, 'someone' AS owner FROM loans WHERE as_of = '${dec(1)}'`,
    );
    const proxy = await newProxy(fed.database);
    fed.url = proxy.url;
    const lookups = "lookups: {owners: {source: dwh, table: owners, on: id, take: [owner]}}";
    fed.model({
      columns: "owner: text",
      feeds: "loans: {source: dwh, table: loans, split: amount}",
      more: `start: ${dec(1)}\n    look_back: 3 days\n    ${lookups}`,
    });
    await fed.refresh(4);
    const [loading, files] = [proxy.bytes, martFiles(project)];

    for (const [today, args] of [
      [4, []],
      [40, range(1, 3)],
    ] as [number, string[]][]) {
      proxy.reset();
      expect(await fed.refresh(today, args)).toContain("book: 3 dates unchanged\n");
      expect(proxy.bytes).toBeGreaterThan(0);
      expect(proxy.bytes).toBeLessThan(loading / 100);
    }
    expect(martFiles(project)).toEqual(files);
  });
}
