import { IconButton } from "../ui/controls";
import { collapseAll, setDepth, swapAxes } from "../view/edits";
import type { Axis, ViewProps } from "../view/view";
import { words } from "../words";

const isCollapsed = ({ depth, open }: Axis) => depth === 1 && !open.length;

export function PivotTools({ view, onChange }: ViewProps) {
  const canExpand = ({ fields, depth, closed }: Axis) => depth < fields.length || closed.length > 0;
  const name = canExpand(view.rows) ? "rows" : "columns";
  const { depth, closed } = view[name];
  const swap = <IconButton icon="swap" label={words.pivot.swap} onClick={() => onChange(swapAxes(view))} />;
  if (view.chart) return swap;
  return (
    <>
      <IconButton
        icon="unfold"
        label={words.pivot.expandNext}
        disabled={!canExpand(view[name])}
        onClick={() => onChange(setDepth(view, name, closed.length ? depth : depth + 1))}
      />
      <IconButton
        icon="collapse"
        label={words.pivot.collapseAll}
        disabled={isCollapsed(view.rows) && isCollapsed(view.columns)}
        onClick={() => onChange(collapseAll(view))}
      />
      {swap}
    </>
  );
}
