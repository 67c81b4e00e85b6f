/** A book of a few contracts, each with a story that can be worked out by hand. */
import { addUserWithToken, call } from "../support/accounts.js";
import type { Pass } from "../support/accounts.js";
import type { Received } from "../support/http.js";
import { Project, test } from "../support/index.js";
import type { Cell, Server } from "../support/index.js";

export const DATES = ["2026-01-31", "2026-02-28", "2026-03-31", "2026-06-30", "2026-07-01"] as const;
export const [JAN, FEB, MAR, JUN, JUL] = DATES;

export const STORY_MODEL = `cubes:
  book:
    label: Loan book
    kind: snapshots
    date: as_of
    key: [kind, no]
    identifying: [no]
    columns: {as_of: date, kind: text, no: text, client: text, region: text, manager: text, dpd: integer,
              overdue: integer, balance: integer, status: text, opened: date}
    feeds: {all: {files: "{date}.csv"}}
    bands: {bucket: {of: dpd, from: [0, 1, 31], labels: [Current, 1-30, 31+]}}
    hierarchies: {people: [region, manager]}
    measures: {contracts: {count: rows}, balance: {sum: balance}}
    loans: {borrower: client, dpd: dpd, balance: balance, overdue: overdue, bucket: bucket, manager: manager,
            opened: opened, closed: {status: [Repaid, Written off]}, exit_reason: status}
roles:
  north: {book: {where: {region: North}}}
  south: {book: {where: {region: South}}}
  late: {book: {detail: {dpd: {gt: 0}}}}
  collector: {book: {detail: {borrower_bucket: {gt: Current}}}}
  north_collector: {book: {where: {region: North}, detail: {borrower_bucket: {gt: Current}}}}
  south_nameless: {book: {where: {region: South}, hide: [client]}}
  kindless: {book: {hide: [kind]}}
  statusless: {book: {hide: [status]}}
  contracts: {book: {where: {region: North}, follow: [contract]}}
  borrowers: {book: {where: {region: North}, follow: [borrower]}}
  both: {book: {where: {region: North}, follow: [borrower, contract]}}
  late_both: {book: {where: {region: North}, detail: {dpd: {gt: 0}}, follow: [borrower, contract]}}
  discreet: {book: {where: {region: North}, hide: [balance, manager], export: false, follow: [borrower, contract]}}
`;

/** For each date: client, region, manager, days past due, overdue, balance and status; or "" for no row. */
const CONTRACTS: Record<string, string[]> = {
  // Late across the gap in the dates, with a part paid in March, and then cured.
  "Loan,A1": ["Ann,North,Max,0,0,1000,", "Ann,North,Max,10,100,1000,", "Ann,North,Mia,31,60,960,", "Ann,North,Mia,122,400,960,", "Ann,North,Mia,0,0,560,"],
  // Ann's card has moved south, and is late there.
  "Card,A1": ["Ann,North,Max,0,0,50,", "Ann,North,Max,0,0,50,", "Ann,South,Sam,0,0,50,", "Ann,South,Sam,40,5,50,", "Ann,South,Sam,41,5,50,"],
  // Cured and relapsed between March and June. It came north in March.
  "Loan,B1": ["Bob,South,Sam,5,20,700,", "Bob,South,Sam,33,40,700,", "Bob,North,Max,64,60,700,", "Bob,North,Max,15,20,600,", "Bob,North,Max,16,20,600,"],
  "Loan,B2": ["", "", "Bob,South,Sam,0,0,300,", "Bob,South,Sam,0,0,200,", "Bob,South,Sam,0,0,200,"],
  // Written off, and left in the feed at zero.
  "Loan,C1": ["Cy,North,Max,90,300,900,", "Cy,North,Max,118,400,900,", "Cy,North,Max,0,0,0,Written off", "", ""],
  // Blank days within an episode and at its end.
  "Loan,D1": ["Di,North,Max,3,10,400,", "Di,North,Max,,10,400,", "Di,North,Max,62,30,400,", "Di,North,Max,,25,395,", "Di,North,Max,,25,395,"],
  // Left the north while late, and then the feed.
  "Loan,E1": ["Ed,North,Max,1,10,80,", "Ed,South,Sam,29,10,80,", "", "", ""],
  // Passed from Bob to Fay.
  "Loan,F1": ["Bob,South,Sam,0,0,90,", "Fay,South,Sam,0,0,90,", "Fay,South,Sam,0,0,90,", "Fay,South,Sam,0,0,90,", "Fay,South,Sam,0,0,90,"],
  // Closed with its days still on it.
  "Loan,F2": ["", "", "", "Fay,South,Sam,200,9,9,", "Fay,South,Sam,201,9,9,Written off"],
  "Loan,N1": ["", "", "", "", ",North,Max,7,1,10,"],
  "Loan,N2": ["", "", "", "", ",North,Max,0,0,20,"],
}; // prettier-ignore

