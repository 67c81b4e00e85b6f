-- The table whose OID is $1, and then each of its partitions. $2 has the names of its key's columns, as JSON.
WITH key AS (
    SELECT coalesce(array_agg(name), '{}') AS names FROM json_array_elements_text($2::json) name
), members AS (
    SELECT $1::oid AS id UNION SELECT relid::oid FROM pg_partition_tree($1::oid) WHERE isleaf
), covering AS (
    SELECT indrelid, indexrelid, indisprimary, indisreplident
    FROM pg_index JOIN members ON id = indrelid, key,
         LATERAL (SELECT array_agg(attname::text) AS columns, bool_and(attnotnull) AS is_required FROM pg_attribute
                  WHERE attrelid = indrelid AND attnum = ANY (indkey[0:indnkeyatts - 1])) indexed
    WHERE indisunique AND indimmediate AND indisvalid AND indpred IS NULL AND indexprs IS NULL AND is_required
      AND names <> '{}' AND columns @> names
)
SELECT format('%I.%I', nspname, relname) AS name, quote_ident(nspname) AS schema,
       relkind = 'p' AS is_partitioned, relkind IN ('r', 'p') AS is_stored, relpersistence = 'p' AS is_logged,
       relreplident = 'f' AS is_full,
       relreplident = 'f' OR EXISTS (SELECT FROM covering WHERE indrelid = id AND
           CASE relreplident WHEN 'd' THEN indisprimary WHEN 'i' THEN indisreplident END) AS is_identified,
       (SELECT CASE WHEN indisprimary THEN 'DEFAULT' ELSE 'USING INDEX ' || quote_ident(index.relname) END
        FROM covering JOIN pg_class index ON index.oid = indexrelid
        WHERE indrelid = id ORDER BY indisprimary DESC LIMIT 1) AS identity,
       pg_has_role(relowner, 'USAGE') AS is_owned,
       has_schema_privilege(relnamespace, 'USAGE') AS may_enter, has_table_privilege(id, 'SELECT') AS may_select,
       row_security_active(id) AS hides_rows,
       (SELECT min(inhrelid::regclass::text) FROM pg_inherits WHERE inhparent = id AND relkind = 'r') AS child
FROM members JOIN pg_class ON pg_class.oid = id JOIN pg_namespace ON pg_namespace.oid = relnamespace
ORDER BY id <> $1::oid, 1
