import type { DuckDBConnection } from "@duckdb/node-api";
import type { Vocabulary } from "./vocabulary.js";

/** One question, as daybook's query and as SQL that gives the same rows in the same order. */
export interface Click {
  name: string;
  what: string;
  query: object;
  sql: string;
  isRandom?: true;
}

export type Clicks = [Click, ...Click[]];

export interface Workload {
  title: string;
  /** The size for which the targets are set, in words. */
  fullSize: string;
  /** Holds daybook.yaml, peer-duckdb.sql and peer-clickhouse.sql. */
  sources: URL;
  vocabulary: Vocabulary;
  /** The name of its folder at this size. */
  folderName(size: number): string;
  /** The folder within that one that holds the Parquet files. */
  filesFolder: string;
  /** For daily files: a changed column, as SQL's REPLACE takes it. */
  correction?: string;
  /** About how many rows it has at this size. */
  rows(size: number): number;
  /** About what a row takes on disk in the generated files and in each engine's store. */
  bytesPerRow: { files: number; daybook: number; DuckDB: number; ClickHouse: number };
  /** Writes whichever Parquet files are missing, and lists them all, oldest first. */
  generate(db: DuckDBConnection, folder: string, size: number): Promise<string[]>;
  clicks(db: DuckDBConnection, lastFile: string, size: number): Promise<Clicks>;
}
