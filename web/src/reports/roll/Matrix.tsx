import { formatDay } from "../../format";
import { MemberLabel } from "../../ui/controls";
import { words } from "../../words";
import { amountText, countText, heatClass, roughly, shareText } from "../figures";
import { partOf } from "../kind";
import type { PageProps } from "../kind";
import { choiceOf } from "../settings";
import { figureCell, Table, totalCell } from "../Table";
import type { Column } from "../Table";
import { basisOf, rateOutcomes } from "./rows";
import type { Rate, Rates, RollRows, Share, Sums } from "./rows";

const text = words.reports.roll;
const MOST_ROWS = 16;
const hues: Record<string, "above" | "below"> = { cured: "below", better: "below", worse: "above" };

type Fate = RollRows["totals"];
/** The footer has no opening bucket. */
type Line = Rates | Fate;

function isIn(fate: Fate, { outcome, closing, reason }: RollRows["matrix"]): boolean {
  const line = outcome === "exit" || outcome === "moved" ? outcome : "bucket";
  return line === fate.line && closing === fate.closing && reason === fate.reason;
}

function figureOf({ line, closing, reason }: Fate) {
  if (line === "bucket") return { closing, outcome: closing === null ? "unknown" : undefined };
  return { outcome: line, reason: line === "exit" ? reason : undefined };
}

export function Matrix({ cube, state, reply, open }: PageProps<RollRows>) {
  const { matrix, rates, totals } = reply.tables;
  const bucket = partOf(cube, "bucket");
  const basis = basisOf(state);
  const isShares = choiceOf(state, "as", text.shown) === "shares";
  const sumText = (sums: Sums) =>
    basis === "count" ? countText(sums.contracts) : amountText(cube, sums.balance);
  const written = (share: Share) => (isShares ? shareText(share[`by_${basis}`]) : sumText(share));

  function fateHeading({ line, closing, reason }: Fate): Pick<Column<Line>, "heading" | "help" | "group"> {
    if (line === "bucket")
      return {
        heading: <MemberLabel field={bucket} value={closing} />,
        group: text.bucketOn(formatDay(reply.to)),
        help: text.terms.cell[1],
      };
    if (line === "moved")
      return { heading: text.terms.moved[0], help: text.terms.moved[1], group: text.outOfSight };
    const heading =
      reason === null ? text.noReason : <MemberLabel field={partOf(cube, "exit_reason")} value={reason} />;
    return { heading, help: text.terms.left[1], group: text.terms.left[0] };
  }

  const fateColumn = (fate: Fate): Column<Line> => ({
    ...fateHeading(fate),
    cell(line) {
      if (!("opening" in line)) return figureCell(written(fate), () => open(figureOf(fate)));
      const cell = matrix.rows.find((each) => each.opening === line.opening && isIn(fate, each));
      if (!cell) return figureCell("");
      const heat = heatClass(hues[cell.outcome] ?? "level", roughly(cell[`by_${basis}`]));
      const figure = { opening: cell.opening, ...figureOf(fate), outcome: cell.outcome };
      return figureCell(written(cell), () => open(figure), heat);
    },
  });

  const rateColumn = (rate: Rate): Column<Line> => ({
    heading: text.terms[rate][0],
    help: text.terms[rate][1],
    group: text.rates,
    cell(line) {
      const share = "opening" in line ? line[`${rate}_by_${basis}`] : null;
      if (!("opening" in line) || share === null) return figureCell("");
      return figureCell(shareText(share), () => open({ opening: line.opening, outcome: rateOutcomes[rate] }));
    },
  });

  const isShown = (fate: Fate) =>
    fate.line !== "total" &&
    fate.line !== "new" &&
    (fate.contracts > 0 || rates.rows.some(({ opening }) => opening === fate.closing));
  const columns: Column<Line>[] = [
    {
      heading: text.bucketOn(formatDay(reply.from ?? "")),
      cell: (line) =>
        "opening" in line ? { content: <MemberLabel field={bucket} value={line.opening} /> } : totalCell,
    },
    {
      heading: text.opening[basis],
      help: text.terms.opening[1],
      cell: (line) =>
        figureCell(sumText(line), () => open("opening" in line ? { opening: line.opening } : {})),
    },
    ...totals.rows.filter(isShown).map(fateColumn),
    ...(Object.keys(rateOutcomes) as Rate[]).map(rateColumn),
  ];
  const foot = totals.rows.find(({ line }) => line === "total");
  return (
    <Table<Line>
      label={text.matrix}
      columns={columns}
      rows={rates.rows}
      foot={foot}
      mostRows={MOST_ROWS}
      order={`${basis}${isShares}`}
    />
  );
}

/** They stand apart, as they are in no rate. */
export function NewContracts({ cube, reply, open }: PageProps<RollRows>) {
  const all = reply.tables.totals.rows.find(({ line }) => line === "new");
  const sums = ({ contracts, balance }: Sums) => words.reports.sums(contracts, amountText(cube, balance));
  if (!all) return null;
  return (
    <p className="new-contracts" role="group" aria-label={text.terms.new[0]}>
      <b title={text.terms.new[1]}>{text.terms.new[0]}</b>
      <button type="button" className="link" onClick={() => open({ outcome: "new" })}>
        {sums(all)}
      </button>
      {reply.tables.new.rows.length > 1 &&
        reply.tables.new.rows.map((row, index) => (
          <button
            key={index}
            type="button"
            className="link"
            onClick={() => open({ outcome: "new", closing: row.closing })}
          >
            <small>
              <MemberLabel field={partOf(cube, "bucket")} value={row.closing} />
            </small>{" "}
            {sums(row)}
          </button>
        ))}
    </p>
  );
}
