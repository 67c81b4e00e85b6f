#include "model/condition_parse.h"

#include "model/attributes.h"
#include "model/literal.h"
#include "model/names.h"

#include <stdlib.h>

/* Each add_ function appends to `into`, an ALL, and `subject` is a leaf with only its field or measure set.
 */

typedef struct {
    int depth;
    bool in_any;
} Place;

static bool enter(ConditionParser *parser, const json_t *json, int depth, GError **error)
{
    if (!json_is_null(json))
        parser->at = json;
    if (depth > CONDITION_MAX_DEPTH)
        return error_set(error, DAYBOOK_ERROR_LIMIT, "conditions are nested more than %d deep",
                         CONDITION_MAX_DEPTH);
    if (++parser->n_tests <= CONDITION_MAX_TESTS)
        return true;
    error_set(error, DAYBOOK_ERROR_LIMIT, "a condition has more than %d parts", CONDITION_MAX_TESTS);
    return error_hint(error, "give the values of one field as one list");
}

static Condition *leaf_new(const Condition *subject, ConditionKind kind, size_t room)
{
    Condition *leaf = g_memdup2(subject, sizeof *subject);
    leaf->kind = kind;
    leaf->values = g_new(Value, room);
    return leaf;
}

static void leaf_add(Condition *leaf, Value value)
{
    if (value.state == VALUE_SET && condition_leaf_type(leaf).kind == TYPE_TEXT) {
        if (!leaf->texts)
            leaf->texts = g_string_chunk_new(256);
        value.text = g_string_chunk_insert(leaf->texts, value.text);
    }
    leaf->values[leaf->n_values++] = value;
}

static void add_leaf(Condition *into, const Condition *subject, ConditionKind kind, Value value)
{
    Condition *leaf = leaf_new(subject, kind, 1);
    leaf_add(leaf, value);
    g_ptr_array_add(into->children, leaf);
}

/* Takes the group, and adds it or its only child. */
static void add_group(Condition *into, Condition *group)
{
    if (group->children->len != 1) {
        g_ptr_array_add(into->children, group);
        return;
    }
    g_ptr_array_add(into->children, g_ptr_array_steal_index(group->children, 0));
    condition_free(group);
}

/* Any JSON scalar is read through its spelling, which for a number is kept in `spelling`. */
static bool read_literal(const Condition *subject, const json_t *json, GString *spelling, Literal *literal,
                         GError **error)
{
    g_string_truncate(spelling, 0);
    if (!json_is_string(json) && !literal_spell(spelling, json))
        return error_set(error, DAYBOOK_ERROR_QUERY, "expected one value, not %s",
                         json_is_null(json) ? "null" : "a list or an object");
    Type type = condition_leaf_type(subject);
    if (json_is_real(json) && type.kind == TYPE_TEXT) {
        error_set(error, DAYBOOK_ERROR_QUERY, "expected text, not the number %s", spelling->str);
        return error_hint(error, "put it in quotes");
    }
    return literal_parse(type, subject->field ? LITERAL_STORED : LITERAL_SUMMED,
                         json_is_string(json) ? json_string_value(json) : spelling->str, literal, error);
}

/* Adds to a set that has a bit for each ValueState. */
static bool read_state(const json_t *json, unsigned *states, GError **error)
{
    static const char *const names[] = {"blank", "absent", "moved", "unloaded", "mixed", NULL};
    const char *name = json_string_value(json);
    if (!name)
        return error_set(error, DAYBOOK_ERROR_QUERY,
                         "\"is\" takes \"blank\", \"absent\", \"moved\", \"unloaded\" or \"mixed\"");
    int chosen = name_choose("state", name, names, error);
    if (chosen >= 0)
        *states |= 1U << (VALUE_BLANK + chosen);
    return chosen >= 0;
}

