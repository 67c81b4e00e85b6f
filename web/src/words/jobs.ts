import { number } from "./number";

export const jobs = {
  list: "Running refreshes",
  running: (cube: string) => `Refreshing ${cube}`,
  started: (time: string) => `Started ${time}`,
  idle: "No refresh is running",
  rows: (rows: number, expected: number | null) =>
    expected && expected > rows
      ? `${number(rows)} of about ${number(expected)} rows`
      : `${number(rows)} rows`,
  rate: (rate: number) => `${number(rate)} a second`,
  left: (seconds: number) =>
    seconds < 100 ? `${seconds} s left` : `${number(Math.round(seconds / 60))} min left`,
  cancel: "Cancel",
  cancelOf: (cube: string) => `Cancel the refresh of ${cube}`,
  cancelling: "Cancelling…",
  open: "Refresh…",
  title: "Refresh",
  start: "Start",
  allCubes: "All cubes",
  rangeHint: "Leave the dates empty to load whatever is new or changed.",
  accept: "Publish the dates that are held",
  acceptHint: "Everyone will see them. Give a range to publish only some.",
  last: (time: string) => `Last refresh ${time}`,
  next: { scheduled: "Next refresh", retry: "Next try", poll: "Next look for late data" },
  now: "is due now",
};
