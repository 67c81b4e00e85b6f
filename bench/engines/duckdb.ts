/** DuckDB in this process, with its default threads and memory, on a database file. */
import { DuckDBInstance, version, type DuckDBMaterializedResult } from "@duckdb/node-api";
import { join } from "node:path";
import type { Answer } from "../answers.js";
import type { Dataset } from "../workloads/dataset.js";
import type { Click } from "../workloads/workload.js";
import { readSource } from "../workloads/files.js";
import { workloads } from "../workloads/index.js";
import { toFigure } from "./duckdb-values.js";
import type { Engine, Loader, Session } from "./engine.js";
import { peerLoader } from "./peer.js";

function store(dataset: Pick<Dataset, "folder">): string {
  return join(dataset.folder, "peer.duckdb");
}

async function loader(dataset: Dataset): Promise<Loader> {
  const { sources, vocabulary } = workloads[dataset.workload];
  const instance = await DuckDBInstance.create(store(dataset));
  const db = await instance.connect();
  await db.run(readSource(sources, "peer-duckdb.sql"));
  const close = async () => {
    await db.run("CHECKPOINT");
    db.closeSync();
    instance.closeSync();
  };
  return peerLoader((file) => db.run(`INSERT INTO ${vocabulary.table} FROM banded($1)`, [file]), close);
}

export async function toAnswer(result: DuckDBMaterializedResult): Promise<Answer> {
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

export const duckdb: Engine = { isPeer: true, store, queried: store, loader, open };
