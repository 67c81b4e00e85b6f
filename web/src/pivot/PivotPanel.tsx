import { useIsFetching } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { datesCaption, hasDateAxis } from "../dates/captions";
import { MarksNote, MarkTag } from "../dates/marks";
import { GrainNote } from "../history/grain";
import { ErrorNotice, Loading, Notice } from "../ui/Notice";
import { Caption } from "../ui/Toolbar";
import { axisNames, measureNames } from "../view/view";
import type { View, ViewProps } from "../view/view";
import { words } from "../words";
import { MixedNote } from "./MixedNote";
import { PivotGrid } from "./PivotGrid";
import { usePivot } from "./usePivot";
import type { Pivot, PivotQuestion } from "./usePivot";
import "./pivot.css";

const captionOf = ({ cube, view, dates }: Pivot) =>
  datesCaption(cube, measureNames(view), dates, hasDateAxis(cube, view));
const isEmpty = ({ view, rows, columns, total }: Pivot) =>
  !(view.rows.fields.length && rows.count) && columns.count <= 1 && !total.some(Boolean);

function Remarks({ pivot }: { pivot: Pivot }) {
  const leftOut = axisNames.flatMap((name) =>
    pivot[name].left_out ? words.pivot.leftOut[name](pivot[name].left_out) : [],
  );
  const remarks = [...(pivot.narrowed ? [words.pivot.narrowed] : []), ...leftOut];
  return remarks.map((remark) => (
    <p key={remark} className="remark" role="status">
      {remark}
    </p>
  ));
}

/** It is also busy with a question whose view is not on screen yet. */
function Section({ isOutdated, children }: { isOutdated: boolean; children: ReactNode }) {
  const isBusy = useIsFetching({ queryKey: ["pivot"] }) > 0;
  return (
    <section
      className="pivot"
      aria-label={words.pivot.title}
      aria-busy={isBusy}
      data-outdated={isOutdated || undefined}
    >
      {children}
    </section>
  );
}

export function PivotPanel({ view, onChange, question }: ViewProps & { question: PivotQuestion }) {
  const { query, isOutdated, moveWindow } = usePivot(question);
  const { data, error, refetch } = query;
  const hasValues = view.values.length > 0;
  const pivot = hasValues && !error ? data : undefined;

  function edit(change: (view: View) => View) {
    // The paths on screen mean nothing once the levels have changed.
    const levels = (of: View) => JSON.stringify([of.rows.fields, of.columns.fields]);
    if (pivot && levels(pivot.view) === levels(view)) onChange(change(view));
  }

  function content() {
    if (!hasValues) return <Notice title={words.pivot.noMeasures} hint={words.pivot.noMeasuresHint} />;
    if (error) return <ErrorNotice error={error} onRetry={() => void refetch()} />;
    if (!pivot) return <Loading />;
    if (isEmpty(pivot)) return <Notice title={words.pivot.empty} hint={words.pivot.emptyHint} />;
    return <PivotGrid pivot={pivot} edit={edit} moveWindow={moveWindow} />;
  }

  return (
    <Section isOutdated={isOutdated}>
      {pivot && (
        <Caption text={captionOf(pivot)} isOutdated={isOutdated}>
          {!hasDateAxis(pivot.cube, pivot.view) && <MarkTag marks={pivot.marks} />}
        </Caption>
      )}
      {content()}
      <GrainNote grain={pivot?.grain} />
      <MarksNote marks={pivot?.marks} />
      {pivot && <Remarks pivot={pivot} />}
      {pivot && <MixedNote pivot={pivot} edit={edit} />}
    </Section>
  );
}
