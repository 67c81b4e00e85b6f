#include "export/cells.h"
#include "export/grids.h"
#include "export/report_words.h"
#include "loans/report_output.h"

/* Where contracts went, in the order of the grid's columns. */
typedef enum {
    WENT_TO_BUCKET,
    WENT_OUT,
    WENT_OUT_OF_SIGHT,
} Way;

typedef struct {
    Way way;
    Type type;
    Value value; /* the bucket, or the reason */
} Destination;

typedef struct {
    Workbook *workbook;
    const Table *matrix, *rates;
    GArray *destinations; /* of Destination, in order */
} Grid;

static const Type TEXT = {.kind = TYPE_TEXT};

static Destination destination_of(const Table *matrix, size_t row)
{
    const char *outcome = table_cell(matrix, row, "outcome")->text;
    if (g_str_equal(outcome, "moved"))
        return (Destination){WENT_OUT_OF_SIGHT, TEXT, VALUE_NONE};
    Way way = g_str_equal(outcome, "exit") ? WENT_OUT : WENT_TO_BUCKET;
    const char *name = way == WENT_OUT ? "reason" : "closing";
    const TableColumn *column = table_column(matrix, name);
    return column ? (Destination){way, column->type, *table_cell(matrix, row, name)}
                  : (Destination){way, TEXT, VALUE_NONE};
}

static int compare_destinations(const void *a, const void *b)
{
    const Destination *x = a, *y = b;
    return x->way != y->way ? (int)x->way - (int)y->way : value_compare(x->type, &x->value, &y->value);
}

/* Every opening bucket has a column, so the diagonal is whole. */
static GArray *list_destinations(const Table *matrix)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(Destination));
    for (size_t row = 0; row < matrix->n_rows; row++) {
        Destination both[] = {
            destination_of(matrix, row),
            {WENT_TO_BUCKET, table_column(matrix, "opening")->type, *table_cell(matrix, row, "opening")}};
        g_array_append_vals(all, both, 2);
    }
    g_array_sort(all, compare_destinations);
    Destination *items = (Destination *)all->data;
    guint kept = 0;
    for (guint i = 0; i < all->len; i++)
        if (!kept || compare_destinations(&items[kept - 1], &items[i]) != 0)
            items[kept++] = items[i];
    return g_array_set_size(all, kept);
}

static char *heading_of(const Destination *destination)
{
    bool is_set = destination->value.state == VALUE_SET;
    if (destination->way == WENT_OUT_OF_SIGHT)
        return report_word("moved");
    if (!is_set)
        return g_strdup(destination->way == WENT_OUT ? "Left, reason unknown" : "(blank)");
    GString *text = g_string_new(destination->way == WENT_OUT ? "Left: " : "");
    value_append(text, destination->type, &destination->value);
    return g_string_free(text, FALSE);
}

static void write_headings(const Grid *grid, const char *title, const char *whole)
{
    cell_text(grid->workbook, 0, title, (Look){.tone = TONE_HEADING});
    for (guint i = 0; i < grid->destinations->len; i++) {
        g_autofree char *heading = heading_of(&g_array_index(grid->destinations, Destination, i));
        cell_text(grid->workbook, i + 1, heading, (Look){.tone = TONE_FIGURE_HEADING});
    }
    cell_text(grid->workbook, grid->destinations->len + 1, whole, (Look){.tone = TONE_FIGURE_HEADING});
}

/* Each line ends in the bucket's `whole`, which a share is of. */
static bool write_block(const Grid *grid, const char *title, const char *figure, const char *whole,
                        GError **error)
{
    Workbook *workbook = grid->workbook;
    Type bucket = table_column(grid->rates, "opening")->type;
    write_headings(grid, title, g_str_equal(whole, "balance") ? "Opening balance" : "Opening contracts");
    size_t cell = 0;
    for (size_t row = 0; row < grid->rates->n_rows; row++) {
        const Value *opening = table_cell(grid->rates, row, "opening");
        if (!workbook_next_row(workbook, error))
            return false;
        cell_member(workbook, 0, bucket, opening, NULL, (Look){.tone = TONE_SUBTOTAL});
        for (; cell < grid->matrix->n_rows &&
               value_compare(bucket, opening, table_cell(grid->matrix, cell, "opening")) == 0;
             cell++) {
            Destination destination = destination_of(grid->matrix, cell);
            guint place = 0;
            g_array_binary_search(grid->destinations, &destination, compare_destinations, &place);
            cell_figure(workbook, place + 1, grid->matrix, cell, figure, (Look){0});
        }
        cell_figure(workbook, grid->destinations->len + 1, grid->rates, row, whole,
                    (Look){.tone = TONE_SUBTOTAL});
    }
    workbook->row++;
    return workbook_next_row(workbook, error);
}

bool grid_write_roll(Workbook *workbook, const LoanReport *report, GError **error)
{
    const Table *matrix = report_table_named(report, "matrix", NULL)->table;
    g_autoptr(GArray) destinations = list_destinations(matrix);
    const Grid grid = {workbook, matrix, report_table_named(report, "rates", NULL)->table, destinations};
    if (!export_check_columns(destinations->len + 2, error) || !workbook_add_sheet(workbook, "Roll", error))
        return false;
    worksheet_set_landscape(workbook->sheet);
    return write_block(&grid, "Share of opening balance", "by_balance", "balance", error) &&
           write_block(&grid, "Opening balance", "balance", "balance", error) &&
           write_block(&grid, "Share of contracts", "by_count", "contracts", error) &&
           write_block(&grid, "Contracts", "contracts", "contracts", error);
}
