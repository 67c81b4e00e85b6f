#include "mart/feed/loader.h"

#include "base/file.h"
#include "base/sql.h"
#include "mart/catalog_sql.h"
#include "mart/feed/function.h"
#include "model/former_names.h"

#include <string.h>

/* Beyond this DuckDB spills to disk. It leaves room for the cube's writer beside it. */
#define MEMORY_LIMIT "1500MB"

/* Version 2 stores the lines as differences, at almost no cost. Larger dictionaries take a third more time
 * and save little. */
#define PARQUET_OPTIONS                                                                                      \
    "FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, PARQUET_VERSION V2, WRITE_BLOOM_FILTER false,"   \
    " DICTIONARY_SIZE_LIMIT 2000, USE_TMP_FILE false"

static bool add_column(Catalog *catalog, const char *cube, const char *name, GError **error)
{
    return catalog_run(catalog, "INSERT OR IGNORE INTO columns (cube, name) VALUES (?, lower(?))",
                       BIND(TEXT(cube), TEXT(name)), error);
}

/* A renamed column keeps the id that it first had. */
static void pass_on_ids(Loader *loader, const CubeModel *cube)
{
    g_autofree void **ids = g_new(void *, cube->n_stored);
    for (size_t i = 0; i < cube->n_stored; i++) {
        g_autofree char *first = g_ascii_strdown(column_first_name(cube->columns->pdata[i]), -1);
        ids[i] = g_hash_table_lookup(loader->column_ids, first);
    }
    for (size_t i = 0; i < cube->n_stored; i++)
        g_hash_table_insert(loader->column_ids,
                            g_ascii_strdown(((const Column *)cube->columns->pdata[i])->name, -1), ids[i]);
}

static bool load_column_ids(Loader *loader, const CubeModel *model, const Schema *schema, Catalog *catalog,
                            GError **error)
{
    const char *cube = model->name;
    g_autoptr(Transaction) transaction = catalog_begin_write(catalog, error);
    if (!transaction || !add_column(catalog, cube, LINE_COLUMN, error))
        return false;
    for (size_t i = 0; i < schema->n_slots; i++)
        if (!add_column(catalog, cube, cube_first_name(model, schema->slots[i].name), error) ||
            !add_column(catalog, cube, schema->slots[i].name, error))
            return false;
    g_auto(Rows) rows =
        catalog_rows(catalog, "SELECT name, id FROM columns WHERE cube = ?", BIND(TEXT(cube)));
    while (rows_next(&rows))
        g_hash_table_insert(loader->column_ids, g_strdup(rows_text(&rows, 0)),
                            GINT_TO_POINTER(rows_integer(&rows, 1)));
    pass_on_ids(loader, model);
    return rows_finish(&rows, error) && transaction_commit(transaction, error);
}

static bool configure(Duck *duck, const Model *model, GError **error)
{
    g_autoptr(GString) sql = g_string_new("SET memory_limit = '" MEMORY_LIMIT "';"
                                          "SET preserve_insertion_order = false;"
                                          "SET enable_external_file_cache = false;"
                                          "SET file_search_path = ");
    sql_text(sql, model->folder);
    return duck_run(duck, sql->str, error);
}

Loader *loader_open(const Model *model, const CubeModel *cube, const Schema *schema, Catalog *catalog,
                    GError **error)
{
    g_autoptr(Loader) loader = g_new0(Loader, 1);
    loader->catalog = catalog;
    g_mutex_init(&loader->converter.mutex);
    g_mutex_init(&loader->tally.mutex);
    loader->folder = home_folder(model->home, AREA_STAGING, cube->name);
    loader->column_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    loader->signs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_strfreev);
    if (!file_make_folder(loader->folder, error) || !load_column_ids(loader, cube, schema, catalog, error))
        return NULL;

    g_autofree char *spill = g_build_filename(loader->folder, "spill", NULL);
    loader->duck = duck_open(spill, error);
    if (!loader->duck || !configure(loader->duck, model, error))
        return NULL;
    loader->csv = csv_scan_register(loader->duck, error);
    if (!loader->csv || !converter_register(&loader->converter, loader->duck, error) ||
        !tally_register(&loader->tally, loader->duck, error))
        return NULL;
    return g_steal_pointer(&loader);
}

