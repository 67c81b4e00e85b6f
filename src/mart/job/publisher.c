#include "mart/job/publisher.h"

#include "base/file.h"
#include "mart/catalog_sql.h"
#include "mart/collector.h"
#include "mart/job/batch.h"
#include "mart/job/segments.h"
#include "mart/readable.h"
#include "model/former_names.h"

struct Publisher {
    Catalog *catalog;
    const CubeModel *cube;
    RefreshSummary *summary;
    char *folder;
    GPtrArray *published, *parts;
    CubeWriter *writer;
    char *manifest; /* that goes with `parts`, or NULL */
    Batch batch;    /* what is not published yet */
    bool keeps_back;
    const Model *model;
    HistoryStore *store; /* NULL until it is needed */
};

static void change_clear(void *change)
{
    g_ptr_array_unref(((Change *)change)->parts);
}

GArray *changes_new(void)
{
    GArray *changes = g_array_new(false, false, sizeof(Change));
    g_array_set_clear_func(changes, change_clear);
    return changes;
}

void publisher_close(Publisher *publisher)
{
    g_clear_pointer(&publisher->writer, cube_writer_close);
    g_clear_pointer(&publisher->published, g_ptr_array_unref);
    g_clear_pointer(&publisher->parts, g_ptr_array_unref);
    g_clear_pointer(&publisher->store, history_store_close);
    g_free(publisher->manifest);
    g_free(publisher->folder);
    g_free(publisher);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Publisher, publisher_close)

static bool open_writer(Publisher *publisher, GError **error)
{
    g_clear_pointer(&publisher->writer, cube_writer_close);
    publisher->writer = cube_writer_open(publisher->cube, publisher->folder, publisher->manifest, error);
    return publisher->writer != NULL;
}

static void begin_batch(Publisher *publisher)
{
    publisher->batch = (Batch){
        .cube = publisher->cube, .first_built = DATE_MAX, .last_built = DATE_MIN, .started = instant_now()};
}

static bool load_manifest(Publisher *publisher, GError **error)
{
    const CubeModel *cube = publisher->cube;
    g_auto(Rows) rows = catalog_rows(publisher->catalog,
                                     "SELECT manifest, date_column FROM manifests JOIN cubes ON name = cube"
                                     " WHERE cube = ? AND died IS NULL",
                                     BIND(TEXT(cube->name)));
    if (!rows_next(&rows))
        return rows_finish(&rows, error);
    publisher->manifest = g_strdup(rows_text(&rows, 0));
    if (publisher->parts->len == 0 || column_was_named(cube->date, rows_text(&rows, 1)))
        return true;
    error_set(error, DAYBOOK_ERROR_MODEL, "daybook.yaml: %s is stored by the date %s, which cannot become %s",
              cube->name, rows_text(&rows, 1), cube->date->name);
    return error_hint(error, "put `date` back, or give the cube a new name to load it afresh");
}

Publisher *publisher_open(Catalog *catalog, const Model *model, const CubeModel *cube,
                          RefreshSummary *summary, GError **error)
{
    g_autoptr(Publisher) publisher = g_new(Publisher, 1);
    *publisher = (Publisher){catalog, cube, summary, .model = model,
                             .folder = home_folder(catalog_home(catalog), AREA_CUBE, cube->name)};
    begin_batch(publisher);
    publisher->parts = parts_load(catalog, cube, error);
    if (!publisher->parts || !load_manifest(publisher, error) ||
        !file_make_folder(publisher->folder, error) || !open_writer(publisher, error))
        return NULL;
    publisher->published = g_ptr_array_ref(publisher->parts);
    return g_steal_pointer(&publisher);
}

const GPtrArray *publisher_parts(const Publisher *publisher)
{
    return publisher->parts;
}

bool publisher_has_segment(const Publisher *publisher, Date date)
{
    return cube_writer_has(publisher->writer, date, NULL, NULL) || parts_date_is_away(publisher->parts, date);
}

bool publisher_fetch(Publisher *publisher, const GPtrArray *parts, GError **error)
{
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        g_autoptr(GError) failure = NULL;
        if (part->is_away && !publisher->store)
            publisher->store = history_store_open(publisher->model, publisher->cube, &failure);
        if (!part->is_away || (publisher->store && part_fetch(publisher->store, part, &failure)) ||
            failure->code == DAYBOOK_ERROR_DAMAGED)
            continue;
        error_set(error, DAYBOOK_ERROR_INPUT, "%s is archived, and cannot be fetched: %s",
                  date_text(part->date).text, failure->message);
        return error_hint(error, "run `daybook refresh` again once the history store can be read");
    }
    return parts_vouch(parts, error);
}

bool publisher_is_settled(const Publisher *publisher)
{
    return publisher->batch.n_built == 0;
}

/* Of Revision: the dates whose rows differ from those that are published. */
static GArray *find_revisions(const Publisher *publisher, Loader *loader, GError **error)
{
    g_autoptr(GArray) revisions = g_array_new(false, false, sizeof(Revision));
    for (Date date = publisher->batch.first_built; date <= publisher->batch.last_built; date++) {
        g_autoptr(GPtrArray) before = parts_between(publisher->published, date, date);
        g_autoptr(GPtrArray) after = parts_between(publisher->parts, date, date);
        Revision revision = {.date = date};
        if (!difference_find(loader, publisher->cube, before, after, &revision.difference, error))
            return NULL;
        if (revision.difference.is_revision)
            g_array_append_val(revisions, revision);
    }
    return g_steal_pointer(&revisions);
}

