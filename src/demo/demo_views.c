#include "demo/demo.h"

#include "embedded.h"
#include "views/saved_views.h"
#include "views/view_state.h"

bool demo_save_views(const Model *model, GError **error)
{
    g_autoptr(Catalog) catalog = catalog_open(model->home, error);
    g_autoptr(MartView) data = catalog ? mart_view_open(catalog, model, error) : NULL;
    bool was_saved;
    if (!data || !saved_views_ever(catalog, &was_saved, error))
        return false;
    g_autoptr(User) writer = user_new("(demo)", (const char *[]){ROLE_ADMIN, NULL}, NULL);
    json_auto_t *views = json_loads(demo_views_json, 0, NULL);
    for (size_t i = 0; !was_saved && i < json_array_size(views); i++) {
        const json_t *view = json_array_get(views, i);
        ViewChange change = {.name = json_object_get(view, "name"),
                             .state = json_object_get(view, "state"),
                             .featured = json_object_get(view, "featured"),
                             .everyone = json_true()};
        int64_t id;
        /* The user may have edited the model, so that a view no longer fits it. */
        if (view_state_check(model, data, writer, change.state, NULL) &&
            !saved_views_add(catalog, model, writer, &change, &id, error))
            return false;
    }
    return true;
}
