#include "export/cells.h"
#include "export/grids.h"
#include "export/report_words.h"
#include "export/sheets.h"
#include "loans/report_output.h"

/* The cohorts' own columns, and then one for each age. */
typedef struct {
    Workbook *workbook;
    const LoanReport *report;
    const ReportTable *cohorts;
    const Table *curves;
    guint n_names; /* the first columns of both tables: the cohort, and any member */
    int youngest, oldest;
} Triangle;

static int age_at(const Triangle *triangle, size_t row)
{
    return (int)table_cell(triangle->curves, row, "age")->number;
}

static size_t place_of_age(const Triangle *triangle, int age)
{
    return triangle->cohorts->table->columns->len + (size_t)(age - triangle->youngest);
}

static bool start_sheet(const Triangle *triangle, GError **error)
{
    Workbook *workbook = triangle->workbook;
    if (!sheets_add(workbook, 1, triangle->n_names, error))
        return false;
    for (guint i = 0; i < triangle->cohorts->table->columns->len; i++) {
        g_autofree char *heading =
            report_heading(triangle->report, workbook->export->scope, triangle->cohorts, i);
        cell_text(workbook, i, heading,
                  (Look){.tone = i < triangle->n_names ? TONE_HEADING : TONE_FIGURE_HEADING});
    }
    for (int age = triangle->youngest; age <= triangle->oldest; age++) {
        g_autofree char *heading = g_strdup_printf("Month %d", age);
        cell_text(workbook, place_of_age(triangle, age), heading, (Look){.tone = TONE_FIGURE_HEADING});
    }
    return workbook_next_row(workbook, error);
}

static void write_cohort(const Triangle *triangle, size_t row)
{
    const Table *cohorts = triangle->cohorts->table;
    for (guint i = 0; i < cohorts->columns->len; i++) {
        const TableColumn *column = &g_array_index(cohorts->columns, TableColumn, i);
        if (i < triangle->n_names)
            cell_member(triangle->workbook, i, column->type, &table_row(cohorts, row)[i],
                        pattern_of_field(triangle->workbook, column->type), (Look){.is_label = true});
        else
            cell_figure(triangle->workbook, i, cohorts, row, column->name, (Look){0});
    }
}

static bool is_point_of(const Triangle *triangle, size_t point, size_t cohort)
{
    for (guint i = 0; i < triangle->n_names; i++)
        if (value_compare(g_array_index(triangle->curves->columns, TableColumn, i).type,
                          &table_row(triangle->curves, point)[i],
                          &table_row(triangle->cohorts->table, cohort)[i]) != 0)
            return false;
    return true;
}

/* Both tables list the cohorts in one order. */
static bool write_triangle(const Triangle *triangle, const char *name, const char *share, GError **error)
{
    Workbook *workbook = triangle->workbook;
    sheets_name(workbook, name);
    if (!start_sheet(triangle, error))
        return false;
    size_t point = 0;
    for (size_t row = 0; row < triangle->cohorts->table->n_rows; row++) {
        if (sheets_are_full(workbook) && !start_sheet(triangle, error))
            return false;
        write_cohort(triangle, row);
        for (; point < triangle->curves->n_rows && is_point_of(triangle, point, row); point++) {
            bool is_open = table_cell(triangle->curves, point, "open")->number;
            cell_figure(workbook, place_of_age(triangle, age_at(triangle, point)), triangle->curves, point,
                        share, (Look){.tone = is_open ? TONE_PROVISIONAL : TONE_PLAIN});
        }
        if (!workbook_next_row(workbook, error))
            return false;
    }
    return true;
}

bool grid_write_vintage(Workbook *workbook, const LoanReport *report, GError **error)
{
    const Table *curves = report_table_named(report, "curves", NULL)->table;
    Triangle triangle = {workbook,
                         report,
                         report_table_named(report, "cohorts", NULL),
                         curves,
                         table_column(curves, "member") ? 2 : 1,
                         .oldest = -1};
    for (size_t row = 0; row < curves->n_rows; row++) {
        int age = age_at(&triangle, row);
        triangle.youngest = row ? MIN(triangle.youngest, age) : age;
        triangle.oldest = row ? MAX(triangle.oldest, age) : age;
    }
    return export_check_columns(place_of_age(&triangle, triangle.oldest + 1), error) &&
           write_triangle(&triangle, "Triangle by amount", "by_amount", error) &&
           write_triangle(&triangle, "Triangle by count", "by_count", error);
}
