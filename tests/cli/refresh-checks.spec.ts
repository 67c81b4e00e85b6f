/** Declared checks, the report of all faults, and dry runs. */
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { expect, test } from "../support/index.js";
import type { Project } from "../support/index.js";
import { D1, D2, D3, book, lines, refuse, report } from "./loading.js";

const day = (...rows: string[]) => lines("id,amount", ...rows);
const more = (...entries: string[]) => entries.join("\n    ");
const loaded = async (project: Project) => (await report(project, "status"))[0]?.dates;

test("a failed load tells of every kind of fault, with counts and first lines", async ({ project }) => {
  const bad = ["a,x", "b,y", "c,z", "d,w", "e,1.234", ",1", "f,3", "f,3", "g,1", "g,0.5"];
  project.write({
    ...book({ more: 'derived: {whole: {type: integer, sql: "amount"}}' }),
    [`in/${D1}.csv`]: day(...bad),
    [`in/${D2}.csv`]: lines("id,other", "a,1", "b", "c,1,2", "a,1"),
    [`in/${D3}.csv`]: day("a,0.5", "b,1", "c,1.5"),
  });
  const said = (await refuse(project)).replaceAll(/in\/2026-12-|\.csv/g, "");
  for (const part of [
    '28, line 2, column amount: "x" is not a number (the first of 4 bad cells)\n    28, line 3,',
    '28, line 6, column amount: "1.234"',
    "28, line 7, column id: the key is blank\n",
    'duplicate key id "f" (the first of 2 keys that repeat)\n    28, line 10 and 28, line 11: duplicate key',
    "derived column whole: 0.50 does not fit the type integer at 28, line 11\n",
    "29, line 1: there is no column amount\n",
    "(the first of 2 rows with the wrong number of cells)\n    29, line 4: the row has 3 cells",
    '29, line 2 and 29, line 5: duplicate key id "a"\n',
    "at 30, line 2 (the first of 2 such rows)\n    30, line 4: 1.50 does not fit",
  ])
    expect(said).toContain(part);
  expect(said).not.toContain('"w"');
  expect((await project.succeed(["status"])).stdout).toContain(`\n    in/${D1}.csv, line 3, column amount`);
});

test("a report stays small however many columns are bad", async ({ project }) => {
  const names = Array.from({ length: 30 }, (_, i) => `c${String(i)}`);
  const row = (i: number) => [`k${String(i)}`, 1, ...names.map(() => `"${"x\n".repeat(99)}"`)].join();
  project.write({
    ...book({ columns: names.map((name) => `${name}: integer`).join(", ") }),
    [`in/${D1}.csv`]: lines(["id,amount", ...names].join(), ...[1, 2, 3, 4, 5].map(row)),
  });
  const said = await refuse(project);
  expect(said).toContain("\n  and 10 more\nhint:");
  expect(said.slice(said.indexOf("error:")).trim().split("\n")).toHaveLength(20 * 3 + 2);
});

test("checks hold a date until it is accepted, and leave loaded dates alone", async ({ project }) => {
  const checks = more(
    "bands: {size: {of: amount, from: [0, 500], labels: [Small, Large]}}",
    "checks: {sane: {every_row: {size: Small}}, steady: {rows: {up: 1}}, total: {measure: amount, moves: 10%}}",
  );
  project.write({ ...book(), "in/2026-12-27.csv": day("a,-1", "b,101.10") });
  await project.succeed(["refresh"]);
  project.write({
    ...book({ more: checks, columns: "note: text" }),
    "in/2026-12-27.csv": lines("id,amount,note", "a,-1,x", "b,101.10,x"),
    [`in/${D1}.csv`]: lines("id,amount,note", "a,110.11,"),
    [`in/${D2}.csv`]: lines("id,amount,note", "a,500,", "b,,", "c,1,"),
    [`in/${D3}.csv`]: lines("id,amount,note", "a,99.09,"),
  });
  const said = await refuse(project);
  expect(said).toContain(
    lines(
      `error: ${D2} is held: the check sane fails on 2 of 3 rows`,
      `    in/${D2}.csv, line 2, key id "a": amount 500.00`,
      `    in/${D2}.csv, line 3, key id "b": amount blank`,
      `  ${D2} is held: the check steady fails: the count of rows rose by 2 (200.00%), from 1 on ${D1} to 3, and may by 1`,
    ),
  );
  expect(said).toContain(`${D3} is held: the check total fails: amount fell by 11.02 (10.01%), from 110.11`);
  expect(await loaded(project)).toBe(2);
  await project.succeed(["refresh", "--accept"]);
  await project.succeed(["refresh"]);
  expect(await loaded(project)).toBe(4);
});

test("events are compared with the day before in their month, for each currency", async ({ project }) => {
  const model = book({
    kind: "events",
    columns: "currency: text",
    feeds: "all: {files: all.csv}",
    more: "checks: {total: {measure: amount, moves: 5}}",
  });
  const rows = [`${D1},a,10,EUR`, `${D1},b,50,USD`, `${D2},a,15,EUR`, `${D2},b,55,USD`];
  project.write({
    "daybook.yaml": model["daybook.yaml"].replace("sum: amount", "sum: amount, per: currency"),
    "all.csv": lines("as_of,id,amount,currency", ...rows, `${D3},a,70,EUR`),
  });
  const said = await refuse(project);
  expect(said).toContain(`amount for currency "EUR" rose by 55.00 (366.67%), from 15.00 on ${D2} to 70.00`);
  expect(said).toContain('amount for currency "USD" fell by 55.00');
  expect(await loaded(project)).toBe(2);
});

test("a dry run says what the refresh would, and changes neither home nor history", async ({ project }) => {
  const stored = () =>
    [".daybook", "old"].flatMap((top) =>
      readdirSync(project.path(top), { recursive: true, encoding: "utf8" }).map((name) => {
        const path = project.path(`${top}/${name}`);
        return [name, statSync(path).isFile() && readFileSync(path, "base64")];
      }),
    );
  mkdirSync(project.path("tmp"));
  const dry = () => project.run(["refresh", "--dry-run"], { env: { TMPDIR: project.path("tmp") } });
  project.write({
    ...book({
      more: more("keep: {daily: 1 month, history: old/}", "checks: {total: {measure: amount, moves: 10%}}"),
    }),
    "in/2026-01-05.csv": day("a,100"),
    "in/2026-01-06.csv": day("a,109"),
    [`in/${D1}.csv`]: day("a,118"),
  });
  expect(await dry()).toMatchObject({ code: 0 });
  expect(existsSync(project.path(".daybook"))).toBe(false);
  await project.succeed(["refresh"]);
  await project.succeed(["archive", "--today", D3]);

  project.write({
    "in/2026-01-06.csv": day("a,108"),
    "in/2026-01-07.csv": day("a,1"),
    [`in/${D2}.csv`]: day("a,127"),
    [`in/${D3}.csv`]: day("a,x"),
  });
  const before = stored();
  const tried = await dry();
  expect(stored()).toEqual(before);
  expect(readdirSync(project.path("tmp"))).toEqual([]);
  expect(tried.stdout).toContain(
    lines("  replaced  2026-01-06", "  held      2026-01-07", `  loaded    ${D2}`, `  failed    ${D3}`),
  );
  expect(tried.stderr).toContain("from 108.00 on 2026-01-06 to 1.00");
  const real = await project.run(["refresh"]);
  expect([tried.code, real.code]).toEqual([1, 1]);
  expect(tried.stdout.replace(" (dry run, nothing is stored)", "")).toContain(real.stdout);
});
