#include "trino/columns.h"

#include "base/sql.h"
#include "query/sql/expression.h"
#include "query/summary_plan.h"

static void append_slots(GString *sql, const Schema *schema)
{
    for (size_t i = 0; schema && i < schema->n_slots; i++) {
        sql_name(sql, schema->slots[i].stored_as);
        DIALECT_TRINO.type(g_string_append_c(sql, ' '), schema->slots[i].type);
        g_string_append(sql, ", ");
    }
}

void trino_stored_columns(GString *sql, const Part *part)
{
    append_slots(sql, part->schema);
    append_slots(sql, part->derived);
    g_string_append(sql, LINE_COLUMN " BIGINT");
}

static bool is_exact(Type type)
{
    return type.kind == TYPE_INTEGER || type.kind == TYPE_DECIMAL;
}

static bool is_time(Type type)
{
    return type.kind == TYPE_DATE || type.kind == TYPE_TIMESTAMP;
}

/* Whether Trino spells each value just as DuckDB does, which leaves out the zero of a decimal(2,2). */
static bool is_spelled_alike(Type type)
{
    return type.kind == TYPE_INTEGER || type.kind == TYPE_DATE || type.kind == TYPE_BOOLEAN ||
           (type.kind == TYPE_DECIMAL && type.scale < type.precision);
}

/* The value is left out of the message, since it may be one that the user cannot see. */
static void append_failure(GString *sql, const Column *column, const char *type_name, const char *reason)
{
    g_autofree char *spelling = g_ascii_strdown(
        column->type.kind == TYPE_DECIMAL ? type_name : type_kind_name(column->type.kind), -1);
    g_autofree char *message = g_strdup_printf("stored column %s: %s %s", column->name, reason, spelling);
    sql_text(g_string_append(sql, " ELSE fail("), message);
    g_string_append(sql, ") END");
}

/* Gives what part_sql.c gives. Trino's casts round, so a value fits only if it is equal after the cast. */
static void append_converted(GString *sql, const char *value, Type from, Type to, const Column *column)
{
    g_autoptr(GString) type_name = g_string_new(NULL);
    DIALECT_TRINO.type(type_name, to);
    g_autofree char *cast = g_strdup_printf("TRY_CAST(%s AS %s)", value, type_name->str);

    if ((is_exact(from) && to.kind == TYPE_FLOAT) || (is_spelled_alike(from) && to.kind == TYPE_TEXT)) {
        g_string_append(sql, cast);
        return;
    }
    g_string_append_printf(sql, "CASE WHEN %s IS NULL THEN NULL", value);
    if ((is_exact(from) && is_exact(to)) || (is_time(from) && is_time(to))) {
        g_string_append_printf(sql, " WHEN %s = %s THEN %s", cast, value, cast);
        append_failure(sql, column, type_name->str, "a value does not fit the type");
    } else {
        g_autofree char *reason =
            g_strdup_printf("only --engine duckdb converts an archived %s to", type_kind_name(from.kind));
        append_failure(sql, column, type_name->str, reason);
    }
}

static void append_column(GString *sql, const Column *column, const Slot *slot)
{
    Type narrowed = column->type;
    narrowed.precision = MIN(narrowed.precision, DECIMAL_DIGITS);
    g_autoptr(GString) name = g_string_new(slot ? NULL : "NULL");
    if (slot)
        sql_name(name, slot->stored_as);

    g_string_append(sql, "CAST(");
    if (!slot || type_equal(slot->type, narrowed) || type_equal(slot->type, column->type))
        g_string_append(sql, name->str);
    else
        append_converted(sql, name->str, slot->type, narrowed, column);
    DIALECT_TRINO.type(g_string_append(sql, " AS "), column->type);
    g_string_append_printf(sql, ") AS %s", sql_column(column, NULL).text);
}

char *trino_read_columns(const CubeModel *cube, const Part *part, GError **error)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    for (guint i = 0; i < cube->columns->len; i++) {
        const Column *column = cube->columns->pdata[i];
        const Slot *slot =
            column->sql ? part_find_derived(part, cube, column) : schema_find(part->schema, column->name);
        if (column->sql && !slot) {
            error_set(error, DAYBOOK_ERROR_STALE, "the history of %s predates the derived column %s",
                      date_text(part->date).text, column->name);
            error_hint(error, "run `daybook archive`");
            return NULL;
        }
        append_column(g_string_append(sql, i ? ", " : ""), column, slot);
    }
    return g_string_free(g_steal_pointer(&sql), FALSE);
}