/* Takes `either`, an ANY, and adds it with a test for each of the states that the subject can have. */
static void add_states(Condition *into, Condition *either, const Condition *subject, unsigned states)
{
    bool is_field_then = subject->field && subject->field->at;
    bool is_measure_then = subject->measure && subject->measure->at;
    if (states & 1U << VALUE_BLANK)
        add_leaf(either, subject, CONDITION_STATE, VALUE_NONE);
    for (ValueState state = VALUE_ABSENT; is_field_then && state <= VALUE_MOVED; state++)
        if (states & 1U << state)
            add_leaf(either, subject, CONDITION_STATE, (Value){.state = state});
    if (states & 1U << VALUE_UNLOADED && (is_field_then || is_measure_then))
        add_leaf(either, subject, CONDITION_STATE, (Value){.state = VALUE_UNLOADED});
    if (states & 1U << VALUE_MIXED && subject->measure)
        add_leaf(either, subject, CONDITION_STATE, (Value){.state = VALUE_MIXED});
    add_group(into, either);
}

static int compare_values(const void *a, const void *b, void *type)
{
    return value_compare(*(const Type *)type, a, b);
}

static void sort_distinct(Condition *leaf)
{
    Type type = condition_leaf_type(leaf);
    qsort_r(leaf->values, leaf->n_values, sizeof(Value), compare_values, &type);
    size_t kept = 1;
    for (size_t i = 1; i < leaf->n_values; i++)
        if (value_compare(type, &leaf->values[kept - 1], &leaf->values[i]) != 0)
            leaf->values[kept++] = leaf->values[i];
    leaf->n_values = kept;
}

/* One value or a list of them. A number that the type cannot hold equals nothing, and is left out. */
static bool add_members(ConditionParser *parser, Condition *into, const Condition *subject,
                        const json_t *json, GError **error)
{
    json_auto_t *members = attributes_fill_in(parser, subject, json, error);
    if (!members)
        return false;
    size_t count = json_array_size(members);
    if (count > CONDITION_MAX_LIST)
        return error_set(error, DAYBOOK_ERROR_LIMIT, "a list has more than %d values", CONDITION_MAX_LIST);
    g_autoptr(Condition) leaf = leaf_new(subject, CONDITION_IN, count);
    g_autoptr(GString) spelling = g_string_new(NULL);
    unsigned states = 0;
    for (size_t i = 0; i < count; i++) {
        const json_t *member = json_array_get(members, i);
        if (json_is_null(member)) {
            states |= 1U << VALUE_BLANK;
            continue;
        }
        parser->at = member;
        Literal literal = {0};
        if (json_object_size(member) == 1 && json_object_get(member, "is")) {
            if (!read_state(json_object_get(member, "is"), &states, error))
                return false;
        } else if (!read_literal(subject, member, spelling, &literal, error)) {
            return false;
        } else if (literal.side == LITERAL_EXACT) {
            leaf_add(leaf, literal.value);
        }
    }
    Condition *either = condition_new_group(CONDITION_ANY);
    if (leaf->n_values) {
        sort_distinct(leaf);
        g_ptr_array_add(either->children, g_steal_pointer(&leaf));
    }
    add_states(into, either, subject, states);
    return true;
}

static bool check_searchable(const Condition *subject, ConditionKind kind, GError **error)
{
    TypeKind type = condition_leaf_type(subject).kind;
    if (type == TYPE_TEXT || (kind != CONDITION_CONTAINS && kind != CONDITION_STARTS))
        return true;
    error_set(error, DAYBOOK_ERROR_QUERY, "\"contains\" and \"starts\" test only text, and its type is %s",
              type_kind_name(type));
    return error_hint(error, "give a value, a list, or bounds such as \"gte\" and \"lt\"");
}

static bool add_comparison(Condition *into, const Condition *subject, ConditionKind kind, const json_t *json,
                           GError **error)
{
    g_autoptr(GString) spelling = g_string_new(NULL);
    Literal literal = {0};
    if (!read_literal(subject, json, spelling, &literal, error))
        return false;
    bool is_lower_bound = kind == CONDITION_GT || kind == CONDITION_GTE;
    if (literal.side == LITERAL_ABOVE)
        kind = is_lower_bound ? CONDITION_GT : CONDITION_LTE;
    else if (literal.side == LITERAL_BELOW)
        kind = is_lower_bound ? CONDITION_GTE : CONDITION_LT;
    add_leaf(into, subject, kind, literal.value);
    return true;
}

