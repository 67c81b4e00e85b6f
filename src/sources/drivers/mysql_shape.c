/* How MySQL answers a CatalogueQuestion. */
#include "sources/drivers/mysql_db.h"

#define OF_THE_TABLE " WHERE TABLE_SCHEMA = :schema AND TABLE_NAME = :table"

static const char *const QUERIES[] = {
    [ASK_TABLES] = "SELECT TABLE_SCHEMA, TABLE_NAME, TABLE_SCHEMA = DATABASE() FROM information_schema.TABLES"
                   " WHERE TABLE_TYPE IN ('BASE TABLE', 'SYSTEM VERSIONED')"
                   " AND TABLE_SCHEMA NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')",
    [ASK_TABLE] = "SELECT TABLE_SCHEMA, TABLE_NAME, 0 FROM information_schema.TABLES"
                  " WHERE TABLE_SCHEMA = IF(:schema = '', DATABASE(), :schema) AND TABLE_NAME = :table",
    [ASK_COLUMNS] =
        "SELECT COLUMN_NAME, CONVERT(COLUMN_TYPE USING utf8mb4),"
        " DATA_TYPE NOT IN ('enum', 'set', 'uuid', 'inet4', 'inet6', 'vector'),"
        " IFNULL(CASE DATA_TYPE WHEN 'tinyint' THEN 8 WHEN 'smallint' THEN 16 WHEN 'year' THEN 16"
        " WHEN 'mediumint' THEN 24 WHEN 'int' THEN 32 WHEN 'bigint' THEN 64 END + (COLUMN_TYPE LIKE "
        "'%unsigned%'),"
        " CHARACTER_MAXIMUM_LENGTH), IS_NULLABLE = 'NO', IFNULL(GENERATION_EXPRESSION, '') <> '', 0"
        " FROM information_schema.COLUMNS" OF_THE_TABLE " ORDER BY ORDINAL_POSITION",
    [ASK_KEYS] = "SELECT INDEX_NAME, COLUMN_NAME, INDEX_NAME = 'PRIMARY' FROM "
                 "information_schema.STATISTICS" OF_THE_TABLE
                 " AND NON_UNIQUE = 0 ORDER BY 3 DESC, INDEX_NAME, SEQ_IN_INDEX",
};

GPtrArray *mysql_db_ask_catalogue(Db *db, CatalogueQuestion question, const char *schema, const char *table,
                                  GError **error)
{
    return db_ask_about(db, QUERIES[question], schema, table, error);
}
