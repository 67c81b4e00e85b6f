import { words } from "../words";
import type { Member } from "./plot";

export type Entry = Pick<Member, "key" | "caption" | "colour" | "isAbsent">;

export function MemberName({ member, hasSwatch }: { member: Entry; hasSwatch?: boolean }) {
  return (
    <>
      {hasSwatch && <i className="swatch" style={{ color: member.colour }} />}
      <bdi className={member.isAbsent ? "clip absent" : "clip"}>{member.caption}</bdi>
    </>
  );
}

interface LegendProps {
  side: { field?: { label: string }; members: Entry[] };
  /** The keys of the members that are not drawn. */
  hidden: string[];
  onChange: (hidden: string[]) => void;
}

/** Hiding a large member makes room for the small ones, and changes no figure. */
export function Legend({ side: { field, members }, hidden, onChange }: LegendProps) {
  if (!field) return null;
  function toggle(key: string) {
    const next = hidden.includes(key) ? hidden.filter((other) => other !== key) : [...hidden, key];
    onChange(members.every((member) => next.includes(member.key)) ? [] : next);
  }
  return (
    <div className="legend" role="group" aria-label={words.charts.legend(field.label)}>
      <small>{field.label}</small>
      {members.map((member) => (
        <button
          key={member.key}
          type="button"
          aria-pressed={!hidden.includes(member.key)}
          onClick={() => toggle(member.key)}
        >
          <MemberName member={member} hasSwatch />
        </button>
      ))}
      {members.length > 1 && <small>{words.charts.legendHint}</small>}
    </div>
  );
}
