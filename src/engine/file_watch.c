#include "engine/file_watch.h"

#include <stdalign.h>
#include <sys/inotify.h>
#include <unistd.h>

struct FileWatch {
    int fd;
};

FileWatch *file_watch_new(void)
{
    FileWatch *watch = g_new(FileWatch, 1);
    watch->fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    return watch;
}

void file_watch_free(FileWatch *watch)
{
    if (watch->fd >= 0)
        close(watch->fd);
    g_free(watch);
}

void file_watch_add(FileWatch *watch, const char *folder)
{
    inotify_add_watch(watch->fd, folder, IN_MODIFY);
}

bool file_watch_has_news(FileWatch *watch, bool (*matters)(const char *name, void *data), void *data)
{
    alignas(struct inotify_event) char buffer[4096];
    bool has_news = false;
    for (ssize_t size; (size = read(watch->fd, buffer, sizeof buffer)) > 0;) {
        for (const char *at = buffer; at < buffer + size;) {
            const struct inotify_event *event = (const struct inotify_event *)at;
            has_news |= (event->mask & IN_Q_OVERFLOW) || (event->len && matters(event->name, data));
            at += sizeof *event + event->len;
        }
    }
    return has_news;
}
