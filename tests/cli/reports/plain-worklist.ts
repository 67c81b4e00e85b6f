/** The worklist as docs/reports.md defines it, in plain SQL over the daily rows. */
import { matching, type Answer, type Line, type PlainBook, type Scope } from "./plain-book.js";

/** For each contract that has been late, when its latest episode began and whether it follows another. */
function episodes(book: PlainBook, { seen, to }: Scope): string {
  const wasLate = book.has("ever_late") ? "(dpd <= 0 OR shut) AND ever_late::INTEGER > 0" : "false";
  return `
    WITH calendar AS (
      SELECT as_of, lag(as_of) OVER (ORDER BY as_of) AS date_before
      FROM unnest(${JSON.stringify(book.dates).replaceAll('"', "'")}::DATE[]) dates(as_of)),
    telling AS (
      SELECT id, as_of, date_before, dpd > 0 AND NOT shut AS late, as_of - dpd::INTEGER AS missed_due,
        lag(as_of) OVER life AS told_on, lag(late) OVER life AS told_late,
        bool_or(late OR (${wasLate})) OVER (life ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS follows
      FROM ${seen} JOIN calendar USING (as_of)
      WHERE (remembered AND as_of < '${to}' OR as_of = '${to}') AND (shut OR dpd IS NOT NULL)
      WINDOW life AS (PARTITION BY id ORDER BY as_of))
    SELECT id, if(told_on = date_before, as_of, missed_due + 1) AS began, coalesce(follows, false) AS follows
    FROM telling WHERE late AND (told_late IS NOT TRUE OR missed_due > told_on)
    QUALIFY as_of = max(as_of) OVER (PARTITION BY id)`;
}

interface WorklistSettings {
  from: string;
  change?: string;
  offset: number;
  limit: number;
}

export async function plainWorklist(
  book: PlainBook,
  scope: Scope,
  settings: WorklistSettings,
): Promise<Answer> {
  const { from, change, offset, limit } = settings;
  const chosen = change ? { change } : {};
  const key = book.terms.key.join(", ");
  await book.keep(
    "listed",
    `SELECT now.*, before.bucket AS opening,
       CASE WHEN began > '${from}' THEN if(follows, 'relapsed', 'fell_late')
         WHEN now.band > greatest(before.band, 0) AND before.band IS NOT NULL THEN 'worse' END AS change
     FROM (FROM ${scope.seen} WHERE as_of = '${scope.to}' AND visible AND NOT shut AND dpd > 0 AND (${scope.slice})) now
     JOIN (${episodes(book, scope)}) USING (id)
     LEFT JOIN (FROM ${scope.seen} WHERE as_of = '${from}' AND visible AND NOT shut) before USING (id)
     WHERE change IS NOT NULL`,
  );
  const tables = {
    contracts: await book.lines(`
      SELECT change, ${key}, borrower, manager, opening, bucket AS closing, dpd, overdue, balance FROM listed
      WHERE ${matching(chosen)} ORDER BY balance DESC, ${key} LIMIT ${limit} OFFSET ${offset}`),
    summary: await book.lines(
      "SELECT change, count(*) AS contracts, sum(amount) AS balance FROM listed GROUP BY ALL ORDER BY ALL",
    ),
  };
  const behind = (figure: Line) => ({
    figure,
    rows: `SELECT id, as_of FROM listed WHERE ${matching({ ...chosen, ...figure })}`,
  });
  return { tables, figures: [{}, ...tables.summary.map((line) => ({ change: line.change }))].map(behind) };
}
