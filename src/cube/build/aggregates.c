#include "cube/build/aggregates.h"

#include "cube/build/part_writer.h"
#include "cube/scan/scan.h"

enum {
    SINGLE_SHARE = 32,   /* an aggregate by one field has at most one row for this many of the segment */
    COMBINED_SHARE = 64, /* and so have the combinations together, */
    MAX_COMBINED = 32,   /* of which there are at most this many, since each costs a scan */
};

/* A field to aggregate by, with the levels above it in its hierarchy, which come nearly free. */
typedef struct {
    GPtrArray *fields;
    size_t groups; /* that it makes, or may make */
    bool by_date;
} Shape;

typedef struct {
    const Cube *cube;
    PartWriter *writer;
    Tallies *additive, *all; /* without and with the distinct counts */
    GPtrArray *tops;         /* the first level of each hierarchy */
    GArray *dates;
    size_t rows;
} Builder;

static void shape_clear(void *shape)
{
    g_ptr_array_unref(((Shape *)shape)->fields);
}

static GArray *shapes_new(void)
{
    GArray *shapes = g_array_new(FALSE, FALSE, sizeof(Shape));
    g_array_set_clear_func(shapes, shape_clear);
    return shapes;
}

static int compare_shapes(const void *a, const void *b)
{
    size_t x = ((const Shape *)a)->groups, y = ((const Shape *)b)->groups;
    return (x > y) - (x < y);
}

/* Calls `visit` with each measure that reads rows, a formula's own copies included. */
typedef void MeasureVisit(const Measure *measure, void *data);

static void visit_measure(const Measure *measure, MeasureVisit *visit, void *data);

static void visit_formula(const Formula *formula, MeasureVisit *visit, void *data)
{
    if (formula->kind == FORMULA_MEASURE) {
        visit_measure(formula->measure, visit, data);
    } else if (formula->kind != FORMULA_NUMBER) {
        visit_formula(formula->left, visit, data);
        visit_formula(formula->right, visit, data);
    }
}

static void visit_measure(const Measure *measure, MeasureVisit *visit, void *data)
{
    if (measure->kind == MEASURE_FORMULA)
        visit_formula(measure->formula, visit, data);
    else
        visit(measure, data);
}

static void add_tallies(const Measure *measure, void *data)
{
    Builder *builder = data;
    tallies_add(builder->all, measure);
    if (measure->kind != MEASURE_DISTINCT)
        tallies_add(builder->additive, measure);
}

/* The datum of its column by which an aggregate holds a field's datum. */
static Datum representative(const Field *field, Datum datum)
{
    if (datum == DATUM_BLANK)
        return datum;
    return field->kind == FIELD_BAND && datum == 0 ? datum_reaching(field, 1) - 1
                                                   : datum_reaching(field, datum);
}

/* Column `index` of an aggregate: the fields, then the tallies, then the date. Returns NULL if it cannot be
 * held. */
static Datum *column_of(const Shape *shape, const Tallies *tallies, const GArray *slices, size_t index)
{
    size_t width = shape->fields->len, row = 0;
    g_autofree Datum *data = g_new(Datum, shape->groups + 1);
    for (const Slice *slice = (const Slice *)slices->data; row < shape->groups; slice++) {
        for (size_t i = 0; i < slice->groups.count; i++, row++) {
            if (index < width)
                data[row] =
                    representative(shape->fields->pdata[index], slice->groups.keys[i * width + index]);
            else if (index == width + tallies->tallies->len)
                data[row] = *slice->dates;
            else if (!tally_datum(tallies_at(tallies, index - width),
                                  slice->groups.words + i * tallies->words, &data[row]))
                return NULL;
        }
    }
    return g_steal_pointer(&data);
}

