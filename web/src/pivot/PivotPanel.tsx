import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { datesCaption, hasDateAxis } from "../dates/captions";
import { Caption } from "../ui/Toolbar";
import { ErrorNotice, Loading, Notice } from "../ui/Notice";
import { measureNames } from "../view/view";
import type { View, ViewProps } from "../view/view";
import { words } from "../words";
import { loadPivot } from "./load";
import { PivotGrid } from "./PivotGrid";
import "./pivot.css";

/** What makes a pivot a different table, which starts at its top. Expanding a member does not. */
const tableKey = ({ rows, columns, filters }: View) => JSON.stringify([rows.fields, columns.fields, filters]);

export function PivotPanel({ cube, view, onChange }: ViewProps) {
  const asked = { ...view, drill: undefined };
  const hasMeasures = measureNames(view).length > 0;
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
      {pivot && (
        <Caption
          text={datesCaption(
            pivot.cube,
            measureNames(pivot.view),
            pivot.dates,
            hasDateAxis(pivot.cube, pivot.view),
          )}
        />
      )}
      {content()}
    </section>
  );
}
