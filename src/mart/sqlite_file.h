/* SQLite databases as whole files. */
#pragma once

#include "base/error.h"

#include <sqlite3.h>

enum {
    BUSY_TIMEOUT_MS = 30000
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)

/* Writes one state of an open database to a new file, for its owner alone. */
bool sqlite_file_copy(sqlite3 *from, const char *path, GError **error);
/* Fails with DAYBOOK_ERROR_DAMAGED if SQLite's own check does. */
bool sqlite_file_check(const char *path, GError **error);
