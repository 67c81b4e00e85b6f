#include "mart/sqlite_file.h"

#include <sys/stat.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

bool sqlite_file_copy(sqlite3 *from, const char *path, GError **error)
{
    g_autoptr(sqlite3) copy = NULL;
    sqlite3_open(path, &copy);
    chmod(path, 0600);
    sqlite3_backup *backup = sqlite3_backup_init(copy, "main", from, "main");
    int result = backup ? sqlite3_backup_step(backup, -1) : sqlite3_errcode(copy);
    sqlite3_backup_finish(backup);
    return result == SQLITE_DONE ||
           error_set(error, DAYBOOK_ERROR_FAILED, "cannot copy %s to %s: %s",
                     sqlite3_db_filename(from, "main"), path, sqlite3_errstr(result));
}

bool sqlite_file_check(const char *path, GError **error)
{
    g_autoptr(sqlite3) file = NULL;
    g_autoptr(sqlite3_stmt) check = NULL;
    /* A connection that is read-only would leave SQLite's own two files behind. */
    sqlite3_open_v2(path, &file, SQLITE_OPEN_READWRITE, NULL);
    sqlite3_busy_timeout(file, BUSY_TIMEOUT_MS);
    bool has_answer = sqlite3_prepare_v2(file, "PRAGMA integrity_check(1)", -1, &check, NULL) == SQLITE_OK &&
                      sqlite3_step(check) == SQLITE_ROW;
    const char *verdict = has_answer ? (const char *)sqlite3_column_text(check, 0) : sqlite3_errmsg(file);
    return g_str_equal(verdict, "ok") ||
           error_set(error, DAYBOOK_ERROR_DAMAGED, "%s is damaged: %s", path, verdict);
}
