#include "mart/home.h"

#include "base/file.h"

#include <errno.h>
#include <pwd.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

const char *area_name(Area area)
{
    static const char *const names[] = {"mart", "lookups", "cube", "summaries", "traces", "staging"};
    return names[area];
}

char *home_folder(const char *home, Area area, const char *cube)
{
    return g_build_filename(home, area_name(area), cube, NULL);
}

char *catalog_path(const char *home)
{
    return g_build_filename(home, "catalog.db", NULL);
}

bool home_check_not_intruding(const char *home, GError **error)
{
    g_autofree char *path = catalog_path(home);
    struct stat status;
    if (geteuid() != 0 || stat(path, &status) != 0 || status.st_uid == 0)
        return true;
    error_set(error, DAYBOOK_ERROR_USAGE,
              "%s belongs to another user, who could not read what root stores there", home);
    const struct passwd *owner = getpwuid(status.st_uid);
    return error_hint(error, "run it as that user, with `sudo -u %s daybook ...`",
                      owner ? owner->pw_name : "USER");
}

char *home_scratch(const char *home, GError **error)
{
    g_autofree char *folder = g_build_filename(home, "scratch", NULL);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (kill((pid_t)g_ascii_strtoll(name, NULL, 10), 0) != 0 && errno == ESRCH)
            file_remove_tree(path, NULL);
    }
    return file_make_folder(folder, error) ? g_strdup_printf("%s/%d", folder, getpid()) : NULL;
}
