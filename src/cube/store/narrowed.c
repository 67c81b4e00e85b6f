#include "cube/store/narrowed.h"

Narrowed *narrowed_new(const Cube *cube, Date date)
{
    Narrowed *narrowed = g_new(Narrowed, 1);
    layer_init(&narrowed->layer, cube, 0);
    narrowed->layer.cube.whole = cube;
    narrowed->segment = manifest_seek(cube->manifest, date);
    narrowed->parts = g_array_new(FALSE, FALSE, sizeof(Part));
    for (guint i = 0; i < cube->manifest->entries->len; i++)
        narrowed->layer.cube.segments[i] = i == narrowed->segment ? NULL : cube->segments[i];
    return narrowed;
}

void narrowed_free(Narrowed *narrowed)
{
    layer_clear(&narrowed->layer);
    g_array_unref(narrowed->parts);
    g_free(narrowed);
}

/* NULL if no row is under the masks. */
static Strip *presence_of(Layer *layer, size_t rows, const Mask *masks)
{
    Strip *present = NULL;
    for (size_t block = 0; block < blocks_of(rows); block++) {
        if (!mask_any(&masks[block]))
            continue;
        if (!present)
            present = layer_keep(layer, strip_in_memory(rows, (Extremes){0, 1, false}, 1, &(Charge){0}));
        memcpy(strip_room(present, block), &masks[block], sizeof(Mask));
    }
    return present;
}

void narrowed_add(Narrowed *narrowed, const Part *part, const Mask *masks)
{
    Layer *layer = &narrowed->layer;
    Part chosen = *part;
    if (masks)
        chosen.present = presence_of(layer, part->rows, masks);
    if (!part->rows || (masks && !chosen.present))
        return;
    DateRows all = {narrowed_date(narrowed), (uint32_t)part->rows};
    chosen.dates = layer_keep(layer, g_memdup2(&all, sizeof all));
    chosen.n_dates = 1;
    g_array_append_val(narrowed->parts, chosen);
}

const Cube *narrowed_cube(Narrowed *narrowed)
{
    Cube *cube = &narrowed->layer.cube;
    if (!cube->segments[narrowed->segment])
        cube->segments[narrowed->segment] =
            layer_segment(&narrowed->layer, (const Part *)narrowed->parts->data, narrowed->parts->len);
    return cube;
}
