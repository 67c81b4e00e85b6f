/** How the replicas stand. */
import { queryOptions } from "@tanstack/react-query";
import { api } from "../api/client";

export interface Complaint {
  message: string;
  hint?: string | null;
  time?: string | null;
}

export type TableAction = "pause" | "resume" | "copy";

interface Part {
  state: string;
  lag: number | null;
  rate: number | null;
  error: Complaint | null;
}

export interface ReplicaTable extends Part {
  table: string;
  target: string | null;
  copied: number | null;
  expected: number | null;
  asked: TableAction | null;
  reconciled: { time: string; outcome: string; summary: string; error: string | null } | null;
}

export interface Stream extends Part {
  stream: number;
  backlog: number | null;
  retained: number | null;
  unit: "bytes" | "changes" | null;
  tables: ReplicaTable[];
}

export interface Replica {
  name: string;
  state: string;
  from: string | null;
  to: string | null;
  told: string | null;
  next_reconciliation: string | null;
  warning: Complaint | null;
  streams: Stream[];
}

const POLL_MS = 1000;

export const replicasQuery = queryOptions({
  queryKey: ["replicas"],
  queryFn: async ({ signal }) =>
    (await api<{ replicas: Replica[] }>("replicas", { signal, polling: true })).replicas,
  refetchInterval: POLL_MS,
});

export const askOfTable = (replica: string, table: string, action: TableAction) =>
  api("replicas/tables", { body: { replica, table, action } });
