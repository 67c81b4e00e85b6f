import { clickhouse } from "./clickhouse.js";
import { daybook } from "./daybook.js";
import { duckdb } from "./duckdb.js";

export const engines = { daybook, DuckDB: duckdb, ClickHouse: clickhouse };
export type EngineName = keyof typeof engines;
