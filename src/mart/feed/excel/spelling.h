/* Spells what a workbook stores in a cell as the text that the rest of loading reads. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    EXCEL_SHOWS_NUMBER,
    EXCEL_SHOWS_DATE,
    EXCEL_SHOWS_TIME,
    EXCEL_SHOWS_ELAPSED, /* hours past 24 */
} ExcelShows;

/* What a number format says of a value's meaning. */
typedef struct {
    ExcelShows shows;
    int width;         /* of a format such as 00000, else 0 */
    char currency[12]; /* its sign or code, or empty */
} ExcelFormat;

ExcelFormat excel_format_parse(const char *code);
ExcelFormat excel_format_built_in(guint64 id);

/* Appends plain digits, with a point. Returns false if `stored` is no number. */
bool excel_spell_number(GString *out, const char *stored, const ExcelFormat *format);
/* Appends an ISO date, with any time to the millisecond. Returns false if `stored` is no day's number. */
bool excel_spell_date(GString *out, const char *stored, const ExcelFormat *format, bool from_1904);
/* Appends it without escapes such as _x000D_ or the spaces around it, and with LF for CRLF. */
void excel_spell_text(GString *out, const char *stored);
