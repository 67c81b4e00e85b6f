/** A cube of some 60 MB, which takes a while to scan. */
import type { Project } from "../support/index.js";
import { writeParquet } from "./loading.js";

export const ADMIN = { admin: { rights: "--role admin" } };
export const COLUMNS = ["a", "b", "c", "d", "e", "f", "g", "h"];
const each = (write: (name: string) => string) => COLUMNS.map(write).join(", ");

const MODEL = `cubes:
  noise:
    kind: events
    date: day
    columns: {day: date, ${each((name) => `${name}: integer`)}}
    feeds: {all: {files: in.parquet}}
    measures: {n: {count: rows}, ${each((name) => `sum_${name}: {sum: ${name}}`)}}
`;
/** No encoding makes hashes smaller. */
const ROWS = `SELECT DATE '2026-12-01' + (n % 4)::INT AS day, ${each((name) => `(hash(n || '${name}') >> 4)::BIGINT AS ${name}`)}
  FROM range(1000000) t(n)`;

export const SCAN = {
  cube: "noise",
  measures: COLUMNS.map((name) => `sum_${name}`),
  skip: ["aggregates", "cache"],
};

/** DuckDB leaves the answer to SCAN in sums.csv. */
export async function loadNoise(project: Project): Promise<void> {
  project.write({ "daybook.yaml": MODEL });
  await writeParquet(project, "in.parquet", ROWS);
  await writeParquet(
    project,
    "sums.csv",
    `SELECT ${each((name) => `sum(${name}) AS sum_${name}`)} FROM '${project.path("in.parquet")}'`,
  );
  await project.succeed(["refresh"]);
}

export const sumsIn = (project: Project) => project.read("sums.csv").split("\n")[1];
