import { named } from "../api/cube";
import { words } from "../words";
import { narrows } from "./columns";
import type { FooterFigure, Listing } from "./source";

function Figures({
  title,
  isTitled,
  figures,
}: {
  title: string;
  isTitled: boolean;
  figures: FooterFigure[];
}) {
  if (!figures.length) return null;
  return (
    <div className="figures" role="group" aria-label={title}>
      {isTitled && <b>{title}</b>}
      {figures.map(({ label, text }, index) => (
        <label key={index}>
          {label} <output>{text}</output>
        </label>
      ))}
    </div>
  );
}

export function DrillFooter({ listing }: { listing: Listing }) {
  const { source, firstPage, whole, listed } = listing;
  return (
    <footer>
      <span>{words.drill.count(firstPage.count)}</span>
      {listed && <Figures title={words.drill.listed} isTitled figures={listed} />}
      <Figures title={source.wholeTitle} isTitled={Boolean(listed)} figures={whole} />
    </footer>
  );
}

/** Says why the user's roles list fewer rows than their totals count. */
export function NarrowedNote({ listing, onDrop }: { listing: Listing; onDrop: (fields: string[]) => void }) {
  const { cube, fields, choices, fieldsOfFigure } = listing.source;
  if (!listing.firstPage.narrowed) return null;
  const filtered = (choices.filters ?? []).map(({ field }) => named(cube.fields, field));
  const culprits = [...new Set([...fields, ...filtered])].filter(
    (field) => narrows(cube, field) && !fieldsOfFigure.includes(field.name),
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
