import { Heading } from "react-aria-components";
import { named } from "../api/cube";
import type { Cube } from "../api/types";
import { describeFilter } from "../filters/describe";
import { formatMember } from "../format";
import type { Axis, Line } from "../view/view";
import { words } from "../words";
import type { Cell } from "./queries";

const NAMED_MEMBERS = 3;

interface Part {
  label: string;
  text: string;
  isAbsent?: boolean;
}

function partsOf(cube: Cube, axis: Axis, { path, except }: Line): Part[] {
  return axis.fields.slice(0, path.length + (except ? 1 : 0)).map((name, level) => {
    const field = named(cube.fields, name);
    const value = path[level];
    if (value !== undefined)
      return {
        label: field.label,
        text: formatMember(field, value),
        isAbsent: value === null || value === "",
      };
    const first = (except ?? []).slice(0, NAMED_MEMBERS).map((each) => formatMember(field, each));
    return { label: field.label, text: words.drill.others(first, (except?.length ?? 0) - first.length) };
  });
}

const membersOf = ({ cube, view, drill }: Cell) => [
  ...partsOf(cube, view.rows, drill.row),
  ...partsOf(cube, view.columns, drill.column),
];

/** What an export of the list is called. */
export function cellName(cell: Cell): string {
  return [words.drill.title(cell.measure.label), ...membersOf(cell).map(({ text }) => text)].join(", ");
}

export function CellTitle({ cell }: { cell: Cell }) {
  const { cube, view, measure } = cell;
  const members = membersOf(cell);
  const filters = view.filters.map((filter): Part => ({
    label: named(cube.fields, filter.field).label,
    text: describeFilter(cube, filter),
  }));
  const parts = [...(members.length ? members : [{ label: "", text: words.drill.total }]), ...filters];
  return (
    <Heading slot="title" className="cell-title">
      {words.drill.title(measure.label)}{" "}
      {parts.map(({ label, text, isAbsent }: Part, index) => (
        <span key={index}>
          <small>{label}</small> <bdi className={isAbsent ? "clip absent" : "clip"}>{text}</bdi>{" "}
        </span>
      ))}
    </Heading>
  );
}
