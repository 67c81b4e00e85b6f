-- One scan finds the rows of a contract, or of a borrower. A contract never passes to another borrower.
CREATE TEMP TABLE story AS FROM book WHERE {subject};

CREATE TEMP TABLE steps AS
WITH paired AS (
    SELECT *, lag(as_of) OVER life AS eve, lag(dpd, 1, 0) OVER life AS dpd_before, lag(overdue) OVER life AS overdue_before,
           lead(as_of) OVER life AS next_seen,
           dpd > 0 AND (dpd_before = 0 OR as_of - dpd > eve) AS begins
    FROM story WINDOW life AS (PARTITION BY kind, contract_no ORDER BY as_of)
)
SELECT *, sum(begins::INT) OVER (PARTITION BY kind, contract_no ORDER BY as_of) AS episode,
       if(begins, 0, greatest(overdue_before - overdue, 0)) AS amount
FROM paired WHERE dpd > 0 OR dpd_before > 0;

-- table: episodes
SELECT kind, contract_no, episode, arg_min(as_of - dpd, as_of) AS missed_due, min(as_of) AS first_seen,
       max(as_of) FILTER (dpd > 0) AS last_seen, max(dpd) AS worst_dpd, max(overdue) AS peak_overdue, sum(amount) AS paid_down,
       CASE WHEN min(dpd) = 0 THEN 'cured' WHEN count(next_seen) = count(*) THEN 'cured_unseen'
            WHEN last_seen = {to} THEN 'open' ELSE 'exit' END AS ending,
       CASE ending WHEN 'cured' THEN max(as_of) WHEN 'exit' THEN {dates}[list_position({dates}, last_seen) + 1] END AS ended
FROM steps GROUP BY kind, contract_no, episode ORDER BY kind, contract_no, episode;

-- table: paydowns
SELECT kind, contract_no, episode, as_of AS date, amount, dpd_before, dpd, overdue, balance
FROM steps WHERE NOT begins AND (amount > 0 OR as_of - dpd > eve - dpd_before) ORDER BY kind, contract_no, as_of;

-- table: changes
SELECT kind, contract_no, as_of AS date, field, lag(after) OVER (PARTITION BY kind, contract_no, field ORDER BY as_of) AS before, after
FROM (SELECT kind, contract_no, as_of, unnest(range(5)) AS place,
             unnest(['product', 'borrower', 'region', 'branch', 'manager']) AS field,
             unnest([product::TEXT, borrower, region::TEXT, branch::TEXT, manager::TEXT]) AS after
      FROM story)
QUALIFY before <> after ORDER BY kind, contract_no, as_of, place;

-- table: history
SELECT * EXCLUDE size FROM story ORDER BY kind, contract_no, as_of;
