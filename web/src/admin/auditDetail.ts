/** The JSON of an audit record, as short facts. It takes any shape, so a new kind of record is never hidden. */
import { words } from "../words";

const LONGEST_LIST = 20;
const { keys, tests, and, or, equals, none, others } = words.audit;

type Json = Record<string, unknown>;
const isObject = (value: unknown): value is Json =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const labelOf = (key: string) => keys[key] ?? key.replaceAll("_", " ");

function isEmpty(value: unknown): boolean {
  return (
    value === null ||
    value === undefined ||
    (typeof value === "object" && Object.values(value).every(isEmpty))
  );
}

function textOf(value: unknown): string {
  if (typeof value === "boolean") return value ? words.values.yes : words.values.no;
  if (value === null) return words.values.blank;
  if (Array.isArray(value)) {
    const rest = value.length > LONGEST_LIST ? ` ${others(value.length - LONGEST_LIST)}` : "";
    return value.slice(0, LONGEST_LIST).map(textOf).join(", ") + rest || none;
  }
  if (!isObject(value)) return String(value);
  return (
    factsOf(value)
      .map(([label, text]) => `${label} ${text}`)
      .join("; ") || none
  );
}

function testText(test: unknown): string {
  if (!isObject(test)) return `${equals} ${textOf(test)}`;
  const parts = Object.entries(test).map(
    ([key, value]) => `${tests[key] ?? key} ${isObject(value) ? testText(value) : textOf(value)}`,
  );
  return parts.join(and);
}

function conditionText(condition: unknown): string {
  if (!isObject(condition)) return textOf(condition);
  const parts = Object.entries(condition).map(([key, test]) => {
    if (!Array.isArray(test) || (key !== "all" && key !== "any")) return `${key} ${testText(test)}`;
    return key === "all" ? test.map(conditionText).join(and) : `(${test.map(conditionText).join(or)})`;
  });
  return parts.filter(Boolean).join(and);
}

/** Only what differs, and the name of what was changed. */
function changesOf(before: Json, after: Json): [string, string][] {
  return Object.keys({ ...before, ...after }).flatMap((key): [string, string][] => {
    const [old, now] = [textOf(before[key] ?? []), textOf(after[key] ?? [])];
    if (old !== now) return [[labelOf(key), `${old} → ${now}`]];
    return key === "name" ? [[labelOf(key), now]] : [];
  });
}

export function factsOf({ before, after, ...rest }: Json): [string, string][] {
  const facts = Object.entries(rest).flatMap(([key, value]): [string, string][] => {
    if (isEmpty(value) || (key === "new_password" && !value)) return [];
    if ((key === "query" || key === "pivot") && isObject(value)) return factsOf({ ...value, cube: null });
    if (isObject(value) && Array.isArray(value.fields)) return [[key, textOf(value.fields)]];
    return [[labelOf(key), key === "where" ? conditionText(value) : textOf(value)]];
  });
  if (before === undefined && after === undefined) return facts;
  const wrapped = (side: unknown) => (isObject(side) ? side : { value: side });
  return [...facts, ...changesOf(wrapped(before), wrapped(after))];
}
