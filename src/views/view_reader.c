/* The reader's state is built up from keys that are known to name no member, and never by deleting from the
 * author's. So a key that the web app gains stays with the author until it is added here. */
#include "model/names.h"
#include "query/output.h"
#include "views/view_state.h"

#include <string.h>

typedef struct {
    Engine *engine;
    const Asker *asker;
    const json_t *state;
    const CubeModel *cube;
    Horizons horizons;
} Reader;

#define COPY_OF(object, ...) copy_of(object, (const char *const[]){__VA_ARGS__, NULL})

static json_t *copy_of(const json_t *object, const char *const *keys)
{
    json_t *copy = json_object();
    for (; *keys; keys++)
        if (json_object_get(object, *keys))
            json_object_set(copy, *keys, json_object_get(object, *keys));
    return copy;
}

/* The model's field whose members `name` has. NULL if every reader knows them all: for a band, which may be
 * the view's own, and for the loaded dates. */
static const Field *guarded_field(const Reader *reader, const char *name)
{
    g_autofree char *stem = g_strndup(name, strcspn(name, "@"));
    const Field *field = name_find(reader->cube->fields, stem);
    return field && field->type.kind != TYPE_BAND && field->column != reader->cube->date ? field : NULL;
}

typedef enum {
    MEMBERS_ALL,
    MEMBERS_FIRST,
    MEMBERS_LAST,
} Members;

/* Takes `where`. */
static json_t *members_in(const Reader *reader, const char *store, const Field *field, json_t *where,
                          Members which, GError **error)
{
    json_auto_t *query =
        json_pack("{sssss[s]sosss[s+]}", "cube", reader->cube->name, "store", store, "by", field->name,
                  "where", where, "dates", "all", "order", which == MEMBERS_LAST ? "-" : "", field->name);
    if (which != MEMBERS_ALL)
        json_object_set_new(query, "limit", json_integer(1));
    g_autoptr(Result) result = engine_query(reader->engine, query, reader->asker, error);
    if (!result)
        return NULL;
    const Table *table = result->tables->pdata[0];
    g_autoptr(GString) text = g_string_new("[");
    for (size_t i = 0; i < table->n_rows; i++) {
        g_string_append(text, i ? "," : "");
        output_json_value(text, &field->type, table_row(table, i));
    }
    return json_loads(g_string_append_c(text, ']')->str, 0, NULL);
}

/* Those of the field's members that pass the test, among the reader's rows on any date. */
static json_t *own_members(const Reader *reader, const Field *field, json_t *test, Members which,
                           GError **error)
{
    const char *store = reader->horizons.days == DATE_MIN ? "current" : "both";
    return members_in(reader, store, field, json_pack("{sO}", field->name, test), which, error);
}

/* The same, but the history store is slow, so it is not read if the recent days have `enough`. */
static json_t *enough_members(const Reader *reader, const Field *field, json_t *test, Members which,
                              size_t enough, GError **error)
{
    if (reader->horizons.days != DATE_MIN) {
        json_t *where = json_pack("{sOs{ss}}", field->name, test, reader->cube->date->name, "gte",
                                  date_text(reader->horizons.days).text);
        json_auto_t *recent = members_in(reader, "current", field, where, which, error);
        if (!recent || json_array_size(recent) >= enough)
            return json_incref(recent);
    }
    return own_members(reader, field, test, which, error);
}

/* The engine's own complaint might repeat a value. */
static json_t *hide_complaint(json_t *state, GError **error)
{
    if (!state && g_error_matches(*error, DAYBOOK_ERROR, DAYBOOK_ERROR_QUERY)) {
        g_clear_error(error);
        error_set(error, DAYBOOK_ERROR_QUERY, "a filter of this view does not fit its field");
        error_hint(error, "ask the view's owner to save it again");
    }
    return state;
}

/* A blank, and a reason for having no value at another date, are nobody's secret. */
static json_t *own_values(const Reader *reader, const char *name, json_t *values, GError **error)
{
    const Field *field = guarded_field(reader, name);
    if (!field)
        return json_incref(values);
    json_auto_t *named = json_array(), *unnamed = json_array();
    for (size_t i = 0; i < json_array_size(values); i++) {
        json_t *value = json_array_get(values, i);
        json_array_append(json_is_null(value) || json_object_get(value, "is") ? unnamed : named, value);
    }
    json_t *members = enough_members(reader, field, named, MEMBERS_ALL, json_array_size(named), error);
    json_array_extend(members, unnamed);
    return members;
}

static json_t *list_for_reader(const Reader *reader, const json_t *filter, const char *name, GError **error)
{
    json_t *values = own_values(reader, name, json_object_get(filter, "values"), error);
    if (!values)
        return NULL;
    json_t *list = COPY_OF(filter, "field", "exclude");
    json_object_set_new(list, "values", values);
    return list;
}

static json_t *range_test(const json_t *filter)
{
    json_t *from = json_object_get(filter, "from"), *to = json_object_get(filter, "to");
    return json_pack("{sO*sO*}", "gte", json_string_length(from) ? from : NULL, "lte",
                     json_string_length(to) ? to : NULL);
}

static void move_bound(json_t *range, const char *key, const json_t *members)
{
    const json_t *member = json_array_get(members, 0);
    g_autofree char *number = json_dumps(member, JSON_ENCODE_ANY);
    if (json_string_length(json_object_get(range, key)))
        json_object_set_new(range, key,
                            json_string(json_is_string(member) ? json_string_value(member) : number));
}

