import { named } from "../api/cube";
import type { FigureType, Measure, Value } from "../api/types";
import { formatFigure, formatShown, formatSpan, trimScale } from "../format";
import { isPlain } from "../view/view";
import { words } from "../words";
import { fieldsOfCell, narrows } from "./columns";
import type { Listing } from "./load";
import { footerMeasures } from "./queries";

function measureLabel({ label, over_time }: Measure): string {
  const isFold = over_time !== "last" && over_time !== "pool" && over_time !== "operands";
  return isFold ? `${label}, ${words.drill.overTime[over_time]}` : label;
}

/** One for each of the listing's figures. */
function cellLabels({ cell, compared }: Listing): string[] {
  const { value } = cell.drill;
  const dated = (dates: string[]) =>
    `${cell.measure.label}, ${dates.length ? formatSpan(dates) : words.drill.then}`;
  const measures = compared
    ? [compared.now, compared.earlier].map(dated)
    : footerMeasures(cell).map(measureLabel);
  return isPlain(value) ? measures : [...measures, words.drill.shows[value.show ?? "value"]];
}

interface FiguresProps {
  listing: Listing;
  title: string;
  isTitled: boolean;
  labels: string[];
  figures: Value[];
}

function Figures({ listing, title, isTitled, labels, figures }: FiguresProps) {
  const { cell, types } = listing;
  function written(index: number): string {
    const figure = figures[index] ?? null;
    const type = trimScale<FigureType>(types[index] ?? cell.measure, [figure]);
    return index === types.length - 1
      ? formatShown(cell.drill.value, type, figure)
      : formatFigure(type, figure);
  }
  return (
    <div className="figures" role="group" aria-label={title}>
      {isTitled && <b>{title}</b>}
      {labels.map((label, index) => (
        <label key={index}>
          {label} <output>{written(index)}</output>
        </label>
      ))}
    </div>
  );
}

export function DrillFooter({ listing }: { listing: Listing }) {
  const { cell, firstPage, figures, listed } = listing;
  const shared = { listing, isTitled: Boolean(listed) };
  return (
    <footer>
      <span>{words.drill.count(firstPage.count)}</span>
      {listed && (
        <Figures
          {...shared}
          title={words.drill.listed}
          labels={footerMeasures(cell).map(measureLabel)}
          figures={listed}
        />
      )}
      <Figures {...shared} title={words.drill.cell} labels={cellLabels(listing)} figures={figures} />
    </footer>
  );
}

/** Says why the user's roles list fewer rows than their totals count. */
export function NarrowedNote({ listing, onDrop }: { listing: Listing; onDrop: (fields: string[]) => void }) {
  const { cube, view, fields, drill } = listing.cell;
  if (!listing.firstPage.narrowed) return null;
  const filtered = (drill.filters ?? []).map(({ field }) => named(cube.fields, field));
  const inCell = fieldsOfCell(cube, view, drill);
  const culprits = [...new Set([...fields, ...filtered])].filter(
    (field) => narrows(cube, field) && !inCell.includes(field.name),
  );
  const labels = [...new Set(culprits.map(({ label }) => label))];
  return (
    <p className="list-note" role="status">
      {!cube.rights.all_detail && words.drill.onlySomeSingly}{" "}
      {labels.length > 0 && (
        <>
          {words.drill.onlySomeRoles(labels)}{" "}
          <button type="button" className="link" onClick={() => onDrop(culprits.map(({ name }) => name))}>
            {words.drill.drop(labels)}
          </button>
        </>
      )}
      {cube.rights.all_detail && !labels.length && words.drill.narrowedCell}
    </p>
  );
}
