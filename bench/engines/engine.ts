import type { Answer } from "../answers.js";
import type { Dataset } from "../workloads/dataset.js";
import type { Click } from "../workloads/workload.js";

/** One way to ask an engine, and one column of the report. */
export interface Mode {
  name: string;
  /** Resolves once the whole result exists. Only that is timed: the function it gives converts the result. */
  ask(click: Click): Promise<() => Promise<Answer>>;
}

export interface Session {
  version: string;
  /** The process that answers. */
  pid: number;
  modes: Mode[];
  /** For a server, the time from its start to its first answer. */
  startSeconds?: number;
  close(): Promise<void>;
}

export interface Loader {
  /** Makes these files' rows ready for queries, and gives the peak of the engine's memory in bytes. */
  add(files: string[]): Promise<number>;
  close(): Promise<void>;
}

export interface Engine {
  isPeer: boolean;
  /** The file or folder that holds all it stores. */
  store(dataset: Pick<Dataset, "folder">): string;
  /** The part of the store that queries read. */
  queried(dataset: Dataset): string;
  /** A peer's store must not exist yet. daybook's may, and is then brought up to date. */
  loader(dataset: Dataset): Promise<Loader>;
  open(dataset: Dataset): Promise<Session>;
}