void loader_close(Loader *loader)
{
    g_clear_pointer(&loader->duck, duck_close);
    tally_clear(&loader->tally);
    g_mutex_clear(&loader->converter.mutex);
    g_mutex_clear(&loader->tally.mutex);
    g_hash_table_unref(loader->column_ids);
    g_free(loader->folder);
    g_hash_table_unref(loader->signs);
    g_free(loader);
}

char *loader_new_path(Loader *loader)
{
    return g_strdup_printf("%s/%u.parquet", loader->folder, ++loader->n_files);
}

static void append_id(GString *sql, const Loader *loader, const char *name, const char *stored_as)
{
    g_autofree char *key = g_ascii_strdown(name, -1);
    sql_text(sql, stored_as);
    g_string_append_printf(sql, ": %d, ", GPOINTER_TO_INT(g_hash_table_lookup(loader->column_ids, key)));
}

bool loader_write(Loader *loader, const char *select, const Schema *schema, const char *path, GError **error)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql, "COPY (%s) TO ", select);
    sql_text(sql, path);
    g_string_append(sql, " (" PARQUET_OPTIONS ", FIELD_IDS {");
    for (size_t i = 0; i < schema->n_slots; i++)
        append_id(sql, loader, schema->slots[i].name, schema->slots[i].stored_as);
    append_id(sql, loader, LINE_COLUMN, LINE_COLUMN);
    g_string_append(sql, "})");
    return duck_run(loader->duck, sql->str, error);
}

char *loader_ask(Loader *loader, const char *select, GError **error)
{
    g_autofree char *sql = g_strdup_printf("SELECT answer::VARCHAR FROM (%s) AS answers (answer)", select);
    g_auto(duckdb_result) result = {0};
    if (!duck_query(loader->duck, sql, &result, error))
        return NULL;
    g_auto(duckdb_data_chunk) chunk = duckdb_fetch_chunk(result);
    if (!chunk || duckdb_data_chunk_get_size(chunk) == 0)
        return NULL;
    Argument answers = function_argument(chunk, 0);
    size_t length;
    const char *text = argument_is_set(&answers, 0) ? argument_text(&answers, 0, &length) : NULL;
    return text ? g_strndup(text, length) : NULL;
}

GPtrArray *loader_ask_rows(Loader *loader, const char *select, GError **error)
{
    g_auto(duckdb_result) result = {0};
    if (!duck_query(loader->duck, select, &result, error))
        return NULL;
    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    idx_t n_columns = duckdb_column_count(&result);
    for (duckdb_data_chunk chunk; (chunk = duckdb_fetch_chunk(result)); duckdb_destroy_data_chunk(&chunk)) {
        for (idx_t row = 0; row < duckdb_data_chunk_get_size(chunk); row++) {
            char **cells = g_new0(char *, n_columns + 1);
            for (idx_t i = 0; i < n_columns; i++) {
                Argument column = function_argument(chunk, i);
                size_t length = 0;
                const char *text = argument_is_set(&column, row) ? argument_text(&column, row, &length) : "";
                cells[i] = g_strndup(text, length);
            }
            g_ptr_array_add(rows, cells);
        }
    }
    return rows;
}

bool duck_error_is_system(const GError *error)
{
    return g_str_has_prefix(error->message, "Out of Memory") || g_str_has_prefix(error->message, "FATAL") ||
           g_str_has_prefix(error->message, "IO Error: Could not write");
}

char *duck_error_cause(const GError *error)
{
    const char *message = error->message;
    const char *kind = strstr(message, " Error: ");
    if (kind && kind - message < 20)
        message = kind + strlen(" Error: ");
    const char *quote = strstr(message, "\nLINE ");
    char *cause = quote ? g_strndup(message, (size_t)(quote - message)) : g_strdup(message);
    return g_strstrip(g_strdelimit(cause, "\n", ' '));
}
