#include "accounts/listing.h"

#include <time.h>

static Value local_time(time_t seconds)
{
    struct tm local = {0};
    localtime_r(&seconds, &local);
    return VALUE_NUMBER((Int128)(seconds + local.tm_gmtoff) * G_USEC_PER_SEC);
}

Table *listing(Catalog *catalog, const char *sql, const Binding *values, const TypeKind *kinds,
               GError **error)
{
    g_autoptr(Table) table = table_new();
    g_auto(Rows) rows = catalog_rows(catalog, sql, values);
    int n_columns = sqlite3_column_count(rows.statement);
    for (int i = 0; i < n_columns; i++)
        table_add_column(table, sqlite3_column_name(rows.statement, i), (Type){.kind = kinds[i]}, NULL);
    while (rows_next(&rows)) {
        Value *cells = table_add_rows(table, 1);
        for (int i = 0; i < n_columns; i++) {
            if (kinds[i] == TYPE_TEXT)
                cells[i] = table_text(table, rows_text(&rows, i), -1);
            else if (kinds[i] == TYPE_TIMESTAMP)
                cells[i] = local_time(rows_integer(&rows, i));
            else
                cells[i] = VALUE_NUMBER(rows_integer(&rows, i));
        }
    }
    return rows_finish(&rows, error) ? g_steal_pointer(&table) : NULL;
}
