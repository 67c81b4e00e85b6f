#include "base/file.h"
#include "sources/extract/sink.h"
#include "sources/spelling.h"

typedef struct {
    Sink sink;
    int fd;
    char *path;
} CsvSink;

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* Sets the top bit of the first byte that is below `limit`, and perhaps of later ones. */
static inline uint64_t bytes_below(uint64_t word, unsigned limit)
{
    return (word - EACH_BYTE(limit)) & ~word & EACH_BYTE(0x80);
}

/* Copies eight bytes at a time, and so reads and writes past the end. False if the text needs quotes: readers
 * drop the spaces around a cell that has none, and PostgreSQL stops at a line that holds only \. */
static inline bool copy_if_plain(char *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, text + i, sizeof word);
        memcpy(out + i, &word, sizeof word);
        word = GUINT64_FROM_LE(word);
        uint64_t marks = bytes_below(word, '\r' + 1) | bytes_below(word ^ EACH_BYTE(','), 1) |
                         bytes_below(word ^ EACH_BYTE('"'), 1);
        if (marks && i + (size_t)__builtin_ctzll(marks) / 8 < length)
            return false;
    }
    return length && *text != ' ' && *text != '\\' && text[length - 1] != ' ';
}

static char *put_quoted(char *out, const char *text, size_t length)
{
    *out++ = '"';
    for (size_t i = 0; i < length; i++) {
        *out = '"';
        out += text[i] == '"';
        *out++ = text[i];
    }
    *out = '"';
    return out + 1;
}

static inline char *put_text(char *out, const char *text, size_t length)
{
    return copy_if_plain(out, text, length) ? out + length : put_quoted(out, text, length);
}

static GBytes *csv_encode(G_GNUC_UNUSED const Sink *sink, const RowBatch *batch, G_GNUC_UNUSED GError **error)
{
    const DbColumn *columns = DB_COLUMN(batch->columns, 0);
    const DbCell *cells = batch->cells;
    const uint8_t *states = batch->states;
    const char *heap = batch->heap;
    size_t count = batch->columns->len;
    char *start = g_malloc(batch->rows * count * SPELLING_ROOM + 2 * batch->heap_used), *out = start;
    for (size_t row = 0, rows = batch->rows; row < rows; row++) {
        for (size_t i = 0; i < count; i++) {
            DbCell cell = cells[row_batch_at(i, row)];
            DbState state = states[row_batch_at(i, row)];
            if (state == DB_SET && !db_kind_is_text(columns[i].kind))
                out = spell_cell(out, &columns[i], cell);
            else if (state == DB_SET && columns[i].kind == DB_BINARY)
                out = spell_binary(out, heap + cell.text.offset, cell.text.length);
            else if (state != DB_NULL)
                out = put_text(out, heap + cell.text.offset, cell.text.length);
            *out++ = ',';
        }
        out[-1] = '\n';
    }
    size_t size = (size_t)(out - start);
    return g_bytes_new_take(g_realloc(start, size), size);
}

static bool csv_write(Sink *sink, GBytes *encoded, GError **error)
{
    const CsvSink *csv = (CsvSink *)sink;
    return file_write_all(csv->fd, g_bytes_get_data(encoded, NULL), g_bytes_get_size(encoded), csv->path,
                          error);
}

static bool write_header(const RowBatch *batch, void *sink, GError **error)
{
    g_autoptr(GBytes) line = csv_encode(sink, batch, error);
    return csv_write(sink, line, error);
}

static bool csv_start(Sink *sink, G_GNUC_UNUSED const char *name, const GArray *columns,
                      G_GNUC_UNUSED bool in_order, GError **error)
{
    g_autoptr(GArray) texts = db_columns_new();
    g_array_set_size(texts, columns->len);
    g_autoptr(RowBatch) header = row_batch_new(texts, write_header, sink);
    for (guint i = 0; i < columns->len; i++)
        row_batch_put_text(header, i, DB_SET, DB_COLUMN(columns, i)->name,
                           strlen(DB_COLUMN(columns, i)->name));
    return row_batch_end_row(header, error) && row_batch_flush(header, error);
}

static bool csv_end(G_GNUC_UNUSED Sink *sink, G_GNUC_UNUSED GError **error)
{
    return true;
}

static void csv_free(Sink *sink)
{
    g_free(((CsvSink *)sink)->path);
    g_free(sink);
}

Sink *csv_sink_new(int fd, const char *path)
{
    CsvSink *csv = g_new(CsvSink, 1);
    *csv = (CsvSink){{csv_start, csv_encode, csv_write, csv_end, csv_free}, fd, g_strdup(path)};
    return &csv->sink;
}
