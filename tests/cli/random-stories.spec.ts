/** Stories of a seeded random book, against SQL that is written from the docs. */
import { addUserWithToken, call } from "../support/accounts.js";
import { expect, test } from "../support/index.js";
import { plusDays } from "./days.js";
import { STORY_MODEL, borrower, pick } from "./story-book.js";
import type { Told } from "./story-book.js";

const DAYS = [0, 1, 2, 9, 40, 41, 100, 131, 132, 160];
const CLIENTS = 12;

const nthDay = (day: number) => plusDays("2026-01-01", day);

function randomFiles(seed: number): Record<string, string> {
  const below = (count: number) => (seed = (seed * 48271) % 2147483647) % count;
  const header = "kind,no,client,region,manager,dpd,overdue,balance,status,opened\n";
  const files = Object.fromEntries(DAYS.map((day) => [`${nthDay(day)}.csv`, header]));
  for (let no = 0; no < 150; no++) {
    let [client, region, due] = [below(CLIENTS), "North", -below(50)];
    for (const day of DAYS) {
      if (!below(25)) client = below(CLIENTS);
      if (!below(6)) region = region === "North" ? "South" : "North";
      if (!below(3)) due = day + 10 - below(50);
      const dpd = below(9) ? Math.max(day - due, -1) : "";
      const status = below(14) ? "" : "Written off";
      const row = `Loan,L${no},B${client},${region},Max,${dpd},${below(9) ? below(4) * 10 : ""},${below(999)},${status},\n`;
      if (below(9)) files[`${nthDay(day)}.csv`] += row;
    }
  }
  return files;
}

/** A thread is one contract's visible rows with one borrower. */
const episodesSql = (visible: string, to: string) => `
WITH past AS (FROM book WHERE as_of <= '${to}'),
seen AS (SELECT *, status IS NOT NULL AS closed, as_of - dpd::INT AS due,
                lag(overdue) OVER (PARTITION BY client, no ORDER BY as_of) AS overdue_before
         FROM past WHERE ${visible}),
spans AS (SELECT client, no, min(as_of) AS first_seen, max(as_of) AS last_seen, arg_max(closed, as_of) AS closed,
                 max(dpd) AS worst_dpd FROM seen GROUP BY ALL),
nexts AS (SELECT *, (SELECT min(as_of) FROM past WHERE as_of > last_seen) AS next_date FROM spans),
threads AS (SELECT *, CASE
    WHEN EXISTS (FROM past p WHERE p.no = t.no AND p.as_of > t.last_seen AND ${visible}) THEN 'moved'
    WHEN closed THEN 'closed' WHEN next_date IS NULL THEN 'open'
    WHEN EXISTS (FROM past p WHERE p.no = t.no AND p.as_of = t.next_date) THEN 'moved'
    ELSE 'gone' END AS state FROM nexts t),
known AS (SELECT *, NOT closed AND dpd > 0 AS late FROM seen WHERE closed OR dpd IS NOT NULL),
starts AS (SELECT *, late AND NOT coalesce(lag(late) OVER w AND due <= lag(as_of) OVER w, false) AS starts,
                  lead(as_of) OVER w AS next_known, lead(late) OVER w AS next_late, lead(closed) OVER w AS next_closed
           FROM known WINDOW w AS (PARTITION BY client, no ORDER BY as_of)),
numbered AS (SELECT *, sum(starts::INT) OVER (PARTITION BY client, no ORDER BY as_of)::INT AS episode FROM starts),
spells AS (SELECT client, no, episode, arg_min(due, as_of) AS missed_due, min(as_of) AS first_seen,
                  max(as_of) AS last_seen, max(dpd) AS worst_dpd, max(overdue) AS peak_overdue
           FROM numbered WHERE late GROUP BY ALL),
endings AS (SELECT s.*, CASE WHEN next_late THEN 'cured_unseen' WHEN next_closed THEN 'exit'
                             WHEN next_known IS NOT NULL THEN 'cured' WHEN state = 'gone' THEN 'exit'
                             ELSE state END AS ending,
                   CASE WHEN next_late THEN NULL ELSE coalesce(next_known, next_date) END AS ended
            FROM spells s JOIN threads t USING (client, no)
            JOIN numbered n ON (n.client, n.no, n.as_of) = (s.client, s.no, s.last_seen)),
episodes AS (SELECT *, (SELECT coalesce(sum(greatest(overdue_before - overdue, 0)), 0)::INT FROM seen r
                        WHERE (r.client, r.no) = (e.client, e.no) AND NOT closed AND as_of > e.first_seen
                          AND as_of <= CASE ending WHEN 'cured_unseen' THEN e.last_seen ELSE coalesce(ended, as_of) END
                       ) AS paid_down FROM endings e)`;

const TABLES = [
  ["contracts", "threads", "no first_seen last_seen state worst_dpd"],
  [
    "episodes",
    "episodes",
    "no episode missed_due first_seen last_seen worst_dpd peak_overdue paid_down ending ended",
  ],
] as const;

test("every borrower's contracts and episodes equal those of plain SQL", async ({ project }) => {
  project.write({ "daybook.yaml": STORY_MODEL, ...randomFiles(20260101) });
  await project.succeed(["refresh", "--accept"]);
  const server = await project.serve();
  const clients = Array.from({ length: CLIENTS }, (_, client) => `B${client}`).sort();
  const endings = new Set<unknown>();

  for (const [user, visible, to] of [
    ["admin", "true", nthDay(160)],
    ["north", "region = 'North'", nthDay(131)],
  ] as const) {
    const pass = await addUserWithToken(project, user, `--role ${user}`);
    const stories: Told[] = [];
    for (const client of clients)
      stories.push(
        (await call(server, "POST /api/v1/report", pass, { ...borrower(client), to })).json() as Told,
      );
    for (const [table, source, columns] of TABLES) {
      const sql = `${episodesSql(visible, to)} SELECT ${columns.replaceAll(" ", ", ")} FROM ${source} ORDER BY client, 1, 2`;
      const { rows } = await project.json(["sql", sql]);
      expect(
        stories.flatMap((told) => pick(told, table, columns)),
        `${table} for ${user}`,
      ).toEqual(rows);
    }
    for (const told of stories) for (const [ending] of pick(told, "episodes", "ending")) endings.add(ending);
  }
  expect([...endings].sort()).toEqual(["cured", "cured_unseen", "exit", "moved", "open"]);
});
