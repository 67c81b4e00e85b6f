#include "mart/rehearsal.h"

#include "base/file.h"
#include "history/history_store.h"
#include "mart/catalog_sql.h"
#include "mart/feed/day_files.h"
#include "mart/lock.h"
#include "mart/sqlite_file.h"

#include <errno.h>
#include <unistd.h>

struct Rehearsal {
    Model model; /* it owns only `home` */
    Lock *version;
    StopHook *hook;
    int64_t last_batch; /* of the real home */
};

static void remove_home(void *home)
{
    file_remove_tree(home, NULL);
}

void rehearsal_close(Rehearsal *rehearsal)
{
    g_clear_pointer(&rehearsal->hook, stop_remove);
    g_clear_pointer(&rehearsal->version, lock_release);
    remove_home(rehearsal->model.home);
    g_free(rehearsal->model.home);
    g_free(rehearsal);
}

/* 0 where the catalog has no such table yet. */
static int64_t ask_number(sqlite3 *file, const char *sql)
{
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(file, sql, -1, &statement, NULL);
    int64_t number =
        statement && sqlite3_step(statement) == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : 0;
    sqlite3_finalize(statement);
    return number;
}

/* Leaves a transaction open on a version whose files stay. */
static bool hold_version(Rehearsal *rehearsal, const char *home, sqlite3 *real, GError **error)
{
    for (int64_t locked = -1;; sqlite3_exec(real, "COMMIT", NULL, NULL, NULL)) {
        sqlite3_exec(real, "BEGIN", NULL, NULL, NULL);
        int64_t version = ask_number(real, "SELECT version FROM state");
        if (version == locked)
            return true;
        g_clear_pointer(&rehearsal->version, lock_release);
        locked = version;
        if (version && !(rehearsal->version = lock_version(home, version, error)))
            return false;
    }
}

/* Not through catalog_open, which would migrate an older one. */
static bool copy_catalog(Rehearsal *rehearsal, const char *home, GError **error)
{
    g_autofree char *from = catalog_path(home);
    g_autofree char *to = catalog_path(rehearsal->model.home);
    if (access(from, F_OK) != 0)
        return errno == ENOENT || error_from_errno(error, "read", from);
    g_autoptr(sqlite3) real = NULL;

    /* A connection that is read-only would leave SQLite's own two files behind. */
    if (sqlite3_open_v2(from, &real, SQLITE_OPEN_READWRITE, NULL) != SQLITE_OK)
        return error_set(error, DAYBOOK_ERROR_FAILED, "cannot read %s: %s", from, sqlite3_errmsg(real));
    sqlite3_busy_timeout(real, BUSY_TIMEOUT_MS);
    if (!hold_version(rehearsal, home, real, error))
        return false;
    rehearsal->last_batch = ask_number(real, "SELECT max(id) FROM batches");
    return sqlite_file_copy(real, to, error);
}

/* Folders are made anew, so that nothing can be created or removed through a link. */
static bool link_tree(const char *from, const char *to, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(from, 0, NULL);
    if (!listing)
        return errno == ENOENT || error_from_errno(error, "read", from);
    if (!file_make_folder(to, error))
        return false;
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *real = g_build_filename(from, name, NULL);
        g_autofree char *link = g_build_filename(to, name, NULL);
        bool is_linked = g_file_test(real, G_FILE_TEST_IS_DIR)
                             ? link_tree(real, link, error)
                             : symlink(real, link) == 0 || error_from_errno(error, "create", link);
        if (!is_linked)
            return false;
    }
    return true;
}

static bool link_files(const Model *model, const char *home, GError **error)
{
    for (Area area = AREA_MART; area < AREA_STAGING; area++) {
        g_autofree char *from = home_folder(model->home, area, NULL);
        g_autofree char *to = home_folder(home, area, NULL);
        if (!link_tree(from, to, error))
            return false;
    }
    for (guint i = 0; i < model->replicas->len; i++) {
        const char *replica = ((const ReplicaSetting *)model->replicas->pdata[i])->name;
        g_autofree char *from = day_files_root(model->home, replica);
        g_autofree char *to = day_files_root(home, replica);
        if (!link_tree(from, to, error))
            return false;
    }
    return true;
}

Rehearsal *rehearsal_open(const Model *model, Stop *stop, GError **error)
{
    /* /tmp is often in memory. */
    const char *named = g_getenv("TMPDIR");
    g_autofree char *parent = g_canonicalize_filename(named && *named ? named : "/var/tmp", NULL);
    g_autofree char *home = g_build_filename(parent, "daybook-dry-run-XXXXXX", NULL);
    if (!g_mkdtemp(home)) {
        error_from_errno(error, "create a folder in", parent);
        error_hint(error, "set TMPDIR to a folder with room for what the refresh would add");
        return NULL;
    }
    g_autoptr(Rehearsal) rehearsal = g_new(Rehearsal, 1);
    *rehearsal = (Rehearsal){*model, .hook = stop_add(stop, remove_home, home)};
    rehearsal->model.home = g_steal_pointer(&home);
    if (!history_forbid_changes(rehearsal->model.home, error) ||
        !copy_catalog(rehearsal, model->home, error) || !link_files(model, rehearsal->model.home, error))
        return NULL;
    return g_steal_pointer(&rehearsal);
}

const Model *rehearsal_model(const Rehearsal *rehearsal)
{
    return &rehearsal->model;
}

bool rehearsal_describe(const Rehearsal *rehearsal, const char *cube, Date from, Date to, GString *out,
                        GError **error)
{
    g_autoptr(Catalog) catalog = catalog_open(rehearsal->model.home, error);
    if (!catalog)
        return false;
    g_auto(Rows) rows = catalog_rows(
        catalog,
        "WITH found AS (SELECT outcome, first_date, last_date FROM batches WHERE cube = ?1 AND id > ?2"
        "  AND completed UNION SELECT outcome, first_date, last_date FROM problems"
        "  WHERE cube = ?1 AND last_date >= ?3 AND first_date <= ?4),"
        " runs AS (SELECT *, row_number() OVER (ORDER BY first_date, outcome)"
        "  - row_number() OVER (PARTITION BY outcome ORDER BY first_date) AS run"
        "  FROM found WHERE first_date IS NOT NULL)"
        " SELECT outcome, min(first_date), max(last_date) FROM runs GROUP BY outcome, run ORDER BY 2, 1",
        BIND(TEXT(cube), INTEGER(rehearsal->last_batch), INTEGER(from), INTEGER(to)));
    while (rows_next(&rows)) {
        Date first = (Date)rows_integer(&rows, 1), last = (Date)rows_integer(&rows, 2);
        g_string_append_printf(out, "  %-8s  %s%s%s\n", rows_text(&rows, 0), date_text(first).text,
                               first == last ? "" : " to ", first == last ? "" : date_text(last).text);
    }
    return rows_finish(&rows, error);
}
