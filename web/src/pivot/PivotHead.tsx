import type { MouseEvent } from "react";
import type { PivotLine } from "../api/types";
import { Icon } from "../ui/Icon";
import type { Action } from "../ui/Menu";
import { cycleSort, sortOn, toggleMember } from "../view/edits";
import { isPlain } from "../view/view";
import type { Line, ValueSpec } from "../view/view";
import { words } from "../words";
import { filterActions, labelSortActions, levelActions } from "./actions";
import type { PivotProps } from "./actions";
import { hasCaptions, valueHeading } from "./headings";
import type { Heading } from "./headings";
import { columnAt, depthOf, fieldAtLevel, levelLabels, pathLabels, valueIndexOf } from "./lines";
import { MemberHeading } from "./MemberHeading";

interface HeadProps extends PivotProps {
  onMenu: (anchor: HTMLElement, actions: Action[][]) => void;
}

function ColumnHeading({ heading, onMenu, ...props }: HeadProps & { heading: Heading }) {
  const { line, isTotal, columns, rows } = heading;
  const spans = { colSpan: columns, rowSpan: rows };
  if (!line)
    return (
      <td {...spans} className="heading">
        <span className="pending" />
      </td>
    );
  if (isTotal)
    return (
      <th {...spans} scope="col" className="heading total">
        {line.path.length ? words.pivot.subtotal : words.pivot.total}
      </th>
    );

  const content = <MemberHeading pivot={props.pivot} axis="columns" line={line} />;
  const toggle = () => props.edit((view) => toggleMember(view, "columns", line.path));
  const openMenu = (event: MouseEvent<HTMLElement>) => {
    event.preventDefault();
    const groups = [levelActions(props, "columns", line), filterActions(props, "columns", line)];
    onMenu(event.currentTarget, [...groups, labelSortActions(props, "columns")]);
  };
  return (
    <th {...spans} scope="col" className="heading" onContextMenu={openMenu}>
      {line.open === undefined ? (
        <span className="member">{content}</span>
      ) : (
        <button type="button" className="member" aria-expanded={line.open} onClick={toggle}>
          {content}
        </button>
      )}
    </th>
  );
}

interface SortingProps extends PivotProps {
  className: string;
  label: string;
  /** A second line. */
  note: string;
  column: Line;
  value?: ValueSpec;
}

function SortingHeading({ pivot, edit, className, label, note, column, value }: SortingProps) {
  const sort = sortOn(pivot.view, column, value);
  const direction = sort && (sort.descending ? "descending" : "ascending");
  return (
    <th scope="col" className={className} aria-sort={direction}>
      <button
        type="button"
        className="sort"
        title={words.pivot.sortBy(value && note ? `${label}, ${note}` : label)}
        onClick={() => edit((view) => cycleSort(view, column, value))}
      >
        <span className="sort-label">
          <span>{label}</span>
          {note && <small> {note}</small>}
        </span>
        {direction && <Icon name={direction} />}
      </button>
    </th>
  );
}

/** It names the parents of the first row in sight, which have scrolled away. */
function Corner({ top, ...props }: PivotProps & { top?: PivotLine }) {
  const { pivot } = props;
  const labels = levelLabels(pivot, "rows");
  if (!labels) return <td className="corner" />;
  const parents = top ? pathLabels(pivot, "rows", top.path.slice(0, depthOf(top) - 1)) : [];
  const note = parents.length ? words.pivot.within(parents) : "";
  return <SortingHeading {...props} className="corner" label={labels} note={note} column={{ path: [] }} />;
}

interface PivotHeadProps extends HeadProps {
  headings: Heading[][];
  columns: number[];
  /** The first row in sight. */
  top?: PivotLine;
}

export function PivotHead({ headings, columns, top, onMenu, ...props }: PivotHeadProps) {
  const { pivot } = props;
  const hasNotes = !pivot.shown.every(isPlain) || pivot.view.rows.fields.length > 1;

  function valueCell(column: number) {
    const [line, index] = [columnAt(pivot, column), valueIndexOf(pivot, column)];
    const className = index ? "number" : "number edge";
    if (!line) return <td key={column} className={className} />;
    const { label, how } = valueHeading(pivot, index);
    return (
      <SortingHeading
        key={column}
        {...props}
        className={className}
        label={label}
        note={how}
        column={line}
        value={pivot.shown[index]}
      />
    );
  }

  return (
    <>
      {headings.map((row, level) => (
        <tr key={level} className={hasCaptions(pivot, "columns", level) ? "tall" : undefined}>
          <th className="corner level">{fieldAtLevel(pivot, "columns", level).label}</th>
          {row.map((heading) => (
            <ColumnHeading key={heading.key} {...props} heading={heading} onMenu={onMenu} />
          ))}
        </tr>
      ))}
      <tr className={hasNotes ? "tall" : undefined}>
        <Corner {...props} top={top} />
        {columns.map(valueCell)}
      </tr>
    </>
  );
}
