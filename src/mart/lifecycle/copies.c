#include "mart/lifecycle/copies.h"

#include "base/file.h"
#include "base/sql.h"
#include "mart/catalog_sql.h"
#include "mart/lock.h"
#include "mart/part_sql.h"
#include "query/summary_plan.h"

#include <unistd.h>

/* Every reader of Parquet knows version 1's encodings. */
#define COPY_OPTIONS                                                                                         \
    "FORMAT parquet, COMPRESSION zstd, PARQUET_VERSION V1, WRITE_BLOOM_FILTER false,"                        \
    " DICTIONARY_SIZE_LIMIT 10000, USE_TMP_FILE false"

static Schema *derived_slots(const CubeModel *cube, const Part *part)
{
    Schema *derived = schema_new();
    for (size_t i = cube->n_stored; i < cube->columns->len; i++) {
        const Column *column = cube->columns->pdata[i];
        bool is_taken = false;
        for (size_t k = 0; k < part->schema->n_slots; k++)
            is_taken |= g_ascii_strcasecmp(part->schema->slots[k].stored_as, column->name) == 0;
        g_autofree char *name = g_strconcat(is_taken ? "daybook_derived_" : "", column->name, NULL);
        schema_add(derived, name, column->type, lasting_id_of_field(cube, cube->fields->pdata[i]).text);
    }
    return derived;
}

/* In the key's order, one contract is in one row group of each file. */
static bool write_file(Keeper *keeper, const Part *part, const char *path, GError **error)
{
    g_autoptr(GString) sql = g_string_new("COPY (FROM (");
    part_select_whole(part, keeper->cube, part->derived, sql);
    g_string_append(sql, ") ORDER BY ");
    for (guint i = 0; i < keeper->cube->key->len; i++) {
        const Slot *slot = schema_find(part->schema, ((const Column *)keeper->cube->key->pdata[i])->name);
        if (!slot)
            continue;
        sql_name(sql, slot->stored_as);
        g_string_append(sql, ", ");
    }
    sql_text(g_string_append(sql, LINE_COLUMN ") TO "), path);
    return duck_run(keeper->loader->duck, g_string_append(sql, " (" COPY_OPTIONS ")")->str, error);
}

static char *fingerprint(Keeper *keeper, const Part *part, const char *path, GError **error)
{
    g_autoptr(GString) sql = g_string_new("SELECT count(*) || ' ' || coalesce(sum(hash(hash(" LINE_COLUMN);
    for (size_t i = 0; i < part->schema->n_slots; i++)
        sql_name(g_string_append(sql, ", "), part->schema->slots[i].stored_as);
    sql_parquet(g_string_append(sql, "))), 0) FROM "), path);
    return loader_ask(keeper->loader, sql->str, error);
}

static bool compare_rows(Keeper *keeper, const Part *part, const char *path, GError **error)
{
    g_autofree char *original = fingerprint(keeper, part, part->path, error);
    g_autofree char *copied = original ? fingerprint(keeper, part, path, error) : NULL;
    if (!copied)
        return false;
    if (g_ascii_strtoll(original, NULL, 10) != part->rows)
        return error_set(error, DAYBOOK_ERROR_DAMAGED,
                         "%s does not have the %" G_GINT64_FORMAT " rows that were loaded", part->path,
                         part->rows);
    return g_str_equal(original, copied) ||
           error_set(error, DAYBOOK_ERROR_DAMAGED, "the copy of %s does not have its rows", part->path);
}

static bool make_copy(Keeper *keeper, Part *part, GError **error)
{
    g_autofree char *written = loader_new_path(keeper->loader);
    g_autofree char *read_back = loader_new_path(keeper->loader);
    schema_unref(part->derived);
    part->derived = derived_slots(keeper->cube, part);
    bool is_put = write_file(keeper, part, written, error) &&
                  file_measure(written, &part->copy.bytes, &part->copy.checksum, error) &&
                  history_store_put(keeper->store, written, part->copy.key, error);
    unlink(written);
    bool is_made = is_put && history_store_get(keeper->store, &part->copy, read_back, error) &&
                   compare_rows(keeper, part, read_back, error);
    unlink(read_back);
    return is_made;
}

static bool note_pending(Keeper *keeper, const GPtrArray *parts, GError **error)
{
    g_autoptr(Transaction) transaction = catalog_begin_write(keeper->catalog, error);
    for (guint i = 0; transaction && i < parts->len; i++) {
        Part *part = parts->pdata[i];
        g_autofree char *unique = g_uuid_string_random();
        DateText day = date_text(part->date);
        g_free(part->copy.key);
        part->copy.key = g_strdup_printf("%.4s/%s-%s.parquet", day.text, day.text, unique);
        if (!catalog_run(keeper->catalog,
                         "INSERT INTO copies (cube, key, date, state) VALUES (?, ?, ?, 'pending')",
                         BIND(TEXT(keeper->cube->name), TEXT(part->copy.key), INTEGER(part->date)), error))
            return false;
    }
    return transaction && transaction_commit(transaction, error);
}

