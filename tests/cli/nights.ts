/** What the tests of the nightly run and of its control share. */
import { expect } from "../support/index.js";
import type { Project, Server } from "../support/index.js";
import { book } from "./loading.js";
import type { Book } from "./loading.js";

const HOUR = 3_600_000;
const offset = 12 - new Date().getUTCHours();

/** A zone in which it is about noon, so that no test meets midnight. The names' signs are inverted. */
export const ZONE = `Etc/GMT${offset > 0 ? "-" : "+"}${Math.abs(offset)}`;
const shown = (ms: number) => new Date(Date.now() + offset * HOUR + ms).toISOString();
export const daysAgo = (days: number) => shown(-days * 24 * HOUR).slice(0, 10);
export const timeIn = (seconds: number) => shown(seconds * 1000).slice(11, 19);

const ENDLESS = "SELECT * FROM input WHERE (SELECT max(hash(n)) FROM range(1000000000000) t(n)) > 0";
export const ENDLESS_FEED = `all: {files: "in/{date}.csv", reshape: "${ENDLESS}"}`;

export function writeBook(project: Project, options: Book, top = ""): void {
  project.write({ "daybook.yaml": `${book(options)["daybook.yaml"]}timezone: ${ZONE}\n${top}\n` });
}

export const soon = <T>(read: () => T | Promise<T>) =>
  expect.poll(read, { timeout: 20_000, intervals: [100] });

/** Such as "(scheduled) started" and "(retry) failed". */
export const runsIn = (server: Server) =>
  [...server.output.stderr.matchAll(/refresh of book (\(\w+\) \w+)/g)].map((match) => match[1]);
