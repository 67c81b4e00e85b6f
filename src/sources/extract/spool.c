#include "sources/extract/spool.h"

#include "base/file.h"

#include <stdio.h>

#define MEMORY_BYTES ((size_t)24 << 20)

struct Spool {
    const char *folder;
    GQueue blocks;
    size_t bytes;
    FILE *file; /* each later block follows its size */
    size_t n_filed;
};

Spool *spool_new(const char *folder)
{
    Spool *spool = g_new0(Spool, 1);
    spool->folder = folder;
    return spool;
}

static void empty(Spool *spool)
{
    g_queue_clear_full(&spool->blocks, (GDestroyNotify)g_bytes_unref);
    if (spool->file)
        (void)fclose(spool->file);
    *spool = (Spool){.folder = spool->folder};
}

void spool_free(Spool *spool)
{
    empty(spool);
    g_free(spool);
}

bool spool_is_full(const Spool *spool)
{
    return spool->bytes >= MEMORY_BYTES;
}

bool spool_add(Spool *spool, GBytes *block, GError **error)
{
    size_t size;
    const void *bytes = g_bytes_get_data(block, &size);
    if (!spool_is_full(spool)) {
        g_queue_push_tail(&spool->blocks, g_bytes_ref(block));
        spool->bytes += size;
        return true;
    }
    spool->n_filed++;
    return ((spool->file || (spool->file = file_open_nameless(spool->folder))) &&
            fwrite(&size, sizeof size, 1, spool->file) == 1 && fwrite(bytes, 1, size, spool->file) == size) ||
           error_from_errno(error, "write a temporary file in", spool->folder);
}

static GBytes *read_block(FILE *file)
{
    size_t size;
    if (fread(&size, sizeof size, 1, file) != 1)
        return NULL;
    g_autofree char *bytes = g_malloc(size);
    return fread(bytes, 1, size, file) == size ? g_bytes_new_take(g_steal_pointer(&bytes), size) : NULL;
}

bool spool_drain(Spool *spool, bool (*take)(void *data, GBytes *block, GError **error), void *data,
                 GError **error)
{
    if (spool->file && fseek(spool->file, 0, SEEK_SET) != 0)
        return error_from_errno(error, "write a temporary file in", spool->folder);
    for (size_t left = spool->blocks.length + spool->n_filed; left > 0; left--) {
        g_autoptr(GBytes) block =
            spool->blocks.length ? g_queue_pop_head(&spool->blocks) : read_block(spool->file);
        if (!block)
            return error_from_errno(error, "read a temporary file in", spool->folder);
        if (!take(data, block, error))
            return false;
    }
    empty(spool);
    return true;
}
