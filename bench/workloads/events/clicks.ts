import type { Clicks } from "../workload.js";

const DECLINE_RATE = "sum(CASE WHEN status = 'declined' THEN 1 ELSE 0 END)::DOUBLE / count(*)::DOUBLE";

/** `merchant` is a large one, and `customer` an ordinary one. */
export function eventClicks(merchant: string, customer: string): Clicks {
  return [
    {
      name: "daily",
      what: "Spend and payments on every day",
      query: { cube: "payments", by: ["paid_on"], measures: ["spend", "payments"] },
      sql: "SELECT paid_on, sum(amount), count(*) FROM payments GROUP BY 1 ORDER BY 1",
    },
    {
      name: "channels",
      what: "Each channel's mean ticket and decline rate, month after month",
      query: {
        cube: "payments",
        by: ["paid_on.month", "channel"],
        measures: ["mean_ticket", "decline_rate"],
      },
      sql: `SELECT date_trunc('month', paid_on), channel, avg(amount), ${DECLINE_RATE} FROM payments GROUP BY 1, 2 ORDER BY 1, 2`,
    },
    {
      name: "merchants",
      what: "The year's 100 largest of 100,000 merchants",
      query: {
        cube: "payments",
        by: ["merchant"],
        measures: ["spend", "refunds", "fee_rate"],
        where: { "paid_on.year": "2026" },
        order: ["-spend", "merchant"],
        limit: 100,
      },
      sql: "SELECT merchant, sum(amount), sum(CASE WHEN amount < 0 THEN amount ELSE 0 END), sum(fee)::DOUBLE / sum(amount)::DOUBLE FROM payments WHERE paid_on >= DATE '2026-01-01' GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 100",
    },
    {
      name: "markets",
      what: "Countries by category in the last quarter",
      query: {
        cube: "payments",
        by: ["country", "category"],
        measures: ["spend", "fees"],
        where: { "paid_on.quarter": "2026-Q4" },
      },
      sql: "SELECT country, category, sum(amount), sum(fee) FROM payments WHERE paid_on >= DATE '2026-10-01' GROUP BY 1, 2 ORDER BY 1, 2",
    },
    {
      name: "active",
      what: "Distinct customers in each month of the year",
      query: {
        cube: "payments",
        by: ["paid_on.month"],
        measures: ["customers"],
        where: { "paid_on.year": "2026" },
      },
      sql: "SELECT date_trunc('month', paid_on), count(DISTINCT customer) FROM payments WHERE paid_on >= DATE '2026-01-01' GROUP BY 1 ORDER BY 1",
    },
    {
      name: "tickets",
      what: "Ticket sizes by status, with their extremes",
      query: {
        cube: "payments",
        by: ["ticket", "status"],
        measures: ["payments", "smallest", "largest", "mean_risk"],
      },
      sql: "SELECT ticket, status, count(*), min(amount), max(amount), avg(risk) FROM payments GROUP BY 1, 2 ORDER BY 1, 2",
    },
    {
      name: "risky",
      what: "Large remote payments with a high risk score, by country",
      query: {
        cube: "payments",
        by: ["country"],
        measures: ["payments", "spend", "decline_rate"],
        where: { channel: ["online", "phone"], risk: { gte: 700 }, amount: { gte: "150.00" } },
      },
      sql: `SELECT country, count(*), sum(amount), ${DECLINE_RATE} FROM payments WHERE channel IN ('online', 'phone') AND risk >= 700 AND amount >= 150 GROUP BY 1 ORDER BY 1`,
    },
    {
      name: "merchant",
      what: "One large merchant, month after month",
      query: {
        cube: "payments",
        by: ["paid_on.month"],
        measures: ["spend", "customers"],
        where: { merchant },
      },
      sql: `SELECT date_trunc('month', paid_on), sum(amount), count(DISTINCT customer) FROM payments WHERE merchant = '${merchant}' GROUP BY 1 ORDER BY 1`,
    },
    {
      name: "spenders",
      what: "The last quarter's 100 best of millions of customers",
      query: {
        cube: "payments",
        by: ["customer"],
        measures: ["spend", "payments"],
        where: { "paid_on.quarter": "2026-Q4", status: "settled", customer: { not: null } },
        order: ["-spend", "customer"],
        limit: 100,
      },
      sql: "SELECT customer, sum(amount), count(*) FROM payments WHERE paid_on >= DATE '2026-10-01' AND status = 'settled' AND customer IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 100",
    },
    {
      name: "refunds",
      what: "The last month's 100 largest refunds",
      query: {
        cube: "payments",
        list: ["paid_on", "payment_id", "customer", "merchant", "amount", "fee"],
        where: { "paid_on.month": "2026-12", amount: { lt: 0 } },
        order: ["amount", "payment_id"],
        limit: 100,
      },
      sql: "SELECT paid_on, payment_id, customer, merchant, amount, fee FROM payments WHERE paid_on >= DATE '2026-12-01' AND amount < 0 ORDER BY amount, payment_id LIMIT 100",
    },
    {
      name: "statement",
      what: "All of one customer's payments",
      query: {
        cube: "payments",
        list: ["paid_on", "payment_id", "merchant", "status", "amount"],
        where: { customer },
        order: ["paid_on", "payment_id"],
      },
      sql: `SELECT paid_on, payment_id, merchant, status, amount FROM payments WHERE customer = '${customer}' ORDER BY 1, 2`,
    },
  ];
}
