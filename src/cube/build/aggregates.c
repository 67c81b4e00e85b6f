#include "cube/build/aggregates.h"

#include "cube/build/aggregate_shape.h"
#include "cube/build/part_writer.h"
#include "cube/scan/scan.h"

enum {
    SINGLE_SHARE = 32,   /* an aggregate by one field has at most one row for this many of the segment */
    COMBINED_SHARE = 16, /* and the combinations together one for this many, */
    MAX_COMBINED = 24,   /* of which there are at most so many, since each costs a scan */
    CORE_GROUPS = 512,
};

typedef struct {
    const Cube *cube;
    PartWriter *writer;
    Tallies *additive, *all; /* without and with the distinct counts */
    GPtrArray *tops;         /* the first level of each hierarchy */
    GArray *dates;
    size_t rows;
} Builder;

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
static Datum *column_of(const AggregateShape *shape, const Tallies *tallies, const GArray *slices,
                        size_t index)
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

static void write_aggregate(Builder *builder, const AggregateShape *shape, const Tallies *tallies,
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
static bool build(Builder *builder, AggregateShape *shape, const Tallies *tallies, size_t most,
                  GError **error)
{
    g_autoptr(GArray) slices = g_array_new(FALSE, FALSE, sizeof(Slice));
    g_array_set_clear_func(slices, slice_clear);
    size_t each = shape->by_date ? 1 : builder->dates->len;
    for (size_t i = 0; i < builder->dates->len; i += each)
        g_array_append_vals(slices, &(Slice){&g_array_index(builder->dates, Date, i), each, true, {0}}, 1);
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

static bool build_single(Builder *builder, AggregateShape *shape, size_t most, GError **error)
{
    const Field *field = shape->fields->pdata[shape->fields->len - 1];
    /* A distinct count only serves a query by exactly these fields, and costs several scans. */
    const Tallies *tallies = g_ptr_array_find(builder->tops, field, NULL) ? builder->all : builder->additive;
    if (!build(builder, shape, tallies, most, error))
        return false;
    /* Where members have moved between parents, the field alone is much smaller. */
    if (shape->fields->len == 1 ||
        shape->groups / 2 <= extremes_span(builder->cube->extremes[field->column->index]))
        return true;
    g_ptr_array_remove_range(shape->fields, 0, shape->fields->len - 1);
    return build(builder, shape, tallies, most, error);
}

/* Leaves in `singles` those that were built and have more than one group. */
static bool build_singles(Builder *builder, GArray *singles, GError **error)
{
    size_t most = builder->rows / SINGLE_SHARE;
    shapes_add_singles(singles, builder->cube, most);
    for (guint i = singles->len; i-- > 0;) {
        if (!build_single(builder, shapes_at(singles, i), most, error))
            return false;
        if (shapes_at(singles, i)->groups > most || shapes_at(singles, i)->groups < 2)
            g_array_remove_index(singles, i);
    }
    if (builder->dates->len == 1)
        return true;
    g_array_append_vals(singles, &(AggregateShape){.fields = g_ptr_array_new(), .by_date = true}, 1);
    return build(builder, shapes_at(singles, singles->len - 1), builder->all, builder->rows, error);
}

/* Builds the smallest candidates that nothing in `built` covers, within a budget of groups, and moves them
 * there. */
static bool build_some(Builder *builder, GArray *candidates, GArray *built, size_t budget, GError **error)
{
    shapes_sort(candidates);
    size_t spent = 0;
    for (guint i = 0; i < built->len; i++)
        spent += shapes_at(built, i)->groups;
    for (guint i = 0; i < candidates->len && built->len < MAX_COMBINED; i++) {
        AggregateShape shape = *shapes_at(candidates, i);
        if (spent + shape.groups > budget || shapes_cover(built, &shape))
            continue;
        if (!build(builder, &shape, builder->additive, SIZE_MAX, error))
            return false;
        spent += shape.groups;
        g_ptr_array_ref(shape.fields);
        g_array_append_val(built, shape);
    }
    return true;
}

/* The core has as many of the smallest fields as make few groups together. Paired with each other field, it
 * serves any choice among them. Plain pairs then take what room is left. */
static bool build_combinations(Builder *builder, GArray *singles, GError **error)
{
    size_t budget = builder->rows / COMBINED_SHARE;
    g_autoptr(GArray) cores = shapes_new(); /* each one field wider than the last */
    g_autoptr(GArray) wide = shapes_new();
    g_autoptr(GArray) pairs = shapes_new();
    g_autoptr(GArray) built = shapes_new();
    shapes_sort(singles);
    AggregateShape core = *shapes_at(singles, 0);
    for (guint i = 1; i < singles->len; i++) {
        AggregateShape next = *shapes_at(singles, i);
        if (core.groups * next.groups > CORE_GROUPS)
            shapes_add_product(wide, core, next);
        else if (shapes_add_product(cores, core, next))
            core = *shapes_at(cores, cores->len - 1);
        for (guint other = 0; other < i; other++)
            shapes_add_product(pairs, *shapes_at(singles, other), next);
    }
    if (cores->len > 1)
        g_array_remove_range(cores, 0, cores->len - 1);
    return build_some(builder, cores, built, budget / 2, error) &&
           build_some(builder, wide, built, budget / 2, error) &&
           build_some(builder, pairs, built, budget, error);
}

static bool build_all(Builder *builder, GError **error)
{
    g_autoptr(GArray) singles = shapes_new();
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    return build(builder, &(AggregateShape){.fields = none}, builder->all, 1, error) &&
           build_singles(builder, singles, error) &&
           (!singles->len || build_combinations(builder, singles, error));
}

static char *write_file(const Cube *cube, Date first, GArray *dates, const GPtrArray *measures,
                        const char *folder, GError **error)
{
    const CubeModel *model = cube->model;
    g_autoptr(PartWriter) writer = part_writer_new(cube->workers, folder, first, "aggregates", error);
    if (!writer)
        return NULL;
    g_autoptr(Tallies) additive = tallies_new(cube, true);
    g_autoptr(Tallies) all = tallies_new(cube, true);
    g_autoptr(GPtrArray) tops = g_ptr_array_new();
    Builder builder = {cube, writer, additive, all, tops, dates, cube->rows};
    for (guint i = 0; i < model->hierarchies->len; i++)
        g_ptr_array_add(tops, ((const Hierarchy *)model->hierarchies->pdata[i])->levels->pdata[0]);
    for (guint i = 0; i < measures->len; i++)
        visit_measure(measures->pdata[i], add_tallies, &builder);
    return !dates->len || build_all(&builder, error) ? part_writer_finish(writer, error) : NULL;
}

char *aggregates_write(const Cube *cube, const char *folder, GError **error)
{
    const Part *part = cube->segments[0]->parts;
    g_autoptr(GArray) dates = g_array_new(FALSE, FALSE, sizeof(Date));
    for (size_t i = 0; i < part->n_dates; i++)
        g_array_append_val(dates, part->dates[i].date);
    return write_file(cube, manifest_entry(cube->manifest, 0)->first, dates, cube->model->measures, folder,
                      error);
}

char *aggregates_write_of_summary(const Cube *cube, const GPtrArray *figures, const char *folder,
                                  GError **error)
{
    Date first = manifest_summary(cube->manifest, 0)->first;
    g_autoptr(GArray) dates = g_array_new(FALSE, FALSE, sizeof(Date));
    g_array_append_vals(dates, &first, cube->rows ? 1 : 0);
    Cube own = *cube;
    own.gone = dates;
    return write_file(&own, first, dates, figures, folder, error);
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
    if (measure->per)
        describe_field(g_string_append(plan, " per"), measure->per);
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
