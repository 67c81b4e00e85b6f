/** A tiny book with roles, and the ways into its server. */
import { readdirSync, readFileSync } from "node:fs";
import type { Reply, Server } from "./daybook.js";
import { send } from "./http.js";
import type { Received } from "./http.js";
import type { Project } from "./project.js";

export const PASSWORD = "correct horse battery";

export const TEAM_MODEL = `cubes:
  book:
    kind: snapshots
    date: as_of
    key: [id]
    columns: {as_of: date, id: integer, region: text, balance: integer}
    feeds:
      loans: {files: "{date}.csv"}
    hierarchies:
      place: [region]
    measures:
      balance: {sum: balance}
roles:
  head_office: {book: {}}
  regional: {book: {where: {region: {user: region}}}}
`;

/** North has 1, South 20 and West 300, so a total says which regions were seen. */
export async function loadTeamBook(project: Project, signIn = ""): Promise<void> {
  project.write({
    "daybook.yaml": TEAM_MODEL + signIn,
    "2026-12-30.csv": "id,region,balance\n1,North,1\n2,South,20\n3,West,300\n",
  });
  await project.succeed(["refresh"]);
}

/** Their password is PASSWORD. `flags` is split at spaces. */
export async function addUser(project: Project, name: string, flags: string): Promise<void> {
  await project.succeed(["user", "add", name, ...flags.split(" "), "--password-stdin"], {
    stdin: `${PASSWORD}\n`,
  });
}

export type Pass = Record<string, string>;

export async function tokenOf(project: Project, name: string): Promise<Pass> {
  return { authorization: `Bearer ${(await project.succeed(["user", "token", name])).stdout.trim()}` };
}

export async function addUserWithToken(project: Project, name: string, flags: string): Promise<Pass> {
  await addUser(project, name, flags);
  return tokenOf(project, name);
}

/** `route` is a method and a path, such as "GET /api/v1/me". */
export function call(server: Server, route: string, pass: Pass, body?: unknown): Promise<Received> {
  const [method, path] = route.split(" ");
  const headers = { "content-type": "application/json", ...pass };
  return send(`${server.origin}${path}`, { method, headers, body: JSON.stringify(body) });
}

export function signIn(server: Server, name: string, password = PASSWORD): Promise<Received> {
  return call(server, "POST /signin", {}, { name, password });
}

/** Signs in as the page's form does. */
export function submit(server: Server, fields: Record<string, string>): Promise<Received> {
  const headers = { "content-type": "application/x-www-form-urlencoded" };
  return send(`${server.origin}/signin`, { headers, body: String(new URLSearchParams(fields)) });
}

export function cookieFrom(response: Received): Pass {
  const cookie = response.headers["set-cookie"]?.[0]?.split(";")[0];
  if (!cookie) throw new Error(`status ${response.status} came with no cookie`);
  return { cookie };
}

export async function sessionOf(server: Server, name: string, password = PASSWORD): Promise<Pass> {
  return cookieFrom(await signIn(server, name, password));
}

/** The book's balance as the pass sees it, or else the status, such as "401". */
export async function seenBy(server: Server, pass: Pass): Promise<number | string> {
  const response = await call(server, "POST /api/v1/query", pass, { cube: "book", measures: ["balance"] });
  return response.status === 200
    ? Number((response.json() as Reply).rows[0]?.[0] ?? 0)
    : String(response.status);
}

/** Every byte of the catalog and its log, to look for what must not be stored. */
export function catalogText(project: Project): string {
  const files = readdirSync(project.path(".daybook")).filter((name) => name.startsWith("catalog"));
  return files.map((name) => readFileSync(project.path(`.daybook/${name}`), "latin1")).join("");
}

/** Oldest first. */
export async function auditOf(project: Project, ...flags: string[]) {
  const { rows } = await project.json(["audit", ...flags]);
  return rows.reverse().map(([, , user, action, client, cube, detail]) => {
    return { user, action, client, cube, detail: JSON.parse(String(detail)) as unknown };
  });
}
