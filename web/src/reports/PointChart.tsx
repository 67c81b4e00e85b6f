import { useId, useMemo, useState } from "react";
import type { KeyboardEvent, MouseEvent, ReactNode } from "react";
import { gap, nearest } from "../charts/drawing";
import type { Box, Size } from "../charts/drawing";
import { besideBox, useSize } from "../charts/frame";
import { words } from "../words";

/** A bar, or with a box of no size a dot. */
export interface Point extends Box {
  /** Its name, then its figures with their labels. */
  tell: () => [string, ...[string, string][]];
  open: () => void;
}

export interface Picture {
  marks: ReactNode;
  /** The left and right keys move along one of these, and up and down between them. */
  series: Point[][];
}

interface PointChartProps {
  title: string;
  help?: string;
  aside?: ReactNode;
  /** It is called again only when it, or the chart's size, changes. */
  draw: (size: Size) => Picture;
}

interface Spot {
  series: number;
  index: number;
}

const REACH = 40;
const NOTHING: Picture = { marks: null, series: [] };

function spotNear({ series }: Picture, x: number, y: number): Spot | undefined {
  let [found, least]: [Spot | undefined, number] = [undefined, REACH];
  series.forEach((points, place) =>
    points.forEach((point, index) => {
      // A bar takes its whole column, however thin it is.
      const distance = Math.hypot(gap(x, point.x, point.width), point.width ? 0 : y - point.y);
      if (distance < least) [found, least] = [{ series: place, index }, distance];
    }),
  );
  return found;
}

function spotAfter(key: string, { series }: Picture, spot: Spot): Spot | undefined {
  const within = (index: number, { length }: unknown[]) => Math.max(0, Math.min(index, length - 1));
  const points = series[spot.series] ?? [];
  const along = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[key];
  if (along) return { ...spot, index: within(spot.index + along, points) };
  const across = { ArrowUp: -1, ArrowDown: 1 }[key];
  if (!across) return undefined;
  const place = within(spot.series + across, series);
  const others = series[place] ?? [];
  const x = points[spot.index]?.x ?? 0;
  return {
    series: place,
    index: nearest([...others.keys()], (at) => Math.abs((others[at]?.x ?? 0) - x)) ?? 0,
  };
}

/** A chart in which every point tells its figures, and opens their contracts. */
export function PointChart({ title, help, aside, draw }: PointChartProps) {
  const hintId = useId();
  const [frame, size] = useSize();
  const [spot, setSpot] = useState<Spot>();
  const picture = useMemo(() => {
    const { marks, series } = size.width ? draw(size) : NOTHING;
    return { marks, series: series.filter(({ length }) => length) };
  }, [draw, size]);
  const pointAt = (at?: Spot) => at && picture.series[at.series]?.[at.index];
  const point = pointAt(spot);
  const [name, ...figures] = point?.tell() ?? [];

  function follow(event: MouseEvent) {
    const { left, top } = event.currentTarget.getBoundingClientRect();
    const found = spotNear(picture, event.clientX - left, event.clientY - top);
    setSpot(found);
    return pointAt(found);
  }

  function onKeyDown(event: KeyboardEvent) {
    const next = event.altKey ? undefined : spotAfter(event.key, picture, spot ?? { series: 0, index: 0 });
    if (next) setSpot(next);
    else if (event.key === "Enter" || event.key === " ") point?.open();
    else if (event.key === "Escape") setSpot(undefined);
    else return;
    event.preventDefault();
  }

  return (
    <figure className="chart-panel">
      <figcaption>
        <b title={help}>
          <bdi>{title}</bdi>
        </b>
        {aside}
      </figcaption>
      <div className="chart-frame" ref={frame}>
        <svg
          {...size}
          role="application"
          tabIndex={0}
          aria-label={title}
          aria-describedby={hintId}
          onMouseMove={follow}
          onMouseLeave={() => setSpot(undefined)}
          onClick={(event) => follow(event)?.open()}
          onFocus={(event) =>
            event.target.matches(":focus-visible") && setSpot(spot ?? { series: 0, index: 0 })
          }
          onBlur={() => setSpot(undefined)}
          onKeyDown={onKeyDown}
        >
          <g aria-hidden="true">{picture.marks}</g>
        </svg>
        {point && (
          <>
            <div
              className="chart-cursor"
              data-kind={point.width ? "bars" : "trend"}
              style={{ left: point.x, top: point.y, width: point.width, height: point.height }}
            />
            <div
              className="chart-tip"
              role="tooltip"
              aria-hidden="true"
              style={besideBox(point, size.width, size.height)}
            >
              <b>
                <bdi>{name}</bdi>
              </b>
              {figures.map(([label, text]) => (
                <p key={label}>
                  {label} <span>{text}</span>
                </p>
              ))}
            </div>
          </>
        )}
      </div>
      <p className="unseen" aria-live="polite">
        {name && [name, ...figures.map((figure) => figure.join(" "))].join(", ")}
      </p>
      <p id={hintId} hidden>
        {words.reports.chartKeys}
      </p>
    </figure>
  );
}

const placeOf = ({ x, y }: { x: number; y: number }) => `${x.toFixed(1)} ${y.toFixed(1)}`;
export const pathThrough = (points: { x: number; y: number }[]) =>
  points.map((point, index) => (index ? "L" : "M") + placeOf(point)).join("");
export const dotsAt = (points: { x: number; y: number }[]) =>
  [...new Set(points.map(placeOf))].map((place) => `M${place}h0`).join("");
