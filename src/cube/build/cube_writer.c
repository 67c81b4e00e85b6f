#include "cube/cube_writer.h"

#include "base/file.h"
#include "cube/build/aggregates.h"
#include "cube/build/cluster.h"
#include "cube/build/events.h"
#include "cube/build/lean.h"
#include "cube/build/part_writer.h"
#include "cube/build/summary_file.h"

struct CubeWriter {
    const CubeModel *model;
    char *folder;
    char *plan;
    Manifest *manifest;
};

/* A cube with the manifest's dictionaries and one segment, or none: all that any step of a build reads. */
static Cube *open_one(const CubeWriter *writer, const Manifest *manifest, const ManifestEntry *entry,
                      const Cube *previous, GError **error)
{
    Manifest *one = manifest_without_entries(manifest);
    if (entry)
        manifest_put(one, entry);
    return cube_open_manifest(writer->model, writer->folder, one, previous, error);
}

static bool can_rebuild(const GError *error)
{
    return g_error_matches(error, DAYBOOK_ERROR, DAYBOOK_ERROR_STALE) ||
           g_error_matches(error, DAYBOOK_ERROR, DAYBOOK_ERROR_UNBUILT);
}

static bool wants_events(const CubeWriter *writer)
{
    return writer->model->loans && writer->model->loans->watches;
}

static void take_entry(CubeWriter *writer, const ManifestEntry *entry, const Cube *texts, GError **fault)
{
    g_autoptr(Cube) cube =
        entry->rows || wants_events(writer) ? open_one(writer, writer->manifest, entry, texts, fault) : NULL;
    if (cube)
        manifest_put(writer->manifest, entry);
}

static void take_summary(CubeWriter *writer, const ManifestSummary *summary, const Cube *texts,
                         GError **fault)
{
    Manifest *one = manifest_without_entries(writer->manifest);
    manifest_put_summary(one, summary);
    g_autoptr(Cube) cube = cube_open_manifest(writer->model, writer->folder, one, texts, fault);
    if (cube)
        manifest_put_summary(writer->manifest, summary);
}

/* Takes over as much of a stored manifest as still opens. */
static bool take_over(CubeWriter *writer, const char *text, GError **error)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(Manifest) stored = manifest_parse(writer->model, text, &fault);
    g_autoptr(Cube) texts = stored ? open_one(writer, stored, NULL, NULL, &fault) : NULL;
    if (texts) {
        manifest_free(writer->manifest);
        writer->manifest = manifest_without_entries(stored);
    }
    for (guint i = 0; texts && i < stored->entries->len && (!fault || can_rebuild(fault)); i++) {
        g_clear_error(&fault);
        take_entry(writer, manifest_entry(stored, i), texts, &fault);
    }
    for (guint i = 0; texts && i < stored->summaries->len && (!fault || can_rebuild(fault)); i++) {
        g_clear_error(&fault);
        take_summary(writer, manifest_summary(stored, i), texts, &fault);
    }
    if (!fault || can_rebuild(fault))
        return true;
    g_propagate_error(error, g_steal_pointer(&fault));
    return false;
}

CubeWriter *cube_writer_open(const CubeModel *model, const char *folder, const char *manifest, GError **error)
{
    g_autoptr(CubeWriter) writer = g_new(CubeWriter, 1);
    *writer = (CubeWriter){model, g_strdup(folder), aggregates_plan(model), manifest_new(model)};
    if (!file_make_folder(folder, error) || (manifest && !take_over(writer, manifest, error)))
        return NULL;
    return g_steal_pointer(&writer);
}

void cube_writer_close(CubeWriter *writer)
{
    g_free(writer->folder);
    g_free(writer->plan);
    manifest_free(writer->manifest);
    g_free(writer);
}

bool cube_writer_has(const CubeWriter *writer, Date date, Date *first, Date *last)
{
    const ManifestEntry *entry = manifest_find(writer->manifest, date);
    if (!entry || !entry->rows)
        return false;
    if (first)
        *first = entry->first;
    if (last)
        *last = entry->last;
    return true;
}

/* The self-contained segment behind the nearest date with rows, as an entry that borrows its name. */
static bool find_base(const CubeWriter *writer, Date date, ManifestEntry *base)
{
    const Manifest *manifest = writer->manifest;
    const ManifestEntry *nearest = NULL;
    for (guint i = 0; writer->model->kind == CUBE_SNAPSHOTS && i < manifest->entries->len; i++) {
        const ManifestEntry *entry = manifest_entry(manifest, i);
        if (entry->rows && (!nearest || ABS(entry->first - date) < ABS(nearest->first - date)))
            nearest = entry;
    }
    if (!nearest)
        return false;
    *base =
        (ManifestEntry){.first = date, .last = date, .rows = nearest->base ? nearest->base : nearest->rows};
    return true;
}

static bool verify_part(const Cube *cube, const Part *part, GError **error)
{
    g_autoptr(GPtrArray) strips = g_ptr_array_new();
    for (size_t i = 0; i < part->n_strips; i++)
        strips_need(strips, &part->strips[i]);
    return cube_verify(cube, strips, NULL, error);
}

