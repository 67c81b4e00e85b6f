/* How SQLite answers a CatalogueQuestion. It holds no text to its declared length. */
#include "sources/drivers/sqlite_db.h"

static const char *const QUERIES[] = {
    [ASK_TABLES] = "SELECT NULL, name, 1 FROM pragma_table_list"
                   " WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\'",
    [ASK_TABLE] = "SELECT NULL, name, 0 FROM sqlite_schema"
                  " WHERE type IN ('table', 'view') AND name = :table COLLATE NOCASE",
    /* A primary key with no index of its own is the rowid, which is never NULL. */
    [ASK_COLUMNS] = "SELECT name, type, 1, iif(type LIKE '%INT%', 64, 0), \"notnull\" OR (pk AND NOT EXISTS"
                    " (SELECT 1 FROM pragma_index_list(:table) WHERE origin = 'pk')), hidden > 1, 0"
                    " FROM pragma_table_xinfo(:table) WHERE hidden <> 1 ORDER BY cid",
    [ASK_KEYS] =
        "SELECT '', name, 1, pk FROM pragma_table_info(:table) WHERE pk UNION ALL"
        " SELECT l.name, c.name, 0, c.seqno FROM pragma_index_list(:table) l, pragma_index_info(l.name) c"
        " WHERE l.\"unique\" AND NOT l.partial ORDER BY 1, 4",
};

GPtrArray *sqlite_db_ask_catalogue(Db *db, CatalogueQuestion question, const char *schema, const char *table,
                                   GError **error)
{
    return db_ask_about(db, QUERIES[question], schema, table, error);
}
