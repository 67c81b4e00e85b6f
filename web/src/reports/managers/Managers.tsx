import { useDeferredValue, useMemo } from "react";
import type { Field } from "../../api/types";
import { formatMember } from "../../format";
import { Notice } from "../../ui/Notice";
import { words } from "../../words";
import { splitOf } from "../kind";
import type { Editing, Kind, PageProps } from "../kind";
import { memberParts, NoContracts, wordParts } from "../parts";
import { PointChart } from "../PointChart";
import {
  choiceOf,
  ChoiceSetting,
  countOf,
  DaysSetting,
  FieldSetting,
  firstIssueDay,
  IssuedSetting,
  setSetting,
} from "../settings";
import { drawFunnel } from "./funnel";
import { LendersTable, sorted } from "./LendersTable";
import type { Lender, ManagersRows, Verdict } from "./rows";

const text = words.reports.managers;
const LATE = 90;
const PAR = 30;

function Settings(props: Editing) {
  return (
    <>
      <FieldSetting {...props} label={text.by} otherwise={props.cube.loans?.manager} />
      <IssuedSetting {...props} otherwise={0} />
      <DaysSetting {...props} name="late" otherwise={LATE} />
      <DaysSetting {...props} name="par" otherwise={PAR} />
    </>
  );
}

function Judged(props: PageProps<ManagersRows> & { by: Field }) {
  const { state, reply, open, by } = props;
  const { members, funnel, total } = reply.tables;
  const { sort, search = "" } = state.settings;
  const count = (verdict: Verdict) => members.rows.filter((lender) => lender.verdict === verdict).length;
  const choices = {
    all: text.counted(text.all, members.rows.length),
    worse: text.counted(text.verdicts.worse, count("worse")),
    better: text.counted(text.verdicts.better, count("better")),
  };
  const only = choiceOf(state, "only", choices);
  const sought = useDeferredValue(search.trim().toLowerCase());
  const nameOf = ({ member = null }: Lender) => formatMember(by, member);
  const inOrder = useMemo(() => sorted(members.rows, sort, by), [members, sort, by]);
  const shown = inOrder.filter(
    (lender) =>
      (only === "all" || lender.verdict === only) &&
      (!sought || nameOf(lender).toLowerCase().includes(sought)),
  );
  const layout = choiceOf(state, "as", text.shown);
  const leftOut = total.rows[0]?.left_out;
  const openLate = ({ member, late }: Lender) => open({ column: late ? "late" : "issued", member });
  return (
    <>
      {layout !== "table" && funnel.rows.length > 0 && (
        <div className={`report-charts funnel ${layout === "funnel" ? "grows" : ""}`}>
          <PointChart
            title={text.terms.funnel[0]}
            help={text.terms.funnel[1]}
            aside={<small>{text.funnelKey}</small>}
            draw={(size) =>
              drawFunnel({ limits: funnel.rows, all: members.rows, shown, nameOf, open: openLate }, size)
            }
          />
        </div>
      )}
      <header>
        <input
          type="search"
          aria-label={text.search(by.label)}
          placeholder={text.search(by.label)}
          value={search}
          onChange={(event) => setSetting(props, "search", event.target.value, search !== "")}
        />
        <ChoiceSetting {...props} name="only" label={text.terms.verdict[0]} options={choices} />
        <ChoiceSetting {...props} name="as" label={words.charts.switch} options={text.shown} />
        {leftOut ? (
          <button
            type="button"
            className="link"
            title={text.terms.left_out[1]}
            onClick={() => open({ column: "left_out" })}
          >
            {text.leftOut(leftOut)}
          </button>
        ) : null}
      </header>
      {shown.length ? (
        layout !== "funnel" && <LendersTable {...props} lenders={shown} />
      ) : (
        <Notice title={text.noMatch} hint={text.noMatchHint} />
      )}
    </>
  );
}

function Page(props: PageProps<ManagersRows>) {
  const by = splitOf(props.cube, props.reply);
  return by && props.reply.tables.members.count ? <Judged {...props} by={by} /> : <NoContracts />;
}

const ON_FIRST_ROWS: unknown[] = ["issued", "late", "old_enough", "early", "left_out"];

export const managers: Kind<ManagersRows> = {
  needs: ({ settings }) => ["dpd", "balance", "opened", ...(settings.by ? [] : ["manager" as const])],
  keys: (asked) => ({
    from: firstIssueDay(asked, 0),
    by: asked.state.settings.by || asked.cube.loans?.manager,
    late: countOf(asked.state, "late", LATE),
    par: countOf(asked.state, "par", PAR),
  }),
  Settings,
  Page,
  describe({ column, member }, { cube, by, settings }) {
    const { opened, principal, balance, product, bucket, dpd } = cube.loans ?? {};
    const isFirst = ON_FIRST_ROWS.includes(column);
    return {
      members: [
        ...memberParts(by, member),
        ...wordParts(text.lists(Number(settings.late), Number(settings.par)), column),
      ],
      rows: isFirst ? "first" : "to",
      first: isFirst
        ? [by?.name, opened, principal ?? balance, product]
        : [by?.name, balance, bucket, dpd, opened, product],
    };
  },
};
