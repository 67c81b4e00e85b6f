import { scaleLinear, scaleLog } from "d3-scale";
import { AXIS_HEIGHT, extent, figureAxis, figureScale } from "../../charts/drawing";
import type { Size } from "../../charts/drawing";
import { words } from "../../words";
import { countText, ratioText, roughly } from "../figures";
import { dotsAt, pathThrough } from "../PointChart";
import type { Picture, Point } from "../PointChart";
import type { Lender, ManagersRows } from "./rows";

const text = words.reports.managers;
const LIMITS = ["low95", "high95", "low998", "high998"] as const;
/** With more points than this, they are drawn small. */
const CROWD = 1000;

interface Funnel {
  limits: ManagersRows["funnel"][];
  /** The scales are those of all, so that a search does not move them. */
  all: Lender[];
  shown: Lender[];
  nameOf: (lender: Lender) => string;
  open: (lender: Lender) => void;
}

/** A tiny book's ratio can be any size, so the axis is cut, and the few above it stand on its edge. */
function ceilingOf(lenders: Lender[]): number {
  const ratios = Float64Array.from(lenders, ({ ratio }) => roughly(ratio)).sort();
  const [nearlyAll = 0, greatest = 0] = [ratios[Math.floor(ratios.length * 0.98)], ratios.at(-1)];
  return Math.max(2, Math.min(greatest, nearlyAll * 1.5));
}

const isPlaced = ({ ratio }: Lender) => ratio !== null;

/** Each verdict's dots are one path, which stays quick for any number. */
export function drawFunnel({ limits, all, shown, nameOf, open }: Funnel, { width, height }: Size): Picture {
  const figures = figureScale(
    { isPercent: false, isWhole: false },
    [0, ceilingOf(all.filter(isPlaced))],
    height / 45,
  );
  const box = { x: figures.width, y: 8, width: width - figures.width - 12, height: height - 8 - AXIS_HEIGHT };
  const y = figures.scale.range([box.y + box.height, box.y]);
  const x = scaleLog(extent(limits.map(({ expected }) => expected)), [box.x, box.x + box.width]);

  const pointOf = (lender: Lender): Point => ({
    x: x(roughly(lender.expected)),
    y: Math.max(box.y, y(roughly(lender.ratio))),
    width: 0,
    height: 0,
    tell: () => [
      nameOf(lender),
      [text.terms.issued[0], countText(lender.issued)],
      [text.terms.late[0], countText(lender.late)],
      [text.terms.expected[0], ratioText(lender.expected)],
      [text.terms.ratio[0], ratioText(lender.ratio)],
      [text.terms.interval[0], text.interval(ratioText(lender.ratio_low), ratioText(lender.ratio_high))],
    ],
    open: () => open(lender),
  });
  const verdicts = ["worse", null, "better"] as const;
  const series = verdicts.map((verdict) =>
    shown
      .filter((lender) => lender.verdict === verdict && isPlaced(lender))
      .map(pointOf)
      .sort((one, other) => one.x - other.x),
  );

  const isRound = (tick: number) => /^[125]e/.test(tick.toExponential());
  const [least = 1, most = 1] = x.domain();
  const ticks = most / least < 10 ? scaleLinear([least, most], [0, 1]).ticks(8) : x.ticks(20).filter(isRound);
  const marks = (
    <>
      {figureAxis(figures, box)}
      {ticks.map((tick) => (
        <g key={tick} className="tick">
          <text x={x(tick)} y={box.y + box.height + 14} textAnchor="middle">
            {tick.toLocaleString(undefined, { maximumSignificantDigits: 3 })}
          </text>
        </g>
      ))}
      <svg {...box} viewBox={`${box.x} ${box.y} ${box.width} ${box.height}`}>
        <path className="limit par" d={`M${box.x} ${y(1)}h${box.width}`} />
        {LIMITS.map((name) => (
          <path
            key={name}
            className={name.endsWith("95") ? "limit inner" : "limit"}
            d={pathThrough(limits.map((limit) => ({ x: x(limit.expected), y: y(limit[name]) })))}
          />
        ))}
      </svg>
      {[1, 2, 0].map((index) => (
        <path
          key={index}
          className={`lenders ${verdicts[index] ?? ""} ${shown.length > CROWD ? "crowded" : ""}`}
          d={dotsAt(series[index] ?? [])}
        />
      ))}
    </>
  );
  return { series, marks };
}
