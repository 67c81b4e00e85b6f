/** A small random book, and pivots of it worked out row by row, to hold the server's against. */
import { Dice } from "../../bench/workloads/dice.js";

export const MODEL = `cubes:
  book:
    kind: snapshots
    date: as_of
    key: [id]
    columns: {as_of: date, id: integer, region: text, branch: text, product: text, borrower: integer,
              balance: integer, paid: integer, dpd: integer}
    feeds:
      loans: {files: "in/{date}.csv"}
    measures:
      balance: {sum: balance}
      borrowers: {distinct: borrower}
      paid: {sum: paid, over_time: sum}
      late: {sum: balance, where: {dpd: {gt: 30}}}
      par: {formula: late / balance}
`;

const DATES = ["2026-10-15", "2026-10-31", "2026-11-15", "2026-11-30", "2026-12-15"];
/** Every change is since this date. */
export const SINCE = "2026-10-31";
export const FIELDS = ["region", "branch", "product", "as_of.month"];
export const MEASURES = ["balance", "borrowers", "paid", "par"];

type Member = string | null;
type Row = Record<string, Member | number>;

export interface Figure {
  measure: string;
  show?: string;
  since?: string;
}

export interface Keep {
  field: string;
  by: Figure;
  top?: number;
  bottom?: number;
  test?: { gt: number };
}

export interface Side {
  fields: string[];
  depth: number;
  open: Member[][];
  closed: Member[][];
  sort?: { by?: Figure; at?: Member[]; descending: boolean };
  keep: Keep[];
}

export interface Pivot {
  rows: Side;
  columns: Side;
  values: Figure[];
}

export interface Line {
  path: Member[];
  except?: Member[];
}

/** Contracts come and go, so that some members have rows on early dates only. */
function randomRows(): Row[] {
  const dice = new Dice("book");
  return Array.from({ length: 40 }, (_, id) => {
    const region = dice.pick(["East", "North", "Total", null]);
    const contract = {
      id,
      region,
      branch: dice.pick(["A", "B", "C", "D", null]),
      borrower: dice.between(1, 15),
    };
    const first = dice.between(0, 3);
    const dates = DATES.slice(first, region === "East" ? 3 : dice.between(first + 1, 7));
    return dates.map((as_of) => ({
      ...contract,
      product: dice.pick(["Car", "Home", "Other"]),
      balance: dice.between(0, 5) * 100,
      paid: dice.between(-1, 9),
      dpd: dice.pick([0, 0, 45]),
      as_of,
      "as_of.month": as_of.slice(0, 7),
    }));
  }).flat();
}

const ROWS = randomRows();

export function files(): Record<string, string> {
  const columns = ["id", "region", "branch", "product", "borrower", "balance", "paid", "dpd"];
  const lines = (date: string) =>
    ROWS.filter((row) => row.as_of === date).map((row) => columns.map((name) => row[name] ?? "").join());
  return Object.fromEntries(
    DATES.map((date) => [`in/${date}.csv`, [columns.join(), ...lines(date), ""].join("\n")]),
  );
}

type Test = (row: Row, field: string) => boolean;

/** By field, what a row must pass to lie in a line. */
function testsOf({ fields }: Side, { path, except }: Line): [string, Test][] {
  const tests = path.map((member, level): [string, Test] => [
    fields[level] ?? "",
    (row, field) => row[field] === member,
  ]);
  if (except) tests.push([fields[path.length] ?? "", (row, field) => !except.includes(row[field] as Member)]);
  return tests;
}

function rowsRead(tests: [string, Test][], measure: string, isThen: boolean): Row[] {
  const isDate = ([field]: [string, Test]) => field === "as_of.month";
  const allowed = DATES.filter((date) =>
    tests.filter(isDate).every(([field, test]) => test({ [field]: date.slice(0, 7) }, field)),
  );
  const dates = isThen && allowed.length ? [SINCE] : measure === "paid" ? allowed : allowed.slice(-1);
  const others = tests.filter((test) => !isDate(test));
  return ROWS.filter(
    (row) => dates.includes(row.as_of as string) && others.every(([field, test]) => test(row, field)),
  );
}

function measureOf(rows: Row[], measure: string): number | null {
  const sum = (some: Row[], column: string) => some.reduce((total, row) => total + Number(row[column]), 0);
  if (!rows.length) return null;
  if (measure === "borrowers") return new Set(rows.map((row) => row.borrower)).size;
  if (measure !== "par") return sum(rows, measure);
  return ratio(
    sum(
      rows.filter((row) => Number(row.dpd) > 30),
      "balance",
    ),
    sum(rows, "balance"),
  );
}

const ratio = (part: number | null, whole: number | null) =>
  part === null || !whole ? null : part / whole + 0;
const parentOf = ({ path, except }: Line): Line => ({ path: except ? path : path.slice(0, -1) });
const cellTests = (pivot: Pivot, row: Line, column: Line) => [
  ...testsOf(pivot.rows, row),
  ...testsOf(pivot.columns, column),
];

