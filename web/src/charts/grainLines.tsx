/** On a time axis, a dashed line wherever the grain changes, with the names of both sides where they fit. */
import { words } from "../words";
import { extent } from "./drawing";
import type { Box } from "./drawing";
import type { Plot } from "./plot";

/** The pixels that the name of a grain needs. */
const NAME_ROOM = 50;

function edgesOf({ grain, along }: Plot) {
  if (!grain) return [];
  const { grains } = words.history;
  const [first, last] = extent(along.members.map(({ time }) => time).filter(Number.isFinite));
  const hasMonths = grain.months !== grain.days;
  return [
    ...(grain.months && hasMonths ? [{ day: grain.months, before: grains.years, after: grains.months }] : []),
    { day: grain.days, before: hasMonths ? grains.months : grains.years, after: grains.days },
  ]
    .map((edge) => ({ ...edge, time: Date.parse(edge.day) }))
    .filter(({ time }) => first < time && time <= last);
}

/** The names stand above the plot. */
export const roomAbove = (plot: Plot) => (edgesOf(plot).length ? 22 : 8);

export function grainLines(plot: Plot, x: (time: number) => number, box: Box) {
  const edges = edgesOf(plot);
  return edges.map(({ day, time, before, after }, index) => {
    const [at, previous] = [x(time), edges[index - 1]];
    const hasRoomBefore = at - (previous ? x(previous.time) : 0) > NAME_ROOM;
    const hasRoomAfter = index === edges.length - 1 && box.x + box.width - at > NAME_ROOM / 4;
    return (
      <g key={day} className="grain-line">
        <path d={`M${at} 2V${box.y + box.height}`} />
        {hasRoomBefore && (
          <text x={at - 4} y={8} textAnchor="end">
            {before}
          </text>
        )}
        {hasRoomAfter && (
          <text x={at + 4} y={8}>
            {after}
          </text>
        )}
      </g>
    );
  });
}
