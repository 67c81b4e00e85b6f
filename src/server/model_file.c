#include "server/model_file.h"

#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_NAME "daybook.yaml"
/* A file's times are coarse, so for this long after a change the next may not alter them. */
#define UNSETTLED_SECONDS 2
/* A writer that has been silent for this long is taken to be done. */
#define SILENT_SECONDS 30

typedef struct {
    int64_t inode, size, seconds, nanoseconds;
} Stamp;

struct ModelFile {
    char *folder, *path;
    Stamp stamp;
    int64_t stamp_time; /* when that was first seen */
    bool is_settled;    /* the text is known to go with the stamp */
    char *digest;       /* of the text last given, or of why it could not be read */
    int events;
    bool has_writer;
};

ModelFile *model_file_open(const char *folder)
{
    ModelFile *file = g_new0(ModelFile, 1);
    file->folder = g_canonicalize_filename(folder, NULL);
    file->path = g_build_filename(file->folder, FILE_NAME, NULL);
    file->events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    inotify_add_watch(file->events, file->folder,
                      IN_CREATE | IN_MODIFY | IN_CLOSE_WRITE | IN_MOVED_TO | IN_DELETE);
    return file;
}

void model_file_close(ModelFile *file)
{
    close(file->events);
    g_free(file->folder);
    g_free(file->path);
    g_free(file->digest);
    g_free(file);
}

static Stamp stamp_of(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return (Stamp){0};
    return (Stamp){(int64_t)status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

/* Whether the file was touched since the last call. */
static bool read_events(ModelFile *file)
{
    char buffer[4096] __attribute__((aligned(__alignof__(struct inotify_event))));
    bool is_touched = false;
    for (ssize_t size; (size = read(file->events, buffer, sizeof buffer)) > 0;) {
        for (const char *at = buffer; at < buffer + size;) {
            const struct inotify_event *event = (const void *)at;
            if (event->len && g_str_equal(event->name, FILE_NAME)) {
                file->has_writer = event->mask & IN_MODIFY;
                is_touched = true;
            }
            at += sizeof *event + event->len;
        }
    }
    return is_touched;
}

static bool may_have_changed(ModelFile *file)
{
    Stamp stamp = stamp_of(file->path);
    if (memcmp(&stamp, &file->stamp, sizeof stamp) == 0 && file->digest)
        return !file->is_settled;
    file->stamp = stamp;
    file->stamp_time = g_get_monotonic_time();
    file->is_settled = false;
    return true;
}

Model *model_file_take_change(ModelFile *file, GError **error)
{
    read_events(file);
    if (!may_have_changed(file))
        return NULL;
    int64_t age = (g_get_monotonic_time() - file->stamp_time) / G_USEC_PER_SEC;
    g_autoptr(GError) unread = NULL;
    g_autoptr(GString) text = model_read_text(file->folder, &unread);
    bool is_in_flux = read_events(file) || (file->has_writer && age < SILENT_SECONDS);
    if (is_in_flux && file->digest)
        return NULL;

    file->is_settled = age >= UNSETTLED_SECONDS;
    g_autofree char *before = file->digest;
    file->digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text ? text->str : unread->message,
                                                 text ? (gssize)text->len : -1);
    if (g_strcmp0(before, file->digest) == 0)
        return NULL;
    if (text)
        return model_parse_text(file->folder, text, error);
    g_propagate_error(error, g_steal_pointer(&unread));
    return NULL;
}
