/** The figures, as Markdown tables that also read well in a terminal. */
import { engines } from "./engines/index.js";
import type { Load, Measurement, Series } from "./measure.js";
import type { Dataset } from "./workloads/dataset.js";

export interface Run extends Measurement {
  load: Load | null;
}

interface Column {
  title: string;
  cells: string[];
}

/** daybook's series, or the peers'. */
export function seriesOf(runs: Run[], side: "ours" | "peers"): Series[] {
  return runs.filter((run) => engines[run.engine].isPeer === (side === "peers")).flatMap((run) => run.series);
}

function formatTable(columns: Column[]): string {
  const padded = columns.map(({ title, cells }, index) => {
    const width = Math.max(title.length, ...cells.map((cell) => cell.length));
    const pad = (text: string) => (index === 0 ? text.padEnd(width) : text.padStart(width));
    return [pad(title), index === 0 ? "-".repeat(width) : ":".padStart(width, "-"), ...cells.map(pad)];
  });
  const lines = (padded[0] ?? []).map((_, line) => padded.map((column) => column[line]));
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** Three significant digits, or all those before the point. */
function formatNumber(value: number): string {
  return value.toFixed(value >= 100 ? 0 : value >= 10 ? 1 : 2);
}

function columnWithMean(title: string, values: number[], unit = ""): Column {
  const mean = Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
  return { title, cells: [...values, mean].map((value) => formatNumber(value) + unit) };
}

function timesTable(dataset: Dataset, runs: Run[]): string {
  const peers = seriesOf(runs, "peers");
  const ours = seriesOf(runs, "ours");
  const bestPeer = (click: number) => Math.min(...peers.map((peer) => peer.timings[click]?.ms ?? NaN));
  const times = ({ name, timings }: Series) =>
    columnWithMean(
      `${name}, ms`,
      timings.map(({ ms }) => ms),
    );
  const ratios = ({ timings }: Series) =>
    columnWithMean(
      "ratio",
      timings.map(({ ms }, click) => bestPeer(click) / ms),
      "x",
    );
  return formatTable([
    { title: "click", cells: [...dataset.clicks.map((click) => click.name), "geometric mean"] },
    ...peers.map(times),
    ...ours.flatMap((series) => [times(series), ratios(series)]),
  ]);
}

function costsTable(dataset: Dataset, runs: Run[]): string {
  const costs: Record<string, (run: Run) => number | null> = {
    "bytes a row that queries read": (run) => run.queriedBytes / dataset.rows,
    "bytes a row stored in all": (run) => run.storedBytes / dataset.rows,
    "load, s": ({ load }) => load && load.seconds,
    "peak memory loading, MB": ({ load }) => load && load.peakMemory / 1e6,
    "peak memory answering, MB": (run) => run.peakMemory / 1e6,
  };
  const cells = (run: Run) =>
    Object.values(costs)
      .map((cost) => cost(run))
      .map((value) => (value === null ? "unknown" : formatNumber(value)));
  return formatTable([
    { title: "cost", cells: Object.keys(costs) },
    ...runs.map((run) => ({ title: run.engine, cells: cells(run) })),
  ]);
}

export function formatReport(title: string, machine: string, dataset: Dataset, runs: Run[]): string {
  const heading = [
    `${title}: ${dataset.rows.toLocaleString("en")} rows in ${String(dataset.files.length)} files`,
    machine,
    ...runs.map((run) => run.version),
  ];
  return [heading.join("\n"), timesTable(dataset, runs), costsTable(dataset, runs)].join("\n\n");
}
