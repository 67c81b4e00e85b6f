#include "server/users.h"

#include "base/text.h"
#include "mart/catalog_sql.h"
#include "server/secret.h"

#include <string.h>

#define LONGEST_NAME 100

static bool check_name(const char *name, GError **error)
{
    if (g_utf8_validate(name, -1, NULL) && g_utf8_strlen(name, -1) <= LONGEST_NAME &&
        g_regex_match_simple("^[\\p{L}\\p{N}][\\p{L}\\p{M}\\p{N}._@+-]*\\z", name, 0, 0))
        return true;
    error_set(error, DAYBOOK_ERROR_USAGE, "\"%.*s\" cannot be a user's name", LONGEST_NAME, name);
    return error_hint(error, "use up to %d letters, digits and . _ @ + -, starting with a letter or digit",
                      LONGEST_NAME);
}

static bool check_roles(const char *const *roles, GError **error)
{
    for (; *roles; roles++) {
        if (strcmp(*roles, "admin") != 0) {
            error_set(error, DAYBOOK_ERROR_USAGE, "there is no role \"%s\"", *roles);
            return error_hint(error, "this version has only the role `admin`, which sees everything");
        }
    }
    return true;
}

static bool changed_a_row(Catalog *catalog)
{
    return sqlite3_changes(catalog_connection(catalog)) > 0;
}

static bool refuse_unknown(Catalog *catalog, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_auto(Rows) rows = catalog_rows(catalog, "SELECT name FROM users ORDER BY name", NULL);
    while (rows_next(&rows))
        g_ptr_array_add(names, g_strdup(rows_text(&rows, 0)));
    if (!rows_finish(&rows, error))
        return false;
    error_set(error, DAYBOOK_ERROR_USAGE, "there is no user \"%s\"", name);
    if (names->len == 0)
        return error_hint(error, "add one with `daybook user add NAME --role admin`");
    return error_hint(error, "did you mean \"%s\"?",
                      text_nearest(name, (const char **)names->pdata, names->len));
}

bool users_add(Catalog *catalog, const char *name, const char *const *roles, GError **error)
{
    if (!check_name(name, error) || !check_roles(roles, error) ||
        !catalog_run(catalog,
                     "INSERT INTO users (name, roles, attributes) VALUES (?, json_array('admin'), '{}')"
                     " ON CONFLICT DO NOTHING",
                     BIND(TEXT(name)), error))
        return false;
    if (changed_a_row(catalog))
        return true;
    error_set(error, DAYBOOK_ERROR_USAGE, "there is already a user \"%s\"", name);
    return error_hint(error, "`daybook user token %s` gives that user a new token", name);
}

bool users_remove(Catalog *catalog, const char *name, GError **error)
{
    return catalog_run(catalog, "DELETE FROM users WHERE name = ?", BIND(TEXT(name)), error) &&
           (changed_a_row(catalog) || refuse_unknown(catalog, name, error));
}

Table *users_list(Catalog *catalog, GError **error)
{
    g_autoptr(Table) table = table_new();
    table_add_column(table, "name", (Type){.kind = TYPE_TEXT}, NULL);
    table_add_column(table, "roles", (Type){.kind = TYPE_TEXT}, NULL);
    table_add_column(table, "tokens", (Type){.kind = TYPE_INTEGER}, NULL);
    table_add_column(table, "created", (Type){.kind = TYPE_TIMESTAMP}, NULL);
    g_auto(Rows) rows = catalog_rows(catalog,
                                     "SELECT name, (SELECT group_concat(value, ' ') FROM json_each(roles)),"
                                     " (SELECT count(*) FROM tokens WHERE user = name),"
                                     " unixepoch(created, 'unixepoch', 'localtime')"
                                     " FROM users ORDER BY lower(name), name",
                                     NULL);
    while (rows_next(&rows)) {
        Value *cells = table_add_rows(table, 1);
        cells[0] = table_text(table, rows_text(&rows, 0), -1);
        cells[1] = table_text(table, rows_text(&rows, 1), -1);
        cells[2] = VALUE_NUMBER(rows_integer(&rows, 2));
        cells[3] = VALUE_NUMBER((Int128)rows_integer(&rows, 3) * G_USEC_PER_SEC);
    }
    return rows_finish(&rows, error) ? g_steal_pointer(&table) : NULL;
}

char *users_new_token(Catalog *catalog, const char *name, GError **error)
{
    Secret token = secret_new();
    Secret hash = secret_hash(token.text);
    if (!catalog_run(catalog, "INSERT INTO tokens (hash, user) SELECT ?, name FROM users WHERE name = ?",
                     BIND(TEXT(hash.text), TEXT(name)), error))
        return NULL;
    if (changed_a_row(catalog))
        return g_strdup(token.text);
    refuse_unknown(catalog, name, error);
    return NULL;
}

bool users_check_token(Catalog *catalog, const char *token, bool *is_valid, GError **error)
{
    Secret hash = secret_hash(token);
    int64_t found = 0;
    bool asked = catalog_integer(catalog,
                                 "SELECT 1 FROM tokens JOIN users ON name = user"
                                 " WHERE hash = ? AND instr(roles, '\"admin\"')",
                                 BIND(TEXT(hash.text)), &found, error);
    *is_valid = found != 0;
    return asked;
}
