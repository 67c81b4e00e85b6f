import { daybook } from "./daybook.js";
import { duckdb } from "./duckdb.js";

export const engines = { daybook, DuckDB: duckdb };
export type EngineName = keyof typeof engines;
