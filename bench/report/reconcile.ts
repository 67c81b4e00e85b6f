/** Reconciliation's report, with its own targets. */
import { ROUNDS, SLOW_BITS_A_SECOND } from "../reconcile.js";
import type { ReconcileRun } from "../results.js";
import { greatest, least, median } from "../statistics.js";
import { formatMegabytes, formatTable, numberColumn } from "./format.js";
import { bound } from "./targets.js";

export function formatReconcile({
  began,
  machine,
  version,
  rows,
  direct,
  slow,
  peakMemory,
}: ReconcileRun): string {
  const times = [direct.peer, direct.daybook];
  const link = `${String(SLOW_BITS_A_SECOND / 1e6)} Mbit/s`;
  return [
    "## Reconciliation",
    `- ${began}; ${machine}\n- ${version}; ${String(ROUNDS)} rounds. Every run found exactly the ten faults`,
    formatTable([
      { title: `${rows.toLocaleString("en")} rows`, cells: ["dump and diff", "daybook"] },
      numberColumn("median, s", times.map(median)),
      numberColumn("least", times.map(least)),
      numberColumn("most", times.map(greatest)),
      numberColumn(`at ${link}, s`, [slow.peer.seconds, slow.daybook.seconds]),
      numberColumn("moved, MB", [slow.peer.bytes / 1e6, slow.daybook.bytes / 1e6]),
    ]),
    `daybook's peak memory was ${formatMegabytes(peakMemory)}. The targets are set for 3,000,000 contracts a day.`,
    [
      bound("against dump and diff", median(direct.peer) / median(direct.daybook), "at least", 1, "x"),
      bound(`the same at ${link}`, slow.peer.seconds / slow.daybook.seconds, "at least", 5, "x"),
      bound("the share of the dumps' bytes", (100 * slow.daybook.bytes) / slow.peer.bytes, "at most", 1, "%"),
    ].join("\n"),
  ].join("\n\n");
}
