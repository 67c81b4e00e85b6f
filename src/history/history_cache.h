/* A bucket's files on this machine, which all processes share. `local` is HistoryStore.local. */
#pragma once

#include "history/history_file.h"

/* Keeps files in the cache, and room for those that are not there yet, until it is freed or the process ends.
 */
typedef struct CacheClaim CacheClaim;

/* `files` holds const HistoryFile *. Fails with DAYBOOK_ERROR_LIMIT if they are more than `capacity` bytes,
 * and with DAYBOOK_ERROR_BUSY if others have claimed the room. */
CacheClaim *cache_claim_new(const char *local, int64_t capacity, const GPtrArray *files, GError **error);
void cache_claim_free(CacheClaim *claim);

/* Only one process or thread at a time fetches a file. False if it is another's turn. */
bool cache_claim_take_turn(CacheClaim *claim, const char *key);
void cache_claim_end_turn(CacheClaim *claim, const char *key);

/* Where the copy belongs, for the caller to free. */
char *history_cache_path(const char *local, const char *key);
/* Removes the key's copy now or, if that is claimed, when the last claim ends. */
bool history_cache_forget(const char *local, const char *key, GError **error);
