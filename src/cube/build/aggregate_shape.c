#include "cube/build/aggregate_shape.h"

static void shape_clear(void *shape)
{
    g_ptr_array_unref(((AggregateShape *)shape)->fields);
}

GArray *shapes_new(void)
{
    GArray *shapes = g_array_new(FALSE, FALSE, sizeof(AggregateShape));
    g_array_set_clear_func(shapes, shape_clear);
    return shapes;
}

static int compare_shapes(const void *a, const void *b)
{
    size_t x = ((const AggregateShape *)a)->groups, y = ((const AggregateShape *)b)->groups;
    return (x > y) - (x < y);
}

void shapes_sort(GArray *shapes)
{
    g_array_sort(shapes, compare_shapes);
}

/* An aggregate holds one field of a column. Returns whether this is it. */
static bool add_field(GPtrArray *fields, const Field *field)
{
    for (guint i = 0; i < fields->len; i++)
        if (((const Field *)fields->pdata[i])->column == field->column)
            return fields->pdata[i] == field;
    g_ptr_array_add(fields, (void *)field);
    return true;
}

static bool is_dimension(const Cube *cube, const Field *field, size_t most)
{
    TypeKind type = field->type.kind;
    if (field->column == cube->model->date)
        return false;
    if (field->kind != FIELD_COLUMN)
        return field->kind == FIELD_BAND || field->kind == FIELD_MONTH;
    return (type == TYPE_TEXT || type == TYPE_INTEGER || type == TYPE_BOOLEAN) &&
           extremes_span(cube->extremes[field->column->index]) < 4 * most;
}

static GPtrArray *with_levels_above(const CubeModel *model, const Field *field)
{
    GPtrArray *fields = g_ptr_array_new();
    for (guint h = 0; !fields->len && h < model->hierarchies->len; h++) {
        GPtrArray *levels = ((const Hierarchy *)model->hierarchies->pdata[h])->levels;
        guint depth;
        for (guint i = 0; g_ptr_array_find(levels, field, &depth) && i < depth; i++) {
            const Field *level = levels->pdata[i];
            if (level->kind == FIELD_COLUMN && level->column != model->date && level->column != field->column)
                add_field(fields, level);
        }
    }
    add_field(fields, field);
    return fields;
}

void shapes_add_singles(GArray *shapes, const Cube *cube, size_t most)
{
    const GPtrArray *fields = cube->model->fields;
    for (guint i = 0; i < fields->len; i++)
        if (is_dimension(cube, fields->pdata[i], most))
            g_array_append_vals(
                shapes, &(AggregateShape){.fields = with_levels_above(cube->model, fields->pdata[i])}, 1);
}

static bool covers(const AggregateShape *wide, const AggregateShape *shape)
{
    for (guint i = 0; i < shape->fields->len; i++)
        if (!g_ptr_array_find(wide->fields, shape->fields->pdata[i], NULL))
            return false;
    return wide->by_date || !shape->by_date;
}

bool shapes_add_product(GArray *shapes, AggregateShape a, AggregateShape b)
{
    AggregateShape both = {g_ptr_array_copy(a.fields, NULL, NULL), a.groups * b.groups,
                           a.by_date || b.by_date};
    bool fits = !covers(&a, &b) && !covers(&b, &a);
    for (guint i = 0; i < b.fields->len; i++)
        fits &= add_field(both.fields, b.fields->pdata[i]);
    if (fits)
        g_array_append_val(shapes, both);
    else
        shape_clear(&both);
    return fits;
}

bool shapes_cover(const GArray *shapes, const AggregateShape *shape)
{
    for (guint i = 0; i < shapes->len; i++)
        if (covers(shapes_at(shapes, i), shape))
            return true;
    return false;
}
