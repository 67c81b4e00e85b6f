/* The routes of saved views. A view's state leaves the server only through answer_view. */
#include "server/site.h"
#include "views/saved_views.h"
#include "views/view_state.h"

typedef struct {
    const Visit *visit;
    const User *user;
    Catalog *catalog;
    MartView *data;
} Library;

static void library_clear(Library *library)
{
    g_clear_pointer(&library->catalog, catalog_close);
    g_clear_pointer(&library->data, mart_view_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Library, library_clear)

static bool library_open(Library *library, const Visit *visit, GError **error)
{
    *library = (Library){visit, visit->visitor->user, .data = engine_view(visit->engine, error)};
    library->catalog = library->data ? catalog_open(visit->model->home, error) : NULL;
    return library->catalog != NULL;
}

static bool check_state(const Library *library, const json_t *state, GError **error)
{
    return view_state_check(library->visit->model, library->data, library->user, state, error);
}

/* The names in its layout, by which a list can say what it shows. */
static json_t *outline_of(const json_t *state)
{
    return json_pack("{sOsOsOsOsO*sO*}", "cube", json_object_get(state, "cube"), "rows",
                     json_object_get(json_object_get(state, "rows"), "fields"), "columns",
                     json_object_get(json_object_get(state, "columns"), "fields"), "values",
                     json_object_get(state, "values"), "define", json_object_get(state, "define"), "chart",
                     json_object_get(state, "chart"));
}

/* NULL if the user must not learn of the view. One that they cannot open but may delete has no outline. */
static json_t *describe(const Library *library, const SavedView *view)
{
    bool can_open = check_state(library, view->state, NULL);
    if (!can_open && !view->may_change)
        return NULL;
    json_t *json = json_copy(view->summary);
    json_object_update_new(json, json_pack("{sbso?}", "may_change", view->may_change, "outline",
                                           can_open ? outline_of(view->state) : NULL));
    return json;
}

static SavedView *find_view(const Library *library, GError **error)
{
    int64_t id = 0;
    g_ascii_string_to_signed(library->visit->argument, 10, 1, INT64_MAX, &id, NULL);
    g_autoptr(SavedView) view = saved_views_get(library->catalog, library->user, id, error);
    if (view)
        view_state_follow_renames(library->visit->model, view->state);
    bool is_there =
        view && (view->may_change || check_state(library, view->state, NULL) || saved_views_unknown(error));
    return is_there ? g_steal_pointer(&view) : NULL;
}

Reply answer_list_views(const Visit *visit)
{
    g_autoptr(GError) error = NULL;
    g_auto(Library) library = {0};
    g_autoptr(GPtrArray) views =
        library_open(&library, visit, &error) ? saved_views_for(library.catalog, library.user, &error) : NULL;
    if (!views)
        return reply_error(error);
    json_t *list = json_array();
    for (guint i = 0; i < views->len; i++) {
        view_state_follow_renames(visit->model, ((SavedView *)views->pdata[i])->state);
        json_t *view = describe(&library, views->pdata[i]);
        if (view)
            json_array_append_new(list, view);
    }
    return reply_document(MHD_HTTP_OK, json_pack("{so}", "views", list));
}

static json_t *state_for_user(const Library *library, const SavedView *view, GError **error)
{
    if (view->is_known)
        return check_state(library, view->state, error) ? json_incref(view->state) : NULL;
    if (!check_state(library, view->state, NULL)) {
        saved_views_unknown(error);
        return NULL;
    }
    const Visit *visit = library->visit;
    g_autoptr(Budget) budget = site_budget(visit->site, visit->model, visit->request->connection);
    Asker asker = {.user = library->user, .budget = budget, .queue = visit->site->queue};
    return view_state_for_reader(visit->engine, &asker, view->state, error);
}

Reply answer_view(const Visit *visit)
{
    g_autoptr(GError) error = NULL;
    g_auto(Library) library = {0};
    g_autoptr(SavedView) view = library_open(&library, visit, &error) ? find_view(&library, &error) : NULL;
    json_t *state = view ? state_for_user(&library, view, &error) : NULL;
    if (!state)
        return reply_error(error);
    json_t *json = describe(&library, view);
    json_object_set_new(json, "state", state);
    return reply_document(MHD_HTTP_OK, json);
}

static bool store(const Library *library, const ViewChange *change, int64_t *id, GError **error)
{
    const Model *model = library->visit->model;
    if (change->state && !check_state(library, change->state, error))
        return false;
    if (!library->visit->argument)
        return saved_views_add(library->catalog, model, library->user, change, id, error);
    g_autoptr(SavedView) view = find_view(library, error);
    *id = view ? view->id : 0;
    return view && saved_views_edit(library->catalog, model, library->user, *id, change, error);
}

Reply answer_save_view(const Visit *visit)
{
    g_autoptr(GError) error = NULL;
    ViewChange change = {0};
    json_auto_t *body = request_read_body(visit->request,
                                          "{\"name\": TEXT, \"state\": VIEW, \"roles\": [TEXT], "
                                          "\"everyone\", \"featured\", \"pinned\": BOOLEAN}",
                                          &error, "{s?os?os?os?os?os?o}", "name", &change.name, "state",
                                          &change.state, "roles", &change.roles, "everyone", &change.everyone,
                                          "featured", &change.featured, "pinned", &change.pinned);
    g_auto(Library) library = {0};
    int64_t id;
    if (!body || !library_open(&library, visit, &error) || !store(&library, &change, &id, &error))
        return reply_error(error);
    g_autoptr(SavedView) view = saved_views_get(library.catalog, library.user, id, &error);
    json_t *json = view ? describe(&library, view) : NULL;
    if (view && !json)
        saved_views_unknown(&error);
    return json ? reply_document(visit->argument ? MHD_HTTP_OK : MHD_HTTP_CREATED, json) : reply_error(error);
}

Reply answer_remove_view(const Visit *visit)
{
    g_autoptr(GError) error = NULL;
    g_auto(Library) library = {0};
    g_autoptr(SavedView) view = library_open(&library, visit, &error) ? find_view(&library, &error) : NULL;
    return view && saved_views_remove(library.catalog, library.user, view->id, &error) ? reply_done()
                                                                                       : reply_error(error);
}