/* The ends of a range of names may be members too, so they move in to the reader's first and last. */
static json_t *range_for_reader(const Reader *reader, json_t *filter, const char *name, GError **error)
{
    const Field *field = guarded_field(reader, name);
    json_auto_t *test = range_test(filter);
    if (!field || !json_object_size(test) ||
        (field->type.kind != TYPE_TEXT && !g_hash_table_contains(reader->cube->identifying, field)))
        return json_incref(filter);
    json_auto_t *first = own_members(reader, field, test, MEMBERS_FIRST, error);
    json_auto_t *last = first ? own_members(reader, field, test, MEMBERS_LAST, error) : NULL;
    if (!last)
        return NULL;
    if (json_array_size(first) && json_array_size(last) &&
        g_strcmp0(json_string_value(json_array_get(last, 0)), "") != 0) {
        json_t *range = json_copy(filter);
        move_bound(range, "from", first);
        move_bound(range, "to", last);
        return range;
    }
    /* It holds no member, or only the empty text, which cannot be an end. */
    if (json_is_true(json_object_get(filter, "blanks")))
        json_array_append_new(last, json_null());
    return json_pack("{sssOsb}", "field", name, "values", last, "exclude", false);
}

/* The text may be a whole member, so it stays only if it is part of one of the reader's. */
static json_t *search_for_reader(const Reader *reader, json_t *filter, const char *name, GError **error)
{
    const Field *field = guarded_field(reader, name);
    if (!field)
        return json_incref(filter);
    json_auto_t *test = json_pack("{sO}", json_string_value(json_object_get(filter, "match")),
                                  json_object_get(filter, "text"));
    json_auto_t *first = enough_members(reader, field, test, MEMBERS_FIRST, 1, error);
    if (!first)
        return NULL;
    if (json_array_size(first))
        return json_incref(filter);
    return json_pack("{sss[]sO}", "field", name, "values", "exclude", json_object_get(filter, "exclude"));
}

static json_t *filter_for_reader(const Reader *reader, json_t *filter, GError **error)
{
    const char *name = json_string_value(json_object_get(filter, "field"));
    if (json_object_get(filter, "values"))
        return list_for_reader(reader, filter, name, error);
    if (json_object_get(filter, "match"))
        return search_for_reader(reader, filter, name, error);
    return range_for_reader(reader, filter, name, error);
}

static json_t *filters_for_reader(const Reader *reader, GError **error)
{
    const json_t *given = json_object_get(reader->state, "filters");
    json_auto_t *filters = json_array();
    for (size_t i = 0; i < json_array_size(given); i++) {
        if (json_array_append_new(filters, filter_for_reader(reader, json_array_get(given, i), error)) != 0)
            return NULL;
    }
    return json_incref(filters);
}

/* Whether the line by which `keep` ranks is a path of the reader's own members. */
static bool ranks_by_own_line(const Reader *reader, const json_t *keep, const json_t *fields, bool *is_own,
                              GError **error)
{
    const json_t *path = json_object_get(keep, "at");
    *is_own = json_is_array(path) && json_array_size(path) <= json_array_size(fields) &&
              !json_object_get(keep, "except");
    for (size_t i = 0; *is_own && i < json_array_size(path); i++) {
        json_auto_t *member = json_pack("[O]", json_array_get(path, i));
        json_auto_t *own = own_values(reader, json_string_value(json_array_get(fields, i)), member, error);
        if (!own)
            return false;
        *is_own = json_array_size(own) > 0;
    }
    return true;
}

static bool add_axis(const Reader *reader, json_t *state, const char *name, const char *other, GError **error)
{
    const json_t *given = json_object_get(reader->state, name);
    const json_t *other_fields = json_object_get(json_object_get(reader->state, other), "fields");
    json_t *axis = COPY_OF(given, "fields", "depth");
    json_object_set_new(state, name, axis);
    json_object_update_new(axis, json_pack("{s[]s[]s[]}", "open", "closed", "keep"));
    if (json_object_get(given, "sort"))
        json_object_set_new(axis, "sort", COPY_OF(json_object_get(given, "sort"), "by", "descending"));

    const json_t *keeps = json_object_get(given, "keep");
    for (size_t i = 0; i < json_array_size(keeps); i++) {
        const json_t *keep = json_array_get(keeps, i);
        bool is_own;
        if (!ranks_by_own_line(reader, keep, other_fields, &is_own, error))
            return false;
        json_array_append_new(json_object_get(axis, "keep"), COPY_OF(keep, "field", "by", "top", "bottom",
                                                                     "test", "others", is_own ? "at" : NULL));
    }
    return true;
}

static json_t *build_state(const Reader *reader, GError **error)
{
    json_auto_t *state =
        COPY_OF(reader->state, "cube", "store", "values", "dates", "compare", "define", "chart");
    bool is_built = add_axis(reader, state, "rows", "columns", error) &&
                    add_axis(reader, state, "columns", "rows", error) &&
                    json_object_set_new(state, "filters", filters_for_reader(reader, error)) == 0;
    return is_built ? json_incref(state) : NULL;
}

json_t *view_state_for_reader(Engine *engine, const Asker *reader, const json_t *state, GError **error)
{
    const CubeModel *cube = query_cube(engine_model(engine), state, error);
    g_autoptr(MartView) view = cube ? engine_view(engine, error) : NULL;
    if (!view)
        return NULL;
    Horizons horizons = mart_view_coverage(view, cube, STORE_CURRENT)->horizons;
    return hide_complaint(build_state(&(Reader){engine, reader, state, cube, horizons}, error), error);
}
