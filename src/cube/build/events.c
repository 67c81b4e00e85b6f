#include "cube/build/events.h"

#include "base/memory.h"
#include "cube/build/part_writer.h"
#include "cube/join/pairing.h"
#include "model/episode.h"
#include "model/watch.h"

enum {
    BEFORE,
    NOW,
};

typedef struct {
    Roster *rosters[2];
    Date dates[2];
    Pairing pairing;
    Mask *masks[N_EVENT_KINDS]; /* for each block of the kind's roster */
    const Watch *watch;         /* in hand, */
    Filter *filter;
    Datum *before; /* and what it gave on the earlier date, by slot */
} Comparison;

static void watch_rows(const Comparison *comparison, Date date, const Tile *tile, Selection *selection,
                       Datum *out)
{
    const Watch *watch = comparison->watch;
    const uint16_t *rows = tile_select(tile, &tile->present, selection);
    if (watch->kind == WATCH_TEST) {
        Mask passed;
        tile_filter(tile, &tile->present, comparison->filter, &passed);
        for (size_t i = 0; i < selection->count; i++)
            out[i] = mask_has(&passed, rows[i]);
        return;
    }
    tile_read(tile, selection, watch->field, out);
    for (size_t i = 0; watch->kind == WATCH_DUE && i < selection->count; i++)
        if (out[i] != DATUM_BLANK)
            out[i] = out[i] > 0 ? missed_due_date(date, out[i]) : DATUM_MAX;
}

static void watch_before(void *data, const Tile *tile)
{
    const Comparison *comparison = data;
    Selection selection;
    Datum seen[BLOCK_ROOM];
    watch_rows(comparison, comparison->dates[BEFORE], tile, &selection, seen);
    for (size_t i = 0; i < selection.count; i++)
        comparison->before[tile->slot + selection.rows[i]] = seen[i];
}

static void watch_now(void *data, const Tile *tile)
{
    const Comparison *comparison = data;
    Selection selection;
    Datum seen[BLOCK_ROOM];
    watch_rows(comparison, comparison->dates[NOW], tile, &selection, seen);
    const uint32_t *partners = comparison->pairing.partners[NOW] + tile->slot;
    for (size_t i = 0; i < selection.count; i++) {
        uint32_t partner = partners[selection.rows[i]];
        if (partner && comparison->before[partner] != seen[i])
            mask_add(&comparison->masks[EVENT_CHANGED][tile->number], selection.rows[i]);
    }
}

static bool find_changed(Comparison *comparison, const Cube *cube, GError **error)
{
    const GArray *watches = cube->model->loans->watches;
    g_autofree Datum *before = comparison->before =
        LARGE_NEW(Datum, roster_slots(comparison->rosters[BEFORE]));
    for (guint i = 0; i < watches->len; i++) {
        comparison->watch = &g_array_index(watches, Watch, i);
        g_autoptr(Filter) filter = comparison->filter = filter_new(cube, comparison->watch->condition, error);
        if (!filter)
            return false;
        roster_walk(comparison->rosters[BEFORE], watch_before, comparison);
        roster_walk(comparison->rosters[NOW], watch_now, comparison);
    }
    return true;
}

typedef struct {
    const uint32_t *partners;
    Mask *masks;
} Unpaired;

static void find_unpaired(void *data, const Tile *tile)
{
    const Unpaired *unpaired = data;
    MASK_EACH (row, tile->present.words)
        if (!unpaired->partners[tile->slot + row])
            mask_add(&unpaired->masks[tile->number], row);
}

/* Copies some rows of a roster, whole and in its order. */
typedef struct {
    const Mask *masks;
    size_t *starts; /* for each block, how many rows come before it */
    Datum **columns;
} Copy;

static void copy_rows(void *data, const Tile *tile)
{
    const Copy *copy = data;
    const CubeModel *model = tile->cube->model;
    Selection selection;
    Datum read[BLOCK_ROOM];
    tile_select(tile, &copy->masks[tile->number], &selection);
    for (guint i = 0; selection.count && i < model->columns->len; i++) {
        tile_read(tile, &selection, model->fields->pdata[i], read);
        memcpy(copy->columns[i] + copy->starts[tile->number], read, selection.count * sizeof *read);
    }
}

typedef struct {
    const GPtrArray *key;
    Datum **columns;
} KeyOrder;

