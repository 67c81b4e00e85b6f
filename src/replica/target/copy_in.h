/* Rows into a table of PostgreSQL's, through COPY. */
#pragma once

#include "replica/target/target_private.h"

typedef struct CopyIn CopyIn;

/* `columns` are those of the batches. For WRITE_DELETE it copies only the key's. A table can be frozen if the
 * transaction has truncated it. The arguments must outlive it. */
CopyIn *copy_in_new(const Writing *writing, const GArray *columns, bool freezes, GError **error);
void copy_in_free(CopyIn *copy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CopyIn, copy_in_free)

/* From any thread. The batch must have passed layout_check_rows. */
GBytes *copy_in_encode(const CopyIn *copy, const RowBatch *batch);
/* The connection is taken from the first of these until copy_in_end. */
bool copy_in_send(CopyIn *copy, GBytes *encoded, GError **error);
bool copy_in_end(CopyIn *copy, GError **error);
