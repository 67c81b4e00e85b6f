#include "query/sql/dialect.h"

#include "base/sql.h"

void sql_wrap(GString *sql, size_t start, SqlWrap wrap)
{
    g_string_insert(sql, (gssize)start, wrap.before);
    g_string_append(sql, wrap.after);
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

const SqlDialect DIALECT_TRINO = {
    .type = trino_type,
    .value = trino_value,
    .same = trino_same,
    .extreme = trino_extreme,
    .sum_by_day = trino_sum_by_day,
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
