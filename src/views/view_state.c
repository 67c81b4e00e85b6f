#include "views/view_state.h"

static bool refuse_shape(const char *part, GError **error)
{
    error_set(error, DAYBOOK_ERROR_USAGE, "the view's \"%s\" is not as the web app writes it", part);
    return error_hint(error, "see ViewState in /api/v1/openapi.json");
}

static bool fits(const json_t *json, const char *part, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    bool is_fit = json_vunpack_ex((json_t *)json, NULL, 0, format, arguments) == 0;
    va_end(arguments);
    return is_fit || refuse_shape(part, error);
}

typedef bool (*Check)(Scope *scope, const json_t *json, GError **error);

static bool check_each(Scope *scope, const json_t *parent, const char *key, Check check, GError **error)
{
    const json_t *list = json_object_get(parent, key);
    if (!json_is_array(list))
        return refuse_shape(key, error);
    if (json_array_size(list) > VIEW_MAX_CONDITIONS)
        return error_set(error, DAYBOOK_ERROR_LIMIT, "a view's \"%s\" may have at most %d entries", key,
                         VIEW_MAX_CONDITIONS);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!check(scope, json_array_get(list, i), error))
            return false;
    return true;
}

static bool check_field(Scope *scope, const json_t *json, GError **error)
{
    const char *name;
    return fits(json, "field", error, "s", &name) && scope_field(scope, name, error);
}

static bool check_figure(Scope *scope, const json_t *json, GError **error)
{
    const char *measure;
    return fits(json, "measure", error, "{ss}", "measure", &measure) && scope_measure(scope, measure, error);
}

static bool check_keep(Scope *scope, const json_t *json, GError **error)
{
    return check_field(scope, json_object_get(json, "field"), error) &&
           check_figure(scope, json_object_get(json, "by"), error);
}

/* Only these kinds can be cut down to a reader's members, so no other may be saved. */
static bool is_filter(json_t *json)
{
    const char *text, *match;
    int flag;
    if (json_unpack(json, "{sssssssb!}", "field", &text, "match", &match, "text", &text, "exclude", &flag) ==
        0)
        return g_str_equal(match, "contains") || g_str_equal(match, "starts");
    return json_unpack(json, "{sss[]sb!}", "field", &text, "values", "exclude", &flag) == 0 ||
           json_unpack(json, "{sssssssb!}", "field", &text, "from", &text, "to", &text, "blanks", &flag) == 0;
}

static bool check_filter(Scope *scope, const json_t *json, GError **error)
{
    return (is_filter((json_t *)json) || refuse_shape("filters", error)) &&
           check_field(scope, json_object_get(json, "field"), error);
}

static bool check_axis(Scope *scope, const json_t *state, const char *name, GError **error)
{
    const json_t *axis = json_object_get(state, name);
    const json_t *order = json_object_get(json_object_get(axis, "sort"), "by");
    int depth;
    return fits(axis, name, error, "{sis[]s[]}", "depth", &depth, "open", "closed") &&
           check_each(scope, axis, "fields", check_field, error) &&
           check_each(scope, axis, "keep", check_keep, error) &&
           (!order || check_figure(scope, order, error));
}

static bool check_parts(Scope *scope, const json_t *state, GError **error)
{
    const json_t *define = json_object_get(state, "define");
    return (!define || scope_define(scope, define, error)) && check_axis(scope, state, "rows", error) &&
           check_axis(scope, state, "columns", error) &&
           check_each(scope, state, "values", check_figure, error) &&
           check_each(scope, state, "filters", check_filter, error);
}

bool view_state_check(const Model *model, const MartView *data, const User *user, const json_t *state,
                      GError **error)
{
    const char *name;
    const CubeModel *cube =
        fits(state, "cube", error, "{ss}", "cube", &name) ? query_cube(model, state, error) : NULL;
    g_autoptr(Rights) rights = cube ? rights_new(model, cube, user) : NULL;
    StoreKind store;
    if (!rights || !rights_check_grant(rights, error) || !store_of_request(state, &store, error))
        return false;
    Scope *scope = scope_new(cube, rights->shown, mart_view_coverage(data, cube, store)->known);
    bool is_sound = check_parts(scope, state, error);
    scope_free(scope);
    return is_sound;
}
