import { named } from "../api/cube";
import { SortHeader } from "../ui/controls";
import { cycleSort, sortOn, toggleMember } from "../view/edits";
import { pathKey } from "../view/view";
import { measureNames } from "../view/view";
import type { View } from "../view/view";
import { words } from "../words";
import { columnsOf } from "./layout";
import type { Heading } from "./layout";
import type { Pivot } from "./load";
import { isExpanded, MemberHeading } from "./MemberHeading";

export interface PivotProps {
  pivot: Pivot;
  /** Applies a change to the current view, which may be newer than the pivot on screen. */
  edit: (change: (view: View) => View) => void;
}

function ColumnHeading({ pivot, edit, heading }: PivotProps & { heading: Heading }) {
  const { member, isTotal, columns, rows } = heading;
  const spans = { colSpan: columns * measureNames(pivot.view).length, rowSpan: rows, scope: "col" };
  if (isTotal)
    return (
      <th {...spans} className="heading total">
        {member.path.length ? words.pivot.subtotal : words.pivot.total}
      </th>
    );

  const expanded = isExpanded(pivot, "columns", member);
  const content = <MemberHeading pivot={pivot} axis="columns" member={member} />;
  const toggle = () => edit((view) => toggleMember(view, "columns", member.path));
  return (
    <th {...spans} className="heading">
      {expanded === undefined ? (
        <span className="member">{content}</span>
      ) : (
        <button type="button" className="member" aria-expanded={expanded} onClick={toggle}>
          {content}
        </button>
      )}
    </th>
  );
}

export function PivotHead({ pivot, edit, headings }: PivotProps & { headings: Heading[][] }) {
  const { cube, view } = pivot;
  const labels = (fields: string[]) => fields.map((name) => named(cube.fields, name).label).join(" › ");
  return (
    <>
      {headings.map((row, level) => (
        <tr key={level}>
          <th className="corner level">{labels(view.columns.fields.slice(level, level + 1))}</th>
          {row.map((heading) => (
            <ColumnHeading key={pathKey(heading.member.path)} pivot={pivot} edit={edit} heading={heading} />
          ))}
        </tr>
      ))}
      <tr>
        {view.rows.fields.length ? (
          <SortHeader
            className="corner"
            label={labels(view.rows.fields)}
            sort={sortOn(view, { path: [] })}
            onSort={() => edit((current) => cycleSort(current, { path: [] }))}
          />
        ) : (
          <td className="corner" />
        )}
        {columnsOf(pivot.columns).flatMap(({ path }) =>
          measureNames(view).map((measure, index) => (
            <SortHeader
              key={pathKey([...path, measure])}
              className={index ? "number" : "number edge"}
              label={named(cube.measures, measure).label}
              sort={sortOn(view, { path }, { measure })}
              onSort={() => edit((current) => cycleSort(current, { path }, { measure }))}
            />
          )),
        )}
      </tr>
    </>
  );
}
