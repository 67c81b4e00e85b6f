#include "mart/feed/excel/rows.h"

#include "mart/feed/excel/strings.h"

#include <string.h>

enum {
    MOST_COLUMNS = 16384,
    MOST_ROW = G_MAXINT32,
};

/* A cell as the sheet stores it. */
typedef struct {
    bool is_open, has_formula, has_value, in_phonetic;
    char type[sizeof "inlineStr"];
    guint64 style;
    GString *value;
} Stored;

struct ExcelRows {
    ExcelBook *book;
    ExcelPart *part;
    Stored cell;
    size_t column;  /* from 1, of the latest cell */
    GString *texts; /* of the row's cells, one after the other */
    GArray *filled; /* of size_t: the indexes of those that have any */
    CsvRecord record;
    ExcelCell *kinds;
    bool has_row, has_failed;
    int64_t last_row;    /* with a cell that is not empty */
    int64_t fullest_row; /* the first with the most such cells, which is the header or below it */
    size_t fullest_count;
    GError *failure; /* of a handler */
};

/* Reads such as B7, or a row's number alone. What is not there stays as it is. */
static const char *read_reference(const char *text, size_t *column, int64_t *row)
{
    if (g_ascii_isalpha(*text))
        *column = 0;
    for (; g_ascii_isalpha(*text) && *column <= MOST_COLUMNS; text++)
        *column = *column * 26 + (size_t)(g_ascii_toupper(*text) - 'A' + 1);
    if (g_ascii_isdigit(*text))
        *row = 0;
    for (; g_ascii_isdigit(*text) && *row <= MOST_ROW; text++)
        *row = *row * 10 + (*text - '0');
    return text;
}

static void start_row(ExcelRows *rows, ExcelPart *part, const char *reference)
{
    int64_t before = rows->record.line++;
    if (reference)
        read_reference(reference, &rows->column, &rows->record.line);
    rows->column = 0;
    if (rows->record.line <= before || rows->filled->len)
        excel_part_refuse(part, "its rows are out of order");
}

static void start_cell(ExcelRows *rows, ExcelPart *part, const char **attributes)
{
    const char *reference = excel_attribute(attributes, "r"), *type = excel_attribute(attributes, "t"),
               *style = excel_attribute(attributes, "s");
    size_t before = rows->column++;
    if (reference)
        read_reference(reference, &rows->column, &(int64_t){0});
    if (rows->column <= before || rows->column > MOST_COLUMNS) {
        excel_part_refuse(part, "a row's cells are out of order, or more than 16,384");
        return;
    }
    rows->cell = (Stored){.is_open = true,
                          .style = style ? g_ascii_strtoull(style, NULL, 10) : 0,
                          .value = g_string_truncate(rows->cell.value, 0)};
    g_strlcpy(rows->cell.type, type ? type : "n", sizeof rows->cell.type);
}

/* Only the first row of a merged range holds its value, so the others would load as blanks. The ranges follow
 * all rows. */
static void check_merge(ExcelRows *rows, ExcelPart *part, const char *range)
{
    size_t column = 0;
    int64_t first = 0, last = 0;
    const char *rest = range ? read_reference(range, &column, &first) : "";
    if (*rest == ':')
        read_reference(rest + 1, &column, &last);
    if (first < rows->fullest_row || last <= first || last > rows->last_row)
        return;
    error_set(&rows->failure, DAYBOOK_ERROR_INPUT,
              "%s, row %" G_GINT64_FORMAT ": the cells %s are merged across rows", rows->book->input->name,
              first, range);
    error_hint(&rows->failure, "unmerge them, and give each row its value");
    excel_part_refuse(part, "");
}

static void on_start(void *data, ExcelPart *part, const char *name, const char **attributes)
{
    ExcelRows *rows = data;
    Stored *cell = &rows->cell;
    if (cell->is_open) {
        bool is_value = g_str_equal(name, *cell->type == 'i' ? "t" : "v") && !cell->in_phonetic;
        if (is_value)
            excel_part_collect(part, cell->value);
        cell->has_value |= is_value;
        cell->has_formula |= g_str_equal(name, "f");
        cell->in_phonetic |= g_str_equal(name, "rPh");
    } else if (g_str_equal(name, "c")) {
        start_cell(rows, part, attributes);
    } else if (g_str_equal(name, "row")) {
        start_row(rows, part, excel_attribute(attributes, "r"));
    } else if (g_str_equal(name, "mergeCell")) {
        check_merge(rows, part, excel_attribute(attributes, "ref"));
    }
}

static ExcelCell spell_numeric(ExcelRows *rows, const char *stored)
{
    static const ExcelFormat general = {0};
    const ExcelBook *book = rows->book;
    const ExcelFormat *format = rows->cell.style < book->formats->len
                                    ? &g_array_index(book->formats, ExcelFormat, rows->cell.style)
                                    : &general;
    if (format->shows != EXCEL_SHOWS_NUMBER && excel_spell_date(rows->texts, stored, format, book->from_1904))
        return (ExcelCell){EXCEL_DATE, ""};
    size_t start = rows->texts->len;
    if (!excel_spell_number(rows->texts, stored, format)) {
        g_string_append(rows->texts, stored);
        return (ExcelCell){EXCEL_ERROR, ""};
    }
    char *point = strchr(rows->texts->str + start, '.');
    if (point && book->input->notation->decimal)
        *point = book->input->notation->decimal;
    return (ExcelCell){EXCEL_NUMBER, format->currency};
}

