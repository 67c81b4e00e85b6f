/** ClickHouse in this process, through chDB, with its default threads and memory, on a MergeTree table. */
import { createRequire } from "node:module";
import { join } from "node:path";
import type { Figure } from "../answers.js";
import type { Dataset } from "../workloads/dataset.js";
import { readSource } from "../workloads/files.js";
import { workloads } from "../workloads/index.js";
import type { Click } from "../workloads/workload.js";
import type { Engine, Loader, Session } from "./engine.js";
import { peerLoader } from "./peer.js";

/** What is used of `chdb`. Only `./dev bench` installs it, so the type checker cannot count on its own types. */
interface Chdb {
  query(sql: string, format?: string): string;
  queryAsync(sql: string, options: { format: string }): Promise<{ text(): string }>;
  queryBindAsync(sql: string, parameters: object): Promise<unknown>;
  close(): void;
}

/** Each file becomes one part, so that no merge is left to run beside the queries. */
const LOAD_SETTINGS = [
  "min_insert_block_size_rows = 100000000",
  "min_insert_block_size_bytes = 0",
  "max_insert_threads = 1",
];

const QUERY_SETTINGS = [
  "use_query_cache = 0",
  "use_query_condition_cache = 0",
  // The rest give blanks and numbers the meaning and spelling that they have in the other engines.
  "join_use_nulls = 1",
  "cast_keep_nullable = 1",
  "output_format_json_quote_64bit_integers = 0",
  "output_format_json_quote_decimals = 1",
  "output_format_decimal_trailing_zeros = 1",
];

function store(dataset: Pick<Dataset, "folder">): string {
  return join(dataset.folder, "peer.clickhouse");
}

function connect(dataset: Dataset, settings: string[]): Chdb {
  const chdb = createRequire(import.meta.url)("chdb") as { Session: new (path: string) => Chdb };
  const db = new chdb.Session(store(dataset));
  for (const sql of ["CREATE DATABASE IF NOT EXISTS peer", "USE peer", `SET ${settings.join(", ")}`])
    db.query(sql);
  return db;
}

function closer(db: Chdb): () => Promise<void> {
  return () => {
    db.close();
    return Promise.resolve();
  };
}

function loader(dataset: Dataset): Promise<Loader> {
  const layout = readSource(workloads[dataset.workload].sources, "peer-clickhouse.sql");
  const [create = "", insert = ""] = layout.split(/;$/m);
  const db = connect(dataset, LOAD_SETTINGS);
  db.query(create);
  return Promise.resolve(peerLoader((file) => db.queryBindAsync(insert, { file }), closer(db)));
}

function open(dataset: Dataset): Promise<Session> {
  const db = connect(dataset, QUERY_SETTINGS);
  const ask = async (click: Click) => {
    const result = await db.queryAsync(click.sql, { format: "JSONCompact" });
    return () => {
      const { meta, data } = JSON.parse(result.text()) as { meta: { name: string }[]; data: Figure[][] };
      return Promise.resolve({ columns: meta.map(({ name }) => name), rows: data });
    };
  };
  const version = `ClickHouse ${db.query("SELECT version()", "TSV").trim()}`;
  return Promise.resolve({
    version,
    pid: process.pid,
    modes: [{ name: "ClickHouse", ask }],
    close: closer(db),
  });
}

export const clickhouse: Engine = { isPeer: true, store, queried: store, loader, open };
