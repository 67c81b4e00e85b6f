import { retryBatch } from "../api/jobs";
import type { Model } from "../api/types";
import { formatInstant, formatSpan } from "../format";
import { words } from "../words";
import { Facts } from "./Facts";
import { Log } from "./Log";
import type { LogColumn, LogFilter } from "./Log";
import { StartButton } from "./StartButton";
import { State, stateLabel } from "./State";

interface Batch {
  batch: number;
  time: string;
  cube: string;
  outcome: string;
  first: string | null;
  last: string | null;
  rows: number | null;
  seconds: number | null;
  detail: string;
  job: string;
  source_store: string | null;
  source_table: string | null;
  target_store: string | null;
  target_table: string | null;
  started: string | null;
  finished: string | null;
  granularity: string | null;
  operation: string | null;
  completed: boolean;
  error: string | null;
  retries: number;
}

const outcomes = [
  "loaded",
  "replaced",
  "removed",
  "rebuilt",
  "undone",
  "withdrawn",
  "closed",
  "reopened",
  "archived",
  "copied",
  "summarised",
  "restored",
  "purged",
  "held",
  "waiting",
  "failed",
  "cancelled",
  "interrupted",
];

const RUN_AGAIN = ["failed", "cancelled", "interrupted"];

function factsOf(batch: Batch): string[][] {
  const labels = words.admin.batch;
  const place = (...parts: (string | null)[]) => parts.filter(Boolean).join(" · ");
  return [
    [labels.source, place(batch.source_store, batch.source_table)],
    [labels.target, place(batch.target_store, batch.target_table)],
    [labels.granularity, batch.granularity],
    [labels.operation, batch.operation],
    [labels.started, batch.started && formatInstant(batch.started)],
    [labels.finished, batch.finished && formatInstant(batch.finished)],
    [labels.completed, words.admin.answers[batch.completed ? "true" : "false"]],
    [labels.retries, batch.retries.toLocaleString()],
    [labels.error, batch.error],
  ].filter((fact): fact is string[] => Boolean(fact[1]));
}

function Detail({ batch, outcome, detail, error }: Batch) {
  if (!RUN_AGAIN.includes(outcome)) return detail;
  return (
    <div className="run-again">
      <p>{error ?? detail}</p>
      <StartButton
        label={words.admin.again}
        name={words.admin.againOf(batch)}
        start={() => retryBatch(batch)}
      />
    </div>
  );
}

export function Batches({ model, chosen }: { model: Model; chosen: Record<string, string> }) {
  const labels = words.admin.columns;
  const cubes = model.cubes.map(({ name, label }): [string, string] => [name, label]);
  const filters: LogFilter[] = [
    ...(cubes.length > 1 ? [{ name: "cube", label: labels.cube, options: cubes }] : []),
    { name: "job", label: labels.job, options: Object.entries(words.admin.jobs) },
    {
      name: "outcome",
      label: labels.outcome,
      options: outcomes.map((outcome) => [outcome, stateLabel(outcome)]),
    },
    { name: "completed", label: words.admin.batch.completed, options: Object.entries(words.admin.answers) },
    { name: "date", label: words.admin.date, type: "date" },
    { name: "from", label: words.audit.from, type: "date" },
    { name: "to", label: words.audit.to, type: "date" },
    { name: "text", label: words.admin.search },
  ];
  const columns: LogColumn<Batch>[] = [
    { label: labels.batch, className: "number", cell: ({ batch }) => batch },
    { label: labels.time, cell: ({ time }) => formatInstant(time) },
    { label: labels.cube, cell: ({ cube }) => new Map(cubes).get(cube) ?? cube },
    { label: labels.job, cell: ({ job }) => words.admin.jobs[job] ?? job },
    { label: labels.outcome, cell: ({ outcome }) => <State state={outcome} /> },
    { label: labels.dates, cell: ({ first, last }) => first && last && formatSpan([first, last]) },
    { label: labels.rows, className: "number", cell: ({ rows }) => rows?.toLocaleString() },
    { label: labels.seconds, className: "number", cell: ({ seconds }) => seconds?.toLocaleString() },
    { label: labels.detail, className: "wide", cell: (batch) => <Detail {...batch} /> },
  ];
  return (
    <Log
      page="batches"
      filters={filters}
      chosen={chosen}
      columns={columns}
      idOf={({ batch }) => batch}
      details={(batch) => <Facts facts={factsOf(batch)} />}
    />
  );
}
