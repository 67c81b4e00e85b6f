#include "mart/checksums.h"

#include "base/file.h"
#include "mart/catalog_sql.h"

#include <errno.h>
#include <unistd.h>

bool checksum_seal(const char *path, uint64_t *checksum, GError **error)
{
    return (chmod(path, 0600) == 0 || error_from_errno(error, "write", path)) && file_sync(path, error) &&
           file_measure(path, &(int64_t){0}, checksum, error);
}

bool checksum_note(Catalog *catalog, Area area, const char *cube, const char *file, uint64_t checksum,
                   GError **error)
{
    return catalog_run(catalog, "INSERT INTO checksums VALUES (?, ?, ?, ?, 1)",
                       BIND(TEXT(cube), TEXT(area_name(area)), TEXT(file), INTEGER((int64_t)checksum)),
                       error);
}

bool checksum_store(Catalog *catalog, Area area, const char *cube, const char *file, const char *staged,
                    GError **error)
{
    g_autofree char *folder = home_folder(catalog_home(catalog), area, cube);
    g_autofree char *path = g_build_filename(folder, file, NULL);
    uint64_t checksum = 0;
    return file_make_folder(folder, error) && checksum_seal(staged, &checksum, error) &&
           checksum_note(catalog, area, cube, file, checksum, error) &&
           (rename(staged, path) == 0 || error_from_errno(error, "create", path)) && file_sync(folder, error);
}

bool checksum_stat(const char *path, struct stat *status, GError **error)
{
    return stat(path, status) == 0 ||
           (errno == ENOENT ? error_set(error, DAYBOOK_ERROR_DAMAGED, "%s is missing", path)
                            : error_from_errno(error, "read", path));
}

bool checksum_compare(const char *path, const char *known, GError **error)
{
    uint64_t checksum;
    if (!file_measure(path, &(int64_t){0}, &checksum, error))
        return false;
    for (char *at = (char *)known; *at;)
        if ((uint64_t)g_ascii_strtoll(at, &at, 10) == checksum)
            return true;
    error_set(error, DAYBOOK_ERROR_DAMAGED, "%s is damaged: it is not what was written", path);
    return error_hint(error, "run `daybook verify`, which says how to get it back");
}

void checksum_set_aside(const char *path, GError *damage)
{
    const char *below_home = path + strlen(path);
    for (int depth = 0; depth < 3; depth++)
        below_home = g_strrstr_len(path, below_home - path, "/");
    g_autofree char *aside = g_strdup_printf("%.*s/damaged%s", (int)(below_home - path), path, below_home);
    g_autofree char *folder = g_path_get_dirname(aside);
    if (!file_make_folder(folder, NULL) || rename(path, aside) != 0)
        return;
    g_autofree char *message = damage->message;
    damage->message = g_strdup_printf("%s, and is now in %s", message, folder);
}

bool checksum_vouch_path(const char *path, const char *known, GError **error)
{
    GError *failure = NULL;
    if (!known || access(path, F_OK) != 0 || checksum_compare(path, known, &failure))
        return true;
    if (failure->code == DAYBOOK_ERROR_DAMAGED) {
        checksum_set_aside(path, failure);
        failure->code = DAYBOOK_ERROR_INPUT;
        error_hint(&failure,
                   "copy it back from a backup, or run `daybook refresh`, which makes it again if it can");
    }
    g_propagate_error(error, failure);
    return false;
}

bool checksum_vouch(Catalog *catalog, Area area, const char *cube, const char *file, GError **error)
{
    g_autofree char *folder = home_folder(catalog_home(catalog), area, cube);
    g_autofree char *path = g_build_filename(folder, file, NULL);
    g_auto(Rows) rows =
        catalog_rows(catalog, "SELECT checksums FROM sealed_files WHERE cube = ? AND area = ? AND file = ?",
                     BIND(TEXT(cube), TEXT(area_name(area)), TEXT(file)));
    return rows_next(&rows) ? checksum_vouch_path(path, rows_text(&rows, 0), error)
                            : rows_finish(&rows, error);
}
