-- The table that $1 names, in the case that it is written or else as SQL would read it. $2 is its schema or ''.
-- Gives its id, its quoted name, the pages by which it can be split, and an estimate of its rows.
WITH found AS (
    SELECT coalesce(to_regclass(prefix || quote_ident($1)), to_regclass(prefix || quote_ident(lower($1))),
                    to_regclass(lower(prefix) || quote_ident(lower($1)))) AS id
    FROM (SELECT CASE WHEN $2 = '' THEN '' ELSE quote_ident($2) || '.' END AS prefix) AS schema
), stored AS (
    SELECT oid, relkind, reltuples FROM pg_class, found
    WHERE relkind <> 'p' AND (oid = id OR oid IN (SELECT relid FROM pg_partition_tree(id)))
)
SELECT id::oid, format('%I.%I', nspname, relname),
       (SELECT max(pg_relation_size(oid)) / current_setting('block_size')::int FROM stored
        HAVING bool_and(relkind IN ('r', 'm')) AND current_setting('server_version_num')::int >= 140000),
       (SELECT sum(greatest(reltuples, 0))::bigint FROM stored)
FROM found JOIN pg_class ON pg_class.oid = id JOIN pg_namespace ON pg_namespace.oid = relnamespace
