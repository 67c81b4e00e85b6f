#include "mart/job/batch.h"

#include "base/file.h"
#include "mart/batch_log.h"
#include "mart/catalog_sql.h"
#include "mart/checksums.h"
#include "mart/model_change.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static bool move_into_mart(Part *part, const char *folder, GError **error)
{
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *path = g_strdup_printf("%s/%s-%s.parquet", folder, date_text(part->date).text, unique);
    struct stat status;
    if (!checksum_seal(part->path, &part->own_checksum, error))
        return false;
    if (rename(part->path, path) != 0 || stat(path, &status) != 0)
        return error_from_errno(error, "create", path);
    g_free(part->path);
    part->path = g_steal_pointer(&path);
    part->bytes = status.st_size;
    return true;
}

static bool is_in_folder(const Part *part, const char *folder)
{
    return g_str_has_prefix(part->path, folder) && part->path[strlen(folder)] == '/';
}

/* Folders are synced up to the home, since the first batch has just made them. */
static bool make_durable(const Batch *batch, const char *home, GError **error)
{
    g_autofree char *folder = home_folder(home, AREA_MART, batch->cube->name);
    if (!file_make_folder(folder, error))
        return false;
    for (guint i = 0; i < batch->after->len; i++) {
        Part *part = batch->after->pdata[i];
        /* One that an undo brings back is there already. */
        if (!part->id && !is_in_folder(part, folder) && !move_into_mart(part, folder, error))
            return false;
    }
    for (Area area = AREA_MART; area < AREA_STAGING && batch->before->len == 0; area++) {
        g_autofree char *parent = home_folder(home, area, NULL);
        if (g_file_test(parent, G_FILE_TEST_IS_DIR) && !(file_sync(parent, error) && file_sync(home, error)))
            return false;
    }
    return file_sync(folder, error);
}

static RefreshSummary count_changes(const Batch *batch)
{
    RefreshSummary changes = {0};
    for (guint i = 0; i < batch->revisions->len; i++) {
        Date date = g_array_index(batch->revisions, Revision, i).date;
        g_autoptr(GPtrArray) before = parts_between(batch->before, date, date);
        g_autoptr(GPtrArray) after = parts_between(batch->after, date, date);
        ++*(!before->len ? &changes.loaded : !after->len ? &changes.removed : &changes.replaced);
        changes.rows += parts_rows(after);
    }
    changes.rebuilt = batch->n_built - changes.loaded - changes.replaced - changes.removed;
    return changes;
}

static void append_count(GString *out, const char *verb, size_t count)
{
    if (count)
        g_string_append_printf(out, "%s%s %zu %s", out->len ? ", " : "", verb, count,
                               count == 1 ? "date" : "dates");
}

/* A date's first load is no correction, so its rows are left out. */
static void append_difference(GString *out, const Batch *batch)
{
    Difference all = {0};
    for (guint i = 0; i < batch->revisions->len; i++) {
        const Revision *revision = &g_array_index(batch->revisions, Revision, i);
        g_autoptr(GPtrArray) before = parts_between(batch->before, revision->date, revision->date);
        if (before->len == 0)
            continue;
        all = (Difference){all.added + revision->difference.added, all.changed + revision->difference.changed,
                           all.removed + revision->difference.removed,
                           all.is_unknown || revision->difference.is_unknown, true};
    }
    g_autofree char *text = difference_describe(&all);
    if (all.is_revision)
        g_string_append_printf(out, "; %s", text);
}

