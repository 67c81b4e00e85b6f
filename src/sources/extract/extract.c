#include "sources/extract/extract.h"

#include "sources/extract/spool.h"

#include <stdatomic.h>

typedef struct Extraction Extraction;

/* One relation. */
typedef struct {
    Extract *extract;
    bool is_open;
    size_t n_left; /* of its ranges */
} Outlet;

/* One range. */
typedef struct {
    Extraction *extraction;
    Outlet *outlet;
    const Range *range;
    Spool *spool;
    int64_t rows;
    bool is_partly_written;
} Piece;

struct Extraction {
    const ExtractOptions *options;
    Piece *pieces;
    GMutex opening;
    _Atomic int64_t rows;
    int64_t expected;
    atomic_bool is_called_off;
};

void sink_free(Sink *sink)
{
    sink->free(sink);
}

static bool write_block(void *data, GBytes *block, GError **error)
{
    Sink *sink = data;
    return sink->write(sink, block, error);
}

/* A relation in one piece has its sink to itself, and may be of any size, so it does not wait on the disk. */
static bool receive_rows(const RowBatch *batch, void *data, GError **error)
{
    Piece *piece = data;
    const Extract *extract = piece->outlet->extract;
    if (piece->extraction->is_called_off)
        return error_set(error, DAYBOOK_ERROR_CANCELLED, "the read was called off");
    g_autoptr(GBytes) block = extract->sink->encode(extract->sink, batch, error);
    if (!block || !spool_add(piece->spool, block, error))
        return false;
    piece->rows += (int64_t)batch->rows;
    piece->extraction->rows += (int64_t)batch->rows;
    piece->is_partly_written |= extract->ranges->list->len == 1 && spool_is_full(piece->spool);
    return !piece->is_partly_written || spool_drain(piece->spool, write_block, extract->sink, error);
}

static bool open_outlet(Extraction *extraction, Outlet *outlet, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&extraction->opening);
    const Relation *relation = outlet->extract->relation;
    Sink *sink = outlet->extract->sink;
    if (!outlet->is_open)
        outlet->is_open = sink->open(sink, relation->name, relation->chosen, relation->in_order, error);
    return outlet->is_open;
}

static bool read_piece(void *data, size_t task, Db *db, GError **error)
{
    Extraction *extraction = data;
    Piece *piece = &extraction->pieces[task];
    if (!open_outlet(extraction, piece->outlet, error))
        return false;
    piece->spool = spool_new(extraction->options->scratch);
    if (db_read(db, piece->range->select, piece->outlet->extract->relation->chosen, receive_rows, piece,
                error))
        return true;
    g_clear_pointer(&piece->spool, spool_free);
    extraction->rows -= piece->rows;
    piece->rows = 0;
    if (piece->is_partly_written && (*error)->code == DAYBOOK_ERROR_UNREACHABLE)
        (*error)->code = DAYBOOK_ERROR_FAILED;
    return false;
}

static bool write_piece(void *data, size_t task, GError **error)
{
    Piece *piece = &((Extraction *)data)->pieces[task];
    Extract *extract = piece->outlet->extract;
    g_autoptr(Spool) spool = g_steal_pointer(&piece->spool);
    extract->rows += piece->rows;
    return spool_drain(spool, write_block, extract->sink, error) &&
           (--piece->outlet->n_left > 0 || extract->sink->close(extract->sink, error));
}

static void tell_progress(void *data)
{
    Extraction *extraction = data;
    const ExtractOptions *options = extraction->options;
    int64_t rows = extraction->rows;
    if (options->on_progress &&
        !options->on_progress(rows, extraction->expected ? MAX(extraction->expected, rows) : 0,
                              options->data))
        extraction->is_called_off = true;
}

bool extract_run(Pool *pool, Extract *extracts, size_t count, const ExtractOptions *options, GError **error)
{
    Extraction extraction = {.options = options};
    PoolTasks tasks = {.run = read_piece, .finish = write_piece, .tick = tell_progress, .data = &extraction};
    g_autofree Outlet *outlets = g_new(Outlet, count);
    g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(Piece));
    for (size_t i = 0; i < count; i++) {
        const GArray *ranges = extracts[i].ranges->list;
        outlets[i] = (Outlet){&extracts[i], .n_left = ranges->len};
        for (guint k = 0; k < ranges->len; k++) {
            Piece piece = {&extraction, &outlets[i], .range = &g_array_index(ranges, Range, k)};
            g_array_append_val(pieces, piece);
        }
        extraction.expected += extracts[i].ranges->rows;
        tasks.in_order |= extracts[i].relation->in_order;
    }
    extraction.pieces = (Piece *)pieces->data;
    tasks.count = pieces->len;
    g_mutex_init(&extraction.opening);
    bool is_done = pool_run(pool, &tasks, error);
    g_mutex_clear(&extraction.opening);
    for (guint i = 0; i < pieces->len; i++)
        g_clear_pointer(&extraction.pieces[i].spool, spool_free);
    return is_done;
}