static bool commit(Publisher *publisher, const GArray *revisions, GError **error)
{
    publisher->batch.revisions = revisions;
    publisher->batch.before = publisher->published;
    publisher->batch.after = publisher->parts;
    publisher->batch.writer = publisher->writer;
    if (!batch_commit(&publisher->batch, publisher->catalog, publisher->summary, error))
        return false;
    g_ptr_array_unref(publisher->published);
    publisher->published = g_ptr_array_ref(publisher->parts);
    begin_batch(publisher);
    return collect_replaced(publisher->catalog, publisher->cube->name, error);
}

static bool is_whole(const Publisher *publisher)
{
    g_autoptr(GArray) dates = parts_dates(publisher->parts);
    for (guint i = dates->len; i-- > 0;)
        if (!publisher_has_segment(publisher, g_array_index(dates, Date, i)))
            return false;
    return true;
}

/* A date that changes comes back to the mart whole, with the parts that an undo may need. */
static bool bring_home(Publisher *publisher, const Change *change, GPtrArray *returned, GError **error)
{
    g_autoptr(GPtrArray) before = parts_between(publisher->parts, change->date, change->date);
    if (!parts_are_away(before))
        return true;
    if (!publisher_fetch(publisher, before, error) || !parts_check_present(change->parts, error))
        return false;
    for (guint i = 0; i < before->len; i++)
        ((Part *)before->pdata[i])->is_away = false;
    parts_add_all(returned, before);
    return true;
}

static bool build_changes(Publisher *publisher, Loader *loader, const Change *changes, size_t count,
                          GError **error)
{
    g_autoptr(GPtrArray) parts = parts_between(publisher->parts, DATE_MIN, DATE_MAX);
    g_autoptr(GArray) dates = g_array_new(false, false, sizeof(Date));
    g_autoptr(GPtrArray) returned = parts_new();
    g_autoptr(GError) failure = NULL;
    for (size_t i = 0; i < count && bring_home(publisher, &changes[i], returned, &failure); i++) {
        parts_replace_date(parts, changes[i].date, changes[i].parts);
        g_array_append_val(dates, changes[i].date);
    }
    if (failure || !segments_build(publisher->writer, loader, publisher->cube, parts, dates, &failure)) {
        for (guint i = 0; i < returned->len; i++)
            ((Part *)returned->pdata[i])->is_away = true;
        if (open_writer(publisher, error))
            g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }

    g_ptr_array_unref(publisher->parts);
    publisher->parts = g_steal_pointer(&parts);
    g_free(publisher->manifest);
    publisher->manifest = cube_writer_manifest(publisher->writer);
    Batch *batch = &publisher->batch;
    batch->n_built += count;
    batch->first_built = MIN(batch->first_built, changes[0].date);
    batch->last_built = MAX(batch->last_built, changes[count - 1].date);
    return true;
}

bool publisher_apply(Publisher *publisher, Loader *loader, const Change *changes, size_t count,
                     GError **error)
{
    return build_changes(publisher, loader, changes, count, error) &&
           (publisher->keeps_back || publisher_release(publisher, loader, error));
}

void publisher_keep_back(Publisher *publisher)
{
    publisher->keeps_back = true;
}

bool publisher_release(Publisher *publisher, Loader *loader, GError **error)
{
    publisher->keeps_back = false;
    if (publisher_is_settled(publisher) || !is_whole(publisher))
        return true;
    g_autoptr(GArray) revisions = find_revisions(publisher, loader, error);
    return revisions && commit(publisher, revisions, error);
}

/* How many of the changes, from `start` on, are of one period. */
static guint count_in_period(const CubeModel *cube, const GArray *changes, guint start)
{
    Date first, last;
    segment_period(cube, g_array_index(changes, Change, start).date, &first, &last);
    guint end = start;
    while (end < changes->len && g_array_index(changes, Change, end).date <= last)
        end++;
    return end - start;
}

bool publisher_undo(Publisher *publisher, Loader *loader, const GArray *changes, const Undoing *undoing,
                    GError **error)
{
    for (guint start = 0, count; start < changes->len; start += count) {
        count = count_in_period(publisher->cube, changes, start);
        if (!build_changes(publisher, loader, &g_array_index(changes, Change, start), count, error))
            return false;
    }
    g_autoptr(GArray) revisions = g_array_new(false, false, sizeof(Revision));
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = &g_array_index(changes, Change, i);
        g_autoptr(GPtrArray) before = parts_between(publisher->published, change->date, change->date);
        Revision revision = {
            .date = change->date, .edition = change->edition, .is_follower = change->is_follower};
        if (!difference_find(loader, publisher->cube, before, change->parts, &revision.difference, error))
            return false;
        g_array_append_val(revisions, revision);
    }
    publisher->batch.undoing = undoing;
    return commit(publisher, revisions, error);
}

bool publisher_finish(Publisher *publisher, GError **error)
{
    if (!publisher->manifest || !is_whole(publisher))
        return true;
    if (!cube_writer_update(publisher->writer, error))
        return false;
    g_autofree char *manifest = cube_writer_manifest(publisher->writer);
    g_autoptr(GArray) none = g_array_new(false, false, sizeof(Revision));
    return g_str_equal(manifest, publisher->manifest) || commit(publisher, none, error);
}
