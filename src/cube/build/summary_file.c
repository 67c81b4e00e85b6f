/* A datum has 64 bits, and a sum may have more. Such a group takes several rows, called shares, which add up
 * to it. The least and greatest text are held as codes, which no later load changes. */
#include "cube/build/summary_file.h"

#include "base/sql.h"
#include "cube/build/aggregates.h"
#include "cube/build/cluster.h"
#include "cube/build/part_writer.h"
#include "cube/scan/tallies.h"
#include "model/per.h"

#define TABLE "temp.cube_summary"

typedef struct {
    const CubeModel *model;
    const char *folder;
    Duck *duck;
    const CubeSummary *summary;
    Manifest *manifest;
    GPtrArray *read; /* of Rows */
    GArray *strips;  /* of StripSource: the model's columns, and then the tallies */
} Build;

static const Column COUNT_COLUMN = {.name = "count", .type = {.kind = TYPE_INTEGER}};

static bool is_extreme(const Measure *figure)
{
    return figure->kind == MEASURE_MIN || figure->kind == MEASURE_MAX;
}

static bool is_sum(const Measure *figure)
{
    return figure->kind == MEASURE_SUM || figure->kind == MEASURE_AVERAGE;
}

static bool is_real(const Measure *figure)
{
    return figure->field->type.kind == TYPE_FLOAT;
}

/* The table has the select's rows, with exact sums as scaled integers, once for each share. */
static bool stage(const Build *build, GError **error)
{
    const GPtrArray *figures = build->summary->figures;
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GString) sums = g_string_new(NULL);
    g_autoptr(GString) shares = g_string_new("1");
    for (guint i = 0; i < build->model->columns->len; i++)
        g_string_append_printf(names, "c%u, ", i);
    g_string_append(names, "n");
    for (guint i = 0; i < figures->len; i++) {
        g_string_append_printf(names, ", r%u, v%u, f%u", i, i, i);
        if (is_sum(figures->pdata[i]) && is_real(figures->pdata[i])) {
            g_string_append_printf(shares, ", if(NOT isfinite(f%u), 2, 1)", i);
        } else if (is_sum(figures->pdata[i])) {
            g_string_append_printf(sums, ", coalesce(replace(f%u::VARCHAR, '.', '')::HUGEINT, 0) AS s%u", i,
                                   i);
            g_string_append_printf(shares, ", (abs(s%u) >> 62)::BIGINT + 1", i);
        }
    }
    g_autofree char *sql = g_strdup_printf(
        "CREATE OR REPLACE TEMP TABLE cube_summary AS "
        "SELECT *, unnest(range(shares)) AS share FROM (SELECT *, greatest(%s) AS shares FROM ("
        "SELECT *%s FROM (%s) AS given(%s) WHERE n > 0))",
        shares->str, sums->str, build->summary->select, names->str);
    return duck_run(build->duck, sql, error);
}

static Cube *open_so_far(const Build *build, const ManifestSummary *summary, GError **error)
{
    Manifest *manifest = manifest_without_entries(build->manifest);
    if (summary)
        manifest_put_summary(manifest, summary);
    return cube_open_manifest(build->model, build->folder, manifest, NULL, error);
}

static const Rows *read_columns(const Build *build, const GPtrArray *columns, const char *list,
                                GError **error)
{
    g_autoptr(Cube) texts = open_so_far(build, NULL, error);
    g_autofree char *select = g_strdup_printf("SELECT %s FROM " TABLE " ORDER BY rowid", list);
    Rows *rows =
        texts ? rows_read(texts, columns, build->duck, select, build->folder, build->manifest, error) : NULL;
    if (rows)
        g_ptr_array_add(build->read, rows);
    return rows;
}

static void add_tally(const Build *build, uint64_t id, const Datum *data)
{
    for (guint i = 0; i < build->strips->len; i++)
        if (g_array_index(build->strips, StripSource, i).id == id)
            return;
    if (id)
        g_array_append_vals(build->strips, &(StripSource){STRIP_TALLY, id, data}, 1);
}

static const Rows *read_groups(const Build *build, const Tallies *tallies, GError **error)
{
    const GPtrArray *own = build->model->columns;
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < own->len; i++) {
        g_ptr_array_add(columns, own->pdata[i]);
        g_string_append_printf(list, "c%u::", i);
        sql_type(list, ((const Column *)own->pdata[i])->type);
        g_string_append(list, ", ");
    }
    g_ptr_array_add(columns, (void *)&COUNT_COLUMN);
    g_string_append(list, "if(share = 0, n, 0)::BIGINT");
    const Rows *rows = read_columns(build, columns, list->str, error);
    for (guint i = 0; rows && i < own->len; i++)
        g_array_append_vals(build->strips, &(StripSource){(int32_t)i, 0, rows->columns[i]}, 1);
    if (rows)
        add_tally(build, tallies_at(tallies, 0)->id, rows->columns[own->len]);
    return rows;
}

/* Appends what a share holds of figure `i`, and returns how that is read. */
static Column append_share(GString *list, const Measure *figure, guint i)
{
    if (is_extreme(figure)) {
        Column column = figure->field->kind == FIELD_COLUMN ? *figure->field->column : COUNT_COLUMN;
        g_string_append_printf(list, "f%u::", i);
        sql_type(list, column.type);
        return column;
    }
    if (is_sum(figure) && is_real(figure)) {
        /* Two of the greatest float overflow again when they are added. */
        g_string_append_printf(list,
                               "CASE WHEN NOT isfinite(f%u) THEN %.17g WHEN share = 0 THEN f%u END::DOUBLE",
                               i, G_MAXDOUBLE, i);
        return *figure->field->column;
    }
    if (is_sum(figure))
        g_string_append_printf(list, "(s%u // shares + if(share = 0, s%u %% shares, 0))::BIGINT", i, i);
    else
        g_string_append(list, "0::BIGINT");
    return COUNT_COLUMN;
}

