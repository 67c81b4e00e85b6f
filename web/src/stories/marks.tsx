/** The lines and the changes in a contract's chart. */
import type { Cube, Field } from "../api/types";
import { extent, figureAxis, figureScale } from "../charts/drawing";
import type { Box } from "../charts/drawing";
import { fieldNamed } from "./story";
import type { Contract } from "./story";
import { gapsBefore } from "./time";

/** The pixels that a change's name needs before the next one's. */
const NAME_ROOM = 130;

type Place = (date: string) => number;

interface PanelProps {
  field: Field;
  contract: Contract;
  dates: string[];
  box: Box;
  x: Place;
  cursor?: string;
}

/** A date without a value breaks the line, and a long step between loaded dates is dashed. */
export function Panel({ field, contract, dates, box, x, cursor }: PanelProps) {
  const numbers = dates.map((date) => Number(contract.history.get(date)?.[field.name] ?? NaN));
  const scale = figureScale(
    { isPercent: false, isWhole: field.type === "integer" },
    extent([0, ...numbers]),
    2.5,
  );
  const y = scale.scale.range([box.y + box.height, box.y]);
  const places = dates.map((date, index) => {
    const number = numbers[index] ?? NaN;
    return Number.isFinite(number) ? `${x(date).toFixed(1)} ${y(number).toFixed(1)}` : "";
  });
  const gaps = gapsBefore(dates);
  const steps = (areGaps: boolean) =>
    places
      .map((place, index) =>
        place && places[index - 1] && gaps[index] === areGaps ? `M${places[index - 1]}L${place}` : "",
      )
      .join("");
  const dots = places.map((place, index) => {
    const date = dates[index] ?? "";
    const hasRoom = (other: number) => !places[other] || Math.abs(x(dates[other] ?? date) - x(date)) >= 8;
    return place && (hasRoom(index - 1) || hasRoom(index + 1)) ? `M${place}h0` : "";
  });
  const pointed = cursor && places[dates.indexOf(cursor)];
  return (
    <g>
      {figureAxis(scale, box)}
      <text className="panel-title" x={box.x} y={box.y - 12}>
        {field.label}
      </text>
      <g className="line">
        <path d={steps(false)} />
        <path className="unloaded" d={steps(true)} />
        <path className="dots" d={dots.join("")} />
        {pointed && <path className="pointed" d={`M${pointed}h0`} />}
      </g>
    </g>
  );
}

export function ChangeMarks({
  cube,
  contract,
  box,
  x,
}: {
  cube: Cube;
  contract: Contract;
  box: Box;
  x: Place;
}) {
  const dates = [...new Set(contract.changes.map(({ date }) => date))];
  return dates.map((date, index) => {
    const names = contract.changes
      .filter((change) => change.date === date)
      .map(({ field }) => fieldNamed(cube, field)?.label ?? field);
    const hasRoom = x(date) - x(dates[index - 1] ?? date) >= NAME_ROOM || index === 0;
    const isAtStart = x(date) - box.x < NAME_ROOM;
    return (
      <g key={date} className="change-mark">
        <path d={`M${x(date)} ${box.y - 6}V${box.y + box.height}`} />
        <path className="head" d={`M${x(date)} ${box.y - 15}l4.5 4.5-4.5 4.5-4.5-4.5z`} />
        {hasRoom && !isAtStart && (
          <text x={x(date) - 9} y={box.y - 10} textAnchor="end">
            {names.slice(0, 2).join(", ") + (names.length > 2 ? "…" : "")}
          </text>
        )}
      </g>
    );
  });
}
