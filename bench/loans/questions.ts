/** The loan reports that are timed, each as daybook's request and as a script of SQL that gives the same tables. */
import type { DuckDBConnection } from "@duckdb/node-api";
import type { Dataset } from "../workloads/dataset.js";
import { dateOf, readSource } from "../workloads/files.js";
import { USUAL_AIM } from "../workloads/portfolio/clicks.js";

export interface Question {
  name: string;
  request: object;
  sql: string;
}

/** Whose stories are told. */
interface Subject {
  borrower: string;
  kind: string;
  contract: string;
}

/** Fills the files' `{name}`s. */
type Script = (files: string[], values?: Record<string, string>) => string;

const { day, earlier, region } = USUAL_AIM;
const A_YEAR_BEFORE = "2026-01-01";
/** The eleven months before the latest, as runs of dates. No loaded date is a month before 30 September. */
const EARLIER_MONTHS = [
  ["2025-12-01", ...Array.from({ length: 9 }, (_, month) => `2026-0${String(month + 1)}-01`)],
  ["2026-09-30", "2026-10-31", earlier],
].flatMap((dates) => dates.slice(1).map((to, index) => ({ from: dates[index] ?? "", to })));
/** The key as one integer, which joins and groups faster than its two columns. */
const ID = "contract_no::INT * 2 + enum_code(kind)";

const sources = new URL("sql/", import.meta.url);
const date = (text: string) => `DATE '${text}'`;

function scriptOn(dates: string[]): Script {
  const usual = {
    ...{ id: ID, from: date(earlier), to: date(day), first: date(dates[0] ?? "") },
    dates: `(['${dates.join("', '")}']::DATE[])`,
  };
  return (files, values) => {
    const all: Record<string, string> = { ...usual, ...values };
    const text = files.map((file) => readSource(sources, `${file}.sql`)).join("\n");
    return text.replace(/\{(\w+)\}/g, (whole, name: string) => all[name] ?? whole);
  };
}

/** A contract that is more than 90 days late, whose borrower has at least two others. The same one each time. */
export async function chooseSubject(db: DuckDBConnection): Promise<Subject> {
  const reader = await db.runAndReadAll(
    `SELECT borrower, kind::TEXT AS kind, contract_no AS contract FROM book WHERE as_of = ${date(day)}
     QUALIFY count(*) OVER (PARTITION BY borrower) >= 3 AND dpd > 90
     ORDER BY hash(borrower), kind, contract_no LIMIT 1`,
  );
  return reader.getRowObjects()[0] as unknown as Subject;
}

function rolls(script: Script): Question[] {
  const months = EARLIER_MONTHS.map(({ from, to }) =>
    script(["roll-month"], { from: date(from), to: date(to) }),
  );
  return [
    {
      name: "roll, a month",
      request: { report: "roll", from: earlier, months: 0 },
      sql: script(["roll"]),
    },
    {
      name: "roll, a year",
      request: { report: "roll", from: A_YEAR_BEFORE, months: 0 },
      sql: script(["roll"], { from: date(A_YEAR_BEFORE) }),
    },
    {
      name: "roll, 12 months",
      request: { report: "roll", from: earlier },
      sql: [script(["roll"]), ...months, script(["roll-months"])].join("\n"),
    },
  ];
}

function bridges(script: Script): Question[] {
  return [
    {
      name: "bridge, the bank",
      request: { report: "bridge", from: earlier, by: "region" },
      sql: script(["bridge-bank", "bridge"], { slice: "true", by: "region", explained: "change" }),
    },
    {
      name: "bridge, a region",
      request: { report: "bridge", from: earlier, where: { region }, by: "branch", explain: "par" },
      sql: script(["bridge-slice", "bridge"], {
        slice: `region = '${region}'::region`,
        by: "branch",
        explained: "par_effect",
      }),
    },
  ];
}

function cohorts(script: Script): Question[] {
  return [
    {
      name: "vintage, by month",
      request: { report: "vintage", late: 90 },
      sql: script(["vintage"], { period: "month", cohort: "strftime(start, '%Y-%m')", by: "true" }),
    },
    {
      name: "vintage, by product",
      request: { report: "vintage", late: 90, period: "quarter", by: "product" },
      sql: script(["vintage"], {
        period: "quarter",
        cohort: "year(start) || '-Q' || quarter(start)",
        by: "product",
      }),
    },
    {
      name: "managers",
      request: { report: "managers", late: 90 },
      sql: script(["managers"], { by: "manager" }),
    },
    {
      name: "managers, by branch",
      request: { report: "managers", late: 90, by: "branch" },
      sql: script(["managers"], { by: "branch" }),
    },
  ];
}

function contracts(script: Script, { borrower, kind, contract }: Subject): Question[] {
  const text = contract.slice(0, -2);
  return [
    {
      name: "worklist",
      request: { report: "worklist", from: earlier, limit: 100 },
      sql: script(["worklist"]),
    },
    {
      name: "find",
      request: { report: "find", text },
      sql: script(["find", "contracts"], { text }),
    },
    {
      name: "contract",
      request: { report: "contract", key: [kind, contract] },
      sql: script(["story", "contracts"], {
        subject: `contract_no = '${contract}' AND kind = '${kind}'::kind`,
      }),
    },
    {
      name: "borrower",
      request: { report: "borrower", key: [borrower] },
      sql: script(["story", "contracts"], { subject: `borrower = '${borrower}'` }),
    },
  ];
}

export function listQuestions({ files }: Dataset, subject: Subject): Question[] {
  const script = scriptOn(files.map(dateOf));
  return [...rolls(script), ...bridges(script), ...cohorts(script), ...contracts(script, subject)];
}
