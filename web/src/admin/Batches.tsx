import type { Model } from "../api/types";
import { formatInstant } from "../app/times";
import { formatSpan } from "../format";
import { words } from "../words";
import { Log } from "./Log";
import type { LogColumn, LogFilter } from "./Log";
import { State, stateLabel } from "./State";

interface Batch {
  batch: number;
  time: string;
  cube: string;
  outcome: string;
  first: string | null;
  last: string | null;
  rows: number | null;
  seconds: number;
  detail: string;
}

const outcomes = [
  "loaded",
  "replaced",
  "removed",
  "rebuilt",
  "undone",
  "closed",
  "reopened",
  "held",
  "waiting",
  "failed",
  "cancelled",
];

export function Batches({ model, chosen }: { model: Model; chosen: Record<string, string> }) {
  const labels = words.admin.columns;
  const cubes = model.cubes.map(({ name, label }): [string, string] => [name, label]);
  const filters: LogFilter[] = [
    ...(cubes.length > 1 ? [{ name: "cube", label: labels.cube, options: cubes }] : []),
    {
      name: "outcome",
      label: labels.outcome,
      options: outcomes.map((outcome) => [outcome, stateLabel(outcome)]),
    },
    { name: "date", label: words.admin.date, type: "date" },
    { name: "text", label: words.admin.search },
  ];
  const columns: LogColumn<Batch>[] = [
    { label: labels.batch, className: "number", cell: ({ batch }) => batch },
    { label: labels.time, cell: ({ time }) => formatInstant(time) },
    { label: labels.cube, cell: ({ cube }) => new Map(cubes).get(cube) ?? cube },
    { label: labels.outcome, cell: ({ outcome }) => <State state={outcome} /> },
    { label: labels.dates, cell: ({ first, last }) => first && last && formatSpan([first, last]) },
    { label: labels.rows, className: "number", cell: ({ rows }) => rows?.toLocaleString() },
    { label: labels.seconds, className: "number", cell: ({ seconds }) => seconds.toLocaleString() },
    { label: labels.detail, className: "wide", cell: ({ detail }) => detail },
  ];
  return (
    <Log page="batches" filters={filters} chosen={chosen} columns={columns} idOf={({ batch }) => batch} />
  );
}
