import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";

export const USAGE = `Usage: ./dev bench [OPTION...]

  --contracts N   Contracts a day, from 10000 to 10000000. Default: 300000
  --dir DIR       Where the data goes. Default: ~/.cache/daybook-bench
  --name NAME     Its folder there. Default: by size, such as p300k
  --reuse         Keep what the engines have already loaded
  --clicks A,B    Time only these clicks`;

export class UsageError extends Error {}

export interface Options {
  help: boolean;
  contracts: number;
  dir: string;
  name: string | undefined;
  reuse: boolean;
  clicks: string[] | undefined;
}

function readFlags(args: string[]) {
  const text = { type: "string" } as const;
  const flag = { type: "boolean" } as const;
  const options = { help: flag, contracts: text, dir: text, name: text, reuse: flag, clicks: text };
  try {
    return parseArgs({ args, options }).values;
  } catch (error) {
    throw new UsageError((error as Error).message);
  }
}

export function parseOptions(args: string[]): Options {
  const flags = readFlags(args);
  const contracts = Number(flags.contracts ?? 300_000);
  if (!Number.isInteger(contracts) || contracts < 10_000 || contracts > 10_000_000)
    throw new UsageError("--contracts takes a whole number from 10000 to 10000000");
  const cache = process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache");
  return {
    help: flags.help ?? false,
    contracts,
    dir: resolve(flags.dir ?? join(cache, "daybook-bench")),
    name: flags.name,
    reuse: flags.reuse ?? false,
    clicks: flags.clicks?.split(","),
  };
}
