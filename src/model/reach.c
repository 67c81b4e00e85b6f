#include "model/reach.h"

#include <string.h>

/* SQL without its plain string literals. A backslash or a dollar sign may start another kind, so with one of
 * those it stays whole: a name that is found in error only hides more. */
static char *without_literals(const char *sql)
{
    g_autoptr(GRegex) tokens = g_regex_new("(\"[^\"]*+\"|--[^\n]*+)|'[^']*+'", 0, 0, NULL);
    bool is_plain = !strpbrk(sql, "\\$") && !strstr(sql, "/*");
    return is_plain ? g_regex_replace(tokens, sql, -1, 0, " \\1 ", 0, NULL) : g_strdup(sql);
}

static bool mentions(const char *sql, const char *name)
{
    g_autoptr(GString) spelled = g_string_new(name);
    g_string_replace(spelled, "\"", "\"\"", 0);
    g_autofree char *escaped = g_regex_escape_string(spelled->str, -1);
    /* COLUMNS(...), #1 and a table's own name reach columns without naming them. */
    g_autofree char *pattern =
        g_strdup_printf("(?<!\\w)%s(?!\\w)|\\bcolumns\\s*\\(|#\\s*\\d|\\bunnamed_subquery", escaped);
    return g_regex_match_simple(pattern, sql, G_REGEX_CASELESS, 0);
}

static bool is_derived_from(const CubeModel *cube, const Column *derived, GHashTable *fields)
{
    g_autofree char *sql = without_literals(derived->sql);
    for (size_t i = 0; i < derived->index; i++) {
        const Field *earlier = cube->fields->pdata[i];
        if (g_hash_table_contains(fields, earlier) && mentions(sql, earlier->name))
            return true;
    }
    return false;
}

void reach_add_dependents(const CubeModel *cube, GHashTable *fields)
{
    for (guint i = (guint)cube->n_stored; i < cube->fields->len; i++) {
        const Field *field = cube->fields->pdata[i];
        if (field == cube_model_worst(cube))
            continue;
        if (field->kind == FIELD_COLUMN
                ? is_derived_from(cube, field->column, fields)
                : g_hash_table_contains(fields, cube->fields->pdata[field->column->index]))
            g_hash_table_add(fields, (void *)field);
    }
}

void reach_add_field(const Field *field, GHashTable *fields)
{
    g_hash_table_add(fields, (void *)(field->of ? field->of : field));
}

void reach_add_condition(const Condition *condition, void (*add_measure)(const Measure *, GHashTable *),
                         GHashTable *fields)
{
    if (!condition)
        return;
    for (guint i = 0; condition->children && i < condition->children->len; i++)
        reach_add_condition(condition->children->pdata[i], add_measure, fields);
    if (condition->field)
        reach_add_field(condition->field, fields);
    if (condition->measure)
        add_measure(condition->measure, fields);
}

static void add_formula(const Formula *formula, void (*add_measure)(const Measure *, GHashTable *),
                        GHashTable *fields)
{
    if (!formula)
        return;
    if (formula->kind == FORMULA_MEASURE)
        add_measure(formula->measure, fields);
    add_formula(formula->left, add_measure, fields);
    add_formula(formula->right, add_measure, fields);
}

void reach_add_measure(const Measure *measure, GHashTable *fields)
{
    if (measure->field)
        reach_add_field(measure->field, fields);
    if (measure->per)
        reach_add_field(measure->per, fields);
    reach_add_condition(measure->where, reach_add_measure, fields);
    reach_add_condition(measure->formula_where, reach_add_measure, fields);
    add_formula(measure->formula, reach_add_measure, fields);
}

void reach_add_revealed(const Measure *measure, GHashTable *fields)
{
    if (measure->per)
        reach_add_field(measure->per, fields);
    if (measure->field && measure->kind != MEASURE_COUNT && measure->kind != MEASURE_DISTINCT)
        reach_add_field(measure->field, fields);
    reach_add_condition(measure->where, reach_add_revealed, fields);
    add_formula(measure->formula, reach_add_revealed, fields);
}

GPtrArray *reach_listed(GHashTable *set)
{
    GPtrArray *fields = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, set);
    for (void *field; g_hash_table_iter_next(&each, &field, NULL);)
        g_ptr_array_add(fields, field);
    return fields;
}

GPtrArray *reach_list(const Condition *condition)
{
    g_autoptr(GHashTable) set = g_hash_table_new(NULL, NULL);
    reach_add_condition(condition, reach_add_measure, set);
    return reach_listed(set);
}

bool reach_tests(const Condition *condition, const Field *field)
{
    g_autoptr(GPtrArray) fields = reach_list(condition);
    return g_ptr_array_find(fields, field, NULL);
}

const Field *reach_common(GHashTable *fields, GHashTable *others)
{
    const Field *first = NULL;
    GHashTableIter each;
    g_hash_table_iter_init(&each, fields);
    for (void *field; g_hash_table_iter_next(&each, &field, NULL);)
        if (g_hash_table_contains(others, field) &&
            (!first || strcmp(((const Field *)field)->name, first->name) < 0))
            first = field;
    return first;
}
