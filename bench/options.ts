import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { engines, type EngineName } from "./engines/index.js";
import { STAGES, type Stage } from "./replicate/index.js";
import type { Recipe } from "./workloads/dataset.js";
import { workloads } from "./workloads/index.js";

export const USAGE = `Usage: ./dev bench [OPTION...]

  --workload NAME    portfolio or events. Default: portfolio
  --contracts N      The portfolio's contracts a day, from 10000 to 10000000. Default: 300000
  --rows N           The number of events, from 1000000 to 1000000000. Default: 100000000
  --random N         The number of random queries. Default: 20
  --seed N           Their seed. Default: 1
  --clicks A,B       Time only these clicks or random queries
  --engines A,B      Some of daybook, duckdb and clickhouse. The others' saved figures fill the report
  --only PART        engines; reports: the portfolio's loan reports, beside DuckDB; crowd: its 200 users, who
                     click while refreshes run; browser: its pivot in Chromium.
                     history runs only when named: archiving, restoring, and queries on the history store.
                     files too: 'init' on two folders, and the load of a day of CSV.
                     These run only when named, with the defaults --contracts 3000000 and
                     --dir /var/tmp/daybook-bench:
                       extract: one day out of PostgreSQL and MariaDB
                       replicate: from one PostgreSQL to another
                       reconcile: the same day in two PostgreSQL servers, with ten faults
  --stages A,B       Some of replicate's copy, backlog, lag and memory
  --crowd-seconds N  How long they click. Default: 120
  --dir DIR          Where the data goes. Default: ~/.cache/daybook-bench
  --name NAME        Its folder there. Default: by size, such as p300k or e100m
  --keep             Do not delete a peer's store once it is timed
  --reuse            The same, and do not load again what is loaded
  --against PROGRAM  With --only files: time the load by this other daybook as well
  --compare FOLDER   Show the growth since the run saved in that data folder
  --only-generate    Write the data, daybook.yaml and clicks.json, and stop
  --only-report      Print the report from the saved figures`;

export class UsageError extends Error {}

/** The parts that run on database servers, and need no cube. */
const DATABASE_PARTS = ["extract", "replicate", "reconcile"] as const;

export interface Options {
  help: boolean;
  recipe: Recipe;
  folder: string;
  clicks: string[] | undefined;
  /** Those to load and, unless only another part runs, to time. */
  engines: EngineName[];
  timesReports: boolean;
  onlyReports: boolean;
  /** Undefined if the crowd does not run. */
  crowdSeconds: number | undefined;
  onlyCrowd: boolean;
  browses: boolean;
  onlyBrowser: boolean;
  onlyHistory: boolean;
  onlyFiles: boolean;
  /** Another daybook. */
  against: string | undefined;
  databasePart: (typeof DATABASE_PARTS)[number] | undefined;
  stages: readonly Stage[];
  keep: boolean;
  reuse: boolean;
  compare: string | undefined;
  onlyGenerate: boolean;
}

function readFlags(args: string[]) {
  const text = { type: "string" } as const;
  const flag = { type: "boolean" } as const;
  const options = {
    ...{ workload: text, contracts: text, rows: text, random: text, seed: text },
    ...{ clicks: text, engines: text, dir: text, name: text, compare: text, against: text },
    ...{ only: text, stages: text, "crowd-seconds": text },
    ...{ help: flag, keep: flag, reuse: flag, "only-generate": flag, "only-report": flag },
  };
  try {
    return parseArgs({ args, options }).values;
  } catch (error) {
    throw new UsageError((error as Error).message);
  }
}

function wholeNumber(flag: string, text: string, least: number, most: number): number {
  const value = Number(text);
  if (text === "" || !Number.isInteger(value) || value < least || value > most)
    throw new UsageError(`--${flag} takes a whole number from ${String(least)} to ${String(most)}`);
  return value;
}

function oneOf<Name extends string>(names: readonly Name[], kind: string, text: string): Name {
  const name = names.find((each) => each.toLowerCase() === text.toLowerCase());
  if (!name) throw new UsageError(`there is no ${kind} "${text}"; there are ${names.join(", ")}`);
  return name;
}

