import { words } from "../../words";
import { splitOf } from "../kind";
import type { Editing, Kind, PageProps } from "../kind";
import { memberParts, NoContracts } from "../parts";
import {
  choiceOf,
  ChoiceSetting,
  countOf,
  CountSetting,
  DaysSetting,
  FieldSetting,
  firstIssueDay,
  IssuedSetting,
} from "../settings";
import { cohortField, cohortsOf } from "./cohorts";
import type { VintageRows } from "./cohorts";
import { Curves } from "./Curves";
import { Triangle } from "./Triangle";

const text = words.reports.vintage;
const LATE = 30;
const MONTHS = 24;
const MEMBERS = 12;

function Settings(props: Editing) {
  return (
    <>
      <IssuedSetting {...props} otherwise={MONTHS} />
      <DaysSetting {...props} name="late" otherwise={LATE} />
      <FieldSetting {...props} label={text.by} none={text.unsplit} />
      {props.state.settings.by && (
        <CountSetting
          {...props}
          name="limit"
          label={words.reports.show}
          counts={[4, 12, 24, 48]}
          otherwise={MEMBERS}
          text={words.reports.top}
        />
      )}
      <ChoiceSetting {...props} name="period" label={text.period} options={text.periods} />
      <ChoiceSetting {...props} name="basis" label={words.reports.basis} options={text.bases} />
    </>
  );
}

function Page(props: PageProps<VintageRows>) {
  const { cube, state, reply } = props;
  const cohorts = cohortsOf(reply);
  if (!cohorts.length) return <NoContracts />;
  const isCurves = choiceOf(state, "as", text.shown) === "curves";
  const Shown = isCurves ? Curves : Triangle;
  const isOpen = reply.tables.curves.rows.some(({ open }) => open);
  const isIncomplete = cohorts.some(({ complete }) => !complete);
  const keys = isCurves ? [isIncomplete && text.dashed, isOpen && text.dotted] : [isOpen && text.starred];
  return (
    <>
      <header>
        <ChoiceSetting {...props} name="as" label={words.charts.switch} options={text.shown} />
        <h2>{text.heading(Number(reply.settings.late))}</h2>
        <small>{keys.filter(Boolean).join(" ")}</small>
      </header>
      <Shown
        key={String(reply.settings.period === "quarter")}
        {...props}
        cohorts={cohorts}
        by={splitOf(cube, reply)}
      />
    </>
  );
}

export const vintage: Kind<VintageRows> = {
  needs: () => ["dpd", "balance", "opened"],
  keys(asked) {
    const { state } = asked;
    const by = state.settings.by || undefined;
    return {
      from: firstIssueDay(asked, MONTHS),
      late: countOf(state, "late", LATE),
      period: choiceOf(state, "period", text.periods),
      by,
      limit: by && countOf(state, "limit", MEMBERS),
    };
  },
  Settings,
  Page,
  describe({ cohort, member, age }, { cube, by, settings }) {
    const { opened, principal, balance, product, manager } = cube.loans ?? {};
    const lateness =
      age === undefined ? [] : [{ label: "", text: text.lateBy(Number(settings.late), Number(age)) }];
    return {
      members: [
        ...memberParts(cohortField(settings.period), cohort),
        ...memberParts(by, member),
        ...lateness,
      ],
      rows: "first",
      first: [opened, principal ?? balance, by?.name, product, manager],
    };
  },
};
