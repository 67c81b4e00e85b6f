import type { DuckDBValue } from "@duckdb/node-api";
import type { Figure } from "../answers.js";

/** A decimal or a date becomes its exact text. A division by zero is a blank, as in daybook. */
export function toFigure(value: DuckDBValue): Figure {
  if (typeof value === "bigint") return Number(value);
  if (typeof value === "number") return Number.isFinite(value) ? value : null;
  return value === null || typeof value === "boolean" ? value : String(value);
}
