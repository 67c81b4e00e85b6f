/** Seeded random queries, each with SQL that is written here and owes nothing to daybook. */
import { Dice } from "./dice.js";
import { dateRange, drawFilters, oneDate, type Row } from "./random-filters.js";
import type { Dimension, Vocabulary } from "./vocabulary.js";
import type { Click } from "./workload.js";

/** A table that could have more rows than this becomes a top N. */
const MOST_ROWS = 20_000;
const MOST_GROUPS = 5_000_000;
const PAGE = 100;

/** A query without its conditions. */
interface Shape {
  what: string;
  query: object;
  select: string[];
  /** The SQL after WHERE. */
  tail: string;
}

function countGroups(by: Dimension[]): number {
  return by.reduce((product, { members }) => product * members, 1);
}

function drawGrouping(dice: Dice, vocabulary: Vocabulary, spansDates: boolean): Dimension[] {
  const count = dice.between(0, 3);
  // Snapshots are never added over time: without the date in `by`, only the last one would be read.
  const isByDate = spansDates && (vocabulary.kind === "snapshots" || (count > 0 && dice.chance(0.4)));
  const by = isByDate ? [dice.pick(vocabulary.periods)] : [];
  for (const next of dice.several(vocabulary.dimensions, Infinity))
    if (by.length < count && countGroups([...by, next]) <= MOST_GROUPS) by.push(next);
  return by;
}

function drawTable(dice: Dice, vocabulary: Vocabulary, spansDates: boolean): Shape {
  const by = drawGrouping(dice, vocabulary, spansDates);
  const isTop = countGroups(by) > MOST_ROWS || (countGroups(by) > PAGE && dice.chance(0.2));
  const all = { ...vocabulary.exactMeasures, ...vocabulary.floatMeasures };
  const first = dice.pick(Object.keys(isTop ? vocabulary.exactMeasures : all));
  const others = Object.keys(all).filter((name) => name !== first);
  const measures = [first, ...dice.several(others, dice.between(0, 2))];

  const names = by.map(({ name }) => name);
  const places = by.map((_, index) => String(index + 1)).join(", ");
  const what = `${measures.join(", ")}${by.length > 0 ? ` by ${names.join(", ")}` : ""}`;
  const query = { by: names, measures };
  const select = [...by.map(({ sql }) => sql), ...measures.map((name) => all[name] ?? name)];
  if (!isTop) return { what, query, select, tail: places && `GROUP BY ${places} ORDER BY ${places}` };

  const limit = dice.pick([10, 20, PAGE]);
  return {
    what: `top ${String(limit)} of ${what}`,
    query: { ...query, order: [`-${first}`, ...names], limit },
    select,
    tail: `GROUP BY ${places} ORDER BY ${String(by.length + 1)} DESC, ${places} LIMIT ${String(limit)}`,
  };
}

function drawList(dice: Dice, vocabulary: Vocabulary, anchor: Row, isFiltered: boolean): Shape {
  const identity = [vocabulary.date, ...vocabulary.key];
  const rank = dice.pick(vocabulary.quantities);
  const others = Object.keys(anchor).filter((column) => column !== rank && !identity.includes(column));
  const list = [...identity, rank, ...dice.several(others, dice.between(1, 3))];
  const isDescending = dice.chance(0.7);
  // A filter may leave a single row, and a later page would then be empty.
  const offset = isFiltered ? 0 : PAGE * dice.between(0, 5);
  const order = [isDescending ? `-${rank}` : rank, ...identity];
  return {
    what: `list by ${rank}`,
    query: { list, order, offset, limit: PAGE, dates: "all" },
    select: list,
    tail: `ORDER BY ${rank}${isDescending ? " DESC" : ""}, ${identity.join(", ")} LIMIT ${String(PAGE)} OFFSET ${String(offset)}`,
  };
}

function drawQuery(name: string, seed: number, vocabulary: Vocabulary, sample: Row[]): Click {
  const dice = new Dice(`${vocabulary.cube} ${String(seed)} ${name}`);
  const anchor = dice.pick(sample);
  const [span, dates] = dice.pick([
    ["one date", [oneDate(vocabulary.date, anchor)]],
    ["a range", [dateRange(dice, vocabulary.date, anchor)]],
    ["all dates", []],
  ] as const);
  const isList = dice.chance(0.15);
  const table = drawTable(dice, vocabulary, span !== "one date");
  const filters = drawFilters(dice, vocabulary, anchor, sample);
  const shape = isList ? drawList(dice, vocabulary, anchor, filters.length > 0) : table;

  const conditions = [...dates, ...filters];
  const where = Object.fromEntries(conditions.map(({ field, test }) => [field, test]));
  const clauses = [
    `SELECT ${shape.select.join(", ")} FROM ${vocabulary.table}`,
    conditions.length > 0 ? `WHERE ${conditions.map(({ sql }) => sql).join(" AND ")}` : "",
    shape.tail,
  ];
  return {
    name,
    what: [shape.what, span, ...filters.map(({ field }) => `where ${field}`)].join("; "),
    query: { cube: vocabulary.cube, ...shape.query, where },
    sql: clauses.filter(Boolean).join(" "),
    isRandom: true,
  };
}

/** A longer run starts with the queries of a shorter one. */
export function randomQueries(vocabulary: Vocabulary, sample: Row[], count: number, seed: number): Click[] {
  const names = Array.from({ length: count }, (_, index) => `r${String(index + 1).padStart(2, "0")}`);
  return names.map((name) => drawQuery(name, seed, vocabulary, sample));
}
