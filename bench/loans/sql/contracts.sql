-- Follows find.sql or story.sql.

-- table: contracts
SELECT kind, contract_no, min(as_of) AS first_seen, max(as_of) AS last_seen, max(s.dpd) AS worst_dpd,
       if(last_seen = {to}, 'open', 'gone') AS state,
       arg_max(COLUMNS(['borrower', 'product', 'bucket', 'dpd', 'overdue', 'balance']), as_of)
FROM story s GROUP BY kind, contract_no ORDER BY kind, contract_no;