function storyFiles(): Record<string, string> {
  const files = DATES.map((date, day) => {
    const lines = Object.entries(CONTRACTS).flatMap(([key, rows]) => {
      const opened = `${DATES[rows.findIndex(Boolean)]?.slice(0, 8)}01`;
      return rows[day] ? [`${key},${rows[day]},${opened}\n`] : [];
    });
    return [
      `${date}.csv`,
      `kind,no,client,region,manager,dpd,overdue,balance,status,opened\n${lines.join("")}`,
    ] as const;
  });
  return { "daybook.yaml": STORY_MODEL, ...Object.fromEntries(files) };
}

export interface Told {
  status: number;
  error?: unknown;
  tables: Record<string, { columns: string[]; rows: Cell[][] } | undefined>;
  notes: string[];
  restricted?: true;
  followed?: true;
}

/** Some columns of one of a report's tables. */
export function pick(told: Pick<Told, "tables">, table: string, names: string): Cell[][] {
  const { columns = [], rows = [] } = told.tables[table] ?? {};
  const places = names.split(" ").map((name) => columns.indexOf(name));
  if (places.includes(-1)) throw new Error(`${table} lacks one of ${names}: ${JSON.stringify(told)}`);
  return rows.map((row) => places.map((place) => row[place] ?? null));
}

/** Loads and serves the book once for a spec file. A user is named for their roles, joined by dots. */
export function serveStoryBook() {
  let project: Project;
  let server: Server;
  const passes = new Map<string, Pass>();
  test.describe.configure({ mode: "default" });
  test.beforeAll(async () => {
    project = new Project(storyFiles());
    passes.clear();
    await project.succeed(["refresh"]);
    passes.set("admin", await addUserWithToken(project, "admin", "--role admin"));
    server = await project.serve();
  });
  test.afterAll(() => project.dispose());

  async function passOf(user: string): Promise<Pass> {
    let pass = passes.get(user);
    if (!pass) {
      await post("users", { name: user, roles: user.split(".") });
      const { token } = (await post("tokens", { user })).json() as { token: string };
      passes.set(user, (pass = { authorization: `Bearer ${token}` }));
    }
    return pass;
  }

  async function post(path: string, body: object, user = "admin", headers: Pass = {}): Promise<Received> {
    return call(server, `POST /api/v1/${path}`, { ...(await passOf(user)), ...headers }, body);
  }

  async function tell(request: object, user?: string, headers?: Pass): Promise<Told> {
    const response = await post("report", request, user, headers);
    return { ...(response.json() as Told), status: response.status };
  }

  const modelOf = async (user: string): Promise<unknown> =>
    (await call(server, "GET /api/v1/model", await passOf(user))).json();

  return { project: () => project, modelOf, passOf, post, tell };
}

export const contract = (...key: unknown[]) => ({ report: "contract", key });
export const borrower = (name: string) => ({ report: "borrower", key: [name] });
export const find = (text: string) => ({ report: "find", text });
