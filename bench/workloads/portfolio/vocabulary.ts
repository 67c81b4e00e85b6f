import { dimension, month, type Vocabulary } from "../vocabulary.js";

const LATE = "sum(CASE WHEN dpd > 30 THEN balance ELSE 0 END)";

export const vocabulary: Vocabulary = {
  cube: "portfolio",
  table: "book",
  kind: "snapshots",
  date: "as_of",
  key: ["kind", "contract_no"],
  periods: [dimension("as_of", 117)],
  dimensions: [
    dimension("kind", 2),
    dimension("ever_overdue", 2),
    dimension("size", 5),
    dimension("product", 6),
    dimension("bucket", 7),
    dimension("region", 85),
    month("opened", 156),
    dimension("branch", 1200),
    dimension("manager", 12_000),
  ],
  quantities: ["principal", "balance", "overdue", "interest", "dpd", "opened", "closes"],
  exactMeasures: {
    contracts: "count(*)",
    borrowers: "count(DISTINCT borrower)",
    balance: "sum(balance)",
    overdue: "sum(overdue)",
    interest: "sum(interest)",
    late30: LATE,
  },
  floatMeasures: { par30: `${LATE}::DOUBLE / sum(balance)::DOUBLE` },
};
