/* Fills a new table: PostgreSQL's in one COPY, and any other in a short transaction for each batch. */
#include "replica/target/copy_in.h"

/* How long a copy may keep SQLite's one lock busy before it leaves it to the streams for a moment. */
enum {
    TURN_MICROS = 100000,
    PAUSE_MICROS = 3000
};

typedef struct {
    Sink sink;
    const Database *database;
    const char *table;
    const Shape *shape;
    Target *target;
    Layout *layout;
    Writing writing;
    CopyIn *copy;    /* either this */
    RowBatch *batch; /* or this */
    int64_t turn_ends;
} TargetSink;

static bool has_columns(const Shape *shape, const GArray *columns)
{
    for (guint i = 0; i < MIN(columns->len, shape->columns->len); i++)
        if (!g_str_equal(DB_COLUMN(columns, i)->name, DB_COLUMN(shape->columns, i)->name))
            return false;
    return columns->len == shape->columns->len;
}

/* Frozen rows need not be written again by the first reader, or by a vacuum. */
static bool open_copy(TargetSink *sink, const GArray *columns, GError **error)
{
    return target_begin(sink->target, error) &&
           target_run(sink->target, PATTERN("TRUNCATE $1", sink->layout->quoted), error) &&
           (sink->copy = copy_in_new(&sink->writing, columns, true, error));
}

static bool open_sink(Sink *base, const char *name, const GArray *columns, G_GNUC_UNUSED bool in_order,
                      GError **error)
{
    TargetSink *sink = (TargetSink *)base;
    if (!has_columns(sink->shape, columns))
        return error_set(error, DAYBOOK_ERROR_BUSY, "the columns of %s changed as its copy began", name);
    sink->target = target_open(sink->database, error);
    if (!sink->target)
        return false;
    sink->layout = layout_new(sink->target->dialect, sink->table, sink->shape);
    sink->writing = (Writing){sink->target, sink->layout, sink->layout->quoted, WRITE_INSERT};
    if (sink->database->driver == &postgres_driver)
        return target_outcome(open_copy(sink, columns, error), error);
    sink->batch = row_batch_new(columns, NULL, NULL);
    return true;
}

/* The count of rows, each column's cells and states, and the heap. */
static GBytes *pack(const RowBatch *batch)
{
    GString *out = g_string_sized_new(sizeof batch->rows + batch->heap_used +
                                      batch->columns->len * batch->rows * (sizeof(DbCell) + 1));
    g_string_append_len(out, (const char *)&batch->rows, sizeof batch->rows);
    for (size_t i = 0; i < batch->columns->len; i++) {
        g_string_append_len(out, (const char *)(batch->cells + row_batch_at(i, 0)),
                            (gssize)(batch->rows * sizeof(DbCell)));
        g_string_append_len(out, (const char *)(batch->states + row_batch_at(i, 0)), (gssize)batch->rows);
    }
    return g_string_free_to_bytes(g_string_append_len(out, batch->heap, (gssize)batch->heap_used));
}

static void unpack(GBytes *packed, RowBatch *batch)
{
    size_t length;
    const char *at = g_bytes_get_data(packed, &length), *end = at + length;
    memcpy(&batch->rows, at, sizeof batch->rows);
    at += sizeof batch->rows;
    for (size_t i = 0; i < batch->columns->len; i++, at += batch->rows * (sizeof(DbCell) + 1)) {
        memcpy(batch->cells + row_batch_at(i, 0), at, batch->rows * sizeof(DbCell));
        memcpy(batch->states + row_batch_at(i, 0), at + batch->rows * sizeof(DbCell), batch->rows);
    }
    batch->heap_used = 0;
    if (batch->heap_size < (size_t)(end - at))
        row_batch_grow(batch, (size_t)(end - at));
    batch->heap_used = (size_t)(end - at);
    memcpy(batch->heap, at, batch->heap_used);
}

static GBytes *encode(const Sink *base, const RowBatch *batch, GError **error)
{
    const TargetSink *sink = (const TargetSink *)base;
    if (!layout_check_rows(sink->layout, batch, error))
        return NULL;
    return sink->copy ? copy_in_encode(sink->copy, batch) : pack(batch);
}

static bool write_encoded(Sink *base, GBytes *encoded, GError **error)
{
    TargetSink *sink = (TargetSink *)base;
    Target *target = sink->target;
    if (sink->copy)
        return target_outcome(copy_in_send(sink->copy, encoded, error), error);
    if (target->dialect->product == PRODUCT_SQLITE && g_get_monotonic_time() > sink->turn_ends) {
        g_usleep(PAUSE_MICROS);
        sink->turn_ends = g_get_monotonic_time() + TURN_MICROS;
    }
    unpack(encoded, sink->batch);
    return target_begin(target, error) &&
           target_outcome(target->write(&sink->writing, sink->batch, error), error) &&
           target_commit(target, error);
}

static bool close_sink(Sink *base, GError **error)
{
    TargetSink *sink = (TargetSink *)base;
    return !sink->copy ||
           (target_outcome(copy_in_end(sink->copy, error), error) && target_commit(sink->target, error));
}

static void free_sink(Sink *base)
{
    TargetSink *sink = (TargetSink *)base;
    g_clear_pointer(&sink->copy, copy_in_free);
    g_clear_pointer(&sink->batch, row_batch_free);
    g_clear_pointer(&sink->layout, target_layout_free);
    g_clear_pointer(&sink->target, target_close);
    g_free(sink);
}

Sink *target_sink_new(const Database *database, const char *table, const Shape *shape)
{
    TargetSink *sink = g_new(TargetSink, 1);
    *sink = (TargetSink){.sink = {open_sink, encode, write_encoded, close_sink, free_sink},
                         .database = database,
                         .table = table,
                         .shape = shape};
    return &sink->sink;
}
