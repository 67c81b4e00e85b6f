import { useRef, useState } from "react";
import type { PivotLine } from "../api/types";
import { isMixed } from "../currencies/currencies";
import { formatShown } from "../format";
import { copyTable } from "../ui/clipboard";
import { GridTable } from "../ui/GridTable";
import type { GridCell, GridRow, Place, Selection } from "../ui/GridTable";
import { ContextMenu } from "../ui/Menu";
import type { Action } from "../ui/Menu";
import { indexesOf, useColumnWindow, useRoom, useRowWindow } from "../ui/useGridWindow";
import { toggleMember } from "../view/edits";
import { isChange } from "../view/view";
import { words } from "../words";
import { columnSortActions, filterActions, labelSortActions, levelActions, openCell } from "./actions";
import type { PivotProps } from "./actions";
import { selectedTable } from "./copy";
import { headingsOf } from "./headings";
import { cellAt, columnAt, depthOf, lineIndexOf, rowAt, rowCount, valueIndexOf } from "./lines";
import { MemberHeading } from "./MemberHeading";
import { PivotHead } from "./PivotHead";
import { useHeat } from "./useHeat";
import { startOf, useFollowingWindow } from "./usePivot";
import type { Spans } from "./usePivot";
import { INDENT, useSizes } from "./useSizes";

const pending = <span className="pending" />;

function rowHeader({ pivot, edit }: PivotProps, line?: PivotLine): GridCell {
  if (!line) return { content: pending };
  if (!depthOf(line)) return { content: words.pivot.total };
  // A line with no arrow leaves room for one, if there are any beside or above it.
  const hasGap = line.open === undefined && pivot.view.rows.fields.length > 1;
  const content = (
    <span className="member" style={{ paddingLeft: (depthOf(line) - (hasGap ? 0 : 1)) * INDENT }}>
      <MemberHeading pivot={pivot} axis="rows" line={line} />
    </span>
  );
  const toggle = () => edit((view) => toggleMember(view, "rows", line.path));
  return { content, expanded: line.open, onOpen: line.open === undefined ? undefined : toggle };
}

/** A change that rounds to nothing has no sign, and gets no mark. */
const trendOf = (text: string) =>
  /[-−]/.test(text) ? "change down" : text.includes("+") ? "change up" : "change";

function menuAt(props: PivotProps, { row, column }: Place, copy: Action): Action[][] {
  const { pivot } = props;
  const line = rowAt(pivot, row);
  const across = column ? columnAt(pivot, column - 1) : { path: [] };
  const value = pivot.shown[column && valueIndexOf(pivot, column - 1)];
  if (!line || !across || !value) return [[copy]];
  const run = () => openCell(props, line, across, value);
  const first: Action[] = [{ label: words.pivot.showRows, icon: "rows", run }, copy];
  const filters = filterActions(props, "rows", line);
  if (!column) return [first, levelActions(props, "rows", line), filters, labelSortActions(props, "rows")];
  return [first, filters, filterActions(props, "columns", across), columnSortActions(props, line, value)];
}

export function PivotGrid({ moveWindow, ...props }: PivotProps & { moveWindow?: (next: Spans) => void }) {
  const { pivot } = props;
  const { view, shown } = pivot;
  const sizes = useSizes(pivot);
  const heatOf = useHeat(pivot);
  const [menu, setMenu] = useState<{ anchor: HTMLElement; actions: Action[][] }>();

  const scroller = useRef<HTMLDivElement>(null);
  const room = useRoom(scroller);
  const rows = useRowWindow(scroller, room, rowCount(pivot), startOf(view, "rows"));
  const all = {
    count: pivot.columns.count * shown.length,
    frozenWidth: sizes.rowHeader,
    widthOf: (column: number) => sizes.values[valueIndexOf(pivot, column)]?.width ?? 0,
  };
  const columns = useColumnWindow(scroller, room, all, startOf(view, "columns"));
  const inSight = indexesOf(columns);
  const [firstLine, lastLine] = [lineIndexOf(pivot, columns.first), lineIndexOf(pivot, inSight.at(-1) ?? 0)];
  useFollowingWindow(
    pivot,
    { rows, columns: { first: firstLine, size: lastLine - firstLine + 1 } },
    moveWindow,
  );

  function figureCell(row: number, column: number): GridCell {
    const [line, across, index] = [rowAt(pivot, row), columnAt(pivot, column), valueIndexOf(pivot, column)];
    const [cell, value, size] = [cellAt(pivot, row, column), shown[index], sizes.values[index]];
    const isTotal = across?.open || (across && !depthOf(across) && view.columns.fields.length);
    const classes = ["number", index ? "" : "edge", isTotal ? "total" : ""];
    if (!line || !across || !cell || !value || !size)
      return { className: classes.join(" "), content: cell === undefined && pending };
    const figure = cell[index] ?? null;
    const content = formatShown(value, size.type, figure);
    if (isMixed(figure))
      return {
        className: `${classes.join(" ")} missing`,
        content: <span title={words.currencies.mixedHint}>{content}</span>,
        onOpen: () => openCell(props, line, across, value),
      };
    if (figure !== null && typeof figure === "object")
      return { className: `${classes.join(" ")} missing`, content };
    classes.push(isChange(value) ? trendOf(content) : "", heatOf(line, across, index, figure));
    return { className: classes.join(" "), content, onOpen: () => openCell(props, line, across, value) };
  }

  function row(index: number): GridRow {
    const line = rowAt(pivot, index);
    const cells = [rowHeader(props, line), ...inSight.map((column) => figureCell(index, column))];
    return { className: line?.open ? "subtotal" : undefined, cells };
  }

  const copy = (selection: Selection) => copyTable(selectedTable(pivot, sizes, selection));
  const onMenu = (anchor: HTMLElement, actions: Action[][]) => setMenu({ anchor, actions });
  const headings = headingsOf(pivot, inSight);
  const lastWhole = lineIndexOf(pivot, columns.first + columns.whole - 1);
  const isWide = columns.travel > 0 && view.columns.fields.length > 0;
  return (
    <>
      <GridTable
        label={words.pivot.title}
        head={
          <PivotHead
            {...props}
            headings={headings}
            columns={inSight}
            top={rowAt(pivot, rows.first)}
            onMenu={onMenu}
          />
        }
        headRows={headings.length + 1}
        row={row}
        foot={row(rows.count)}
        scroller={scroller}
        room={room}
        rows={rows}
        columns={columns}
        note={
          isWide
            ? words.pivot.columnsInSight(firstLine + 1, lastWhole + 1, pivot.columns.count)
            : rows.travel === 0 && words.pivot.hint
        }
        onCopy={copy}
        onMenu={(place, cell, selection) =>
          onMenu(
            cell,
            menuAt(props, place, { label: words.pivot.copy, icon: "copy", run: () => copy(selection) }),
          )
        }
      />
      {menu && <ContextMenu {...menu} label={words.pivot.menu} onClose={() => setMenu(undefined)} />}
    </>
  );
}