/* A comparison with an attribute holds if it does for any of its values. */
static bool add_comparisons(ConditionParser *parser, Condition *into, const Condition *subject,
                            ConditionKind kind, const json_t *json, GError **error)
{
    if (!attribute_is_named(parser, json))
        return add_comparison(into, subject, kind, json, error);
    json_auto_t *values = attributes_fill_in(parser, subject, json, error);
    g_autoptr(Condition) either = condition_new_group(CONDITION_ANY);
    for (size_t i = 0; i < json_array_size(values); i++)
        if (!add_comparison(either, subject, kind, json_array_get(values, i), error))
            return false;
    add_group(into, g_steal_pointer(&either));
    return values != NULL;
}

static bool add_test(ConditionParser *parser, Condition *into, const Condition *subject, const json_t *json,
                     int depth, GError **error);

static bool add_negation(ConditionParser *parser, Condition *into, const Condition *subject,
                         const json_t *json, int depth, GError **error)
{
    g_autoptr(Condition) test = condition_new_group(CONDITION_ALL);
    if (!add_test(parser, test, subject, json, depth + 1, error))
        return false;
    Condition *negation = condition_new_group(CONDITION_NOT);
    add_group(negation, g_steal_pointer(&test));
    g_ptr_array_add(into->children, negation);
    return true;
}

