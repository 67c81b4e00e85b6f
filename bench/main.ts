/** `./dev bench`: generates a workload, loads and times each engine in turn, and compares their answers. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { takeYardstick } from "./crowd/yardstick.js";
import { engines, type EngineName } from "./engines/index.js";
import { timeExtracts } from "./extract/index.js";
import { timeFiles } from "./files.js";
import { timeHistory } from "./history/index.js";
import { removeStore } from "./load.js";
import { describeMachine, flushWrites, measureBandwidth } from "./machine.js";
import { parseOptions, USAGE, UsageError, type Options } from "./options.js";
import { say } from "./progress.js";
import { timeReconciliation } from "./reconcile.js";
import { timeReplication } from "./replicate/index.js";
import { findFaults } from "./report/agreement.js";
import { formatBrowser } from "./report/browser.js";
import { formatCrowd } from "./report/crowd.js";
import { formatExtract } from "./report/extract.js";
import type { Figures } from "./report/figures.js";
import { formatHistory } from "./report/history.js";
import { formatReport } from "./report/index.js";
import { formatLoans } from "./report/loans.js";
import { formatReconcile } from "./report/reconcile.js";
import { formatReplicate } from "./report/replicate.js";
import {
  latestRun,
  resultsFolder,
  saveRun,
  type BrowserRun,
  type CrowdRun,
  type ReportsRun,
  type Run,
} from "./results.js";
import { checkSpace } from "./space.js";
import { runStep } from "./steps.js";
import type { Dataset } from "./workloads/dataset.js";
import type { Click } from "./workloads/workload.js";

function chooseClicks(clicks: Click[], names: string[] | undefined): Click[] {
  const known = clicks.map((click) => click.name);
  const unknown = names?.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new UsageError(`there is no click "${unknown}"; there are ${known.join(", ")}`);
  return clicks.filter((click) => names?.includes(click.name) ?? true);
}

async function prepare(options: Options): Promise<Dataset> {
  mkdirSync(options.folder, { recursive: true });
  checkSpace(options);
  say(`The data is in ${options.folder}`);
  const dataset = await runStep("generate", options.recipe, options.folder);
  return { ...dataset, clicks: chooseClicks(dataset.clicks, options.clicks) };
}

function findEarlier({ compare, recipe }: Options): Run | undefined {
  if (compare === undefined) return undefined;
  const run = latestRun(
    compare,
    "daybook",
    ({ workload, isWhole }) => workload === recipe.workload && isWhole,
  );
  if (!run)
    throw new UsageError(`${compare} holds no figures of daybook on all of the ${recipe.workload} clicks`);
  return run;
}

/** Each engine's latest figures for these very queries. */
function savedRuns({ folder, rows, clicks }: Dataset): Run[] {
  const fits = (run: Run) =>
    run.rows === rows && clicks.every(({ name, sql }) => run.series[0]?.timings[name]?.sql === sql);
  return (Object.keys(engines) as EngineName[]).flatMap((engine) => latestRun(folder, engine, fits) ?? []);
}

async function runEngine(
  engine: EngineName,
  dataset: Dataset,
  options: Options,
  began: string,
): Promise<void> {
  const { folder, workload, rows } = dataset;
  const { isPeer } = engines[engine];
  const isWhole = options.clicks === undefined;
  const machine = describeMachine();
  const load = await runStep("load", engine, dataset, options.reuse);
  flushWrites(folder);
  const bandwidth = isPeer ? undefined : measureBandwidth();
  const measurement = await runStep("measure", engine, dataset);
  const run = { engine, workload, rows, isWhole, began, machine, load, bandwidth, ...measurement };
  saveRun(folder, engine, run);
  if (!isPeer && isWhole) saveRun(folder, engine, { ...run, correction: await runStep("correct", dataset) });
}

async function runReports(dataset: Dataset, began: string): Promise<ReportsRun> {
  const run = {
    rows: dataset.rows,
    began,
    machine: describeMachine(),
    ...(await runStep("timeReports", dataset)),
  };
  saveRun(dataset.folder, "reports", run);
  return run;
}

/** The reports are timed as soon as both their engines are loaded, so that DuckDB's store can go. */
async function runEngines(
  dataset: Dataset,
  options: Options,
  began: string,
  onFigures: () => void,
): Promise<ReportsRun | undefined> {
  let reports: ReportsRun | undefined;
  for (const engine of options.engines) {
    await runEngine(engine, dataset, options, began);
    if (engine === "DuckDB" && options.timesReports) reports = await runReports(dataset, began);
    if (engines[engine].isPeer && !options.keep) removeStore(engine, dataset);
    onFigures();
  }
  return reports;
}

async function runCrowd(dataset: Dataset, seconds: number, began: string): Promise<CrowdRun> {
  const machine = describeMachine();
  const yardstick = await takeYardstick(dataset, began);
  const run = {
    rows: dataset.rows,
    began,
    machine,
    yardstick,
    ...(await runStep("crowd", dataset, seconds)),
  };
  saveRun(dataset.folder, "crowd", run);
  return run;
}

async function runBrowser(dataset: Dataset, began: string): Promise<BrowserRun> {
  const run = {
    rows: dataset.rows,
    began,
    machine: describeMachine(),
    ...(await runStep("browse", dataset)),
  };
  saveRun(dataset.folder, "browser", run);
  return run;
}

