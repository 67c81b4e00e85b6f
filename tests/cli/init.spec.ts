/** `init && refresh`, with no editing in between. */
import { readdirSync, readFileSync } from "node:fs";
import { expect, OWNER, test } from "../support/databases.js";
import { openSqlite } from "../support/databases/sqlite.js";
import { askDuckdb } from "../support/duckdb.js";
import { shared } from "../support/index.js";
import type { Project } from "../support/index.js";
import { lines } from "./loading.js";

const DAYS = ["2026-12-01", "2026-12-02", "2026-12-03"];
const range = (count: number) => Array.from({ length: count }, (_, i) => i);

/** 48 loans in 12 managers' hands. Loan i has the balance 1000 + i, and every eighth is 40 days late. */
const loans = (day: string) =>
  range(48).map((i) => ({
    day,
    no: String(i).padStart(5, "0"),
    client: 700 + (i % 40),
    region: i % 2 ? "South" : "North",
    branch: `Branch ${String(i % 4)}`,
    manager: `M${String(i % 12)}`,
    opened: `${String(10 + (i % 15))}/02/2025`,
    balance: 1000 + i,
    dpd: i % 8 ? 0 : 40,
  }));
const LOAN_FIGURES = [
  ["North", "24552.00", 24, "6120.00"],
  ["South", "24576.00", 24, "0.00"],
];

async function start(project: Project, ...args: string[]): Promise<{ model: string; told: string }> {
  const { stdout } = await project.succeed(["init", ...args]);
  await project.succeed(["refresh", "--today", "2026-12-04"]);
  return { model: project.read("daybook.yaml"), told: stdout };
}

const ask = async (project: Project, by: string[], ...measures: string[]) =>
  (await project.query({ by, measures })).rows;

async function refusal(project: Project, ...args: string[]): Promise<string> {
  const stderr = await project.fail(["init", ...args]);
  expect(readdirSync(project.folder)).not.toContain("daybook.yaml");
  return stderr;
}

test("a folder of daily loan exports gives a book of loans, and the model is never overwritten", async ({
  project,
}) => {
  for (const day of DAYS)
    project.write({
      [`in/Loans ${day.split("-").reverse().join(".")}.csv`]: lines(
        "Loan book",
        "",
        "Contract No.;Client ID;Region;Branch;Manager;Open Date;Balance;Days past due;Fee (%)",
        ...loans(day).map((l) =>
          [
            l.no,
            l.client,
            l.region,
            l.branch,
            l.manager,
            l.opened,
            `1.${String(l.balance).slice(1)},00`,
            l.dpd,
            l.dpd ? "N/A" : "1,5",
          ].join(";"),
        ),
      ),
    });
  const { model, told } = await start(project, "in");
  for (const line of [
    "kind: snapshots",
    "key: [contract_no]",
    "client_id: text",
    "balance: decimal(18,2)",
    "[region, branch, manager]",
    "borrower: client_id",
  ])
    expect(model).toContain(line);
  expect(told).toContain("comes from the files' names");
  expect(await ask(project, ["region"], "balance", "contracts", "late30")).toEqual(LOAN_FIGURES);
  expect(await ask(project, ["as_of"], "average_fee_pct")).toEqual(DAYS.map((day) => [day, 1.5]));
  expect((await project.query({ list: ["contract_no", "open_date"], limit: 1 })).rows).toEqual([
    ["00000", "2025-02-10"],
  ]);
  await project.succeed(["report", "vintage", "loans"]);

  expect((await project.run(["init", "in"])).stderr).toContain("never overwrites");
  expect((await project.succeed(["init", "in", "--print"])).stdout).toBe(model);
  expect(project.read("daybook.yaml")).toBe(model);
});

