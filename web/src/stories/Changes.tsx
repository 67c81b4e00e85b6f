import type { Cube } from "../api/types";
import { formatDay } from "../format";
import { MemberLabel } from "../ui/controls";
import { words } from "../words";
import { BorrowerLink } from "./links";
import { Section, useSome } from "./parts";
import type { StoryProps } from "./parts";
import { fieldNamed, fieldsOf, textOf } from "./story";
import type { Change, Contract } from "./story";

const { stories } = words;

/** The server spells a change's values as text, whatever their type. */
function valueIn(cube: Cube, change: Change, when: "before" | "after") {
  const isBoolean = fieldNamed(cube, change.field)?.type === "boolean";
  return isBoolean && change[when] !== null ? change[when] === "true" : change[when];
}

export function changeText(cube: Cube, change: Change): string {
  const field = fieldNamed(cube, change.field);
  const text = (when: "before" | "after") => textOf(field, valueIn(cube, change, when));
  return stories.changed(field?.label ?? change.field, text("before"), text("after"));
}

export function Changes({ cube, story, to, contract }: StoryProps & { contract: Contract }) {
  const [changes, more] = useSome(contract.changes);
  const { borrower, manager, product } = cube.loans ?? {};
  const names = [borrower, manager, product, ...cube.hierarchies.flatMap(({ levels }) => levels)];
  const watched = fieldsOf(cube, story).filter(
    ({ name, kind }) => kind === "column" && names.includes(name) && ![cube.date, ...cube.key].includes(name),
  );
  if (!watched.length && !changes.length) return null;

  function cell(change: Change, when: "before" | "after") {
    const field = fieldNamed(cube, change.field);
    const label = field && <MemberLabel field={field} value={valueIn(cube, change, when)} />;
    return (
      <td>
        <BorrowerLink cube={cube} borrower={change.field === borrower ? change[when] : undefined} to={to}>
          {label}
        </BorrowerLink>
      </td>
    );
  }

  return (
    <Section title={stories.changes}>
      {changes.length ? (
        <table className="story-table changes">
          <thead>
            <tr>
              {[stories.date, stories.field, stories.before, stories.after].map((heading) => (
                <th key={heading}>{heading}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {changes.map((change) => (
              <tr key={change.date + change.field}>
                <td>{formatDay(change.date)}</td>
                <td>{fieldNamed(cube, change.field)?.label}</td>
                {cell(change, "before")}
                {cell(change, "after")}
              </tr>
            ))}
          </tbody>
        </table>
      ) : (
        <p className="story-none">{stories.noChanges(watched.map(({ label }) => label))}</p>
      )}
      {more}
    </Section>
  );
}
