
#include "model/formula.h"
#include "model/measure_link.h"
#include "model/names.h"
#include "model/sections.h"

/* In the order of MeasureKind. */
#define KINDS "count", "distinct", "sum", "min", "max", "average", "formula"

static bool read_where(const CubeModel *cube, Measure *measure, const Node *node, GError **error)
{
    if (!node)
        return true;
    Condition *where =
        read_condition(&(ConditionParser){.cube = cube, .use = CONDITION_FOR_MEASURE}, node, NULL, error);
    *(measure->kind == MEASURE_FORMULA ? &measure->formula_where : &measure->where) = where;
    return where != NULL;
}

/* The one entry that says what kind of measure this is. */
static const Node *read_kind(Measure *measure, const Node *node, GError **error)
{
    const char *const *kinds = WORDS(KINDS);
    const Node *found = NULL;
    for (int kind = 0; kinds[kind]; kind++) {
        const Node *entry = node_get(node, kinds[kind]);
        if (entry && found) {
            mistake(error, entry->line, "the measure %s has both \"%s\" and \"%s\"", quoted(node->key).text,
                    found->key, entry->key);
            error_hint(error, "make them two measures");
            return NULL;
        }
        if (entry) {
            found = entry;
            measure->kind = (MeasureKind)kind;
        }
    }
    if (!found) {
        mistake(error, node->line, "the measure %s does not say what it computes", quoted(node->key).text);
        error_hint(error, "give it one of count, distinct, sum, min, max, average and formula");
    }
    return found;
}

static bool read_subject(const CubeModel *cube, Measure *measure, const Node *node, GError **error)
{
    const char *text = node_text(node, error);
    if (!text)
        return false;
    if (measure->kind == MEASURE_FORMULA) {
        measure->formula = formula_parse(text, cube->measures, cube->fields, error);
        return measure->formula || mistake_at(error, node->line);
    }
    if (measure->kind == MEASURE_COUNT && g_str_equal(text, "rows"))
        return true;
    const Field *field = measure->field = field_named(cube, node, error);
    if (!field && measure->kind == MEASURE_COUNT && g_strv_contains(WORDS("*", "row", "all"), text))
        return error_hint(error, "did you mean \"rows\"?");
    if (!field)
        return false;
    bool adds = measure->kind == MEASURE_SUM || measure->kind == MEASURE_AVERAGE;
    if (!adds || (field->kind == FIELD_COLUMN && type_is_numeric(field->type)))
        return true;
    mistake(error, node->line, "\"%s\" needs a column of numbers, and %s is not one", node->key,
            quoted(field->name).text);
    return error_hint(error, "count, distinct, min and max take any field");
}

static bool read_over_time(const CubeModel *cube, Measure *measure, const Node *node, GError **error)
{
    static const OverTime rules[] = {OVER_TIME_LAST, OVER_TIME_SUM, OVER_TIME_AVERAGE, OVER_TIME_MIN,
                                     OVER_TIME_MAX};
    MeasureKind kind = measure->kind;
    if (!node) {
        OverTime usual = cube->kind == CUBE_SNAPSHOTS ? OVER_TIME_LAST : OVER_TIME_POOL;
        measure->over_time = kind == MEASURE_FORMULA ? OVER_TIME_OPERANDS : usual;
        return true;
    }
    int chosen = node_choose(node, WORDS("last", "sum", "average", "min", "max"), error);
    if (chosen < 0)
        return false;
    OverTime rule = measure->over_time = rules[chosen];
    if (rule == OVER_TIME_SUM && (kind == MEASURE_COUNT || kind == MEASURE_DISTINCT || kind == MEASURE_SUM))
        measure->over_time = OVER_TIME_POOL;
    if (rule == OVER_TIME_LAST || (kind != MEASURE_MIN && kind != MEASURE_MAX) ||
        type_is_numeric(measure->field->type))
        return true;
    /* A date or a text has no zero to stand for an empty date, so the least of the least is that of all rows.
     */
    measure->over_time = OVER_TIME_POOL;
    if (rule == (kind == MEASURE_MIN ? OVER_TIME_MIN : OVER_TIME_MAX))
        return true;
    return mistake(error, node->line, "\"over_time: %s\" needs a number, and %s has the type %s", node->text,
                   quoted(measure->field->name).text, type_kind_name(measure->field->type.kind));
}

