#include "export/wording.h"

#include <stdlib.h>

#define MOST_VALUES 500

void wording_other_date(GString *out, const OtherDate *other)
{
    if (!other->is_step) {
        g_string_append(out, date_text(other->date).text);
        return;
    }
    bool in_years = other->months && other->months % 12 == 0;
    int count = in_years ? other->months / 12 : other->months + other->days;
    const char *unit = other->months ? "month" : "day";
    g_string_append_printf(out, "%d %s%s %s", abs(count), in_years ? "year" : unit,
                           abs(count) == 1 ? "" : "s", count < 0 ? "earlier" : "later");
}

static void append_label(GString *out, const char *label, const OtherDate *at)
{
    g_string_append(out, label);
    if (at)
        wording_other_date(g_string_append(out, at->is_step ? " " : " on "), at);
}

void wording_field(GString *out, const Field *field)
{
    append_label(out, field->label, field->at);
}

void wording_measure(GString *out, const Measure *measure)
{
    append_label(out, measure->label, measure->at);
}

void wording_figure(GString *out, const Figure *figure)
{
    static const char *const shows[] = {[SHOW_VALUE] = "",
                                        [SHOW_SHARE_OF_ROW] = ", % of row",
                                        [SHOW_SHARE_OF_COLUMN] = ", % of column",
                                        [SHOW_SHARE_OF_PARENT] = ", % of parent",
                                        [SHOW_SHARE_OF_TOTAL] = ", % of total",
                                        [SHOW_CHANGE] = ", change since ",
                                        [SHOW_CHANGE_PERCENT] = ", % change since "};
    wording_measure(out, figure->measure);
    g_string_append(out, shows[figure->show]);
    if (figure->then)
        wording_other_date(out, figure->then->at);
}

void wording_value(GString *out, const json_t *value)
{
    const char *state = json_string_value(json_object_get(value, "is"));
    if (json_is_string(value))
        g_string_append(out, json_string_length(value) ? json_string_value(value) : "(empty text)");
    else if (json_is_integer(value))
        g_string_append_printf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        value_append(out, (Type){.kind = TYPE_FLOAT}, &VALUE_REAL(json_real_value(value)));
    else if (json_is_boolean(value))
        g_string_append(out, json_is_true(value) ? "Yes" : "No");
    else
        g_string_append_printf(out, "(%s)", state ? state : "blank");
}

static void append_list(GString *out, const json_t *values)
{
    size_t count = json_array_size(values);
    g_string_append(out, count == 1 ? "" : count ? "one of " : "in an empty list");
    for (size_t i = 0; i < MIN(count, MOST_VALUES); i++)
        wording_value(g_string_append(out, i ? "; " : ""), json_array_get(values, i));
    if (count > MOST_VALUES)
        g_string_append_printf(out, " and %zu more", count - MOST_VALUES);
}

static const char *comparison_of(const char *key, TypeKind kind)
{
    static const char *const words[][3] = {{"gt", "above ", "after "},
                                           {"gte", "at least ", "no earlier than "},
                                           {"lt", "below ", "before "},
                                           {"lte", "at most ", "no later than "},
                                           {"contains", "text that contains ", ""},
                                           {"starts", "text that starts with ", ""}};
    bool is_time = kind == TYPE_DATE || kind == TYPE_TIMESTAMP || kind == TYPE_YEAR || kind == TYPE_QUARTER ||
                   kind == TYPE_MONTH;
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (g_str_equal(key, words[i][0]))
            return words[i][1 + is_time];
    return "";
}

/* What follows "is". */
static void append_test(GString *out, const json_t *test, TypeKind kind)
{
    if (json_is_array(test))
        append_list(out, test);
    else if (!json_is_object(test))
        wording_value(out, test);
    const char *key, *joint = "";
    const json_t *operand;
    json_object_foreach((json_t *)test, key, operand)
    {
        bool is_long = json_object_size(operand) > 1;
        g_string_append(out, joint);
        if (g_str_equal(key, "not"))
            append_test(g_string_append(out, is_long ? "not (" : "not "), operand, kind);
        else
            wording_value(g_string_append(out, comparison_of(key, kind)),
                          g_str_equal(key, "is") ? test : operand);
        g_string_append(out, is_long ? ")" : "");
        joint = " and ";
    }
}

typedef struct {
    GString *out;
    Scope *scope;
    bool is_having;
} Phrase;

static void append_leaf(const Phrase *phrase, const char *name, const json_t *test)
{
    const Measure *measure = phrase->is_having ? scope_measure(phrase->scope, name, NULL) : NULL;
    const Field *field = phrase->is_having ? NULL : scope_field(phrase->scope, name, NULL);
    if (measure)
        wording_measure(phrase->out, measure);
    if (field)
        wording_field(phrase->out, field);
    append_test(g_string_append(phrase->out, " is "), test, field ? field->type.kind : TYPE_FLOAT);
}

static void append_condition(const Phrase *phrase, const json_t *condition, const char *joint, size_t start);

static void append_choice(const Phrase *phrase, const json_t *choices)
{
    GString *out = g_string_append(phrase->out, json_array_size(choices) ? "(" : "(nothing");
    for (size_t i = 0; i < json_array_size(choices); i++) {
        size_t start = g_string_append(out, i ? ", or " : "")->len;
        append_condition(phrase, json_array_get(choices, i), " and ", start);
        g_string_append(out, out->len == start ? "anything" : "");
    }
    g_string_append_c(out, ')');
}

/* Puts the joint before each part that does not stand at `start`. */
static void append_condition(const Phrase *phrase, const json_t *condition, const char *joint, size_t start)
{
    const char *name;
    const json_t *test;
    json_object_foreach((json_t *)condition, name, test)
    {
        if (g_str_equal(name, "all")) {
            for (size_t i = 0; i < json_array_size(test); i++)
                append_condition(phrase, json_array_get(test, i), joint, start);
            continue;
        }
        g_string_append(phrase->out, phrase->out->len > start ? joint : "");
        if (g_str_equal(name, "any"))
            append_choice(phrase, test);
        else
            append_leaf(phrase, name, test);
    }
}

void wording_condition(GString *out, Scope *scope, const json_t *condition, bool is_having)
{
    append_condition(&(Phrase){out, scope, is_having}, condition, "\n", out->len);
}

void wording_keep(GString *out, const Layout *layout, Side side, const Keep *keep, const json_t *spelling)
{
    wording_field(out, layout->sides[side].fields->pdata[keep->level]);
    if (keep->test)
        g_string_append(out, ": those whose ");
    else
        g_string_append_printf(out, ": the %s %zu by ", keep->descending ? "top" : "bottom", keep->count);
    wording_figure(out, &keep->by.figure);
    const json_t *at = json_object_get(spelling, "at");
    for (size_t i = 0; i < json_array_size(at); i++)
        wording_value(g_string_append(out, i ? " / " : " in "), json_array_get(at, i));
    if (keep->by.except)
        g_string_append(out, json_array_size(at) ? " / Others" : " in Others");
    if (keep->test)
        append_test(g_string_append(out, " is "), json_object_get(spelling, "test"),
                    keep->by.figure.type.kind);
}

void wording_band(GString *out, const Field *band)
{
    wording_field(g_string_append(g_string_append(out, band->label), ": "), band->of);
    for (size_t i = 0; i < band->n_bounds; i++)
        value_append(g_string_append(out, i ? "; " : " in bands from "), band->column->type,
                     &band->bounds[i]);
}
