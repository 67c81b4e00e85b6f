/* Whether a file of the home is as it was written. The cube's files carry their own checksums, and those of
 * the history store are with their copies. */
#pragma once

#include "mart/catalog.h"

#include <sys/stat.h>

/* Closes a finished file to other users, syncs it, and works out its checksum. */
bool checksum_seal(const char *path, uint64_t *checksum, GError **error);
/* Must come before any row names the file. */
bool checksum_note(Catalog *catalog, Area area, const char *cube, const char *file, uint64_t checksum,
                   GError **error);
/* Both, and then gives the staged file its place and name. */
bool checksum_store(Catalog *catalog, Area area, const char *cube, const char *file, const char *staged,
                    GError **error);

/* Fails with DAYBOOK_ERROR_DAMAGED if the file is missing. */
bool checksum_stat(const char *path, struct stat *status, GError **error);
/* `known` is a file's `checksums` in the view sealed_files. Fails with DAYBOOK_ERROR_DAMAGED if the file at
 * `path` has none of them, or the disk cannot give it. */
bool checksum_compare(const char *path, const char *known, GError **error);
/* Moves a damaged file to the home's damaged/, after which it counts as lost. Adds that to the message. */
void checksum_set_aside(const char *path, GError *damage);

/* For the holder of the cube's writer lock, before it reads a file. One that is missing or has no checksum
 * passes. One that is damaged is set aside, and fails with DAYBOOK_ERROR_INPUT. */
bool checksum_vouch(Catalog *catalog, Area area, const char *cube, const char *file, GError **error);
/* The same, given what checksum_compare takes; `known` may be NULL. */
bool checksum_vouch_path(const char *path, const char *known, GError **error);
