/* A record is its Head, the length of each cell, and then their texts. */
#include "replica/capture/queue/tape.h"

#include "base/file.h"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#define NULL_LENGTH UINT32_MAX
#define ODD_BIT (UINT32_C(1) << 31) /* in a length */

typedef struct {
    uint32_t table, count;
    uint64_t size; /* of the rest */
} Head;

struct QueueTape {
    FILE *file;
    gzFile stream; /* that writes or reads it, or NULL */
    GString *record;
    GArray *cells; /* of Spelled */
};

static bool fail(const char *verb, GError **error)
{
    error_from_errno(error, verb, g_get_tmp_dir());
    return error_hint(error, "make room there, or set TMPDIR to another folder");
}

QueueTape *queue_tape_new(GError **error)
{
    FILE *file = file_open_nameless(g_get_tmp_dir());
    if (!file) {
        fail("make a file in", error);
        return NULL;
    }
    QueueTape *tape = g_new(QueueTape, 1);
    *tape = (QueueTape){file, NULL, g_string_new(NULL), g_array_sized_new(false, false, sizeof(Spelled), 1)};
    return tape;
}

void queue_tape_free(QueueTape *tape)
{
    g_clear_pointer(&tape->stream, gzclose);
    (void)fclose(tape->file);
    g_string_free(tape->record, true);
    g_array_unref(tape->cells);
    g_free(tape);
}

static bool start_stream(QueueTape *tape, const char *mode)
{
    int descriptor = fileno(tape->file);
    if (lseek(descriptor, 0, SEEK_SET) == 0)
        tape->stream = gzdopen(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), mode);
    return tape->stream != NULL;
}

bool queue_tape_rewind(QueueTape *tape, GError **error)
{
    return (gzclose(g_steal_pointer(&tape->stream)) == Z_OK && start_stream(tape, "r")) ||
           fail("write in", error);
}

bool queue_tape_erase(QueueTape *tape, GError **error)
{
    g_clear_pointer(&tape->stream, gzclose);
    return (ftruncate(fileno(tape->file), 0) == 0 && start_stream(tape, "w1")) || fail("write in", error);
}

bool queue_tape_put(QueueTape *tape, uint32_t table, const RowBatch *batch, size_t row, size_t first,
                    size_t count, GError **error)
{
    GString *record = g_string_set_size(tape->record, sizeof(Head) + count * sizeof(uint32_t));
    for (size_t i = 0; i < count; i++) {
        size_t at = row_batch_at(first + i, row), start = record->len;
        if (batch->states[at] == DB_SET && DB_COLUMN(batch->columns, first + i)->kind == DB_BINARY)
            g_string_append_len(record, batch->heap + batch->cells[at].text.offset,
                                batch->cells[at].text.length);
        else
            row_batch_spell(batch, first + i, row, record);
        uint32_t length = batch->states[at] == DB_NULL ? NULL_LENGTH : (uint32_t)(record->len - start);
        length |= batch->states[at] == DB_ODD ? ODD_BIT : 0;
        memcpy(record->str + sizeof(Head) + i * sizeof length, &length, sizeof length);
    }
    memcpy(record->str, &(Head){table, (uint32_t)count, record->len - sizeof(Head)}, sizeof(Head));
    return gzfwrite(record->str, record->len, 1, tape->stream) == 1 || fail("write in", error);
}

bool queue_tape_get(QueueTape *tape, QueueRecord *record, GError **error)
{
    Head head;
    *record = (QueueRecord){0};
    if (!tape->stream)
        return true;
    if (gzfread(&head, sizeof head, 1, tape->stream) != 1) {
        int status;
        gzerror(tape->stream, &status);
        return status == Z_OK || fail("read in", error);
    }
    char *lengths = g_string_set_size(tape->record, head.size)->str;
    if (gzfread(lengths, 1, head.size, tape->stream) != head.size)
        return fail("read in", error);
    Spelled *cells = (Spelled *)g_array_set_size(tape->cells, head.count)->data;
    const char *text = lengths + head.count * sizeof(uint32_t);
    for (size_t i = 0; i < head.count; i++) {
        uint32_t length;
        memcpy(&length, lengths + i * sizeof length, sizeof length);
        cells[i] = length == NULL_LENGTH
                       ? (Spelled){.state = SPELLED_NULL}
                       : (Spelled){text, length & ~ODD_BIT, length & ODD_BIT ? SPELLED_ODD : SPELLED_SET};
        text += cells[i].length;
    }
    *record = (QueueRecord){head.table, head.count, cells};
    return true;
}
