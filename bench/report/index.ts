/** The report, in Markdown. It shows what it can from whichever engines have run. */
import type { Run } from "../results.js";
import { workloads } from "../workloads/index.js";
import { formatAgreement } from "./agreement.js";
import { formatBrowser } from "./browser.js";
import { formatCrowd } from "./crowd.js";
import { fixedClicks, randomClicks, runOf, seriesOf, type Figures } from "./figures.js";
import { formatNumber } from "./format.js";
import { formatLoans } from "./loans.js";
import { costsTable, growthTable, timesTable } from "./tables.js";
import { listTargets } from "./targets.js";

function describeRun({ version, began, machine, bandwidth }: Run): string {
  const memory = bandwidth === undefined ? "" : `; memory reads at ${formatNumber(bandwidth / 1e9, " GB/s")}`;
  return `- ${version}; ${began}; ${machine}${memory}`;
}

function querySections(figures: Figures): string[] {
  const [fixed, random] = [fixedClicks(figures), randomClicks(figures)];
  const randomSection = [
    `## Random queries, seed ${String(figures.dataset.seed)}`,
    timesTable(figures, "query", random),
    random.map(({ name, what }) => `- ${name}: ${what}`).join("\n"),
  ];
  return [
    ...(fixed.length > 0 ? ["## Clicks", timesTable(figures, "click", fixed)] : []),
    ...(random.length > 0 ? randomSection : []),
  ];
}

function targetsSection(figures: Figures, ours: Run): string[] {
  const peers = seriesOf(figures, "peers").map(({ name }) => name);
  const against = peers.length > 1 ? `the faster of ${peers.join(" and ")}` : (peers[0] ?? "no peer");
  const size = workloads[figures.dataset.workload].fullSize;
  return [
    "## Targets",
    `They are set for ${size}. Ratios are against ${against}.`,
    listTargets(figures, ours).join("\n"),
  ];
}

export function formatReport(figures: Figures): string {
  const { dataset, runs, earlier, reports, crowd, browser } = figures;
  const ours = runOf(figures, "daybook");
  return [
    `# ${workloads[dataset.workload].title}: ${dataset.rows.toLocaleString("en")} rows in ${String(dataset.files.length)} files`,
    runs.map(describeRun).join("\n"),
    ...querySections(figures),
    "## Costs",
    costsTable(figures),
    ...(ours && earlier ? ["## Growth", growthTable(figures, earlier, ours)] : []),
    "## Answers",
    formatAgreement(figures),
    ...(ours ? targetsSection(figures, ours) : []),
    ...(reports ? [formatLoans(reports)] : []),
    ...(crowd ? [formatCrowd(crowd)] : []),
    ...(browser ? [formatBrowser(browser)] : []),
  ].join("\n\n");
}
