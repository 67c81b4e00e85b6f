/** The jobs that are running, due and over. */
import { queryOptions } from "@tanstack/react-query";
import { api } from "./client";

export interface Job {
  cube: string;
  job: "refresh" | "archive" | "restore";
  started: string | null;
  stage: string;
  done: number;
  total: number;
  rows: number;
  expected: number | null;
  rate: number | null;
  seconds_left: number | null;
}

export interface Run {
  number: number;
  finished: string;
  outcome: string;
  detail: string;
}

export interface Outlook {
  cube: string;
  next: { time: string; kind: "scheduled" | "retry" | "poll" } | null;
  last: Run | null;
  last_archive: Run | null;
  last_restore: Run | null;
}

interface RefreshRequest {
  cube?: string;
  from?: string;
  to?: string;
  accept: boolean;
}

interface Dates {
  cube: string;
  from: string;
  to: string;
}

const POLL_MS = 1000;

export const jobsQuery = queryOptions({
  queryKey: ["jobs"],
  queryFn: ({ signal }) => api<{ jobs: Job[]; cubes: Outlook[] }>("jobs", { signal, polling: true }),
  refetchInterval: POLL_MS,
});

export const cancelJob = (cube: string) => api("jobs/cancel", { body: { cube } });

// Each of these starts a job, and does not wait for it.
export const startRefresh = (request: RefreshRequest) => api("jobs", { body: request });
export const startArchive = (cube: string) => api("archives", { body: { cube } });
export const restoreDates = (body: Dates & { days?: number }) => api("restores", { body });
export const releaseDates = (dates: Dates) =>
  api(`restores?${new URLSearchParams({ ...dates })}`, { method: "DELETE" });
export const retryBatch = (batch: number) => api(`batches/${batch}/retry`, { method: "POST" });
