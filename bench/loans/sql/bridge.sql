-- Follows bridge-bank.sql or bridge-slice.sql.

-- table: steps
SELECT line.step AS step, NULL AS reason, sum(if(line.counts, contracts, 0)) AS contracts,
       sum(if(line.counts, line.amount, 0)) AS amount
FROM (SELECT contracts, unnest([
          {place: 1, step: 'opening', counts: was_inside, amount: opening},
          {place: 2, step: 'new', counts: opening IS NULL, amount: closing},
          {place: 3, step: 'transfers_in', counts: NOT was_inside AND opening IS NOT NULL, amount: opening},
          {place: 4, step: 'increases', counts: is_inside AND direction > 0, amount: closing - opening},
          {place: 5, step: 'decreases', counts: is_inside AND direction < 0, amount: closing - opening},
          {place: 6, step: 'exits', counts: closing IS NULL, amount: -opening},
          {place: 7, step: 'transfers_out', counts: NOT is_inside AND closing IS NOT NULL, amount: -opening},
          {place: 8, step: 'closing', counts: is_inside, amount: closing}]) AS line
      FROM moves)
GROUP BY line.place, line.step ORDER BY line.place;

-- The members need no join of contracts.
CREATE TEMP TABLE members AS
WITH a AS (
    SELECT {by} AS member, sum(balance) AS opening, sum(if(dpd > 30, balance, 0)) AS late_opening
    FROM book WHERE as_of = {from} AND {slice} GROUP BY ALL
), b AS (
    SELECT {by} AS member, sum(balance) AS closing, sum(if(dpd > 30, balance, 0)) AS late_closing
    FROM book WHERE as_of = {to} AND {slice} GROUP BY ALL
), held AS (
    SELECT member, coalesce(COLUMNS('opening|closing'), 0) FROM a FULL JOIN b USING (member)
), whole AS (
    SELECT sum(opening) AS all_opening, sum(closing) AS all_closing, sum(late_opening) / sum(opening) AS par FROM held
), effects AS (
    SELECT held.*, closing - opening AS change,
           (late_closing - par * closing) / all_closing - (late_opening - par * opening) / all_opening AS par_effect
    FROM held, whole
)
SELECT *, row_number() OVER (ORDER BY abs({explained}) DESC, member) AS place FROM effects;

-- table: members
SELECT *, late_opening / opening AS opening_par, late_closing / closing AS closing_par
FROM members WHERE place <= 10 ORDER BY place;

-- table: summary
SELECT *, late_opening / opening AS opening_par, late_closing / closing AS closing_par
FROM (SELECT line, sum(COLUMNS('opening|closing|change|par_effect'))
      FROM members JOIN (VALUES ('others', 10), ('total', 0)) lines(line, skipped) ON place > skipped GROUP BY line)
ORDER BY line;
