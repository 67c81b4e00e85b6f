/* A connection over which a server sends its binlog, as it would to one of its replicas. */
#pragma once

#include "replica/capture/binlog/bytes.h"
#include "replica/capture/binlog/server.h"

typedef struct Dump Dump;

Dump *dump_open(const Database *database, const char *file, uint32_t offset, GError **error);
void dump_close(Dump *dump);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dump, dump_close)

/* The next event, valid until the next call. It is empty if none came by `deadline`, on the monotonic clock.
 */
bool dump_next(Dump *dump, int64_t deadline, Bytes *event, GError **error);

/* Fails with DAYBOOK_ERROR_DENIED if the user may not open one. */
bool dump_try(const Database *database, GError **error);
