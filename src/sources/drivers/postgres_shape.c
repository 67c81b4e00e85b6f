/* How PostgreSQL answers a CatalogueQuestion. */
#include "sources/drivers/postgres.h"

#define CLASSES "pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace"
#define THE_TABLE "(SELECT pg_class.oid FROM " CLASSES " WHERE nspname = :schema AND relname = :table)"

static const char *const QUERIES[] = {
    [ASK_TABLES] = "SELECT nspname, relname, pg_table_is_visible(pg_class.oid) FROM " CLASSES
                   " WHERE relkind IN ('r', 'p') AND NOT relispartition AND nspname !~ '^pg_'"
                   " AND nspname <> 'information_schema' AND NOT EXISTS (SELECT FROM pg_depend"
                   " WHERE classid = 'pg_class'::regclass AND objid = pg_class.oid AND deptype = 'e')",
    [ASK_TABLE] =
        "SELECT nspname, relname, pg_class.oid, relfilenode, (SELECT sum(pg_attribute.xmin::text::bigint)"
        " FROM pg_attribute WHERE attrelid = pg_class.oid AND attnum > 0) FROM " CLASSES
        " WHERE pg_class.oid = " THE_TABLE,
    /* An enum is given by its labels, since renaming one changes the rows that have it. */
    [ASK_COLUMNS] = "SELECT attname, coalesce((SELECT 'enum(' || string_agg(quote_literal(enumlabel), ','"
                    " ORDER BY enumsortorder) || ')' FROM pg_enum WHERE enumtypid = atttypid), "
                    "format_type(atttypid, atttypmod)),"
                    " typnamespace = 'pg_catalog'::regnamespace,"
                    " CASE WHEN base IN ('int2'::regtype, 'int4'::regtype, 'int8'::regtype) THEN 8 * typlen"
                    " WHEN base IN ('varchar'::regtype, 'bpchar'::regtype) THEN greatest(atttypmod - 4, "
                    "typtypmod - 4, 0) END,"
                    " attnotnull, attgenerated <> '', attnum"
                    " FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid,"
                    " coalesce(nullif(typbasetype, 0), atttypid) AS base"
                    " WHERE attrelid = " THE_TABLE " AND attnum > 0 AND NOT attisdropped ORDER BY attnum",
    [ASK_KEYS] = "SELECT indexrelid, attname, indisprimary"
                 " FROM pg_index CROSS JOIN generate_series(0, indnkeyatts - 1) AS place"
                 " LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[place]"
                 " WHERE indrelid = " THE_TABLE " AND indisunique AND indimmediate AND indisvalid"
                 " AND indpred IS NULL ORDER BY indisreplident DESC, indisprimary DESC, indexrelid, place",
    [ASK_PARTS] =
        "WITH RECURSIVE parts (id, attached) AS (SELECT inhrelid, xmin::text FROM pg_inherits"
        " WHERE inhparent = " THE_TABLE " UNION SELECT inhrelid, attached || ' ' || pg_inherits.xmin::text"
        " FROM pg_inherits JOIN parts ON inhparent = id)"
        " SELECT id, hashtextextended(relfilenode || ' ' || min(attached), 0),"
        " relfilenode IN (0, id) AND pg_relation_size(id) = 0"
        " FROM parts JOIN pg_class ON pg_class.oid = id GROUP BY id, relfilenode ORDER BY id",
};

GPtrArray *postgres_ask_catalogue(Db *db, CatalogueQuestion question, const char *schema, const char *table,
                                  GError **error)
{
    return db_ask_about(db, QUERIES[question], schema, table, error);
}