function keyOf<Name extends string>(table: Record<Name, unknown>, kind: string, text: string): Name {
  return oneOf(Object.keys(table) as Name[], kind, text);
}

function readRecipe(flags: ReturnType<typeof readFlags>, usualContracts: string): Recipe {
  const workload = keyOf(workloads, "workload", flags.workload ?? "portfolio");
  const isPortfolio = workload === "portfolio";
  if ((isPortfolio ? flags.rows : flags.contracts) !== undefined)
    throw new UsageError("--contracts sizes the portfolio, and --rows goes with --workload events");
  return {
    workload,
    size: isPortfolio
      ? wholeNumber("contracts", flags.contracts ?? usualContracts, 1e4, 1e7)
      : wholeNumber("rows", flags.rows ?? "100000000", 1e6, 1e9),
    random: wholeNumber("random", flags.random ?? "20", 0, 1000),
    seed: wholeNumber("seed", flags.seed ?? "1", 0, 1e9),
  };
}

export function parseOptions(args: string[]): Options {
  const flags = readFlags(args);
  const parts = ["engines", "reports", "crowd", "browser", "history", "files", ...DATABASE_PARTS] as const;
  const only = flags.only && oneOf(parts, "part", flags.only);
  const databasePart = DATABASE_PARTS.find((part) => part === only);
  if (flags.stages !== undefined && only !== "replicate")
    throw new UsageError("--stages goes with --only replicate");
  const recipe = readRecipe(flags, databasePart ? "3000000" : "300000");
  const named = flags.engines?.split(",").map((name) => keyOf(engines, "engine", name));
  // daybook comes first, whatever the order given, since the reports need it loaded when DuckDB is.
  const chosen = (Object.keys(engines) as EngineName[]).filter((name) => named?.includes(name) ?? true);
  const hasUsers =
    recipe.workload === "portfolio" && chosen.includes("daybook") && flags.clicks === undefined;
  const isUsersOnly = only === "crowd" || only === "browser";
  if (isUsersOnly && !hasUsers)
    throw new UsageError(`the ${only} needs daybook and all the portfolio's clicks`);
  const hasReports = hasUsers && chosen.includes("DuckDB");
  if (only === "reports" && !hasReports)
    throw new UsageError("the reports need the portfolio, daybook and DuckDB, and take no --clicks");
  const isIdle = flags["only-generate"] || flags["only-report"];
  if (databasePart && (!hasUsers || isIdle))
    throw new UsageError(`--only ${databasePart} takes --contracts, --reuse, --dir and --name`);
  if ((only === "history" || only === "files") && (!hasUsers || isIdle))
    throw new UsageError(`--only ${only} takes --contracts, --dir and --name`);
  const runs = (part: string) => hasUsers && !isIdle && (!only || only === part);
  const crowdSeconds = wholeNumber("crowd-seconds", flags["crowd-seconds"] ?? "120", 6, 600);
  // The database servers never run as root, so they could not reach root's home.
  const cache = databasePart ? "/var/tmp" : (process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"));
  const dir = flags.dir ?? join(cache, "daybook-bench");
  return {
    help: flags.help ?? false,
    recipe,
    folder: resolve(dir, flags.name ?? workloads[recipe.workload].folderName(recipe.size)),
    clicks: flags.clicks?.split(","),
    engines: isIdle ? [] : isUsersOnly ? ["daybook"] : only === "reports" ? ["daybook", "DuckDB"] : chosen,
    timesReports: hasReports && runs("reports"),
    onlyReports: only === "reports" && !isIdle,
    crowdSeconds: runs("crowd") ? crowdSeconds : undefined,
    onlyCrowd: only === "crowd" && !isIdle,
    browses: runs("browser"),
    onlyBrowser: only === "browser" && !isIdle,
    onlyHistory: only === "history",
    onlyFiles: only === "files",
    against: flags.against && resolve(flags.against),
    databasePart,
    stages: flags.stages?.split(",").map((name) => oneOf(STAGES, "stage", name)) ?? STAGES,
    keep: flags.keep ?? flags.reuse ?? false,
    reuse: flags.reuse ?? false,
    compare: flags.compare && resolve(flags.compare),
    onlyGenerate: flags["only-generate"] ?? false,
  };
}
