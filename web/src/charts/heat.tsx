import { isChange } from "../view/view";
import { AXIS_HEIGHT, extent, labelsBeside, labelsOver, LETTER, nearest, widthOf } from "./drawing";
import type { Draw } from "./drawing";
import { heatColour } from "./palette";
import { isOrdered } from "./plan";
import { spotsOf } from "./plot";
import type { Spot } from "./plot";

const ROW = { least: 22, most: 44 };
const WIDEST = 220;

/** One hue from the least figure to the greatest, or two from zero for a change or where some are negative. */
export const drawHeat: Draw = (plot, series, size) => {
  const [rows, columns] = [plot.along.members, plot.across.members];
  const spots = spotsOf(plot).filter(series.hasRows);
  // The others are many members in one, and would outshine every single one.
  const isOthers = ({ along, across }: Spot) => Boolean(along.line.except ?? across.line.except);
  const [least, greatest] = extent(spots.filter((spot) => !isOthers(spot)).map(series.number));
  const isSigned = least < 0 || isChange(series.value);
  function colour(figure: number): string {
    const part = isSigned ? figure / Math.max(-least, greatest) : (figure - least) / (greatest - least);
    // The root keeps small figures apart beside a few large ones.
    return heatColour(Math.sign(part) * Math.sqrt(Math.abs(part)) || 0, isSigned);
  }

  const left = Math.min(widthOf(rows), size.width / 3);
  const top = plot.across.field ? AXIS_HEIGHT : 4;
  const width = Math.min((size.width - left - 8) / columns.length, WIDEST);
  const height = Math.max(ROW.least, Math.min((size.height - top) / rows.length, ROW.most));
  const box = { x: left, y: top, width: width * columns.length, height: height * rows.length };
  const boxOf = ({ along, across }: Spot) => ({
    x: left + columns.indexOf(across) * width,
    y: top + rows.indexOf(along) * height,
    width,
    height,
  });

  const hasFigures =
    width > 6 * LETTER && widthOf(spots.map((spot) => ({ label: series.text(spot) }))) <= width;
  function tile(spot: Spot) {
    const place = boxOf(spot);
    return (
      <g key={spot.along.key + spot.across.key} className="tile">
        <rect {...place} style={{ color: colour(isOthers(spot) ? NaN : series.number(spot)) }} />
        {hasFigures && (
          <text x={place.x + width / 2} y={place.y + height / 2} textAnchor="middle">
            {series.text(spot)}
          </text>
        )}
      </g>
    );
  }

  const [first, last] = [least, greatest].map((end) =>
    nearest(spots, (spot) => Math.abs(series.number(spot) - end)),
  );
  const stops = [0, 0.25, 0.5, 0.75, 1].map((stop) => colour(least + stop * (greatest - least)));
  return {
    height: top + box.height,
    leastHeight: top + rows.length * ROW.least,
    runsRight: false,
    aside: first && last && (
      <>
        {series.text(first)}
        <span className="heat-key" style={{ background: `linear-gradient(to right, ${stops.join()})` }} />
        {series.text(last)}
      </>
    ),
    marks: [
      labelsBeside(rows, box),
      plot.across.field && labelsOver(columns, box, top / 2, isOrdered(plot.across.field)),
      spots.map(tile),
    ],
    boxOf,
    spotAt(x, y) {
      const [along, across] = [rows[Math.floor((y - top) / height)], columns[Math.floor((x - left) / width)]];
      return along && across && { along, across };
    },
  };
};
