/** What daybook sets out to reach, one line each: met, missed or not measured, with its figure. */
import { AS_SHIPPED, SCANNING } from "../engines/daybook.js";
import { FEW_DATES, MANY_DATES } from "../load.js";
import type { Run } from "../results.js";
import { geometricMean, greatest, least } from "../statistics.js";
import type { Click } from "../workloads/workload.js";
import {
  fixedClicks,
  msOf,
  overFloor,
  randomClicks,
  ratios,
  runOf,
  seriesNamed,
  seriesOf,
  type Figures,
} from "./figures.js";
import { formatNumber } from "./format.js";

/** Costs may grow "about" as the rows do: up to a tenth faster. */
const GROWTH_ALLOWANCE = 1.1;

export function verdict(what: string, isMet: boolean, figure: string | undefined): string {
  return figure === undefined
    ? `- not measured: ${what}`
    : `- ${isMet ? "met" : "MISSED"}: ${what}: ${figure}`;
}

export function bound(
  what: string,
  value: number,
  side: "at least" | "at most",
  limit: number,
  unit: string,
  note = "",
): string {
  const isMet = side === "at least" ? value >= limit : value <= limit;
  const figure = Number.isFinite(value) ? formatNumber(value, unit) + note : undefined;
  return verdict(`${what}, ${side} ${String(Number(limit.toFixed(1)))}${unit}`, isMet, figure);
}

function culprit(clicks: Click[], values: number[], value: number): string {
  return ` (${clicks[values.indexOf(value)]?.name ?? ""})`;
}

function worstRatio(what: string, clicks: Click[], values: number[], limit: number): string {
  return bound(what, least(values), "at least", limit, "x", culprit(clicks, values, least(values)));
}

function headline(figures: Figures, mode: string, mean: number, worst: number): string[] {
  const clicks = fixedClicks(figures);
  const values = ratios(seriesNamed(runOf(figures, "daybook"), mode), seriesOf(figures, "peers"), clicks);
  return [
    bound(`clicks ${mode}, geometric mean`, geometricMean(values), "at least", mean, "x"),
    worstRatio(`clicks ${mode}, the worst`, clicks, values, worst),
  ];
}

/** For queries that nothing was shaped around. */
function generality(figures: Figures, title: string, clicks: Click[]): string[] {
  const ours = seriesNamed(runOf(figures, "daybook"), AS_SHIPPED);
  const mean = geometricMean(ratios(ours, seriesOf(figures, "peers"), clicks));
  const overDuckdb = ratios(ours, runOf(figures, "DuckDB")?.series ?? [], clicks);
  return [
    bound(`${title} as shipped, geometric mean`, mean, "at least", 5, "x"),
    worstRatio(`${title} as shipped, the worst against DuckDB`, clicks, overDuckdb, 1),
  ];
}

function footprint(ours: Run, duckdb: Run | undefined): string[] {
  return [
    bound("the cube's size", ours.queriedBytes / ours.rows, "at most", 14, " bytes a row"),
    bound(
      "the cube's size over DuckDB's",
      ours.queriedBytes / (duckdb?.queriedBytes ?? NaN),
      "at most",
      0.5,
      "x",
    ),
    bound("the server's own memory", ours.peakMemory / 1e6, "at most", 1000, " MB"),
    bound("from the server's start to its first answer", ours.startSeconds ?? NaN, "at most", 1, " s"),
  ];
}

function loading(ours: Run, duckdb: Run | undefined): string[] {
  const day = (run: Run | undefined, dates: number) => run?.load?.daySeconds[dates] ?? NaN;
  const overDuckdb = greatest([FEW_DATES, MANY_DATES].map((dates) => day(ours, dates) / day(duckdb, dates)));
  const { ownFiles = [], otherFiles = [] } = ours.correction ?? {};
  return [
    bound(
      `adding a day to ${String(MANY_DATES)} dates over adding it to ${String(FEW_DATES)}`,
      day(ours, MANY_DATES) / day(ours, FEW_DATES),
      "at most",
      1.3,
      "x",
    ),
    bound("adding a day over DuckDB's insert, the worse of the two", overDuckdb, "at most", 3, "x"),
    bound("the load's memory", (ours.load?.peakMemory ?? NaN) / 1e6, "at most", 4000, " MB"),
    verdict(
      "correcting an old date rebuilds that date alone",
      ownFiles.length > 0 && otherFiles.length === 0,
      ours.correction
        ? `it wrote ${String(ownFiles.length)} of its own cube files and ${otherFiles.join(", ") || "no other"}`
        : undefined,
    ),
  ];
}

function growth(figures: Figures, ours: Run): string[] {
  const { earlier } = figures;
  if (!earlier || earlier.rows >= ours.rows)
    return [verdict("time and memory grow about as the rows do (--compare a smaller run)", false, undefined)];
  const grown = (figure: (run: Run) => number | undefined) =>
    (figure(ours) ?? NaN) / (figure(earlier) ?? NaN);
  const rows = grown((run) => run.rows);
  const within = (what: string, value: number, note = "") =>
    bound(
      `growth of ${what} for ${formatNumber(rows, "x")} the rows`,
      value,
      "at most",
      rows * GROWTH_ALLOWANCE,
      "x",
      note,
    );
  const clicks = fixedClicks(figures);
  const scans = clicks.map(({ name }) => grown((run) => msOf(seriesNamed(run, SCANNING), name)));
  return [
    within(
      "the load's time",
      grown((run) => run.load?.seconds),
    ),
    within(
      "the load's memory",
      grown((run) => run.load?.peakMemory),
    ),
    within(
      "the server's memory",
      grown((run) => run.peakMemory),
    ),
    within("the scans' geometric mean", geometricMean(scans)),
    within("the worst scan", greatest(scans), culprit(clicks, scans, greatest(scans))),
  ];
}

export function listTargets(figures: Figures, ours: Run): string[] {
  const random = generality(figures, "random queries", randomClicks(figures));
  if (figures.dataset.workload === "events")
    return [...generality(figures, "clicks", fixedClicks(figures)), ...random];
  const duckdb = runOf(figures, "DuckDB");
  return [
    ...headline(figures, AS_SHIPPED, 40, 5),
    ...headline(figures, SCANNING, 10, 2),
    bound("the scan of trend over the bandwidth floor", overFloor(ours, "trend"), "at most", 2, "x"),
    ...random,
    ...footprint(ours, duckdb),
    ...loading(ours, duckdb),
    ...growth(figures, ours),
  ];
}
