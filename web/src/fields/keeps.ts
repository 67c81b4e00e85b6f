/** Tops and tests of figures, between what the server takes and what a user reads and types. */
import { named } from "../api/cube";
import type { Cube, Figure } from "../api/types";
import { readNumber, readPercentage, shiftPoint, writeNumber } from "../filters/typed";
import { valueLabel } from "../view/labels";
import { isPlain } from "../view/view";
import type { Keep } from "../view/view";
import { words } from "../words";

export const operators = ["gt", "gte", "lt", "lte", "between"] as const;
export type Operator = (typeof operators)[number];

export function isPercentage(cube: Cube, figure: Figure): boolean {
  if (!isPlain(figure) && figure.show !== "change") return true;
  const { format = "" } = named(cube.measures, figure.measure);
  return format === "percent" || format.endsWith("%");
}

export const readLimit = (cube: Cube, by: Figure, typed: string) =>
  isPercentage(cube, by) ? readPercentage(typed) : readNumber(typed);

export const writeLimit = (cube: Cube, by: Figure, limit: string) =>
  writeNumber(shiftPoint(limit, isPercentage(cube, by) ? 2 : 0));

export function partsOf(test: Keep["test"] = {}): { operator: Operator; limits: string[] } {
  if ("gte" in test && "lte" in test)
    return { operator: "between", limits: [test.gte, test.lte].map(String) };
  const operator = operators.find((each) => each in test);
  return operator ? { operator, limits: [String(test[operator])] } : { operator: "gt", limits: [] };
}

export function testOf(operator: Operator, limits: string[]): Keep["test"] {
  const [gte, lte] = limits.toSorted((a, b) => Number(a) - Number(b));
  return operator === "between" ? { gte, lte } : { [operator]: gte };
}

/** "top 5", or "PAR 30 > 5%". */
export function describeKeep(cube: Cube, { by, top, bottom, test }: Keep): string {
  if (!test) return words.keep.ranked(top === undefined ? "bottom" : "top", top ?? bottom ?? 0);
  const { operator, limits } = partsOf(test);
  const style = isPercentage(cube, by) ? "percent" : "decimal";
  const format = new Intl.NumberFormat(undefined, { style, maximumFractionDigits: 20 });
  const [first = "", second = ""] = limits.map((limit) => format.format(limit as `${number}`));
  const rule =
    operator === "between" ? words.keep.between(first, second) : `${words.keep.signs[operator]} ${first}`;
  return `${valueLabel(cube, by)} ${rule}`;
}
