/** A filter while it is edited: what each tab of the editor holds. */
import { isNumeric } from "../api/cube";
import type { Cube, Field, Value } from "../api/types";
import type { Filter, TextFilter } from "../view/view";
import { words } from "../words";
import { pastedMembers, takesPaste } from "./PastedList";
import { MOST_MEMBERS } from "./scope";
import { writeNumber } from "./typed";
import { readBound, takesRange, writeBound } from "./ValueInput";

type Mode = "list" | "paste" | "text" | "range";

export interface Draft {
  mode: Mode;
  exclude: boolean;
  values: Value[];
  pasted: string;
  match: TextFilter["match"];
  text: string;
  from: string;
  to: string;
  blanks: boolean;
}

export function modesOf(cube: Cube, field: Field): Mode[] {
  const modes: (Mode | false)[] = [
    takesRange(field) && field.name !== cube.date && "range",
    "list",
    field.type === "text" && "text",
    takesPaste(field) && "paste",
  ];
  return modes.filter((mode) => mode !== false);
}

export function draftOf(cube: Cube, field: Field, filter?: Filter): Draft {
  const [mode = "list"] = modesOf(cube, field);
  const texts = { pasted: "", text: "", from: "", to: "" };
  const empty: Draft = { mode, exclude: false, values: [], match: "contains", blanks: false, ...texts };
  if (!filter) return empty;
  if ("values" in filter) return { ...empty, ...filter, mode: "list" };
  if ("match" in filter) return { ...empty, ...filter, mode: "text" };
  const [from, to] = [writeBound(field, filter.from), writeBound(field, filter.to)];
  return { ...empty, mode: "range", from, to, blanks: filter.blanks };
}

/** A pasted list is ticked in the list of members, where it can be changed further. */
export function switchMode(field: Field, draft: Draft, mode: Mode): Draft {
  const carries = draft.mode === "paste" && draft.pasted.trim() !== "";
  return { ...draft, mode, values: carries ? pastedMembers(field, draft.pasted) : draft.values };
}

/** With neither a filter nor a fault, nothing is chosen. */
export interface Outcome {
  filter?: Filter;
  faults?: { from?: string; to?: string; whole?: string };
}

function rangeOutcome(field: Field, draft: Draft): Outcome {
  const [from, to] = [readBound(field, draft.from), readBound(field, draft.to)];
  const notNumber = words.filters.notNumber(writeNumber("1250.5"));
  if (from === undefined) return { faults: { from: notNumber } };
  if (to === undefined) return { faults: { to: notNumber } };
  if (from && to && (isNumeric(field) ? Number(from) > Number(to) : from > to))
    return { faults: { to: words.filters.backwards } };
  if (from || to) return { filter: { field: field.name, from, to, blanks: draft.blanks } };
  return {};
}

export function outcomeOf(field: Field, draft: Draft): Outcome {
  const { mode, match, text, exclude } = draft;
  if (mode === "range") return rangeOutcome(field, draft);
  if (mode === "text") return text ? { filter: { field: field.name, match, text, exclude } } : {};
  const values = mode === "paste" ? pastedMembers(field, draft.pasted) : draft.values;
  if (values.length > MOST_MEMBERS) return { faults: { whole: words.filters.tooMany(MOST_MEMBERS) } };
  if (values.length) return { filter: { field: field.name, values, exclude } };
  return mode === "paste" && draft.pasted.trim()
    ? { faults: { whole: words.filters.noneFits(field.label) } }
    : {};
}