/* Appends the cell's text to the row's. */
static ExcelCell spell(ExcelRows *rows)
{
    const Stored *cell = &rows->cell;
    bool is_text = g_str_equal(cell->type, "str") || *cell->type == 'i';
    const char *stored = is_text ? cell->value->str : g_strstrip(cell->value->str);
    bool may_stand_in = rows->book->awaits_calculation && *cell->type == 'n' && g_str_equal(stored, "0");
    if (cell->has_formula && (is_text ? !cell->has_value : !*stored || may_stand_in)) {
        g_string_append(rows->texts, "=?");
        return (ExcelCell){EXCEL_UNCOMPUTED, ""};
    }
    if (is_text || !*stored || *cell->type == 'e' || *cell->type == 'd')
        excel_spell_text(rows->texts, stored);
    else if (*cell->type == 's')
        excel_strings_append(rows->book->strings, stored, rows->texts, &rows->failure);
    else if (*cell->type == 'b')
        g_string_append(rows->texts, *stored == '1' || *stored == 't' ? "TRUE" : "FALSE");
    else
        return spell_numeric(rows, stored);
    return (ExcelCell){*cell->type == 'e' ? EXCEL_ERROR : *cell->type == 'd' ? EXCEL_DATE : EXCEL_TEXT, ""};
}

static void widen(CsvRecord *record, size_t width)
{
    for (; record->n_cells < width; record->n_cells++)
        record->cells[record->n_cells].text = "";
}

static void end_cell(ExcelRows *rows, ExcelPart *part)
{
    size_t start = rows->texts->len, index = rows->column - 1;
    ExcelCell kind = spell(rows);
    rows->cell.is_open = false;
    if (rows->failure || rows->texts->len > CSV_RECORD_LIMIT) {
        excel_part_refuse(part, "a row is longer than 16 MB");
    } else if (rows->texts->len > start) {
        g_array_append_val(rows->filled, index);
        rows->kinds[index] = kind;
        rows->record.cells[index].length = rows->texts->len - start;
        widen(&rows->record, rows->column);
    }
}

static void end_row(ExcelRows *rows, ExcelPart *part)
{
    char *text = rows->texts->str;
    for (guint i = 0; i < rows->filled->len; i++) {
        CsvCell *cell = &rows->record.cells[g_array_index(rows->filled, size_t, i)];
        cell->text = text;
        text += cell->length;
    }
    if (rows->filled->len > rows->fullest_count) {
        rows->fullest_count = rows->filled->len;
        rows->fullest_row = rows->record.line;
    }
    rows->last_row = rows->record.line;
    rows->has_row = true;
    excel_part_pause(part);
}

static void on_end(void *data, ExcelPart *part, const char *name)
{
    ExcelRows *rows = data;
    if (rows->cell.is_open && g_str_equal(name, "c"))
        end_cell(rows, part);
    else if (rows->cell.is_open)
        rows->cell.in_phonetic &= !g_str_equal(name, "rPh");
    else if (g_str_equal(name, "row") && rows->filled->len)
        end_row(rows, part);
}

ExcelRows *excel_rows_open(ExcelBook *book, const ExcelTab *tab, GError **error)
{
    g_autoptr(ExcelRows) rows = g_new(ExcelRows, 1);
    *rows = (ExcelRows){book,
                        .cell.value = g_string_new(NULL),
                        .texts = g_string_new(NULL),
                        .filled = g_array_new(false, false, sizeof(size_t)),
                        .record.cells = g_new0(CsvCell, MOST_COLUMNS),
                        .kinds = g_new0(ExcelCell, MOST_COLUMNS)};
    rows->record.kinds = rows->kinds;
    const GPtrArray *header = book->input->notation->header;
    widen(&rows->record, header ? MIN(header->len, MOST_COLUMNS) : 0);
    rows->part =
        excel_part_open(book->input, book->zip, tab->path, (ExcelHandlers){on_start, on_end}, rows, error);
    return rows->part ? g_steal_pointer(&rows) : NULL;
}

void excel_rows_close(ExcelRows *rows)
{
    g_clear_pointer(&rows->part, excel_part_close);
    g_string_free(rows->cell.value, true);
    g_string_free(rows->texts, true);
    g_array_unref(rows->filled);
    g_free(rows->record.cells);
    g_free(rows->kinds);
    g_free(rows);
}

static void clear_row(ExcelRows *rows)
{
    for (guint i = 0; i < rows->filled->len; i++) {
        size_t index = g_array_index(rows->filled, size_t, i);
        rows->record.cells[index] = (CsvCell){.text = ""};
        rows->kinds[index].kind = EXCEL_TEXT;
    }
    g_array_set_size(rows->filled, 0);
    g_string_truncate(rows->texts, 0);
    rows->has_row = false;
}

const CsvRecord *excel_rows_next(ExcelRows *rows, GError **error)
{
    if (rows->has_failed)
        return NULL;
    clear_row(rows);
    g_autoptr(GError) failure = NULL;
    if (excel_part_run(rows->part, &failure) &&
        (rows->has_row || excel_strings_verify(rows->book->strings, &failure)))
        return rows->has_row ? &rows->record : NULL;
    rows->has_failed = true;
    g_propagate_error(error, rows->failure ? g_steal_pointer(&rows->failure) : g_steal_pointer(&failure));
    return NULL;
}