function saveReport({ folder }: { folder: string }, began: string, report: string): void {
  const file = join(resultsFolder(folder, began), "report.md");
  writeFileSync(file, `${report}\n`);
  say(`The report so far is in ${file}`);
}

/** Saves it too. */
function printReport(place: { folder: string }, began: string, report: string): void {
  saveReport(place, began, report);
  console.log(report);
}

function checkCrowd(crowd: CrowdRun | undefined): void {
  if (crowd && crowd.errors.length + crowd.wrong.length > 0)
    throw new Error("some of the crowd's answers are wrong or missing");
}

function checkReports(run: ReportsRun | undefined): void {
  if (run?.reports.some(({ faults }) => faults.length > 0))
    throw new Error("some loan reports differ or are missing");
}

async function benchmarkReports(dataset: Dataset, options: Options, began: string): Promise<void> {
  for (const engine of options.engines) await runStep("load", engine, dataset, options.reuse);
  flushWrites(dataset.folder);
  const run = await runReports(dataset, began);
  if (!options.keep) removeStore("DuckDB", dataset);
  printReport(dataset, began, formatLoans(run));
  checkReports(run);
}

async function benchmarkCrowd(
  dataset: Dataset,
  reuse: boolean,
  seconds: number,
  began: string,
): Promise<void> {
  await runStep("load", "daybook", dataset, reuse);
  const crowd = await runCrowd(dataset, seconds, began);
  printReport(dataset, began, formatCrowd(crowd));
  checkCrowd(crowd);
}

async function benchmarkBrowser(dataset: Dataset, reuse: boolean, began: string): Promise<void> {
  await runStep("load", "daybook", dataset, reuse);
  const report = formatBrowser(await runBrowser(dataset, began));
  printReport(dataset, began, report);
}

async function benchmarkExtract(options: Options, began: string): Promise<void> {
  const { folder, recipe, reuse } = options;
  say(`The data is in ${folder}`);
  const run = { began, machine: describeMachine(), ...(await timeExtracts(folder, recipe.size, reuse)) };
  saveRun(folder, "extract", run);
  printReport(options, began, formatExtract(run));
}

async function benchmarkReplicate(options: Options, began: string): Promise<void> {
  const { folder, recipe, reuse, stages } = options;
  say(`The data is in ${folder}`);
  const machine = describeMachine();
  const run = {
    began,
    machine,
    ...(await timeReplication({ folder, contracts: recipe.size, reuse }, stages)),
  };
  saveRun(folder, "replicate", run);
  printReport(options, began, formatReplicate(run));
}

async function benchmarkReconcile(options: Options, began: string): Promise<void> {
  const { folder, recipe, reuse } = options;
  say(`The data is in ${folder}`);
  const machine = describeMachine();
  const run = { began, machine, ...(await timeReconciliation({ folder, contracts: recipe.size, reuse })) };
  saveRun(folder, "reconcile", run);
  printReport(options, began, formatReconcile(run));
}

async function benchmarkHistory(options: Options, began: string): Promise<void> {
  const { folder, recipe } = options;
  say(`The data is in ${folder}`);
  const run = { began, machine: describeMachine(), ...(await timeHistory(folder, recipe.size)) };
  saveRun(folder, "history", run);
  printReport(options, began, formatHistory(run));
}

async function benchmarkFiles(options: Options, began: string): Promise<void> {
  const report = await timeFiles(options.folder, options.recipe.size, options.against);
  printReport(options, began, report);
}

async function benchmark(options: Options): Promise<void> {
  const began = `${new Date().toISOString().slice(0, 19)}Z`;
  if (options.databasePart === "extract") return benchmarkExtract(options, began);
  if (options.databasePart === "replicate") return benchmarkReplicate(options, began);
  if (options.databasePart === "reconcile") return benchmarkReconcile(options, began);
  if (options.onlyHistory) return benchmarkHistory(options, began);
  if (options.onlyFiles) return benchmarkFiles(options, began);
  const earlier = findEarlier(options);
  const dataset = await prepare(options);
  if (options.onlyGenerate) return;

  const { crowdSeconds } = options;
  if (options.onlyReports) return benchmarkReports(dataset, options, began);
  if (options.onlyCrowd && crowdSeconds) return benchmarkCrowd(dataset, options.reuse, crowdSeconds, began);
  if (options.onlyBrowser) return benchmarkBrowser(dataset, options.reuse, began);

  const saved = <Part extends "reports" | "crowd" | "browser">(part: Part) =>
    options.clicks ? undefined : latestRun(dataset.folder, part, () => true);
  const gather = (): Figures => ({
    dataset,
    runs: savedRuns(dataset),
    earlier,
    reports: saved("reports"),
    crowd: saved("crowd"),
    browser: saved("browser"),
  });
  const reports = await runEngines(dataset, options, began, () => {
    saveReport(dataset, began, formatReport(gather()));
  });
  const crowd = crowdSeconds ? await runCrowd(dataset, crowdSeconds, began) : undefined;
  if (crowd) saveReport(dataset, began, formatReport(gather()));
  if (options.browses) {
    await runBrowser(dataset, began);
    saveReport(dataset, began, formatReport(gather()));
  }

  const figures = gather();
  if (figures.runs.length === 0) throw new Error(`${dataset.folder} holds no figures for these queries`);
  console.log(formatReport(figures));
  if (findFaults(figures).length > 0) throw new Error("some answers differ or are missing");
  checkReports(reports);
  checkCrowd(crowd);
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
