/* Where the rows of one relation go. Rows are encoded in parallel, kept until their range is whole, and then
 * written, so a range that is read again is never written twice. */
#pragma once

#include "base/stop.h"
#include "sources/row_batch.h"

typedef struct Sink Sink;

/* A sink's own struct begins with it. */
struct Sink {
    /* The columns outlive the sink's last write. `name` is the relation's, for messages. */
    bool (*open)(Sink *sink, const char *name, const GArray *columns, bool in_order, GError **error);
    /* From any thread. A value that the sink cannot hold fails with DAYBOOK_ERROR_INPUT. */
    GBytes *(*encode)(const Sink *sink, const RowBatch *batch, GError **error);
    /* From one thread at a time. */
    bool (*write)(Sink *sink, GBytes *encoded, GError **error);
    /* After the last write. */
    bool (*close)(Sink *sink, GError **error);
    void (*free)(Sink *sink);
};

void sink_free(Sink *sink);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sink, sink_free)

/* With a header. NULL is an empty cell, and empty text is "". The caller closes `fd`, which `path` names. */
Sink *csv_sink_new(int fd, const char *path);

typedef enum {
    PARQUET_TO_KEEP,
    PARQUET_TO_READ_ONCE, /* quicker to write, and larger */
} ParquetUse;

/* Writes straight to `path`, and may leave half a file there. */
Sink *parquet_sink_new(const char *path, ParquetUse use);
