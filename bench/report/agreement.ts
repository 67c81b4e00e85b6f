import { findDifference } from "../answers.js";
import { seriesOf, type Figures } from "./figures.js";

/** Each query that an engine failed, and each answer that is not the same as the first engine's. */
export function findFaults(figures: Figures): string[] {
  const all = [...seriesOf(figures, "ours"), ...seriesOf(figures, "peers")];
  return figures.dataset.clicks.flatMap(({ name }) => {
    const first = all.find((series) => series.timings[name]?.answer);
    const expected = first?.timings[name]?.answer;
    return all.flatMap((series) => {
      const { answer, error = "no answer" } = series.timings[name] ?? {};
      if (!answer || !expected) return [`${name}, ${series.name}: ${error}`];
      const difference = findDifference(expected, answer);
      return difference ? [`${name}, ${first.name} against ${series.name}: ${difference}`] : [];
    });
  });
}

export function formatAgreement(figures: Figures): string {
  const faults = findFaults(figures);
  if (faults.length > 0)
    return ["Some answers differ or are missing:", "", ...faults.map((fault) => `- ${fault}`)].join("\n");
  if (figures.runs.length < 2) return "The answers were not checked against another engine's.";
  const names = figures.runs.map((run) => run.engine).join(", ");
  return `All ${String(figures.dataset.clicks.length)} answers agree: ${names}.`;
}
