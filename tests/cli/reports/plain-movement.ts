/** Roll and bridge as docs/reports.md defines them, in plain SQL over the daily rows. */
import { stepBack } from "../days.js";
import { literal, matching, share, total } from "./plain-book.js";
import type { Answer, Figure, Line, PlainBook, Scope } from "./plain-book.js";

/** One line for each contract on either date: `a` is its row on `from`, and `b` its row on `to`. */
function pairs({ seen, slice }: Scope, from: string, to: string, by = "NULL"): string {
  const on = (date: string) => `(
    SELECT id, visible, shut, bucket, band, dpd, amount, why, ${by} AS member,
      visible AND NOT shut AND coalesce(${slice}, false) AS inside
    FROM ${seen} WHERE as_of = '${date}')`;
  return `
    SELECT id, a, b, coalesce(a.inside, false) AS was_in, coalesce(b.inside, false) AS is_in,
      a.id IS NULL OR (a.visible AND a.shut) AS entered, b.id IS NULL OR (b.visible AND b.shut) AS exited,
      CASE WHEN b.id IS NULL THEN last.why WHEN exited THEN b.why END AS reason
    FROM ${on(from)} a FULL JOIN ${on(to)} b USING (id)
    JOIN (SELECT id, arg_max_null(CASE WHEN remembered THEN why END, as_of) AS why
          FROM ${seen} WHERE as_of <= '${to}' GROUP BY id) last USING (id)`;
}

function rolled(scope: Scope, from: string, to: string): string {
  return `
    SELECT id, a.bucket AS opening, a.band, a.amount, reason,
      CASE WHEN exited THEN 'exit' WHEN NOT b.visible THEN 'moved'
        WHEN a.dpd IS NULL OR b.dpd IS NULL THEN 'unknown'
        WHEN a.band > 0 AND b.band <= 0 THEN 'cured'
        WHEN greatest(a.band, 0) = greatest(b.band, 0) THEN 'same'
        WHEN b.band > a.band THEN 'worse' ELSE 'better' END AS outcome,
      CASE WHEN NOT exited AND b.visible THEN b.bucket END AS closing
    FROM (${pairs(scope, from, to)}) WHERE was_in`;
}

function rates(source: string): string {
  const rate = (name: string, outcome: string, exists: string) => `
    CASE WHEN ${exists} THEN ${share(`count_if(outcome = '${outcome}')`, "count(*)")} END AS ${name}_by_count,
    CASE WHEN ${exists} THEN ${share(total("amount", `outcome = '${outcome}'`), "sum(amount)")} END
      AS ${name}_by_balance`;
  return `SELECT opening, count(*) AS contracts, sum(amount) AS balance, ${rate("cure", "cured", "band > 0")},
      ${rate("forward", "worse", "band IS NOT NULL")}, ${rate("exit", "exit", "true")}
    FROM ${source} GROUP BY opening, band ORDER BY band`;
}

async function monthlyRates(book: PlainBook, scope: Scope, months: number): Promise<Line[]> {
  const found: Line[][] = [];
  let to: string | undefined = scope.to;
  while (to !== undefined && found.length < months) {
    const end: string = to;
    const from = stepBack(book.dates, end);
    if (from) {
      const lines = await book.lines(rates(`(${rolled(scope, from, end)})`));
      found.unshift(lines.map((line) => ({ from, to: end, ...line })));
    }
    to = from ?? book.dates.filter((date) => date < end).at(-1);
  }
  return found.flat();
}

export async function plainRoll(
  book: PlainBook,
  scope: Scope,
  from: string,
  months: number,
): Promise<Answer> {
  await book.keep("rolled", rolled(scope, from, scope.to));
  await book.keep(
    "fresh",
    `SELECT id, b.bucket AS closing, b.amount FROM (${pairs(scope, from, scope.to)}) WHERE is_in AND entered`,
  );
  const tables = {
    matrix: await book.lines(`
      SELECT opening, outcome, closing, reason, count(*) AS contracts, sum(amount) AS balance,
        ${share("count(*)", "sum(count(*)) OVER (PARTITION BY opening)")} AS by_count,
        ${share("sum(amount)", "sum(sum(amount)) OVER (PARTITION BY opening)")} AS by_balance
      FROM rolled GROUP BY opening, outcome, closing, reason ORDER BY ALL`),
    totals: await book.lines(`
      WITH lines AS (
        SELECT if(outcome IN ('exit', 'moved'), outcome, 'bucket') AS line, closing, reason, count(*) AS contracts,
          sum(amount) AS balance FROM rolled GROUP BY ALL
        UNION ALL SELECT 'total', NULL, NULL, count(*), ${total("amount")} FROM rolled
        UNION ALL SELECT 'new', NULL, NULL, count(*), ${total("amount")} FROM fresh)
      SELECT *, ${share("contracts", "(SELECT count(*) FROM rolled WHERE line <> 'new')")} AS by_count,
        ${share("balance", "(SELECT sum(amount) FROM rolled WHERE line <> 'new')")} AS by_balance
      FROM lines WHERE contracts > 0`),
    rates: await book.lines(rates("rolled")),
    new: await book.lines(
      "SELECT closing, count(*) AS contracts, sum(amount) AS balance FROM fresh GROUP BY ALL ORDER BY ALL",
    ),
    months: await monthlyRates(book, scope, months),
  };
  const cell = (figure: Line) => ({
    figure,
    rows: `SELECT id, DATE '${from}' AS as_of FROM rolled WHERE ${matching(figure)}`,
  });
  const fresh = (figure: Line) => ({
    figure: { outcome: "new", ...figure },
    rows: `SELECT id, DATE '${scope.to}' AS as_of FROM fresh WHERE ${matching(figure)}`,
  });
  const cells = tables.matrix.flatMap(({ opening, outcome, closing, reason }) => [
    outcome === "exit" ? { opening, outcome, reason } : { opening, outcome, closing },
    { opening, outcome },
    { opening },
    { outcome },
    ...(closing === null ? [] : [{ closing }]),
  ]);
  const entries = tables.new.map(({ closing }) => ({ closing }));
  return { tables, figures: [...[{}, ...cells].map(cell), ...[{}, ...entries].map(fresh)] };
}

