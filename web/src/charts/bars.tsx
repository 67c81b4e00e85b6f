import { words } from "../words";
import {
  AXIS_HEIGHT,
  extent,
  figureAxis,
  figureScale,
  gap,
  labelsBeside,
  labelsOver,
  nearest,
  widthOf,
} from "./drawing";
import type { Box, Draw } from "./drawing";
import { grainLines, roomAbove } from "./grainLines";
import { OTHERS_COLOUR } from "./palette";
import { isTime } from "./plan";
import { spotsOf } from "./plot";
import type { Member, Plot, Series, Spot } from "./plot";

const LEAST_BAND = 20;
const THICKEST = 56;

/** Where each part of a bar starts and ends. In a stack, negative parts grow the other way. */
function spansOf({ along, across }: Plot, series: Series): Map<Member, [number, number][]> {
  function parts(member: Member) {
    const ends = { above: 0, below: 0 };
    return across.members.map((other): [number, number] => {
      const figure = series.number({ along: member, across: other }) || 0;
      const side = figure < 0 ? "below" : "above";
      const start = series.stacks ? ends[side] : 0;
      ends[side] += figure;
      return [start, start + figure];
    });
  }
  return new Map(along.members.map((member) => [member, parts(member)]));
}

/** Stacked where the value adds up, and else side by side. Dates stand upright, and other members lie down. */
export const drawBars: Draw = (plot, series, size) => {
  const [bars, parts] = [plot.along.members, plot.across.members];
  const upright = isTime(plot.along.field);
  const lanes = series.stacks ? 1 : parts.length;
  const spans = spansOf(plot, series);
  const figures = figureScale(
    series,
    extent([0, ...[...spans.values()].flat(2)]),
    upright ? size.height / 70 : size.width / 130,
  );

  const leastBand = Math.max(LEAST_BAND, 6.5 * lanes);
  const lying =
    bars.length * Math.max(leastBand, Math.min((size.height - 8 - AXIS_HEIGHT) / bars.length, 2 * leastBand));
  const left = upright ? figures.width : Math.min(widthOf(bars), size.width / 3);
  const top = roomAbove(plot);
  const box = {
    x: left,
    y: upright ? top : AXIS_HEIGHT,
    width: size.width - left - 24,
    height: upright ? size.height - top - AXIS_HEIGHT : lying,
  };
  const scale = figures.scale.range(upright ? [box.y + box.height, box.y] : [box.x, box.x + box.width]);
  const band = (upright ? box.width : box.height) / bars.length;
  const thickness = Math.min((band * 0.72) / lanes, THICKEST);

  function boxOf({ along, across }: Spot): Box {
    const part = parts.indexOf(across);
    const [from, to] = extent((spans.get(along)?.[part] ?? []).map((figure) => scale(figure)));
    const offset = (bars.indexOf(along) + 0.5) * band + ((series.stacks ? 0 : part) - lanes / 2) * thickness;
    return upright
      ? { x: box.x + offset, y: from, width: thickness, height: to - from }
      : { x: from, y: box.y + offset, width: to - from, height: thickness };
  }

  const rectangles = spotsOf(plot)
    .filter(series.number)
    .map((spot) => (
      <rect
        key={spot.along.key + spot.across.key}
        className="bar"
        {...boxOf(spot)}
        style={{ color: spot.along.line.except && !plot.across.field ? OTHERS_COLOUR : spot.across.colour }}
      />
    ));
  const labels = upright ? labelsOver(bars, box, box.y + box.height + 12, true) : labelsBeside(bars, box);
  const leftOf = (start: number) => box.x + band * bars.filter(({ time }) => time < start).length;
  return {
    height: top + box.height + AXIS_HEIGHT,
    leastHeight: upright ? undefined : 8 + bars.length * leastBand + AXIS_HEIGHT,
    runsRight: upright,
    aside: lanes > 1 && words.charts.sideBySide,
    marks: [figureAxis(figures, box, !upright), labels, rectangles, grainLines(plot, leftOf, box)],
    boxOf,
    spotAt(x, y) {
      const along = bars[Math.floor((upright ? x - box.x : y - box.y) / band)];
      if (!along) return undefined;
      const spots = parts.map((across) => ({ along, across })).filter(series.hasRows);
      return nearest(spots, (spot) => {
        const mark = boxOf(spot);
        const [sideways, upwards] = [gap(x, mark.x, mark.width), gap(y, mark.y, mark.height)];
        return upright === series.stacks ? upwards : sideways;
      });
    },
  };
};
