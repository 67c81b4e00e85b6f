#include "cube/store/stored_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

enum {
    ALIGNMENT = 64
};

typedef struct {
    char magic[8];
    uint64_t format;
    Extent index;
} Header;

#define MAGIC "daybook"

void stored_file_close(StoredFile *file)
{
    g_clear_pointer(&file->map, file_map_close);
    g_free(file->index);
    g_free(file->path);
    g_free(file);
}

static bool fail_unbuilt(const StoredFile *file, const char *state, GError **error)
{
    error_set(error, DAYBOOK_ERROR_UNBUILT, "the cube file %s is %s", file->path, state);
    return error_hint(error, "run `daybook rebuild`, which builds it again from the mart");
}

bool stored_file_damaged(const StoredFile *file, GError **error)
{
    unlink(file->path);
    return fail_unbuilt(file, "damaged", error);
}

static bool read_header(StoredFile *file, GError **error)
{
    const Header *header = (const Header *)file_map_data(file->map);
    if (file_map_size(file->map) < sizeof *header || !file_map_fetch(file->map, 0, sizeof *header) ||
        memcmp(header->magic, MAGIC, sizeof header->magic) != 0 || header->format != CUBE_FORMAT)
        return stored_file_damaged(file, error);
    Region index;
    if (!region_init(&index, file, header->index, error) || !region_verify(&index, NULL, NULL, error))
        return false;
    file->index = g_memdup2(index.data, index.extent.size);
    file->index_size = index.extent.size;
    return true;
}

StoredFile *stored_file_open(const char *folder, const char *name, GError **error)
{
    g_autoptr(StoredFile) file = g_new0(StoredFile, 1);
    file->path = g_build_filename(folder, name, NULL);
    file->map = file_map_open(file->path);
    if (file->map)
        return read_header(file, error) ? g_steal_pointer(&file) : NULL;
    if (errno == ENOENT)
        fail_unbuilt(file, "missing", error);
    else
        error_from_errno(error, "open", file->path);
    return NULL;
}

bool region_init(Region *region, const StoredFile *file, Extent extent, GError **error)
{
    size_t length = file_map_size(file->map);
    *region = (Region){.file = file, .extent = extent};
    if (extent.offset % ALIGNMENT || extent.offset > length || extent.size > length ||
        extent.offset + extent.size + REGION_OVERRUN > length)
        return stored_file_damaged(file, error);
    region->data = file_map_data(file->map) + extent.offset;
    return true;
}

bool region_verify(Region *region, bool (*is_sound)(const void *owner), const void *owner, GError **error)
{
    if (region_is_verified(region))
        return true;
    unsigned generation = file_map_generation(region->file->map);
    Extent extent = region->extent;
    if (!file_map_fetch(region->file->map, extent.offset, extent.size + REGION_OVERRUN) ||
        XXH3_64bits(region->data, extent.size) != extent.checksum || (is_sound && !is_sound(owner)))
        return stored_file_damaged(region->file, error);
    region->verified_in = generation;
    return true;
}

struct FileWriter {
    char *path;
    FILE *stream; /* NULL once it is finished */
    uint64_t size;
    int failure; /* the first errno */
};

static void put(FileWriter *writer, const void *data, size_t size)
{
    if (size && !writer->failure && fwrite(data, size, 1, writer->stream) != 1)
        writer->failure = errno;
    writer->size += size;
}

static void pad(FileWriter *writer, size_t size)
{
    static const char zeros[REGION_OVERRUN];
    put(writer, zeros, size);
}

FileWriter *file_writer_new(const char *folder, const char *stem, const char *suffix, GError **error)
{
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *path = g_strdup_printf("%s/%s-%s.%s", folder, stem, strrchr(unique, '-') + 1, suffix);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    FILE *stream = fd < 0 ? NULL : fdopen(fd, "wb");
    if (!stream) {
        error_from_errno(error, "create", path);
        return NULL;
    }
    FileWriter *writer = g_new0(FileWriter, 1);
    writer->path = g_steal_pointer(&path);
    writer->stream = stream;
    pad(writer, sizeof(Header));
    return writer;
}

void file_writer_free(FileWriter *writer)
{
    if (writer->stream) {
        (void)fclose(writer->stream);
        unlink(writer->path);
    }
    g_free(writer->path);
    g_free(writer);
}

Extent file_writer_add(FileWriter *writer, const void *data, size_t size)
{
    pad(writer, -writer->size % ALIGNMENT);
    Extent extent = {writer->size, size, XXH3_64bits(data, size)};
    put(writer, data, size);
    return extent;
}

char *file_writer_finish(FileWriter *writer, const void *index, size_t size, GError **error)
{
    Header header = {MAGIC, CUBE_FORMAT, file_writer_add(writer, index, size)};
    pad(writer, REGION_OVERRUN);
    if (!writer->failure && fseek(writer->stream, 0, SEEK_SET) != 0)
        writer->failure = errno;
    put(writer, &header, sizeof header);
    if (!writer->failure && (fflush(writer->stream) != 0 || fsync(fileno(writer->stream)) != 0))
        writer->failure = errno;
    if (writer->failure) {
        errno = writer->failure;
        error_from_errno(error, "write", writer->path);
        return NULL;
    }
    /* A file that is open for writing gives no lease. */
    (void)fclose(g_steal_pointer(&writer->stream));
    return g_path_get_basename(writer->path);
}
