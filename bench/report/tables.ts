import { SCANNING } from "../engines/daybook.js";
import { FEW_DATES, MANY_DATES } from "../load.js";
import type { Series } from "../measure.js";
import type { Run } from "../results.js";
import { geometricMean, least } from "../statistics.js";
import type { Click } from "../workloads/workload.js";
import {
  fixedClicks,
  msOf,
  overFloor,
  ratios,
  runOf,
  scannedBytes,
  seriesNamed,
  seriesOf,
  type Figures,
} from "./figures.js";
import { formatTable, numberColumn } from "./format.js";

const COSTS: Record<string, (run: Run) => number | undefined> = {
  "bytes a row that queries read": (run) => run.queriedBytes / run.rows,
  "of those, the loan reports' events": ({ eventBytes = 0, rows }) =>
    eventBytes > 0 ? eventBytes / rows : NaN,
  "bytes a row stored in all": (run) => run.storedBytes / run.rows,
  "load, s": ({ load }) => load?.seconds,
  "peak memory loading, MB": ({ load }) => (load?.peakMemory ?? NaN) / 1e6,
  "peak memory answering, MB": (run) => run.peakMemory / 1e6,
  "start to first answer, s": (run) => run.startSeconds,
  [`adding a day to ${String(FEW_DATES)} dates, s`]: ({ load }) => load?.daySeconds[FEW_DATES],
  [`adding a day to ${String(MANY_DATES)} dates, s`]: ({ load }) => load?.daySeconds[MANY_DATES],
  "correcting an old date, s": (run) => run.correction?.seconds,
};

export function timesTable(figures: Figures, title: string, clicks: Click[]): string {
  const peers = seriesOf(figures, "peers");
  const names = clicks.map(({ name }) => name);
  const times = (series: Series) => {
    const values = names.map((name) => msOf(series, name));
    return numberColumn(`${series.name}, ms`, [...values, geometricMean(values)]);
  };
  const gains = (series: Series) => {
    const values = ratios(series, peers, clicks);
    return numberColumn("ratio", [...values, geometricMean(values), least(values)], "x");
  };
  const ours = runOf(figures, "daybook");
  const floors = [
    numberColumn(
      "scanned, MB",
      names.map((name) => scannedBytes(ours, name) / 1e6),
    ),
    numberColumn(
      "over floor",
      names.map((name) => overFloor(ours, name)),
      "x",
    ),
  ];
  return formatTable([
    { title, cells: [...names, "geometric mean", "worst"] },
    ...peers.map(times),
    ...seriesOf(figures, "ours").flatMap((series) => [times(series), gains(series)]),
    ...(ours ? floors : []),
  ]);
}

export function costsTable({ runs }: Figures): string {
  const costs = Object.entries(COSTS).filter(([, cost]) => runs.some((run) => Number.isFinite(cost(run))));
  return formatTable([
    { title: "cost", cells: costs.map(([name]) => name) },
    ...runs.map((run) =>
      numberColumn(
        run.engine,
        costs.map(([, cost]) => cost(run) ?? NaN),
      ),
    ),
  ]);
}

export function growthTable(figures: Figures, earlier: Run, now: Run): string {
  const scans = fixedClicks(figures).map(
    ({ name }) => [`scanning ${name}, ms`, (run: Run) => msOf(seriesNamed(run, SCANNING), name)] as const,
  );
  const lines = [
    ["rows, millions", (run: Run) => run.rows / 1e6] as const,
    ...Object.entries(COSTS),
    ...scans,
  ]
    .map(([name, figure]) => ({ name, before: figure(earlier) ?? NaN, after: figure(now) ?? NaN }))
    .filter(({ before, after }) => Number.isFinite(after / before));
  return formatTable([
    { title: "daybook", cells: lines.map(({ name }) => name) },
    numberColumn(
      "earlier",
      lines.map(({ before }) => before),
    ),
    numberColumn(
      "now",
      lines.map(({ after }) => after),
    ),
    numberColumn(
      "growth",
      lines.map(({ before, after }) => after / before),
      "x",
    ),
  ]);
}
