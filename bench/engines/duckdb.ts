/** DuckDB in this process, with its default threads and memory, on a database file. */
import { DuckDBInstance, version, type DuckDBMaterializedResult, type DuckDBValue } from "@duckdb/node-api";
import { existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Answer, Figure } from "../answers.js";
import { peakMemoryDuring } from "../machine.js";
import { showProgress } from "../progress.js";
import type { Click, Dataset } from "../workloads/workload.js";
import type { Engine, Session } from "./engine.js";

function store(dataset: Dataset): string {
  return join(dataset.folder, "peer.duckdb");
}

async function insertDays(dataset: Dataset): Promise<void> {
  const partial = `${store(dataset)}.partial`;
  for (const path of [partial, `${partial}.wal`]) rmSync(path, { force: true });
  const instance = await DuckDBInstance.create(partial);
  const db = await instance.connect();
  await db.run(dataset.layouts.duckdb);
  for (const [index, file] of dataset.files.entries()) {
    showProgress("Inserting days", index + 1, dataset.files.length);
    await db.run("INSERT INTO book FROM banded($1)", [file]);
  }
  await db.run("CHECKPOINT");
  db.closeSync();
  instance.closeSync();
  renameSync(partial, store(dataset));
}

/** A decimal or a date becomes its exact text. A division by zero is a blank, as in daybook. */
function toFigure(value: DuckDBValue): Figure {
  if (typeof value === "bigint") return Number(value);
  if (typeof value === "number") return Number.isFinite(value) ? value : null;
  return value === null || typeof value === "boolean" ? value : String(value);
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
