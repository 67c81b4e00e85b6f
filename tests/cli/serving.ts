/** What the tests of the server share. */
import { auditOf } from "../support/accounts.js";
import type { Pass } from "../support/accounts.js";
import { send } from "../support/http.js";
import type { Project } from "../support/index.js";
import { HEADER, loadSmallBook } from "./small-book.js";

export const TOTAL = '{"measures": ["balance"]}';

const ROLES = `roles:
  north: {book: {where: {region: North}}}
  regional: {book: {where: {region: {user: region}}}}
  trainee: {book: {hide: [owner, dpd], export: false}}
  monitor: {}
`;

export async function loadBookWithRoles(project: Project): Promise<void> {
  await loadSmallBook(project);
  project.editModel((model) => model + ROLES);
}

/** The balance of contract N is N, and its owner is `ownerOf(N)`. */
export async function loadLongDay(project: Project, date: string, rows: number): Promise<void> {
  const lines = Array.from({ length: rows }, (_, id) => `${id},North,${ownerOf(id)},${id},0\n`);
  project.write({ [`in/${date}.csv`]: HEADER + lines.join("") });
  await project.succeed(["refresh"]);
}

/** Long, so that a list outgrows what the sockets can hold. */
export function ownerOf(id: number): string {
  return `owner-${id % 7}-${"x".repeat(300)}`;
}

/** The status, and the reply's JSON. With a body it is a POST. */
export async function ask(url: string, headers: Pass, body?: string) {
  const { status, json } = await send(url, { headers, body });
  return { status, ...(json() as object) } as Record<string, unknown>;
}

/** The entries of the audit trail for one action, newest first. */
export async function audited(project: Project, action: string) {
  return (await auditOf(project, "--action", action)).reverse().map(({ user, detail }) => ({ user, detail }));
}

export const sideOf = (fields: string[], more = {}) => ({
  fields,
  depth: 1,
  open: [],
  closed: [],
  keep: [],
  ...more,
});

/** The state of a saved view of the small book's balance. */
export function viewOf(more = {}) {
  const values = [{ measure: "balance" }];
  return { cube: "book", rows: sideOf([]), columns: sideOf([]), values, filters: [], ...more };
}
