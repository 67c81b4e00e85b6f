/** Small pieces of the stories' pages. */
import { useState } from "react";
import type { ReactNode } from "react";
import type { Row } from "../api/reports";
import type { Cube, Field, Value } from "../api/types";
import { formatFigure, formatMember } from "../format";
import { words } from "../words";
import type { Story } from "./story";

export interface StoryProps {
  cube: Cube;
  story: Story;
  /** The date that the user chose, which links carry on. */
  to?: string;
}

export const amountText = (field: Field | undefined, value: Value | undefined) =>
  formatFigure(field ?? { type: "integer" }, value ?? null);

/** An amount, by default the row's own, followed by the row's currency if the book has any. */
export function moneyText(cube: Cube, field: Field, row: Row | undefined, value = row?.[field.name]): string {
  const per = cube.fields.find(({ name }) => name === cube.loans?.currency);
  const currency = per && row?.[per.name];
  const hasUnit = per && currency !== undefined && value !== undefined && typeof value !== "object";
  return hasUnit ? `${amountText(field, value)} ${formatMember(per, currency)}` : amountText(field, value);
}

export function Section({ title, hint, children }: { title: string; hint?: ReactNode; children: ReactNode }) {
  return (
    <section aria-label={title}>
      <div className="page-heading">
        <h3>{title}</h3>
        <div className="hint">{hint}</div>
      </div>
      <div className="card">{children}</div>
    </section>
  );
}

/** Each entry is the class of its sample, or a colour, and what that means. */
export function Key({ entries }: { entries: { label: string; mark?: string; colour?: string }[] }) {
  return (
    <ul className="story-key">
      {entries.map(({ label, mark = "", colour }) => (
        <li key={label}>
          <span className={`swatch ${mark}`} style={{ color: colour }} />
          <bdi>{label}</bdi>
        </li>
      ))}
    </ul>
  );
}

const AT_ONCE = 100;

/** The first of many items, and a button for more. */
export function useSome<T>(items: T[]): [T[], ReactNode] {
  const [most, setMost] = useState(AT_ONCE);
  const more = items.length > most && (
    <button type="button" className="link story-more" onClick={() => setMost(most * 2)}>
      {words.stories.showMore(items.length - most)}
    </button>
  );
  return [items.slice(0, most), more];
}
