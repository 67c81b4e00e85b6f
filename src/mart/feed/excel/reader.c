#include "mart/feed/excel/reader.h"

#include "base/text.h"
#include "mart/feed/csv_header.h"

enum {
    ROWS_SEARCHED = 30,
    SHEETS_LISTED = 20,
    MOST_SEARCHED = 256,
    NO_DATA = -1,
};

static const ExcelTab *tab_at(const ExcelBook *book, guint index)
{
    return &g_array_index(book->tabs, ExcelTab, index);
}

static const ExcelTab *refuse(const ExcelBook *book, const char *cause, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < MIN(book->tabs->len, SHEETS_LISTED); i++)
        g_string_append_printf(names, "%s\"%s\"%s", i ? ", " : "", tab_at(book, i)->name,
                               tab_at(book, i)->hidden ? " (hidden)" : "");
    error_set(error, DAYBOOK_ERROR_INPUT, "%s %s; its sheets are %s%s", book->input->name, cause, names->str,
              book->tabs->len > SHEETS_LISTED ? " and more" : "");
    error_hint(error, "name one with `sheet: NAME` beside `files`, or give init `--sheet NAME`");
    return NULL;
}

static const ExcelTab *find_named(const ExcelBook *book, const char *name, GError **error)
{
    g_autofree char *wanted = g_strstrip(text_fold(name));
    for (guint i = 0; i < book->tabs->len; i++) {
        g_autofree char *folded = text_fold(tab_at(book, i)->name);
        if (g_str_equal(folded, wanted))
            return tab_at(book, i);
    }
    g_autofree char *cause = g_strdup_printf("has no sheet \"%s\"", name);
    return refuse(book, cause, error);
}

static int count_expected(const CsvRecord *record, GHashTable *expected)
{
    g_autoptr(GHashTable) found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; expected && i < record->n_cells; i++) {
        g_autofree char *name = g_utf8_make_valid(record->cells[i].text, (gssize)record->cells[i].length);
        g_autofree char *key = header_key(name);
        if (*key && g_hash_table_contains(expected, key))
            g_hash_table_add(found, g_steal_pointer(&key));
    }
    return (int)g_hash_table_size(found);
}

/* The most names that one of the first rows has, or NO_DATA. */
static bool measure_fit(ExcelBook *book, const ExcelTab *tab, GHashTable *expected, int *fit, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(ExcelRows) rows = excel_rows_open(book, tab, &failure);
    const CsvRecord *record = NULL;
    *fit = NO_DATA;
    for (int i = 0; rows && i < ROWS_SEARCHED && (record = excel_rows_next(rows, &failure)); i++) {
        int count = count_expected(record, expected);
        *fit = MAX(*fit, count);
    }
    /* A later fault matters only if this is the sheet, and then shows again. */
    if (!failure || *fit != NO_DATA)
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

static const ExcelTab *choose(ExcelBook *book, GHashTable *expected, GError **error)
{
    if (book->input->notation->sheet)
        return find_named(book, book->input->notation->sheet, error);
    if (book->tabs->len > MOST_SEARCHED)
        return refuse(book, "has too many sheets to search", error);
    const ExcelTab *best = NULL, *filled = tab_at(book, 0);
    int best_fit = NO_DATA, n_best = 0, n_filled = 0;
    for (guint i = 0; book->tabs->len > 1 && i < book->tabs->len; i++) {
        const ExcelTab *tab = tab_at(book, i);
        int fit;
        if (!measure_fit(book, tab, expected, &fit, error))
            return NULL;
        if (fit == NO_DATA)
            continue;
        n_filled++;
        filled = tab;
        if (tab->hidden || fit < best_fit)
            continue;
        n_best = fit == best_fit ? n_best + 1 : 1;
        best_fit = fit;
        best = tab;
    }
    if (n_filled <= 1)
        return filled;
    return n_best == 1 ? best : refuse(book, "has several sheets that could hold the rows", error);
}

char *excel_choose_sheet(const Input *input, GHashTable *expected, GError **error)
{
    g_autoptr(ExcelBook) book = excel_book_open(input, error);
    const ExcelTab *tab = book ? choose(book, expected, error) : NULL;
    return tab ? g_strdup(tab->name) : NULL;
}

bool excel_reader_open(ExcelReader *reader, const Input *input, GError **error)
{
    reader->book = excel_book_open(input, error);
    const ExcelTab *tab = reader->book ? choose(reader->book, NULL, error) : NULL;
    reader->rows = tab ? excel_rows_open(reader->book, tab, error) : NULL;
    return reader->rows != NULL;
}

void excel_reader_clear(ExcelReader *reader)
{
    g_clear_pointer(&reader->rows, excel_rows_close);
    g_clear_pointer(&reader->book, excel_book_close);
}
