#include "replica/capture/binlog/spool.h"

#include "base/error.h"
#include "base/file.h"

#include <errno.h>
#include <stdio.h>
#include <zstd.h>

enum {
    BLOCK_SIZE = 4 << 20
};

typedef struct {
    size_t first, end;
} Cancelled;

typedef struct {
    size_t packed, size;
} BlockHead;

struct Spool {
    GString *tail;     /* the notes after those in the file */
    FILE *file;        /* or NULL */
    size_t blocks;     /* in the file, and not yet read */
    GArray *cancelled; /* of Cancelled, in order */
    size_t count, read, cancelled_read;
    GString *block;
    Bytes unread;
};

Spool *group_spool_new(void)
{
    Spool *spool = g_new0(Spool, 1);
    spool->tail = g_string_new(NULL);
    spool->block = g_string_new(NULL);
    spool->cancelled = g_array_new(false, false, sizeof(Cancelled));
    return spool;
}

void group_spool_free(Spool *spool)
{
    if (spool->file)
        (void)fclose(spool->file);
    g_string_free(spool->tail, true);
    g_string_free(spool->block, true);
    g_array_unref(spool->cancelled);
    g_free(spool);
}

static bool fail(GError **error)
{
    error_from_errno(error, "keep a large transaction in", g_get_tmp_dir());
    return error_hint(error, "make room there, or name another folder in TMPDIR");
}

static bool write_block(Spool *spool)
{
    GString *packed = g_string_set_size(spool->block, ZSTD_compressBound(spool->tail->len));
    BlockHead head = {ZSTD_compress(packed->str, packed->len, spool->tail->str, spool->tail->len, 1),
                      spool->tail->len};
    g_string_truncate(spool->tail, 0);
    spool->blocks++;
    return !ZSTD_isError(head.packed) &&
           (spool->file || (spool->file = file_open_nameless(g_get_tmp_dir()))) &&
           fwrite(&head, sizeof head, 1, spool->file) && fwrite(packed->str, head.packed, 1, spool->file);
}

bool group_spool_add(Spool *spool, SpoolNote note, GError **error)
{
    guint32 head[] = {GUINT32_TO_LE(note.kind), GUINT32_TO_LE(note.table), GUINT32_TO_LE(note.body.left)};
    bytes_append(spool->tail, bytes_of(head, sizeof head));
    bytes_append(spool->tail, note.body);
    spool->count++;
    return spool->tail->len < BLOCK_SIZE || write_block(spool) || fail(error);
}

size_t spool_count(const Spool *spool)
{
    return spool->count;
}

void spool_cancel(Spool *spool, size_t count)
{
    GArray *cancelled = spool->cancelled;
    while (cancelled->len && g_array_index(cancelled, Cancelled, cancelled->len - 1).first >= count)
        g_array_set_size(cancelled, cancelled->len - 1);
    g_array_append_vals(cancelled, &(Cancelled){count, spool->count}, 1);
}

static bool read_block(Spool *spool)
{
    if (!spool->blocks) {
        spool->unread = bytes_of(spool->tail->str, spool->tail->len);
        return true;
    }
    spool->blocks--;
    BlockHead head;
    errno = EIO;
    if ((spool->read == 0 && fseek(spool->file, 0, SEEK_SET) != 0) ||
        !fread(&head, sizeof head, 1, spool->file))
        return false;
    g_autofree char *packed = g_malloc(head.packed);
    spool->unread = bytes_of(g_string_set_size(spool->block, head.size)->str, head.size);
    return fread(packed, head.packed, 1, spool->file) &&
           ZSTD_decompress(spool->block->str, head.size, packed, head.packed) == head.size;
}

static bool is_cancelled(Spool *spool, size_t index)
{
    for (; spool->cancelled_read < spool->cancelled->len; spool->cancelled_read++) {
        Cancelled range = g_array_index(spool->cancelled, Cancelled, spool->cancelled_read);
        if (index < range.end)
            return index >= range.first;
    }
    return false;
}

bool spool_next(Spool *spool, SpoolNote *note, GError **error)
{
    while (spool->read < spool->count) {
        if (!spool->unread.left && !read_block(spool))
            return fail(error);
        note->kind = (NoteKind)bytes_little(&spool->unread, 4);
        note->table = bytes_little(&spool->unread, 4);
        note->body = bytes_take(&spool->unread, bytes_little(&spool->unread, 4));
        if (!is_cancelled(spool, spool->read++))
            return true;
    }
    *note = (SpoolNote){.kind = NOTE_END};
    return true;
}
