#include "mart/part_sql.h"

#include "base/sql.h"

#include <string.h>

/* No name in a model has a space. */
#define RESULT "\"derived value\""
#define FILE_NAME "\"stored file\""
#define OWN_ROW "\"own row\""

void sql_path(GString *sql, const char *path)
{
    g_autoptr(GString) pattern = g_string_new(NULL);
    for (; *path; path++)
        g_string_append_printf(pattern, strchr("*?[", *path) ? "[%c]" : "%c", *path);
    sql_text(sql, pattern->str);
}

void sql_parquet(GString *sql, const char *path)
{
    sql_path(g_string_append(sql, "read_parquet("), path);
    g_string_append(sql, ", hive_partitioning = false)");
}

/* DuckDB's casts round, so a number fits only if it comes back from the cast as it was. A double may differ
 * by its noise, as long as it is small enough to tell one unit of the type from the next. */
static void append_number_fits(GString *sql, const char *value, const char *cast, Type type)
{
    g_autofree char *real = g_strdup_printf("TRY_CAST(%s AS DOUBLE)", value);
    g_string_append_printf(sql,
                           "CASE WHEN typeof(%s) IN ('DOUBLE', 'FLOAT') THEN abs(%s) < 1e%d"
                           " AND abs(%s::DOUBLE - %s) <= greatest(1e-%d, abs(%s) * 3e-16)",
                           value, real, 15 - type.scale, cast, real, type.scale + 6, real);
    g_string_append_printf(sql, " WHEN typeof(%s) = 'VARCHAR' THEN TRY_CAST(%s AS DECIMAL(38,19)) = %s",
                           value, value, cast);
    g_string_append_printf(sql, " ELSE cast_to_type(%s, %s) = %s END", cast, value, value);
    if (type.kind == TYPE_INTEGER)
        g_string_append_printf(sql, " AND %s >= -9223372036854775807", cast);
}

static void append_fits(GString *sql, const char *value, const char *cast, Type type)
{
    if (type.kind == TYPE_INTEGER || type.kind == TYPE_DECIMAL)
        append_number_fits(sql, value, cast, type);
    else if (type.kind == TYPE_FLOAT)
        g_string_append_printf(sql, "isfinite(%s)", cast);
    else if (type.kind == TYPE_TEXT)
        g_string_append_printf(sql, "NOT contains(%s, chr(0))", cast);
    else if (type.kind == TYPE_BOOLEAN)
        g_string_append_printf(sql, "coalesce(TRY_CAST(%s AS DOUBLE) IN (0, 1), %s IS NOT NULL)", value,
                               cast);
    else
        g_string_append_printf(sql,
                               "%s >= DATE '0001-01-01' AND %s < DATE '10000-01-01'"
                               " AND TRY_CAST(%s AS TIMESTAMP) = %s",
                               cast, cast, value, cast);
}

/* For the caller to free. */
static char *cast_to_stored(const char *value, Type type)
{
    GString *cast = g_string_new(NULL);
    type.precision = MIN(type.precision, DECIMAL_DIGITS);
    g_string_printf(cast, "TRY_CAST(%s AS ", value);
    sql_type(cast, type);
    return g_string_free(g_string_append_c(cast, ')'), false);
}

/* A text that follows a value. */
static void append_misfit_words(GString *sql, Type type)
{
    g_string_append_printf(sql, "' does not fit the type %s", type_kind_name(type.kind));
    if (type.kind == TYPE_DECIMAL)
        g_string_append_printf(sql, "(%d,%d)", MIN(type.precision, DECIMAL_DIGITS), type.scale);
    g_string_append_c(sql, '\'');
}

/* The column `value`, of any type, as `type`, or else a failure that begins with `place`. */
static void append_fitted(GString *sql, const char *value, Type type, const char *place)
{
    g_autofree char *cast = cast_to_stored(value, type);
    g_string_append_printf(sql, "CASE WHEN %s IS NULL THEN NULL WHEN ", value);
    append_fits(sql, value, cast, type);
    /* Adding zero turns -0 into 0. */
    g_string_append_printf(sql, " THEN %s%s ELSE error(", cast, type.kind == TYPE_FLOAT ? " + 0.0" : "");
    sql_text(sql, place);
    g_string_append_printf(sql, " || ': ' || %s::VARCHAR || ", value);
    append_misfit_words(sql, type);
    g_string_append(sql, ") END");
}

