#include "mart/job/traces.h"

#include "base/file.h"
#include "base/sql.h"
#include "mart/checksums.h"
#include "mart/part_sql.h"

#include <unistd.h>

static Schema *identity_of_events(const Job *job)
{
    Schema *identity = schema_new();
    for (const Slot *slot = job->schema->slots; slot < job->schema->slots + job->schema->n_slots; slot++)
        if (job->key->len ? g_ptr_array_find_with_equal_func(job->key, slot->name, g_str_equal, NULL)
                          : !slot->origin && !g_str_equal(slot->name, job->cube->date->name))
            schema_add(identity, slot->name, slot->type, NULL);
    return identity;
}

static void select_from_rows(const Job *job, const GPtrArray *parts, GString *sql)
{
    g_autoptr(Schema) identity = identity_of_events(job);
    sql_name(g_string_append(sql, "SELECT "), job->cube->date->name);
    g_string_append(sql, " - DATE '1970-01-01' AS day, hash(1");
    for (size_t i = 0; i < identity->n_slots; i++) {
        sql_name(g_string_append(sql, ", "), identity->slots[i].name);
        g_string_append(sql, identity->slots[i].type.kind == TYPE_TIMESTAMP ? "::TIME" : "");
    }
    g_string_append(sql, ") AS event FROM (");
    schema_add(identity, job->cube->date->name, job->cube->date->type, NULL);
    parts_select(parts, identity, sql);
    g_string_append_c(sql, ')');
}

/* The hashes depend on the columns, their types and DuckDB's version. Those made otherwise are dropped. */
static bool prepare_folder(const Job *job, const char *folder, GError **error)
{
    g_autoptr(GString) recipe = g_string_new(duckdb_library_version());
    g_autoptr(GPtrArray) none = parts_new();
    select_from_rows(job, none, g_string_append_c(recipe, '\n'));
    g_autofree char *path = g_build_filename(folder, TRACES_RECIPE, NULL);
    g_autofree char *found = NULL;
    if (g_file_get_contents(path, &found, NULL, NULL) && g_str_equal(found, recipe->str))
        return true;
    return file_remove_tree(folder, error) && file_make_folder(folder, error) && file_sync(folder, error) &&
           file_replace(path, recipe->str, error);
}

/* Makes none of a part whose copy is damaged. */
static bool make_trace(Job *job, Part *part, const char *name, GError **error)
{
    g_autoptr(GPtrArray) alone = parts_of_one(part);
    if (!publisher_fetch(job->publisher, alone, error))
        return false;
    if (part_is_missing(part))
        return true;
    g_autofree char *draft = loader_new_path(job->loader);
    g_autoptr(GString) sql = g_string_new("COPY (");
    select_from_rows(job, alone, sql);
    sql_text(g_string_append(sql, " ORDER BY event) TO "), draft);
    g_string_append(sql, " (FORMAT parquet, COMPRESSION zstd, PARQUET_VERSION V2, USE_TMP_FILE false)");
    bool is_written = duck_run(job->loader->duck, sql->str, error);
    unlink(part->path);
    return is_written && checksum_store(job->catalog, AREA_TRACES, job->cube->name, name, draft, error);
}

/* Of the paths of the traces of those parts that have no file in the mart. */
static GPtrArray *gather_traces(Job *job, const GPtrArray *parts, GError **error)
{
    g_autofree char *folder = home_folder(job->model->home, AREA_TRACES, job->cube->name);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    bool is_prepared = false;
    for (guint i = 0; i < parts->len; i++) {
        Part *part = parts->pdata[i];
        if (!part->is_away || part_is_lost(part) || !part_is_missing(part))
            continue;
        if (!is_prepared && !(is_prepared = prepare_folder(job, folder, error)))
            return NULL;
        g_autofree char *name = g_path_get_basename(part->path);
        g_autofree char *path = g_build_filename(folder, name, NULL);
        bool is_sound =
            access(path, F_OK) == 0 && checksum_vouch(job->catalog, AREA_TRACES, job->cube->name, name, NULL);
        if (!is_sound && !make_trace(job, part, name, error))
            return NULL;
        if (access(path, F_OK) == 0)
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    return g_steal_pointer(&paths);
}

bool traces_select(Job *job, const GPtrArray *parts, GString *sql, GError **error)
{
    g_autoptr(GPtrArray) paths = gather_traces(job, parts, error);
    if (!paths)
        return false;
    g_autoptr(GPtrArray) present = parts_present(parts);
    select_from_rows(job, present, sql);
    for (guint i = 0; i < paths->len; i++)
        sql_path(g_string_append(sql, i ? ", " : " UNION ALL SELECT day, event FROM read_parquet(["),
                 paths->pdata[i]);
    g_string_append(sql, paths->len ? "], hive_partitioning = false)" : "");
    return true;
}
