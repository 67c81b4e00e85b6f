import type { Cube, Value } from "../api/types";
import { words } from "../words";
import { fieldNamed, isLate, textOf } from "./story";
import type { Summary } from "./story";

const { loans } = words.stories;

/** Adds why a contract left, where the model has a field for that. */
export function withReason(cube: Cube, text: string, reason: Value | undefined): string {
  if (reason === undefined) return text;
  return `${text}: ${reason === null ? loans.noReason : textOf(fieldNamed(cube, cube.loans?.exit_reason), reason)}`;
}

export function stateText(cube: Cube, { state, dpd, reason }: Summary): string {
  if (state === null) return loans.states.hidden;
  if (!cube.loans) return words.stories.states[state];
  if (state === "moved") return loans.states.moved;
  if (state !== "open") return withReason(cube, loans.states[state], reason);
  if (dpd === undefined) return loans.open;
  if (dpd === null) return loans.unknown;
  return dpd > 0 ? loans.lateBy(dpd) : loans.current;
}

export function State({ cube, summary, text }: { cube: Cube; summary: Summary; text?: string }) {
  const isWell = summary.state === "open" && summary.dpd !== null;
  return (
    <span className="badge story-state" data-tone={isLate(summary) ? "late" : isWell ? "well" : undefined}>
      <bdi className="clip">{text ?? stateText(cube, summary)}</bdi>
    </span>
  );
}
