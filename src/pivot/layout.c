#include "pivot/layout.h"

#include "model/condition_parse.h"
#include "model/names.h"
#include "model/node.h"
#include "query/request_json.h"

#define MAX_KEEPS 64

static const char *const side_names[] = {"rows", "columns"};

static void keep_clear(void *data)
{
    Keep *keep = data;
    condition_free(keep->test);
    g_free(keep->subject);
}

static Layout *layout_new(const json_t *request)
{
    Layout *layout = g_new0(Layout, 1);
    layout->request = json_incref((json_t *)request);
    layout->figures = g_array_new(FALSE, FALSE, sizeof(Figure));
    layout->measures = g_ptr_array_new();
    for (Side side = 0; side < N_SIDES; side++) {
        layout->sides[side] = (Shelf){.fields = g_ptr_array_new(),
                                      .depth = 1,
                                      .open = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                      .closed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                      .keeps = g_array_new(FALSE, TRUE, sizeof(Keep)),
                                      .spelling = request_get(request, side_names[side])};
        g_array_set_clear_func(layout->sides[side].keeps, keep_clear);
    }
    return layout;
}

void layout_free(Layout *layout)
{
    for (Side side = 0; side < N_SIDES; side++) {
        g_ptr_array_unref(layout->sides[side].fields);
        g_hash_table_unref(layout->sides[side].open);
        g_hash_table_unref(layout->sides[side].closed);
        g_array_unref(layout->sides[side].keeps);
    }
    g_clear_pointer(&layout->dates, g_array_unref);
    g_array_unref(layout->figures);
    g_ptr_array_unref(layout->measures);
    g_clear_pointer(&layout->plan, plan_free);
    json_decref(layout->request);
    g_free(layout);
}

/* A query that only checks the request's cube, conditions and definitions, and gives their names a scope. */
static Plan *plan_names(Engine *engine, const json_t *request, const Asker *asker, GError **error)
{
    json_auto_t *query =
        json_pack("{sO*sO*sO*sO*sO*}", "cube", request_get(request, "cube"), "where",
                  request_get(request, "where"), "define", request_get(request, "define"), "store",
                  request_get(request, "store"), "skip", request_get(request, "skip"));
    const CubeModel *cube = query_cube(engine_model(engine), query, error);
    if (!cube)
        return NULL;
    json_object_set_new(query, "by", json_pack("[s]", cube->date->name));
    Asker naming = *asker;
    naming.ignores_grain = true;
    return engine_plan(engine, query, &naming, error);
}

/* That query has a cell for each. */
static GArray *allowed_dates(const Query *query)
{
    const GArray *cells = ((const Grouping *)query->groupings->pdata[0])->cells;
    GArray *dates = g_array_new(FALSE, FALSE, sizeof(Date));
    for (guint i = 0; i < cells->len; i++)
        g_array_append_vals(dates, g_array_index(cells, DateCell, i).dates->data, 1);
    return dates;
}

static void add_measure(Layout *layout, const Measure *measure)
{
    if (measure && !g_ptr_array_find(layout->measures, measure, NULL))
        g_ptr_array_add(layout->measures, (void *)measure);
}

static bool read_figures(Layout *layout, GError **error)
{
    const json_t *values = NULL;
    if (!request_list(layout->request, "values", LAYOUT_MAX_FIGURES, &values, error))
        return false;
    for (size_t i = 0; i < json_array_size(values); i++) {
        Figure figure;
        if (!figure_read(&figure, layout->plan->query->scope, json_array_get(values, i), error))
            return false;
        g_array_append_val(layout->figures, figure);
        add_measure(layout, figure.measure);
        add_measure(layout, figure.then);
    }
    return true;
}

static bool read_fields(Layout *layout, Shelf *shelf, GError **error)
{
    const json_t *names = NULL;
    if (shelf->spelling &&
        !request_check_keys(shelf->spelling, "a side",
                            WORDS("fields", "depth", "open", "closed", "sort", "keep", "only"), error))
        return false;
    if (!request_list(shelf->spelling, "fields", PATH_MAX_DEPTH, &names, error))
        return false;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!name)
            return error_set(error, DAYBOOK_ERROR_QUERY, "\"fields\" takes a list of names");
        const Field *field = scope_field(layout->plan->query->scope, name, error);
        if (!field)
            return false;
        for (Side side = 0; side < N_SIDES; side++)
            if (g_ptr_array_find(layout->sides[side].fields, field, NULL))
                return error_set(error, DAYBOOK_ERROR_QUERY, "the pivot has the field %s twice",
                                 quoted(name).text);
        g_ptr_array_add(shelf->fields, (void *)field);
    }
    return true;
}

static bool read_paths(Shelf *shelf, const char *key, GHashTable *set, GError **error)
{
    const json_t *paths = NULL;
    if (!request_list(shelf->spelling, key, LAYOUT_MAX_PATHS, &paths, error))
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(paths); i++) {
        Value path[PATH_MAX_DEPTH];
        size_t depth = json_array_size(json_array_get(paths, i));
        if (!path_read(shelf->fields, json_array_get(paths, i), path, error))
            return false;
        path_key(text, shelf->fields, path, depth);
        g_hash_table_add(set, g_strdup(text->str));
        if (set == shelf->open)
            shelf->deepest = MAX(shelf->deepest, depth + 1);
    }
    return true;
}

static bool read_openings(Shelf *shelf, GError **error)
{
    if (!request_count(shelf->spelling, "depth", PATH_MAX_DEPTH, &shelf->depth, error) ||
        !read_paths(shelf, "open", shelf->open, error) || !read_paths(shelf, "closed", shelf->closed, error))
        return false;
    shelf->depth = MAX(shelf->depth, 1);
    shelf->deepest = MIN(MAX(shelf->deepest, shelf->depth), shelf->fields->len);
    return true;
}

