/* Blocks that wait to be written: in memory up to a limit, and then in a file that has no name. */
#pragma once

#include "base/error.h"

typedef struct Spool Spool;

/* The folder must outlive it. */
Spool *spool_new(const char *folder);
void spool_free(Spool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spool, spool_free)

/* Whether the next block would go to the file. */
bool spool_is_full(const Spool *spool);
bool spool_add(Spool *spool, GBytes *block, GError **error);

/* Passes on each block in order, and is then empty. */
bool spool_drain(Spool *spool, bool (*take)(void *data, GBytes *block, GError **error), void *data,
                 GError **error);
