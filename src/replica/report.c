#include "replica/report.h"

#include "base/file.h"
#include "replica/installs.h"

#include <fcntl.h>
#include <unistd.h>

#define POLL_MICROS 50000

/* No cube has a point in its name. */
static char *lock_name(const char *name)
{
    return g_strconcat("replica.", name, NULL);
}

Lock *replica_lock(const char *home, const char *name, GError **error)
{
    g_autofree char *own = lock_name(name);
    Lock *lock = lock_writer(home, own, error);
    if (lock || !lock_writer_is_held(home, own))
        return lock;
    g_clear_error(error);
    error_set(error, DAYBOOK_ERROR_BUSY, "another process is running the replica %s", name);
    error_hint(error, "`daybook status` shows how it stands");
    return NULL;
}

static char *report_path(const char *home, const char *name)
{
    g_autofree char *folder = replica_folder(home, name);
    return g_build_filename(folder, "report.json", NULL);
}

void replica_tell(const char *home, const char *name, json_t *streams)
{
    g_autofree char *path = report_path(home, name);
    json_auto_t *report = json_pack("{sI so*}", "told", (json_int_t)g_get_real_time(), "streams", streams);
    g_autofree char *draft = g_strconcat(path, "~", NULL);
    g_autofree char *text = json_dumps(report, JSON_COMPACT);
    /* Several times a second, so without the sync of file_replace. */
    int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (fd < 0)
        return;
    bool is_written = text && file_write_all(fd, text, strlen(text), draft, NULL);
    if (close(fd) == 0 && is_written)
        (void)rename(draft, path);
}

json_t *replica_report(const char *home, const char *name)
{
    g_autofree char *own = lock_name(name);
    g_autofree char *path = report_path(home, name);
    json_t *report = json_pack("{ss sb}", "name", name, "running", lock_writer_is_held(home, own));
    json_object_update_new(report, json_load_file(path, 0, NULL));
    return report;
}

char **replicas_known(const char *home)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autofree char *folder = replica_folder(home, NULL);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (installs_streams(home, name))
            g_strv_builder_add(names, name);
    return g_strv_builder_end(names);
}

static bool has_caught_up(const json_t *report, int64_t since)
{
    const json_t *streams = json_object_get(report, "streams");
    for (size_t i = 0; i < json_array_size(streams); i++)
        if (json_integer_value(json_object_get(json_array_get(streams, i), "caught_up")) < since)
            return false;
    return json_array_size(streams) > 0;
}

bool replica_await(const char *home, const char *name, int seconds)
{
    int64_t since = g_get_real_time();
    for (int64_t end = g_get_monotonic_time() + (int64_t)seconds * G_USEC_PER_SEC;; g_usleep(POLL_MICROS)) {
        json_auto_t *report = replica_report(home, name);
        if (has_caught_up(report, since))
            return true;
        if (!json_is_true(json_object_get(report, "running")) || g_get_monotonic_time() > end)
            return false;
    }
}

json_t *replica_tables(const json_t *report)
{
    json_t *tables = json_array();
    const json_t *streams = json_object_get(report, "streams");
    for (size_t i = 0; i < json_array_size(streams); i++)
        json_array_extend(tables, json_object_get(json_array_get(streams, i), "tables"));
    return tables;
}

int64_t replica_applied(const json_t *report)
{
    json_auto_t *tables = replica_tables(report);
    int64_t applied = 0;
    for (size_t i = 0; i < json_array_size(tables); i++)
        applied += json_integer_value(json_object_get(json_array_get(tables, i), "applied"));
    return applied;
}

bool replica_check_unstopped(const char *home, const char *name, GError **error)
{
    json_auto_t *report = replica_report(home, name);
    json_auto_t *tables = replica_tables(report);
    for (size_t i = 0; i < json_array_size(tables); i++) {
        const json_t *fault = json_object_get(json_array_get(tables, i), "error");
        const char *message = json_string_value(json_object_get(fault, "message"));
        const char *hint = json_string_value(json_object_get(fault, "hint"));
        if (message) {
            error_set(error, DAYBOOK_ERROR_INPUT, "%s", message);
            return hint && error_hint(error, "%s", hint);
        }
    }
    return true;
}
