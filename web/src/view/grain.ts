/** What the app chooses by itself, it chooses within what the current store can answer. */
import { named, spansDates } from "../api/cube";
import type { Cube } from "../api/types";

export interface Needs {
  measures: string[];
  /** Those that it groups or filters by. */
  fields: string[];
}

export const readsSeveralDates = (cube: Cube, { measures }: Needs) =>
  measures.some((name) => spansDates(cube, named(cube.measures, name)));

/** Whether archived months and years can be answered without their days. */
export function outlastsDays(cube: Cube, needs: Needs): boolean {
  const { summarised, store } = cube;
  if (!summarised || store || !readsSeveralDates(cube, needs)) return true;
  const hasMeasure = (name: string): boolean => {
    const measure = named(cube.measures, name);
    if (measure.own) return (measure.operands ?? []).every(hasMeasure);
    return !spansDates(cube, measure) || summarised.measures.includes(name);
  };
  const hasField = (name: string) => {
    const { column, at } = named(cube.fields, name);
    return !at && (column === cube.date || summarised.fields.includes(name));
  };
  return needs.measures.every(hasMeasure) && needs.fields.every(hasField);
}

/** The first day from which it can be answered month by month; empty if from any. */
export function firstByMonth(cube: Cube, needs: Needs): string {
  if (!cube.grain || cube.store) return "";
  return outlastsDays(cube, needs) ? (cube.grain.months ?? "") : cube.grain.days;
}

/** Whether even the latest date is older than the days that are kept. */
export const isAllArchived = ({ dates, grain }: Cube) => (dates.at(-1) ?? "") < (grain?.days ?? "");