static bool read_line(const GPtrArray *fields, const json_t *json, Criterion *criterion, GError **error)
{
    const json_t *at = request_get(json, "at");
    criterion->at_depth = json_array_size(at);
    if ((at && !path_read(fields, at, criterion->at, error)) ||
        !request_list(json, "except", LAYOUT_MAX_KEPT, &criterion->except, error))
        return false;
    return !criterion->except || criterion->at_depth < fields->len ||
           error_set(error, DAYBOOK_ERROR_QUERY, "\"except\" needs a field below \"at\"");
}

static bool read_criterion(const Layout *layout, Side side, const json_t *json, Criterion *criterion,
                           GError **error)
{
    return figure_read(&criterion->figure, layout->plan->query->scope, request_get(json, "by"), error) &&
           read_line(layout->sides[!side].fields, json, criterion, error);
}

static bool read_only(Shelf *shelf, GError **error)
{
    const json_t *only = request_get(shelf->spelling, "only");
    shelf->has_only = only != NULL;
    return !only || (request_check_keys(only, "\"only\"", WORDS("at", "except"), error) &&
                     read_line(shelf->fields, only, &shelf->only, error));
}

static bool read_sort(Layout *layout, Side side, GError **error)
{
    Shelf *shelf = &layout->sides[side];
    const json_t *sort = request_get(shelf->spelling, "sort");
    shelf->is_sorted = sort != NULL;
    return !sort || (request_check_keys(sort, "\"sort\"", WORDS("by", "at", "except", "descending"), error) &&
                     request_flag(sort, "descending", &shelf->descending, error) &&
                     (!request_get(sort, "by") || read_criterion(layout, side, sort, &shelf->sort, error)));
}

/* The figure stands in for a measure, so that the test is read as one of `having` is. */
static bool read_test(Keep *keep, const json_t *test, GError **error)
{
    keep->subject = g_new(Measure, 1);
    *keep->subject = (Measure){.name = keep->by.figure.measure->name, .type = keep->by.figure.type};
    g_autoptr(GPtrArray) measures = g_ptr_array_new();
    g_ptr_array_add(measures, keep->subject);
    json_auto_t *condition = json_pack("{sO}", keep->subject->name, test);
    keep->test = condition_parse(
        &(ConditionParser){.cube = &(CubeModel){.measures = measures}, .use = CONDITION_FOR_HAVING},
        condition, error);
    return keep->test != NULL;
}

static bool read_keep(Layout *layout, Side side, const json_t *json, Keep *keep, GError **error)
{
    const GPtrArray *fields = layout->sides[side].fields;
    const char *name = "";
    keep->has_others = true;
    if (!request_check_keys(json, "\"keep\"",
                            WORDS("field", "by", "at", "except", "top", "bottom", "test", "others"), error) ||
        !request_text(json, "field", &name, error) || !request_flag(json, "others", &keep->has_others, error))
        return false;
    guint level;
    if (!g_ptr_array_find((GPtrArray *)fields, name_find(fields, name), &level))
        return error_set(error, DAYBOOK_ERROR_QUERY, "\"keep\" names %s, which is not a field of the %s",
                         quoted(name).text, side_names[side]);
    keep->level = level;
    keep->descending = request_get(json, "top") != NULL;
    const json_t *test = json_object_get(json, "test");
    if (keep->descending + (request_get(json, "bottom") != NULL) + (test != NULL) != 1)
        return error_set(error, DAYBOOK_ERROR_QUERY,
                         "\"keep\" takes one of \"top\", \"bottom\" and \"test\"");
    if (!read_criterion(layout, side, json, &keep->by, error))
        return false;
    return test ? read_test(keep, test, error)
                : request_count(json, keep->descending ? "top" : "bottom", LAYOUT_MAX_KEPT, &keep->count,
                                error);
}

static bool read_keeps(Layout *layout, Side side, GError **error)
{
    Shelf *shelf = &layout->sides[side];
    const json_t *keeps = NULL;
    if (!request_list(shelf->spelling, "keep", MAX_KEEPS, &keeps, error))
        return false;
    g_array_set_size(shelf->keeps, (guint)json_array_size(keeps));
    for (guint i = 0; i < shelf->keeps->len; i++)
        if (!read_keep(layout, side, json_array_get(keeps, i), &g_array_index(shelf->keeps, Keep, i), error))
            return false;
    return true;
}

Layout *layout_read(Engine *engine, const json_t *request, const Asker *asker, GError **error)
{
    if (!request_check_keys(
            request, "a pivot",
            WORDS("cube", "where", "define", "store", "skip", "rows", "columns", "values", "window"), error))
        return NULL;
    g_autoptr(Layout) layout = layout_new(request);
    layout->plan = plan_names(engine, request, asker, error);
    if (!layout->plan)
        return NULL;
    layout->cube = layout->plan->query->cube;
    layout->coverage = layout->plan->coverage;
    layout->dates = allowed_dates(layout->plan->query);
    bool valid = read_figures(layout, error);
    for (Side side = 0; valid && side < N_SIDES; side++)
        valid = read_fields(layout, &layout->sides[side], error);
    for (Side side = 0; valid && side < N_SIDES; side++)
        valid = read_openings(&layout->sides[side], error) && read_sort(layout, side, error) &&
                read_keeps(layout, side, error) && read_only(&layout->sides[side], error);
    return valid ? g_steal_pointer(&layout) : NULL;
}
