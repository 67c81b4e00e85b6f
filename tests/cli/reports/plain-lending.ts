/** Vintage and managers as docs/reports.md defines them, in plain SQL over the daily rows. */
import { matching, share, total } from "./plain-book.js";
import type { Answer, Line, PlainBook, Scope } from "./plain-book.js";

function everLateTells(book: PlainBook, late: number): boolean {
  return book.has("ever_late") && (book.terms.everLate === "integer" || late === 0);
}

/** Each contract's first row, if the user may see it, with what they have seen of it since. */
function firstRows(book: PlainBook, { seen, slice, to }: Scope, late: number, member: string): string {
  const shows = everLateTells(book, late) ? `dpd > ${late} OR ever_late::INTEGER > ${late}` : `dpd > ${late}`;
  return `
    SELECT id, as_of, opened, ${member} AS member, ${book.has("product") ? "product" : "NULL"} AS product,
      ${book.has("principal") ? "coalesce(principal, 0)" : "amount"} AS issued_amount,
      coalesce(${slice}, false) AS inside, late_on, first_missed
    FROM ${seen} JOIN (
      SELECT id, min(as_of) AS as_of, min(as_of) FILTER (remembered AND (${shows})) AS late_on,
        min(as_of - dpd::INTEGER) FILTER (remembered AND dpd > 0) AS first_missed
      FROM ${seen} WHERE as_of <= '${to}' GROUP BY id) USING (id, as_of)
    WHERE remembered`;
}

interface VintageSettings {
  from?: string;
  late: number;
  period: string;
  by?: string;
  limit?: number;
}

export async function plainVintage(
  book: PlainBook,
  scope: Scope,
  settings: VintageSettings,
): Promise<Answer> {
  const { from = "0001-01-01", late, period, by, limit = 1e9 } = settings;
  const [first, to] = [`DATE '${book.dates[0] ?? ""}'`, `DATE '${scope.to}'`];
  const [label, span] =
    period === "month" ? ["strftime(start, '%Y-%m')", 0] : ["year(start) || '-Q' || quarter(start)", 2];
  const group = by ? "cohort, member" : "cohort";
  await book.keep(
    "issued",
    `SELECT *, date_trunc('${period}', opened)::DATE AS start, ${label} AS cohort,
       date_diff('month', opened, late_on) AS late_age
     FROM (${firstRows(book, scope, late, by ?? "NULL::TEXT")})
     WHERE inside AND opened >= date_trunc('${period}', DATE '${from}')`,
  );
  const shown = `(FROM issued SEMI JOIN (
    SELECT member AS kept FROM issued GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT ${limit}) ON member IS NOT DISTINCT FROM kept)`;
  const tables = {
    curves: await book.lines(`
      SELECT ${group}, age, count(*) FILTER (late_age <= age) AS late_contracts,
        ${total("issued_amount", "late_age <= age")} AS late_amount,
        ${share("late_contracts", "count(*)")} AS by_count, ${share("late_amount", "sum(issued_amount)")} AS by_amount,
        last_day(start + to_months((age + ${span})::INTEGER)) > ${to} AS open
      FROM ${shown} JOIN range(60) ages(age)
        ON age BETWEEN date_diff('month', start, ${first}) AND date_diff('month', start, ${to}) - ${span}
      GROUP BY ${group}, start, age ORDER BY ALL`),
    cohorts: await book.lines(`
      SELECT ${group}, count(*) AS contracts, sum(issued_amount) AS amount, start >= ${first} AS complete
      FROM ${shown} GROUP BY ${group}, start ORDER BY ALL`),
  };
  const behind = ({ cohort, member, age }: Line) => {
    const place = Object.fromEntries(
      Object.entries({ cohort, member }).filter(([, value]) => value !== undefined),
    );
    const lateBy = age === undefined ? "true" : `late_age <= ${Number(age)}`;
    return {
      figure: age === undefined ? place : { ...place, age: Number(age) },
      rows: `SELECT id, as_of FROM issued WHERE ${matching(place)} AND ${lateBy}`,
    };
  };
  const latePoints = tables.curves.filter((line) => line.late_contracts !== "0");
  return { tables, figures: [{}, ...tables.cohorts, ...latePoints].map(behind) };
}

interface ManagersSettings {
  from?: string;
  late: number;
  par: number;
  by: string;
}

