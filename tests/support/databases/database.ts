/** The one shape of a test database, whatever its engine. */
import { openSession, sqlThrough } from "./session.js";
import type { Client, Session, Sql } from "./session.js";

export const ENGINES = ["postgres", "mariadb", "sqlite"] as const;
export type Engine = (typeof ENGINES)[number];

/** The user who may do anything, on each server. */
export const OWNER = { user: "owner", password: "0wners-s3cret" };

interface Access {
  user: string;
  password: string;
  port: number;
}

export interface Database extends Sql {
  engine: Engine;
  /** For SQLite, the file's path. */
  name: string;
  /** On 127.0.0.1; 0 for SQLite. */
  port: number;
  /** For daybook's own driver, as OWNER. */
  url: string;
  /** The same through Debian's ODBC driver. */
  odbcUrl: string;
  /** Both URLs for another user, or through a proxy's port. */
  reachedBy(access: Partial<Access>): { url: string; odbcUrl: string };
  /** A connection that stays open, for transactions and concurrent writes. */
  session(): Session;
  /** Ends its sessions. */
  close(): Promise<void>;
}

export function describeDatabase(
  { engine, name, port }: Pick<Database, "engine" | "name" | "port">,
  client: Client,
  urls: (access: Access) => { url: string; odbcUrl: string },
): Database {
  const sessions: Session[] = [];
  const reachedBy = (access: Partial<Access>) =>
    urls({
      user: access.user ?? OWNER.user,
      password: access.password ?? OWNER.password,
      port: access.port ?? port,
    });
  const session = () => {
    const opened = openSession(client);
    sessions.push(opened);
    return opened;
  };
  const close = async () => void (await Promise.all(sessions.map((each) => each.close())));
  return { engine, name, port, ...reachedBy({}), ...sqlThrough(client), reachedBy, session, close };
}

export function serverUrl(scheme: string, { user, password, port }: Access, name: string): string {
  return `${scheme}://${encodeURIComponent(user)}:${encodeURIComponent(password)}@127.0.0.1:${port}/${name}`;
}

export function serverOdbcUrl(driver: string, { user, password, port }: Access, name: string): string {
  return `odbc:Driver={${driver}};Server=127.0.0.1;Port=${port};Database=${name};UID=${user};PWD=${password}`;
}

/** The name of a table or a column, as SQL. */
export function quoteName({ engine }: Database, name: string): string {
  const mark = engine === "mariadb" ? "`" : '"';
  return mark + name.replaceAll(mark, mark + mark) + mark;
}
