import type { Clicks } from "../workload.js";

/** What the clicks point at. */
export interface Aim {
  day: string;
  /** Where `roll` starts. */
  earlier: string;
  region: string;
  borrower: string;
  /** How far `scroll` jumps. */
  offset: number;
}

export const USUAL_AIM = { day: "2026-12-30", earlier: "2026-11-30", region: "Region 17" };

export function portfolioClicks({ day, earlier, region, borrower, offset }: Aim): Clicks {
  return [
    {
      name: "trend",
      what: "The book on every kept date",
      query: { cube: "portfolio", by: ["as_of"], measures: ["balance"] },
      sql: "SELECT as_of, sum(balance) FROM book GROUP BY 1 ORDER BY 1",
    },
    {
      name: "buckets",
      what: "Arrears buckets on every date",
      query: { cube: "portfolio", by: ["as_of", "bucket"], measures: ["balance", "contracts"] },
      sql: "SELECT as_of, bucket, sum(balance), count(*) FROM book GROUP BY 1, 2 ORDER BY 1, 2",
    },
    {
      name: "par",
      what: "PAR 30 of every region on every date",
      query: { cube: "portfolio", by: ["as_of", "region"], measures: ["par30"] },
      sql: "SELECT as_of, region, sum(CASE WHEN dpd > 30 THEN balance ELSE 0 END)::DOUBLE / sum(balance)::DOUBLE FROM book GROUP BY 1, 2 ORDER BY 1, 2",
    },
    {
      name: "adhoc",
      what: "Three filters that nobody planned for",
      query: {
        cube: "portfolio",
        by: ["as_of", "bucket"],
        measures: ["balance"],
        where: {
          product: ["Car", "Consumer"],
          size: ["200k-1m", "1m-5m"],
          opened: { gte: "2022-03-17", lt: "2025-08-09" },
        },
      },
      sql: "SELECT as_of, bucket, sum(balance) FROM book WHERE product IN ('Car', 'Consumer') AND size IN ('200k-1m', '1m-5m') AND opened >= DATE '2022-03-17' AND opened < DATE '2025-08-09' GROUP BY 1, 2 ORDER BY 1, 2",
    },
    {
      name: "threshold",
      what: "A filter on a raw amount, which no aggregate can answer",
      query: {
        cube: "portfolio",
        by: ["as_of"],
        measures: ["interest", "contracts"],
        where: { balance: { gte: "137500.00", lt: "2250000.00" } },
      },
      sql: "SELECT as_of, sum(interest), count(*) FROM book WHERE balance >= 137500 AND balance < 2250000 GROUP BY 1 ORDER BY 1",
    },
    {
      name: "region",
      what: "One region's branches on every date",
      query: {
        cube: "portfolio",
        by: ["branch", "as_of"],
        measures: ["balance", "overdue"],
        where: { region },
      },
      sql: `SELECT branch, as_of, sum(balance), sum(overdue) FROM book WHERE region = '${region}' GROUP BY 1, 2 ORDER BY 1, 2`,
    },
    {
      name: "cohorts",
      what: "PAR 30 by month of issue, month after month",
      query: {
        cube: "portfolio",
        by: ["opened.month", "as_of"],
        measures: ["par30"],
        where: { "as_of.day": 1 },
      },
      sql: "SELECT date_trunc('month', opened), as_of, sum(CASE WHEN dpd > 30 THEN balance ELSE 0 END)::DOUBLE / sum(balance)::DOUBLE FROM book WHERE extract(day FROM as_of) = 1 GROUP BY 1, 2 ORDER BY 1, 2",
    },
    {
      name: "day",
      what: "The opening screen: regions by bucket",
      query: {
        cube: "portfolio",
        by: ["region", "bucket"],
        measures: ["balance", "contracts"],
        where: { as_of: day },
      },
      sql: `SELECT region, bucket, sum(balance), count(*) FROM book WHERE as_of = DATE '${day}' GROUP BY 1, 2 ORDER BY 1, 2`,
    },
    {
      name: "managers",
      what: "The 100 worst of 12,000 managers",
      query: {
        cube: "portfolio",
        by: ["manager"],
        measures: ["contracts", "balance", "par30"],
        where: { as_of: day },
        order: ["-par30", "manager"],
        limit: 100,
      },
      sql: `SELECT manager, count(*), sum(balance), sum(CASE WHEN dpd > 30 THEN balance ELSE 0 END)::DOUBLE / sum(balance)::DOUBLE FROM book WHERE as_of = DATE '${day}' GROUP BY 1 ORDER BY 4 DESC, 1 LIMIT 100`,
    },
    {
      name: "borrowers",
      what: "Distinct borrowers by region",
      query: { cube: "portfolio", by: ["region"], measures: ["borrowers"], where: { as_of: day } },
      sql: `SELECT region, count(DISTINCT borrower) FROM book WHERE as_of = DATE '${day}' GROUP BY 1 ORDER BY 1`,
    },
    {
      name: "roll",
      what: "Where last month's buckets went",
      query: {
        cube: "portfolio",
        by: ["bucket", `bucket@${day}`],
        measures: ["balance", "contracts"],
        where: { as_of: earlier },
      },
      sql: `SELECT a.bucket, b.bucket, sum(a.balance), count(*) FROM (SELECT kind, contract_no, bucket, balance FROM book WHERE as_of = DATE '${earlier}') a LEFT JOIN (SELECT kind, contract_no, bucket FROM book WHERE as_of = DATE '${day}') b ON a.kind = b.kind AND a.contract_no = b.contract_no GROUP BY 1, 2 ORDER BY 1, 2`,
    },
    {
      name: "drill",
      what: "The 100 largest arrears past 90 days",
      query: {
        cube: "portfolio",
        list: ["kind", "contract_no", "borrower", "manager", "balance", "overdue", "dpd"],
        where: { as_of: day, dpd: { gt: 90 } },
        order: ["-overdue", "kind", "contract_no"],
        limit: 100,
      },
      sql: `SELECT kind, contract_no, borrower, manager, balance, overdue, dpd FROM book WHERE as_of = DATE '${day}' AND dpd > 90 ORDER BY overdue DESC, kind, contract_no LIMIT 100`,
    },
    {
      name: "scroll",
      what: "A jump to the middle of the whole book, sorted by balance",
      query: {
        cube: "portfolio",
        list: ["kind", "contract_no", "borrower", "balance"],
        where: { as_of: day },
        order: ["-balance", "kind", "contract_no"],
        offset,
        limit: 100,
      },
      sql: `SELECT kind, contract_no, borrower, balance FROM book WHERE as_of = DATE '${day}' ORDER BY balance DESC, kind, contract_no LIMIT 100 OFFSET ${String(offset)}`,
    },
    {
      name: "borrower",
      what: "One borrower's contracts on every date",
      query: {
        cube: "portfolio",
        list: ["as_of", "kind", "contract_no", "balance", "dpd"],
        where: { borrower },
        order: ["as_of", "kind", "contract_no"],
        dates: "all",
      },
      sql: `SELECT as_of, kind, contract_no, balance, dpd FROM book WHERE borrower = '${borrower}' ORDER BY 1, 2, 3`,
    },
  ];
}
