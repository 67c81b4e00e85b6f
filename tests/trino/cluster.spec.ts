/** daybook on a real Trino and a real S3 server, which main.ts starts. */
import { copyFileSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { CURRENCY_MODEL, currencyFiles } from "../cli/currency-book.js";
import { addUser, call, tokenOf } from "../support/accounts.js";
import { launch } from "../support/daybook.js";
import { expect, test } from "../support/index.js";
import type { Project, Reply } from "../support/index.js";
import { askTrino } from "../support/trino.js";

const TRINO = JSON.parse(process.env.DAYBOOK_TEST_TRINO ?? "") as { url: string };
const BUCKET = JSON.parse(process.env.DAYBOOK_TEST_HISTORY ?? "") as { url: string };
const COLUMNS = `region: text, balance: "decimal(9,2)"`;
const BY_DATE = { store: "both", by: ["as_of"], measures: ["balance"] };

interface Choices {
  columns?: string;
  inFolder?: boolean;
  trino?: object;
}

function writeModel(project: Project, { columns = COLUMNS, inFolder, trino }: Choices = {}): void {
  const history = inFolder ? "old days/" : { ...BUCKET, url: `${BUCKET.url}/${basename(project.folder)}` };
  project.write({
    "daybook.yaml": `trino: ${JSON.stringify({ ...TRINO, ...trino })}
cubes:
  book:
    kind: snapshots
    date: as_of
    key: [id]
    columns: {as_of: date, id: integer, ${columns}}
    feeds: {loans: {files: "{date}.csv"}}
    measures:
      balance: {sum: balance}
      usual: {sum: balance, over_time: average}
    keep: {daily: 1 month, history: ${JSON.stringify(history)}}
${columns === COLUMNS ? "roles: {regional: {book: {where: {region: {user: region}}}}}" : ""}
`,
  });
}

async function archive(project: Project): Promise<void> {
  await project.succeed(["refresh"]);
  await project.succeed(["archive"]);
}

async function archiveBook(project: Project, choices?: Choices): Promise<void> {
  writeModel(project, choices);
  project.write({
    "2019-12-30.csv": "id,region,balance\n1,North,1.01\n2,it's; --,20\n3,,0\n",
    "2020-01-02.csv": "id,region,balance\n1,North,300\n2,it's; --,4000\n",
  });
  await archive(project);
}

const rowsOf = async (project: Project, query: object) =>
  (await project.query(query, { engine: "trino" })).rows;
const onTrino = (query: object) => ["query", JSON.stringify(query), "--engine", "trino"];
const BALANCES = [
  ["2019-12-30", "21.01"],
  ["2020-01-02", "4300.00"],
];

test("processes that race to register a new schema and its tables all get the answer", async ({
  project,
}) => {
  await archiveBook(project, { trino: { schema: `race_${Date.now()}` } });
  const answers = await Promise.all([1, 2, 3, 4].map(() => rowsOf(project, BY_DATE)));
  expect(answers).toEqual([BALANCES, BALANCES, BALANCES, BALANCES]);
  const quoted = { store: "history", measures: ["balance"], where: { region: "it's; --" } };
  expect(await rowsOf(project, quoted)).toEqual([["4000.00"]]);
});

test("with answers_history the server asks Trino, within the user's rights", async ({ project }) => {
  const user = `server_${Date.now()}`;
  // The cube keeps a month's first and last dates, and would answer for those itself.
  project.write({
    "2019-12-01.csv": "id,region,balance\n1,South,9\n",
    "2019-12-31.csv": "id,region,balance\n1,South,9\n",
  });
  await archiveBook(project, { trino: { answers_history: true, user } });
  await addUser(project, "nora", "--role regional --set region=North");
  const response = await call(
    await project.serve(),
    "POST /api/v1/query",
    await tokenOf(project, "nora"),
    BY_DATE,
  );
  expect((response.json() as Reply).rows).toEqual([
    ["2019-12-30", "1.01"],
    ["2020-01-02", "300.00"],
  ]);
  const asked = `SELECT 1 FROM system.runtime.queries WHERE "user" = '${user}' AND query LIKE '%valued%'`;
  expect(await askTrino(TRINO.url, asked)).toHaveLength(1);
});

test("a long list arrives whole and in order, and Ctrl-C cancels it in the cluster", async ({ project }) => {
  const user = `list_${Date.now()}`;
  writeModel(project, { trino: { user } });
  const ids = Array.from({ length: 300_000 }, (_, id) => id);
  project.write({
    "2020-01-02.csv": `id,region,balance\n${ids.map((id) => `${id},Region ${id},1\n`).join("")}`,
  });
  await archive(project);
  const list = { store: "history", list: ["id", "region"], order: ["id"] };
  const rows = await rowsOf(project, list);
  expect([rows.length, rows.every(([id], index) => id === index)]).toEqual([ids.length, true]);
  const page = await project.query({ ...list, offset: 299_999, limit: 5 }, { engine: "trino" });
  expect(page).toMatchObject({ rows: [[299_999, "Region 299999"]], count: 300_000 });

  const states = `SELECT state, error_code FROM system.runtime.queries
    WHERE "user" = '${user}' AND query LIKE '% DESC NULLS%'`;
  const { child, ended } = launch(project.folder, onTrino({ ...list, order: ["-region"] }));
  await expect.poll(() => askTrino(TRINO.url, states), { intervals: [10] }).toHaveLength(1);
  child.kill("SIGINT");
  expect((await ended).stderr).toBe("error: cancelled\n");
  await expect.poll(() => askTrino(TRINO.url, states)).toEqual([["FAILED", "USER_CANCELED"]]);
});

test("Trino's error is passed on with a hint", async ({ project }) => {
  await archiveBook(project, { trino: { catalog: "lake" } });
  const { code, stderr } = await project.run(onTrino(BY_DATE));
  expect(code).not.toBe(0);
  expect(stderr).toMatch(/lake.*\nhint: `catalog`/);
});

test("a corrected date is counted once", async ({ project }) => {
  await archiveBook(project);
  expect(await rowsOf(project, BY_DATE)).toEqual(BALANCES);
  project.write({ "2020-01-02.csv": "id,region,balance\n1,North,7\n2,South,70\n" });
  await archive(project);
  expect(await rowsOf(project, BY_DATE)).toEqual([BALANCES[0], ["2020-01-02", "77.00"]]);
});

test("in a folder, stray files are not read, and a missing or changed one is an error", async ({
  project,
}) => {
  await archiveBook(project, { inFolder: true });
  const fileOf = (year: number) => {
    const folder = project.path(`old days/book/${year}`);
    return `${folder}/${readdirSync(folder)[0] ?? ""}`;
  };
  const [old, file] = [fileOf(2019), fileOf(2020)];
  copyFileSync(file, `${file}.copy.parquet`);
  writeFileSync(`${file}.txt`, "not Parquet");
  expect(await rowsOf(project, BY_DATE)).toEqual(BALANCES);

  renameSync(file, `${file}.moved`);
  const missing = await project.run(onTrino(BY_DATE));
  expect(missing.stdout).toBe("");
  expect(missing.stderr).toContain(`Trino does not find file://${file}`);
  copyFileSync(old, file);
  expect((await project.run(onTrino(BY_DATE))).stderr).toContain("is not the file that was archived");
});

test("old files are read under columns that were renamed, added and widened", async ({ project }) => {
  writeModel(project, { columns: `branch: integer, balance: "decimal(9,2)", days: integer, rate: integer` });
  project.write({ "2020-01-02.csv": "id,branch,balance,days,rate\n1,7,1.25,3,2\n" });
  await archive(project);
  rmSync(project.path("2020-01-02.csv"));
  const rest = `days: "decimal(9,1)", rate: float, seen: timestamp`;
  writeModel(project, { columns: `office: {type: text, was: branch}, balance: "decimal(18,4)", ${rest}` });
  project.write({
    "2020-01-03.csv": "id,office,balance,days,rate,seen\n1,007,0.0001,0.5,0.25,2020-01-03 08:15:00.000001\n",
  });
  await archive(project);
  const by = ["as_of", "office", "days", "rate", "seen"];
  expect(await rowsOf(project, { store: "history", by, measures: ["balance"] })).toEqual([
    ["2020-01-02", "7", "3.0", 2, null, "1.2500"],
    ["2020-01-03", "007", "0.5", 0.25, "2020-01-03 08:15:00.000001", "0.0001"],
  ]);
});

test("one statement reads the tables of ten years, also at other dates", async ({ project }) => {
  writeModel(project);
  const years = Array.from({ length: 10 }, (_, year) => 2010 + year);
  for (const year of years)
    for (const month of "01 02 03 04 05 06 07 08 09 10 11 12".split(" "))
      project.write({ [`${year}-${month}-15.csv`]: `id,region,balance\n1,North,${year}\n` });
  await archive(project);
  const query = { store: "history", by: ["as_of.year"], measures: ["usual", "balance@-1y"] };
  expect(await rowsOf(project, query)).toEqual(
    years.map((year) => [String(year), year, year === 2010 ? { is: "unloaded" } : `${year - 1}.00`]),
  );
});

test("currencies are never added up", async ({ project }) => {
  const history = { ...BUCKET, url: `${BUCKET.url}/${basename(project.folder)}` };
  const keep = `    keep: {daily: 1 month, history: ${JSON.stringify(history)}}\nroles:`;
  const model = `trino: ${JSON.stringify(TRINO)}\n${CURRENCY_MODEL.replace("roles:", keep)}`;
  project.write({ ...currencyFiles, "daybook.yaml": model });
  await archive(project);
  const MIXED = { is: "mixed" };
  const query = { store: "both", by: ["region"], measures: ["owed", "late", "pooled", "daily", "owed@-1d"] };
  expect(await rowsOf(project, query)).toEqual([
    ["East", "60.00", "0.00", MIXED, MIXED, "70.00"],
    ["North", MIXED, "180.00", MIXED, MIXED, MIXED],
    ["South", "30.00", "30.00", "70.00", 35, "40.00"],
    ["West", MIXED, "0.00", MIXED, MIXED, null],
  ]);
});
