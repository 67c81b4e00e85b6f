import { useQueryClient } from "@tanstack/react-query";
import { useCallback } from "react";
import { isNumeric } from "../../api/cube";
import { runReport } from "../../api/reports";
import type { Row } from "../../api/reports";
import type { Cube, Field, LoanPart, Value } from "../../api/types";
import { PAGE } from "../../drill/source";
import { usePages } from "../../drill/usePages";
import { formatDay } from "../../format";
import { hrefOfField, linkedCell } from "../../stories/links";
import { MemberLabel } from "../../ui/controls";
import { ErrorNotice, Notice } from "../../ui/Notice";
import { words } from "../../words";
import { amountText, countText } from "../figures";
import { partOf } from "../kind";
import type { Kind, PageProps } from "../kind";
import { wordParts } from "../parts";
import { setSetting } from "../settings";
import type { ReportState } from "../state";
import { Table } from "../Table";
import type { Column } from "../Table";

const text = words.reports.worklist;
type Change = keyof typeof text.changes;

interface WorklistRows {
  contracts: Row;
  summary: { change: Change; contracts: number; balance: Value };
}

const changeOf = ({ settings }: ReportState) =>
  Object.keys(text.changes).find((name) => name === settings.change);

const largestFirst = (cube: Cube) => ({ sort: { field: partOf(cube, "balance").name, descending: true } });

function Headlines(props: PageProps<WorklistRows>) {
  const { cube, state, reply, open } = props;
  const chosen = changeOf(state);
  return (
    <div className="worklist-kinds">
      {reply.tables.summary.rows.map(({ change, contracts, balance }) => (
        <div key={change} className="card" data-chosen={change === chosen || undefined}>
          <button
            type="button"
            aria-pressed={change === chosen}
            title={text.onlyThese}
            onClick={() => setSetting(props, "change", change === chosen ? undefined : change)}
          >
            <span>{text.changes[change]}</span> <b>{countText(contracts)}</b>{" "}
            <small>{text.terms[change][1]}</small>
          </button>
          <button
            type="button"
            className="link"
            title={text.listHint}
            onClick={() => open({ change }, largestFirst(cube))}
          >
            <small>{words.reports.balance}</small> {amountText(cube, balance)}
          </button>
        </div>
      ))}
    </div>
  );
}

/** After the kind of change comes the key, and then columns named for their fields' parts. */
function fieldOf(cube: Cube, column: string, index: number): Field | undefined {
  const part = column === "opening" || column === "closing" ? "bucket" : (column as LoanPart);
  const name = index && (cube.key[index - 1] ?? cube.loans?.[part]);
  return cube.fields.find((field) => field.name === name);
}

function columnsOf({ cube, state, reply }: PageProps<WorklistRows>): Column<Value[]>[] {
  const keyOf = (values: Value[]): Row =>
    Object.fromEntries(cube.key.map((name, index) => [name, values[index + 1] ?? null]));
  const own = reply.tables.contracts.columns.flatMap((name, index): Column<Value[]>[] => {
    const field = fieldOf(cube, name, index);
    if (!field) return [];
    const date = field.name === cube.loans?.bucket && (name === "opening" ? reply.from : reply.to);
    function cell(values: Value[], field: Field) {
      const value = values[index] ?? null;
      if (date && value === null) return { content: <span className="absent">{text.noBucket}</span> };
      const content = <MemberLabel field={field} value={value} />;
      return linkedCell(
        { content },
        hrefOfField(cube, field.name, { ...keyOf(values), [field.name]: value }, state.to),
      );
    }
    const heading = date ? words.reports.roll.bucketOn(formatDay(date)) : field.label;
    return [{ heading, isText: !isNumeric(field), cell: (values) => cell(values, field) }];
  });
  return [
    {
      heading: words.drill.rowNumber,
      cell: (_, index) => ({ content: countText(index + 1), className: "number" }),
    },
    { heading: text.change, isText: true, cell: ([change]) => ({ content: text.changes[change as Change] }) },
    ...own,
  ];
}

function Contracts(props: PageProps<WorklistRows>) {
  const { request, reply } = props;
  const client = useQueryClient();
  const reload = useCallback(() => void client.invalidateQueries({ queryKey: ["report"] }), [client]);
  const pageOf = ({ tables, version }: typeof reply) => ({
    rows: tables.contracts.values,
    count: tables.contracts.count,
    version,
  });
  const { rowAt, onWindow, failed } = usePages(
    request,
    pageOf(reply),
    async (offset, signal) => pageOf(await runReport<WorklistRows>({ ...request, offset }, signal)),
    reload,
  );
  if (failed?.error) return <ErrorNotice error={failed.error} onRetry={() => void failed.refetch()} />;
  const rows = { length: reply.tables.contracts.count, at: rowAt };
  return (
    <Table
      label={words.reports.names.worklist}
      columns={columnsOf(props)}
      rows={rows}
      order={JSON.stringify(request)}
      onWindow={onWindow}
    />
  );
}

function Page(props: PageProps<WorklistRows>) {
  const { count } = props.reply.tables.contracts;
  return (
    <>
      <Headlines {...props} />
      {count > 0 && (
        <header>
          <h2>{text.heading(count, props.cube.currencies !== undefined)}</h2>
          <button
            type="button"
            className="link"
            onClick={() => props.open({ change: changeOf(props.state) }, largestFirst(props.cube))}
          >
            {text.asList}
          </button>
        </header>
      )}
      {count ? <Contracts {...props} /> : <Notice title={text.empty} hint={text.emptyHint} />}
    </>
  );
}

export const worklist: Kind<WorklistRows> = {
  needs: () => ["dpd", "balance", "bucket"],
  comparesDates: true,
  keys: ({ state }) => ({ change: changeOf(state), limit: PAGE }),
  exported: () => ({ limit: undefined }),
  Page,
  describe({ change }, { cube }) {
    const { balance, overdue, bucket, dpd, manager } = cube.loans ?? {};
    return {
      members: wordParts(text.changes, change),
      rows: "to",
      first: [balance, overdue, bucket, dpd, manager],
      compared: [bucket],
    };
  },
};
