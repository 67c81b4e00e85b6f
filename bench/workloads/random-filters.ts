/** Random conditions. Each holds for one real row, the anchor, so that no answer is empty. */
import type { Figure } from "../answers.js";
import { quoted } from "../sql.js";
import type { Dice } from "./dice.js";
import type { Vocabulary } from "./vocabulary.js";

export type Row = Record<string, Figure>;

export interface Filter {
  field: string;
  test: unknown;
  sql: string;
}

const DAY_MS = 86_400_000;

function isDate(value: Figure): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(String(value));
}

function quantityLiteral(value: Figure): string {
  return isDate(value) ? `DATE '${String(value)}'` : String(value);
}

function memberLiteral(value: Figure): string {
  return typeof value === "string" ? quoted(value) : String(value);
}

function blank(field: string): Filter {
  return { field, test: null, sql: `${field} IS NULL` };
}

function between(field: string, gte: Figure, lte: Figure): Filter {
  const sql = `${field} >= ${quantityLiteral(gte)} AND ${field} <= ${quantityLiteral(lte)}`;
  return { field, test: { gte, lte }, sql };
}

function memberFilter(dice: Dice, field: string, own: Figure, seen: Figure[]): Filter {
  if (own === null) return blank(field);
  const other = dice.pick(seen);
  if (other !== own && dice.chance(0.2))
    return { field, test: { not: other }, sql: `(${field} <> ${memberLiteral(other)} OR ${field} IS NULL)` };
  if (dice.chance(0.5)) return { field, test: own, sql: `${field} = ${memberLiteral(own)}` };
  const members = [...new Set([own, ...dice.several(seen, dice.between(1, 4))])];
  return { field, test: members, sql: `${field} IN (${members.map(memberLiteral).join(", ")})` };
}

function boundsFilter(dice: Dice, field: string, own: Figure, seen: Figure[]): Filter {
  if (own === null) return blank(field);
  const size = (value: Figure) => (isDate(value) ? Date.parse(String(value)) : Number(value));
  const low = dice.pick([own, ...seen.filter((value) => size(value) < size(own))]);
  const high = dice.pick([own, ...seen.filter((value) => size(value) > size(own))]);
  return dice.pick([
    { field, test: { gte: low }, sql: `${field} >= ${quantityLiteral(low)}` },
    { field, test: { lte: high }, sql: `${field} <= ${quantityLiteral(high)}` },
    between(field, low, high),
  ]);
}

/** None to three, on different columns. Their values come from `sample`, so common ones come up more often. */
export function drawFilters(dice: Dice, vocabulary: Vocabulary, anchor: Row, sample: Row[]): Filter[] {
  const { dimensions, quantities } = vocabulary;
  const columns = [...dimensions.map(({ name }) => name).filter((name) => name in anchor), ...quantities];
  return dice.several(columns, dice.between(0, 3)).map((field) => {
    const seen = sample.map((row) => row[field] ?? null).filter((value) => value !== null);
    const draw = quantities.includes(field) ? boundsFilter : memberFilter;
    return draw(dice, field, anchor[field] ?? null, seen);
  });
}

export function oneDate(field: string, anchor: Row): Filter {
  const day = anchor[field] ?? null;
  return { field, test: day, sql: `${field} = ${quantityLiteral(day)}` };
}

/** From a week to a year. */
export function dateRange(dice: Dice, field: string, anchor: Row): Filter {
  const days = dice.pick([7, 30, 91, 365]);
  const first = Date.parse(String(anchor[field])) - dice.between(0, days - 1) * DAY_MS;
  const spell = (ms: number) => new Date(ms).toISOString().slice(0, 10);
  return between(field, spell(first), spell(first + (days - 1) * DAY_MS));
}
