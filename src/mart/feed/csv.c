#include "mart/feed/csv.h"

#include "mart/feed/excel/reader.h"
#include "mart/feed/text_stream.h"

#include <string.h>

enum {
    FIRST_BUFFER = 1 << 18,
    LONGEST_LETTER = 16, /* the bytes that a converter may write at once */
};

struct CsvReader {
    const Input *input;
    TextStream *stream;
    ExcelReader workbook; /* in its place */
    char delimiter;

    char *buffer; /* with line feeds after its last byte, which end every search */
    size_t capacity;
    char *at, *end;

    bool exhausted; /* the buffer holds the rest of the file */
    int64_t line;
    CsvRecord record;
    size_t cell_capacity;
};

typedef enum {
    SPLIT_DONE,
    SPLIT_NEEDS_MORE,
    SPLIT_OPEN_QUOTE,
    SPLIT_STRAY_TEXT,
} Split;

static int64_t count_lines(const char *at, const char *end)
{
    int64_t count = 0;
    for (; at < end; at++)
        count += *at == '\n' || (*at == '\r' && at[1] != '\n');
    return count;
}

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (unsigned char)(byte))

static uint64_t word_at(const char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return GUINT64_FROM_LE(word);
}

/* Its lowest bit, if it has any, is in the word's first byte of 0. */
static uint64_t zeros_in(uint64_t word)
{
    return (word - EACH_BYTE(1)) & ~word & EACH_BYTE(0x80);
}

static bool is_ascii(const char *at, const char *end)
{
    uint64_t seen = 0;
    for (; at < end; at += sizeof seen)
        seen |= word_at(at) | (word_at(at) - EACH_BYTE(1));
    return !(seen & EACH_BYTE(0x80));
}

static bool fill(CsvReader *reader, GError **error)
{
    size_t kept = (size_t)(reader->end - reader->at);
    memmove(reader->buffer, reader->at, kept);
    if (reader->capacity - kept < LONGEST_LETTER) {
        reader->capacity *= 2;
        reader->buffer = g_realloc(reader->buffer, reader->capacity + CSV_OVERRUN);
    }
    reader->at = reader->buffer;
    reader->end = reader->buffer + kept;
    StreamState state =
        text_stream_read(reader->stream, &reader->end, reader->buffer + reader->capacity, error);
    memset(reader->end, '\n', CSV_OVERRUN);
    reader->record.is_ascii = is_ascii(reader->at, reader->end);
    reader->exhausted = state != STREAM_MORE;
    if (state == STREAM_BAD_BYTES)
        g_prefix_error(error, "%s, line %" G_GINT64_FORMAT ": ", reader->input->name,
                       reader->line + count_lines(reader->at, reader->end));
    return state == STREAM_MORE || state == STREAM_ENDED;
}

/* A first line such as sep=; tells Excel the delimiter. The empty line that it leaves is passed over. */
static void take_stated_delimiter(CsvReader *reader)
{
    bool quoted = *reader->at == '"';
    char *at = reader->at + quoted;
    if (reader->end - at < 5 + quoted || g_ascii_strncasecmp(at, "sep=", 4) != 0 || (quoted && at[5] != '"'))
        return;
    char delimiter = at[4];
    at += 5 + quoted;
    if ((*at == '\r' || *at == '\n') &&
        (delimiter == '\t' || (g_ascii_ispunct(delimiter) && delimiter != '"'))) {
        reader->delimiter = delimiter;
        reader->at = at;
    }
}

CsvReader *csv_open(const Input *input, char delimiter, GError **error)
{
    g_autoptr(CsvReader) reader = g_new(CsvReader, 1);
    *reader = (CsvReader){.input = input, .delimiter = delimiter, .capacity = FIRST_BUFFER, .line = 1};
    reader->at = reader->end = reader->buffer = g_malloc0(FIRST_BUFFER + CSV_OVERRUN);
    if (excel_is_book(input))
        return excel_reader_open(&reader->workbook, input, error) ? g_steal_pointer(&reader) : NULL;
    reader->stream = text_stream_open(input, error);
    if (!reader->stream || !fill(reader, error))
        return NULL;
    take_stated_delimiter(reader);
    return g_steal_pointer(&reader);
}

void csv_close(CsvReader *reader)
{
    g_clear_pointer(&reader->stream, text_stream_close);
    excel_reader_clear(&reader->workbook);
    g_free(reader->buffer);
    g_free(reader->record.cells);
    g_free(reader);
}

char csv_delimiter(const CsvReader *reader)
{
    return reader->delimiter;
}

bool csv_jump(CsvReader *reader, double share)
{
    if (!reader->stream || !text_stream_jump(reader->stream, share))
        return false;
    reader->at = reader->end;
    char *line_end = fill(reader, NULL) ? memchr(reader->at, '\n', (size_t)(reader->end - reader->at)) : NULL;
    reader->at = line_end ? line_end + 1 : reader->end;
    return true;
}

static bool is_padding(const CsvReader *reader, char byte)
{
    return byte == ' ' || (byte == '\t' && reader->delimiter != '\t');
}

