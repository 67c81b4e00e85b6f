/** Each of the workload's clicks by head office and by a regional user, in turns, on the idle server. */
import { AS_SHIPPED, mode, SCANNING } from "../engines/daybook.js";
import type { Mode } from "../engines/engine.js";
import { say } from "../progress.js";
import { median } from "../statistics.js";
import { portfolioClicks, USUAL_AIM } from "../workloads/portfolio/clicks.js";
import type { Click } from "../workloads/workload.js";
import type { Browser } from "./browser.js";
import type { Region } from "./plan.js";

const FEWEST_TURNS = 9;
const ENOUGH_MS = 700;

export interface Pair {
  click: string;
  mode: string;
  headOfficeMs: number;
  regionalMs: number;
}

interface Side {
  mode: Mode;
  click: Click;
}

/** The median of each side. Who goes first alternates, and the first turn is not counted. */
async function timeInTurns(sides: Side[]): Promise<number[]> {
  const timed = sides.map((side) => ({ ...side, times: [] as number[] }));
  const deadline = performance.now() + ENOUGH_MS;
  for (let turn = 0; turn <= FEWEST_TURNS || performance.now() < deadline; turn++) {
    for (const side of turn % 2 === 0 ? timed : [...timed].reverse()) {
      const started = performance.now();
      await side.mode.ask(side.click);
      if (turn > 0) side.times.push(performance.now() - started);
    }
  }
  return timed.map(({ times }) => median(times));
}

/** Both look at the regional user's region and at one of its borrowers. Each scrolls to their own middle. */
export async function timePairs(
  headOffice: Browser,
  regional: Browser,
  region: Region,
  contracts: number,
): Promise<Pair[]> {
  say(`Timing head office beside ${region.name}`);
  const aim = { ...USUAL_AIM, region: region.name, borrower: String(region.sample[0]?.borrower) };
  const wide = portfolioClicks({ ...aim, offset: Math.floor(contracts / 2) });
  const narrow = portfolioClicks({ ...aim, offset: Math.floor(region.contracts / 2) });
  const [first, second] = [await headOffice.connect(), await regional.connect()];
  const pairs: Pair[] = [];
  for (const name of [SCANNING, AS_SHIPPED] as const) {
    for (const [index, click] of wide.entries()) {
      const [headOfficeMs = NaN, regionalMs = NaN] = await timeInTurns([
        { mode: mode(name, first), click },
        { mode: mode(name, second), click: narrow[index] ?? click },
      ]);
      pairs.push({ click: click.name, mode: name, headOfficeMs, regionalMs });
    }
  }
  return pairs;
}
