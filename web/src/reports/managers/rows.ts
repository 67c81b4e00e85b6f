import type { Value } from "../../api/types";
import type { words } from "../../words";

export type Verdict = "worse" | "better";

/** The figures that are columns of the table. */
export type FigureName = Exclude<
  keyof typeof words.reports.managers.terms,
  "funnel" | "interval" | "left_out"
>;

export type Lender = Record<Exclude<FigureName, "verdict"> | "ratio_low" | "ratio_high", Value> & {
  /** The total has none, and `left_out` instead. */
  member?: Value;
  left_out?: number;
  verdict: Verdict | null;
};

export interface ManagersRows {
  members: Lender;
  total: Lender;
  funnel: Record<"expected" | "low95" | "high95" | "low998" | "high998", number>;
}
