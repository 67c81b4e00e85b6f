/* Whether a file on this machine is what was put in the store. */
#pragma once

#include "history/history_store.h"

/* `address` is the one to blame. Fails with DAYBOOK_ERROR_DAMAGED if the file is missing or differs. */
bool history_file_check(const HistoryFile *file, const char *path, const char *address, GError **error);
/* These set that error, and return false. */
bool history_file_missing(const char *address, GError **error);
bool history_file_differs(const char *address, GError **error);

/* A name for the key that needs no folder and no escaping. */
typedef struct {
    char text[33];
} KeyDigest;

KeyDigest key_digest(const char *key);

/* A receipt spares later processes the reading of a file that has passed its check and has not been touched
 * since. `local` is HistoryStore.local. */
bool receipt_is_valid(const char *local, const HistoryFile *file, const char *path);
/* history_file_check, which leaves a receipt if the home can be written. */
bool receipt_earn(const char *local, const HistoryFile *file, const char *path, GError **error);
/* When it was last earned or found valid, in microseconds; 0 if there is none. */
int64_t receipt_last_use(const char *local, KeyDigest digest);
void receipt_discard(const char *local, KeyDigest digest);
