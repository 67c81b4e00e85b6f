import { useQuery } from "@tanstack/react-query";
import { formatInstant } from "../format";
import { Icon } from "../ui/Icon";
import { ErrorNotice, Loading, Notice } from "../ui/Notice";
import { words } from "../words";
import { Sentence, StreamRows } from "./ReplicaRows";
import { replicasQuery } from "./replication";
import type { Replica } from "./replication";
import { State } from "./State";
import "./replicas.css";

const { replicas } = words;

function ReplicaSection({ replica }: { replica: Replica }) {
  const { name, state, from, to, told, next_reconciliation: next, warning, streams } = replica;
  const facts = [
    from && to && replicas.route(from, to),
    warning && told && replicas.lastRan(formatInstant(told)),
    next && replicas.next(formatInstant(next)),
  ];
  return (
    <section className="replica" aria-label={name}>
      <header className="page-heading">
        <h2>{name}</h2>
        <State state={state} />
        <p className="hint">{facts.filter(Boolean).join(" · ")}</p>
      </header>
      {warning && (
        <p className="replica-warning">
          <Icon name="warning" />
          <Sentence complaint={warning} />
        </p>
      )}
      {state !== "dropped" && streams.length > 0 && (
        <table className="card records">
          <thead>
            <tr>
              {Object.entries(replicas.columns).map(([key, label]) => (
                <th key={key} scope="col" data-column={key}>
                  {label}
                </th>
              ))}
            </tr>
          </thead>
          {streams.map((stream) => (
            <StreamRows key={stream.stream} replica={name} stream={stream} />
          ))}
        </table>
      )}
    </section>
  );
}

/** Figures that could not be renewed are not shown, since they would pass for the present ones. */
export function Replicas() {
  const { data, error, refetch } = useQuery(replicasQuery);
  if (error) return <ErrorNotice error={error} onRetry={() => void refetch()} />;
  if (!data) return <Loading />;
  if (!data.length) return <Notice title={replicas.none} hint={replicas.noneHint} />;
  return data.map((replica) => <ReplicaSection key={replica.name} replica={replica} />);
}