bool read_format(Measure *measure, const Node *node, GError **error)
{
    if (!node)
        return true;
    const char *text = node_text(node, error);
    if (!text)
        return false;
    if (!g_regex_match_simple("^(percent|0(\\.0{1,18})?%?)\\z", text, 0, 0)) {
        mistake(error, node->line, "unknown format %s", quoted(text).text);
        return error_hint(error, "write \"percent\", or the decimals to show: 0, 0.00 or 0.0%%");
    }
    bool picks = measure->kind == MEASURE_MIN || measure->kind == MEASURE_MAX;
    if (picks && !type_is_numeric(measure->field->type))
        return mistake(error, node->line, "\"format\" needs a number, and %s has the type %s",
                       quoted(measure->field->name).text, type_kind_name(measure->field->type.kind));
    measure->format = g_strdup(text);
    return true;
}

static bool read_per(const CubeModel *cube, Measure *measure, const Node *node, GError **error)
{
    if (!node)
        return true;
    if (measure->kind == MEASURE_FORMULA) {
        mistake(error, node->line, "a formula takes no \"per\"");
        return error_hint(error, "give it to the measures that the formula names; the formula follows them");
    }
    if (measure->kind == MEASURE_COUNT || measure->kind == MEASURE_DISTINCT ||
        !type_is_numeric(measure->field->type)) {
        mistake(error, node->line, "\"per\" is for amounts, and the measure %s is not one",
                quoted(measure->name).text);
        return error_hint(error, "it goes with the sum, average, min or max of a column of numbers");
    }
    const Field *per = measure->per = field_named(cube, node, error);
    if (!per)
        return false;
    if (per->kind == FIELD_COLUMN && (per->type.kind == TYPE_TEXT || per->type.kind == TYPE_INTEGER))
        return true;
    mistake(error, node->line, "\"per\" needs a column of text or integers, and %s is not one",
            quoted(per->name).text);
    return error_hint(error, "name the column that holds each row's currency or unit");
}

/* All names come first, so that a formula may use a measure that follows it. */
static bool declare_measure(const Node *node, void *data, GError **error)
{
    CubeModel *cube = data;
    if (!node_check_name(node, error))
        return false;
    Measure *measure = g_new0(Measure, 1);
    measure->name = g_strdup(node->key);
    g_ptr_array_add(cube->measures, measure);
    return true;
}

static bool read_measure(const Node *node, void *data, GError **error)
{
    CubeModel *cube = data;
    Measure *measure = name_find(cube->measures, node->key);
    return node_check_keys(node, WORDS(KINDS, "where", "label", "format", "over_time", "per"), error) &&
           read_subject(cube, measure, read_kind(measure, node, error), error) &&
           read_where(cube, measure, node_get(node, "where"), error) &&
           read_over_time(cube, measure, node_get(node, "over_time"), error) &&
           read_format(measure, node_get(node, "format"), error) &&
           read_per(cube, measure, node_get(node, "per"), error) &&
           node_copy_label(node, &measure->label, error);
}

bool read_measures(CubeModel *cube, const Node *node, GError **error)
{
    const Node *measures = node_get(node, "measures");
    if (!node_each_entry(measures, declare_measure, cube, error) ||
        !node_each_entry(measures, read_measure, cube, error))
        return false;
    const Measure *culprit = NULL;
    return measures_link(cube, &culprit, error) ||
           mistake_at(error, node_get(node_get(measures, culprit->name), "formula")->line);
}
