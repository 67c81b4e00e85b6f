/** What the three kinds of chart share: how one is handed to its panel, and its axes. */
import { scaleLinear } from "d3-scale";
import type { ReactNode } from "react";
import { words } from "../words";
import type { Member, Plot, Series, Spot } from "./plot";

export interface Size {
  width: number;
  height: number;
}

export interface Box extends Size {
  x: number;
  y: number;
}

interface Drawing {
  /** The height that its rows need, whatever it was given. */
  leastHeight?: number;
  height: number;
  /** Layers, from the back. */
  marks: ReactNode[];
  /** Whether the members along run from left to right, and not downwards. */
  runsRight: boolean;
  /** A point has a box of no size. */
  boxOf: (spot: Spot) => Box;
  spotAt: (x: number, y: number) => Spot | undefined;
  /** For the panel's heading. */
  aside?: ReactNode;
}

export type Draw = (plot: Plot, series: Series, size: Size) => Drawing;

/** About a letter's width in the charts' type. */
export const LETTER = 6.8;
export const AXIS_HEIGHT = 22;

export function extent(numbers: number[]): [number, number] {
  const finite = numbers.filter(Number.isFinite);
  if (!finite.length) return [0, 0];
  return [finite.reduce((a, b) => Math.min(a, b)), finite.reduce((a, b) => Math.max(a, b))];
}

/** How far a place lies outside a stretch. */
export const gap = (at: number, start: number, length: number) =>
  Math.max(0, start - at, at - start - length);

export function nearest<T>(items: T[], distance: (item: T) => number): T | undefined {
  const distances = items.map(distance);
  return items[distances.indexOf(extent(distances)[0])];
}

/** A scale on round numbers, with its ticks written short. Its range is for the caller to set. */
export function figureScale(
  series: Pick<Series, "isPercent" | "isWhole"> & { value?: Series["value"] },
  [least, greatest]: [number, number],
  tickCount: number,
) {
  const margin = least === greatest ? Math.abs(least) / 10 || 1 : 0;
  const scale = scaleLinear()
    .domain([least && least - margin, greatest + margin])
    .nice(tickCount);
  const isPoints = series.isPercent && series.value?.show === "change";
  const { format } = new Intl.NumberFormat(undefined, {
    style: series.isPercent && !isPoints ? "percent" : "decimal",
    notation: "compact",
    maximumSignificantDigits: 8,
  }) as { format: (figure: number) => string };
  const ticks = scale
    .ticks(tickCount)
    .filter((figure) => !series.isWhole || Number.isInteger(figure))
    .map((figure) => ({
      figure,
      label: isPoints ? words.pivot.points(format(100 * figure)) : format(figure),
    }));
  return { scale, ticks, width: widthOf(ticks) };
}

export const widthOf = (items: { label: string }[]) =>
  16 + LETTER * extent(items.map(({ label }) => label.length))[1];

/** Lines across a box at each tick, labelled at its left or, if `upright`, above it. */
export function figureAxis({ scale, ticks }: ReturnType<typeof figureScale>, box: Box, upright = false) {
  return ticks.map(({ figure, label }) => (
    <g key={figure} className={figure ? "tick" : "tick zero"}>
      <path
        d={upright ? `M${scale(figure)} ${box.y}v${box.height}` : `M${box.x} ${scale(figure)}h${box.width}`}
      />
      <text
        x={upright ? scale(figure) : box.x - 8}
        y={upright ? box.y - 10 : scale(figure)}
        textAnchor={upright ? "middle" : "end"}
      >
        {label}
      </text>
    </g>
  ));
}

/** As much of the label as fits so many pixels. */
export function cut(label: string, room: number): string {
  const [letters, most] = [[...label], Math.max(2, Math.floor(room / LETTER))];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : label;
}

function memberText(
  { key, label, isAbsent }: Member,
  room: number,
  x: number,
  y: number,
  anchor: "end" | "middle",
) {
  return (
    <text key={key} className={isAbsent ? "member absent" : "member"} x={x} y={y} textAnchor={anchor}>
      {cut(label, room)}
    </text>
  );
}

/** Names the members that share a box's height, at its left. */
export function labelsBeside(members: Member[], box: Box) {
  const step = box.height / members.length;
  return members.map((member, index) =>
    memberText(member, box.x - 10, box.x - 8, box.y + (index + 0.5) * step, "end"),
  );
}

/** Names the members that share a box's width. Where they have an order, only as many as fit. */
export function labelsOver(members: Member[], box: Box, y: number, canSkip: boolean) {
  const step = box.width / members.length;
  const every = canSkip ? Math.ceil(widthOf(members) / step) : 1;
  const isShown = (index: number) =>
    index % every === (every - 1) >> 1 && index + (every + 1) / 2 <= members.length;
  return members.map(
    (member, index) =>
      isShown(index) && memberText(member, step * every - 4, box.x + (index + 0.5) * step, y, "middle"),
  );
}
