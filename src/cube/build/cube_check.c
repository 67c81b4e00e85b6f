#include "cube/cube_check.h"

#include "cube/build/rows.h"
#include "cube/store/selection.h"

typedef struct {
    const CubeModel *model;
    const char *folder;
    CubeFindings *findings;
    GHashTable *opened; /* by name, a Segment or NULL */
    GError *failure;    /* one that is no fault of a file */
} Check;

void cube_findings_clear(CubeFindings *findings)
{
    g_clear_pointer(&findings->faults, g_ptr_array_unref);
}

/* `file` is NULL if it did not open. It takes `fault`, which may be NULL. */
static void count_file(Check *check, const StoredFile *file, GError *fault)
{
    check->findings->files++;
    check->findings->bytes += file ? (int64_t)file_map_size(file->map) : 0;
    if (fault && fault->code == DAYBOOK_ERROR_UNBUILT)
        g_ptr_array_add(check->findings->faults, fault);
    else if (fault)
        g_propagate_error(check->failure ? NULL : &check->failure, fault);
}

static void check_leaf(Check *check, char *name)
{
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, name);
    GError *fault = NULL;
    Dictionary *dictionary = dictionary_open(check->folder, alone, &fault);
    if (dictionary)
        dictionary_verify(dictionary, &fault);
    count_file(check, dictionary ? dictionary->files[0] : NULL, fault);
    g_clear_pointer(&dictionary, dictionary_unref);
}

/* A NULL name gives NULL, as does a file that does not open. */
static Segment *check_segment(Check *check, char *name, Segment *base)
{
    Segment *segment = NULL;
    if (!name || g_hash_table_lookup_extended(check->opened, name, NULL, (void **)&segment))
        return segment;
    GError *fault = NULL;
    segment = segment_open(check->model, check->folder, name, base, &fault);
    for (size_t i = 0; segment && i < segment->n_parts; i++)
        for (size_t k = 0; !fault && k < segment->parts[i].n_strips; k++)
            strip_verify(&segment->parts[i].strips[k], &fault);
    count_file(check, segment ? segment->file : NULL, fault);
    g_hash_table_insert(check->opened, name, segment);
    return segment;
}

static void unref_if_any(void *segment)
{
    if (segment)
        segment_unref(segment);
}

bool cube_check_files(const CubeModel *model, const char *folder, const char *text, CubeFindings *findings,
                      GError **error)
{
    *findings = (CubeFindings){.faults = g_ptr_array_new_with_free_func((GDestroyNotify)g_error_free)};
    g_autoptr(Manifest) manifest = text ? manifest_parse(model, text, error) : manifest_new(model);
    if (!manifest)
        return false;
    g_autoptr(GHashTable) opened = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, unref_if_any);
    Check check = {model, folder, findings, opened, NULL};
    for (guint column = 0; column < manifest->leaves->len; column++) {
        const GPtrArray *leaves = manifest->leaves->pdata[column];
        for (guint i = 0; i < leaves->len; i++)
            check_leaf(&check, leaves->pdata[i]);
    }
    for (guint i = 0; i < manifest->entries->len; i++) {
        const ManifestEntry *entry = manifest_entry(manifest, i);
        Segment *base = check_segment(&check, entry->base, NULL);
        if (base || !entry->base)
            check_segment(&check, entry->rows, base);
        check_segment(&check, entry->aggregates, NULL);
        check_segment(&check, entry->events.file, NULL);
    }
    for (guint i = 0; i < manifest->summaries->len; i++) {
        check_segment(&check, manifest_summary(manifest, i)->groups, NULL);
        check_segment(&check, manifest_summary(manifest, i)->aggregates, NULL);
    }
    if (check.failure)
        g_propagate_error(error, check.failure);
    return !check.failure;
}

bool cube_next_segment(const Cube *cube, Date from, Date *first, Date *last)
{
    for (size_t i = manifest_seek(cube->manifest, from); i < cube->manifest->entries->len; i++) {
        const ManifestEntry *entry = manifest_entry(cube->manifest, i);
        *first = entry->first;
        *last = entry->last;
        if (entry->rows)
            return true;
    }
    return false;
}

/* Of any number of rows, whatever their order. */
typedef struct {
    uint64_t count, sum;
} Digest;

static void mix_column(uint64_t *hashes, const Datum *data, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        uint64_t mixed = ((hashes[i] ^ (uint64_t)data[i]) + 1) * 0x9E3779B97F4A7C15;
        mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93;
        hashes[i] = mixed ^ mixed >> 29;
    }
}

/* `present` may be NULL for all. */
static void digest_add(Digest *digest, const uint64_t *hashes, const Datum *present, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        bool counts = !present || present[i] == 1;
        digest->count += counts;
        digest->sum += counts ? hashes[i] : 0;
    }
}

static Digest digest_of_rows(const Rows *rows)
{
    Digest digest = {0};
    for (size_t start = 0; start < rows->count; start += BLOCK_ROWS) {
        uint64_t hashes[BLOCK_ROWS] = {0};
        size_t n = MIN(rows->count - start, BLOCK_ROWS);
        for (size_t i = 0; i < rows->n_columns; i++)
            mix_column(hashes, rows->columns[i] + start, n);
        digest_add(&digest, hashes, NULL, n);
    }
    return digest;
}

static bool digest_part(Digest *digest, const Cube *cube, const Part *part, GError **error)
{
    g_autoptr(GPtrArray) strips = g_ptr_array_new();
    for (size_t i = 0; i < cube->n_columns; i++)
        strips_need(strips, part->columns[i]);
    strips_need(strips, part->present);
    if (!cube_verify(cube, strips, NULL, error))
        return false;
    for (size_t block = 0; block < blocks_of(part->rows); block++) {
        uint64_t hashes[BLOCK_ROWS] = {0};
        Datum data[BLOCK_ROOM];
        size_t n = rows_in_block(part->rows, block);
        for (size_t i = 0; i < cube->n_columns; i++) {
            strip_decode(part->columns[i], block, n, cube->kernels, data);
            mix_column(hashes, data, n);
        }
        if (part->present)
            strip_decode(part->present, block, n, cube->kernels, data);
        digest_add(digest, hashes, part->present ? data : NULL, n);
    }
    return true;
}

bool cube_segment_matches(const Cube *cube, Date date, Duck *duck, const char *select, const char *scratch,
                          bool *matches, GError **error)
{
    const Segment *segment = cube->segments[manifest_seek(cube->manifest, date)];
    Digest stored = {0};
    for (size_t i = 0; i < segment->n_parts; i++)
        if (!digest_part(&stored, cube, &segment->parts[i], error))
            return false;
    g_autoptr(Manifest) texts = manifest_without_entries(cube->manifest);
    g_autoptr(Rows) rows = rows_read(cube, cube->model->columns, duck, select, scratch, texts, error);
    if (!rows)
        return false;
    Digest given = digest_of_rows(rows);
    *matches = given.count == stored.count && given.sum == stored.sum;
    return true;
}

void cube_segment_discard(const Cube *cube, Date date)
{
    stored_file_damaged(cube->segments[manifest_seek(cube->manifest, date)]->file, NULL);
}
