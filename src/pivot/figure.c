#include "pivot/figure.h"

#include "model/names.h"
#include "model/per.h"
#include "query/request_json.h"

#include <math.h>

static const char *const show_names[] = {
    "value",          "share_of_row", "share_of_column", "share_of_parent",
    "share_of_total", "change",       "change_percent",  NULL};

const char *show_name(Show show)
{
    return show_names[show];
}

static bool read_show(Figure *figure, const json_t *json, GError **error)
{
    const char *name = "value";
    if (!request_text(json, "show", &name, error))
        return false;
    int chosen = name_choose("way to show a value", name, show_names, error);
    if (chosen < 0)
        return false;
    figure->show = (Show)chosen;
    if (figure->show != SHOW_VALUE && !type_is_numeric(figure->measure->type))
        return error_set(error, DAYBOOK_ERROR_QUERY, "\"%s\" needs a number, and %s has the type %s", name,
                         quoted(figure->measure->name).text, type_kind_name(figure->measure->type.kind));
    figure->has_units = measure_per(figure->measure) != NULL;
    bool is_ratio = figure_is_share(figure) || figure->show == SHOW_CHANGE_PERCENT;
    figure->type = is_ratio ? (Type){.kind = TYPE_FLOAT} : figure->measure->type;
    figure->format = is_ratio ? "percent" : figure->measure->format;
    return true;
}

static bool read_since(Figure *figure, Scope *scope, const json_t *json, GError **error)
{
    const char *since = NULL;
    if (!request_text(json, "since", &since, error))
        return false;
    if ((figure->show >= SHOW_CHANGE) != (since != NULL)) {
        error_set(error, DAYBOOK_ERROR_QUERY,
                  "\"since\" goes with \"change\" and \"change_percent\", and they need it");
        return error_hint(error,
                          "write it like {\"measure\": \"%s\", \"show\": \"change\", \"since\": \"-1m\"}",
                          figure->measure->name);
    }
    if (!since)
        return true;
    const Measure *plain = figure->measure->of ? figure->measure->of : figure->measure;
    g_autofree char *name = g_strconcat(plain->name, "@", since, NULL);
    figure->then = scope_measure(scope, name, error);
    return figure->then != NULL;
}

bool figure_read(Figure *figure, Scope *scope, const json_t *json, GError **error)
{
    static const char *const keys[] = {"measure", "show", "since", NULL};
    const char *name = json_string_value(json);
    if (!name &&
        (!request_check_keys(json, "a value", keys, error) || !request_text(json, "measure", &name, error)))
        return false;
    if (!name)
        return error_set(error, DAYBOOK_ERROR_QUERY, "a value must name its \"measure\"");
    *figure = (Figure){.measure = scope_measure(scope, name, error)};
    return figure->measure && read_show(figure, json, error) && read_since(figure, scope, json, error);
}

void figure_base_depths(const Figure *figure, bool has_row_fields, size_t depths[N_SIDES])
{
    size_t *with_parent = &depths[has_row_fields ? SIDE_ROWS : SIDE_COLUMNS];
    if (figure->show == SHOW_SHARE_OF_PARENT && *with_parent)
        --*with_parent;
    if (figure->show == SHOW_SHARE_OF_ROW || figure->show == SHOW_SHARE_OF_TOTAL)
        depths[SIDE_COLUMNS] = 0;
    if (figure->show == SHOW_SHARE_OF_COLUMN || figure->show == SHOW_SHARE_OF_TOTAL)
        depths[SIDE_ROWS] = 0;
}

static bool formula_is_linear(const Formula *formula, bool with_distinct);

/* Whether it is made of sums and counts by adding, subtracting and scaling. It is then zero where there are
 * no rows. */
static bool is_linear(const Measure *measure, bool with_distinct)
{
    if (measure->kind == MEASURE_FORMULA)
        return formula_is_linear(measure->formula, with_distinct);
    return measure->kind == MEASURE_COUNT || measure->kind == MEASURE_SUM ||
           (with_distinct && measure->kind == MEASURE_DISTINCT);
}

static bool formula_is_linear(const Formula *formula, bool with_distinct)
{
    if (!formula->left)
        return formula->measure && is_linear(formula->measure, with_distinct);
    bool left = formula_is_linear(formula->left, with_distinct),
         right = formula_is_linear(formula->right, with_distinct);
    if (formula->kind == FORMULA_MULTIPLY)
        return (left && formula->right->kind == FORMULA_NUMBER) ||
               (right && formula->left->kind == FORMULA_NUMBER);
    if (formula->kind == FORMULA_DIVIDE)
        return left && formula->right->kind == FORMULA_NUMBER;
    bool is_negation = formula->left->kind == FORMULA_NUMBER && !formula->left->number.number;
    return (left || is_negation) && right;
}

bool figure_is_linear(const Figure *figure)
{
    return is_linear(figure->measure, false);
}

static Value ratio_of(double part, double whole)
{
    return whole == 0 ? VALUE_NONE : value_of_real(part / whole);
}

static Value change_of(const Figure *figure, Value now, Value then)
{
    if (now.state == VALUE_UNLOADED || then.state == VALUE_UNLOADED)
        return (Value){.state = VALUE_UNLOADED};
    Type type = figure->measure->type;
    if (now.state != then.state && is_linear(figure->measure, true))
        *(now.state == VALUE_SET ? &then : &now) = type.kind == TYPE_FLOAT ? VALUE_REAL(0) : VALUE_NUMBER(0);
    if (now.state != VALUE_SET || then.state != VALUE_SET)
        return VALUE_NONE;
    Value change = VALUE_NUMBER(0);
    if (type.kind == TYPE_FLOAT)
        change = value_of_real(now.real - then.real);
    else if (__builtin_sub_overflow(now.number, then.number, &change.number))
        return VALUE_NONE;
    if (figure->show == SHOW_CHANGE || change.state != VALUE_SET)
        return change;
    return ratio_of(value_to_real(type, &change), fabs(value_to_real(type, &then)));
}

static bool are_mixed(Amount a, Amount b)
{
    if (a.value.state == VALUE_UNLOADED || b.value.state == VALUE_UNLOADED)
        return false;
    return a.value.state == VALUE_MIXED || b.value.state == VALUE_MIXED ||
           (a.unit.state == VALUE_SET && b.unit.state == VALUE_SET && !g_str_equal(a.unit.text, b.unit.text));
}

Value figure_value(const Figure *figure, Amount own, Amount other)
{
    if (!figure->then && (!figure_is_share(figure) || own.value.state != VALUE_SET))
        return own.value;
    if (are_mixed(own, other))
        return (Value){.state = VALUE_MIXED};
    if (figure->then)
        return change_of(figure, own.value, other.value);
    Type type = figure->measure->type;
    return other.value.state == VALUE_SET
               ? ratio_of(value_to_real(type, &own.value), value_to_real(type, &other.value))
               : VALUE_NONE;
}
