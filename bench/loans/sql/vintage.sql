CREATE TEMP TABLE lapses AS
SELECT date_trunc('{period}', opened)::DATE AS start, member, date_diff('month', opened, fell) AS lapse_age,
       count(*) AS contracts, sum(principal) AS amount
FROM (SELECT any_value(opened) AS opened, any_value(principal) AS principal, any_value({by}) AS member, min(as_of) AS fell
      FROM book WHERE dpd > 90 GROUP BY {id})
GROUP BY ALL;

-- A contract issued since the first date shows on the next loaded date, so it needs no grouping. An older one may be
-- missing from the first date, so it does.
CREATE TEMP TABLE cohorts AS
WITH dates AS (
    SELECT as_of, lag(as_of, 1, {first} - 1) OVER (ORDER BY as_of) AS eve FROM unnest({dates}) loaded(as_of)
), issued AS (
    SELECT opened, principal, {by} AS member FROM book JOIN dates USING (as_of) WHERE opened >= {first} AND opened > eve
    UNION ALL
    SELECT any_value(opened), any_value(principal), any_value({by}) FROM book WHERE opened < {first} GROUP BY {id}
), sizes AS (
    SELECT date_trunc('{period}', opened)::DATE AS start, member, count(*) AS contracts, sum(principal) AS amount
    FROM issued GROUP BY ALL
)
SELECT *, {cohort} AS cohort, start >= {first} AS complete,
       greatest(date_diff('month', start, {first}), 0) AS first_age,
       date_diff('month', start + INTERVAL 1 {period} - INTERVAL 1 DAY, {to}) AS last_age
FROM sizes;

-- table: curves
WITH ages AS (
    SELECT *, unnest(range(first_age, last_age + 1)) AS age FROM cohorts
)
SELECT a.cohort, a.member, age, coalesce(sum(l.contracts), 0) AS late_contracts, coalesce(sum(l.amount), 0) AS late_amount,
       late_contracts / a.contracts AS by_count, late_amount / a.amount AS by_amount,
       age = last_age AND {to} < last_day({to}) AS open
FROM ages a LEFT JOIN lapses l ON l.start = a.start AND l.member = a.member AND lapse_age <= age
GROUP BY a.cohort, a.member, age, last_age, a.contracts, a.amount ORDER BY a.cohort, a.member, age;

-- table: cohorts
FROM cohorts ORDER BY start, member;