test("FoodMart's facts, joined into one file, give its published sales by its own hierarchies", async ({
  project,
}) => {
  const table = (name: string) =>
    `read_csv('${shared(`data/foodmart/${name}.csv`)}', all_varchar = true) AS ${name}`;
  await askDuckdb(`COPY (FROM ${table("sales_fact_1997")} JOIN ${table("time_by_day")} USING (time_id) JOIN ${table("product")} USING (product_id)
    JOIN ${table("product_class")} USING (product_class_id) JOIN ${table("store")} USING (store_id)
    JOIN ${table("customer")} USING (customer_id) JOIN ${table("promotion")} USING (promotion_id)) TO '${project.path("sales.csv")}'`);
  const { model } = await start(project, "sales.csv");
  expect(model).toMatch(/kind: events.*\n {4}date: the_date/);
  expect(model).toMatch(/\[product_family, product_department, .*product_name\]/);
  expect(model).toContain("[store_country, store_state, store_city, store_name]");
  expect(model).not.toMatch(/sum: (store_sqft|total_children|the_year|srp)/);
  expect(await ask(project, ["product_family"], "unit_sales", "store_sales")).toEqual([
    ["Drink", "24597.00", "48836.21"],
    ["Food", "191940.00", "409035.59"],
    ["Non-Consumable", "50236.00", "107366.33"],
  ]);
  expect(await ask(project, [], "count", "customers")).toEqual([[86837, 5581]]);
});

test("a PostgreSQL table gives the same book, and its password is not stored", async ({
  project,
  newDatabase,
}) => {
  const source = await newDatabase("postgres");
  const values = DAYS.flatMap(loans).map(
    (l) =>
      `('${l.day}', ${l.no}, '${l.region}', '${l.branch}', DATE '2025-02-10', ${String(l.balance)}, ${String(l.dpd)})`,
  );
  await source.run(`CREATE TABLE balances (business_date date, loan_id int, region text, branch text, opened date, balance numeric, dpd int,
    PRIMARY KEY (business_date, loan_id)); INSERT INTO balances VALUES ${values.join(", ")};
    CREATE TABLE payments AS SELECT n AS payment_id, TIMESTAMP '2026-12-01 09:00' + n * INTERVAL '1 hour' AS paid_at, 2.5 AS amount FROM generate_series(1, 48) n`);
  const env = { DB_PASSWORD: OWNER.password };
  const { stdout } = await project.succeed(["init", source.url, "--table", "balances"]);
  expect(stdout).toContain("export DB_PASSWORD=");
  expect(stdout + project.read("daybook.yaml")).not.toContain(OWNER.password);
  await project.succeed(["refresh", "--today", "2026-12-04"], { env });
  expect(await ask(project, ["region"], "balance", "contracts", "late30")).toEqual(LOAN_FIGURES);

  await project.succeed(["init", source.url, "--table", "payments", "-C", "paid"]);
  await project.succeed(["refresh", "--today", "2026-12-04", "-C", "paid"], { env });
  expect(
    (await project.succeed(["query", "-C", "paid", "--by", "day", "--measure", "amount", "--format", "csv"]))
      .stdout,
  ).toBe(lines("day,amount", "2026-12-01,35.00", "2026-12-02,60.00", "2026-12-03,25.00"));
});

test("monthly files of payments are events, with their lookup, their currency and their own dates", async ({
  project,
}) => {
  project.write({ "in/desks.csv": lines("desk,city", "A,Oslo", "B,Bergen") });
  for (const [month, last] of [
    ["10", "31"],
    ["11", "30"],
  ] as const)
    project.write({
      [`in/payments_2026${month}${last}.csv`]: lines(
        "contract,paid at,desk,ccy,amount",
        ...range(20).map(
          (i) =>
            `C${String(i)},2026-${month}-${String(10 + i)} 10:15,${i % 2 ? "A" : "B"},${i < 5 ? "USD" : "EUR"},10`,
        ),
      ),
    });
  const { model } = await start(project, "in");
  expect(model).toContain("kind: events");
  expect(await ask(project, ["city", "ccy"], "amount")).toEqual([
    ["Bergen", "EUR", "140.00"],
    ["Bergen", "USD", "60.00"],
    ["Oslo", "EUR", "160.00"],
    ["Oslo", "USD", "40.00"],
  ]);
  expect(await ask(project, [], "amount")).toEqual([[{ is: "mixed" }]]);
  expect((await ask(project, ["day"], "count"))[0]).toEqual(["2026-10-10", 1]);
});

