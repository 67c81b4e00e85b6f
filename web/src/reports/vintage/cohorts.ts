import type { Report } from "../../api/reports";
import type { Field, Value } from "../../api/types";
import { formatMember } from "../../format";
import { distinct, groupBy } from "../../lists";
import { words } from "../../words";
import { choiceOf } from "../settings";
import type { ReportState } from "../state";

interface Keys {
  cohort: string;
  member?: Value;
}

export interface VintageRows {
  curves: Keys &
    Record<"late_amount" | "by_count" | "by_amount", Value> & {
      age: number;
      late_contracts: number;
      open: boolean;
    };
  cohorts: Keys & { contracts: number; amount: Value; complete: boolean };
}

export type Age = VintageRows["curves"];

/** A cohort, or one member's part of it, with its ages in order. */
export type Cohort = VintageRows["cohorts"] & { label: string; ages: Age[] };

export const cohortField = (period: Value | undefined): Field => ({
  name: "",
  column: "",
  label: words.reports.vintage.terms.cohort[0],
  kind: period === "quarter" ? period : "month",
  type: period === "quarter" ? period : "month",
});

export function cohortsOf({ tables, settings }: Report<VintageRows>): Cohort[] {
  const keyOf = ({ cohort, member }: Keys) => JSON.stringify([cohort, member]);
  const ages = groupBy(tables.curves.rows, keyOf);
  const field = cohortField(settings.period);
  return tables.cohorts.rows.map((row) => ({
    ...row,
    label: formatMember(field, row.cohort),
    ages: ages.get(keyOf(row)) ?? [],
  }));
}

/** The server orders the members within each cohort, so the fullest cohort gives their order. */
export function byMember(cohorts: Cohort[]): [Value, Cohort[]][] {
  const memberOf = ({ member = null }: Cohort) => member;
  const groups = groupBy(cohorts, memberOf);
  const fullestFirst = [...groupBy(cohorts, ({ cohort }) => cohort).values()].sort(
    (one, other) => other.length - one.length,
  );
  return distinct(fullestFirst.flat().map(memberOf)).map((member) => [member, groups.get(member) ?? []]);
}

export const basisOf = (state: ReportState) => choiceOf(state, "basis", words.reports.vintage.bases);
