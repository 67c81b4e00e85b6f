/** The crowd's part of the report, with its own targets. */
import type { Latency } from "../crowd/index.js";
import type { Pair } from "../crowd/pairs.js";
import { PERIOD_MS, USERS } from "../crowd/plan.js";
import { AS_SHIPPED, SCANNING } from "../engines/daybook.js";
import type { CrowdRun } from "../results.js";
import { greatest, median, percentile } from "../statistics.js";
import { formatMegabytes, formatNumber, formatTable, numberColumn } from "./format.js";
import { bound, verdict } from "./targets.js";

const TIMES_THE_YARDSTICK = 10;
/** "Flat" and "no slower" each allow a tenth for noise. A time may also be a little off, however short. */
const ALLOWANCE = 1.1;
const ALLOWANCE_MS = 0.05;
const FAULTS_SHOWN = 10;

function times(latencies: Latency[]): number[] {
  return latencies.map(({ ms }) => ms);
}

function misses({ latencies }: CrowdRun): Latency[] {
  return latencies.filter(({ isCached }) => !isCached);
}

function describe(run: CrowdRun): string {
  const { latencies, errors, refreshSeconds, yardstick } = run;
  const hits = formatNumber(100 * (1 - misses(run).length / latencies.length), "%");
  const table = yardstick.isWholeTable ? "the whole table" : "a table of that date alone";
  return [
    `- ${run.began}; ${run.machine}`,
    `- ${String(USERS)} users clicked every ${String(PERIOD_MS / 1000)} s for ${String(run.seconds)} s on ${run.rows.toLocaleString("en")} rows: ${String(latencies.length + errors.length)} clicks, ${hits} from the cache`,
    `- ${String(refreshSeconds.length)} refreshes each published a day meanwhile, in a median of ${formatNumber(median(refreshSeconds), " s")}`,
    `- DuckDB's \`day\` took ${formatNumber(yardstick.ms, " ms")} on the idle machine, on ${table}`,
  ].join("\n");
}

function latencyTable(run: CrowdRun): string {
  const missed = misses(run);
  const kinds = new Set(run.pairs.map(({ click }) => click));
  const lines: [string, Latency[]][] = [
    ...[...kinds].map((kind): [string, Latency[]] => [kind, missed.filter((each) => each.kind === kind)]),
    ["head office", missed.filter(({ isHeadOffice }) => isHeadOffice)],
    ["regional", missed.filter(({ isHeadOffice }) => !isHeadOffice)],
    ["all", missed],
  ];
  const column = (title: string, percent: number) =>
    numberColumn(
      title,
      lines.map(([, latencies]) => percentile(times(latencies), percent)),
    );
  return formatTable([
    { title: "missed the cache", cells: lines.map(([name]) => name) },
    { title: "clicks", cells: lines.map(([, latencies]) => String(latencies.length)) },
    ...[50, 95, 99].map((percent) => column(`p${String(percent)}, ms`, percent)),
    column("max, ms", 100),
  ]);
}

function pairsTable({ pairs, pairedRegion }: CrowdRun): string {
  const columns = [SCANNING, AS_SHIPPED].flatMap((name) => {
    const own = pairs.filter(({ mode }) => mode === name);
    return [
      numberColumn(
        `head office ${name}, ms`,
        own.map(({ headOfficeMs }) => headOfficeMs),
      ),
      numberColumn(
        `${pairedRegion}, ms`,
        own.map(({ regionalMs }) => regionalMs),
      ),
    ];
  });
  return formatTable([{ title: "idle", cells: [...new Set(pairs.map(({ click }) => click))] }, ...columns]);
}

function noneOf(what: string, faults: string[], among: string): string[] {
  return [
    verdict(what, faults.length === 0, `${String(faults.length)} ${among}`),
    ...faults.slice(0, FAULTS_SHOWN).map((fault) => `  - ${fault}`),
  ];
}

/** The first quarter is left out, since the cache and the threads' heaps fill then. */
function flatMemory({ memory }: CrowdRun): string {
  const quarter = (n: number) => median(memory.slice(((n - 1) * memory.length) / 4, (n * memory.length) / 4));
  const levels = [1, 2, 3, 4].map((n) => formatMegabytes(quarter(n))).join(", ");
  const note = ` (by quarter ${levels}; peak ${formatMegabytes(greatest(memory))})`;
  const what = "the server's memory in the last quarter over the second";
  return bound(what, quarter(4) / quarter(2), "at most", ALLOWANCE, "x", note);
}

function noSlower(pairs: Pair[], name: string): string {
  const own = pairs.filter(({ mode }) => mode === name);
  const ratio = ({ regionalMs, headOfficeMs }: Pair) => regionalMs / headOfficeMs;
  const slower = own.filter((pair) => pair.regionalMs > pair.headOfficeMs * ALLOWANCE + ALLOWANCE_MS);
  const shown = slower.length > 0 ? slower : own.sort((a, b) => ratio(b) - ratio(a)).slice(0, 1);
  return verdict(
    `regional clicks ${name} no slower than head office's, within a tenth and ${String(ALLOWANCE_MS)} ms`,
    slower.length === 0,
    `at worst ${shown.map((pair) => `${formatNumber(ratio(pair), "x")} (${pair.click})`).join(", ")}`,
  );
}

function listTargets(run: CrowdRun): string[] {
  const checked = `of ${String(run.checkedByAdmin)} checked against an administrator's (${String(run.empty)} had no rows) and ${String(run.checkedByDuckdb)} against DuckDB's`;
  const slowness = percentile(times(misses(run)), 95) / run.yardstick.ms;
  return [
    ...noneOf("no errors", run.errors, `in ${String(run.latencies.length + run.errors.length)} clicks`),
    ...noneOf("no wrong answers", run.wrong, checked),
    flatMemory(run),
    bound(
      "p95 of the clicks that missed the cache over DuckDB's `day`",
      slowness,
      "at most",
      TIMES_THE_YARDSTICK,
      "x",
    ),
    ...[SCANNING, AS_SHIPPED].map((name) => noSlower(run.pairs, name)),
  ];
}

export function formatCrowd(run: CrowdRun): string {
  return [
    "## The crowd",
    describe(run),
    latencyTable(run),
    pairsTable(run),
    listTargets(run).join("\n"),
  ].join("\n\n");
}
