/** Each of these starts a job, and does not wait for it. */
import { api } from "../api/client";

interface Dates {
  cube: string;
  from: string;
  to: string;
}

export const startArchive = (cube: string) => api("archives", { body: { cube } });
export const restoreDates = (body: Dates & { days?: number }) => api("restores", { body });
export const releaseDates = (dates: Dates) =>
  api(`restores?${new URLSearchParams({ ...dates })}`, { method: "DELETE" });
export const retryBatch = (batch: number) => api(`batches/${batch}/retry`, { method: "POST" });
