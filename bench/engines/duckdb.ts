/** DuckDB in this process, with its default threads and memory, on a database file. */
import { DuckDBInstance, version, type DuckDBMaterializedResult } from "@duckdb/node-api";
import { existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Answer } from "../answers.js";
import { peakMemoryDuring } from "../machine.js";
import { showProgress } from "../progress.js";
import type { Dataset } from "../workloads/dataset.js";
import type { Click } from "../workloads/workload.js";
import { readSource } from "../workloads/files.js";
import { workloads } from "../workloads/index.js";
import { toFigure } from "./duckdb-values.js";
import type { Engine, Session } from "./engine.js";

function store(dataset: Dataset): string {
  return join(dataset.folder, "peer.duckdb");
}

async function insertDays(dataset: Dataset): Promise<void> {
  const partial = `${store(dataset)}.partial`;
  for (const path of [partial, `${partial}.wal`]) rmSync(path, { force: true });
  const instance = await DuckDBInstance.create(partial);
  const db = await instance.connect();
  const { sources, vocabulary } = workloads[dataset.workload];
  await db.run(readSource(sources, "peer-duckdb.sql"));
  for (const [index, file] of dataset.files.entries()) {
    showProgress("Inserting days", index + 1, dataset.files.length);
    await db.run(`INSERT INTO ${vocabulary.table} FROM banded($1)`, [file]);
  }
  await db.run("CHECKPOINT");
  db.closeSync();
  instance.closeSync();
  renameSync(partial, store(dataset));
}

async function toAnswer(result: DuckDBMaterializedResult): Promise<Answer> {
  const rows = await result.getRows();
  return { columns: result.columnNames(), rows: rows.map((row) => row.map(toFigure)) };
}

async function open(dataset: Dataset): Promise<Session> {
  const instance = await DuckDBInstance.create(store(dataset), { access_mode: "READ_ONLY" });
  const db = await instance.connect();
  const ask = async (click: Click) => {
    const result = await db.run(click.sql);
    return () => toAnswer(result);
  };
  const close = () => {
    db.closeSync();
    instance.closeSync();
    return Promise.resolve();
  };
  return { version: `DuckDB ${version()}`, pid: process.pid, modes: [{ name: "DuckDB", ask }], close };
}

export const duckdb: Engine = {
  isPeer: true,
  store,
  queried: store,
  load: async (dataset) =>
    existsSync(store(dataset)) ? 0 : peakMemoryDuring(process.pid, insertDays(dataset)),
  open,
};