/* `lean`, unless it is NULL, says which columns the part borrows. */
static void write_part(PartWriter *file, const CubeModel *model, const Rows *rows, const uint32_t *sources,
                       size_t n, const Lean *lean)
{
    g_autoptr(GArray) strips = g_array_new(FALSE, FALSE, sizeof(StripSource));
    for (size_t i = 0; i < rows->n_columns; i++)
        if (!lean || !lean->borrowed[i])
            g_array_append_vals(strips, &(StripSource){(int32_t)i, 0, rows->columns[i]}, 1);
    if (lean)
        g_array_append_vals(strips, &(StripSource){STRIP_PRESENT, 0, NULL}, 1);
    part_writer_add(file, &(PartSource){n, sources, rows->columns[model->date->index], strips, lean != NULL});
}

/* `cube` holds the base to lean on, if there is one. Sets the entry's `rows` and `base`. */
static char *write_segment(const CubeWriter *writer, const Cube *cube, const Rows *rows, ManifestEntry *entry,
                           GError **error)
{
    const Part *base = cube->manifest->entries->len ? cube->segments[0]->parts : NULL;
    if (base && !verify_part(cube, base, error))
        return NULL;
    g_autoptr(PartWriter) file =
        part_writer_new(cube->workers, writer->folder, entry->first, "segment", error);
    if (!file)
        return NULL;
    g_autoptr(Lean) lean = base ? lean_on(cube, base, rows) : NULL;
    g_autofree uint32_t *own = lean ? g_steal_pointer(&lean->overflow) : g_new(uint32_t, rows->count + 1);
    size_t n_own = lean ? lean->n_overflow : rows->count;
    if (lean) {
        write_part(file, writer->model, rows, lean->sources, base->rows, lean);
        entry->base = manifest_entry(cube->manifest, 0)->rows;
    }
    for (size_t i = 0; !lean && i < n_own; i++)
        own[i] = (uint32_t)i;
    cluster_sort(writer->model, rows, own, n_own);
    write_part(file, writer->model, rows, own, n_own, NULL);
    return entry->rows = part_writer_finish(file, error);
}

/* Puts the entry into the manifest, with new aggregates. */
static bool add_entry(const CubeWriter *writer, Manifest *manifest, ManifestEntry entry, const Cube *previous,
                      GError **error)
{
    entry.aggregates = NULL;
    g_autoptr(Cube) cube = open_one(writer, manifest, &entry, previous, error);
    g_autofree char *aggregates = cube ? aggregates_write(cube, writer->folder, error) : NULL;
    if (!aggregates)
        return false;
    entry.aggregates = aggregates;
    entry.plan = writer->plan;
    manifest_put(manifest, &entry);
    return true;
}

static bool has_rows_at(const Manifest *manifest, size_t place)
{
    return manifest_entry(manifest, place)->rows;
}

/* Gives an entry the events that it should have, which may be none, unless they need a hollow date's rows. */
static bool update_events(const CubeWriter *writer, Manifest *manifest, size_t place, GError **error)
{
    if (place >= manifest->entries->len || manifest_has_events(manifest, place, writer->model, true))
        return true;
    ManifestEntry entry = *manifest_entry(manifest, place);
    entry.events = manifest_events_wanted(manifest, place, writer->model);
    g_autofree char *file = NULL;
    if (entry.events.plan) {
        size_t before = place - (place > 0);
        if (!has_rows_at(manifest, before) || !has_rows_at(manifest, place))
            return true;
        Manifest *pair = manifest_without_entries(manifest);
        for (size_t i = before; i <= place; i++)
            manifest_put(pair, manifest_entry(manifest, i));
        g_autoptr(Cube) cube = cube_open_manifest(writer->model, writer->folder, pair, NULL, error);
        entry.events.file = file = cube ? events_write(cube, writer->folder, error) : NULL;
        if (!file)
            return false;
    }
    manifest_put(manifest, &entry);
    return true;
}

/* Gives the entry a segment, and returns the changes to the manifest: it, its neighbours and the new texts.
 */
static Manifest *build_entry(const CubeWriter *writer, Duck *duck, const char *select, ManifestEntry entry,
                             GError **error)
{
    const Manifest *manifest = writer->manifest;
    ManifestEntry base;
    g_autoptr(Cube) cube =
        open_one(writer, manifest, find_base(writer, entry.first, &base) ? &base : NULL, NULL, error);
    if (!cube)
        return NULL;
    g_autoptr(Manifest) changes = manifest_without_entries(manifest);
    size_t place = manifest_seek(manifest, entry.first), next = manifest_seek(manifest, entry.last + 1);
    if (place > 0)
        manifest_put(changes, manifest_entry(manifest, place - 1));
    if (next < manifest->entries->len)
        manifest_put(changes, manifest_entry(manifest, next));
    g_autoptr(Rows) rows =
        rows_read(cube, writer->model->columns, duck, select, writer->folder, changes, error);
    g_autofree char *name = rows ? write_segment(writer, cube, rows, &entry, error) : NULL;
    g_clear_pointer(&rows, rows_free);
    return name && add_entry(writer, changes, entry, cube, error) ? g_steal_pointer(&changes) : NULL;
}

