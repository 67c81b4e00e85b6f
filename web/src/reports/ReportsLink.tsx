import { useState } from "react";
import type { Cube, Model } from "../api/types";
import type { View } from "../view/view";
import { words } from "../words";
import { carriedFrom, freshState, hasReports, reportHref } from "./state";
import type { ReportState } from "./state";

interface ReportsLinkProps {
  model?: Model;
  cube?: Cube;
  /** The pivot on screen, or else the report. */
  view?: View;
  state?: ReportState;
}

/** Leads back to the report last seen, with the pivot's filters and date if it has any. */
export function ReportsLink({ model, cube, view, state }: ReportsLinkProps) {
  const [last, setLast] = useState<ReportState>();
  if (state && (!last || reportHref(state) !== reportHref(last))) setLast(state);
  const target = cube && hasReports(cube) ? cube : model?.cubes.find(hasReports);
  if (!target) return null;
  const before = last?.cube === target.name ? { ...last, drill: undefined } : freshState(target);
  const isNarrowed = view?.cube === target.name && (view.filters.length > 0 || view.dates !== undefined);
  return (
    <a
      href={reportHref(isNarrowed ? carriedFrom(target, view, before) : before)}
      aria-current={state && "page"}
    >
      {words.reports.title}
    </a>
  );
}
