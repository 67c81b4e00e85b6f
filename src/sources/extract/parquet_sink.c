/* DuckDB writes the file, on a thread of its own, from a table function that takes blocks off a queue. */
#include "base/sql.h"
#include "sources/extract/duck_block.h"
#include "sources/extract/sink.h"

#define QUEUE_BYTES ((size_t)32 << 20)

/* A group of rows is held in memory, so wide rows make smaller ones. */
#define GROUP_BYTES ((size_t)48 << 20)
#define GROUP_ROWS 122880

typedef struct {
    Sink sink;
    char *path, *name;
    ParquetUse use;
    const GArray *columns;
    bool in_order;
    Duck *duck;
    GThread *thread;
    size_t row_bytes; /* in the first block */
    GMutex mutex;     /* of all that follows */
    GCond changed;
    GQueue blocks;
    size_t queued_bytes;
    bool has_all, is_abandoned;
    GError *failure;
} ParquetSink;

static void bind(duckdb_bind_info info)
{
    const ParquetSink *parquet = duckdb_bind_get_extra_info(info);
    for (guint i = 0; i < parquet->columns->len; i++) {
        const DbColumn *column = DB_COLUMN(parquet->columns, i);
        g_auto(duckdb_logical_type) type = duck_block_type(column);
        duckdb_bind_add_result_column(info, column->name, type);
    }
}

static void start_scan(duckdb_init_info info)
{
    const ParquetSink *parquet = duckdb_init_get_extra_info(info);
    duckdb_init_set_max_threads(info, parquet->in_order ? 1 : g_get_num_processors());
}

static void release_held(void *data)
{
    g_clear_pointer((GBytes **)data, g_bytes_unref);
    g_free(data);
}

/* Each thread holds the block that its last chunk points into. */
static void start_thread(duckdb_init_info info)
{
    duckdb_init_set_init_data(info, g_new0(GBytes *, 1), release_held);
}

static GBytes *take_block(ParquetSink *parquet, bool *is_abandoned)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&parquet->mutex);
    while (parquet->blocks.length == 0 && !parquet->has_all)
        g_cond_wait(&parquet->changed, &parquet->mutex);
    GBytes *block = g_queue_pop_head(&parquet->blocks);
    parquet->queued_bytes -= block ? g_bytes_get_size(block) : 0;
    *is_abandoned = parquet->is_abandoned;
    g_cond_broadcast(&parquet->changed);
    return block;
}

static void produce(duckdb_function_info info, duckdb_data_chunk chunk)
{
    ParquetSink *parquet = duckdb_function_get_extra_info(info);
    GBytes **held = duckdb_function_get_local_init_data(info);
    bool is_abandoned;
    g_clear_pointer(held, g_bytes_unref);
    *held = take_block(parquet, &is_abandoned);
    if (is_abandoned)
        duckdb_function_set_error(info, "abandoned");
    else if (*held)
        duck_block_fill(*held, parquet->columns, chunk);
}

static bool register_rows(ParquetSink *parquet, GError **error)
{
    return duck_register_table(parquet->duck,
                               &(DuckTableFunction){"daybook_rows", parquet, .bind = bind,
                                                    .start = start_scan, .start_thread = start_thread,
                                                    .produce = produce},
                               error);
}

static void *write_file(void *data)
{
    ParquetSink *parquet = data;
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql, "SET preserve_insertion_order = %s; COPY (FROM daybook_rows()) TO ",
                    parquet->in_order ? "true" : "false");
    sql_text(sql, parquet->path);
    g_string_append_printf(sql, " (FORMAT parquet, USE_TMP_FILE false, WRITE_BLOOM_FILTER false, %s",
                           parquet->use == PARQUET_TO_KEEP
                               ? "COMPRESSION zstd, COMPRESSION_LEVEL 1, DICTIONARY_SIZE_LIMIT 2000"
                               : "COMPRESSION lz4_raw, DICTIONARY_SIZE_LIMIT 0");
    g_string_append_printf(sql, ", ROW_GROUP_SIZE %zu)",
                           CLAMP(GROUP_BYTES / parquet->row_bytes, 1, GROUP_ROWS));
    g_autoptr(GError) failure = NULL;
    duck_run(parquet->duck, sql->str, &failure);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&parquet->mutex);
    parquet->failure = g_steal_pointer(&failure);
    g_cond_broadcast(&parquet->changed);
    return NULL;
}