static bool commit(CubeWriter *writer, Manifest *changes, GError **error)
{
    if (!file_sync(writer->folder, error))
        return false;
    manifest_absorb(writer->manifest, changes);
    return true;
}

bool cube_writer_add(CubeWriter *writer, Duck *duck, const char *select, Date first, Date last,
                     GError **error)
{
    g_autoptr(Manifest) changes =
        build_entry(writer, duck, select, (ManifestEntry){.first = first, .last = last}, error);
    if (!changes)
        return false;
    size_t place = manifest_seek(changes, first);
    return update_events(writer, changes, place, error) && update_events(writer, changes, place + 1, error) &&
           commit(writer, changes, error);
}

bool cube_writer_fill(CubeWriter *writer, Duck *duck, const char *select, Date date, GError **error)
{
    const ManifestEntry *known = manifest_find(writer->manifest, date);
    ManifestEntry entry = {.first = date, .last = date};
    if (known && wants_events(writer)) {
        entry.identity = known->identity;
        entry.events = known->events;
    }
    g_autoptr(Manifest) changes = build_entry(writer, duck, select, entry, error);
    return changes && commit(writer, changes, error);
}

void cube_writer_set_aside(CubeWriter *writer, Date first, Date last)
{
    Manifest *manifest = writer->manifest;
    if (!wants_events(writer))
        manifest_remove(manifest, first, last);
    for (size_t i = manifest_seek(manifest, first);
         i < manifest->entries->len && manifest_entry(manifest, i)->first <= last; i++) {
        ManifestEntry *entry = manifest_entry(manifest, i);
        g_clear_pointer(&entry->rows, g_free);
        g_clear_pointer(&entry->base, g_free);
        g_clear_pointer(&entry->aggregates, g_free);
        g_clear_pointer(&entry->plan, g_free);
    }
}

void cube_writer_remove(CubeWriter *writer, Date first, Date last)
{
    manifest_remove(writer->manifest, first, last);
}

bool cube_writer_lacks_events(const CubeWriter *writer, Date date)
{
    const Manifest *manifest = writer->manifest;
    return wants_events(writer) &&
           (!manifest_find(manifest, date) ||
            !manifest_has_events(manifest, manifest_seek(manifest, date), writer->model, true));
}

bool cube_writer_update_events(CubeWriter *writer, Date date, GError **error)
{
    return update_events(writer, writer->manifest, manifest_seek(writer->manifest, date), error) &&
           file_sync(writer->folder, error);
}

bool cube_writer_add_summary(CubeWriter *writer, Duck *duck, const CubeSummary *summary, GError **error)
{
    g_autoptr(Manifest) changes = manifest_without_entries(writer->manifest);
    return summary_file_write(writer->model, writer->folder, duck, summary, changes, error) &&
           commit(writer, changes, error);
}

const char *cube_writer_summary_stamp(const CubeWriter *writer, Date first)
{
    const ManifestSummary *summary = manifest_find_summary(writer->manifest, first);
    return summary && summary->first == first ? summary->stamp : NULL;
}

void cube_writer_remove_summaries(CubeWriter *writer, Date first, Date last)
{
    manifest_remove_summaries(writer->manifest, first, last);
}

bool cube_writer_update(CubeWriter *writer, GError **error)
{
    bool changed = false;
    for (guint i = 0; i < writer->manifest->entries->len; i++) {
        const ManifestEntry *entry = manifest_entry(writer->manifest, i);
        if (!entry->rows)
            continue;
        bool has_aggregates = g_str_equal(entry->plan, writer->plan);
        changed |= !has_aggregates || !manifest_has_events(writer->manifest, i, writer->model, true);
        if ((!has_aggregates && !add_entry(writer, writer->manifest, *entry, NULL, error)) ||
            !update_events(writer, writer->manifest, i, error))
            return false;
    }
    return !changed || file_sync(writer->folder, error);
}

char *cube_writer_manifest(const CubeWriter *writer)
{
    return manifest_text(writer->manifest);
}

char **cube_writer_files(const CubeWriter *writer)
{
    const Manifest *manifest = writer->manifest;
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint column = 0; column < manifest->leaves->len; column++) {
        const GPtrArray *leaves = manifest->leaves->pdata[column];
        for (guint i = 0; i < leaves->len; i++)
            g_hash_table_add(names, leaves->pdata[i]);
    }
    for (guint i = 0; i < manifest->entries->len; i++) {
        const ManifestEntry *entry = manifest_entry(manifest, i);
        char *files[] = {entry->rows, entry->base, entry->aggregates, entry->events.file};
        for (size_t f = 0; f < G_N_ELEMENTS(files); f++)
            if (files[f])
                g_hash_table_add(names, files[f]);
    }
    for (guint i = 0; i < manifest->summaries->len; i++) {
        g_hash_table_add(names, manifest_summary(manifest, i)->groups);
        g_hash_table_add(names, manifest_summary(manifest, i)->aggregates);
    }
    g_autofree char **borrowed = (char **)g_hash_table_get_keys_as_array(names, NULL);
    return g_strdupv(borrowed);
}
