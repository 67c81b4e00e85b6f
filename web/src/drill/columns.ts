/** Which columns a list of rows has. */
import { useQuery } from "@tanstack/react-query";
import { meQuery } from "../api/client";
import { named, operandsOf, plainColumns, spansDates } from "../api/cube";
import type { Cube, Field, Measure, Where } from "../api/types";
import { viewedUser } from "../api/viewAs";
import { cubeOf, fieldsUsed } from "../view/cube";
import type { Axis, Drill, Line, View } from "../view/view";

/** Whether only some of the user's roles show the field, so that a list with it may have fewer rows. */
export function narrows(cube: Cube, field: Field): boolean {
  return Boolean(field.narrows ?? cube.fields.find(({ name }) => name === field.column)?.narrows);
}

function fieldsTested(where: Where): string[] {
  return Object.entries(where).flatMap(([name, test]) =>
    name === "any" || name === "all" ? (test as Where[]).flatMap(fieldsTested) : name,
  );
}

export function fieldsRead(cube: Cube, measure: Measure): string[] {
  const own = [measure.field ?? [], measure.per ?? [], fieldsTested(measure.where ?? {})].flat();
  return [...own, ...operandsOf(cube, measure).flatMap((operand) => fieldsRead(cube, operand))];
}

/** The columns that this user last chose for the cube, or for one `kind` of its lists. Remembering none brings back the usual ones. */
export function useRememberedColumns(
  cube: Cube,
  ...kind: string[]
): [string[] | undefined, (names?: string[]) => void] {
  const me = useQuery(meQuery).data;
  const key = `daybook.columns.${JSON.stringify([viewedUser ?? me?.name, cube.name, ...kind])}`;
  const remember = (names?: string[]) =>
    names ? localStorage.setItem(key, names.join("\n")) : localStorage.removeItem(key);
  return [localStorage.getItem(key)?.split("\n"), remember];
}

/**
 * The key and what the figure reads come first, so that they are in sight. Without a key, each hierarchy's last level
 * says what a row is. Then come the columns that are filtered to a range, and every other.
 */
function usualColumns(cube: Cube, view: View, read: string[]): string[] {
  const own = fieldsUsed(view).filter((name) => named(cube.fields, name).own);
  const names = plainColumns(cube);
  const leaves = cube.key.length ? [] : cube.hierarchies.flatMap(({ levels }) => levels.slice(-1));
  const ranged = view.filters.filter((filter) => !("values" in filter)).map(({ field }) => field);
  const telling = [...leaves, ...ranged].filter((name) => names.includes(name));
  return [...cube.key, ...read, ...own, ...telling, ...names];
}

/** Unless the link names them, they are the ones last chosen, without any that would leave out rows of the cell. */
export function listedFields(cube: Cube, view: View, drill: Drill, remembered?: string[]): Field[] {
  if (drill.fields?.length) return [...new Set(drill.fields)].map((name) => named(cube.fields, name));
  const measure = named(cube.measures, drill.value.measure);
  const read = fieldsRead(cube, measure);
  const chosen = remembered ?? usualColumns(cube, view, read);
  const known = cubeOf(cube, { ...view, drill: { ...drill, fields: chosen } }).fields;
  const date = spansDates(cube, measure) && !chosen.includes(cube.date) ? [cube.date] : [];
  const inCell = fieldsOfCell(cube, view, drill);
  const fields = [...new Set([...date, ...chosen, ...read])]
    .flatMap((name) => known.find((field) => field.name === name) ?? [])
    .filter((field) => !narrows(cube, field) || inCell.includes(field.name));
  return fields.length ? fields : [named(cube.fields, cube.date)];
}

/** The fields on which the cell's own figure depends. To list one of them leaves out no more rows. */
export function fieldsOfCell(cube: Cube, view: View, { row, column, value }: Drill): string[] {
  const levels = ({ fields }: Axis, { path, except }: Line) =>
    fields.slice(0, path.length + (except ? 1 : 0));
  return [
    ...fieldsRead(cube, named(cube.measures, value.measure)),
    ...view.filters.map(({ field }) => field),
    ...levels(view.rows, row),
    ...levels(view.columns, column),
  ];
}
