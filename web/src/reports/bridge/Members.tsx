import type { Field, Value } from "../../api/types";
import { extent } from "../../charts/drawing";
import { formatDay, formatMember } from "../../format";
import { MemberLabel } from "../../ui/controls";
import { Icon } from "../../ui/Icon";
import { setFilter } from "../../view/edits";
import { words } from "../../words";
import { amountText, changeText, pointsText, roughly, shareText } from "../figures";
import type { PageProps } from "../kind";
import { figureCell, Table, totalCell } from "../Table";
import type { Column } from "../Table";

const text = words.reports.bridge;

type Holding = Record<"opening" | "closing" | "change" | "opening_par" | "closing_par" | "par_effect", Value>;

export interface BridgeRows {
  steps: { step: keyof typeof text.steps; reason: Value; contracts: number; amount: Value };
  members: Holding & { member: Value };
  summary: Holding & { line: "others" | "total" };
}

type Line = BridgeRows["members" | "summary"];

/** A rise in PAR has the colour of a fall in the balance. */
function Bar({ part, isPar }: { part: number; isPar: boolean }) {
  const width = Math.abs(part) * 50 || 0;
  return (
    <span className="signed-bar" aria-hidden="true">
      <i
        className={part < 0 === isPar ? "rise" : "fall"}
        style={{ width: `${width}%`, left: `${part < 0 ? 50 - width : 50}%` }}
      />
    </span>
  );
}

export function Members({ cube, state, reply, open, onChange, by }: PageProps<BridgeRows> & { by: Field }) {
  const { members, summary } = reply.tables;
  const rows: Line[] = [...members.rows, ...summary.rows.filter(({ line }) => line === "others")];
  const total = summary.rows.find(({ line }) => line === "total");
  const ranked = reply.settings.explain === "par" ? "par_effect" : "change";
  const largest = extent(rows.map((row) => Math.abs(roughly(row[ranked]))))[1];

  function keysOf(line: Line) {
    if ("member" in line) return { member: line.member };
    return line.line === "others" ? { except: members.rows.map(({ member }) => member) } : {};
  }

  /** Only the member that is clicked stays, so the next level of its hierarchy explains it. */
  function keepOnly(member: Value) {
    const levels = cube.hierarchies.find((each) => each.levels.includes(by.name))?.levels ?? [];
    const next = levels[levels.indexOf(by.name) + 1] ?? by.name;
    const { filters } = setFilter(state, by.name, { field: by.name, values: [member], exclude: false });
    onChange({ filters, settings: { ...state.settings, by: next } });
  }

  function memberCell(line: Line) {
    if (!("member" in line))
      return line === total
        ? totalCell
        : { content: <i>{text.others(members.count - members.rows.length)}</i> };
    const content = (
      <span className="keep-only" title={text.keepOnly(formatMember(by, line.member))}>
        <MemberLabel field={by} value={line.member} />
        <Icon name="filter" />
      </span>
    );
    return { content, onOpen: () => keepOnly(line.member) };
  }

  function figure(name: keyof Holding, heading: string, written: (value: Value) => string): Column<Line> {
    const late = name.includes("par") || undefined;
    const step = name.startsWith("opening") ? "opening" : "closing";
    const term = name === "change" || name === "par_effect" ? name : late ? "par" : step;
    return {
      heading,
      help: text.terms[term][1],
      group: late ? words.reports.par(Number(reply.settings.par)) : words.reports.balance,
      cell(line) {
        const bar = name === ranked && line !== total && (
          <Bar part={roughly(line[name]) / largest} isPar={name === "par_effect"} />
        );
        const side = step === "opening" || undefined;
        const content = (
          <>
            {bar}
            <span className={name === ranked ? "beside-bar" : undefined}>{written(line[name])}</span>
          </>
        );
        return figureCell(content, () => open({ step, ...keysOf(line), late }, { earlier: side }));
      },
    };
  }

  const [from, to] = [formatDay(reply.from ?? ""), formatDay(reply.to)];
  const columns: Column<Line>[] = [
    { heading: by.label, help: text.keepHint, cell: memberCell },
    figure("opening", from, (amount) => amountText(cube, amount)),
    figure("closing", to, (amount) => amountText(cube, amount)),
    figure("change", text.terms.change[0], (amount) => changeText(cube, amount)),
    figure("opening_par", from, shareText),
    figure("closing_par", to, shareText),
    figure("par_effect", text.terms.par_effect[0], pointsText),
  ];
  return (
    <Table<Line>
      label={text.members}
      columns={columns}
      rows={rows}
      foot={total}
      mostRows={21}
      order={by.name + ranked}
    />
  );
}
