#include "query/sql/dialect.h"

#include "base/sql.h"

/* Trino's planner goes over each cell of VALUES many times, which takes seconds for some years of dates. But
 * only of VALUES does it know that they are few, and so joins them without moving the other side. */
#define TRINO_MOST_VALUES 100

void sql_wrap(GString *sql, size_t start, SqlWrap wrap)
{
    g_string_insert(sql, (gssize)start, wrap.before);
    g_string_append(sql, wrap.after);
}

static void append_constant(GString *sql, TypeKind kind, int32_t cell)
{
    if (kind == TYPE_DATE && cell == NO_DATE)
        g_string_append(sql, "CAST(NULL AS DATE)");
    else if (kind == TYPE_DATE)
        g_string_append_printf(sql, "DATE '%s'", date_text(cell).text);
    else if (kind == TYPE_BOOLEAN)
        g_string_append(sql, cell ? "true" : "false");
    else
        g_string_append_printf(sql, "%d", cell);
}

/* The first row is there because VALUES may not be empty. */
static void append_values(GString *sql, const TypeKind *kinds, size_t n_columns, const GArray *cells)
{
    for (size_t i = 0; i < n_columns; i++)
        append_constant(g_string_append(sql, i ? ", " : "VALUES ("), kinds[i],
                        kinds[i] == TYPE_DATE ? NO_DATE : 0);
    for (guint i = 0; i < cells->len; i++)
        append_constant(g_string_append(sql, i % n_columns ? ", " : "), ("), kinds[i % n_columns],
                        g_array_index(cells, int32_t, i));
    g_string_append_c(sql, ')');
}

static void duck_same(GString *sql, G_GNUC_UNUSED Type type, const char *left, const char *right)
{
    g_string_append_printf(sql, "%s IS NOT DISTINCT FROM %s", left, right);
}

static void duck_extreme(GString *sql, const char *function, const char *left, const char *right)
{
    g_string_append_printf(sql, "%s(%s, %s)", function, left, right);
}

static void duck_sum_by_day(GString *sql, const char *daily)
{
    g_string_append_printf(sql, "sum(%s ORDER BY day)", daily);
}

const SqlDialect DIALECT_DUCKDB = {
    .type = sql_type,
    .value = sql_value,
    .same = duck_same,
    .extreme = duck_extreme,
    .sum_by_day = duck_sum_by_day,
    .constants = append_values,
    .exact = {"(", ")::HUGEINT"},
    .summand = {"", ""},
    .finite = {"list_filter([", "], lambda x: isfinite(x))[1]"},
    .contains = {"contains(", ")"},
    .array = {"[", "]"},
    .shown = {"", ""},
    .inlined = "NOT MATERIALIZED ",
    .unites_by_name = true,
    .most_kept = INT64_MAX,
};

static void trino_type(GString *sql, Type type)
{
    sql_type(sql, type);
    if (type.kind == TYPE_TIMESTAMP)
        g_string_append(sql, "(6)");
}

/* Plain literals where there are any: they are short, and Trino plans thousands of casts slowly. */
static void trino_value(GString *sql, Type type, const Value *value)
{
    if (type.kind >= TYPE_YEAR)
        type = (Type){.kind = TYPE_INTEGER};
    if (value->state != VALUE_SET) {
        trino_type(g_string_append(sql, "CAST(NULL AS "), type);
        g_string_append_c(sql, ')');
        return;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    value_append(text, type, value);
    if (type.kind != TYPE_TEXT)
        g_string_append(sql, type.kind == TYPE_FLOAT     ? "DOUBLE "
                             : type.kind == TYPE_INTEGER ? "BIGINT "
                                                         : type_kind_name(type.kind));
    sql_text(sql, text->str);
}

/* Trino hashes only on `=`. With IS NOT DISTINCT FROM it would compare every pair of rows. */
static void trino_same(GString *sql, Type type, const char *left, const char *right)
{
    g_autoptr(GString) filler = g_string_new(NULL);
    trino_value(filler, type,
                type.kind == TYPE_TEXT    ? &VALUE_TEXT("")
                : type.kind == TYPE_FLOAT ? &VALUE_REAL(0)
                                          : &VALUE_NUMBER(0));
    g_string_append_printf(sql, "coalesce(%s, %s) = coalesce(%s, %s) AND (%s IS NULL) = (%s IS NULL)", left,
                           filler->str, right, filler->str, left, right);
}

static void trino_extreme(GString *sql, const char *function, const char *left, const char *right)
{
    g_string_append_printf(sql, "coalesce(%s(%s, %s), %s, %s)", function, left, right, left, right);
}

/* Trino ignores ORDER BY in a sum. */
static void trino_sum_by_day(GString *sql, const char *daily)
{
    g_string_append_printf(sql,
                           "reduce(array_agg(%s ORDER BY day) FILTER (WHERE %s IS NOT NULL), 0e0, "
                           "(total, x) -> total + x, total -> total)",
                           daily, daily);
}

static void trino_constants(GString *sql, const TypeKind *kinds, size_t n_columns, const GArray *cells)
{
    g_assert(n_columns > 0);
    if (cells->len <= TRINO_MOST_VALUES * n_columns) {
        append_values(sql, kinds, n_columns, cells);
        return;
    }
    for (size_t i = 0; i < n_columns; i++) {
        size_t start = g_string_append(sql, i ? ", " : "SELECT ")->len;
        g_string_append_printf(sql, "CAST(split_part(line, ',', %zu) AS %s)", i + 1,
                               kinds[i] == TYPE_BOOLEAN ? "BOOLEAN" : "INTEGER");
        if (kinds[i] == TYPE_DATE)
            sql_wrap(sql, start, (SqlWrap){"date_add('day', ", ", DATE '1970-01-01')"});
    }
    g_string_append(sql, " FROM UNNEST(split('");
    for (guint i = 0; i < cells->len; i++)
        g_string_append_printf(sql, "%s%d",
                               i % n_columns ? ","
                               : i           ? ";"
                                             : "",
                               g_array_index(cells, int32_t, i));
    g_string_append(sql, "', ';')) AS lines(line)");
}

const SqlDialect DIALECT_TRINO = {
    .type = trino_type,
    .value = trino_value,
    .same = trino_same,
    .extreme = trino_extreme,
    .sum_by_day = trino_sum_by_day,
    .constants = trino_constants,
    .exact = {"CAST(", " AS DECIMAL(38,0))"},
    .summand = {"CAST(", " AS DECIMAL(19,0))"},
    /* Adding zero turns -0, which Trino sorts before 0, into 0. */
    .finite = {"(element_at(filter(ARRAY[", "], x -> is_finite(x)), 1) + 0e0)"},
    .contains = {"strpos(", ") > 0"},
    .array = {"ARRAY[", "]"},
    /* JSON's numbers do not hold 38 digits. */
    .shown = {"CAST(", " AS VARCHAR)"},
    .inlined = "",
    .most_kept = INT32_MAX,
};
