#include "mart/feed/csv.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>

enum {
    FIRST_BUFFER = 1 << 18
};

struct CsvReader {
    const Input *input;
    gzFile file;
    char delimiter;
    bool ends_cell[256];
    char *buffer; /* with a line feed after its last byte, which ends every search */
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

static bool fill(CsvReader *reader, GError **error)
{
    size_t kept = (size_t)(reader->end - reader->at);
    memmove(reader->buffer, reader->at, kept);
    if (kept == reader->capacity) {
        reader->capacity *= 2;
        reader->buffer = g_realloc(reader->buffer, reader->capacity + 1);
    }
    int count = gzread(reader->file, reader->buffer + kept, (unsigned)(reader->capacity - kept));
    reader->at = reader->buffer;
    reader->end = reader->buffer + kept + MAX(count, 0);
    *reader->end = '\n';
    reader->exhausted = reader->end < reader->buffer + reader->capacity;

    int code;
    gzerror(reader->file, &code);
    if (code == Z_OK)
        return true;
    if (code == Z_ERRNO)
        return error_set(error, DAYBOOK_ERROR_INPUT, "cannot read %s: %s", reader->input->name,
                         g_strerror(errno));
    error_set(error, DAYBOOK_ERROR_INPUT, "%s is half-written or damaged: its gzip data is incomplete",
              reader->input->name);
    return error_hint(error, "run `daybook refresh` again when the file is complete");
}

static bool check_start(CsvReader *reader, GError **error)
{
    static const struct {
        const char *magic, *what;
    } foreign[] = {{"\xff\xfe", "UTF-16 text"},
                   {"\xfe\xff", "UTF-16 text"},
                   {"PK\x03\x04", "a workbook or a zip archive"},
                   {"\xd0\xcf\x11\xe0", "a workbook"},
                   {"\x28\xb5\x2f\xfd", "compressed with zstd"}};
    size_t size = (size_t)(reader->end - reader->at);
    const char *what = memchr(reader->at, 0, MIN(size, 2)) ? "UTF-16 text, or not text at all" : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(foreign); i++)
        if (size >= 4 && memcmp(reader->at, foreign[i].magic, strlen(foreign[i].magic)) == 0)
            what = foreign[i].what;
    if (what) {
        error_set(error, DAYBOOK_ERROR_INPUT, "%s is %s", reader->input->name, what);
        return error_hint(error, "save it as CSV in UTF-8, which may be gzipped, or as Parquet");
    }
    if (size >= 3 && memcmp(reader->at, "\xef\xbb\xbf", 3) == 0)
        reader->at += 3;
    return true;
}

CsvReader *csv_open(const Input *input, char delimiter, GError **error)
{
    g_autoptr(CsvReader) reader = g_new(CsvReader, 1);
    *reader = (CsvReader){.input = input, .delimiter = delimiter, .capacity = FIRST_BUFFER, .line = 1};
    reader->at = reader->end = reader->buffer = g_malloc(FIRST_BUFFER + 1);
    reader->ends_cell[(unsigned char)delimiter] = reader->ends_cell['\n'] = reader->ends_cell['\r'] = true;
    reader->file = gzopen(input->path, "rbe");
    if (!reader->file) {
        error_set(error, DAYBOOK_ERROR_INPUT, "cannot read %s: %s", input->name, g_strerror(errno));
        return NULL;
    }
    return fill(reader, error) && check_start(reader, error) ? g_steal_pointer(&reader) : NULL;
}

void csv_close(CsvReader *reader)
{
    if (reader->file)
        gzclose(reader->file);
    g_free(reader->buffer);
    g_free(reader->record.cells);
    g_free(reader);
}

bool csv_jump(CsvReader *reader, double share)
{
    z_off_t offset = (z_off_t)(share * (double)input_stamp_size(reader->input->stamp));
    if (!gzdirect(reader->file) || gzseek(reader->file, offset, SEEK_SET) < 0)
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

/* Returns where the cell ends, or NULL if its quote is still open at the end of the buffer. */
static char *split_cell(const CsvReader *reader, char *at, CsvCell *cell)
{
    while (is_padding(reader, *at))
        at++;
    *cell = (CsvCell){.text = at, .quoted = *at == '"'};
    if (!cell->quoted) {
        while (!reader->ends_cell[(unsigned char)*at])
            at++;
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
            return reader->ends_cell[(unsigned char)*at] ? SPLIT_DONE : SPLIT_STRAY_TEXT;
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
