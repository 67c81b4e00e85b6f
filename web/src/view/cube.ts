/** The cube as one view sees it. */
import { named } from "../api/cube";
import { inStore } from "../api/store";
import type { Cube, Definitions, Field, Measure } from "../api/types";
import { formatWhen } from "../format";
import { words } from "../words";
import { isWhen } from "./shapes";
import type { View } from "./view";

export function fieldsUsed({ rows, columns, filters, drill }: View): string[] {
  const tested = [...filters, ...(drill?.filters ?? [])].map(({ field }) => field);
  const opened = [drill?.fields, drill?.chart?.rows, drill?.chart?.columns].flatMap((names) => names ?? []);
  return [...new Set([...rows.fields, ...columns.fields, ...tested, ...opened])];
}

/** The field as it was at a date or a step. */
export function fieldAt(field: Field, at: string): Field {
  const label = words.values.at(field.label, formatWhen(at));
  return { ...field, name: `${field.name}@${at}`, label, at, own: true };
}

function ownBands(fields: Field[], { bands = {} }: Definitions): Field[] {
  return Object.entries(bands).map(([name, { of, label = name }]) => {
    return { name, label, kind: "band", type: "band", column: named(fields, of).column, own: true };
  });
}

function fieldsAtOtherDates(fields: Field[], used: string[]): Field[] {
  return used.flatMap((name) => {
    const [, base, at] = /^(.*)@([^@]*)$/.exec(name) ?? [];
    const field = fields.find((each) => each.name === base);
    return field && isWhen(at) ? [fieldAt(field, at)] : [];
  });
}

/** A formula is exact if it only adds and subtracts exact numbers. */
function formulaType(operands: Measure[], rest: string): Pick<Measure, "type" | "scale"> {
  if (/[*/]/.test(rest) || operands.some(({ type }) => type === "float")) return { type: "float" };
  const written = (rest.match(/\.\d+/g) ?? []).map(({ length }) => length - 1);
  const scale = Math.max(0, ...written, ...operands.map((operand) => operand.scale ?? 0));
  return scale ? { type: "decimal", scale } : { type: "integer" };
}

const OPERAND = /"([^"]*)"|[\p{L}_][\p{L}\p{N}_]*/gu;

function withFormulas(modelled: Measure[], { measures: formulas = {} }: Definitions): Measure[] {
  const measures = [...modelled];
  for (const [name, { formula, label = name, format }] of Object.entries(formulas)) {
    const names = Array.from(formula.matchAll(OPERAND), ([bare, quoted]) => quoted ?? bare);
    const operands = [...new Set(names)].flatMap((each) =>
      measures.filter((measure) => measure.name === each),
    );
    measures.push({
      name,
      label,
      format,
      kind: "formula",
      over_time: "operands",
      operands: operands.map((operand) => operand.name),
      per: operands.find(({ per }) => per)?.per,
      own: true,
      ...formulaType(operands, formula.replace(OPERAND, "")),
    });
  }
  return measures;
}

/** Adds these bands and formulas, and the `@` fields among the names used, in place of any others. */
export function cubeWith(cube: Cube, define: Definitions = {}, used: string[]): Cube {
  const modelled = <T extends Field | Measure>(items: T[]) => items.filter(({ own }) => !own);
  const fields = [...modelled(cube.fields), ...ownBands(cube.fields, define)];
  return {
    ...cube,
    fields: [...fields, ...fieldsAtOtherDates(fields, used)],
    measures: withFormulas(modelled(cube.measures), define),
  };
}

export const cubeOf = (cube: Cube, view: View) =>
  cubeWith(inStore(cube, view.store), view.define, fieldsUsed(view));