bool copies_make(Keeper *keeper, const GPtrArray *parts, GError **error)
{
    if (parts->len == 0)
        return true;
    if (!keeper_duck(keeper, error) || !keeper_fetch(keeper, parts, error) ||
        !note_pending(keeper, parts, error))
        return false;
    for (guint i = 0; i < parts->len; i++)
        if (!make_copy(keeper, parts->pdata[i], error))
            return false;
    return true;
}

bool copy_check(Keeper *keeper, Part *part, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (history_store_check(keeper->store, &part->copy, &failure))
        return true;
    if (failure->code != DAYBOOK_ERROR_DAMAGED) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    g_clear_pointer(&part->copy.key, g_free);
    return true;
}

bool copies_record(Keeper *keeper, const GPtrArray *parts, GError **error)
{
    Catalog *catalog = keeper->catalog;
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        int64_t derived = 0;
        if ((part->derived->n_slots && !schema_store(part->derived, catalog, &derived, error)) ||
            !catalog_run(catalog,
                         "UPDATE copies SET part = NULL, state = 'obsolete', died = ? WHERE part = ?",
                         BIND(INTEGER(keeper->version), INTEGER(part->id)), error) ||
            !catalog_run(
                catalog,
                "UPDATE copies SET part = ?, state = 'live', bytes = ?, checksum = ?, derived = nullif(?, 0)"
                " WHERE cube = ? AND key = ?",
                BIND(INTEGER(part->id), INTEGER(part->copy.bytes), INTEGER((int64_t)part->copy.checksum),
                     INTEGER(derived), TEXT(keeper->cube->name), TEXT(part->copy.key)),
                error))
            return false;
    }
    return true;
}

typedef struct {
    char *key;
    bool is_kept;
} Leftover;

static void leftover_clear(void *leftover)
{
    g_free(((Leftover *)leftover)->key);
}

static GArray *find_leftovers(Keeper *keeper, GError **error)
{
    g_autoptr(GArray) leftovers = g_array_new(false, false, sizeof(Leftover));
    g_array_set_clear_func(leftovers, leftover_clear);
    g_auto(Rows) rows = catalog_rows(
        keeper->catalog,
        "SELECT key, state = 'replaced', died FROM copies WHERE cube = ? AND state NOT IN ('live', 'aside')",
        BIND(TEXT(keeper->cube->name)));
    while (rows_next(&rows)) {
        int64_t died = rows_integer(&rows, 2);
        if (!died || !lock_versions_are_held(keeper->model->home, 0, died))
            g_array_append_vals(leftovers, &(Leftover){g_strdup(rows_text(&rows, 0)), rows_integer(&rows, 1)},
                                1);
    }
    return rows_finish(&rows, error) ? g_steal_pointer(&leftovers) : NULL;
}

static bool clear_away(HistoryStore *store, const Leftover *leftover, GError **error)
{
    g_autofree char *aside = g_strconcat(HISTORY_REPLACED, leftover->key, NULL);
    if (leftover->is_kept)
        return history_store_move(store, leftover->key, aside, error);
    return history_store_delete(store, leftover->key, error) && history_store_delete(store, aside, error);
}

/* An idle server lets go of its version within a second or so. A longer reader leaves the files to the next
 * job. */
static bool await_readers(Keeper *keeper, GError **error)
{
    enum {
        GLANCES = 60,
        GLANCE_MICROS = 50000
    };
    int64_t died;
    if (!catalog_integer(keeper->catalog, "SELECT max(died) FROM copies WHERE cube = ? AND state <> 'aside'",
                         BIND(TEXT(keeper->cube->name)), &died, error))
        return false;
    for (int i = 0; died && i < GLANCES && lock_versions_are_held(keeper->model->home, 0, died); i++)
        g_usleep(GLANCE_MICROS);
    return true;
}

bool copies_tidy(Keeper *keeper, GError **error)
{
    if (keeper->options->is_dry_run || !keeper->store)
        return true;
    g_autoptr(GArray) leftovers = await_readers(keeper, error) ? find_leftovers(keeper, error) : NULL;
    if (!leftovers || leftovers->len == 0)
        return leftovers != NULL;
    if (!catalog_settle(keeper->catalog, error))
        return false;
    for (guint i = 0; i < leftovers->len; i++)
        if (!clear_away(keeper->store, &g_array_index(leftovers, Leftover, i), error))
            return false;
    g_autoptr(Transaction) transaction = catalog_begin_write(keeper->catalog, error);
    for (guint i = 0; transaction && i < leftovers->len; i++) {
        const Leftover *leftover = &g_array_index(leftovers, Leftover, i);
        if (!catalog_run(keeper->catalog,
                         leftover->is_kept ? "UPDATE copies SET state = 'aside' WHERE cube = ? AND key = ?"
                                           : "DELETE FROM copies WHERE cube = ? AND key = ?",
                         BIND(TEXT(keeper->cube->name), TEXT(leftover->key)), error))
            return false;
    }
    return transaction && transaction_commit(transaction, error);
}