static bool read_figure(const Build *build, Tallies *tallies, guint i, GError **error)
{
    const Measure *figure = build->summary->figures->pdata[i];
    g_autoptr(GString) list = g_string_new(NULL);
    g_string_printf(list, "if(share = 0, r%u, 0)::BIGINT, if(share = 0, v%u, 0)::BIGINT, ", i, i);
    Column column = append_share(list, figure, i);
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    g_ptr_array_add(columns, (void *)&COUNT_COLUMN);
    g_ptr_array_add(columns, (void *)&COUNT_COLUMN);
    g_ptr_array_add(columns, &column);
    const Rows *rows = read_columns(build, columns, list->str, error);
    if (!rows)
        return false;
    Reading reading = tallies_add(tallies, figure);
    add_tally(build, reading.rows.id, rows->columns[0]);
    add_tally(build, reading.values.id, rows->columns[1]);
    add_tally(build, reading.figure.id, rows->columns[2]);
    for (size_t row = 0; figure->field && row < rows->count; row++)
        if (rows->columns[0][row] != rows->columns[1][row])
            g_array_index(build->strips, StripSource, figure->field->column->index).id = STRIP_HAD_BLANKS;
    return true;
}

/* A summary that lacks the `per` field has it blank, and no query may read its units. */
static bool read_unit(const Build *build, Tallies *tallies, guint i, const Field *per, GError **error)
{
    size_t index = per->column->index;
    g_autoptr(GString) list = g_string_new(NULL);
    g_string_printf(list,
                    "if(share = 0 AND c%zu IS NOT NULL, r%u, 0)::BIGINT, if(r%u > 0, c%zu, NULL)::", index, i,
                    i, index);
    sql_type(list, per->type);
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    g_ptr_array_add(columns, (void *)&COUNT_COLUMN);
    g_ptr_array_add(columns, (void *)per->column);
    const Rows *rows = read_columns(build, columns, list->str, error);
    if (!rows)
        return false;
    const Measure *figure = build->summary->figures->pdata[i];
    UnitTallies unit = tallies_add_unit(tallies, per, figure->where);
    add_tally(build, unit.values.id, rows->columns[0]);
    add_tally(build, unit.least.id, rows->columns[1]);
    add_tally(build, unit.greatest.id, rows->columns[1]);
    StripSource *strip = &g_array_index(build->strips, StripSource, index);
    if (extremes_of(strip->data, rows->count).has_blank)
        strip->id = STRIP_HAD_BLANKS;
    return true;
}

/* One figure may stand for several measures, each with another `per`. */
static bool read_units(const Build *build, Tallies *tallies, GError **error)
{
    g_autoptr(GPtrArray) pers = cube_model_pers(build->model);
    for (guint p = 0; p < pers->len; p++)
        for (guint i = 0; i < build->summary->figures->len; i++)
            if (!read_unit(build, tallies, i, pers->pdata[p], error))
                return false;
    return true;
}

/* Returns the file's name, for the caller to free. */
static char *write_groups(const Build *build, GError **error)
{
    g_autoptr(Cube) cube = open_so_far(build, NULL, error);
    g_autoptr(Tallies) tallies = cube ? tallies_new(cube, true) : NULL;
    const Rows *groups = cube && stage(build, error) ? read_groups(build, tallies, error) : NULL;
    if (!groups)
        return NULL;
    for (guint i = 0; i < build->summary->figures->len; i++)
        if (!read_figure(build, tallies, i, error))
            return NULL;
    g_autoptr(PartWriter) file =
        read_units(build, tallies, error) && duck_run(build->duck, "DROP TABLE " TABLE, error)
            ? part_writer_new(cube->workers, build->folder, build->summary->first, "summary", error)
            : NULL;
    if (!file)
        return NULL;
    g_autofree uint32_t *order = g_new(uint32_t, groups->count + 1);
    for (size_t i = 0; i < groups->count; i++)
        order[i] = (uint32_t)i;
    cluster_sort(build->model, groups, order, groups->count);
    part_writer_add(file, &(PartSource){.rows = groups->count, .sources = order, .strips = build->strips});
    return part_writer_finish(file, error);
}

bool summary_file_write(const CubeModel *model, const char *folder, Duck *duck, const CubeSummary *summary,
                        Manifest *manifest, GError **error)
{
    g_autoptr(GPtrArray) read = g_ptr_array_new_with_free_func((GDestroyNotify)rows_free);
    g_autoptr(GArray) strips = g_array_new(FALSE, FALSE, sizeof(StripSource));
    Build build = {model, folder, duck, summary, manifest, read, strips};
    g_autofree char *groups = write_groups(&build, error);
    ManifestSummary entry = {summary->first, summary->last, groups, NULL, (char *)summary->stamp};
    g_autoptr(Cube) cube = groups ? open_so_far(&build, &entry, error) : NULL;
    g_autofree char *aggregates = entry.aggregates =
        cube ? aggregates_write_of_summary(cube, summary->figures, folder, error) : NULL;
    if (aggregates)
        manifest_put_summary(manifest, &entry);
    return aggregates;
}