test("a lookup keeps its blanks, never gives the balance, and is left out if its key needs renaming", async ({
  project,
}) => {
  project.write({
    "loans-2026-12-01.csv": lines(
      "loan_no,branch_code,Desk #,outstanding_balance,dpd",
      ...range(6).map((i) => `L${String(i)},B${String(i % 2)},D${String(i % 3)},10.50,${String(i * 10)}`),
    ),
    "branches.csv": lines("branch_code,max_exposure,exposure", "B0,1.50,N/A", "B1,2.50,3.25"),
    "desks.csv": lines("Desk #,town", "D0,Oslo", "D1,Bergen", "D2,Oslo"),
  });
  const { told } = await start(project, ".");
  expect(told).toContain('its column "Desk #" must be named desk');
  expect(await ask(project, ["exposure"], "outstanding_balance", "late30")).toEqual([
    ["3.25", "31.50", "10.50"],
    [null, "31.50", "10.50"],
  ]);
});

test("--date-format reads a database's dates that are texts", async ({ project }) => {
  const source = await openSqlite(project.path("core.sqlite"));
  await source.run(`CREATE TABLE loans (as_of date, loan_no text, opened text, balance numeric);
    INSERT INTO loans VALUES ('2026-12-03', 'A', '03/04/2025', 1.5), ('2026-12-03', 'B', '03/04/2025', 2)`);
  const table = ["sqlite:core.sqlite", "--table", "loans"];
  expect(await refusal(project, ...table, "--blank", "N/A")).toContain("are for files");
  await start(project, ...table, "--date-format", "DD/MM/YYYY");
  expect(await ask(project, ["opened"], "balance")).toEqual([["2025-04-03", "3.50"]]);
});

test("loans and cards that share numbers are two feeds of one book", async ({ project }) => {
  for (const day of DAYS)
    for (const kind of ["loans", "cards"])
      project.write({
        [`${kind}-${day}.csv`]: lines(
          "account,balance",
          ...range(5).map((i) => `${String(i)},${kind === "loans" ? "10" : "1"}`),
        ),
      });
  const { model } = await start(project, ".");
  expect(model).toContain("key: [source, account]");
  expect(await ask(project, ["source"], "balance")).toEqual([
    ["cards", "5.00"],
    ["loans", "50.00"],
  ]);
});

test("a large file is sampled throughout, and a Parquet file keeps its types", async ({ project }) => {
  const rows = `SELECT DATE '2026-12-01' + (n // 400000)::INT AS as_of, n % 400000 AS loan_id, repeat('x', 60) AS note,
    CASE WHEN n > 900000 THEN 0.125 ELSE 1 END AS balance FROM range(1200000) t(n)`;
  await askDuckdb(
    `COPY (${rows}) TO '${project.path("book.csv")}'`,
    `COPY (${rows} LIMIT 500000) TO '${project.path("book.parquet")}'`,
  );
  for (const file of ["book.csv", "book.parquet"]) {
    const { stdout } = await project.succeed(["init", file, "--print"]);
    expect(stdout).toMatch(/kind: snapshots.*\n {4}date: as_of\n {4}key: \[loan_id\]/);
    expect(stdout).toContain("balance: decimal(18,3)");
  }
});

