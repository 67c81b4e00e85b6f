import type { Value } from "../../api/types";
import { words } from "../../words";
import { choiceOf } from "../settings";
import type { ReportState } from "../state";

export interface Sums {
  contracts: number;
  balance: Value;
}

export interface Share extends Sums {
  closing: Value;
  reason: Value;
  by_count: Value;
  by_balance: Value;
}

type Basis = keyof typeof words.reports.roll.bases;

/** Each rate, and the outcome that it counts. */
export const rateOutcomes = { cure: "cured", forward: "worse", exit: "exit" } as const;
export type Rate = keyof typeof rateOutcomes;

export type Rates = Sums & { opening: Value } & Record<`${Rate}_by_${Basis}`, Value>;
export type MonthRates = Rates & { from: string; to: string };

export interface RollRows {
  matrix: Share & { opening: Value; outcome: keyof typeof words.reports.roll.outcomes };
  rates: Rates;
  totals: Share & { line: "bucket" | "exit" | "moved" | "total" | "new" };
  new: Sums & { closing: Value };
  months: MonthRates;
}

export const basisOf = (state: ReportState) => choiceOf(state, "basis", words.reports.roll.bases);
