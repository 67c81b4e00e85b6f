/** A workload's data and queries, generated and ready for any engine. */
import { DuckDBInstance, type DuckDBConnection } from "@duckdb/node-api";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { toFigure } from "../engines/duckdb-values.js";
import { countRows, readSource } from "./files.js";
import { workloads, type WorkloadName } from "./index.js";
import type { Row } from "./random-filters.js";
import { randomQueries } from "./random.js";
import type { Click, Workload } from "./workload.js";

const SAMPLED_FILES = 6;
const SAMPLED_ROWS_PER_FILE = 100;

export interface Recipe {
  workload: WorkloadName;
  size: number;
  /** How many random queries. */
  random: number;
  seed: number;
}

export interface Dataset extends Recipe {
  /** Holds daybook.yaml, clicks.json, the Parquet files, and each engine's store. */
  folder: string;
  /** Oldest first. */
  files: string[];
  rows: number;
  /** The clicks, then the random queries. */
  clicks: Click[];
  /** What a server that has just started is asked first. */
  opening: Click;
}

/** About `size` of a file's rows, with their bands, and the same ones each time. Needs peer-duckdb.sql. */
export async function sampleFile(
  db: DuckDBConnection,
  key: string[],
  file: string,
  size: number,
): Promise<Row[]> {
  const hash = `hash(${key.join(", ")})`;
  const oneIn = Math.ceil((await countRows(db, [file])) / size);
  const sql = `FROM banded($1) WHERE ${hash} % ${String(oneIn)} = 0 ORDER BY ${hash}`;
  return (await db.runAndReadAll(sql, [file]))
    .getRowObjects()
    .map((row) => Object.fromEntries(Object.entries(row).map(([name, value]) => [name, toFigure(value)])));
}

/** Some rows from all over the data. */
async function sampleRows(db: DuckDBConnection, workload: Workload, files: string[]): Promise<Row[]> {
  await db.run(readSource(workload.sources, "peer-duckdb.sql"));
  const step = Math.ceil(files.length / SAMPLED_FILES);
  const sample: Row[] = [];
  for (const file of files.filter((_, index) => (files.length - 1 - index) % step === 0))
    sample.push(...(await sampleFile(db, workload.vocabulary.key, file, SAMPLED_ROWS_PER_FILE)));
  return sample;
}

export async function generate(recipe: Recipe, folder: string): Promise<Dataset> {
  const workload = workloads[recipe.workload];
  const instance = await DuckDBInstance.create(":memory:", { temp_directory: join(folder, "spill") });
  const db = await instance.connect();
  const files = await workload.generate(db, folder, recipe.size);
  const sample = await sampleRows(db, workload, files);
  const fixed = await workload.clicks(db, files.at(-1) ?? "", recipe.size);
  const clicks = [...fixed, ...randomQueries(workload.vocabulary, sample, recipe.random, recipe.seed)];
  writeFileSync(join(folder, "daybook.yaml"), readSource(workload.sources, "daybook.yaml"));
  writeFileSync(
    join(folder, "clicks.json"),
    `[\n${clicks.map((click) => JSON.stringify(click)).join(",\n")}\n]\n`,
  );
  return { ...recipe, folder, files, rows: await countRows(db, files), clicks, opening: fixed[0] };
}
