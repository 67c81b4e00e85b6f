#include "replica/target/layout.h"

#include "sources/driver.h"

char *layout_quote(const TargetDialect *dialect, const char *name)
{
    return db_enclose(dialect->quote, name);
}

/* Where there are no schemas, the dot is a part of the table's name, so that no two tables get one name. */
static void name_table(Layout *layout)
{
    g_auto(GStrv) parts = db_split_name(layout->table);
    bool has_schema = parts[1] && !layout->dialect->has_no_schemas;
    layout->schema = has_schema ? g_strdup(parts[0]) : NULL;
    layout->name = g_strjoinv(".", parts + has_schema);
    g_autofree char *schema = has_schema ? layout_quote(layout->dialect, layout->schema) : NULL;
    g_autofree char *name = layout_quote(layout->dialect, layout->name);
    layout->quoted = schema ? g_strconcat(schema, ".", name, NULL) : g_strdup(name);
}

static void name_columns(Layout *layout)
{
    const Shape *shape = layout->shape;
    GString *all = g_string_new(NULL), *key = g_string_new(NULL);
    for (guint i = 0; i < layout->count; i++) {
        layout->columns[i].quoted = layout_quote(layout->dialect, DB_COLUMN(shape->columns, i)->name);
        g_string_append_printf(all, "%s%s", i ? ", " : "", layout->columns[i].quoted);
    }
    for (guint i = 0; i < shape->key->len; i++) {
        layout->columns[SHAPE_KEY(shape, i)].is_key = true;
        g_string_append_printf(key, "%s%s", i ? ", " : "", layout->columns[SHAPE_KEY(shape, i)].quoted);
    }
    layout->column_list = g_string_free(all, false);
    layout->key_list = g_string_free(key, false);
}

Layout *layout_new(const TargetDialect *dialect, const char *table, const Shape *shape)
{
    Layout *layout = g_new(Layout, 1);
    *layout = (Layout){.dialect = dialect, .table = g_strdup(table)};
    name_table(layout);
    if (!shape)
        return layout;
    layout->shape = shape_ref((Shape *)shape);
    layout->is_same_product = dialect->product != PRODUCT_OTHER && g_str_equal(shape->product, dialect->name);
    layout->count = shape->columns->len;
    layout->columns = g_new0(LaidColumn, layout->count);
    name_columns(layout);
    layout_choose_types(layout);
    return layout;
}

void target_layout_free(Layout *layout)
{
    for (guint i = 0; i < layout->count; i++) {
        g_free(layout->columns[i].quoted);
        g_free(layout->columns[i].type);
    }
    g_clear_pointer(&layout->shape, shape_unref);
    g_free(layout->columns);
    g_free(layout->table);
    g_free(layout->schema);
    g_free(layout->name);
    g_free(layout->quoted);
    g_free(layout->column_list);
    g_free(layout->key_list);
    g_free(layout);
}

char *layout_create(const Layout *layout, bool with_key)
{
    const TargetDialect *dialect = layout->dialect;
    /* Their settings decide whether a column is optional unless it says so. */
    bool says_null = dialect->product == PRODUCT_MYSQL || dialect->product == PRODUCT_SQLSERVER;
    GString *sql = g_string_new(NULL);
    g_string_printf(sql, "CREATE TABLE %s (", layout->quoted);
    for (guint i = 0; i < layout->count; i++) {
        const LaidColumn *column = &layout->columns[i];
        const char *optional = says_null ? " NULL" : "";
        g_string_append_printf(sql, "%s\n    %s %s%s", i ? "," : "", column->quoted, column->type,
                               column->is_key ? " NOT NULL" : optional);
    }
    if (with_key && *layout->key_list)
        g_string_append_printf(sql, ",\n    PRIMARY KEY (%s)", layout->key_list);
    g_string_append_printf(sql, "\n)%s", dialect->table_options ? dialect->table_options : "");
    return g_string_free(sql, false);
}

/* The key is set too, since 1.0 and 1.00 are one key and two values. */
char *layout_upsert(const Layout *layout)
{
    g_autoptr(GString) assignments = g_string_new(NULL);
    for (guint i = 0; i < layout->count; i++) {
        g_string_append(assignments, i ? ", " : "");
        pattern_append(assignments, layout->dialect->assignment, (const char *[]){layout->columns[i].quoted});
    }
    return PATTERN(layout->dialect->upsert, layout->key_list, assignments->str);
}
