#include "cube/store/store.h"

#include "base/dates.h"

static void cube_clear(void *data)
{
    Cube *cube = data;
    for (guint i = 0; i < cube->manifest->leaves->len; i++)
        g_clear_pointer(&cube->dictionaries[i], dictionary_unref);
    g_free(cube->dictionaries);
    g_free(cube->extremes);
    g_free(cube->segments);
    g_free(cube->aggregates);
    g_free(cube->events);
    g_free(cube->summaries);
    g_hash_table_unref(cube->files);
    manifest_free(cube->manifest);
    workers_free(cube->workers);
}

Cube *cube_ref(Cube *cube)
{
    return g_atomic_rc_box_acquire(cube);
}

void cube_unref(Cube *cube)
{
    g_atomic_rc_box_release_full(cube, cube_clear);
}

static bool same_names(const GPtrArray *a, const GPtrArray *b)
{
    /* A leaf's name is never used again, and the last one changes whenever any does. */
    return a->len == b->len && (!a->len || g_str_equal(a->pdata[a->len - 1], b->pdata[b->len - 1]));
}

static bool open_dictionaries(Cube *cube, const char *folder, const Cube *previous, GError **error)
{
    for (guint i = 0; i < cube->manifest->leaves->len; i++) {
        const GPtrArray *names = cube->manifest->leaves->pdata[i];
        cube->dictionaries[i] = previous && same_names(names, previous->manifest->leaves->pdata[i])
                                    ? dictionary_ref(previous->dictionaries[i])
                                    : dictionary_open(folder, names, error);
        if (!cube->dictionaries[i])
            return false;
    }
    return true;
}

/* A NULL name gives no segment. */
static bool open_file(Cube *cube, const char *folder, const char *name, Segment *base, const Cube *previous,
                      Segment **segment, GError **error)
{
    *segment = name ? g_hash_table_lookup(cube->files, name) : NULL;
    if (!name || *segment)
        return true;
    Segment *known = previous ? g_hash_table_lookup(previous->files, name) : NULL;
    *segment = known ? segment_ref(known) : segment_open(cube->model, folder, name, base, error);
    if (*segment)
        g_hash_table_insert(cube->files, g_strdup(name), *segment);
    return *segment;
}

static bool add_extremes(Cube *cube, const Segment *segment, GError **error)
{
    for (const Part *part = segment->parts; part < segment->parts + segment->n_parts; part++) {
        cube->rows += part->rows;
        for (guint i = 0; i < cube->model->columns->len; i++) {
            if (!part->columns[i])
                return stored_file_damaged(segment->file, error);
            extremes_add(&cube->extremes[i], part->columns[i]->extremes);
        }
    }
    return true;
}

static bool add_events(Cube *cube, const Segment *events, GError **error)
{
    return events->n_parts == N_EVENT_KINDS ? add_extremes(cube, events, error)
                                            : stored_file_damaged(events->file, error);
}

static bool open_segments(Cube *cube, const char *folder, const Cube *previous, GError **error)
{
    for (guint i = 0; i < cube->manifest->entries->len; i++) {
        const ManifestEntry *entry = manifest_entry(cube->manifest, i);

        Segment *base;
        if (!open_file(cube, folder, entry->base, NULL, previous, &base, error) ||
            !open_file(cube, folder, entry->rows, base, previous, &cube->segments[i], error) ||
            !open_file(cube, folder, entry->aggregates, NULL, previous, &cube->aggregates[i], error) ||
            !open_file(cube, folder, entry->events.file, NULL, previous, &cube->events[i], error) ||
            (cube->segments[i] && !add_extremes(cube, cube->segments[i], error)) ||
            (cube->events[i] && !add_events(cube, cube->events[i], error)))
            return false;
    }
    return true;
}

/* Most of a summary's columns are blank throughout, which says nothing of the rows behind it. */
static bool add_summary(Cube *cube, const Segment *groups, GError **error)
{
    if (groups->n_parts != 1)
        return stored_file_damaged(groups->file, error);
    cube->rows += groups->parts->rows;
    for (guint i = 0; i < cube->model->columns->len; i++) {
        const Strip *strip = groups->parts->columns[i];
        if (!strip)
            return stored_file_damaged(groups->file, error);
        extremes_add(&cube->extremes[i],
                     (Extremes){strip->extremes.min, strip->extremes.max, strip->id == STRIP_HAD_BLANKS});
    }
    return true;
}

static bool open_summaries(Cube *cube, const char *folder, const Cube *previous, GError **error)
{
    for (guint i = 0; i < cube->manifest->summaries->len; i++) {
        const ManifestSummary *summary = manifest_summary(cube->manifest, i);
        SummaryFiles *files = &cube->summaries[i];
        g_assert(summary->groups);
        if (!open_file(cube, folder, summary->groups, NULL, previous, &files->groups, error) ||
            !open_file(cube, folder, summary->aggregates, NULL, previous, &files->aggregates, error) ||
            !add_summary(cube, files->groups, error))
            return false;
    }
    return true;
}

