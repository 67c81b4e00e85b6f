/** The loan reports' part of the report, with its own targets. */
import { CAREFUL_RATE, CARELESS_RATE, LEAST_ISSUED, type Flagged } from "../loans/planted.js";
import type { ReportsRun } from "../results.js";
import { formatMegabytes, formatNumber, formatTable, numberColumn } from "./format.js";
import { bound, verdict } from "./targets.js";

const TIMES_FASTER = 10;

type Report = ReportsRun["reports"][number];

/** A wrong answer has no speed. */
function ratioOf({ ms = NaN, duckdbMs = NaN, faults }: Report): number {
  return faults.length > 0 ? NaN : duckdbMs / ms;
}

function timesTable({ reports }: ReportsRun): string {
  const times = (engine: "ms" | "duckdbMs") => reports.map((report) => report[engine] ?? NaN);
  return formatTable([
    { title: "report", cells: reports.map(({ name }) => name) },
    numberColumn("DuckDB, ms", times("duckdbMs")),
    numberColumn("daybook, ms", times("ms")),
    numberColumn("ratio", reports.map(ratioOf), "x"),
  ]);
}

function agreement({ reports }: ReportsRun): string {
  const faults = reports.flatMap(({ name, faults }) => faults.map((fault) => `- ${name}, ${fault}`));
  return faults.length > 0
    ? ["Some reports differ or are missing:", "", ...faults].join("\n")
    : `All ${String(reports.length)} reports agree with DuckDB's.`;
}

function flagging(
  rate: string,
  goal: string,
  found: Flagged | undefined,
  meets: (share: number) => boolean,
): string {
  const what = `managers with ${String(LEAST_ISSUED)} or more ranked contracts and a drawn default rate ${rate} who are judged worse, ${goal}`;
  if (!found) return verdict(what, false, undefined);
  if (found.managers === 0) return verdict(`${what}: this run is too small to have any`, false, undefined);
  return verdict(
    what,
    meets(found.worse / found.managers),
    `${String(found.worse)} of ${String(found.managers)}`,
  );
}

export function formatLoans(run: ReportsRun): string {
  const { careless, careful } = run.planted ?? {};
  return [
    "## The loan reports",
    `- ${run.version}; ${run.began}; ${run.machine}\n- On ${run.rows.toLocaleString("en")} rows`,
    timesTable(run),
    agreement(run),
    `The recorded events take ${formatMegabytes(run.eventBytes)}: ${formatNumber(run.eventBytes / run.rows)} bytes for each row of the book.`,
    [
      ...run.reports.map((report) => bound(report.name, ratioOf(report), "at least", TIMES_FASTER, "x")),
      flagging(`above ${String(CARELESS_RATE)}`, "at least 8 in 10", careless, (share) => share >= 8 / 10),
      flagging(`below ${String(CAREFUL_RATE)}`, "at most 1 in 20", careful, (share) => share <= 1 / 20),
    ].join("\n"),
  ].join("\n\n");
}