/* For a test that other languages have, and that is spelled without a name here. Returns false. */
static bool hint_spelling(const char *name, GError **error)
{
    static const char *const hints[][2] = {
        {"in", "give a plain list, such as [\"North\", \"South\"]"},
        {"eq", "give the value alone"},
        {"ne", "write {\"not\": VALUE}"},
        {"nin", "write {\"not\": [...]}"},
        {"not_in", "write {\"not\": [...]}"},
        {"between", "write {\"gte\": LOW, \"lte\": HIGH}"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(hints); i++)
        if (g_str_equal(name, hints[i][0]))
            error_hint(error, "%s", hints[i][1]);
    return false;
}

static bool add_operator(ConditionParser *parser, Condition *into, const Condition *subject, const char *name,
                         const json_t *json, int depth, GError **error)
{
    static const char *const names[] = {"gt", "gte", "lt", "lte", "not", "is", "contains", "starts", NULL};
    static const ConditionKind kinds[] = {CONDITION_GT,       CONDITION_GTE,   CONDITION_LT,
                                          CONDITION_LTE,      CONDITION_NOT,   CONDITION_STATE,
                                          CONDITION_CONTAINS, CONDITION_STARTS};
    if (!json_is_null(json))
        parser->at = json;
    int chosen = name_choose("test", name, names, error);
    if (chosen < 0)
        return hint_spelling(name, error);
    if (kinds[chosen] == CONDITION_NOT)
        return add_negation(parser, into, subject, json, depth, error);
    if (kinds[chosen] != CONDITION_STATE)
        return check_searchable(subject, kinds[chosen], error) &&
               add_comparisons(parser, into, subject, kinds[chosen], json, error);
    unsigned states = 0;
    if (!read_state(json, &states, error))
        return false;
    add_states(into, condition_new_group(CONDITION_ANY), subject, states);
    return true;
}

static bool add_test(ConditionParser *parser, Condition *into, const Condition *subject, const json_t *json,
                     int depth, GError **error)
{
    if (!enter(parser, json, depth, error))
        return false;
    if (!json_is_object(json) || attribute_is_named(parser, json))
        return add_members(parser, into, subject, json, error);
    if (parser->use == CONDITION_FOR_ROLE && !json_object_size(json))
        return error_set(error, DAYBOOK_ERROR_QUERY, "{} tests nothing, so it would allow every row");
    const char *name = NULL;
    json_t *operand = NULL;
    json_object_foreach((json_t *)json, name, operand)
    {
        if (!add_operator(parser, into, subject, name, operand, depth, error))
            return false;
    }
    return true;
}

static bool check_date_is_allowed(const ConditionParser *parser, const Field *field, Place place,
                                  GError **error)
{
    if (parser->use == CONDITION_FOR_CHECK)
        return true;
    const char *forbidden = parser->use == CONDITION_FOR_MEASURE ? "a measure's \"where\""
                            : parser->use == CONDITION_FOR_ROLE  ? "a role"
                            : place.in_any                       ? "\"any\""
                                                                 : NULL;
    if (parser->cube->kind == CUBE_EVENTS || !forbidden)
        return true;
    error_set(error, DAYBOOK_ERROR_QUERY, "%s comes from a snapshot cube's date, which may not appear in %s",
              quoted(field->name).text, forbidden);
    return error_hint(error, "choose dates at the top of a query's \"where\", with a list for several");
}

static bool add_named_test(ConditionParser *parser, Condition *into, const char *name, const json_t *json,
                           Place place, GError **error)
{
    Condition subject = {0};
    if (parser->use == CONDITION_FOR_HAVING)
        subject.measure = parser->scope ? scope_measure(parser->scope, name, error)
                                        : cube_model_measure(parser->cube, name, error);
    else
        subject.field = parser->scope ? scope_field(parser->scope, name, error)
                                      : cube_model_field(parser->cube, name, error);
    if (!subject.measure && !subject.field)
        return false;
    if (subject.field && !subject.field->at && subject.field->column == parser->cube->date) {
        if (!check_date_is_allowed(parser, subject.field, place, error))
            return false;
        if (parser->date_tests && !place.in_any)
            into = parser->date_tests;
    }
    parser->lacks_attribute = false;
    if (!add_test(parser, into, &subject, json, place.depth, error)) {
        g_prefix_error(error, "in the condition on %s: ", quoted(name).text);
        return false;
    }
    /* Leaving the attribute's values out would widen a `not`. */
    if (parser->lacks_attribute)
        g_ptr_array_add(into->children, condition_new_group(CONDITION_ANY));
    return true;
}

static bool add_object(ConditionParser *parser, Condition *into, const json_t *json, Place place,
                       GError **error);

static bool add_any(ConditionParser *parser, Condition *into, const json_t *list, Place place, GError **error)
{
    g_autoptr(Condition) any = condition_new_group(CONDITION_ANY);
    for (size_t i = 0; i < json_array_size(list); i++) {
        g_autoptr(Condition) choice = condition_new_group(CONDITION_ALL);
        if (!add_object(parser, choice, json_array_get(list, i), (Place){place.depth + 1, true}, error))
            return false;
        add_group(any, g_steal_pointer(&choice));
    }
    add_group(into, g_steal_pointer(&any));
    return true;
}

static bool add_entry(ConditionParser *parser, Condition *into, const char *name, const json_t *json,
                      Place place, GError **error)
{
    if (!json_is_null(json))
        parser->at = json;
    bool is_any = g_str_equal(name, "any");
    if (!is_any && !g_str_equal(name, "all"))
        return add_named_test(parser, into, name, json, place, error);
    if (!json_is_array(json)) {
        error_set(error, DAYBOOK_ERROR_QUERY, "\"%s\" takes a list of conditions", name);
        return error_hint(error, "write it like \"%s\": [{\"region\": \"North\"}, {\"dpd\": 0}]", name);
    }
    if (is_any)
        return add_any(parser, into, json, place, error);
    place.depth++;
    for (size_t i = 0; i < json_array_size(json); i++)
        if (!add_object(parser, into, json_array_get(json, i), place, error))
            return false;
    return true;
}

static bool add_object(ConditionParser *parser, Condition *into, const json_t *json, Place place,
                       GError **error)
{
    if (!enter(parser, json, place.depth, error))
        return false;
    if (!json_is_object(json)) {
        error_set(error, DAYBOOK_ERROR_QUERY, "a condition must map names to their tests");
        return error_hint(error, "write it like {\"dpd\": {\"gt\": 30}}");
    }
    const char *name = NULL;
    json_t *test = NULL;
    json_object_foreach((json_t *)json, name, test)
    {
        if (!add_entry(parser, into, name, test, place, error))
            return false;
    }
    return true;
}

Condition *condition_parse(ConditionParser *parser, const json_t *json, GError **error)
{
    g_autoptr(Condition) all = condition_new_group(CONDITION_ALL);
    return add_object(parser, all, json, (Place){0}, error) ? g_steal_pointer(&all) : NULL;
}