static void append_slot(GString *sql, const Slot *wanted, const Slot *stored)
{
    if (!stored) {
        sql_value(sql, wanted->type, &VALUE_NONE);
    } else if (type_equal(stored->type, wanted->type)) {
        sql_name(g_string_append(sql, FILE_NAME "."), stored->stored_as);
    } else {
        g_autoptr(GString) name = g_string_new(FILE_NAME ".");
        sql_name(name, stored->stored_as);
        g_autofree char *place = g_strdup_printf("stored column %s", wanted->name);
        append_fitted(sql, name->str, wanted->type, place);
    }
    sql_name(g_string_append(sql, " AS "), wanted->name);
    g_string_append(sql, ", ");
}

/* The parts whose schema is `stored`. */
static void append_alike(GString *sql, const GPtrArray *parts, const Schema *stored, const Schema *wanted)
{
    g_string_append(sql, "SELECT ");
    for (size_t i = 0; i < wanted->n_slots; i++)
        append_slot(sql, &wanted->slots[i], schema_find(stored, wanted->slots[i].name));
    g_string_append(sql, LINE_COLUMN " FROM read_parquet([");
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        if (part->schema == stored) {
            sql_path(sql, part->path);
            g_string_append_c(sql, ',');
        }
    }
    g_string_append(sql, "], hive_partitioning = false) AS " FILE_NAME);
}

void parts_select(const GPtrArray *parts, const Schema *schema, GString *sql)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        if (!g_hash_table_add(seen, part->schema))
            continue;
        g_string_append(sql, i ? " UNION ALL " : "");
        append_alike(sql, parts, part->schema, schema);
    }
    if (parts->len == 0) {
        g_string_append(sql, "SELECT ");
        for (size_t i = 0; i < schema->n_slots; i++)
            append_slot(sql, &schema->slots[i], NULL);
        g_string_append(sql, "NULL::BIGINT AS " LINE_COLUMN " WHERE false");
    }
}

static void append_as_column(GString *sql, const Column *column)
{
    g_string_append(sql, "::");
    sql_type(sql, column->type);
    g_string_append(sql, " AS ");
    sql_name(sql, column->name);
}

/* The part's row as its file has it, as one value. */
static void append_own_row(GString *sql, const Part *part, const Schema *schema)
{
    g_string_append(sql, ", " OWN_ROW " FROM (SELECT ");
    for (size_t i = 0; i < schema->n_slots; i++)
        append_slot(sql, &schema->slots[i], schema_find(part->schema, schema->slots[i].name));
    sql_parquet(g_string_append(sql, FILE_NAME " AS " OWN_ROW " FROM "), part->path);
    g_string_append(sql, " AS " FILE_NAME ")");
}

/* From `parts` or, with OWN_ROW after them, from one `alone`. */
static void select_stored(const GPtrArray *parts, const Part *alone, const CubeModel *cube, GString *sql)
{
    g_autoptr(Schema) schema = schema_new();
    for (size_t i = 0; i < cube->n_stored; i++) {
        const Column *column = cube->columns->pdata[i];
        schema_add(schema, column->name, column->type, NULL);
        g_string_append(sql, i ? ", " : "SELECT ");
        sql_name(sql, column->name);
        append_as_column(sql, column);
    }
    if (alone) {
        append_own_row(sql, alone, schema);
        return;
    }
    g_string_append(sql, " FROM (");
    parts_select(parts, schema, sql);
    g_string_append_c(sql, ')');
}

