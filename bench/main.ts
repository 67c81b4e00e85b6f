/** `./dev bench`: generates a workload, loads and times each engine in turn, and compares their answers. */
import { mkdirSync } from "node:fs";
import { findDifference } from "./answers.js";
import { bytesAt, describeMachine, freeBytes } from "./machine.js";
import { parseOptions, USAGE, UsageError, type Options } from "./options.js";
import { say } from "./progress.js";
import { formatReport, seriesOf, type Run } from "./report.js";
import { runStep } from "./steps.js";
import { workloads } from "./workloads/index.js";
import type { Dataset } from "./workloads/dataset.js";
import type { Click } from "./workloads/workload.js";

function checkSpace(folder: string, bytesNeeded: number): void {
  const gigabytes = (bytes: number) => `${(bytes / 1e9).toFixed(1)} GB`;
  const more = bytesNeeded - bytesAt(folder);
  const free = freeBytes(folder);
  if (more > free)
    throw new Error(
      `${folder} needs about ${gigabytes(more)} more and has ${gigabytes(free)}; try another --dir`,
    );
}

function chooseClicks(clicks: Click[], names: string[] | undefined): Click[] {
  const known = clicks.map((click) => click.name);
  const unknown = names?.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new UsageError(`there is no click "${unknown}"; there are ${known.join(", ")}`);
  return clicks.filter((click) => names?.includes(click.name) ?? true);
}

async function prepare({ recipe, folder, ...options }: Options): Promise<Dataset> {
  const workload = workloads[recipe.workload];
  mkdirSync(folder, { recursive: true });
  const { files, daybook, DuckDB } = workload.bytesPerRow;
  checkSpace(folder, workload.rows(recipe.size) * (files + (options.onlyGenerate ? 0 : daybook + DuckDB)));
  say(`The data is in ${folder}`);
  const dataset = await runStep("generate", recipe, folder);
  return { ...dataset, clicks: chooseClicks(dataset.clicks, options.clicks) };
}

function findDifferences(clicks: Click[], runs: Run[]): string[] {
  const pairs = seriesOf(runs, "ours").flatMap((ours) =>
    seriesOf(runs, "peers").map((peer) => ({ ours, peer })),
  );
  return pairs.flatMap(({ ours, peer }) =>
    clicks.flatMap((click, index) => {
      const [mine, theirs] = [ours.timings[index], peer.timings[index]];
      const difference = mine && theirs ? findDifference(mine.answer, theirs.answer) : "no answer";
      return difference ? [`${click.name}, ${ours.name} against ${peer.name}: ${difference}`] : [];
    }),
  );
}

async function benchmark(options: Options): Promise<void> {
  const machine = describeMachine();
  const dataset = await prepare(options);
  if (options.onlyGenerate) return;
  const runs: Run[] = [];
  for (const engine of options.engines) {
    const load = await runStep("load", engine, dataset, options.reuse);
    runs.push({ load, ...(await runStep("measure", engine, dataset)) });
  }

  console.log(`\n${formatReport(workloads[dataset.workload].title, machine, dataset, runs)}\n`);
  const differences = findDifferences(dataset.clicks, runs);
  if (differences.length > 0) throw new Error(`the answers differ\n${differences.join("\n")}`);
  console.log(`All ${String(dataset.clicks.length)} answers agree.`);
}

try {
  const options = parseOptions(process.argv.slice(2));
  if (options.help) console.log(USAGE);
  else await benchmark(options);
} catch (error) {
  say(`error: ${(error as Error).message}`);
  if (error instanceof UsageError) say("hint: `./dev bench --help` lists the options");
  process.exitCode = error instanceof UsageError ? 2 : 1;
}
