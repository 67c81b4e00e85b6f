/** What a right click offers on a member or a figure. */
import type { Action } from "../ui/Menu";
import { setDepth, setSort, sortBy, toggleMember } from "../view/edits";
import { canExclude, excludeMember, keepOnly } from "../view/narrowing";
import type { PivotLine } from "../api/types";
import type { AxisName, Line, ValueSpec, View } from "../view/view";
import { words } from "../words";
import { fieldAtLevel, lineLabel, memberOf } from "./lines";
import type { Pivot } from "./usePivot";

export interface PivotProps {
  pivot: Pivot;
  /** Applies a change to the current view, which may be newer than the pivot on screen. */
  edit: (change: (view: View) => View) => void;
}

const bare = ({ path, except }: Line): Line => ({ path, except });

/** The cell belongs to the view that is on screen, even if a newer one is loading. */
export function openCell({ pivot, edit }: PivotProps, row: Line, column: Line, value: ValueSpec): void {
  edit(({ saved }) => ({ ...pivot.view, saved, drill: { row: bare(row), column: bare(column), value } }));
}

export function filterActions({ pivot, edit }: PivotProps, axis: AxisName, line: Line): Action[] {
  if (line.except || !line.path.length) return [];
  const { cube } = pivot;
  const label = lineLabel(pivot, axis, line);
  const { field, value } = memberOf(pivot, axis, line.path);
  const keep = () => edit((view) => keepOnly(cube, view, axis, line.path));
  const exclude = () => edit((view) => excludeMember(view, field.name, value));
  const actions: Action[] = [{ label: words.pivot.keepOnly(label), icon: "filter", run: keep }];
  if (canExclude(cube, pivot.view, field.name))
    actions.push({ label: words.pivot.exclude(label), icon: "close", run: exclude });
  return actions;
}

export function levelActions(
  { pivot, edit }: PivotProps,
  axis: AxisName,
  { path, open }: PivotLine,
): Action[] {
  const level = path.length;
  const labelAt = (depth: number) => fieldAtLevel(pivot, axis, depth - 1).label;
  const showLevels = (depth: number) => () => edit((view) => setDepth(view, axis, depth));
  if (open === undefined)
    return level > 1
      ? [
          {
            label: words.pivot.collapseLevel(labelAt(level - 1)),
            icon: "collapse",
            run: showLevels(level - 1),
          },
        ]
      : [];
  const toggle = () => edit((view) => toggleMember(view, axis, path));
  return [
    { label: open ? words.pivot.collapse : words.pivot.expand, icon: open ? "right" : "down", run: toggle },
    { label: words.pivot.expandLevel(labelAt(level)), icon: "unfold", run: showLevels(level + 1) },
    { label: words.pivot.collapseLevel(labelAt(level)), icon: "collapse", run: showLevels(level) },
  ];
}

export function labelSortActions({ edit }: PivotProps, axis: AxisName): Action[] {
  const sort = (descending: boolean) => () =>
    edit((view) => setSort(view, axis, descending ? { descending } : undefined));
  return [
    { label: words.pivot.byLabel, icon: "ascending", run: sort(false) },
    { label: words.pivot.byLabelReversed, icon: "descending", run: sort(true) },
  ];
}

/** A click on a heading sorts the rows. This is the way to sort the columns by a figure. */
export function columnSortActions({ pivot, edit }: PivotProps, row: Line, value: ValueSpec): Action[] {
  if (!pivot.view.columns.fields.length) return [];
  const run = () => edit((view) => setSort(view, "columns", sortBy(row, value, true)));
  return [{ label: words.pivot.sortColumns(lineLabel(pivot, "rows", row)), icon: "descending", run }];
}
