import { isNumeric } from "../../api/cube";
import type { Field, Value } from "../../api/types";
import { MemberLabel } from "../../ui/controls";
import { words } from "../../words";
import { amountText, countText, ratioText, roughly, shareText } from "../figures";
import type { PageProps } from "../kind";
import { setSetting } from "../settings";
import { figureCell, Table, totalCell } from "../Table";
import type { Column } from "../Table";
import type { FigureName, Lender, ManagersRows } from "./rows";

const text = words.reports.managers;
/** The drawn interval runs from 1 over this to this, on a logarithmic scale. */
const REACH = 8;

function Interval({ lender: { ratio, ratio_low, ratio_high, verdict } }: { lender: Lender }) {
  if (ratio === null) return null;
  const x = (figure: Value) =>
    45 + 42 * Math.max(-1, Math.min(1, Math.log(roughly(figure)) / Math.log(REACH)));
  const said = text.interval(ratioText(ratio_low), ratioText(ratio_high));
  return (
    <svg className={`interval ${verdict ?? ""}`} width={90} height={18} role="img" aria-label={said}>
      <title>{said}</title>
      <path className="par" d="M45 0v18" />
      <path d={`M${x(ratio_low)} 9H${x(ratio_high)}`} />
      <path className="dot" d={`M${x(ratio)} 9h0`} />
    </svg>
  );
}

/** `sort` is a column's name, after a minus for descending. Blanks come last, and ties keep the report's order. */
export function sorted(lenders: Lender[], sort: string | undefined, by: Field): Lender[] {
  if (!sort) return lenders;
  const [name, sign] = sort.startsWith("-") ? [sort.slice(1), -1] : [sort, 1];
  const isWords = name === "verdict" || (name === "member" && !isNumeric(by));
  const { compare } = new Intl.Collator(undefined, { numeric: true }) as {
    compare: (a: string, b: string) => number;
  };
  return lenders.toSorted((first, second) => {
    const [one = null, other = null] = [first[name as FigureName], second[name as FigureName]];
    if (one === null || other === null) return Number(one === null) - Number(other === null);
    return (
      sign * (isWords ? compare(JSON.stringify(one), JSON.stringify(other)) : roughly(one) - roughly(other))
    );
  });
}

export function LendersTable(props: PageProps<ManagersRows> & { by: Field; lenders: Lender[] }) {
  const { cube, state, reply, open, by, lenders } = props;
  const { sort, search, only } = state.settings;

  function sorting(name: string): Column<Lender>["sort"] {
    const steps = name === "member" ? [name, `-${name}`] : [`-${name}`, name];
    const direction = sort === name ? "ascending" : sort === `-${name}` ? "descending" : undefined;
    return { direction, run: () => setSetting(props, "sort", steps[steps.indexOf(sort ?? "") + 1]) };
  }

  const amount = (value: Value) => amountText(cube, value);
  /** `column` is the figure whose contracts it opens. */
  const figure = (
    group: string,
    name: FigureName,
    written: (value: Value) => string,
    column: string = name,
  ): Column<Lender> => ({
    group,
    heading: name.endsWith("par")
      ? words.reports.par(Number(reply.settings.par))
      : (text.short[name] ?? text.terms[name][0]),
    help: text.terms[name][1],
    sort: sorting(name),
    cell: (lender) => figureCell(written(lender[name]), () => open({ column, member: lender.member })),
  });

  const { judged, issued, outstanding, held } = text.groups;
  const openLate =
    ({ member }: Lender) =>
    () =>
      open({ column: "late", member });
  const columns: Column<Lender>[] = [
    {
      heading: by.label,
      sort: sorting("member"),
      cell: ({ member }) =>
        member === undefined ? totalCell : { content: <MemberLabel field={by} value={member} /> },
    },
    {
      ...figure(judged, "verdict", String),
      isText: true,
      cell(lender) {
        const { verdict } = lender;
        return figureCell(
          verdict && <span className={`badge ${verdict}`}>{text.verdicts[verdict]}</span>,
          openLate(lender),
        );
      },
    },
    figure(judged, "ratio", ratioText, "late"),
    {
      group: judged,
      heading: text.terms.interval[0],
      help: text.terms.interval[1],
      isText: true,
      sort: sorting("ratio_low"),
      cell: (lender) => figureCell(<Interval lender={lender} />, openLate(lender)),
    },
    figure(issued, "issued", countText),
    figure(issued, "amount", amount, "issued"),
    figure(issued, "late", countText),
    figure(issued, "late_share", shareText, "late"),
    figure(issued, "expected_share", shareText, "issued"),
    figure(issued, "early_share", shareText, "early"),
    figure(outstanding, "outstanding", countText),
    figure(outstanding, "balance", amount, "outstanding"),
    figure(outstanding, "par", shareText),
    figure(held, "held", countText),
    figure(held, "held_balance", amount, "held"),
    figure(held, "held_par", shareText),
  ];
  const order = JSON.stringify([by.name, sort, search, only]);
  return (
    <Table
      label={text.table}
      columns={columns}
      rows={lenders}
      foot={reply.tables.total.rows[0]}
      order={order}
    />
  );
}
