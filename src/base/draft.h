/* A file that appears whole or not at all. Until then it has no name, so not even a kill leaves a part. */
#pragma once

#include "base/error.h"
#include "base/stop.h"

typedef struct Draft Draft;

/* How its name begins in the instant before it gets its own. */
#define DRAFT_PREFIX ".daybook-"

/* For `path`, or for stdout if that is NULL. What is not a regular file, such as a pipe, is written as the
 * bytes come, unless `needs_file`. */
Draft *draft_open(const char *path, bool needs_file, Stop *stop, GError **error);
/* For a file of daybook's own, which only its owner may read. */
Draft *draft_open_private(const char *path, GError **error);
/* Discards it, unless it was published. */
void draft_free(Draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, draft_free)

int draft_fd(const Draft *draft);
/* By which this process can open it again. */
const char *draft_own_path(const Draft *draft);
/* A folder with room for files of its size. */
const char *draft_folder(const Draft *draft);

bool draft_publish(Draft *draft, GError **error);
