#include "cube/join/overlay.h"

#include "cube/store/layer.h"

typedef struct {
    const OtherDate *at;
    const Field *source; /* NULL in a state column */
    Column column;
    Field field;
} Extra;

struct Overlay {
    const Cube *under;
    Layer layer; /* once its columns are settled */
    const Condition *wanted, *visible;
    JoinFilters filters; /* of those, once a segment is reached */
    GPtrArray *extras;   /* of Extra, whose columns follow the model's */

    Charge charge;
    size_t bytes_read;
};

Overlay *overlay_new(const Cube *cube, const Condition *wanted, const Condition *visible)
{
    Overlay *overlay = g_new0(Overlay, 1);
    overlay->under = cube;
    overlay->wanted = wanted;
    overlay->visible = visible;
    overlay->charge.budget = cube->budget;
    overlay->extras = g_ptr_array_new_with_free_func(g_free);

    return overlay;
}

void overlay_free(Overlay *overlay)
{
    g_clear_pointer(&overlay->filters.wanted, filter_free);
    g_clear_pointer(&overlay->filters.visible, filter_free);
    g_ptr_array_unref(overlay->extras);
    layer_clear(&overlay->layer);
    charge_clear(&overlay->charge);
    g_free(overlay);
}

static const Field *extra_field(Overlay *overlay, const OtherDate *at, const Field *source)
{
    for (guint i = 0; i < overlay->extras->len; i++) {
        Extra *extra = overlay->extras->pdata[i];
        if (extra->at == at && extra->source == source)
            return &extra->field;
    }
    Extra *extra = g_new(Extra, 1);
    Type type = source ? source->type : (Type){.kind = TYPE_INTEGER};
    *extra = (Extra){at,
                     source,
                     {.type = type, .index = overlay->under->n_columns + overlay->extras->len},
                     {.name = "", .kind = FIELD_COLUMN, .type = type, .column = &extra->column}};
    g_ptr_array_add(overlay->extras, extra);
    return &extra->field;
}

const Field *overlay_state(Overlay *overlay, const OtherDate *at)
{
    return extra_field(overlay, at, NULL);
}

const Field *overlay_field(Overlay *overlay, const Field *at_other_date)
{
    overlay_state(overlay, at_other_date->at);
    return extra_field(overlay, at_other_date->at, at_other_date);
}

bool overlay_is_empty(const Overlay *overlay)
{
    return !overlay->extras->len;
}

size_t overlay_bytes_read(const Overlay *overlay)
{
    return overlay->bytes_read;
}

static void adopt(Overlay *overlay, Segment *wide, const Extra *extra, Strip **strips)
{
    for (size_t i = 0; i < wide->n_parts; i++)
        wide->parts[i].columns[extra->column.index] = layer_keep(&overlay->layer, strips[i]);
    g_free(strips);
}

/* Makes the columns of the other date whose state column is given. */
static bool join_date(Overlay *overlay, size_t index, Segment *wide, const Extra *state, GError **error)
{
    const Cube *under = overlay->under;
    Date then;
    bool loaded = other_date_from(state->at, manifest_entry(under->manifest, index)->first, &then);
    g_autoptr(Join) join = join_new(under, index, loaded ? &then : NULL, overlay->filters,
                                    &overlay->bytes_read, &overlay->charge, error);
    for (guint i = 0; join && i < overlay->extras->len; i++) {
        const Extra *extra = overlay->extras->pdata[i];
        if (extra->at != state->at || !extra->source)
            continue;
        Strip **strips = join_field(join, extra->source, error);
        if (!strips)
            return false;
        adopt(overlay, wide, extra, strips);
    }
    Strip **states = join ? join_states(join, error) : NULL;
    if (!states)
        return false;
    adopt(overlay, wide, state, states);
    return true;
}

static bool compile_filters(Overlay *overlay, GError **error)
{
    JoinFilters *filters = &overlay->filters;
    if (!filters->wanted)
        filters->wanted = filter_new(overlay->under, overlay->wanted, error);
    if (filters->wanted && !filters->visible)
        filters->visible = filter_new(overlay->under, overlay->visible, error);
    return filters->visible != NULL;
}

static bool reach(void *data, size_t index, GError **error)
{
    Overlay *overlay = data;
    if (overlay->layer.cube.segments[index])
        return true;
    if (!compile_filters(overlay, error) || !cube_reach(overlay->under, index, error))
        return false;
    const Segment *under = overlay->under->segments[index];
    Segment *wide = layer_segment(&overlay->layer, under->parts, under->n_parts);
    for (guint i = 0; i < overlay->extras->len; i++) {
        const Extra *extra = overlay->extras->pdata[i];
        if (!extra->source && !join_date(overlay, index, wide, extra, error))
            return false;
    }
    overlay->layer.cube.segments[index] = wide;
    return true;
}

const Cube *overlay_cube(Overlay *overlay)
{
    const Cube *under = overlay->under;
    layer_init(&overlay->layer, under, overlay->extras->len);
    Cube *cube = &overlay->layer.cube;
    cube->reach = reach;
    cube->overlay = overlay;
    for (guint i = 0; i < overlay->extras->len; i++) {
        const Field *source = ((const Extra *)overlay->extras->pdata[i])->source;
        cube->dictionaries[under->n_columns + i] =
            under->dictionaries[(source ? source->column : under->model->date)->index];
        cube->extremes[under->n_columns + i] =
            source ? join_extremes(under, source) : (Extremes){JOIN_THERE, JOIN_UNLOADED, false};
    }
    return cube;
}
