/** The queries behind an open cell. */
import { named, operandsOf, spansDates } from "../api/cube";
import type { Cube, Field, Measure, Query, Where } from "../api/types";
import type { Drill, View } from "../view/view";
import { allOf, cellConditions } from "../view/where";

/** What a row of the cell must pass to count towards the measure. A formula reads the rows of any operand. */
function measureConditions(cube: Cube, measure: Measure): Where[] {
  const conditions = measure.where ? [measure.where] : [];
  if (measure.kind === "count" && measure.field) conditions.push({ [measure.field]: { not: null } });
  const operands = operandsOf(cube, measure).map((operand) => measureConditions(cube, operand));
  if (operands.length && operands.every(({ length }) => length))
    conditions.push({ any: operands.map(allOf) });
  return conditions;
}

function fieldsRead(cube: Cube, measure: Measure): string[] {
  const own = [measure.field ?? [], Object.keys(measure.where ?? {})].flat();
  return [...own, ...operandsOf(cube, measure).flatMap((operand) => fieldsRead(cube, operand))];
}

/** The key and what the measure reads come first, so that they are in sight. Then every other column. */
function listedFields(cube: Cube, measure: Measure): Field[] {
  const columns = cube.fields.filter(({ kind }) => kind === "column").map(({ name }) => name);
  const date = spansDates(cube, measure) ? [cube.date] : [];
  const names = new Set([...date, ...cube.key, ...fieldsRead(cube, measure), ...columns]);
  return [...names].flatMap((name) => cube.fields.find((field) => field.name === name) ?? []);
}

export interface DrillQueries {
  measure: Measure;
  fields: Field[];
  list: Query;
  /** A formula's operands, then the measure. */
  footerMeasures: Measure[];
  footer: Query;
}

export function drillQueries(cube: Cube, view: View, drill: Drill): DrillQueries {
  const measure = named(cube.measures, drill.value.measure);
  const fields = listedFields(cube, measure);
  const cell = cellConditions(cube, view, drill.row, drill.column);
  const list: Query = {
    cube: cube.name,
    list: fields.map(({ name }) => name),
    where: allOf([...cell, ...measureConditions(cube, measure)]),
    order: drill.sort && [(drill.sort.descending ? "-" : "") + drill.sort.field],
    dates: spansDates(cube, measure) ? "all" : undefined,
  };
  // A formula's own `where` or `over_time` changes its operands, so their plain figures would mislead.
  const isPlainFormula = measure.over_time === "operands" && !measure.where;
  const footerMeasures = [...new Set(isPlainFormula ? operandsOf(cube, measure) : []), measure];
  const footer = { cube: cube.name, measures: footerMeasures.map(({ name }) => name), where: allOf(cell) };
  return { measure, fields, list, footerMeasures, footer };
}