/** For each step: its contracts, their amounts, and the row that stands behind it. */
const STEPS = {
  opening: ["was_in", "a.amount", "a"],
  new: ["is_in AND entered", "b.amount", "b"],
  transfers_in: ["is_in AND NOT was_in AND NOT entered", "if(a.visible, a.amount, b.amount)", "b"],
  increases: ["is_in AND NOT entered AND a.visible AND b.amount > a.amount", "b.amount - a.amount", "b"],
  decreases: ["is_in AND NOT entered AND a.visible AND b.amount < a.amount", "b.amount - a.amount", "b"],
  exits: ["was_in AND exited", "-a.amount", "a"],
  transfers_out: ["was_in AND NOT is_in AND NOT exited", "-a.amount", "a"],
  closing: ["is_in", "b.amount", "b"],
} as const;

interface BridgeSettings {
  from: string;
  by: string;
  par: number;
  /** The members that the summary's `others` leaves out. */
  shown: unknown[];
}

/** The opening and closing figures of each value of `group`, among the lines that pass `test`. */
function contributions(name: string, group: string, test: string): string {
  return `
    WITH whole AS (
      SELECT ${total("amount", "step = 'opening'")} AS opened, ${total("amount", "step = 'closing'")} AS closed,
        ${share(total("amount", "step = 'opening' AND late"), "opened")} AS par FROM stepped),
    part AS (
      SELECT ${group} AS ${name},
        ${total("amount", "step = 'opening'")} AS opening, ${total("amount", "step = 'closing'")} AS closing,
        ${total("amount", "step = 'opening' AND late")} AS was_late,
        ${total("amount", "step = 'closing' AND late")} AS is_late
      FROM stepped WHERE step IN ('opening', 'closing') AND ${test} GROUP BY ALL)
    SELECT ${name}, opening, closing, closing - opening AS change,
      ${share("was_late", "opening")} AS opening_par, ${share("is_late", "closing")} AS closing_par,
      ${share("is_late - closing * par", "closed")} - ${share("was_late - opening * par", "opened")} AS par_effect
    FROM part, whole ORDER BY 1`;
}

/** `members` has all of them, in no order of size. */
export async function plainBridge(book: PlainBook, scope: Scope, settings: BridgeSettings): Promise<Answer> {
  const { from, by, par, shown } = settings;
  const steps = Object.entries(STEPS).map(
    ([step, [test, amount, row]]) => `
      SELECT '${step}' AS step, id, DATE '${row === "a" ? from : scope.to}' AS as_of, ${amount} AS amount,
        ${step === "exits" ? "reason" : "NULL"} AS reason, ${row}.member, ${row}.dpd > ${par} AS late
      FROM paired WHERE ${test}`,
  );
  await book.keep(
    "stepped",
    `WITH paired AS (${pairs(scope, from, scope.to, by)}) ${steps.join(" UNION ALL ")}`,
  );
  const others = ["true", ...shown.map((member) => `member IS DISTINCT FROM ${literal(member)}`)].join(
    " AND ",
  );
  const members = await book.lines(contributions("member", "member", "true"));
  const tables = {
    steps: await book.lines(
      "SELECT step, reason, count(*) AS contracts, sum(amount) AS amount FROM stepped GROUP BY ALL ORDER BY ALL",
    ),
    members,
    summary: [
      ...(members.length > shown.length ? await book.lines(contributions("line", "'others'", others)) : []),
      ...(await book.lines(contributions("line", "'total'", "true"))),
    ],
  };
  const behind = (figure: Line, test = matching(figure)): Figure => ({
    figure,
    rows: `SELECT id, as_of FROM stepped WHERE ${test}`,
  });
  const figures = [
    ...Object.keys(STEPS).map((step) => behind({ step })),
    ...tables.steps
      .filter(({ step }) => step === "exits")
      .map(({ step, reason }) => behind({ step, reason })),
    ...["opening", "closing"].flatMap((step) => [
      behind({ step, late: true }),
      behind({ step, except: shown }, `step = '${step}' AND ${others}`),
      ...shown.flatMap((member) => [behind({ step, member }), behind({ step, member, late: true })]),
    ]),
  ];
  return { tables, figures };
}
