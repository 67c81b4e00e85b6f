import type { Value } from "../../api/types";
import { memberPart } from "../../drill/ListTitle";
import { formatDay } from "../../format";
import { words } from "../../words";
import { partOf } from "../kind";
import type { Editing, Kind, PageProps } from "../kind";
import { NoContracts, reasonParts, wordParts } from "../parts";
import { ChoiceSetting, countOf } from "../settings";
import { Matrix, NewContracts } from "./Matrix";
import { Months, MONTHS } from "./Months";
import type { RollRows } from "./rows";

const text = words.reports.roll;

function Settings(props: Editing) {
  return (
    <>
      <ChoiceSetting {...props} name="basis" label={words.reports.basis} options={text.bases} />
      <ChoiceSetting {...props} name="as" label={text.showAs} options={text.shown} />
    </>
  );
}

function Page(props: PageProps<RollRows>) {
  return (
    <>
      {props.reply.tables.rates.rows.length ? <Matrix {...props} /> : <NoContracts />}
      <NewContracts {...props} />
      <Months {...props} />
    </>
  );
}

export const roll: Kind<RollRows> = {
  needs: () => ["dpd", "balance", "bucket"],
  comparesDates: true,
  keys: () => ({ months: 0 }),
  exported: (state) => ({ months: countOf(state, "months", MONTHS) }),
  Settings,
  Page,
  describe({ opening, closing, outcome, reason }, { cube, from, to }) {
    const { bucket, dpd, balance, overdue } = cube.loans ?? {};
    const on = (day: string, value?: Value | Value[]) =>
      value === undefined ? [] : [memberPart(partOf(cube, "bucket"), value as Value, formatDay(day))];
    const isCompared = outcome !== "new" && outcome !== "exit" && outcome !== "moved";
    return {
      members: [
        ...on(from, opening),
        ...on(to, closing),
        ...wordParts(text.outcomes, outcome),
        ...reasonParts(cube, reason),
      ],
      rows: outcome === "new" ? "to" : "from",
      first: [balance, bucket, dpd, overdue],
      compared: isCompared ? [balance, bucket, dpd] : [],
    };
  },
};