static char *find_cell_end(const CsvReader *reader, char *at)
{
    for (;; at += sizeof(uint64_t)) {
        uint64_t word = word_at(at);
        uint64_t ends = zeros_in(word ^ EACH_BYTE(reader->delimiter)) | zeros_in(word ^ EACH_BYTE('\n')) |
                        zeros_in(word ^ EACH_BYTE('\r'));
        if (ends)
            return at + __builtin_ctzll(ends) / 8;
    }
}

/* Returns where the cell ends, or NULL if its quote is still open at the end of the buffer. */
static char *split_cell(const CsvReader *reader, char *at, CsvCell *cell)
{
    while (is_padding(reader, *at))
        at++;
    *cell = (CsvCell){.text = at, .quoted = *at == '"'};
    if (!cell->quoted) {
        at = find_cell_end(reader, at);
        cell->length = (size_t)(at - cell->text);
        while (cell->length && is_padding(reader, cell->text[cell->length - 1]))
            cell->length--;
        return at;
    }
    cell->text++;
    do {
        at = memchr(at + 1, '"', (size_t)(reader->end - at - 1));
        if (!at)
            return NULL;
    } while (*++at == '"');
    cell->length = (size_t)(at - 1 - cell->text);
    while (is_padding(reader, *at))
        at++;
    return at;
}

/* Finds the cells of the record at the start of the buffer, and changes none of its bytes. */
static Split split_record(CsvReader *reader, char **stop)
{
    CsvRecord *record = &reader->record;
    record->n_cells = 0;
    for (char *at = reader->at;; at++) {
        if (record->n_cells == reader->cell_capacity) {
            reader->cell_capacity = 2 * reader->cell_capacity + 16;
            record->cells = g_renew(CsvCell, record->cells, reader->cell_capacity);
        }
        at = split_cell(reader, at, &record->cells[record->n_cells++]);
        /* One byte more must be there, to tell CR from CRLF. */
        if ((!at || at + 1 >= reader->end) && !reader->exhausted)
            return SPLIT_NEEDS_MORE;
        if (!at)
            return SPLIT_OPEN_QUOTE;
        if (*at != reader->delimiter) {
            *stop = at;
            return *at == '\n' || *at == '\r' ? SPLIT_DONE : SPLIT_STRAY_TEXT;
        }
    }
}

/* Halves doubled quotes, and counts the cell's lines. In a file of CRLF, a cell's own line breaks become LF,
 * so that the file reads the same wherever it was saved. */
static void unquote(CsvReader *reader, CsvCell *cell, bool crlf)
{
    size_t length = 0;
    for (size_t i = 0; i < cell->length; i++) {
        char byte = cell->text[i];
        bool pair = byte == '\r' && cell->text[i + 1] == '\n';
        reader->line += byte == '\n' || (byte == '\r' && !pair);
        i += byte == '"';
        if (!pair || !crlf)
            cell->text[length++] = byte;
    }
    cell->length = length;
}

/* Returns whether any cell has text. */
static bool finish_record(CsvReader *reader, char *stop)
{
    bool crlf = stop[0] == '\r' && stop[1] == '\n';
    bool has_text = false;
    reader->record.line = reader->line++;
    for (size_t i = 0; i < reader->record.n_cells; i++) {
        CsvCell *cell = &reader->record.cells[i];
        if (cell->quoted)
            unquote(reader, cell, crlf || stop == reader->end);
        has_text |= cell->length > 0;
    }
    reader->at = stop + MIN(crlf ? 2 : 1, reader->end - stop);
    return has_text;
}

static bool refuse(const CsvReader *reader, Split split, GError **error)
{
    static const char *const causes[] = {
        [SPLIT_NEEDS_MORE] = "the row is longer than 16 MB, or a quote is never closed",
        [SPLIT_OPEN_QUOTE] = "a quote is never closed, so the file may be half-written",
        [SPLIT_STRAY_TEXT] = "text follows a closing quote"};
    error_set(error, DAYBOOK_ERROR_INPUT, "%s, line %" G_GINT64_FORMAT ", cell %zu: %s", reader->input->name,
              reader->line, reader->record.n_cells, causes[split]);
    return error_hint(error, "correct the file; a quote inside a quoted cell is written twice");
}

const CsvRecord *csv_next(CsvReader *reader, GError **error)
{
    if (reader->workbook.rows)
        return excel_rows_next(reader->workbook.rows, error);
    while (reader->at < reader->end || !reader->exhausted) {
        char *stop = NULL;
        Split split = split_record(reader, &stop);
        if (split == SPLIT_DONE) {
            if (finish_record(reader, stop))
                return &reader->record;
            continue;
        }
        bool may_grow = split == SPLIT_NEEDS_MORE && reader->end - reader->at < CSV_RECORD_LIMIT;
        if (!(may_grow ? fill(reader, error) : refuse(reader, split, error))) {
            reader->at = reader->end;
            reader->exhausted = true;
        }
    }
    return NULL;
}
