import { dimension, month, type Vocabulary } from "../vocabulary.js";

const DECLINED = "sum(CASE WHEN status = 'declined' THEN 1 ELSE 0 END)";

export const vocabulary: Vocabulary = {
  cube: "payments",
  table: "payments",
  kind: "events",
  date: "paid_on",
  key: ["payment_id"],
  periods: [dimension("paid_on", 730), month("paid_on", 24)],
  dimensions: [
    dimension("status", 4),
    dimension("channel", 6),
    dimension("ticket", 7),
    dimension("country", 151),
    dimension("category", 301),
    dimension("merchant", 100_000),
    dimension("customer", 3_400_000),
  ],
  quantities: ["amount", "fee", "risk"],
  exactMeasures: {
    payments: "count(*)",
    scored: "count(risk)",
    customers: "count(DISTINCT customer)",
    merchants: "count(DISTINCT merchant)",
    spend: "sum(amount)",
    fees: "sum(fee)",
    smallest: "min(amount)",
    largest: "max(amount)",
    refunds: "sum(CASE WHEN amount < 0 THEN amount ELSE 0 END)",
    declined: DECLINED,
  },
  floatMeasures: {
    mean_ticket: "avg(amount)",
    mean_risk: "avg(risk)",
    decline_rate: `${DECLINED}::DOUBLE / count(*)::DOUBLE`,
    fee_rate: "sum(fee)::DOUBLE / sum(amount)::DOUBLE",
  },
};
