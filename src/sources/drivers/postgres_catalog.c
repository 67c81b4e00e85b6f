/* What PostgreSQL says of tables and queries. */
#include "sources/drivers/postgres.h"

#include "embedded.h"

static bool is_true(const PGresult *result, int row, int column)
{
    return *PQgetvalue(result, row, column) == 't';
}

/* Returns the row after the index's last. */
static int add_index(DbTable *table, const PGresult *result, int first)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    bool is_whole = true, is_scattered = false;
    int row = first;
    for (; row < PQntuples(result) && g_str_equal(PQgetvalue(result, row, 0), PQgetvalue(result, first, 0));
         row++) {
        is_whole &= !PQgetisnull(result, row, 3);
        is_scattered |= is_true(result, row, 4);
        if (is_whole)
            g_strv_builder_add(names, PQgetvalue(result, row, 3));
    }
    if (!PQgetisnull(result, first, 3))
        db_table_add_index(table, (DbIndex){.columns = g_strv_builder_end(names),
                                            .is_primary = is_whole && is_true(result, first, 1),
                                            .is_unique = is_whole && is_true(result, first, 2),
                                            .is_scattered = is_scattered});
    return row;
}

bool postgres_find_table(Db *db, const char *name, DbTable *table, GError **error)
{
    g_auto(GStrv) parts = db_split_name(name);
    guint count = g_strv_length(parts);
    const char *const names[] = {parts[count - 1], count > 1 ? parts[count - 2] : "", NULL};
    g_autoptr(PGresult) found = postgres_query(db, sources_drivers_postgres_table_sql, names, error);
    if (!found)
        return false;
    if (PQntuples(found) == 0 || count > 2) {
        db_fail(db, error, DAYBOOK_ERROR_QUERY, "there is no table %s", name);
        return error_hint(error, "if it is in another schema, write SCHEMA.TABLE");
    }
    table->name = g_strdup(PQgetvalue(found, 0, 1));
    table->pages = g_ascii_strtoll(PQgetvalue(found, 0, 2), NULL, 10);
    table->rows = g_ascii_strtoll(PQgetvalue(found, 0, 3), NULL, 10);
    g_autoptr(PGresult) indexes = postgres_query(db, sources_drivers_postgres_indexes_sql,
                                                 (const char *const[]){PQgetvalue(found, 0, 0), NULL}, error);
    for (int row = 0; indexes && row < PQntuples(indexes);)
        row = add_index(table, indexes, row);
    return indexes != NULL;
}

static bool find_origins(Db *db, const PGresult *described, GArray *columns, GError **error)
{
    g_autoptr(GString) tables = g_string_new("{");
    g_autoptr(GString) numbers = g_string_new("{");
    bool has_any = false;
    for (int i = 0; i < PQnfields(described); i++) {
        char after = i + 1 < PQnfields(described) ? ',' : '}';
        g_string_append_printf(tables, "%u%c", PQftable(described, i), after);
        g_string_append_printf(numbers, "%d%c", PQftablecol(described, i), after);
        has_any |= PQftablecol(described, i) > 0;
    }
    if (!has_any)
        return true;
    g_autoptr(PGresult) result = postgres_query(
        db,
        "SELECT place - 1, attrelid::regclass, attname FROM unnest($1::oid[], $2::int[]) WITH"
        " ORDINALITY AS wanted (id, number, place) JOIN pg_attribute ON attrelid = id AND attnum = number",
        (const char *const[]){tables->str, numbers->str, NULL}, error);
    for (int row = 0; result && row < PQntuples(result); row++) {
        DbColumn *column = DB_COLUMN(columns, g_ascii_strtoll(PQgetvalue(result, row, 0), NULL, 10));
        column->table = g_strdup(PQgetvalue(result, row, 1));
        column->origin = g_strdup(PQgetvalue(result, row, 2));
    }
    return result != NULL;
}

bool postgres_describe(Db *db, const DbSql *sql, GArray *columns, GError **error)
{
    g_autoptr(PGresult) prepared = PQprepare(postgres_connection(db), "", sql->text->str, 0, NULL);
    if (PQresultStatus(prepared) != PGRES_COMMAND_OK)
        return postgres_fail(db, prepared, error);
    g_autoptr(PGresult) described = PQdescribePrepared(postgres_connection(db), "");
    if (PQresultStatus(described) != PGRES_COMMAND_OK)
        return postgres_fail(db, described, error);
    for (int i = 0; i < PQnfields(described); i++) {
        DbColumn column = {.name = g_strdup(PQfname(described, i))};
        postgres_set_kind(&column, PQftype(described, i), PQfmod(described, i));
        g_array_append_val(columns, column);
    }
    return find_origins(db, described, columns, error);
}