static void select_columns(const GPtrArray *parts, const Part *alone, const CubeModel *cube, size_t n_columns,
                           GString *sql)
{
    /* Each derived column wraps the SELECT of those before it. */
    for (size_t i = n_columns; i > cube->n_stored; i--) {
        const Column *column = cube->columns->pdata[i - 1];
        g_autofree char *place =
            g_strdup_printf("daybook.yaml, line %d: derived column %s", column->line, column->name);
        g_string_append(sql, "SELECT * EXCLUDE (" RESULT "), (");
        append_fitted(sql, RESULT, column->type, place);
        g_string_append_c(sql, ')');
        append_as_column(sql, column);
        g_string_append_printf(sql, " FROM (SELECT *, (%s\n) AS " RESULT " FROM (", column->sql);
    }
    select_stored(parts, alone, cube, sql);
    for (size_t i = n_columns; i > cube->n_stored; i--)
        g_string_append(sql, "))");
}

void parts_select_columns(const GPtrArray *parts, const CubeModel *cube, size_t n_columns, GString *sql)
{
    select_columns(parts, NULL, cube, n_columns, sql);
}

void part_select_whole(const Part *part, const CubeModel *cube, const Schema *derived, GString *sql)
{
    g_string_append(sql, "SELECT ");
    for (size_t i = 0; i < part->schema->n_slots; i++) {
        sql_name(g_string_append(sql, OWN_ROW "."), part->schema->slots[i].stored_as);
        sql_name(g_string_append(sql, " AS "), part->schema->slots[i].stored_as);
        g_string_append(sql, ", ");
    }
    for (size_t i = 0; i < derived->n_slots; i++) {
        sql_name(sql, ((const Column *)cube->columns->pdata[cube->n_stored + i])->name);
        sql_type(g_string_append(sql, "::"), derived->slots[i].type);
        sql_name(g_string_append(sql, " AS "), derived->slots[i].name);
        g_string_append(sql, ", ");
    }
    g_string_append(sql, OWN_ROW "." LINE_COLUMN " AS " LINE_COLUMN " FROM (");
    select_columns(NULL, part, cube, cube->columns->len, sql);
    g_string_append_c(sql, ')');
}

/* Like select_columns, with LINE_COLUMN, but a derived value that cannot be had is blank. */
static void select_leniently(const Part *part, const CubeModel *cube, size_t n_columns, GString *sql)
{
    for (size_t i = n_columns; i > cube->n_stored; i--) {
        const Column *column = cube->columns->pdata[i - 1];
        g_autofree char *cast = cast_to_stored(RESULT, column->type);
        g_string_append_printf(sql, "SELECT * EXCLUDE (" RESULT "), %s", cast);
        append_as_column(sql, column);
        g_string_append_printf(sql, " FROM (SELECT *, TRY(%s\n) AS " RESULT " FROM (", column->sql);
    }
    g_string_append(sql,
                    "SELECT * EXCLUDE (" OWN_ROW "), " OWN_ROW "." LINE_COLUMN " AS " LINE_COLUMN " FROM (");
    select_stored(NULL, part, cube, sql);
    g_string_append_c(sql, ')');
    for (size_t i = n_columns; i > cube->n_stored; i--)
        g_string_append(sql, "))");
}

void part_select_lined(const Part *part, const CubeModel *cube, GString *sql)
{
    g_string_append(sql,
                    "SELECT * EXCLUDE (" OWN_ROW "), " OWN_ROW "." LINE_COLUMN " AS " LINE_COLUMN " FROM (");
    select_columns(NULL, part, cube, cube->columns->len, sql);
    g_string_append_c(sql, ')');
}

void part_select_misfits(const Part *part, const CubeModel *cube, size_t index, GString *sql)
{
    const Column *column = cube->columns->pdata[index];
    g_autofree char *cast = cast_to_stored(RESULT, column->type);
    g_string_append(sql, "SELECT line, left(" RESULT "::VARCHAR, 60) || ");
    append_misfit_words(sql, column->type);
    g_string_append_printf(sql,
                           " AS misfit FROM (SELECT " LINE_COLUMN " AS line, TRY(%s\n) AS " RESULT
                           ", TRY((%s\n) IS NULL) AS \"is blank\" FROM (",
                           column->sql, column->sql);
    select_leniently(part, cube, index, sql);
    g_string_append(sql, ")) WHERE \"is blank\" IS NOT true AND TRY(");
    append_fits(sql, RESULT, cast, column->type);
    g_string_append(sql, ") IS NOT true");
}
