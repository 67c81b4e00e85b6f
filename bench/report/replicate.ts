/** Replication's report, with its own targets. */
import { UPDATES_EACH, type Lag } from "../replicate/changes.js";
import { ROUNDS, type Rivalry } from "../replicate/copy.js";
import type { ReplicateRun } from "../results.js";
import { greatest, least, median } from "../statistics.js";
import { formatNumber, formatTable, numberColumn } from "./format.js";
import { bound } from "./targets.js";

const MOST_MEGABYTES = 500;

const count = (value: number) => Math.round(value).toLocaleString("en");
const lead = (times: Rivalry | undefined) => median(times?.peer ?? []) / median(times?.daybook ?? []);

function rivalryTable(title: string, peerName: string, { daybook, peer }: Rivalry): string {
  return formatTable([
    { title, cells: [peerName, "daybook"] },
    numberColumn("median, s", [peer, daybook].map(median)),
    numberColumn("least", [peer, daybook].map(least)),
    numberColumn("most", [peer, daybook].map(greatest)),
  ]);
}

function describeLag(lag: Lag): string {
  const ms = (seconds: number) => formatNumber(seconds * 1000, " ms");
  return (
    `Half the peak rate is ${count(lag.wanted)} transactions a second, and the writer reached ${count(lag.reached)}. ` +
    `The lag was ${ms(lag.median)} at the median, ${ms(lag.p99)} at the 99th percentile, and ${ms(lag.most)} at most.`
  );
}

export function formatReplicate(run: ReplicateRun): string {
  const { copy, backlog, lag, memory } = run;
  const megabytes = (memory?.peakMemory ?? NaN) / 1e6;
  const sections = [
    "## Replication",
    `- ${run.began}; ${run.machine}\n- ${run.version}; ${String(ROUNDS)} rounds. Every target equalled the source`,
    copy && rivalryTable(`The copy of ${count(run.rows)} rows`, "pgcopydb", copy),
    backlog &&
      rivalryTable(
        `${count(UPDATES_EACH * backlog.transactions)} updates in ${count(backlog.transactions)} transactions`,
        "a subscription",
        backlog,
      ),
    lag && describeLag(lag),
    memory &&
      `One transaction of ${count(memory.rows)} rows took ${formatNumber(memory.seconds, " s")} and ${formatNumber(megabytes, " MB")}.`,
    "The targets are set for 3,000,000 contracts a day.",
    [
      bound("the copy, against pgcopydb", lead(copy), "at least", 1, "x"),
      bound("the backlog, against a subscription", lead(backlog), "at least", 1, "x"),
      bound("the memory for one large transaction", megabytes, "at most", MOST_MEGABYTES, " MB"),
    ].join("\n"),
  ];
  return sections.filter(Boolean).join("\n\n");
}
