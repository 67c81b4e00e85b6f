import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { datesCaption, hasDateAxis } from "../dates/captions";
import { IconButton } from "../ui/controls";
import { ErrorNotice, Loading, Notice } from "../ui/Notice";
import { collapseAll, showMore, swapAxes } from "../view/edits";
import { axisNames } from "../view/view";
import type { AxisName, View, ViewProps } from "../view/view";
import { words } from "../words";
import { loadPivot } from "./load";
import { canShowMore, isCut, levelsOf } from "./members";
import { PivotGrid } from "./PivotGrid";
import type { PivotProps } from "./PivotHead";
import "./pivot.css";

function CutNotice({ pivot, edit, axis }: PivotProps & { axis: AxisName }) {
  const cut = levelsOf(pivot[axis]).flat().find(isCut);
  if (!cut) return null;
  return (
    <p className="cut" role="status">
      {words.pivot.cut[axis]} {words.pivot.shown(cut.children.length, cut.count)} ·{" "}
      {canShowMore(pivot.view, axis) ? (
        <button type="button" className="link" onClick={() => edit((view) => showMore(view, axis))}>
          {words.pivot.more}
        </button>
      ) : (
        words.pivot.narrow
      )}
    </p>
  );
}

/** What makes a pivot a different table, which starts at its top. Expanding a member does not. */
const tableKey = ({ rows, columns, filters }: View) => JSON.stringify([rows.fields, columns.fields, filters]);

export function PivotPanel({ cube, view, onChange }: ViewProps) {
  const asked = { ...view, drill: undefined };
  const hasMeasures = view.measures.length > 0;
  const { data, error, isFetching, isPlaceholderData, refetch } = useQuery({
    queryKey: ["pivot", cube.dates, asked],
    queryFn: ({ signal }) => loadPivot(cube, asked, signal),
    placeholderData: keepPreviousData,
    enabled: hasMeasures,
  });
  const pivot = hasMeasures && !error ? data : undefined;

  function edit(change: (view: View) => View) {
    // The paths on screen mean nothing once the levels have changed.
    const levels = (of: View) => JSON.stringify([of.rows.fields, of.columns.fields]);
    if (pivot && levels(pivot.view) === levels(view)) onChange(change(view));
  }

  function content() {
    if (!hasMeasures) return <Notice title={words.pivot.noMeasures} hint={words.pivot.noMeasuresHint} />;
    if (error) return <ErrorNotice error={error} onRetry={() => void refetch()} />;
    if (!pivot) return <Loading />;
    if (!pivot.figures.size) return <Notice title={words.pivot.empty} hint={words.pivot.emptyHint} />;
    return (
      <>
        <PivotGrid key={tableKey(pivot.view)} pivot={pivot} edit={edit} />
        {axisNames.map((axis) => (
          <CutNotice key={axis} pivot={pivot} edit={edit} axis={axis} />
        ))}
      </>
    );
  }

  return (
    <section
      className="pivot"
      aria-label={words.pivot.title}
      aria-busy={isFetching}
      data-outdated={isPlaceholderData || undefined}
    >
      <header>
        <h2>
          {pivot &&
            datesCaption(pivot.cube, pivot.view.measures, pivot.dates, hasDateAxis(pivot.cube, pivot.view))}
        </h2>
        <small>{isFetching ? words.app.loading : words.pivot.hint}</small>
        <IconButton
          icon="collapse"
          label={words.shelves.collapse}
          disabled={!view.rows.open.length && !view.columns.open.length}
          onClick={() => onChange(collapseAll(view))}
        />
        <IconButton icon="swap" label={words.shelves.swap} onClick={() => onChange(swapAxes(view))} />
      </header>
      {content()}
    </section>
  );
}
