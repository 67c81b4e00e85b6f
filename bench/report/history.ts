/** The history store's report, with its own targets. */
import type { Move } from "../history/homes.js";
import { ENGINE_ROUNDS, type Race } from "../history/month.js";
import { ROUNDS, type MonthCost, type Years } from "../history/years.js";
import type { HistoryRun } from "../results.js";
import { median } from "../statistics.js";
import { figureColumn, formatNumber, formatTable } from "./format.js";
import { bound } from "./targets.js";

const WAYS = ["cold", "warm", "command"] as const;
/** A time in the larger store counts as the same up to this factor, for noise. */
const SAME = 1.2;

const countColumn = (title: string, counts: number[]) => ({
  title,
  cells: counts.map((count) => count.toLocaleString("en")),
});

function monthTable(months: MonthCost[]): string {
  return formatTable([
    { title: "one month from a", cells: months.map(({ store }) => store) },
    countColumn(
      "years",
      months.map(({ years }) => years),
    ),
    figureColumn("stored, MB", months, ({ storedBytes }) => storedBytes / 1e6),
    countColumn(
      "files read",
      months.map(({ read }) => read.files),
    ),
    figureColumn("read, MB", months, ({ read }) => read.bytes / 1e6),
    ...WAYS.map((way) => figureColumn(`${way}, ms`, months, ({ ms }) => median(ms[way]))),
  ]);
}

function monthTargets(months: MonthCost[]): string {
  const lines = ["folder", "bucket"].flatMap((name) => {
    const [short, long] = months.filter(({ store }) => store === name);
    if (!short || !long) return [];
    return WAYS.map((way) => {
      const growth = median(long.ms[way]) / median(short.ms[way]);
      return bound(`${long.years} years against one, ${name}, ${way}`, growth, "at most", SAME, "x");
    });
  });
  return lines.join("\n");
}

function describeTrend({ days, summaries, both }: Years["trend"]): string {
  const ms = (value: number) => formatNumber(value, " ms");
  return `A trend by month over all the years took ${ms(days)} before archiving, ${ms(summaries)} from the summaries, and ${ms(both)} from the folder.`;
}

function movesTable(moves: Move[]): string {
  return formatTable([
    { title: "job", cells: moves.map(({ what }) => what) },
    countColumn(
      "dates",
      moves.map(({ dates }) => dates),
    ),
    countColumn(
      "rows",
      moves.map(({ rows }) => rows),
    ),
    figureColumn("MB", moves, ({ bytes }) => bytes / 1e6),
    figureColumn("s", moves, ({ seconds }) => seconds),
    figureColumn("1,000 rows a second", moves, ({ rows, seconds }) => rows / seconds / 1000),
  ]);
}

function racesTable(races: Race[]): string {
  return formatTable([
    { title: "question", cells: races.map(({ question }) => question) },
    countColumn(
      "rows",
      races.map(({ rows }) => rows),
    ),
    figureColumn("DuckDB, s", races, ({ seconds }) => seconds.duckdb ?? NaN),
    figureColumn("Trino, s", races, ({ seconds }) => seconds.trino ?? NaN),
    figureColumn("ratio", races, ({ seconds: { duckdb = NaN, trino = NaN } }) => trino / duckdb),
  ]);
}

/** The line through the smallest and the largest size. */
function describeGrowth(races: Race[], question: string, engine: keyof Race["seconds"]): string[] {
  const own = races.filter((race) => race.question === question);
  const [few, many] = [own[0], own.at(-1)];
  const [start, end] = [few?.seconds[engine], many?.seconds[engine]];
  if (!few || !many || start === undefined || end === undefined) return [];
  const perRow = (end - start) / (many.rows - few.rows);
  const fixed = formatNumber(start - perRow * few.rows, " s");
  return [
    `- ${question}, ${engine}: ${fixed}, and ${formatNumber(perRow * 1e8, " s")} for each 100 million rows`,
  ];
}

export function formatHistory({ began, machine, years, month }: HistoryRun): string {
  const questions = [...new Set(month.races.map(({ question }) => question))];
  const growth = questions.flatMap((question) =>
    (["duckdb", "trino"] as const).flatMap((engine) => describeGrowth(month.races, question, engine)),
  );
  return [
    "## The history store",
    `- ${began}; ${machine}\n- Every answer equalled the one before archiving, and no query read another month's file`,
    `Medians of ${ROUNDS} rounds:`,
    monthTable(years.months),
    monthTargets(years.months),
    describeTrend(years.trend),
    movesTable([...month.moves, ...years.moves]),
    `From the folder, as medians of ${ENGINE_ROUNDS} commands. Trino is timed once \`./dev trino\` has installed it:`,
    racesTable(month.races),
    growth.join("\n"),
  ].join("\n\n");
}
