import { Heading } from "react-aria-components";
import { named } from "../api/cube";
import type { Field, Value } from "../api/types";
import { describeFilter } from "../filters/describe";
import { formatMember, isAbsent } from "../format";
import type { Filter } from "../view/view";
import { words } from "../words";
import type { Source, TitlePart } from "./source";

const NAMED_MEMBERS = 3;

export function memberPart(field: Field, value: Value, label = field.label): TitlePart {
  return { label, text: formatMember(field, value), isAbsent: isAbsent(value) };
}

export function othersPart(field: Field, except: Value[]): TitlePart {
  const first = except.slice(0, NAMED_MEMBERS).map((each) => formatMember(field, each));
  return { label: field.label, text: words.drill.others(first, except.length - first.length) };
}

/** What an export of the list is called. */
export const listName = ({ title, members }: Source) =>
  [title, ...members.map(({ text }) => text)].join(", ");

export function ListTitle({ source, filters }: { source: Source; filters: Filter[] }) {
  const { cube, title, members } = source;
  const parts: TitlePart[] = [
    ...(members.length ? members : [{ label: "", text: words.drill.total }]),
    ...filters.map((filter) => ({
      label: named(cube.fields, filter.field).label,
      text: describeFilter(cube, filter),
    })),
  ];
  return (
    <Heading slot="title" className="cell-title">
      {title}{" "}
      {parts.map(({ label, text, isAbsent }, index) => (
        <span key={index}>
          <small>{label}</small> <bdi className={isAbsent ? "clip absent" : "clip"}>{text}</bdi>{" "}
        </span>
      ))}
    </Heading>
  );
}
