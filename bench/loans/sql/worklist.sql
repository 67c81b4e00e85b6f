-- Reads late rows alone, and needs no window: every day since `from` is loaded, so an episode is a run of days.
CREATE TEMP TABLE changed AS
WITH today AS MATERIALIZED (
    SELECT {id} AS id, kind, contract_no, borrower, manager, bucket AS closing, dpd, overdue, balance
    FROM book WHERE as_of = {to} AND dpd > 0
), arrears AS (
    SELECT {id} AS id, min(as_of) AS first_late, count(*) FILTER (as_of >= {from}) AS late_days,
           any_value(bucket) FILTER (as_of = {from}) AS late_opening
    FROM book WHERE dpd > 0 GROUP BY ALL
)
SELECT today.*,
       CASE WHEN late_days = {to} - {from} + 1 THEN if(closing > late_opening, 'worse', NULL)
            WHEN late_days = {to} - first_late + 1 THEN 'fell_late' ELSE 'relapsed' END AS change
FROM today JOIN arrears USING (id) WHERE change IS NOT NULL;

-- table: contracts
SELECT page.*, bucket AS opening
FROM (SELECT kind, contract_no, bucket FROM book WHERE as_of = {from})
RIGHT JOIN (FROM changed ORDER BY balance DESC, kind, contract_no LIMIT 100) page USING (kind, contract_no)
ORDER BY balance DESC, page.kind, page.contract_no;

-- table: summary
SELECT change, count(*) AS contracts, sum(balance) AS balance FROM changed GROUP BY change ORDER BY change;
