/** `daybook extract` beside the databases' usual tools, and over connections of limited speed. */
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { TcpProxy } from "../../tests/support/databases/proxy.js";
import { daybook, daybookOnTheDay, jdbc, mydumper, psql } from "./contenders.js";
import { race, type Timing } from "./race.js";
import { withSource, type Source } from "./sources.js";
import type { Server } from "./tables.js";

export const ROUNDS = 5;
export const SLOW_ROUNDS = 3;
export const SLOW_BYTES_A_SECOND = 4e6;
export const MANY_CONNECTIONS = 8;

export interface SourceFigures {
  version: string;
  rows: number;
  day: Timing[];
  slowRows: number;
  slow: { keys: string; one: Timing; many: Timing }[];
}

export type Extracting = Record<Server, SourceFigures>;

async function raceSlowly(source: Source, out: string): Promise<SourceFigures["slow"]> {
  const proxy = await TcpProxy.start(source.database.port);
  proxy.rate = SLOW_BYTES_A_SECOND;
  const { url } = source.database.reachedBy({ port: proxy.port });
  const results: SourceFigures["slow"] = [];
  try {
    for (const keys of ["even", "skewed"] as const) {
      const contenders = [1, MANY_CONNECTIONS].map((jobs) =>
        daybook(`${keys} keys, --jobs ${String(jobs)}`, url, { table: `${keys}_keys`, jobs }),
      );
      const [one, many] = await race(contenders, source, out, { warmUps: 0, rounds: SLOW_ROUNDS });
      if (one && many) results.push({ keys, one, many });
    }
  } finally {
    await proxy.stop();
  }
  return results;
}

async function timeSource(source: Source, folder: string): Promise<SourceFigures> {
  const out = join(folder, "out");
  const peers =
    source.server === "postgres" ? [psql(source), jdbc(source, join(folder, "classes"))] : [mydumper(source)];
  return {
    version: source.version,
    rows: source.expected.book.rows,
    day: await race([...peers, ...daybookOnTheDay(source)], source, out, { warmUps: 1, rounds: ROUNDS }),
    slowRows: source.expected.even_keys.rows,
    slow: await raceSlowly(source, out),
  };
}

/** One server runs at a time. */
export async function timeExtracts(
  dataFolder: string,
  contracts: number,
  reuse: boolean,
): Promise<Extracting> {
  const folder = join(dataFolder, "extract");
  mkdirSync(folder, { recursive: true });
  const time = (server: Server) =>
    withSource(server, { folder, contracts, reuse }, (source) => timeSource(source, folder));
  return { postgres: await time("postgres"), mariadb: await time("mariadb") };
}
