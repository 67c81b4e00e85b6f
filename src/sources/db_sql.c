#include "sources/driver.h"

static void db_value_clear(void *data)
{
    g_free(((DbValue *)data)->text);
}

GArray *db_values_new(void)
{
    GArray *values = g_array_new(false, false, sizeof(DbValue));
    g_array_set_clear_func(values, db_value_clear);
    return values;
}

void db_values_add(GArray *values, DbKind kind, const char *text)
{
    DbValue value = {kind, g_strdup(text)};
    g_array_append_val(values, value);
}

DbSql *db_sql_new(const char *text)
{
    DbSql *sql = g_new(DbSql, 1);
    *sql = (DbSql){g_string_new(text), db_values_new(), false};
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
        db_values_add(sql->values, value->kind, value->text);
    }
}

void db_sql_add_name(DbSql *sql, const Db *db, const char *name)
{
    const char *quote = db->dialect.quote;
    g_string_append_c(sql->text, quote[0]);
    for (; *name; name++) {
        if (*name == quote[1])
            g_string_append_c(sql->text, *name);
        g_string_append_c(sql->text, *name);
    }
    g_string_append_c(sql->text, quote[1]);
}

void db_sql_add_path(DbSql *sql, const Db *db, char *const *parts)
{
    for (char *const *part = parts; *part; part++) {
        db_sql_add(sql, part == parts ? "" : ".");
        db_sql_add_name(sql, db, *part);
    }
}

void db_sql_add_value(DbSql *sql, Db *db, DbKind kind, const char *text)
{
    db->driver->add_value(sql, db, kind, text);
}
