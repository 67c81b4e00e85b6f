/** The figures that the tables and the targets share. One that was not taken is NaN. */
import { SCANNING } from "../engines/daybook.js";
import { engines, type EngineName } from "../engines/index.js";
import type { Series } from "../measure.js";
import type { BrowserRun, CrowdRun, ReportsRun, Run } from "../results.js";
import { least } from "../statistics.js";
import type { Dataset } from "../workloads/dataset.js";
import type { Click } from "../workloads/workload.js";

export interface Figures {
  dataset: Dataset;
  runs: Run[];
  /** daybook's run at another size. */
  earlier: Run | undefined;
  reports: ReportsRun | undefined;
  crowd: CrowdRun | undefined;
  browser: BrowserRun | undefined;
}

export function runOf({ runs }: Figures, engine: EngineName): Run | undefined {
  return runs.find((run) => run.engine === engine);
}

/** daybook's series, or the peers'. */
export function seriesOf({ runs }: Figures, side: "ours" | "peers"): Series[] {
  return runs.filter((run) => engines[run.engine].isPeer === (side === "peers")).flatMap((run) => run.series);
}

export function seriesNamed(run: Run | undefined, name: string): Series | undefined {
  return run?.series.find((series) => series.name === name);
}

export function fixedClicks({ dataset }: Figures): Click[] {
  return dataset.clicks.filter((click) => !click.isRandom);
}

export function randomClicks({ dataset }: Figures): Click[] {
  return dataset.clicks.filter((click) => click.isRandom);
}

export function msOf(series: Series | undefined, name: string): number {
  return series?.timings[name]?.ms ?? NaN;
}

/** For each click, how many times faster `ours` is than the fastest of the peers that answered it. */
export function ratios(ours: Series | undefined, peers: Series[], clicks: Click[]): number[] {
  return clicks.map(
    ({ name }) => least(peers.map((peer) => msOf(peer, name)).filter(Number.isFinite)) / msOf(ours, name),
  );
}

export function scannedBytes(run: Run | undefined, name: string): number {
  const bytes = seriesNamed(run, SCANNING)?.timings[name]?.answer?.scanned ?? 0;
  return bytes > 0 ? bytes : NaN;
}

/** A scan's time over the time that memory needs to deliver its columns. */
export function overFloor(run: Run | undefined, name: string): number {
  const floorMs = (1000 * scannedBytes(run, name)) / (run?.bandwidth ?? NaN);
  return msOf(seriesNamed(run, SCANNING), name) / floorMs;
}
