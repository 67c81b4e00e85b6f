#include "cube/cube_writer.h"

#include "base/file.h"
#include "cube/build/aggregates.h"
#include "cube/build/cluster.h"
#include "cube/build/events.h"
#include "cube/build/lean.h"
#include "cube/build/part_writer.h"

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
           g_error_matches(error, DAYBOOK_ERROR, DAYBOOK_ERROR_DAMAGED);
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
        g_autoptr(Cube) cube = open_one(writer, stored, manifest_entry(stored, i), texts, &fault);
        if (cube)
            manifest_put(writer->manifest, manifest_entry(stored, i));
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
    if (entry && first)
        *first = entry->first;
    if (entry && last)
        *last = entry->last;
    return entry;
}

/* The self-contained segment behind the nearest date, as an entry that borrows its name. */
static bool find_base(const CubeWriter *writer, Date date, ManifestEntry *base)
{
    const Manifest *manifest = writer->manifest;
    size_t place = manifest_seek(manifest, date), n = manifest->entries->len;
    if (writer->model->kind != CUBE_SNAPSHOTS || !n)
        return false;
    if (place == n || (place > 0 && date - manifest_entry(manifest, place - 1)->last <=
                                        manifest_entry(manifest, place)->first - date))
        place--;
    const ManifestEntry *nearest = manifest_entry(manifest, place);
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

/* Gives an entry the events that it should have, which may be none. */
static bool update_events(const CubeWriter *writer, Manifest *manifest, size_t place, GError **error)
{
    if (place >= manifest->entries->len || manifest_has_events(manifest, place, writer->model, true))
        return true;
    ManifestEntry entry = *manifest_entry(manifest, place);
    entry.events = manifest_events_wanted(manifest, place, writer->model);
    g_autofree char *file = NULL;
    if (entry.events.plan) {
        Manifest *pair = manifest_without_entries(manifest);
        for (size_t i = place - (place > 0); i <= place; i++)
            manifest_put(pair, manifest_entry(manifest, i));
        g_autoptr(Cube) cube = cube_open_manifest(writer->model, writer->folder, pair, NULL, error);
        entry.events.file = file = cube ? events_write(cube, writer->folder, error) : NULL;
        if (!file)
            return false;
    }
    manifest_put(manifest, &entry);
    return true;
}

bool cube_writer_add(CubeWriter *writer, Duck *duck, const char *select, Date first, Date last,
                     GError **error)
{
    ManifestEntry base, entry = {.first = first, .last = last};
    g_autoptr(Cube) cube =
        open_one(writer, writer->manifest, find_base(writer, first, &base) ? &base : NULL, NULL, error);
    if (!cube)
        return false;
    g_autoptr(Manifest) next = manifest_copy(writer->manifest);
    g_autoptr(Rows) rows = rows_read(cube, duck, select, writer->folder, next, error);
    g_autofree char *name = rows ? write_segment(writer, cube, rows, &entry, error) : NULL;
    g_clear_pointer(&rows, rows_free);
    if (!name || !add_entry(writer, next, entry, cube, error))
        return false;
    size_t place = manifest_seek(next, first);
    if (!update_events(writer, next, place, error) || !update_events(writer, next, place + 1, error) ||
        !file_sync(writer->folder, error))
        return false;
    manifest_free(writer->manifest);
    writer->manifest = g_steal_pointer(&next);
    return true;
}

bool cube_writer_update(CubeWriter *writer, GError **error)
{
    bool changed = false;
    for (guint i = 0; i < writer->manifest->entries->len; i++) {
        const ManifestEntry *entry = manifest_entry(writer->manifest, i);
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
        g_hash_table_add(names, entry->rows);
        g_hash_table_add(names, entry->aggregates);
        if (entry->events.file)
            g_hash_table_add(names, entry->events.file);
        g_hash_table_add(names, entry->base ? entry->base : entry->rows);
    }
    g_autofree char **borrowed = (char **)g_hash_table_get_keys_as_array(names, NULL);
    return g_strdupv(borrowed);
}