static void write_aggregate(Builder *builder, const Shape *shape, const Tallies *tallies,
                            const GArray *slices)
{
    const CubeModel *model = builder->cube->model;
    size_t width = shape->fields->len, end = width + tallies->tallies->len;
    g_autoptr(GPtrArray) columns = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) strips = g_array_new(FALSE, FALSE, sizeof(StripSource));
    PartSource part = {.rows = shape->groups, .strips = strips};
    for (size_t i = 0; i < end + shape->by_date; i++) {
        Datum *data = column_of(shape, tallies, slices, i);
        if (!data)
            continue;
        g_ptr_array_add(columns, data);
        const Field *field = i < width  ? shape->fields->pdata[i]
                             : i == end ? model->fields->pdata[model->date->index]
                                        : NULL;
        StripSource strip =
            field ? (StripSource){(int32_t)field->column->index, field_id(field, field->kind), data}
                  : (StripSource){STRIP_TALLY, tallies_at(tallies, i - width)->id, data};
        g_array_append_val(strips, strip);
        part.dates = i == end ? data : NULL;
    }
    part_writer_add(builder->writer, &part);
}

static void slice_clear(void *slice)
{
    groups_clear(&((Slice *)slice)->groups);
}

/* Sets how many groups the shape makes, and writes it unless that is more than `most`. */
static bool build(Builder *builder, Shape *shape, const Tallies *tallies, size_t most, GError **error)
{
    g_autoptr(GArray) slices = g_array_new(FALSE, FALSE, sizeof(Slice));
    g_array_set_clear_func(slices, slice_clear);
    size_t each = shape->by_date ? 1 : builder->dates->len;
    for (size_t i = 0; i < builder->dates->len; i += each)
        g_array_append_vals(slices, &(Slice){&g_array_index(builder->dates, Date, i), each, {0}}, 1);
    g_autoptr(Scan) scan = scan_new(builder->cube, shape->fields, NULL, tallies, false, error);
    if (!scan || !scan_run(scan, (Slice *)slices->data, slices->len, error))
        return false;
    shape->groups = 0;
    for (guint i = 0; i < slices->len; i++)
        shape->groups += g_array_index(slices, Slice, i).groups.count;
    if (shape->groups <= most)
        write_aggregate(builder, shape, tallies, slices);
    return true;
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

static bool build_singles(Builder *builder, GArray *singles, GError **error)
{
    const CubeModel *model = builder->cube->model;
    size_t most = builder->rows / SINGLE_SHARE;
    for (guint i = 0; i < model->fields->len; i++) {
        const Field *field = model->fields->pdata[i];
        if (!is_dimension(builder->cube, field, most))
            continue;
        g_array_append_vals(singles, &(Shape){.fields = with_levels_above(model, field)}, 1);
        Shape *shape = &g_array_index(singles, Shape, singles->len - 1);
        /* A distinct count only serves a query by exactly these fields, and costs several scans. */
        const Tallies *tallies =
            g_ptr_array_find(builder->tops, field, NULL) ? builder->all : builder->additive;
        if (!build(builder, shape, tallies, most, error))
            return false;
        /* Where members have moved between parents, the field alone is much smaller. */
        if (shape->fields->len > 1 &&
            shape->groups / 2 > extremes_span(builder->cube->extremes[field->column->index])) {
            g_ptr_array_remove_range(shape->fields, 0, shape->fields->len - 1);
            if (!build(builder, shape, tallies, most, error))
                return false;
        }
        if (shape->groups > most || shape->groups < 2)
            g_array_remove_index(singles, singles->len - 1);
    }
    return true;
}

static void add_combination(GArray *shapes, const Shape *a, const Shape *b)
{
    Shape both = {g_ptr_array_copy(a->fields, NULL, NULL), a->groups * b->groups, a->by_date || b->by_date};
    bool fits = true;
    for (guint i = 0; i < b->fields->len; i++)
        fits &= add_field(both.fields, b->fields->pdata[i]);
    if (fits && (both.by_date || both.fields->len > MAX(a->fields->len, b->fields->len)))
        g_array_append_val(shapes, both);
    else
        shape_clear(&both);
}

static bool build_pairs(Builder *builder, const GArray *singles, GError **error)
{
    g_autoptr(GArray) pairs = shapes_new();
    for (guint a = 0; a < singles->len; a++)
        for (guint b = a + 1; b < singles->len; b++)
            add_combination(pairs, &g_array_index(singles, Shape, a), &g_array_index(singles, Shape, b));
    g_array_sort(pairs, compare_shapes);
    size_t left = builder->rows / COMBINED_SHARE;
    for (guint i = 0; i < MIN(pairs->len, MAX_COMBINED) && g_array_index(pairs, Shape, i).groups <= left;
         i++) {
        Shape *pair = &g_array_index(pairs, Shape, i);
        if (!build(builder, pair, builder->additive, left, error))
            return false;
        left -= MIN(left, pair->groups);
    }
    return true;
}

static bool build_all(Builder *builder, GError **error)
{
    g_autoptr(GArray) singles = shapes_new();
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    if (!build(builder, &(Shape){.fields = none}, builder->all, 1, error))
        return false;
    if (builder->dates->len > 1) {
        g_array_append_vals(singles, &(Shape){.fields = g_ptr_array_new(), .by_date = true}, 1);
        if (!build(builder, &g_array_index(singles, Shape, 0), builder->all, builder->rows, error))
            return false;
    }
    return build_singles(builder, singles, error) && build_pairs(builder, singles, error);
}

char *aggregates_write(const Cube *cube, const char *folder, GError **error)
{
    const CubeModel *model = cube->model;
    const Part *part = cube->segments[0]->parts;
    g_autoptr(PartWriter) writer =
        part_writer_new(cube->workers, folder, manifest_entry(cube->manifest, 0)->first, "aggregates", error);
    if (!writer)
        return NULL;
    g_autoptr(Tallies) additive = tallies_new(cube, true);
    g_autoptr(Tallies) all = tallies_new(cube, true);
    g_autoptr(GArray) dates = g_array_new(FALSE, FALSE, sizeof(Date));
    g_autoptr(GPtrArray) tops = g_ptr_array_new();
    Builder builder = {cube, writer, additive, all, tops, dates, cube->rows};
    for (size_t i = 0; i < part->n_dates; i++)
        g_array_append_val(dates, part->dates[i].date);
    for (guint i = 0; i < model->hierarchies->len; i++)
        g_ptr_array_add(tops, ((const Hierarchy *)model->hierarchies->pdata[i])->levels->pdata[0]);
    for (guint i = 0; i < model->measures->len; i++)
        visit_measure(model->measures->pdata[i], add_tallies, &builder);
    return !dates->len || build_all(&builder, error) ? part_writer_finish(writer, error) : NULL;
}

static void describe_field(GString *plan, const Field *field)
{
    g_string_append_printf(plan, " %" G_GUINT64_FORMAT, field_id(field, field->kind));
}

static void describe_measure(const Measure *measure, void *plan)
{
    g_string_append_printf(plan, "\nmeasure %d", (int)measure->kind);
    if (measure->field)
        describe_field(plan, measure->field);
    if (measure->where)
        condition_describe(plan, measure->where);
}

char *aggregates_plan(const CubeModel *model)
{
    g_autoptr(GString) plan = g_string_new(NULL);
    for (guint i = 0; i < model->fields->len; i++)
        describe_field(plan, model->fields->pdata[i]);
    for (guint h = 0; h < model->hierarchies->len; h++) {
        const GPtrArray *levels = ((const Hierarchy *)model->hierarchies->pdata[h])->levels;
        g_string_append(plan, "\nhierarchy");
        for (guint i = 0; i < levels->len; i++)
            describe_field(plan, levels->pdata[i]);
    }
    for (guint i = 0; i < model->measures->len; i++)
        visit_measure(model->measures->pdata[i], describe_measure, plan);
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x", text_hash(plan->str, plan->len));
}
