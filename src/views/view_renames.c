#include "model/former_names.h"
#include "model/names.h"
#include "views/view_state.h"

#include <string.h>

/* A field's name may go on with a part of a date, or with another date. */
static void follow_name(const CubeModel *cube, const json_t *own_bands, json_t *name)
{
    const char *text = json_string_value(name);
    g_autofree char *stem = text ? g_strndup(text, strcspn(text, ".@")) : NULL;
    if (!stem || name_find(cube->fields, stem) || json_object_get(own_bands, stem))
        return;
    for (size_t i = 0; i < cube->n_stored; i++) {
        const Column *column = cube->columns->pdata[i];
        if (!column->former || !column_was_named(column, stem))
            continue;
        g_autofree char *renamed = g_strconcat(column->name, text + strlen(stem), NULL);
        json_string_set(name, renamed);
        return;
    }
}

static void follow_within(const CubeModel *cube, const json_t *own_bands, json_t *json)
{
    follow_name(cube, own_bands, json_object_get(json, "field"));
    follow_name(cube, own_bands, json_object_get(json, "of"));
    const json_t *fields = json_object_get(json, "fields");
    for (size_t i = 0; i < json_array_size(fields); i++)
        follow_name(cube, own_bands, json_array_get(fields, i));
    for (size_t i = 0; i < json_array_size(json); i++)
        follow_within(cube, own_bands, json_array_get(json, i));
    for (void *entry = json_object_iter(json); entry; entry = json_object_iter_next(json, entry))
        follow_within(cube, own_bands, json_object_iter_value(entry));
}

void view_state_follow_renames(const Model *model, json_t *state)
{
    const char *name = json_string_value(json_object_get(state, "cube"));
    const CubeModel *cube = name ? name_find(model->cubes, name) : NULL;
    if (cube)
        follow_within(cube, json_object_get(json_object_get(state, "define"), "bands"), state);
}
