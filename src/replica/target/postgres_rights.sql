-- What keeps the user from writing a table: rows of a problem and its mend.
WITH wanted AS (
    SELECT coalesce(nullif($1, ''), current_schema(), 'public') AS schema, quote_ident(current_user) AS who,
           quote_ident(current_database()) AS database
), found AS (
    SELECT wanted.*, n.oid AS namespace, c.oid AS relation
    FROM wanted
    LEFT JOIN pg_namespace n ON n.nspname = schema
    LEFT JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = $2
)
SELECT problem, mend
FROM found, LATERAL (VALUES
    (current_setting('transaction_read_only') = 'on', 'the target is read-only',
     'name a primary server, on which default_transaction_read_only is off'),
    (namespace IS NULL AND NOT has_database_privilege(current_database(), 'CREATE'),
     format('%s may not create the schema %s in the target', who, schema),
     format('CREATE SCHEMA %I AUTHORIZATION %s;', schema, who)),
    (NOT (has_schema_privilege(namespace, 'USAGE') AND has_schema_privilege(namespace, 'CREATE')),
     format('%s may not create tables in the schema %s of the target', who, schema),
     format('GRANT USAGE, CREATE ON SCHEMA %I TO %s;', schema, who)),
    (schema <> current_schema() AND to_regclass('daybook_streams') IS NULL
     AND NOT has_schema_privilege(current_schema(), 'CREATE'),
     format('%s may not create daybook_streams, which holds the positions, in the schema %s of the target',
            who, current_schema()),
     format('GRANT USAGE, CREATE ON SCHEMA %I TO %s;', current_schema(), who)),
    (NOT has_database_privilege(current_database(), 'TEMPORARY'),
     format('%s may not create temporary tables in the target', who),
     format('GRANT TEMPORARY ON DATABASE %s TO %s;', database, who)),
    (NOT (has_table_privilege(relation, 'SELECT') AND has_table_privilege(relation, 'INSERT')
          AND has_table_privilege(relation, 'UPDATE') AND has_table_privilege(relation, 'DELETE')),
     format('%s may not write %s.%s in the target', who, schema, $2),
     format('ALTER TABLE %I.%I OWNER TO %s;', schema, $2, who))
) checks (is_wrong, problem, mend)
WHERE is_wrong
