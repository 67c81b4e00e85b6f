import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { formatInstant } from "../format";
import { ChangeDialog, Fault } from "../ui/ChangeDialog";
import { words } from "../words";
import { Facts } from "./Facts";
import { askOfTable, replicasQuery } from "./replication";
import type { Complaint, ReplicaTable, Stream, TableAction } from "./replication";
import { State } from "./State";

const { replicas } = words;
const FAILING = ["retrying", "failed", "stopped"];

/** The server puts commands between backticks. */
export function Sentence({ complaint: { message, hint } }: { complaint: Complaint }) {
  const parts = (hint ? `${message}; ${hint}` : message).split("`");
  return <span>{parts.map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</span>;
}

function ErrorRow({ part: { state, error } }: { part: Stream | ReplicaTable }) {
  if (!error) return null;
  const lasts = FAILING.includes(state);
  return (
    <tr className="replica-error">
      <td colSpan={Object.keys(replicas.columns).length} className={lasts ? "wide fault" : "wide hint"}>
        {lasts ? (
          <Sentence complaint={error} />
        ) : (
          `${replicas.lastError(error.time ? formatInstant(error.time) : undefined)} ${error.message}`
        )}
      </td>
    </tr>
  );
}

function Pace({ part: { lag, rate } }: { part: Stream | ReplicaTable }) {
  return (
    <>
      <td className="number">{lag !== null && replicas.lag(lag)}</td>
      <td className="number">{rate !== null && replicas.rate(rate)}</td>
    </>
  );
}

function Actions({ replica, table: { table, state, asked } }: { replica: string; table: ReplicaTable }) {
  const client = useQueryClient();
  const [isCopying, setCopying] = useState(false);
  const ask = async (action: TableAction) => {
    await askOfTable(replica, table, action);
    await client.invalidateQueries(replicasQuery);
  };
  const { mutate, error } = useMutation({ mutationFn: ask });
  const isHeld = asked ? asked === "pause" : state === "paused" || state === "stopped";
  const label = replicas.actions[isHeld ? (state === "stopped" ? "retry" : "resume") : "pause"];
  const link = (text: string, run: () => void) => (
    <button type="button" className="link" aria-label={replicas.actionOn(text, table)} onClick={run}>
      {text}
    </button>
  );
  return (
    <td className="row-actions">
      <div>
        {link(label, () => mutate(isHeld ? "resume" : "pause"))}
        {link(replicas.actions.copy, () => setCopying(true))}
      </div>
      <Fault error={error} />
      {isCopying && (
        <ChangeDialog
          title={replicas.copyTitle(table)}
          submit={replicas.copy}
          change={() => ask("copy")}
          onClose={() => setCopying(false)}
        >
          <p>{replicas.copyHint}</p>
        </ChangeDialog>
      )}
    </td>
  );
}

function TableRows({ replica, table }: { replica: string; table: ReplicaTable }) {
  const { target, state, asked, copied, expected, reconciled } = table;
  return (
    <>
      <tr>
        <th scope="row">
          <bdi>{table.table}</bdi>{" "}
          {target && target !== table.table && <small>{replicas.target(target)}</small>}
        </th>
        <td>
          <State state={state} />{" "}
          {state === "copying" && <small>{replicas.copied(copied ?? 0, expected)} </small>}
          {asked && <small>{replicas.asked[asked]}</small>}
        </td>
        <Pace part={table} />
        <td className="wide">
          {reconciled ? (
            <>
              <State state={reconciled.outcome} /> {reconciled.error ?? reconciled.summary}{" "}
              <small>{formatInstant(reconciled.time)}</small>
            </>
          ) : (
            <span className="hint">{replicas.never}</span>
          )}
        </td>
        <Actions replica={replica} table={table} />
      </tr>
      <ErrorRow part={table} />
    </>
  );
}

export function StreamRows({ replica, stream }: { replica: string; stream: Stream }) {
  const amounts = (["backlog", "retained"] as const).flatMap((key) => {
    const amount = stream[key];
    return amount === null ? [] : [[replicas[key], replicas.amount(amount, stream.unit)]];
  });
  return (
    <tbody>
      <tr className="replica-stream">
        <th scope="rowgroup">{replicas.stream(stream.stream)}</th>
        <td>
          <State state={stream.state} />
        </td>
        <Pace part={stream} />
        <td colSpan={2}>
          <Facts facts={amounts} />
        </td>
      </tr>
      <ErrorRow part={stream} />
      {stream.tables.map((table) => (
        <TableRows key={table.table} replica={replica} table={table} />
      ))}
    </tbody>
  );
}
