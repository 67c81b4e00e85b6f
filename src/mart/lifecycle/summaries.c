#include "mart/lifecycle/summaries.h"

#include "base/file.h"
#include "base/period.h"
#include "mart/checksums.h"
#include "mart/collector.h"
#include "mart/lifecycle/summary_fields.h"
#include "mart/lifecycle/summary_sql.h"
#include "model/per.h"
#include "query/summary_plan.h"

#include <stdio.h>
#include <sys/stat.h>

static void shape_clear(SummaryShape *shape)
{
    g_clear_pointer(&shape->fields, g_ptr_array_unref);
    g_clear_pointer(&shape->figures, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SummaryShape, shape_clear)

static bool is_year(const StoredSummary *stored)
{
    return stored->summary.last - stored->summary.first > 31;
}

static bool is_frozen(const Keeper *keeper, const StoredSummary *stored)
{
    return stored->summary.first < keeper->reached.purged;
}

static StoredSummary *summary_holding(const Keeper *keeper, Date date)
{
    for (guint i = 0; i < keeper->summaries->len; i++) {
        StoredSummary *stored = keeper->summaries->pdata[i];
        if (date >= stored->summary.first && date <= stored->summary.last)
            return stored;
    }
    return NULL;
}

static char *path_of(const Keeper *keeper, const char *file)
{
    g_autofree char *folder = home_folder(keeper->model->home, AREA_SUMMARIES, keeper->cube->name);
    return g_build_filename(folder, file, NULL);
}

static bool has_file(const Keeper *keeper, const StoredSummary *stored)
{
    g_autofree char *path = stored->file ? path_of(keeper, stored->file) : NULL;
    return !path || g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool vouch_for(const Keeper *keeper, const StoredSummary *stored, GError **error)
{
    return checksum_vouch(keeper->catalog, AREA_SUMMARIES, keeper->cube->name, stored->file, error);
}

/* Leaves of the shape what the summary has. */
static void narrow(SummaryShape *shape, const Summary *summary)
{
    for (guint i = shape->fields->len; i-- > 0;)
        if (!summary_has_field(summary, shape->cube, shape->fields->pdata[i]))
            g_ptr_array_remove_index(shape->fields, i);
    for (guint i = shape->figures->len; i-- > 0;)
        if (!summary_has_figure(summary, shape->cube, shape->figures->pdata[i]))
            g_ptr_array_remove_index(shape->figures, i);
}

static SummaryShape shape_of(const CubeModel *cube, const GPtrArray *fields, FieldKind period)
{
    SummaryShape shape = {cube, g_ptr_array_new(), summary_figures(cube)};
    g_ptr_array_extend(shape.fields, (GPtrArray *)fields, NULL, NULL);
    for (guint i = 0; i < cube->fields->len; i++) {
        Field *field = cube->fields->pdata[i];
        if (field->column == cube->date && field->kind == period)
            g_ptr_array_add(shape.fields, field);
    }
    return shape;
}

/* One with no file is what a dry run has made. */
static bool is_fresh(const Keeper *keeper, const StoredSummary *stored, const SummaryShape *shape)
{
    bool is = !stored->is_stale && has_file(keeper, stored);
    for (guint i = 0; is && stored->file && i < shape->fields->len; i++)
        is = summary_has_field(&stored->summary, shape->cube, shape->fields->pdata[i]);
    for (guint i = 0; is && stored->file && i < shape->figures->len; i++)
        is = summary_has_figure(&stored->summary, shape->cube, shape->figures->pdata[i]);
    return is || is_frozen(keeper, stored);
}

/* Sets `is_added` unless the cube had it, with all that today's model can read of it. */
static bool add_to_cube(Keeper *keeper, const StoredSummary *stored, bool *is_added, GError **error)
{
    const CubeModel *cube = keeper->cube;
    g_auto(SummaryShape) shape = shape_of(cube, cube->fields, FIELD_YEAR);
    narrow(&shape, &stored->summary);
    g_autofree char *path = path_of(keeper, stored->file);
    g_autoptr(GString) select = g_string_new(NULL);
    summary_sql_of_file(select, &shape, path);
    g_autoptr(GString) plain = g_string_new(NULL);
    summary_sql_of_file(plain, &shape, stored->file);
    g_autoptr(GPtrArray) pers = cube_model_pers(keeper->cube);
    for (guint i = 0; i < pers->len; i++)
        g_string_append_printf(plain, " per %zu", ((const Field *)pers->pdata[i])->column->index);
    g_autofree char *stamp = g_compute_checksum_for_string(G_CHECKSUM_MD5, plain->str, -1);
    if (g_strcmp0(stamp, cube_writer_summary_stamp(keeper->writer, stored->summary.first)) == 0)
        return true;
    *is_added = true;
    CubeSummary summary = {stored->summary.first, stored->summary.last, stamp, shape.figures, select->str};
    return vouch_for(keeper, stored, error) && keeper_duck(keeper, error) &&
           cube_writer_add_summary(keeper->writer, keeper->loader->duck, &summary, error);
}

static bool is_unwanted(const Keeper *keeper, const StoredSummary *stored)
{
    const Summary *summary = &stored->summary;
    if (summary->last < keeper->wanted.years)
        return true;
    g_autoptr(GPtrArray) parts = parts_between(keeper->parts, summary->first, summary->last);
    return !is_frozen(keeper, stored) && (parts->len == 0 || summary->first >= keeper->wanted.days ||
                                          (is_year(stored) && summary->first >= keeper->wanted.months));
}

static bool record_dropped(Keeper *keeper, const Step *step, GError **error)
{
    const GArray *firsts = step->data;
    for (guint i = 0; i < firsts->len; i++)
        if (!stored_summaries_delete(keeper->catalog, keeper->cube->name, g_array_index(firsts, Date, i),
                                     g_array_index(firsts, Date, i), error))
            return false;
    return true;
}

bool summaries_settle(Keeper *keeper, GError **error)
{
    g_autoptr(GArray) dropped = g_array_new(false, false, sizeof(Date));
    bool is_added = false;
    for (guint i = keeper->summaries->len; i-- > 0;) {
        const StoredSummary *stored = keeper->summaries->pdata[i];
        if (is_unwanted(keeper, stored)) {
            g_array_append_val(dropped, stored->summary.first);
            cube_writer_remove_summaries(keeper->writer, stored->summary.first, stored->summary.last);
            g_ptr_array_remove_index(keeper->summaries, i);
        } else if (!keeper->options->is_dry_run && !stored->is_stale && has_file(keeper, stored) &&
                   !add_to_cube(keeper, stored, &is_added, error)) {
            return false;
        }
    }
    return (!is_added && dropped->len == 0) ||
           keeper_publish(keeper, &(Step){.record = record_dropped, .data = dropped}, error);
}

typedef struct {
    StoredSummary *made;
    SummaryShape *shape;
} Making;

static bool write_groups(Keeper *keeper, const SummaryShape *shape, const char *select, const char *path,
                         GError **error)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    summary_sql_write(sql, shape, select, path);
    return duck_run(keeper->loader->duck, sql->str, error);
}

static bool group_month(Keeper *keeper, const SummaryShape *shape, const GPtrArray *parts, const char *path,
                        GError **error)
{
    g_autoptr(GString) select = g_string_new(NULL);
    summary_sql_of_parts(select, shape, parts);
    return keeper_fetch(keeper, parts, error) && write_groups(keeper, shape, select->str, path, error);
}

/* The summary of one month of a year that can go into the year's, or NULL. */
static const StoredSummary *usable_month(const Keeper *keeper, const SummaryShape *shape, Date month)
{
    const StoredSummary *stored = summary_holding(keeper, month);
    return stored && !is_year(stored) && is_fresh(keeper, stored, shape) ? stored : NULL;
}

/* Months are fetched one at a time, and collected again. */
static bool group_year(Keeper *keeper, const Making *making, const char *path, GError **error)
{
    const Summary *year = &making->made->summary;
    g_autoptr(GString) select = g_string_new(NULL);
    for (Date month = year->first; month < year->last; month = date_end_of_month(month) + 1) {
        const StoredSummary *stored = usable_month(keeper, making->shape, month);
        g_autoptr(GPtrArray) parts = parts_between(keeper->parts, month, date_end_of_month(month));
        if (!stored && parts->len == 0)
            continue;
        g_autofree char *own = stored ? path_of(keeper, stored->file) : loader_new_path(keeper->loader);
        if (stored ? !vouch_for(keeper, stored, error)
                   : !(group_month(keeper, making->shape, parts, own, error) &&
                       collect_replaced(keeper->catalog, keeper->cube->name, error)))
            return false;
        summary_sql_of_file(g_string_append(select, select->len ? " UNION ALL " : ""), making->shape, own);
    }
    return write_groups(keeper, making->shape, select->str, path, error);
}

static void hold_id(StoredSummary *made, LastingId id)
{
    g_hash_table_add(made->summary.holds, g_strdup(id.text));
}

static bool describe_file(Keeper *keeper, const Making *making, const char *path, GError **error)
{
    const SummaryShape *shape = making->shape;
    g_autoptr(GString) sql = g_string_new(NULL);
    summary_sql_describe(sql, shape, path);
    g_autofree char *answer = loader_ask(keeper->loader, sql->str, error);
    if (!answer)
        return false;
    char *flags;
    making->made->rows = g_ascii_strtoll(answer, &flags, 10);
    for (guint i = 0; i < shape->fields->len; i++)
        hold_id(making->made, lasting_id_of_field(shape->cube, shape->fields->pdata[i]));
    for (guint i = 0; i < shape->figures->len; i++) {
        hold_id(making->made, lasting_id_of_figure(shape->cube, shape->figures->pdata[i]));
        if (flags[i + 1] == '1')
            hold_id(making->made, lasting_id_of_fullness(shape->cube, shape->figures->pdata[i]));
    }
    return true;
}

static bool move_into_place(Keeper *keeper, StoredSummary *made, const char *staged, GError **error)
{
    g_autofree char *unique = g_uuid_string_random();
    made->file = g_strdup_printf("%.*s-%s.parquet", is_year(made) ? 4 : 7,
                                 date_text(made->summary.first).text, unique);
    g_autofree char *path = path_of(keeper, made->file);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *area = g_path_get_dirname(folder);
    struct stat status;
    if (!checksum_store(keeper->catalog, AREA_SUMMARIES, keeper->cube->name, made->file, staged, error))
        return false;
    if (stat(path, &status) != 0)
        return error_from_errno(error, "create", path);
    made->bytes = status.st_size;
    return keeper->summaries->len || (file_sync(area, error) && file_sync(keeper->model->home, error));
}

static bool make_summary(Keeper *keeper, Step *step, GError **error)
{
    const Making *making = step->data;
    if (!keeper_duck(keeper, error))
        return false;
    g_autofree char *staged = loader_new_path(keeper->loader);
    g_autoptr(GPtrArray) parts = parts_between(keeper->parts, step->first, step->last);
    if (!(is_year(making->made) ? group_year(keeper, making, staged, error)
                                : group_month(keeper, making->shape, parts, staged, error)) ||
        !describe_file(keeper, making, staged, error) ||
        !move_into_place(keeper, making->made, staged, error))
        return false;
    step->rows = making->made->rows;
    step->bytes = making->made->bytes;
    return add_to_cube(keeper, making->made, &(bool){false}, error);
}

static bool record_summary(Keeper *keeper, const Step *step, GError **error)
{
    return stored_summary_save(keeper->catalog, keeper->cube->name, ((const Making *)step->data)->made,
                               error);
}

/* A purged month counts only through its summary, and the year then holds no more than that does. Returns
 * false if such a month has dates and no summary. */
static bool gather_dates(const Keeper *keeper, StoredSummary *made, SummaryShape *shape)
{
    Summary *summary = &made->summary;
    for (Date month = summary->first; month < summary->last; month = date_end_of_month(month) + 1) {
        const StoredSummary *stored = summary_holding(keeper, month);
        g_autoptr(GPtrArray) parts = parts_between(keeper->parts, month, date_end_of_month(month));
        g_autoptr(GArray) live = parts_dates(parts);
        bool is_purged = month < keeper->reached.purged;
        if (is_purged && !stored && live->len)
            return false;
        if (is_purged && stored)
            narrow(shape, &stored->summary);
        const GArray *dates = is_purged && stored ? stored->summary.dates : live;
        g_array_append_vals(summary->dates, dates->data, dates->len);
    }
    return summary->dates->len > 0;
}

static char *describe_shape(const SummaryShape *shape)
{
    GString *text = g_string_new("by ");
    for (guint i = shape->fields->len; i-- > 0;)
        g_string_append_printf(text, "%s%s", ((const Field *)shape->fields->pdata[i])->name, i ? ", " : "");
    return g_string_free(text, false);
}

static void put_in_list(Keeper *keeper, StoredSummary *made)
{
    guint place = 0;
    for (guint i = keeper->summaries->len; i-- > 0;) {
        Date first = ((const StoredSummary *)keeper->summaries->pdata[i])->summary.first;
        if (first >= made->summary.first && first <= made->summary.last)
            g_ptr_array_remove_index(keeper->summaries, i);
        place += first < made->summary.first;
    }
    g_ptr_array_insert(keeper->summaries, (int)place, made);
}

static bool summarise(Keeper *keeper, Date first, Date last, FieldKind period, GError **error)
{
    const CubeModel *cube = keeper->cube;
    g_autoptr(GPtrArray) figures = summary_figures(cube);
    if ((cube->kind == CUBE_SNAPSHOTS && figures->len == 0) || first < keeper->wanted.years ||
        last >= keeper->wanted.days)
        return true;
    const GPtrArray *fields = summary_fields(keeper, error);
    if (!fields)
        return false;
    g_auto(SummaryShape) shape = shape_of(cube, fields, period);
    const StoredSummary *stored = summary_holding(keeper, first);
    if (stored &&
        (stored->summary.last > last || (stored->summary.last == last && is_fresh(keeper, stored, &shape))))
        return true;
    g_autoptr(StoredSummary) made = stored_summary_new(first, last);
    if (!gather_dates(keeper, made, &shape))
        return true;
    g_autofree char *detail = describe_shape(&shape);
    Step step = {STEP_SUMMARISE, first,        last,           made->summary.dates->len, -1, -1,
                 detail,         make_summary, record_summary, &(Making){made, &shape}};
    if (!keeper_run(keeper, &step, error))
        return false;
    put_in_list(keeper, g_steal_pointer(&made));
    return true;
}

bool summarise_month(Keeper *keeper, Date month, GError **error)
{
    const StoredSummary *stored = summary_holding(keeper, month);
    return (stored && is_year(stored)) ||
           summarise(keeper, month, date_end_of_month(month), FIELD_MONTH, error);
}

bool summarise_year(Keeper *keeper, Date year, GError **error)
{
    Date last = date_end_of_year(year), purged = keeper->wanted.purged;
    /* A year that is partly purged keeps its months, so that the others can still be corrected. */
    if (year < keeper->wanted.months && (purged <= year || purged > last))
        return summarise(keeper, year, last, FIELD_YEAR, error);
    for (Date month = year; month < last; month = date_end_of_month(month) + 1)
        if (!summarise_month(keeper, month, error))
            return false;
    return true;
}