Cube *cube_open_manifest(const CubeModel *model, const char *folder, Manifest *manifest, const Cube *previous,
                         GError **error)
{
    g_autoptr(Cube) cube = g_atomic_rc_box_new0(Cube);
    cube->model = model;
    cube->kernels = kernels_choose();
    cube->workers = workers_new();
    cube->manifest = manifest;
    cube->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)segment_unref);
    cube->segments = g_new0(Segment *, manifest->entries->len);
    cube->aggregates = g_new0(Segment *, manifest->entries->len);
    cube->events = g_new0(Segment *, manifest->entries->len);
    cube->summaries = g_new0(SummaryFiles, manifest->summaries->len);
    cube->n_columns = model->columns->len;
    cube->dictionaries = g_new0(Dictionary *, model->columns->len);
    cube->extremes = g_new(Extremes, model->columns->len);
    for (guint i = 0; i < model->columns->len; i++)
        cube->extremes[i] = EXTREMES_NONE;
    if (previous && !g_str_equal(previous->manifest->shape, manifest->shape))
        previous = NULL;
    if (!open_dictionaries(cube, folder, previous, error) || !open_segments(cube, folder, previous, error) ||
        !open_summaries(cube, folder, previous, error))
        return NULL;
    return g_steal_pointer(&cube);
}

Cube *cube_open(const CubeModel *model, const char *folder, const char *manifest, const Cube *previous,
                GError **error)
{
    Manifest *parsed = manifest ? manifest_parse(model, manifest, error) : manifest_new(model);
    return parsed ? cube_open_manifest(model, folder, parsed, previous, error) : NULL;
}

bool cube_check_built(const Cube *cube, Date date, GError **error)
{
    return (manifest_has_rows(cube->manifest, date) && !dates_has(cube->gone, date)) ||
           cube_not_built(cube, date, error);
}

bool cube_not_built(const Cube *cube, Date date, GError **error)
{
    error_set(error, DAYBOOK_ERROR_STALE, "cube %s is not built for %s", cube->model->name,
              date_text(date).text);
    return error_hint(error, "run `daybook refresh`, or wait for the one that is running");
}

DateRun cube_date_run(const Cube *cube, const Date *dates, size_t n_dates)
{
    const Manifest *manifest = cube->manifest;
    const ManifestSummary *summary = manifest_find_summary(manifest, *dates);
    DateRun run = {0};
    for (; run.n_dates < n_dates && manifest_find_summary(manifest, dates[run.n_dates]) == summary;
         run.n_dates++)
        if (summary && !run.summary && dates_has(cube->gone, dates[run.n_dates]))
            run.summary = &cube->summaries[summary - manifest_summary(manifest, 0)];
    return run;
}

const char *cube_instruction_set(void)
{
    return kernels_choose()->name;
}

typedef struct {
    GPtrArray *strips;
    Budget *budget;
    _Atomic(const StoredFile *) damaged; /* any that is, or NULL */
} Verification;

static void verify_strip(void *data, size_t task, G_GNUC_UNUSED size_t worker)
{
    Verification *verification = data;
    Strip *strip = verification->strips->pdata[task];
    if (budget_goes_on(verification->budget) && !strip_verify(strip, NULL))
        verification->damaged = strip->region.file;
}

static int compare_addresses(const void *a, const void *b)
{
    uintptr_t x = *(const uintptr_t *)a, y = *(const uintptr_t *)b;
    return (x > y) - (x < y);
}

bool cube_verify(const Cube *cube, GPtrArray *strips, size_t *bytes, GError **error)
{
    g_ptr_array_sort(strips, compare_addresses);
    const Strip *previous = NULL;
    gint unverified = 0;
    for (guint i = 0; i < strips->len; i++) {
        Strip *strip = strips->pdata[i];
        if (strip == previous)
            continue;
        if (bytes)
            *bytes += strip->region.extent.size;
        if (!region_is_verified(&strip->region))
            strips->pdata[unverified++] = strip;
        previous = strip;
    }
    g_ptr_array_set_size(strips, unverified);
    Verification verification = {strips, cube->budget, NULL};
    if (strips->len)
        workers_run(cube->workers, strips->len, verify_strip, &verification);
    return verification.damaged ? stored_file_damaged(verification.damaged, error)
                                : budget_check(cube->budget, error);
}

Value cube_value(const Cube *cube, const Field *field, Datum datum)
{
    if (field->type.kind == TYPE_TEXT && datum != DATUM_BLANK)
        return VALUE_TEXT(dictionary_text(cube->dictionaries[field->column->index], datum));
    return datum_to_value(field->type, datum);
}

void cube_order(const Cube *cube, const Field *field, bool descending, SortEntry *entries, size_t n)
{
    if (field->type.kind == TYPE_TEXT)
        dictionary_order(cube->dictionaries[field->column->index], entries, n);
    for (size_t i = 0; i < n; i++)
        entries[i].key = datum_sort_key((Datum)entries[i].key, descending);
}