test("what only the user can settle is refused with the option, which then settles it", async ({
  project,
}) => {
  project.write({
    "dates.csv": lines("day,item,amount", "03/04/2026,a,1", "04/03/2026,b,2"),
    "marks.csv": lines("day;item;amount", "2026-04-03;a;1,234"),
    "latin.csv": Buffer.from(lines("day,item,amount", "2026-04-03,caf\xe9,1"), "latin1"),
    "signs.csv": lines("day,item,amount", "2026-04-03,a,$1", "2026-04-03,b,€2"),
    "twice-2026-04-03.csv": lines("loan,balance", "a,1", "a,1"),
    "undated.csv": lines("loan,balance", "a,1"),
  });
  expect(await refusal(project, "dates.csv")).toMatch(
    /column day: "03\/04\/2026" is ambiguous[^]*--date-format/,
  );
  expect(await refusal(project, "marks.csv")).toMatch(/"1,234" is ambiguous[^]*--decimal/);
  expect(await refusal(project, "latin.csv")).toMatch(/not UTF-8[^]*--encoding/);
  expect(await refusal(project, "signs.csv")).toContain("both $ and €");
  expect(await refusal(project, "twice-2026-04-03.csv")).toContain("--key");
  expect(await refusal(project, "undated.csv")).toContain("no column has a date in every row");
  await start(project, "latin.csv", "--encoding", "windows-1252");
  expect(await ask(project, ["item"], "amount")).toEqual([["café", "1.00"]]);
  expect(readFileSync(project.path("daybook.schema.json"), "utf8")).toContain("json-schema.org");
});

/** Twenty contracts that began on days of their own. Contract i owes 100 + i, and `more`. */
const contracts = (more: number) =>
  range(20).map((i) => `V${String(i)},2025-03-${String(10 + i)},${String(100 + i + more)}.00`);
const MONTHS = ["09", "10", "11"];
const GERMAN = "Vertrag,Beginn,Restschuld";

for (const [layout, pattern] of [
  ["in/book_2026-MM.csv", "in/book_{month}.csv"],
  ["in/book2026MM.csv", "in/book{month}.csv"],
  ["in/2026/MM/book.csv", "in/{month}/book.csv"],
  ["in/2026/MM/30/book.csv", "in/{date}/book.csv"],
] as const)
  test(`snapshots at ${layout} are dated by their paths, and not added up`, async ({ project }) => {
    MONTHS.forEach((month, i) => {
      project.write({ [layout.replace("MM", month)]: lines(GERMAN, ...contracts(i)) });
    });
    expect((await start(project, "in")).model).toContain(pattern);
    expect(await ask(project, ["as_of"], "restschuld")).toEqual([
      ["2026-09-30", "2190.00"],
      [pattern.includes("month") ? "2026-10-31" : "2026-10-30", "2210.00"],
      ["2026-11-30", "2230.00"],
    ]);
  });

test("month-ends in a column win over the day of the export in the name", async ({ project }) => {
  const rows = MONTHS.flatMap((month, i) => contracts(i).map((row) => `2026-${month}-30,${row}`));
  project.write({ "book_20261203.csv": lines("month_end,loan,opened,market_value", ...rows) });
  await start(project, "book_20261203.csv");
  expect(await ask(project, [], "market_value")).toEqual([["2230.00"]]);
});

test("data that would be counted twice is refused", async ({ project }) => {
  const book = lines(GERMAN, ...contracts(0));
  project.write({
    "copy/book_2026-11-30.csv": book,
    "copy/book_2026-11-30 (1).csv": book,
    "named/book Oct.csv": book,
    "named/book Nov.csv": lines(GERMAN, ...contracts(1)),
    "periods.csv": lines(
      `Stand,${GERMAN}`,
      ...MONTHS.flatMap((month, i) => contracts(i).map((row) => `2026-${month},${row}`)),
    ),
    "sum_2026-11-30.csv": lines(GERMAN, ...contracts(0), "Bestand,2026-11-30,2190.00"),
    "once.csv": lines("loan,opened,balance", ...contracts(0)),
  });
  expect(await refusal(project, "copy")).toContain("repeats the rows of");
  expect(await refusal(project, "named")).toContain("each file repeats the same vertrag");
  expect(await refusal(project, "periods.csv")).toContain("each stand repeats the same vertrag");
  expect(await refusal(project, "sum_2026-11-30.csv")).toContain('"2190.00", is the sum of the rows above');
  for (const stated of [[], ["--kind", "snapshots"]])
    expect(await refusal(project, "once.csv", ...stated)).toContain("opened is not its date");
});
