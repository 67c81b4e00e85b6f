/* Reading files, making them durable, and taking them away. */
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <stdio.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

/* Lets the process open as many files as its hard limit allows, and says how many that is. */
size_t file_raise_open_limit(void);
/* Makes a folder and its parents, for the owner alone. */
bool file_make_folder(const char *path, GError **error);
/* Flushes a file, or a folder's list of names, to the disk. */
bool file_sync(const char *path, GError **error);
/* Removes a file, or a folder with all that it holds. Links are not followed; a missing path is no error. */
bool file_remove_tree(const char *path, GError **error);
/* `path` is for the message. */
bool file_write_all(int fd, const void *bytes, size_t size, const char *path, GError **error);
/* Gives a small file this text, whole and durably. */
bool file_replace(const char *path, const char *text, GError **error);
/* For writing and then reading. It goes when it is closed. NULL leaves the cause in errno. */
FILE *file_open_nameless(const char *folder);
/* Appends the rest of a stream, but stops soon after `text` passes `limit`, so that the caller can refuse an
 * input of any size. False leaves the cause in errno. */
bool file_read_bounded(FILE *stream, size_t limit, GString *text);
/* Appends a file to `fd`, which `target` names in a message. */
bool file_copy_into(const char *source, int fd, const char *target, GError **error);
/* Its size and XXH3 checksum. Fails with DAYBOOK_ERROR_DAMAGED if the disk cannot give its bytes. */
bool file_measure(const char *path, int64_t *bytes, uint64_t *checksum, GError **error);
/* The paths, within the folder, of all the files in and below it. None if it is not there. What cannot be
 * read is left out, and the first such failure sets `error`. */
GPtrArray *file_list_tree(const char *folder, GError **error);
