/** The replies of the reports `contract`, `borrower` and `find`, contract by contract. */
import type { Report, ReportTable, Row } from "../api/reports";
import type { Cube, Field, LoanPart, Value } from "../api/types";
import { formatMember } from "../format";
import { groupBy } from "../lists";

export interface Summary {
  borrower?: Value;
  product?: Value;
  first_seen: string;
  last_seen: string;
  /** Null if it is there, but the user's roles hide whether it is closed. */
  state: "open" | "closed" | "gone" | "moved" | null;
  closed_on?: string | null;
  reason?: Value;
  bucket?: Value;
  dpd?: number | null;
  worst_dpd?: Value;
  /** Archived days within its life, or beside it, are left out. */
  partial?: boolean;
  overdue?: Value;
  balance?: Value;
}

export interface Paydown {
  episode: number;
  date: string;
  amount?: Value;
  dpd_before: Value;
  dpd: Value;
  overdue?: Value;
}

export interface Episode {
  episode: number;
  missed_due: string;
  first_seen: string;
  last_seen: string;
  worst_dpd: number;
  peak_overdue?: Value;
  paid_down?: Value;
  ending: "open" | "cured" | "cured_unseen" | "exit" | "moved" | "archived";
  ended: string | null;
  partial?: boolean;
  reason?: Value;
}

export interface Change {
  date: string;
  field: string;
  before: Value;
  after: Value;
}

/** A reply lacks the tables for which the cube has no fields. */
export type Story = Report;

export interface Contract {
  key: Value[];
  summary: Summary;
  episodes: Episode[];
  paydowns: Paydown[];
  changes: Change[];
  /** By date, ascending. */
  history: Map<string, Row>;
}

/** A table's rows by their key, which stands in the columns from `start` on. */
function byKey<R>(cube: Cube, table: ReportTable | undefined, start = 0): (key: Value[]) => R[] {
  const { rows = [], values = [] } = table ?? {};
  const groups = groupBy([...rows.keys()], (index) =>
    JSON.stringify(values[index]?.slice(start, start + cube.key.length)),
  );
  return (key) => (groups.get(JSON.stringify(key)) ?? []).map((index) => rows[index] as R);
}

export function contractsOf(cube: Cube, { tables }: Story): Contract[] {
  const episodes = byKey<Episode>(cube, tables.episodes);
  const paydowns = byKey<Paydown>(cube, tables.paydowns);
  const changes = byKey<Change>(cube, tables.changes);
  const history = byKey<Row>(cube, tables.history, 1);
  return (tables.contracts?.values ?? []).map((values, index) => {
    const key = values.slice(0, cube.key.length);
    return {
      key,
      summary: tables.contracts?.rows[index] as unknown as Summary,
      episodes: episodes(key),
      paydowns: paydowns(key),
      changes: changes(key),
      history: new Map(history(key).map((row) => [row[cube.date] as string, row])),
    };
  });
}

export const fieldNamed = (cube: Cube, name?: string) => cube.fields.find((field) => field.name === name);

/** The fields of the history, in its order. */
export const fieldsOf = (cube: Cube, story: Story): Field[] =>
  story.tables.history?.columns.flatMap((name) => fieldNamed(cube, name) ?? []) ?? [];

/** The field that plays a part, if the story has it. */
export const partOf = (cube: Cube, story: Story, part: LoanPart) =>
  fieldsOf(cube, story).find(({ name }) => name === cube.loans?.[part]);

export const textOf = (field: Field | undefined, value: Value | undefined) =>
  formatMember(field ?? { type: "text" }, value ?? null);

/** Whether the contract has a row on the story's date that is not known to be closed. */
export const isPresent = ({ state }: Summary) => state === "open" || state === null;

export const keyText = (cube: Cube, key: Value[]) =>
  key.map((value, index) => textOf(fieldNamed(cube, cube.key[index]), value)).join(" ");

export const isLate = ({ state, dpd }: Summary) => state === "open" && (dpd ?? 0) > 0;
