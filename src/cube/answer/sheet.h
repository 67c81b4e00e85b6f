/* The rows of one grouping of a query, unordered, with all that their measures are worked out from. */
#pragma once

#include "cube/answer/term.h"
#include "cube/scan/scan.h"

typedef struct {
    const Datum *keys; /* of the fields that are not functions of the cube's date */
    size_t cell;
    RowTallies tallies;
} SheetRow;

typedef struct {
    const Cube *cube;
    const Grouping *grouping;
    Terms *terms;
    GPtrArray *fields; /* those in SheetRow.keys */
    GArray *rows;      /* of SheetRow */
    KeyTable *numbers; /* finds a row again, if more than one scan makes them */
    GPtrArray *memory; /* what the rows point into */
    Charge charge, numbers_charge;
    size_t scanned; /* as scan_bytes */
} Sheet;

/* Runs the passes of `terms`, among which the shown ones stand first.  */
Sheet *sheet_fill(const Query *query, const Grouping *grouping, Terms *terms, GError **error);
void sheet_free(Sheet *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sheet, sheet_free)

static inline const SheetRow *sheet_row(const Sheet *sheet, size_t row)
{
    return &g_array_index(sheet->rows, SheetRow, row);
}

/* Reads one of the grouping's fields in any row. */
typedef struct {
    size_t key;     /* its place in SheetRow.keys, */
    Datum *by_cell; /* unless it is a function of the date */
} SheetColumn;

/* It lives as long as the sheet. */
SheetColumn sheet_column(Sheet *sheet, const Field *field);

static inline Datum sheet_datum(const SheetRow *row, SheetColumn column)
{
    return column.by_cell ? column.by_cell[row->cell] : row->keys[column.key];
}
