import { counted, number, rowsSoFar } from "./number";

const rounded = (value: number) => number(value < 10 ? Math.round(value * 10) / 10 : Math.round(value));
const BYTES = ["bytes", "kB", "MB", "GB", "TB"];

export const replicas = {
  none: "There are no replicas",
  noneHint: "Add “replicas:” to daybook.yaml to copy a database’s tables as they change.",
  route: (from: string, to: string) => `From ${from} to ${to}`,
  lastRan: (time: string) => `Last ran ${time}`,
  next: (time: string) => `Next reconciliation ${time}`,
  stream: (stream: number) => `Stream ${stream}`,
  columns: {
    table: "Table",
    state: "State",
    lag: "Lag",
    rate: "Changes a second",
    reconciled: "Backlog and last reconciliation",
    actions: "Actions",
  },
  target: (name: string) => `to ${name}`,
  rate: rounded,
  lag: (seconds: number) => {
    if (seconds < 100) return `${rounded(seconds)} s`;
    if (seconds < 6000) return `${rounded(seconds / 60)} min`;
    return seconds < 172_800 ? `${rounded(seconds / 3600)} h` : `${rounded(seconds / 86_400)} days`;
  },
  amount: (amount: number, unit: string | null) => {
    if (unit !== "bytes") return counted(amount, "change");
    const power = Math.min(Math.floor(Math.log10(Math.max(amount, 1)) / 3), BYTES.length - 1);
    return `${rounded(amount / 1000 ** power)} ${BYTES[power] ?? ""}`;
  },
  backlog: "Backlog",
  retained: "Kept by the source",
  copied: rowsSoFar,
  never: "Never",
  lastError: (time?: string) => (time ? `Last error, ${time}:` : "Last error:"),
  asked: { pause: "Will pause", resume: "Will resume", copy: "Will be copied again" },
  actions: { pause: "Pause", resume: "Resume", retry: "Try again", copy: "Copy again…" },
  actionOn: (action: string, table: string) => `${action.replace("…", "")} ${table}`,
  copyTitle: (table: string) => `Copy ${table} again`,
  copyHint:
    "Every row is read from the source once more. The target keeps its rows until the new copy replaces them.",
  copy: "Copy",
};