static bool parquet_open(Sink *sink, const char *name, const GArray *columns, bool in_order, GError **error)
{
    ParquetSink *parquet = (ParquetSink *)sink;
    parquet->name = g_strdup(name);
    parquet->columns = columns;
    parquet->in_order = in_order;
    parquet->duck = duck_open("", error);
    return parquet->duck && register_rows(parquet, error);
}

static GBytes *parquet_encode(const Sink *sink, const RowBatch *batch, GError **error)
{
    GBytes *block = duck_block_encode(batch, error);
    if (!block)
        g_prefix_error(error, "%s, ", ((const ParquetSink *)sink)->name);
    return block;
}

static void start_writing(ParquetSink *parquet, size_t row_bytes)
{
    parquet->row_bytes = row_bytes;
    parquet->thread = g_thread_new("parquet", write_file, parquet);
}

static bool check_written(const ParquetSink *parquet, GError **error)
{
    if (!parquet->failure)
        return true;
    const char *cause = strrchr(parquet->failure->message, '"');
    return error_set(error, DAYBOOK_ERROR_FAILED, "cannot write the rows of %s: %s", parquet->name,
                     cause && cause[1] == ':' ? cause + 3 : parquet->failure->message);
}

static bool parquet_write(Sink *sink, GBytes *encoded, GError **error)
{
    ParquetSink *parquet = (ParquetSink *)sink;
    if (!parquet->thread)
        start_writing(parquet, g_bytes_get_size(encoded) / duck_block_rows(encoded));
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&parquet->mutex);
    while (parquet->queued_bytes >= QUEUE_BYTES && !parquet->failure)
        g_cond_wait(&parquet->changed, &parquet->mutex);
    g_queue_push_tail(&parquet->blocks, g_bytes_ref(encoded));
    parquet->queued_bytes += g_bytes_get_size(encoded);
    g_cond_broadcast(&parquet->changed);
    return check_written(parquet, error);
}

static void end_writing(ParquetSink *parquet, bool is_abandoned)
{
    g_mutex_lock(&parquet->mutex);
    parquet->has_all = true;
    parquet->is_abandoned = is_abandoned;
    g_cond_broadcast(&parquet->changed);
    g_mutex_unlock(&parquet->mutex);
    g_clear_pointer(&parquet->thread, g_thread_join);
    g_clear_pointer(&parquet->duck, duck_close);
}

static bool parquet_close(Sink *sink, GError **error)
{
    ParquetSink *parquet = (ParquetSink *)sink;
    if (!parquet->thread)
        start_writing(parquet, 1);
    end_writing(parquet, false);
    return check_written(parquet, error);
}

static void parquet_free(Sink *sink)
{
    ParquetSink *parquet = (ParquetSink *)sink;
    end_writing(parquet, true);
    g_queue_clear_full(&parquet->blocks, (GDestroyNotify)g_bytes_unref);
    g_clear_error(&parquet->failure);
    g_mutex_clear(&parquet->mutex);
    g_cond_clear(&parquet->changed);
    g_free(parquet->path);
    g_free(parquet->name);
    g_free(parquet);
}

Sink *parquet_sink_new(const char *path, ParquetUse use)
{
    ParquetSink *parquet = g_new(ParquetSink, 1);
    *parquet =
        (ParquetSink){.sink = {parquet_open, parquet_encode, parquet_write, parquet_close, parquet_free},
                      .path = g_strdup(path),
                      .use = use};
    g_mutex_init(&parquet->mutex);
    g_cond_init(&parquet->changed);
    return &parquet->sink;
}
