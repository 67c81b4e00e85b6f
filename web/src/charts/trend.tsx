import { scaleUtc } from "d3-scale";
import { DAY } from "../times";
import { AXIS_HEIGHT, extent, figureAxis, figureScale, nearest } from "./drawing";
import type { Box, Draw } from "./drawing";
import { grainLines, roomAbove } from "./grainLines";
import { spotsOf } from "./plot";
import type { Member } from "./plot";

/** Each date has a dot while there are at least this many pixels for each. */
const DOT_ROOM = 10;

export function timeAxis(members: Pick<Member, "time">[], box: Box) {
  const [first, last] = extent(members.map(({ time }) => time));
  const margin = first === last ? DAY : 0;
  const scale = scaleUtc([first - margin, last + margin], [box.x + 8, box.x + box.width - 8]);
  const ticks = scale.ticks(Math.max(2, box.width / 110)).filter((tick) => tick.getTime() % DAY === 0);
  const areMonths = ticks.every((tick) => tick.getUTCDate() === 1);
  const areYears = areMonths && ticks.length > 1 && ticks.every((tick) => tick.getUTCMonth() === 0);
  const format = new Intl.DateTimeFormat(undefined, {
    timeZone: "UTC",
    year: areMonths && last - first > 300 * DAY ? "numeric" : undefined,
    month: areYears ? undefined : "short",
    day: areMonths && last - first > 300 * DAY ? undefined : "numeric",
  });
  const marks = ticks.map((tick) => (
    <g key={tick.getTime()} className="tick zero">
      <path d={`M${scale(tick)} ${box.y + box.height}v4`} />
      <text x={scale(tick)} y={box.y + box.height + 14} textAnchor="middle">
        {format.format(tick)}
      </text>
    </g>
  ));
  return { x: ({ time }: Pick<Member, "time">) => scale(time), marks };
}

/** A line for each member, on a true time axis. A date without a figure breaks its line. */
export const drawTrend: Draw = (plot, series, { width, height }) => {
  const [least, greatest] = extent(spotsOf(plot).map(series.number));
  const figures = figureScale(
    series,
    [least < greatest / 2 ? Math.min(least, 0) : least, greatest],
    height / 70,
  );
  const top = roomAbove(plot);
  const box = {
    x: figures.width,
    y: top,
    width: width - figures.width - 20,
    height: height - top - AXIS_HEIGHT,
  };
  const y = figures.scale.range([box.y + box.height, box.y]);
  const dates = plot.along.members;
  const time = timeAxis(dates, box);
  const hasDots = box.width / dates.length >= DOT_ROOM;

  function line(across: Member) {
    const places = dates.map((along) => {
      const figure = series.number({ along, across });
      return Number.isFinite(figure) ? `${time.x(along).toFixed(1)} ${y(figure).toFixed(1)}` : "";
    });
    const dots = places.filter(
      (place, index) =>
        place && (hasDots || dates[index]?.kept !== undefined || !(places[index - 1] || places[index + 1])),
    );
    return (
      <g key={across.key} className="line" style={{ color: across.colour }}>
        <path d={places.map((place, index) => place && (places[index - 1] ? "L" : "M") + place).join("")} />
        <path className="dots" d={dots.map((place) => `M${place}h0`).join("")} />
      </g>
    );
  }

  const signs = dates.map(
    (date) =>
      date.mark && (
        <circle
          key={date.key}
          className={date.mark.restated ? "date-sign restated" : "date-sign"}
          cx={time.x(date)}
          cy={box.y + box.height}
          r={2.5}
        />
      ),
  );

  return {
    height,
    runsRight: true,
    marks: [
      figureAxis(figures, box),
      time.marks,
      grainLines(plot, (start) => time.x({ time: start }), box),
      signs,
      plot.across.members.map(line),
    ],
    boxOf: (spot) => ({
      x: time.x(spot.along),
      y: y(series.number(spot)) ?? box.y + box.height,
      width: 0,
      height: 0,
    }),
    spotAt(left, top) {
      const along = nearest(dates, (member) => Math.abs(time.x(member) - left));
      const across =
        along &&
        nearest(plot.across.members, (member) => Math.abs(y(series.number({ along, across: member })) - top));
      return along && across && { along, across };
    },
  };
};