static char *describe(const Batch *batch, const RefreshSummary *changes)
{
    enum {
        INPUTS_SHOWN = 3
    };
    g_autoptr(GString) text = g_string_new(NULL);
    append_count(text, "loaded", changes->loaded);
    append_count(text, "replaced", changes->replaced);
    append_count(text, "removed", changes->removed);
    append_count(text, "rebuilt", changes->rebuilt);
    g_autoptr(GHashTable) inputs = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < batch->after->len; i++) {
        const Part *part = batch->after->pdata[i];
        if (!part->id && g_hash_table_add(inputs, part->input) && g_hash_table_size(inputs) <= INPUTS_SHOWN)
            g_string_append_printf(text, "%s%s", g_hash_table_size(inputs) > 1 ? ", " : " from ",
                                   part->input);
    }
    if (g_hash_table_size(inputs) > INPUTS_SHOWN)
        g_string_append_printf(text, " and %u more", g_hash_table_size(inputs) - INPUTS_SHOWN);
    append_difference(text, batch);
    const Undoing *undoing = batch->undoing;
    g_autofree char *cause = !undoing ? g_strdup("")
                             : undoing->withdrawer
                                 ? g_strdup_printf("withdrawn by %s: ", undoing->withdrawer)
                                 : g_strdup_printf("undid batch %" G_GINT64_FORMAT ": ", undoing->batch);
    return g_utf8_make_valid(g_string_prepend(text, cause)->str, -1);
}

/* Those that gave new parts, or else those whose parts were removed. */
static char *name_feeds(const Batch *batch, bool is_removal)
{
    g_autoptr(GPtrArray) parts =
        parts_between(is_removal ? batch->before : batch->after, batch->first_built, batch->last_built);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        if ((is_removal || !part->id) && g_hash_table_add(seen, part->feed))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", part->feed);
    }
    return g_string_free(names, names->len == 0);
}

static bool write_log(const Batch *batch, Catalog *catalog, int64_t version, const RefreshSummary *changes,
                      int64_t *id, GError **error)
{
    if (batch->n_built == 0)
        return true;
    bool is_withdrawal = batch->undoing && batch->undoing->withdrawer;
    const char *outcome = is_withdrawal       ? "withdrawn"
                          : batch->undoing    ? "undone"
                          : changes->replaced ? "replaced"
                          : changes->loaded   ? "loaded"
                          : changes->removed  ? "removed"
                                              : "rebuilt";
    bool is_removal = is_withdrawal || (changes->removed && !changes->replaced && !changes->loaded);
    bool is_from_mart = batch->undoing || g_str_equal(outcome, "rebuilt");
    g_autofree char *description = describe(batch, changes);
    g_autofree char *feeds = name_feeds(batch, is_removal);
    BatchEntry entry =
        batch_entry_of_load(batch->cube->name, batch->first_built, batch->last_built, description);
    entry.job = batch->undoing ? "undo" : "load";
    entry.source_store = is_from_mart ? "mart" : "feed";
    entry.source_table = is_from_mart ? batch->cube->name : feeds;
    entry.operation = is_removal ? "delete" : changes->loaded && !changes->replaced ? "insert" : "update";
    entry.rows = is_withdrawal ? parts_rows(batch->before) - parts_rows(batch->after) : changes->rows;
    BatchEnd end = {.outcome = outcome, .is_completed = true, .version = version, .started = batch->started};
    return batch_log_add(catalog, &entry, &end, id, error);
}

static bool write_revisions(const Batch *batch, Catalog *catalog, int64_t version, int64_t id, GError **error)
{
    Ledger ledger = {catalog, batch->cube->name, version, id, batch->undoing, batch->before, batch->after};
    for (guint i = 0; i < batch->revisions->len; i++)
        if (!revision_record(&ledger, &g_array_index(batch->revisions, Revision, i), error))
            return false;
    return true;
}

static bool insert_part(Part *part, Catalog *catalog, const char *cube, int64_t version, GError **error)
{
    g_autofree char *file = g_path_get_basename(part->path);
    int64_t schema;
    return schema_store(part->schema, catalog, &schema, error) &&
           (!part->own_checksum ||
            checksum_note(catalog, AREA_MART, cube, file, part->own_checksum, error)) &&
           catalog_integer(
               catalog,
               "INSERT INTO parts (cube, date, feed, input, file, rows, bytes, digest, schema, lookups,"
               " born, carried_from) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, ?)) RETURNING id",
               BIND(TEXT(cube), INTEGER(part->date), TEXT(part->feed), TEXT(part->input), TEXT(file),
                    INTEGER(part->rows), INTEGER(part->bytes), INTEGER((int64_t)part->digest),
                    INTEGER(schema), TEXT(part->lookups), INTEGER(version), INTEGER(part->carried_from),
                    INTEGER(NO_DATE)),
               &part->id, error);
}

