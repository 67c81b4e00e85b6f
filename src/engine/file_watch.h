/* Notices when a file is written to, which a mapped file's checksums would not: they are checked only once.
 * For one thread at a time. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct FileWatch FileWatch;

FileWatch *file_watch_new(void);
void file_watch_free(FileWatch *watch);

/* The folder may be watched already. */
void file_watch_add(FileWatch *watch, const char *folder);
/* Whether, since the last call, a file for which `matters` is true may have changed. Never waits. */
bool file_watch_has_news(FileWatch *watch, bool (*matters)(const char *name, void *data), void *data);
