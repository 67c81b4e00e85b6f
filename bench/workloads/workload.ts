/** One question, as daybook's query and as SQL that gives the same rows in the same order. */
export interface Click {
  name: string;
  what: string;
  query: object;
  sql: string;
}

/** A workload's data, generated and ready for any engine to load. */
export interface Dataset {
  /** Holds daybook.yaml, days/, and each engine's store. */
  folder: string;
  /** The Parquet files in days/, oldest first. */
  files: string[];
  rows: number;
  /** By peer, the SQL that lays out its table. */
  layouts: { duckdb: string };
  clicks: Click[];
}

export interface Workload {
  title: string;
  /** The name of its folder at this size. */
  folderName(size: number): string;
  /** About what its files and every engine's store take together. */
  bytesNeeded(size: number): number;
  /** Writes whichever files are missing. */
  generate(folder: string, size: number): Promise<Dataset>;
}