/** The contracts of each column that `behind` takes. */
const COLUMNS = {
  issued: "ranked",
  late: "ranked AND late_on IS NOT NULL",
  old_enough: "ranked AND aged",
  early: "ranked AND aged AND first_missed <= opened + 45",
  left_out: "NOT ranked",
  outstanding: "ranked AND owed IS NOT NULL",
  par: "ranked AND at_risk",
  held: "holding",
  held_par: "holding AND at_risk",
};

const FIGURES = `
  count(*) FILTER (ranked) AS issued, ${total("issued_amount", "ranked")} AS amount,
  count(*) FILTER (${COLUMNS.late}) AS late, ${share("late", "issued")} AS late_share,
  ${total("usual", "ranked")} AS expected, ${share("expected", "issued")} AS expected_share,
  ${share("late", "expected")} AS ratio,
  ${share("if(late = 0, 0, late * pow(1 - 1 / (9 * late) - 1.959964 / (3 * sqrt(late)), 3))", "expected")} AS ratio_low,
  ${share("(late + 1) * pow(1 - 1 / (9 * (late + 1)) + 1.959964 / (3 * sqrt(late + 1)), 3)", "expected")} AS ratio_high,
  CASE WHEN ratio_low > 1 THEN 'worse' WHEN ratio_high < 1 THEN 'better' END AS verdict,
  count(*) FILTER (${COLUMNS.old_enough}) AS old_enough, count(*) FILTER (${COLUMNS.early}) AS early,
  ${share("early", "old_enough")} AS early_share,
  count(*) FILTER (${COLUMNS.outstanding}) AS outstanding, ${total("owed", "ranked")} AS balance,
  ${share(total("owed", COLUMNS.par), "balance")} AS par,
  count(*) FILTER (holding) AS held, ${total("owed", "holding")} AS held_balance,
  ${share(total("owed", COLUMNS.held_par), "held_balance")} AS held_par`;

export async function plainManagers(
  book: PlainBook,
  scope: Scope,
  settings: ManagersSettings,
): Promise<Answer> {
  const { from, late, par, by } = settings;
  const [first, to] = [`DATE '${book.dates[0] ?? ""}'`, `DATE '${scope.to}'`];
  const issuerIsKnown = by === "manager" && book.has("issued_by");
  const ranked = issuerIsKnown && everLateTells(book, late) ? "opened IS NOT NULL" : `opened >= ${first}`;
  await book.keep(
    "judged",
    `WITH lent AS (
       SELECT *, coalesce(${ranked}, false) AS ranked, opened >= ${first} AND opened + 45 < ${to} AS aged,
         avg((late_on IS NOT NULL)::INTEGER) OVER (PARTITION BY ranked, product, date_trunc('month', opened)) AS usual
       FROM (${firstRows(book, scope, late, issuerIsKnown ? "issued_by" : by)})
       WHERE ${from ? `opened IS NULL OR opened >= '${from}'` : "true"}),
     today AS (
       SELECT id, ${by} AS member, amount AS owed, dpd > ${par} AS at_risk, coalesce(${scope.slice}, false) AS inside
       FROM ${scope.seen} WHERE as_of = ${to} AND visible AND NOT shut)
     SELECT lent.*, owed, at_risk FROM lent LEFT JOIN today USING (id) WHERE lent.inside
     UNION ALL BY NAME SELECT *, true AS holding FROM today WHERE inside`,
  );
  const tables = {
    members: await book.lines(
      `SELECT member, ${FIGURES} FROM judged WHERE ranked OR holding GROUP BY 1 ORDER BY 1`,
    ),
    total: await book.lines(
      `SELECT ${FIGURES}, count(*) FILTER (${COLUMNS.left_out}) AS left_out FROM judged`,
    ),
  };
  const places: Line[] = [{}, ...tables.members.slice(-6).map(({ member }) => ({ member }))];
  const figures = Object.entries(COLUMNS).flatMap(([column, test], index) =>
    (column === "left_out" ? [{}] : places).map((place) => ({
      figure: { column, ...place },
      rows: `SELECT id, ${index < 5 ? "as_of" : to} AS as_of FROM judged WHERE ${test} AND ${matching(place)}`,
    })),
  );
  return { tables, figures };
}
