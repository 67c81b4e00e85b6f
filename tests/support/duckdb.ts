import { DuckDBInstance } from "@duckdb/node-api";

/** Runs the statements in a DuckDB of their own, without daybook, and gives the rows of the last. */
export async function askDuckdb(...statements: string[]): Promise<unknown[][]> {
  const instance = await DuckDBInstance.create();
  const connection = await instance.connect();
  try {
    for (const sql of statements.slice(0, -1)) await connection.run(sql);
    return (await connection.runAndReadAll(statements.at(-1) ?? "")).getRowsJson();
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}
