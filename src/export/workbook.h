/* An Excel file, written row by row in constant memory. Its temporary files have no names, so nobody else can
 * open them, and nothing is left of them however the process ends. */
#pragma once

#include "export/export.h"

#include <xlsxwriter.h>

typedef enum {
    TONE_PLAIN,
    TONE_PROVISIONAL, /* a figure that may still change */
    TONE_SUBTOTAL,
    TONE_TOTAL,
    TONE_HEADING,
    TONE_FIGURE_HEADING, /* over numbers, and so to the right */
    TONE_SPAN,           /* over several columns */
    TONE_NOTE,
    N_TONES,
} Tone;

typedef struct {
    Tone tone;
    uint8_t indent; /* below PATH_MAX_DEPTH */
    bool is_label;  /* to the left, even if it is a number */
} Look;

/* One of Excel's number formats. */
typedef struct Pattern Pattern;

typedef struct {
    const Export *export;
    lxw_workbook *book;
    int file;
    lxw_worksheet *sheet;               /* the one being written, */
    lxw_row_t row;                      /* and its row, which may only rise */
    char series[LXW_SHEETNAME_MAX + 1]; /* the name of the sheets that hold one table, */
    int n_in_series;                    /* and how many it has so far */
    GHashTable *patterns;               /* by their text */
    Pattern *text;
    GString *scratch;
    uint8_t widths[EXPORT_MAX_COLUMNS];
    lxw_col_t n_columns;
    size_t n_long_numbers, n_cut_texts; /* written as text, and cut short */
    lxw_error fault;                    /* the first */
    int64_t checked;                    /* when workbook_next_row last asked whether to go on */
} Workbook;

Workbook *workbook_open(const Export *export, GError **error);
void workbook_free(Workbook *workbook);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workbook, workbook_free)

/* Packs the file, and returns a descriptor of it for the caller to close, or -1. */
int workbook_finish(Workbook *workbook, GError **error);

/* Ends the sheet in hand, and starts another. */
bool workbook_add_sheet(Workbook *workbook, const char *name, GError **error);
/* Fails if the export must stop, or the disk is full. */
bool workbook_next_row(Workbook *workbook, GError **error);

/* Keeps the first failure of the library, which the next check reports. */
void workbook_note(Workbook *workbook, lxw_error outcome);
