/** NaN stands for a figure that was not taken, and spreads to whatever is computed from it. */

export function median(values: number[]): number {
  const sorted = [...values].sort((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

export function geometricMean(values: number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

export function least(values: number[]): number {
  return values.length > 0 ? Math.min(...values) : NaN;
}

export function greatest(values: number[]): number {
  return values.length > 0 ? Math.max(...values) : NaN;
}

/** The least of the values that `percent` of them do not pass. */
export function percentile(values: number[], percent: number): number {
  return [...values].sort((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1] ?? NaN;
}
