-- Joins the slice to itself. Only the few contracts without a partner are looked up in the whole of the other date.
CREATE TEMP TABLE moves AS
WITH pairs AS MATERIALIZED (
    SELECT kind, contract_no, a.balance AS opening, b.balance AS closing
    FROM (FROM book WHERE as_of = {from} AND {slice}) a
    FULL JOIN (FROM book WHERE as_of = {to} AND {slice}) b USING (kind, contract_no)
), sides AS (
    SELECT true AS was_inside, true AS is_inside, opening, closing
    FROM pairs WHERE opening IS NOT NULL AND closing IS NOT NULL
    UNION ALL
    SELECT true, false, opening, balance
    FROM (FROM book WHERE as_of = {to}) RIGHT JOIN (FROM pairs WHERE closing IS NULL) USING (kind, contract_no)
    UNION ALL
    SELECT false, true, balance, closing
    FROM (FROM book WHERE as_of = {from}) RIGHT JOIN (FROM pairs WHERE opening IS NULL) USING (kind, contract_no)
)
SELECT was_inside, is_inside, sign(s.closing - s.opening) AS direction,
       count(*) AS contracts, sum(s.opening) AS opening, sum(s.closing) AS closing
FROM sides s GROUP BY ALL;
