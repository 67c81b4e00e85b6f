-- A ranked contract's first row is that of the first loaded date since its issue, so nothing groups all the rows.
CREATE TEMP TABLE sums AS
WITH dates AS (
    SELECT as_of, lag(as_of, 1, {first} - 1) OVER (ORDER BY as_of) AS eve FROM unnest({dates}) loaded(as_of)
), issued AS (
    SELECT {id} AS id, {by} AS member, product, opened, principal
    FROM book JOIN dates USING (as_of) WHERE opened >= {first} AND opened > eve
), arrears AS (
    SELECT {id} AS id, bool_or(dpd > 90) AS is_late, bool_or(as_of - dpd <= opened + 45) AS is_early
    FROM book WHERE opened >= {first} AND dpd > 0 AND (dpd > 90 OR as_of - dpd <= opened + 45) GROUP BY ALL
), today AS (
    SELECT {id} AS id, balance, dpd FROM book WHERE as_of = {to} AND opened >= {first}
), contracts AS MATERIALIZED (
    SELECT *, date_trunc('month', opened) AS month, opened + 45 < {to} AS is_old_enough
    FROM issued LEFT JOIN arrears USING (id) LEFT JOIN today USING (id)
), benchmark AS (
    SELECT product, month, count(*) FILTER (is_late) / count(*) AS rate FROM contracts GROUP BY ALL
), issuers AS (
    SELECT member, count(*) AS issued, sum(principal) AS amount, count(*) FILTER (is_late) AS late, sum(rate) AS expected,
           count(*) FILTER (is_old_enough) AS old_enough, count(*) FILTER (is_old_enough AND is_early) AS early,
           count(c.balance) AS outstanding, sum(c.balance) AS balance, sum(if(dpd > 30, c.balance, 0)) AS past_par
    FROM contracts c JOIN benchmark USING (product, month) GROUP BY member
), holders AS (
    SELECT {by} AS member, count(*) AS held, sum(balance) AS held_balance, sum(if(dpd > 30, balance, 0)) AS held_past_par
    FROM book WHERE as_of = {to} GROUP BY ALL
)
SELECT member, coalesce(COLUMNS(* EXCLUDE member), 0) FROM (FROM issuers FULL JOIN holders USING (member));

CREATE TEMP MACRO byar(n, z) AS n * pow(greatest(1 - 1 / (9 * n) + z / (3 * sqrt(n)), 0), 3);

CREATE TEMP MACRO judged(lines) AS TABLE
SELECT *, late / issued AS late_share, expected / issued AS expected_share, late / expected AS ratio,
       if(late > 0, byar(late, -1.959963984540054), 0) / nullif(expected, 0) AS ratio_low,
       byar(late + 1, 1.959963984540054) / nullif(expected, 0) AS ratio_high,
       CASE WHEN ratio_low > 1 THEN 'worse' WHEN ratio_high < 1 THEN 'better' END AS verdict,
       early / old_enough AS early_share, past_par / balance AS par, held_past_par / held_balance AS held_par
FROM query_table(lines);

-- table: members
FROM judged(sums) ORDER BY ratio_low DESC, member;

-- table: total
WITH total AS (SELECT sum(COLUMNS(* EXCLUDE member)) FROM sums)
SELECT *, (SELECT count(DISTINCT {id}) FROM book WHERE opened < {first}) AS left_out FROM judged(total);
