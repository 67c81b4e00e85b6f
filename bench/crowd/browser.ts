/** The crowd's accounts, and the way in that a browser takes: a password, then a cookie. */
import { randomUUID } from "node:crypto";
import { run, succeed } from "../../tests/support/daybook.js";
import { Connection, type Response } from "../engines/connection.js";
import type { Person } from "./plan.js";

/** Never waits: a request that finds every connection busy opens another. */
export class Browser {
  private readonly opened: Connection[] = [];
  private idle: Connection[] = [];

  constructor(
    private readonly origin: string,
    private readonly headers: Record<string, string>,
  ) {}

  async connect(): Promise<Connection> {
    const connection = await Connection.open(this.origin, this.headers);
    this.opened.push(connection);
    return connection;
  }

  async send(method: "GET" | "POST", path: string, body?: string): Promise<Response> {
    this.idle = this.idle.filter(({ isClosed }) => !isClosed);
    const connection = this.idle.pop() ?? (await this.connect());
    const response = await connection.send(method, path, body);
    this.idle.push(connection);
    return response;
  }

  close(): void {
    for (const connection of this.opened) connection.close();
  }
}

/** Also if there is no such user. */
export async function removeUser(folder: string, { name }: Pick<Person, "name">): Promise<void> {
  await run(folder, ["user", "remove", name]);
}

/** Gives the password. */
export async function addUser(folder: string, person: Pick<Person, "name" | "region">): Promise<string> {
  const { name, region } = person;
  const rights = region
    ? ["--role", "regional", "--set", `region=${region.name}`]
    : ["--role", "head_office"];
  const password = randomUUID();
  // An interrupted run leaves its users behind.
  await removeUser(folder, person);
  await succeed(folder, ["user", "add", name, ...rights, "--password-stdin"], { stdin: `${password}\n` });
  return password;
}

/** Makes the person a user, and gives their browser, signed in and with one connection open. */
export async function signUp(folder: string, origin: string, person: Person): Promise<Browser> {
  const password = await addUser(folder, person);
  const door = await Connection.open(origin, { Origin: origin });
  const response = await door.send("POST", "/signin", JSON.stringify({ name: person.name, password }));
  door.close();
  const cookies = response.headers("set-cookie").map((cookie) => cookie.split(";")[0]);
  if (response.status >= 400 || cookies.length === 0)
    throw new Error(`${person.name} could not sign in: ${response.text()}`);
  const browser = new Browser(origin, { Origin: origin, Cookie: cookies.join("; ") });
  await browser.send("GET", "/api/v1/model");
  return browser;
}
