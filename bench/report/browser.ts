/** The web app's part of the report, with its own targets. */
import { ROUNDS, SCROLL_STOPS } from "../browser/index.js";
import type { Timing } from "../browser/stopwatch.js";
import type { BrowserRun } from "../results.js";
import { median } from "../statistics.js";
import { formatMegabytes, formatTable, numberColumn } from "./format.js";
import { bound } from "./targets.js";

const THREE_FRAMES_MS = 50;
/** "Does not grow" allows a tenth for noise. */
const ALLOWANCE = 1.1;

const added = ({ paintedMs, serverMs }: Timing) => paintedMs - serverMs;

function clicksTable({ clicks }: BrowserRun): string {
  const medians = (of: (timing: Timing) => number) => clicks.map(({ timings }) => median(timings.map(of)));
  return formatTable([
    { title: "click, ms", cells: clicks.map(({ name }) => name) },
    numberColumn(
      "server, first time",
      clicks.map(({ timings }) => timings[0]?.serverMs ?? NaN),
    ),
    numberColumn(
      "server",
      medians(({ serverMs }) => serverMs),
    ),
    numberColumn(
      "painted",
      medians(({ paintedMs }) => paintedMs),
    ),
    numberColumn("added", medians(added)),
  ]);
}

export function formatBrowser(run: BrowserRun): string {
  const { lines, before, after } = run.scroll;
  return [
    "## The browser",
    `- ${run.version}; ${run.began}; ${run.machine}\n- Medians of ${String(ROUNDS)} rounds, on ${run.rows.toLocaleString("en")} rows`,
    clicksTable(run),
    `After ${String(SCROLL_STOPS)} stops along ${lines.toLocaleString("en")} lines, the heap went from ${formatMegabytes(before.heapBytes)} to ${formatMegabytes(after.heapBytes)}, and the page's nodes from ${String(before.nodes)} to ${String(after.nodes)}.`,
    [
      bound(
        "What the app adds to the server's time, in the median",
        median(run.clicks.flatMap(({ timings }) => timings.map(added))),
        "at most",
        THREE_FRAMES_MS,
        " ms",
      ),
      bound(
        "The heap after the scroll, over that before it",
        after.heapBytes / before.heapBytes,
        "at most",
        ALLOWANCE,
        "x",
      ),
      bound(
        "The nodes after the scroll, over those before it",
        after.nodes / before.nodes,
        "at most",
        ALLOWANCE,
        "x",
      ),
    ].join("\n"),
  ].join("\n\n");
}
