/* The container of every cube file: a header, extents of data, and an index that says what they are.
 * A file is written once, under a new name. The index is checked when the file is opened, and each extent the
 * first time that it is needed in a generation of its map. Numbers are little-endian. */
#pragma once

#include "base/error.h"
#include "cube/store/file_map.h"

#include <stdatomic.h>
#include <stdint.h>

/* Raise it with any change that would make a cube's files or manifest be misread. A refresh rebuilds an older
 * cube. */
#define CUBE_FORMAT 1

typedef struct {
    uint64_t offset, size, checksum;
} Extent;

typedef struct {
    char *path;
    FileMap *map;
    void *index; /* a copy, so that it outlasts the generation */
    size_t index_size;
} StoredFile;

StoredFile *stored_file_open(const char *folder, const char *name, GError **error);
void stored_file_close(StoredFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StoredFile, stored_file_close)

/* Deletes the file, so that the next job builds it again. Sets DAYBOOK_ERROR_UNBUILT, and returns false. */
bool stored_file_damaged(const StoredFile *file, GError **error);

/* This many bytes after a region may be read too, since kernels run over. */
#define REGION_OVERRUN 1024

/* An extent in memory. */
typedef struct {
    const StoredFile *file; /* borrowed; NULL if the data was made in memory */
    const uint8_t *data;
    Extent extent;
    atomic_uint verified_in; /* a generation, or 0 */
} Region;

bool region_init(Region *region, const StoredFile *file, Extent extent, GError **error);
/* Must pass before the region's data is read. `is_sound`, unless it is NULL, tests data whose checksum holds.
 */
bool region_verify(Region *region, bool (*is_sound)(const void *owner), const void *owner, GError **error);

static inline bool region_is_verified(const Region *region)
{
    return !region->file || region->verified_in == file_map_generation(region->file->map);
}

typedef struct FileWriter FileWriter;

/* Starts FOLDER/STEM-RANDOM.SUFFIX. */
FileWriter *file_writer_new(const char *folder, const char *stem, const char *suffix, GError **error);
/* Removes the file, unless it was finished. */
void file_writer_free(FileWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FileWriter, file_writer_free)

/* A failure to write is reported by file_writer_finish. */
Extent file_writer_add(FileWriter *writer, const void *data, size_t size);
/* Syncs the file, and returns its name for the caller to free. */
char *file_writer_finish(FileWriter *writer, const void *index, size_t size, GError **error);
