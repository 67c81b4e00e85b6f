-- Nothing transfers into or out of the whole bank. Exits and new contracts are what an inner join leaves of each date's totals.
CREATE TEMP TABLE moves AS
WITH kept AS MATERIALIZED (
    SELECT sign(b.balance - a.balance) AS direction, count(*) AS contracts, sum(a.balance) AS opening, sum(b.balance) AS closing
    FROM (SELECT {id} AS id, balance FROM book WHERE as_of = {from}) a
    JOIN (SELECT {id} AS id, balance FROM book WHERE as_of = {to}) b USING (id)
    GROUP BY ALL
)
SELECT true AS was_inside, true AS is_inside, * FROM kept
UNION ALL
SELECT true, false, NULL, count(*) - (SELECT sum(contracts) FROM kept), sum(balance) - (SELECT sum(opening) FROM kept), NULL
FROM book WHERE as_of = {from}
UNION ALL
SELECT false, true, NULL, count(*) - (SELECT sum(contracts) FROM kept), NULL, sum(balance) - (SELECT sum(closing) FROM kept)
FROM book WHERE as_of = {to};
