/** Tells that a date's figures were restated, or carried forward from an earlier date. */
import type { DateMark, Marks } from "../api/types";
import { formatDay, formatSpan } from "../format";
import { words } from "../words";
import "./marks.css";

const { marks: said } = words.dates;
const TOLD_SINGLY = 3;
const timeFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

const markKinds = ["restated", "carried"] as const;

/** For a `data-marks` attribute, which draws the signs that `MarkKeys` explains. */
export const kindsOf = (mark?: DateMark) => markKinds.filter((kind) => mark?.[kind]).join(" ") || undefined;

export const markLabel = (...marks: (DateMark | undefined)[]) =>
  markKinds.flatMap((kind) => (marks.some((mark) => mark?.[kind]) ? said.labels[kind] : [])).join(", ");

export function markSentences(marks: Marks = {}): string[] {
  return markKinds.flatMap((kind) => {
    const days = Object.keys(marks).filter((day) => marks[day]?.[kind]);
    if (days.length > TOLD_SINGLY) return said.many[kind](days.length, formatSpan(days));
    return days.flatMap((day) => {
      const { restated = "", carried = {} } = marks[day] ?? {};
      if (kind === "restated") return said.restated(formatDay(day), timeFormat.format(new Date(restated)));
      return Object.entries(carried).map(([feed, from]) =>
        said.carried(formatDay(day), feed, formatDay(from)),
      );
    });
  });
}

export function dayMarkText(day: string, marks?: Marks): string | undefined {
  const mark = marks?.[day];
  return mark && markSentences({ [day]: mark }).join(" ");
}

/** A word beside the name of some dates. */
export function MarkTag({ marks }: { marks?: Marks }) {
  const label = markLabel(...Object.values(marks ?? {}));
  if (!label) return null;
  return (
    <small className="mark-tag" title={markSentences(marks).join(" ")}>
      {label}
    </small>
  );
}

export function MarksNote({ marks }: { marks?: Marks }) {
  const sentences = markSentences(marks);
  if (!sentences.length) return null;
  return (
    <p className="marks-note hint" role="note">
      {sentences.join(" ")}
    </p>
  );
}

/** A calendar's key to those signs that it has. */
export function MarkKeys({ marks = {} }: { marks?: Marks }) {
  const all = Object.values(marks);
  return markKinds
    .filter((kind) => all.some((mark) => mark?.[kind]))
    .map((kind) => (
      <small key={kind} className="mark-key">
        <i data-marks={kind} /> {said.keys[kind]}
      </small>
    ));
}
