-- Follows roll.sql, once for each earlier month. The latest month is the one that it has joined already.
INSERT INTO monthly
WITH kept AS MATERIALIZED (
    SELECT a.bucket AS opening, b.bucket AS closing, count(*) AS n, sum(balance) AS before
    FROM (SELECT {id} AS id, bucket, balance FROM book WHERE as_of = {from}) a
    JOIN (SELECT {id} AS id, bucket FROM book WHERE as_of = {to}) b USING (id)
    GROUP BY ALL
)
SELECT {from}, {to}, *
FROM (FROM kept
      UNION ALL SELECT bucket, NULL, count(*), sum(balance) FROM book WHERE as_of = {from} GROUP BY bucket
      UNION ALL SELECT opening, NULL, -n, -before FROM kept);
