/** What the model says about a cube's fields and measures. */
import { words } from "../words";
import type { Cube, Field, Measure } from "./types";

export function named<T extends { name: string }>(items: T[], name: string): T {
  const found = items.find((item) => item.name === name);
  if (!found) throw new Error(words.errors.unknownName(name));
  return found;
}

export function isNumeric({ type }: Pick<Field, "type">): boolean {
  return type === "integer" || type === "decimal" || type === "float";
}

/** Whether the field is a snapshot's date or a part of it, and so decides which day a cell shows. */
export function picksSnapshot(cube: Cube, field: Field): boolean {
  return cube.kind === "snapshots" && field.column === cube.date && !field.at;
}

/** The borrower's bucket, which is no stored column: each query that reads it works it out. */
export const isWorkedOut = ({ kind, type }: Field) => kind === "column" && type === "band";

/** The names of the columns that a list shows unasked. */
export function plainColumns(cube: Cube): string[] {
  return cube.fields
    .filter(
      (field) => field.kind === "column" && !field.own && !isWorkedOut(field) && field.name !== cube.date,
    )
    .map(({ name }) => name);
}

export function operandsOf(cube: Cube, measure: Measure): Measure[] {
  return (measure.operands ?? []).map((name) => named(cube.measures, name));
}

/** Whether the measure reads all of a cell's dates, and not only the last. */
export function spansDates(cube: Cube, measure: Measure): boolean {
  if (measure.over_time !== "operands") return measure.over_time !== "last";
  return operandsOf(cube, measure).some((operand) => spansDates(cube, operand));
}

/** Whether the measure, or a part of its formula, reads only a cell's last date. */
export function readsLastDate(cube: Cube, measure: Measure): boolean {
  if (measure.over_time !== "operands") return measure.over_time === "last";
  return operandsOf(cube, measure).some((operand) => readsLastDate(cube, operand));
}
