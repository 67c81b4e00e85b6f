/* A figure is in one currency if the least and the greatest of its rows' units are the same. */
#include "model/per.h"
#include "query/sql/expression.h"

/* The rows whose value of one field counts. */
typedef struct {
    const Field *per;
    GPtrArray *tests; /* of char *, any of which a row must pass */
} Source;

static void source_clear(void *source)
{
    g_ptr_array_unref(((Source *)source)->tests);
}

static void add_test(GArray *sources, const Field *per, const char *test)
{
    guint i = 0;
    while (i < sources->len && g_array_index(sources, Source, i).per != per)
        i++;
    if (i == sources->len)
        g_array_append_vals(sources, &(Source){per, g_ptr_array_new_null_terminated(1, g_free, TRUE)}, 1);
    GPtrArray *tests = g_array_index(sources, Source, i).tests;
    if (!g_ptr_array_find_with_equal_func(tests, test, g_str_equal, NULL))
        g_ptr_array_add(tests, g_strdup(test));
}

static void add_measure(GArray *sources, const SqlDialect *dialect, const Measure *measure,
                        const char *dates);

static void add_formula(GArray *sources, const SqlDialect *dialect, const Formula *formula, const char *dates)
{
    if (formula->measure)
        add_measure(sources, dialect, formula->measure, dates);
    if (!formula->left)
        return;
    add_formula(sources, dialect, formula->left, dates);
    add_formula(sources, dialect, formula->right, dates);
}

/* The outermost rule for dates holds for all the operands. `dates` is NULL until one is met. */
static void add_measure(GArray *sources, const SqlDialect *dialect, const Measure *measure, const char *dates)
{
    if (!dates && measure->over_time != OVER_TIME_OPERANDS)
        dates = measure->over_time == OVER_TIME_LAST ? "is_last" : "is_pooled";
    if (measure->formula)
        add_formula(sources, dialect, measure->formula, dates);
    if (!measure->per)
        return;
    g_autoptr(GString) test = g_string_new(dates);
    if (measure->where)
        sql_condition(g_string_append(test, " AND "), dialect, measure->where, NULL, NULL);
    add_test(sources, measure->per, test->str);
}

/* A unit is its spelling after one more character, and a blank the empty text. */
void sql_unit_bound(GString *sql, const SqlDialect *dialect, const Measure *measure, bool is_least)
{
    g_autoptr(GArray) sources = g_array_new(FALSE, FALSE, sizeof(Source));
    g_array_set_clear_func(sources, source_clear);
    add_measure(sources, dialect, measure, NULL);
    g_autoptr(GPtrArray) bounds = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < sources->len; i++) {
        const Source *source = &g_array_index(sources, Source, i);
        g_autofree char *any = g_strjoinv(" OR ", (char **)source->tests->pdata);
        g_ptr_array_add(bounds,
                        g_strdup_printf("%s(coalesce('=' || CAST(%s AS VARCHAR), '')) FILTER (WHERE %s)",
                                        is_least ? "min" : "max", sql_column(source->per->column, NULL).text,
                                        any));
    }
    /* In pairs, as a dialect may write each side twice. */
    for (guint i = 0; i + 1 < bounds->len; i += 2) {
        GString *both = g_string_new(NULL);
        dialect->extreme(both, is_least ? "least" : "greatest", bounds->pdata[i], bounds->pdata[i + 1]);
        g_ptr_array_add(bounds, g_string_free(both, FALSE));
    }
    g_string_append(sql, bounds->pdata[bounds->len - 1]);
}

void sql_unit_spelled(GString *sql, const char *bound)
{
    g_string_append_printf(sql, "CASE WHEN %s = '' THEN '" UNIT_OF_BLANK "' ELSE substr(%s, 2) END", bound,
                           bound);
}
