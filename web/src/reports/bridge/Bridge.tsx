import type { Report } from "../../api/reports";
import { othersPart } from "../../drill/ListTitle";
import { formatMember } from "../../format";
import { words } from "../../words";
import { changeText } from "../figures";
import { splitOf } from "../kind";
import type { Editing, Kind, PageProps } from "../kind";
import { memberParts, NoContracts, reasonField, reasonParts, wordParts } from "../parts";
import { PointChart } from "../PointChart";
import { choiceOf, ChoiceSetting, countOf, CountSetting, DaysSetting, FieldSetting } from "../settings";
import { Members } from "./Members";
import type { BridgeRows } from "./Members";
import { drawWaterfall } from "./waterfall";
import type { Step } from "./waterfall";

const text = words.reports.bridge;
const PAR = 30;
const LIMIT = 10;

const isLevel = (step: unknown) => step === "opening" || step === "closing";

function Settings({ reply, ...props }: Editing & { reply?: Report<unknown> }) {
  return (
    <>
      <FieldSetting {...props} label={text.by} otherwise={reply && splitOf(props.cube, reply)?.name} />
      <ChoiceSetting {...props} name="explain" label={text.explain} options={text.explains} />
      <DaysSetting {...props} name="par" otherwise={PAR} />
      <CountSetting
        {...props}
        name="limit"
        label={words.reports.show}
        counts={[5, 10, 20, 100, 1000]}
        otherwise={LIMIT}
        text={words.reports.top}
      />
    </>
  );
}

function Page(props: PageProps<BridgeRows>) {
  const { cube, reply, open } = props;
  const [by, reasons] = [splitOf(cube, reply), reasonField(cube)];
  const steps = reply.tables.steps.rows.map(({ step, reason, ...sums }): Step => {
    const isSplit = step === "exits" && reasons;
    return {
      ...sums,
      label: isSplit && reason !== null ? formatMember(reasons, reason) : text.steps[step],
      isLevel: isLevel(step),
      open: () =>
        open({ step, reason: isSplit ? reason : undefined }, { earlier: step === "opening" || undefined }),
    };
  });
  if (steps.every(({ contracts }) => !contracts)) return <NoContracts />;
  return (
    <>
      <div className="report-charts grows">
        <PointChart
          title={text.waterfall}
          help={text.about}
          draw={(size) => drawWaterfall(cube, steps, size)}
        />
      </div>
      {by && <Members {...props} by={by} />}
    </>
  );
}

export const bridge: Kind<BridgeRows> = {
  needs: () => ["dpd", "balance"],
  comparesDates: true,
  keys: ({ state }) => ({
    by: state.settings.by || undefined,
    explain: choiceOf(state, "explain", text.explains),
    par: countOf(state, "par", PAR),
    limit: countOf(state, "limit", LIMIT),
  }),
  Settings,
  Page,
  describe({ step, reason, member, except, late }, { cube, by, settings }) {
    const { balance, bucket, dpd } = cube.loans ?? {};
    const isTransfer = step === "transfers_in" || step === "transfers_out";
    const moving = isTransfer ? (cube.hierarchies[0]?.levels.slice(0, 2) ?? []) : [];
    return {
      members: [
        ...(isLevel(step) ? [] : wordParts(text.steps, step)),
        ...reasonParts(cube, reason),
        ...memberParts(by, member),
        ...(by && Array.isArray(except) ? [othersPart(by, except)] : []),
        ...(late ? [{ label: "", text: words.reports.lateOver(Number(settings.par)) }] : []),
      ],
      rows: isLevel(step) ? "either" : step === "exits" || step === "transfers_out" ? "from" : "to",
      first: [balance, ...moving, by?.name, bucket, dpd],
      compared: step === "new" || step === "exits" ? [] : [balance, ...moving, late ? dpd : undefined],
    };
  },
  change({ step, ...narrower }, cube, reply) {
    const isChange = step === "increases" || step === "decreases" || step === "transfers_in";
    if (!isChange || Object.keys(narrower).length) return undefined;
    const row = reply.tables.steps.rows.find((each) => each.step === step);
    return row && { label: text.steps[step], text: changeText(cube, row.amount) };
  },
  onSide: (figure, isEarlier) => ({ ...figure, step: isEarlier ? "opening" : "closing" }),
};
