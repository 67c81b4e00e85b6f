import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { engines, type EngineName } from "./engines/index.js";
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
                     click while refreshes run; browser: its pivot in Chromium; or extract: one day out of
                     PostgreSQL and MariaDB, which runs only when named. Its defaults are --contracts 3000000
                     and --dir /var/tmp/daybook-bench
  --crowd-seconds N  How long they click. Default: 120
  --dir DIR          Where the data goes. Default: ~/.cache/daybook-bench
  --name NAME        Its folder there. Default: by size, such as p300k or e100m
  --keep             Do not delete a peer's store once it is timed
  --reuse            The same, and do not load again what is loaded
  --compare FOLDER   Show the growth since the run saved in that data folder
  --only-generate    Write the data, daybook.yaml and clicks.json, and stop
  --only-report      Print the report from the saved figures`;

export class UsageError extends Error {}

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
  onlyExtract: boolean;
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
    ...{ clicks: text, engines: text, dir: text, name: text, compare: text },
    ...{ only: text, "crowd-seconds": text },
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

function keyOf<Name extends string>(table: Record<Name, unknown>, kind: string, text: string): Name {
  const names = Object.keys(table) as Name[];
  const name = names.find((each) => each.toLowerCase() === text.toLowerCase());
  if (!name) throw new UsageError(`there is no ${kind} "${text}"; there are ${names.join(", ")}`);
  return name;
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
  const parts = { engines: 0, reports: 0, crowd: 0, browser: 0, extract: 0 };
  const only = flags.only && keyOf(parts, "part", flags.only);
  const recipe = readRecipe(flags, only === "extract" ? "3000000" : "300000");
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
  if (only === "extract" && (!hasUsers || isIdle))
    throw new UsageError("--only extract takes --contracts, --reuse, --dir and --name");
  const runs = (part: string) => hasUsers && !isIdle && (!only || only === part);
  const crowdSeconds = wholeNumber("crowd-seconds", flags["crowd-seconds"] ?? "120", 6, 600);
  // The database servers never run as root, so they could not reach root's home.
  const cache = only === "extract" ? "/var/tmp" : (process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"));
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
    onlyExtract: only === "extract",
    keep: flags.keep ?? flags.reuse ?? false,
    reuse: flags.reuse ?? false,
    compare: flags.compare && resolve(flags.compare),
    onlyGenerate: flags["only-generate"] ?? false,
  };
}
