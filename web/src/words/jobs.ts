import { number, rowsSoFar } from "./number";

export const jobs = {
  list: "Running refreshes",
  running: {
    refresh: (cube: string) => `Refreshing ${cube}`,
    archive: (cube: string) => `Archiving ${cube}`,
    restore: (cube: string) => `Restoring or releasing dates of ${cube}`,
  },
  started: (time: string) => `Started ${time}`,
  idle: "No refresh is running",
  rows: rowsSoFar,
  rate: (rate: number) => `${number(rate)} a second`,
  left: (seconds: number) =>
    seconds < 100 ? `${seconds} s left` : `${number(Math.round(seconds / 60))} min left`,
  cancel: "Cancel",
  cancelOf: (job: string, cube: string) => `Cancel the ${job} of ${cube}`,
  cancelling: "Cancelling…",
  open: "Refresh…",
  title: "Refresh",
  start: "Start",
  allCubes: "All cubes",
  rangeHint: "Leave the dates empty to load whatever is new or changed.",
  accept: "Publish the dates that are held",
  acceptHint: "Everyone will see them. Give a range to publish only some.",
  last: { refresh: "Last refresh", archive: "Last archive", restore: "Last restore or release" },
  next: { scheduled: "Next refresh", retry: "Next try", poll: "Next look for late data" },
  now: "is due now",
};
