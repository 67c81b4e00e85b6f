/* Makes, widens, replaces and drops a target's tables. */
#include "replica/target/target_private.h"

static bool is_table_there(Target *target, const Layout *layout, bool *is_there, GError **error)
{
    if (target->dialect->has) {
        g_autofree char *literal = target_literal(target, layout->quoted);
        g_autoptr(GPtrArray) rows = target_ask(target, PATTERN(target->dialect->has, literal), error);
        *is_there = rows && rows->len;
        return rows != NULL;
    }
    g_autoptr(GError) failure = NULL;
    *is_there = target_run(target, PATTERN("SELECT 1 FROM $1 WHERE 1 = 0", layout->quoted), &failure);
    if (*is_there || g_error_matches(failure, DAYBOOK_ERROR, DAYBOOK_ERROR_QUERY))
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

bool target_has(Target *target, const char *table, bool *is_there, GError **error)
{
    g_autoptr(Layout) layout = layout_new(target->dialect, table, NULL);
    return is_table_there(target, layout, is_there, error);
}

/* NULL if there is none to make. */
static char *schema_statement(const Layout *layout)
{
    if (!layout->schema || !layout->dialect->create_schema)
        return NULL;
    g_autofree char *schema = layout_quote(layout->dialect, layout->schema);
    return PATTERN(layout->dialect->create_schema, schema);
}

void target_schema(GString *out, const char *dialect, const char *table, const Shape *shape)
{
    g_autoptr(Layout) layout = layout_new(target_dialect_of(dialect), table, shape);
    g_autofree char *schema = schema_statement(layout);
    g_autofree char *create = layout_create(layout, true);
    if (schema && layout->dialect->product == PRODUCT_SQLSERVER) {
        /* It has no IF NOT EXISTS, and the statement must be alone in its batch. */
        g_autofree char *name = db_enclose("''", layout->schema);
        g_autofree char *inner = db_enclose("''", schema);
        g_free(schema);
        schema = PATTERN("IF SCHEMA_ID(N$1) IS NULL EXEC(N$2)", name, inner);
    }
    if (schema && !strstr(out->str, schema))
        g_string_append_printf(out, "%s;\n", schema);
    g_string_append_printf(out, "%s;\n", create);
}

/* Another connection may make either at the same moment, and a schema that is there needs no right to make
 * it. So only a table that is missing afterwards is a failure. */
static bool create(Target *target, const Layout *layout, bool with_key, GError **error)
{
    bool is_there = false;
    if (!is_table_there(target, layout, &is_there, error))
        return false;
    if (is_there)
        return true;
    char *schema = schema_statement(layout);
    if (schema)
        target_run(target, schema, NULL);
    g_autoptr(GError) failure = NULL;
    if (target_run(target, layout_create(layout, with_key), &failure) ||
        (is_table_there(target, layout, &is_there, NULL) && is_there))
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return target_outcome(false, error);
}

bool target_create(Target *target, const char *table, const Shape *shape, bool needs_key, GError **error)
{
    g_autoptr(Layout) layout = layout_new(target->dialect, table, shape);
    return create(target, layout, needs_key || !target->dialect->adds_key_later, error);
}

bool target_add_key(Target *target, const char *table, const Shape *shape, GError **error)
{
    if (!target->dialect->adds_key_later || shape->key->len == 0)
        return true;
    g_autoptr(Layout) layout = layout_new(target->dialect, table, shape);
    g_autoptr(DbTable) found = db_find_table(target->db, layout->quoted, error);
    if (found && found->indexes->len && g_array_index(found->indexes, DbIndex, 0).is_primary)
        return true;
    return target_outcome(
        found && target_run(target,
                            PATTERN("ALTER TABLE $1 ADD PRIMARY KEY ($2)", layout->quoted, layout->key_list),
                            error),
        error);
}

static bool add_columns(Target *target, const Layout *after, GError **error)
{
    g_autoptr(GArray) present =
        target_describe(target, PATTERN("SELECT * FROM $1 WHERE 1 = 0", after->quoted), error);
    for (guint i = 0; present && i < after->count; i++) {
        const LaidColumn *column = &after->columns[i];
        if (db_columns_find_exactly(present, DB_COLUMN(after->shape->columns, i)->name) < 0 &&
            !target_run(target,
                        PATTERN(target->dialect->add_column, after->quoted, column->quoted, column->type),
                        error))
            return false;
    }
    return present != NULL;
}

static bool alter_columns(Target *target, const Layout *before, const Layout *after, GError **error)
{
    for (guint i = 0; i < after->count; i++) {
        const LaidColumn *column = &after->columns[i];
        int earlier =
            db_columns_find_exactly(before->shape->columns, DB_COLUMN(after->shape->columns, i)->name);
        if (earlier >= 0 && !g_str_equal(before->columns[earlier].type, column->type) &&
            !target_run(target,
                        PATTERN(target->dialect->alter_column, after->quoted, column->quoted, column->type,
                                column->is_key ? "NOT NULL" : "NULL"),
                        error))
            return false;
    }
    return true;
}

bool target_widen(Target *target, const char *table, const Shape *before, const Shape *after, GError **error)
{
    g_autoptr(Layout) old = layout_new(target->dialect, table, before);
    g_autoptr(Layout) new = layout_new(target->dialect, table, after);
    g_hash_table_remove(target->layouts, table);
    if (target->dialect->product == PRODUCT_SQLITE)
        return target_outcome(add_columns(target, new, error) && sqlite_widen(target, old, new, error),
                              error);
    return target_outcome(alter_columns(target, old, new, error) && add_columns(target, new, error), error);
}

static bool drop(Target *target, const Layout *layout, GError **error)
{
    bool is_there = false;
    g_hash_table_remove(target->layouts, layout->table);
    return is_table_there(target, layout, &is_there, error) &&
           (!is_there || target_run(target, PATTERN("DROP TABLE $1", layout->quoted), error));
}

bool target_drop(Target *target, const char *table, GError **error)
{
    g_autoptr(Layout) layout = layout_new(target->dialect, table, NULL);
    return target_outcome(drop(target, layout, error), error);
}

/* Where a rename would commit by itself, an empty table is made now, and the rows move in the transaction. */
bool target_prepare_replacement(Target *target, const Replacement *replacement, GError **error)
{
    if (target->dialect->rename)
        return true;
    g_autoptr(Layout) layout = layout_new(target->dialect, replacement->table, replacement->shape);
    return target_outcome(
        (replacement->is_alike || drop(target, layout, error)) && create(target, layout, true, error), error);
}

/* Unlike TRUNCATE, it leaves the rows to a reader whose snapshot is older. */
bool target_empty(Target *target, const char *table, GError **error)
{
    g_autofree char *quoted = target_quote(target, table);
    return target_outcome(target_run(target, PATTERN("DELETE FROM $1", quoted), error), error);
}

static bool replace(Target *target, const Layout *layout, const Replacement *replacement, GError **error)
{
    g_autofree char *filled = target_quote(target, replacement->filled);
    g_autofree char *name = layout_quote(target->dialect, layout->name);
    bool is_there = false;
    if (!is_table_there(target, layout, &is_there, error))
        return false;
    if (target->dialect->rename && !(is_there && replacement->is_alike))
        return drop(target, layout, error) &&
               target_run(target, PATTERN(target->dialect->rename, filled, name), error);
    return target_empty(target, layout->table, error) &&
           target_run(
               target,
               PATTERN("INSERT INTO $1 ($2) SELECT $2 FROM $3", layout->quoted, layout->column_list, filled),
               error);
}

bool target_replace(Target *target, const Replacement *replacement, GError **error)
{
    g_autoptr(Layout) layout = layout_new(target->dialect, replacement->table, replacement->shape);
    return target_outcome(replace(target, layout, replacement, error), error);
}
