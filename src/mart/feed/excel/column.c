#include "mart/feed/excel/column.h"

#include "mart/feed/cell.h"

#include <string.h>

enum {
    DIGITS_KEPT = 15
};

/* A spreadsheet turns the later digits of a card's or an account's number into zeros, and a double changes
 * all after the sixteenth. */
static bool has_lost_digits(const CsvCell *cell)
{
    size_t digits = 0;
    for (size_t i = 0; i < cell->length; i++) {
        if (!g_ascii_isdigit(cell->text[i]))
            return false;
        digits += digits || cell->text[i] != '0';
    }
    return digits > DIGITS_KEPT + 1 || (digits > DIGITS_KEPT && cell->text[cell->length - 1] == '0');
}

static bool marks_blank(const Input *input, const CsvCell *cell, const Slot *slot)
{
    const GArray *blanks = input->notation->blanks;
    for (guint i = 0; blanks && i < blanks->len; i++) {
        const BlankMarker *marker = &g_array_index(blanks, BlankMarker, i);
        if ((!slot || !marker->column || g_str_equal(marker->column, slot->name)) &&
            strlen(marker->text) == cell->length && memcmp(marker->text, cell->text, cell->length) == 0)
            return true;
    }
    return false;
}

bool excel_cell_check(const Input *input, const CsvRecord *record, size_t column, const char *name,
                      const Slot *slot, GError **error)
{
    const CsvCell *cell = &record->cells[column];
    ExcelKind kind = record->kinds[column].kind;
    bool is_cut = kind == EXCEL_NUMBER && slot && slot->type.kind == TYPE_TEXT && has_lost_digits(cell);
    if ((kind < EXCEL_ERROR && !is_cut) || marks_blank(input, cell, slot))
        return true;
    g_autoptr(GString) place = g_string_new(NULL);
    input_append_place(place, input->name, record->line);
    g_string_append_printf(place, ", column %s", name);
    g_autofree char *text = g_utf8_make_valid(cell->text, (gssize)MIN(cell->length, 60));
    if (kind == EXCEL_UNCOMPUTED) {
        error_set(error, DAYBOOK_ERROR_INPUT, "%s: the formula was saved without its value", place->str);
        return error_hint(error, "open the workbook in a spreadsheet program, and save it");
    }
    if (kind == EXCEL_ERROR) {
        error_set(error, DAYBOOK_ERROR_INPUT, "%s: the cell holds the error %s", place->str, text);
        return error_hint(error,
                          "correct it or, if it stands for no value, list it in `blanks` beside `files`");
    }
    error_set(error, DAYBOOK_ERROR_INPUT, "%s: %s is stored as a number, which keeps only %d digits",
              place->str, text, DIGITS_KEPT);
    return error_hint(error, "export the column again, as text");
}

CsvCell excel_cell_for(const Input *input, const CsvRecord *record, size_t column, const Slot *slot,
                       GString *buffer)
{
    const CsvCell *cell = &record->cells[column];
    const ExcelCell *stored = &record->kinds[column];
    bool is_number = slot && stored->kind == EXCEL_NUMBER && type_is_numeric(slot->type);
    bool is_date = slot && stored->kind == EXCEL_DATE &&
                   (slot->type.kind == TYPE_DATE || slot->type.kind == TYPE_TIMESTAMP);
    if (!(is_number || is_date) || marks_blank(input, cell, slot))
        return *cell;
    g_string_append_len(g_string_truncate(buffer, 0), cell->text, (gssize)cell->length);
    g_strdelimit(buffer->str, ",", '.');
    g_string_append(g_string_append(buffer, CELL_EXACT_MARK), stored->currency);
    return (CsvCell){.text = buffer->str, .length = buffer->len};
}
