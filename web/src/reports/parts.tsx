/** Small things that several reports show alike. */
import type { Cube, Field, Value } from "../api/types";
import { memberPart } from "../drill/ListTitle";
import type { TitlePart } from "../drill/source";
import { Notice } from "../ui/Notice";
import { words } from "../words";
import type { FigureKeys } from "./state";

type Key = FigureKeys[string];

export const NoContracts = () => <Notice title={words.reports.empty} hint={words.reports.emptyHint} />;

/** Each of these names one of a figure's keys in its list's title, if the figure has it. */
export function wordParts(names: Record<string, string>, key: Key): TitlePart[] {
  return Object.entries(names).flatMap(([name, text]) => (name === key ? { label: "", text } : []));
}

export function memberParts(field: Field | undefined, key: Key): TitlePart[] {
  return field && key !== undefined ? [memberPart(field, key as Value)] : [];
}

export const reasonField = (cube: Cube) => cube.fields.find(({ name }) => name === cube.loans?.exit_reason);

export const reasonParts = (cube: Cube, key: Key) => memberParts(reasonField(cube), key);
