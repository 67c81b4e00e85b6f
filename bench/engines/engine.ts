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
  close(): Promise<void>;
}

export interface Engine {
  isPeer: boolean;
  /** The file or folder that holds all it stores. */
  store(dataset: Dataset): string;
  /** The part of the store that queries read. */
  queried(dataset: Dataset): string;
  /** Loads whatever the store lacks, and gives the peak of its memory in bytes. */
  load(dataset: Dataset): Promise<number>;
  open(dataset: Dataset): Promise<Session>;
}
