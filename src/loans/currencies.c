#include "loans/currencies.h"

#include "model/names.h"

static Extremes extremes_among(const Tile *tile, const Mask *rows, const Field *per)
{
    Extremes all = strip_extremes(tile->part->columns[per->column->index], tile->block);
    if (!currencies_differ(all))
        return all;
    Selection selection;
    Datum data[BLOCK_ROOM];
    tile_select(tile, rows, &selection);
    tile_read(tile, &selection, per, data);
    return extremes_of(data, selection.count);
}

void currencies_add(Currencies *currencies, const Tile *tile, const Mask *rows)
{
    if (!currencies->per || !mask_any(rows))
        return;
    Extremes found = extremes_among(tile, rows, currencies->per);
    g_bit_lock(&currencies->lock, 0);
    extremes_add(&currencies->seen, found);
    g_bit_unlock(&currencies->lock, 0);
}

void currencies_withhold(LoanReport *report, const Field *per, Table *table, size_t first,
                         const char *const *columns)
{
    for (guint i = 0; i < table->columns->len; i++) {
        if (!g_strv_contains(columns, g_array_index(table->columns, TableColumn, i).name))
            continue;
        for (size_t row = first; row < table->n_rows; row++)
            g_array_index(table->cells, Value, row * table->columns->len + i) = (Value){.state = VALUE_MIXED};
    }
    if (report->mixed || first == table->n_rows)
        return;
    report->mixed = per;
    loan_report_note(
        report,
        "Amounts that differ in %s are not added up, and are shown as (mixed). Filter by one to see them.",
        quoted(per->name).text);
}

void currencies_withhold_tables(LoanReport *report, const Field *per, guint first, const char *const *columns)
{
    for (guint i = first; i < report->tables->len; i++)
        currencies_withhold(report, per, g_array_index(report->tables, ReportTable, i).table, 0, columns);
}
