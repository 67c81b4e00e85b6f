import { useMemo } from "react";
import { named } from "../api/cube";
import { formatFigure, trimScale } from "../format";
import { Grid } from "../ui/Grid";
import { measureNames } from "../view/view";
import type { GridCell, GridRow } from "../ui/Grid";
import { toggleMember } from "../view/edits";
import type { Path } from "../view/view";
import { words } from "../words";
import { columnsOf, headingsOf, linesUnder } from "./layout";
import { cellKey } from "./load";
import type { Pivot } from "./load";
import { isExpanded, MemberHeading } from "./MemberHeading";
import { levelsOf } from "./members";
import type { Member } from "./members";
import { PivotHead } from "./PivotHead";
import type { PivotProps } from "./PivotHead";

const INDENT = 18;

function measuresOf({ cube, view, figures }: Pivot) {
  return measureNames(view).map((name, index) => {
    const values = Array.from(figures.values(), (cell) => cell[index] ?? null);
    return trimScale(named(cube.measures, name), values);
  });
}

export function PivotGrid({ pivot, edit }: PivotProps) {
  const { view } = pivot;
  const lines = useMemo(() => linesUnder(pivot.rows), [pivot]);
  const columns = columnsOf(pivot.columns);
  const headings = headingsOf(pivot.columns, levelsOf(pivot.columns).length - 1);
  const measures = useMemo(() => measuresOf(pivot), [pivot]);

  function figureCells(row?: Path): GridCell[] {
    return columns.flatMap(({ path: column, children }) => {
      const figures = row && pivot.figures.get(cellKey(row, column));
      return measures.map((measure, index): GridCell => {
        const className = `number${index ? "" : " edge"}${children.length ? " total" : ""}`;
        if (!figures) return { className, content: null };
        // The cell belongs to the view that is on screen, even if a newer one is loading.
        const onOpen = () =>
          edit(() => ({
            ...view,
            drill: { row: { path: row }, column: { path: column }, value: { measure: measure.name } },
          }));
        return { className, content: formatFigure(measure, figures[index] ?? null), onOpen };
      });
    });
  }

  function memberRow(member: Member): GridRow {
    const { path } = member;
    const expanded = isExpanded(pivot, "rows", member);
    const indent = path.length - 1 + (expanded === undefined && path.length > 1 ? 1 : 0);
    const content = (
      <span className="member" style={{ paddingLeft: indent * INDENT }}>
        <MemberHeading pivot={pivot} axis="rows" member={member} />
      </span>
    );
    const toggle = () => edit((current) => toggleMember(current, "rows", path));
    const header = { content, expanded, onOpen: expanded === undefined ? undefined : toggle };
    return { className: expanded ? "subtotal" : undefined, cells: [header, ...figureCells(path)] };
  }

  function restRow({ path, children, count }: Member): GridRow {
    const hasMore = false;
    const content = (
      <span className="member" style={{ paddingLeft: (path.length + 1) * INDENT }}>
        <small>{words.pivot.shown(children.length, count)} · </small>
        {hasMore ? <span className="link">{words.pivot.more}</span> : <small>{words.pivot.narrow}</small>}
      </span>
    );
    const onOpen = undefined;
    return { cells: [{ content, onOpen }, ...figureCells()] };
  }

  function row(index: number): GridRow {
    const line = lines[index];
    if (!line) return { cells: [] };
    return line.isRest ? restRow(line.member) : memberRow(line.member);
  }

  return (
    <Grid
      label={words.pivot.title}
      head={<PivotHead pivot={pivot} edit={edit} headings={headings} />}
      headRows={headings.length + 1}
      rowCount={lines.length}
      row={row}
      foot={{ cells: [{ content: words.pivot.total }, ...figureCells([])] }}
      layout={pivot}
      order={JSON.stringify(view.rows.sort)}
    />
  );
}
