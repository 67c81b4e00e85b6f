-- An inner join is quicker than an outer one. Exits and new contracts are what it leaves of each date's totals.
CREATE TEMP TABLE moves AS
WITH kept AS MATERIALIZED (
    SELECT a.bucket AS opening, b.bucket AS closing, count(*) AS n, sum(a.balance) AS before, sum(b.balance) AS after
    FROM (SELECT {id} AS id, bucket, balance FROM book WHERE as_of = {from}) a
    JOIN (SELECT {id} AS id, bucket, balance FROM book WHERE as_of = {to}) b USING (id)
    GROUP BY ALL
)
SELECT opening, closing, sum(n) AS contracts, sum(before) AS balance
FROM (SELECT opening, closing, n, before FROM kept
      UNION ALL SELECT bucket, NULL, count(*), sum(balance) FROM book WHERE as_of = {from} GROUP BY bucket
      UNION ALL SELECT opening, NULL, -n, -before FROM kept
      UNION ALL SELECT NULL, bucket, count(*), sum(balance) FROM book WHERE as_of = {to} GROUP BY bucket
      UNION ALL SELECT NULL, closing, -n, -after FROM kept)
GROUP BY opening, closing HAVING contracts > 0;

CREATE TEMP TABLE monthly AS SELECT {from} AS "from", {to} AS "to", * FROM moves WHERE opening IS NOT NULL;

CREATE TEMP VIEW rates AS
SELECT "from", "to", opening, sum(m.contracts) AS contracts, sum(m.balance) AS balance,
       if(opening <> 'Current', sum(if(closing = 'Current', m.contracts, 0)) / sum(m.contracts), NULL) AS cure_by_count,
       if(opening <> 'Current', sum(if(closing = 'Current', m.balance, 0)) / sum(m.balance), NULL) AS cure_by_balance,
       sum(if(closing > opening, m.contracts, 0)) / sum(m.contracts) AS forward_by_count,
       sum(if(closing > opening, m.balance, 0)) / sum(m.balance) AS forward_by_balance,
       sum(if(closing IS NULL, m.contracts, 0)) / sum(m.contracts) AS exit_by_count,
       sum(if(closing IS NULL, m.balance, 0)) / sum(m.balance) AS exit_by_balance
FROM monthly m GROUP BY "from", "to", opening;

-- table: matrix
SELECT *, NULL AS reason,
       CASE WHEN closing IS NULL THEN 'exit' WHEN closing = opening THEN 'same' WHEN closing > opening THEN 'worse'
            WHEN closing = 'Current' THEN 'cured' ELSE 'better' END AS outcome,
       contracts / sum(contracts) OVER (PARTITION BY opening) AS by_count,
       balance / sum(balance) OVER (PARTITION BY opening) AS by_balance
FROM moves WHERE opening IS NOT NULL ORDER BY opening, closing;

-- table: rates
FROM rates ORDER BY opening;

-- table: totals
SELECT line, closing, NULL AS reason, contracts, balance,
       if(line = 'new', NULL, contracts / sum(contracts) FILTER (line = 'total') OVER ()) AS by_count,
       if(line = 'new', NULL, balance / sum(balance) FILTER (line = 'total') OVER ()) AS by_balance
FROM (SELECT 0 AS place, 'bucket' AS line, 'Under 0' AS closing, 0 AS contracts, 0 AS balance
      UNION ALL
      SELECT 1 + enum_code(band), 'bucket', band, coalesce(sum(contracts), 0), coalesce(sum(balance), 0)
      FROM (SELECT unnest(enum_range(NULL::bucket))::bucket AS band) LEFT JOIN monthly ON closing = band GROUP BY band
      UNION ALL SELECT 100, 'exit', NULL, sum(contracts), sum(balance) FROM monthly WHERE closing IS NULL HAVING count(*) > 0
      UNION ALL SELECT 101, 'total', NULL, sum(contracts), sum(balance) FROM monthly
      UNION ALL SELECT 102, 'new', NULL, sum(contracts), sum(balance) FROM moves WHERE opening IS NULL)
ORDER BY place;

-- table: new
FROM moves WHERE opening IS NULL ORDER BY closing;