static void sort_keys(void *data, size_t level, SortEntry *entries, size_t n)
{
    const KeyOrder *order = data;
    const Datum *column = order->columns[((const Column *)order->key->pdata[level])->index];
    for (size_t i = 0; i < n; i++)
        entries[i].key = (uint64_t)column[entries[i].item] ^ (uint64_t)INT64_MIN;
}

/* Whoever replays the events keeps an array by key, and in this order reads it from end to end. */
static uint32_t *order_by_key(const CubeModel *model, Datum **columns, size_t rows)
{
    g_autofree SortEntry *entries = LARGE_NEW(SortEntry, rows);
    for (size_t i = 0; i < rows; i++)
        entries[i].item = (uint32_t)i;
    sort_entries(entries, rows, model->key->len, sort_keys, &(KeyOrder){model->key, columns});
    uint32_t *order = LARGE_NEW(uint32_t, rows);
    for (size_t i = 0; i < rows; i++)
        order[i] = entries[i].item;
    return order;
}

static void write_rows(PartWriter *file, const Roster *roster, const Mask *masks)
{
    const Cube *cube = roster->cube;
    g_autofree size_t *starts = g_new(size_t, roster_blocks(roster) + 1);
    size_t rows = 0;
    for (size_t block = 0; block < roster_blocks(roster); block++) {
        starts[block] = rows;
        rows += cube->kernels->count(masks[block].words);
    }
    g_autoptr(GPtrArray) columns = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) strips = g_array_new(FALSE, FALSE, sizeof(StripSource));
    for (guint i = 0; i < cube->model->columns->len; i++) {
        g_ptr_array_add(columns, LARGE_NEW(Datum, rows + 1));
        g_array_append_vals(strips, &(StripSource){(int32_t)i, 0, columns->pdata[i]}, 1);
    }
    roster_walk(roster, copy_rows, &(Copy){masks, starts, (Datum **)columns->pdata});
    g_autofree uint32_t *order = order_by_key(cube->model, (Datum **)columns->pdata, rows);
    part_writer_add(file,
                    &(PartSource){rows, order, columns->pdata[cube->model->date->index], strips, false});
}

static int side_of(EventKind kind)
{
    return kind == EVENT_LEFT ? BEFORE : NOW;
}

static bool compare(Comparison *comparison, const Cube *cube, GError **error)
{
    g_autoptr(GPtrArray) columns = g_ptr_array_copy(cube->model->fields, NULL, NULL);
    g_ptr_array_set_free_func(columns, NULL);
    g_ptr_array_set_size(columns, (gint)cube->model->columns->len);
    Roster *const *rosters = comparison->rosters;
    if (!roster_verify(rosters[BEFORE], columns, error) || !roster_verify(rosters[NOW], columns, error) ||
        !pairing_init(&comparison->pairing, rosters, (const Mask *[]){NULL, NULL}, error))
        return false;
    for (EventKind kind = 0; kind < N_EVENT_KINDS; kind++) {
        int side = side_of(kind);
        comparison->masks[kind] = g_new0(Mask, roster_blocks(rosters[side]) + 1);
        if (kind != EVENT_CHANGED)
            roster_walk(rosters[side], find_unpaired,
                        &(Unpaired){comparison->pairing.partners[side], comparison->masks[kind]});
    }
    return find_changed(comparison, cube, error);
}

char *events_write(const Cube *cube, const char *folder, GError **error)
{
    size_t last = cube->manifest->entries->len - 1;
    g_autoptr(Roster) before = last ? roster_of_segment(cube, 0, NULL) : roster_new(cube);
    g_autoptr(Roster) now = roster_of_segment(cube, last, NULL);
    Comparison comparison = {
        {before, now},
        .dates = {manifest_entry(cube->manifest, 0)->first, manifest_entry(cube->manifest, last)->first}};
    g_autoptr(PartWriter) file =
        compare(&comparison, cube, error)
            ? part_writer_new(cube->workers, folder, comparison.dates[NOW], "events", error)
            : NULL;
    pairing_clear(&comparison.pairing);
    for (EventKind kind = 0; kind < N_EVENT_KINDS; kind++) {
        if (file)
            write_rows(file, comparison.rosters[side_of(kind)], comparison.masks[kind]);
        g_free(comparison.masks[kind]);
    }
    return file ? part_writer_finish(file, error) : NULL;
}
