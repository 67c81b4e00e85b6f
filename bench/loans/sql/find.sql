-- The numbers hold no small letters, so a plain prefix will do, which reaches the scan as a range.
CREATE TEMP TABLE story AS
WITH matches AS MATERIALIZED (
    SELECT as_of, kind, contract_no, borrower, product, bucket, dpd, overdue, balance
    FROM book WHERE contract_no LIKE '{text}%'
)
FROM matches SEMI JOIN (SELECT DISTINCT contract_no, kind FROM matches ORDER BY ALL LIMIT 20) USING (kind, contract_no);

-- table: borrowers
SELECT DISTINCT borrower FROM book WHERE borrower LIKE '{text}%' ORDER BY borrower LIMIT 20;