function figureOf(pivot: Pivot, { measure, show }: Figure, row: Line, column: Line): number | null {
  const at = (r: Line, c: Line, isThen = false) =>
    measureOf(rowsRead(cellTests(pivot, r, c), measure, isThen), measure);
  const [own, total] = [at(row, column), { path: [] }];
  if (show === "share_of_row") return ratio(own, at(row, total));
  if (show === "share_of_column") return ratio(own, at(total, column));
  if (show === "share_of_total") return ratio(own, at(total, total));
  if (show === "share_of_parent")
    return ratio(own, pivot.rows.fields.length ? at(parentOf(row), column) : at(row, parentOf(column)));
  if (!show) return own;
  const then = at(row, column, true);
  if (measure === "par" ? own === null || then === null : own === null && then === null) return null;
  const change = (own ?? 0) - (then ?? 0);
  return show === "change" ? change : ratio(change, Math.abs(then ?? 0));
}

function hasRows(pivot: Pivot, tests: [string, Test][]): boolean {
  return pivot.values.some(
    ({ measure, since }) =>
      rowsRead(tests, measure, false).length || (since && rowsRead(tests, measure, true).length),
  );
}

export function cellOf(pivot: Pivot, row: Line, column: Line): (number | null)[] | null {
  return hasRows(pivot, cellTests(pivot, row, column))
    ? pivot.values.map((figure) => figureOf(pivot, figure, row, column))
    : null;
}

const levelsShown = ({ fields, depth, open }: Side) =>
  fields.slice(0, Math.max(depth, ...open.map(({ length }) => length + 1)));

function childrenOf(pivot: Pivot, side: Side, parent: Member[]): Line[] {
  const field = side.fields[parent.length] ?? "";
  const showsMonths = [...levelsShown(pivot.rows), ...levelsShown(pivot.columns)].includes("as_of.month");
  const months = DATES.map((date): [string, Test][] =>
    showsMonths ? [["as_of.month", (row) => row["as_of.month"] === date.slice(0, 7)]] : [],
  );
  const members = [...new Set(ROWS.map((row) => row[field] as Member))];
  return [
    ...members.filter((member) => member !== null).sort(),
    ...members.filter((member) => member === null),
  ]
    .map((member) => ({ path: [...parent, member] }))
    .filter((line) => months.some((month) => hasRows(pivot, [...testsOf(side, line), ...month])));
}

/** Blanks come last, and ties stay as they are. */
function sorted(lines: Line[], key: (line: Line) => number | null, descending: boolean): Line[] {
  const keyed = lines.map((line) => ({ line, key: key(line) }));
  const set = keyed
    .filter((each) => each.key !== null)
    .sort((a, b) => (Number(a.key) - Number(b.key)) * (descending ? -1 : 1));
  return [...set, ...keyed.filter((each) => each.key === null)].map(({ line }) => line);
}

function linesUnder(pivot: Pivot, name: "rows" | "columns", parent: Member[]): Line[] {
  const side = pivot[name];
  const figure =
    (by: Figure, at: Member[] = []) =>
    (line: Line) =>
      name === "rows" ? figureOf(pivot, by, line, { path: at }) : figureOf(pivot, by, { path: at }, line);
  const all = childrenOf(pivot, side, parent);
  const inOwnOrder = (lines: Line[]) => all.filter((line) => lines.includes(line));
  let kept = all;
  for (const { field, by, top, bottom, test } of side.keep) {
    if (field !== side.fields[parent.length]) continue;
    kept = test
      ? inOwnOrder(kept).filter((line) => (figure(by)(line) ?? -Infinity) > test.gt)
      : sorted(inOwnOrder(kept), figure(by), top !== undefined).slice(0, top ?? bottom);
  }
  const byLabel = (line: Line) => (line.path.at(-1) === null ? null : all.indexOf(line));
  if (side.sort)
    kept = sorted(
      inOwnOrder(kept),
      side.sort.by ? figure(side.sort.by, side.sort.at) : byLabel,
      side.sort.descending,
    );

  const lines = kept.flatMap((line) => {
    const isAmong = (paths: Member[][]) =>
      paths.some((path) => JSON.stringify(path) === JSON.stringify(line.path));
    const isOpen = line.path.length < side.depth ? !isAmong(side.closed) : isAmong(side.open);
    const below = isOpen && line.path.length < side.fields.length ? linesUnder(pivot, name, line.path) : [];
    return name === "rows" ? [line, ...below] : [...below, line];
  });
  return kept.length < all.length
    ? [...lines, { path: parent, except: kept.map(({ path }) => path.at(-1) ?? null) }]
    : lines;
}

export function linesOf(pivot: Pivot, name: "rows" | "columns"): Line[] {
  const lines = pivot[name].fields.length ? linesUnder(pivot, name, []) : [];
  return name === "rows" ? lines : [...lines, { path: [] }];
}

export function randomPath(dice: Dice, fields: string[], depth: number): Member[] {
  const row = dice.pick(ROWS);
  return fields.slice(0, depth).map((field) => row[field] as Member);
}
