import { readdirSync, rmSync } from "node:fs";
import { addUser } from "../support/accounts.js";
import { askDuckdb } from "../support/duckdb.js";
import { expect, Project, test, type Reply } from "../support/index.js";

/** These zones are a day apart at every moment, so moving from one to the other lets a day pass. */
const TODAY = { env: { TZ: "<-12>+12" } };
const TOMORROW = { env: { TZ: "<+12>-12" } };
const HOUR_MS = 3_600_000;

function yesterday(): string {
  return new Date(Date.now() - (12 + 24) * HOUR_MS).toISOString().slice(0, 10);
}

function demo(contracts: number): string[] {
  return ["demo", ".", "--contracts", String(contracts), "--no-serve"];
}

function ask(project: Project, query: object): Promise<Reply> {
  return project.query({ cube: "portfolio", ...query });
}

/** Reads the feed files without daybook. `$in` stands for their folder. */
const readFeeds = (project: Project, sql: string) => askDuckdb(sql.replaceAll("$in", project.path("in")));

test.describe("A new demo", () => {
  let bank: Project;
  let lastDates: string[];

  test.beforeAll(async () => {
    bank = new Project();
    const before = yesterday();
    await bank.succeed(demo(5000), TODAY);
    lastDates = [before, yesterday()];
  });
  test.afterAll(() => bank.dispose());

  test("has 25 month ends and then 92 days, up to yesterday", async () => {
    const { rows } = await ask(bank, { by: ["as_of"], measures: ["contracts"] });
    expect(rows).toHaveLength(117);
    expect(lastDates).toContain(rows[116]?.[0]);
    const dayAfter = rows.map(([date]) => new Date(Date.parse(String(date)) + 24 * HOUR_MS));
    expect(dayAfter.slice(0, 25).map((date) => date.getUTCDate())).toEqual(Array(25).fill(1));
    expect(dayAfter.slice(25, -1).map((date) => date.toISOString().slice(0, 10))).toEqual(
      rows.slice(26).map(([date]) => date),
    );
    const meanSize = rows.reduce((sum, [, contracts]) => sum + Number(contracts), 0) / rows.length;
    expect(Math.abs(meanSize - 5000)).toBeLessThan(250);
  });

  test("shows something to each of its roles", async () => {
    const kindsOf = async (role: string) => {
      await addUser(bank, role, `--role ${role} --set region=Lakeland`);
      return (await bank.succeed(["query", "--as", role, "--by", "kind", "--format", "csv"])).stdout;
    };
    expect(await kindsOf("trainee")).toBe("kind\nCard\n");
    for (const role of ["head_office", "regional", "collector", "recovery"])
      expect(await kindsOf(role)).toBe("kind\nCard\nLoan\n");
  });

  test("holds what the files of both feeds hold", async () => {
    const { rows, dates } = await ask(bank, { by: ["kind"], measures: ["contracts", "balance", "overdue"] });
    const date = String(dates[0]);
    const sql = `SELECT 'Card', count(*)::INT, sum(balance), sum(past_due) FROM '$in/cards-${date}.parquet'
                 UNION ALL
                 SELECT 'Loan', count(*)::INT, sum(balance), sum(overdue) FROM '$in/loans-${date}.parquet' ORDER BY 1`;
    expect(rows).toEqual(await readFeeds(bank, sql));
  });

  test("grants each loan once, in the month in which it opens", async () => {
    const { rows } = await ask(bank, { by: ["as_of.month"], measures: ["granted"], where: { kind: "Loan" } });
    const sql = `SELECT strftime(opened, '%Y-%m') AS month, sum(principal)
                 FROM (SELECT DISTINCT loan_no, opened, principal FROM '$in/loans-*.parquet')
                 WHERE month >= '${String(rows[0]?.[0])}' GROUP BY 1 ORDER BY 1`;
    expect(rows.filter(([, granted]) => granted !== "0.00")).toEqual(await readFeeds(bank, sql));
  });

  test("has named offices, in regions that differ in arrears", async () => {
    const offices = await ask(bank, { by: ["region", "branch", "manager"], measures: ["contracts"] });
    for (const row of offices.rows) expect(row.slice(0, 3).join(" ")).toMatch(/^[\p{L}' ]+$/u);
    expect(new Set(offices.rows.map((row) => row[2])).size).toBe(offices.rows.length);

    const { rows } = await ask(bank, { by: ["region"], measures: ["par30"], order: ["par30"] });
    expect(rows).toHaveLength(12);
    expect(Number(rows[11]?.[1])).toBeGreaterThan(3 * Number(rows[2]?.[1]));
  });

  test("flags every late contract as ever overdue, and gives it an overdue amount", async () => {
    const late = { dpd: { gt: 0 } };
    const flags = await ask(bank, { by: ["ever_overdue"], where: late, dates: "all" });
    expect(flags.rows).toEqual([[true]]);
    const sizes = await ask(bank, { by: ["overdue_size"], where: late, dates: "all" });
    expect(sizes.rows[0]).toEqual(["Under 100"]);
  });

  test("refuses to become another size", async () => {
    const outcome = await bank.run(demo(6000), TODAY);
    expect(outcome.code).toBe(2);
    expect(outcome.stderr).toContain("holds a demo of 5000 contracts");
  });
});

test("a later run adds the day since, which continues the day before, and keeps the user's edits", async ({
  project,
}) => {
  const history = { by: ["as_of"], measures: ["contracts", "balance"] };
  await project.succeed(demo(1000), TODAY);
  const before = (await ask(project, history)).rows;
  const edited = project.read("daybook.yaml").replace("title: Demo Bank", "title: My Bank");
  project.write({ "daybook.yaml": edited });
  const last = String(before.at(-1)?.[0]);
  // The later run writes this day again, and must write it the same.
  rmSync(project.path(`in/loans-${last}.parquet`));

  await project.succeed(["demo", ".", "--no-serve"], TOMORROW);
  const after = (await ask(project, history)).rows;
  expect(after.slice(0, 117)).toEqual(before);
  expect(after.length).toBeGreaterThan(117);
  expect(project.read("daybook.yaml")).toBe(edited);

  const [[carried, changed] = []] = await readFeeds(
    project,
    `SELECT count(*)::INT,
            count(*) FILTER (a.borrower <> b.borrower OR a.principal <> b.principal OR a.manager <> b.manager
                             OR a.ever_overdue > b.ever_overdue)::INT
     FROM '$in/loans-${last}.parquet' a JOIN '$in/loans-${String(after[117]?.[0])}.parquet' b USING (loan_no)`,
  );
  expect(carried).toBeGreaterThan(500);
  expect(changed).toBe(0);
});

test("a folder that holds anything else is left alone", async ({ project }) => {
  project.write({ "daybook.yaml": "title: Mine\n" });
  const outcome = await project.run(demo(1000));
  expect(outcome.code).toBe(2);
  expect(outcome.stderr).toMatch(/already in use.*\nhint: /);
  expect(readdirSync(project.folder)).toEqual(["daybook.yaml"]);
  expect(project.read("daybook.yaml")).toBe("title: Mine\n");
});

for (const size of ["0", "99", "-5", "10000001", "many"]) {
  test(`--contracts ${size} is refused before anything is written`, async ({ project }) => {
    const outcome = await project.run(["demo", `--contracts=${size}`]);
    expect(outcome.code).toBe(2);
    expect(outcome.stderr).toContain("--contracts");
    expect(readdirSync(project.folder)).toEqual([]);
  });
}

test("it goes into demo/, and ends in a link that signs in", async ({ project, request }) => {
  const server = await project.serve(["demo", "--contracts", "100"]);
  expect(server.output.stdout.trimEnd().split("\n").at(-1)).toContain(server.link);
  expect(readdirSync(project.folder)).toEqual(["demo"]);
  expect((await request.get(`${server.origin}/api/v1/model`)).status()).toBe(401);
  await request.get(server.link);
  expect(await (await request.get(`${server.origin}/api/v1/model`)).json()).toMatchObject({
    title: "Demo Bank",
  });
});
