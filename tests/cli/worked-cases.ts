import { expect, Project, test } from "../support/index.js";
import type { Cell } from "../support/index.js";

/** A query, on the cube `book` unless it says otherwise, and its answer. */
export interface Case {
  query: object;
  rows: Cell[][];
  totals?: Cell[][][];
  dates?: string[];
  count?: number;
}

/** Loads the files once, and tests each case on both engines. Gives other tests a way to the project. */
export function testCases(files: Record<string, string>, cases: Record<string, Case>): () => Project {
  let project: Project;

  test.beforeAll(async () => {
    project = new Project(files);
    await project.succeed(["refresh"]);
  });

  test.afterAll(() => project.dispose());

  for (const engine of ["cube", "duckdb"] as const) {
    for (const [name, { query, ...expected }] of Object.entries(cases)) {
      test(`${engine}: ${name}`, async () => {
        const reply = await project.query({ cube: "book", ...query }, { engine });
        expect({ ...reply, totals: reply.totals?.map((total) => total.rows) }).toMatchObject(expected);
      });
    }
  }
  return () => project;
}
