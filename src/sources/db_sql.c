#include "sources/driver.h"

static void db_value_clear(void *data)
{
    g_free(((DbValue *)data)->text);
}

static GArray *values_new(void)
{
    GArray *values = g_array_new(false, false, sizeof(DbValue));
    g_array_set_clear_func(values, db_value_clear);
    return values;
}

static void values_add(GArray *values, DbKind kind, const char *text)
{
    DbValue value = {kind, g_strdup(text)};
    g_array_append_val(values, value);
}

DbSql *db_sql_new(const char *text)
{
    DbSql *sql = g_new(DbSql, 1);
    *sql = (DbSql){g_string_new(text), values_new(), false};
    return sql;
}

void db_sql_free(DbSql *sql)
{
    g_string_free(sql->text, true);
    g_array_unref(sql->values);
    g_free(sql);
}

void db_sql_add(DbSql *sql, const char *text)
{
    g_string_append(sql->text, text);
}

void db_sql_add_sql(DbSql *sql, const DbSql *more)
{
    g_string_append(sql->text, more->text->str);
    sql->is_users |= more->is_users;
    for (guint i = 0; i < more->values->len; i++) {
        const DbValue *value = &g_array_index(more->values, DbValue, i);
        values_add(sql->values, value->kind, value->text);
    }
}

char *db_enclose(const char *quote, const char *text)
{
    GString *quoted = g_string_new_len(quote, 1);
    for (; *text; text++) {
        if (*text == quote[1])
            g_string_append_c(quoted, *text);
        g_string_append_c(quoted, *text);
    }
    return g_string_free(g_string_append_c(quoted, quote[1]), false);
}

char *db_quote_name(const Db *db, const char *name)
{
    return db_enclose(db->dialect.quote, name);
}

char *db_quote_path(const Db *db, char *const *parts)
{
    GString *path = g_string_new(NULL);
    for (char *const *part = parts; *part; part++) {
        g_autofree char *quoted = db_quote_name(db, *part);
        g_string_append_printf(path, "%s%s", part == parts ? "" : ".", quoted);
    }
    return g_string_free(path, false);
}

void db_sql_add_name(DbSql *sql, const Db *db, const char *name)
{
    g_autofree char *quoted = db_quote_name(db, name);
    db_sql_add(sql, quoted);
}

void db_sql_add_mark(DbSql *sql, G_GNUC_UNUSED Db *db, DbKind kind, const char *text)
{
    db_sql_add(sql, "?");
    values_add(sql->values, kind, text);
}

void db_sql_add_value(DbSql *sql, Db *db, DbKind kind, const char *text)
{
    db->driver->add_value(sql, db, kind, text);
}