static bool write_parts(const Batch *batch, Catalog *catalog, int64_t version, GError **error)
{
    g_autoptr(GPtrArray) before = parts_between(batch->before, batch->first_built, batch->last_built);
    g_autoptr(GPtrArray) after = parts_between(batch->after, batch->first_built, batch->last_built);
    g_autoptr(GHashTable) staying = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < after->len; i++) {
        Part *part = after->pdata[i];
        g_hash_table_add(staying, part);
        if (!part->id && !insert_part(part, catalog, batch->cube->name, version, error))
            return false;
    }
    for (guint i = 0; i < before->len; i++) {
        const Part *part = before->pdata[i];
        if (!part->is_away &&
            !catalog_run(catalog, "UPDATE parts SET departed = NULL WHERE id = ? AND departed",
                         BIND(INTEGER(part->id)), error))
            return false;
        if (!g_hash_table_contains(staying, part) &&
            !catalog_run(catalog, "UPDATE parts SET died = ? WHERE id = ?",
                         BIND(INTEGER(version), INTEGER(part->id)), error))
            return false;
    }
    return true;
}

bool batch_next_version(Catalog *catalog, int64_t *version, GError **error)
{
    return catalog_integer(catalog, "UPDATE state SET version = version + 1 RETURNING version", NULL, version,
                           error);
}

bool batch_write_cube(Catalog *catalog, const CubeModel *model, const CubeWriter *writer, int64_t version,
                      GError **error)
{
    g_auto(GStrv) names = cube_writer_files(writer);
    json_auto_t *array = json_array();
    for (char **name = names; *name; name++)
        json_array_append_new(array, json_string(*name));
    g_autofree char *files = json_dumps(array, JSON_COMPACT);
    g_autofree char *manifest = cube_writer_manifest(writer);
    g_autofree char *key = change_spell_key(model);
    const char *cube = model->name;
    return catalog_run(catalog,
                       "UPDATE cube_files SET died = ?2 WHERE cube = ?1 AND died IS NULL"
                       " AND file NOT IN (SELECT value FROM json_each(?3))",
                       BIND(TEXT(cube), INTEGER(version), TEXT(files)), error) &&
           catalog_run(
               catalog,
               "INSERT INTO cube_files (cube, born, file) SELECT DISTINCT ?1, ?2, value FROM json_each(?3)"
               " WHERE value NOT IN (SELECT file FROM cube_files WHERE cube = ?1 AND died IS NULL)",
               BIND(TEXT(cube), INTEGER(version), TEXT(files)), error) &&
           catalog_run(catalog, "UPDATE manifests SET died = ?2 WHERE cube = ?1 AND died IS NULL",
                       BIND(TEXT(cube), INTEGER(version)), error) &&
           catalog_run(catalog, "INSERT INTO manifests (cube, born, manifest) VALUES (?, ?, ?)",
                       BIND(TEXT(cube), INTEGER(version), TEXT(manifest)), error) &&
           catalog_run(catalog,
                       "REPLACE INTO cubes (name, date_column, key_columns, kind) VALUES (?, ?, ?, ?)",
                       BIND(TEXT(cube), TEXT(model->date->name), TEXT(key), INTEGER(model->kind)), error);
}

bool batch_commit(const Batch *batch, Catalog *catalog, RefreshSummary *summary, GError **error)
{
    if (!make_durable(batch, catalog_home(catalog), error))
        return false;
    RefreshSummary changes = count_changes(batch);
    g_autoptr(Transaction) transaction = catalog_begin_write(catalog, error);
    int64_t version, id = 0;
    if (!transaction || !batch_next_version(catalog, &version, error) ||
        !write_log(batch, catalog, version, &changes, &id, error) ||
        !write_revisions(batch, catalog, version, id, error) ||
        !write_parts(batch, catalog, version, error) ||
        !batch_write_cube(catalog, batch->cube, batch->writer, version, error) ||
        !transaction_commit(transaction, error))
        return false;
    summary->loaded += changes.loaded;
    summary->replaced += changes.replaced;
    summary->removed += changes.removed;
    summary->rebuilt += changes.rebuilt;
    summary->rows += changes.rows;
    return true;
}
