/* Shapes and lists of tables, from what a driver's catalogue answers. */
#include "sources/shape.h"

#include "sources/driver.h"

GPtrArray *db_ask_about(Db *db, const char *query, const char *schema, const char *table, GError **error)
{
    g_auto(GStrv) pieces = g_regex_split_simple("(:schema|:table)\\b", query, 0, 0);
    g_autoptr(DbSql) sql = db_sql_new("");
    for (guint i = 0; pieces[i]; i++) {
        const char *value = g_str_equal(pieces[i], ":table") ? table : schema;
        if (i % 2)
            db_sql_add_value(sql, db, DB_TEXT, value ? value : "");
        else
            db_sql_add(sql, pieces[i]);
    }
    return db_ask(db, sql, error);
}

static int64_t number_of(const char *text)
{
    return text ? g_ascii_strtoll(text, NULL, 10) : 0;
}

static bool is_yes(const char *text)
{
    return number_of(text) || g_strcmp0(text, "true") == 0;
}

static char *quote_table(const Db *db, const char *schema, const char *table)
{
    return db_quote_path(db, (char *[]){(char *)schema, (char *)table, NULL} + !schema);
}

static void listed_clear(void *data)
{
    ListedTable *listed = data;
    g_free(listed->schema);
    g_free(listed->table);
    g_free(listed->quoted);
}

static int compare_listed(const void *a, const void *b)
{
    const ListedTable *x = a, *y = b;
    int order = g_strcmp0(x->schema, y->schema);
    return order ? order : strcmp(x->table, y->table);
}

GArray *db_list_tables(Db *db, GError **error)
{
    g_autoptr(GPtrArray) rows = db->driver->ask_catalogue(db, ASK_TABLES, NULL, NULL, error);
    if (!rows)
        return NULL;
    GArray *tables = g_array_new(false, false, sizeof(ListedTable));
    g_array_set_clear_func(tables, listed_clear);
    for (guint i = 0; i < rows->len; i++) {
        const char *schema = DB_ANSWER(rows, i, 0), *table = DB_ANSWER(rows, i, 1);
        ListedTable listed = {g_strdup(schema), g_strdup(table), quote_table(db, schema, table),
                              is_yes(DB_ANSWER(rows, i, 2))};
        g_array_append_val(tables, listed);
    }
    g_array_sort(tables, compare_listed);
    return tables;
}

static GPtrArray *ask_for_some(Db *db, CatalogueQuestion question, const char *schema, const char *table,
                               GError **error)
{
    g_autoptr(GPtrArray) rows = db->driver->ask_catalogue(db, question, schema, table, error);
    if (!rows || rows->len)
        return g_steal_pointer(&rows);
    db_fail(db, error, DAYBOOK_ERROR_QUERY, "there is no table %s", table);
    return NULL;
}

static Shape *identify(Db *db, const char *name, GError **error)
{
    g_autoptr(DbTable) found = db_find_table(db, name, error);
    if (!found)
        return NULL;
    g_auto(GStrv) parts = db_split_name(found->name);
    guint count = g_strv_length(parts);
    g_autoptr(GPtrArray) rows =
        ask_for_some(db, ASK_TABLE, count > 1 ? parts[count - 2] : NULL, parts[count - 1], error);
    if (!rows)
        return NULL;
    const char *schema = DB_ANSWER(rows, 0, 0), *table = DB_ANSWER(rows, 0, 1);
    g_autofree char *quoted = quote_table(db, schema, table);
    Shape *shape = shape_new(db_product(db), schema, table, quoted);
    shape->id = number_of(DB_ANSWER(rows, 0, 2));
    if (((const GPtrArray *)rows->pdata[0])->len > 3) {
        shape->storage = number_of(DB_ANSWER(rows, 0, 3));
        shape->definition = number_of(DB_ANSWER(rows, 0, 4));
    }
    return shape;
}

static bool read_columns(Db *db, Shape *shape, GError **error)
{
    g_autoptr(GPtrArray) rows = ask_for_some(db, ASK_COLUMNS, shape->schema, shape->table, error);
    if (!rows)
        return false;
    g_autoptr(DbSql) select = db_sql_new("SELECT ");
    for (guint i = 0; i < rows->len; i++) {
        db_sql_add(select, i ? ", " : "");
        db_sql_add_name(select, db, DB_ANSWER(rows, i, 0));
    }
    g_string_append_printf(select->text, " FROM %s", shape->quoted);
    g_autoptr(GArray) columns = db_describe(db, select, error);
    for (guint i = 0; columns && i < columns->len; i++)
        shape_add(shape, DB_COLUMN(columns, i),
                  &(ShapeDetail){.declared = (char *)DB_ANSWER(rows, i, 1),
                                 .is_portable = is_yes(DB_ANSWER(rows, i, 2)),
                                 .length = number_of(DB_ANSWER(rows, i, 3)),
                                 .is_required = is_yes(DB_ANSWER(rows, i, 4)),
                                 .is_generated = is_yes(DB_ANSWER(rows, i, 5)),
                                 .id = number_of(DB_ANSWER(rows, i, 6))});
    return columns != NULL;
}

/* Takes the first of the unique indexes that can serve. */
static bool read_key(Db *db, Shape *shape, GError **error)
{
    g_autoptr(GPtrArray) rows = db->driver->ask_catalogue(db, ASK_KEYS, shape->schema, shape->table, error);
    for (guint row = 0; rows && row < rows->len && shape->key->len == 0;) {
        const char *index = DB_ANSWER(rows, row, 0);
        bool serves = true;
        for (; row < rows->len && g_str_equal(DB_ANSWER(rows, row, 0), index); row++) {
            int column =
                DB_ANSWER(rows, row, 1) ? db_columns_find(shape->columns, DB_ANSWER(rows, row, 1)) : -1;
            serves = serves && column >= 0 &&
                     (is_yes(DB_ANSWER(rows, row, 2)) || SHAPE_DETAIL(shape, column)->is_required);
            g_array_append_val(shape->key, column);
        }
        if (!serves)
            g_array_set_size(shape->key, 0);
    }
    return rows != NULL;
}

static bool read_parts(Db *db, Shape *shape, GError **error)
{
    if (db->driver != &postgres_driver)
        return true;
    g_autoptr(GPtrArray) rows = db->driver->ask_catalogue(db, ASK_PARTS, shape->schema, shape->table, error);
    for (guint i = 0; rows && i < rows->len; i++) {
        ShapePart part = {number_of(DB_ANSWER(rows, i, 0)), number_of(DB_ANSWER(rows, i, 1)),
                          is_yes(DB_ANSWER(rows, i, 2))};
        g_array_append_val(shape->parts, part);
    }
    return rows != NULL;
}

Shape *shape_read(Db *db, const char *name, GError **error)
{
    g_autoptr(Shape) shape = identify(db, name, error);
    return shape && read_columns(db, shape, error) && read_key(db, shape, error) &&
                   read_parts(db, shape, error)
               ? g_steal_pointer(&shape)
               : NULL;
}
