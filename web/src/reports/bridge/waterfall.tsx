import type { Cube, Value } from "../../api/types";
import { cut, extent, figureAxis, figureScale, LETTER } from "../../charts/drawing";
import type { Size } from "../../charts/drawing";
import { words } from "../../words";
import { amountText, changeText, countText, roughly } from "../figures";
import type { Picture, Point } from "../PointChart";

export interface Step {
  label: string;
  /** The opening or the closing balance. */
  isLevel: boolean;
  contracts: number;
  amount: Value;
  open: () => void;
}

const TOP = 22;
const LABELS_HEIGHT = 40;
const WIDEST = 110;
const THINNEST = 2;

const stepText = (cube: Cube, { isLevel, amount }: Step) => (isLevel ? amountText : changeText)(cube, amount);

function spansOf(steps: Step[]): { start: number; end: number }[] {
  let level = 0;
  return steps.map(({ isLevel, amount }) => {
    const start = isLevel ? 0 : level;
    level = start + roughly(amount);
    return { start, end: level };
  });
}

/** Where the steps are small beside the balances, the axis starts just below the lowest level that they reach. */
function floorOf([least, greatest]: [number, number]): number {
  return least > greatest / 2 && greatest > least ? least - (greatest - least) * 0.6 : Math.min(0, least);
}

const compact = (signDisplay: "auto" | "exceptZero") =>
  new Intl.NumberFormat(undefined, { notation: "compact", maximumSignificantDigits: 4, signDisplay });

export function drawWaterfall(cube: Cube, steps: Step[], { width, height }: Size): Picture {
  const spans = spansOf(steps);
  const levels = extent(spans.map(({ end }) => end));
  const figures = figureScale(
    { isPercent: false, isWhole: false },
    [floorOf(levels), Math.max(0, levels[1])],
    height / 60,
  );
  const box = {
    x: figures.width,
    y: TOP,
    width: width - figures.width - 8,
    height: height - TOP - LABELS_HEIGHT,
  };
  const bottom = box.y + box.height;
  const y = figures.scale.range([bottom, box.y]).clamp(true);
  const isCut = (y.domain()[0] ?? 0) > 0;
  const room = box.width / steps.length;
  const barWidth = Math.min(room * 0.7, WIDEST);

  const bars = steps.map((step, index) => {
    const { start = 0, end = 0 } = spans[index] ?? {};
    const thickness = Math.max(Math.abs(y(start) - y(end)), THINNEST);
    const point: Point = {
      x: box.x + room * index + (room - barWidth) / 2,
      y: (y(start) + y(end) - thickness) / 2,
      width: barWidth,
      height: thickness,
      tell: () => [
        step.label,
        [words.reports.amount, stepText(cube, step)],
        [words.reports.contracts, countText(step.contracts)],
      ],
      open: step.open,
    };
    return { step, point, level: y(end), change: end - start };
  });

  const isExact = steps.every((step) => stepText(cube, step).length * LETTER < room);
  const marks = bars.map(({ step, point, level, change }, index) => {
    const middle = point.x + barWidth / 2;
    const kind = step.isLevel ? "level" : change > 0 ? "rise" : change < 0 ? "fall" : "still";
    return (
      <g key={index} className={`step ${kind}`}>
        {index < bars.length - 1 && <path className="joint" d={`M${point.x} ${level}h${room}`} />}
        <rect x={point.x} y={point.y} width={barWidth} height={point.height} />
        {isCut && step.isLevel && (
          <path className="break" d={`M${point.x - 2} ${bottom - 8}l${barWidth + 4} -8`} />
        )}
        <text x={middle} y={point.y - 10} textAnchor="middle" className="figure">
          {isExact
            ? stepText(cube, step)
            : compact(step.isLevel ? "auto" : "exceptZero").format(roughly(step.amount))}
        </text>
        <text x={middle} y={bottom + 14} textAnchor="middle">
          {cut(step.label, room)}
        </text>
        <text x={middle} y={bottom + 30} textAnchor="middle" className="quiet">
          {cut(words.reports.count(step.contracts), room)}
        </text>
      </g>
    );
  });
  const note = isCut && (
    <text x={box.x} y={5} className="quiet">
      {words.reports.bridge.cutAxis}
    </text>
  );
  return {
    series: [bars.map(({ point }) => point)],
    marks: (
      <>
        {figureAxis(figures, box)}
        {marks}
        {note}
      </>
    ),
  };
}
