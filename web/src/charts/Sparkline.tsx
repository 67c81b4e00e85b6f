import type { Value } from "../api/types";
import "./sparkline.css";

interface SparklineProps {
  /** Ascending by date. A point without a figure breaks the line. */
  points: { date: string; value: Value | undefined }[];
  /** What it shows, for those who cannot see it. */
  label: string;
}

/** Where a number lies between the least and the greatest, from 0 to 100. */
function percentAmong(numbers: number[]): (number: number) => number {
  const [least, greatest] = [Math.min(...numbers), Math.max(...numbers)];
  return (number) => (least === greatest ? 50 : (100 * (number - least)) / (greatest - least));
}

/** A small trend on a true time axis. It fills its parent's width. */
export function Sparkline({ points, label }: SparklineProps) {
  const figures = points.map(({ value }) =>
    typeof value === "string" || typeof value === "number" ? Number(value) : NaN,
  );
  const times = points.map(({ date }) => Date.parse(date));
  const [x, y] = [percentAmong(times), percentAmong(figures.filter(Number.isFinite))];
  const places = figures.map((figure, index) =>
    Number.isFinite(figure) ? `${x(times[index] ?? 0).toFixed(2)} ${(100 - y(figure)).toFixed(2)}` : "",
  );
  const line = places.map((place, index) => place && (places[index - 1] ? `L${place}` : `M${place}h0`));
  const last = places.findLast(Boolean);
  return (
    <svg className="sparkline" role="img" aria-label={label} viewBox="0 0 100 100" preserveAspectRatio="none">
      <path d={line.join("")} />
      {last && <path className="last" d={`M${last}h0`} />}
    </svg>
  );
}
