-- One row for each key column of each B-tree over all the rows of the table $1. The name is NULL where a
-- plain comparison of a column cannot use it. The last column says that the table is large, and is not known to
-- be stored in the order of that column.
SELECT indexrelid, indisprimary, indisunique,
       CASE WHEN opcdefault AND attcollation = indcollation[place] THEN attname END,
       pg_relation_size(indrelid) > 64e6 AND NOT EXISTS (
           SELECT FROM pg_stats WHERE schemaname = nspname AND tablename = whole.relname
           AND pg_stats.attname = pg_attribute.attname AND abs(correlation) > 0.9)
FROM pg_index
JOIN pg_class AS tree ON tree.oid = indexrelid
JOIN pg_am ON pg_am.oid = tree.relam AND amname = 'btree'
JOIN pg_class AS whole ON whole.oid = indrelid
JOIN pg_namespace ON pg_namespace.oid = whole.relnamespace
CROSS JOIN generate_series(0, indnkeyatts - 1) AS place
JOIN pg_opclass ON pg_opclass.oid = indclass[place]
LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[place]
WHERE indrelid = $1 AND indisvalid AND indpred IS NULL
ORDER BY indexrelid, place
