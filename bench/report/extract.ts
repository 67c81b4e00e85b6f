/** Extraction's report, with its own targets. */
import { JOBS } from "../extract/contenders.js";
import { MANY_CONNECTIONS, ROUNDS, SLOW_BYTES_A_SECOND, SLOW_ROUNDS } from "../extract/index.js";
import type { SourceFigures } from "../extract/index.js";
import type { Timing } from "../extract/race.js";
import type { ExtractRun } from "../results.js";
import { greatest, least, median } from "../statistics.js";
import { figureColumn, formatTable } from "./format.js";
import { bound } from "./targets.js";

const OVER_PEER = 1.5;
const OVER_ONE_CONNECTION = 6;

const secondsOf = (timing: Timing | undefined) => median(timing?.seconds ?? []);

function dayTable({ version, rows, day }: SourceFigures): string {
  return formatTable([
    { title: `${version}, ${rows.toLocaleString("en")} rows`, cells: day.map(({ name }) => name) },
    figureColumn("median, s", day, secondsOf),
    figureColumn("least", day, ({ seconds }) => least(seconds)),
    figureColumn("most", day, ({ seconds }) => greatest(seconds)),
    figureColumn("peak memory, MB", day, ({ peakMemory }) => peakMemory / 1e6),
    figureColumn("output, MB", day, ({ bytes }) => bytes / 1e6),
  ]);
}

function slowLines({ postgres, mariadb }: ExtractRun) {
  return [postgres, mariadb].flatMap(({ version, slow }) =>
    slow.map(({ keys, one, many }) => ({
      name: `${version}, ${keys} keys`,
      one: secondsOf(one),
      many: secondsOf(many),
    })),
  );
}

function slowTable(run: ExtractRun): string {
  const lines = slowLines(run);
  return formatTable([
    { title: `${run.postgres.slowRows.toLocaleString("en")} rows`, cells: lines.map(({ name }) => name) },
    figureColumn("1 connection, s", lines, ({ one }) => one),
    figureColumn(`${String(MANY_CONNECTIONS)} connections, s`, lines, ({ many }) => many),
    figureColumn("ratio", lines, ({ one, many }) => one / many, "x"),
  ]);
}

function targets(run: ExtractRun): string[] {
  const seconds = (wanted: string) => secondsOf(run.postgres.day.find(({ name }) => name === wanted));
  const against = (peer: string, ours: string) =>
    [ours, `${ours}, as a query`].map((name) =>
      bound(`${name}, against ${peer}`, seconds(peer) / seconds(name), "at least", OVER_PEER, "x"),
    );
  return [
    ...against("psql's \\copy", "daybook to CSV"),
    ...against("a JDBC loop", "daybook to Parquet"),
    ...slowLines(run).map(({ name, one, many }) =>
      bound(`${name}, against one connection`, one / many, "at least", OVER_ONE_CONNECTION, "x"),
    ),
  ];
}

export function formatExtract(run: ExtractRun): string {
  return [
    "## Extraction",
    `- ${run.began}; ${run.machine}\n- ${String(ROUNDS)} rounds. daybook and mydumper read over ${String(JOBS)} connections. Every output was right`,
    dayTable(run.postgres),
    dayTable(run.mariadb),
    `At ${String(SLOW_BYTES_A_SECOND / 1e6)} MB/s for each connection, in medians of ${String(SLOW_ROUNDS)} rounds:`,
    slowTable(run),
    "The targets are set for 3,000,000 contracts a day.",
    targets(run).join("\n"),
  ].join("\n\n");
}
