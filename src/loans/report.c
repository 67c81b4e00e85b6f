#include "loans/report.h"

#include "model/definitions.h"
#include "model/node.h"

static void report_table_clear(void *table)
{
    table_free(((ReportTable *)table)->table);
}

LoanReport *loan_report_new(const char *name, const CubeModel *cube)
{
    LoanReport *report = g_new(LoanReport, 1);
    *report = (LoanReport){name,
                           cube,
                           .tables = g_array_new(FALSE, FALSE, sizeof(ReportTable)),
                           .notes = g_ptr_array_new_with_free_func(g_free),
                           .settings = json_object(),
                           .horizons = NO_HORIZONS,
                           .kept = g_ptr_array_new_with_free_func((GDestroyNotify)definitions_unref)};
    g_array_set_clear_func(report->tables, report_table_clear);
    return report;
}

void loan_report_free(LoanReport *report)
{
    g_array_unref(report->tables);
    g_ptr_array_unref(report->notes);
    json_decref(report->settings);
    g_clear_pointer(&report->marks, g_array_unref);
    g_ptr_array_unref(report->kept);
    g_free(report);
}

ReportTable *loan_report_add_table(LoanReport *report, const char *name)
{
    g_array_append_vals(report->tables, &(ReportTable){name, table_new(), 0}, 1);
    return &g_array_index(report->tables, ReportTable, report->tables->len - 1);
}

void loan_report_note(LoanReport *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(report->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

/* A roll by months compares the last loaded dates of each. */
static bool ends_month_used(const LoanReport *report, const GArray *loaded, guint index)
{
    json_int_t months = json_integer_value(json_object_get(report->settings, "months"));
    Date date = g_array_index(loaded, Date, index);
    if (!months || date >= report->to)
        return false;
    Civil own = date_to_civil(date), next = date_to_civil(g_array_index(loaded, Date, index + 1)),
          last = date_to_civil(report->to);
    return (own.month != next.month || own.year != next.year) &&
           (last.year - own.year) * 12 + last.month - own.month <= months + 1;
}

GArray *loan_report_dates_used(const LoanReport *report, const Coverage *coverage)
{
    g_autoptr(GArray) loaded = g_strv_contains(WORDS("vintage", "managers"), report->name)
                                   ? coverage_all_dates(coverage)
                                   : g_array_copy((GArray *)coverage->detailed);
    bool is_history =
        g_strv_contains(WORDS("vintage", "managers", "worklist", "contract", "borrower"), report->name);
    Date from = report->has_from ? report->from : is_history ? DATE_MIN : report->to;
    GArray *used = g_array_new(FALSE, FALSE, sizeof(Date));
    for (guint i = 0; i < loaded->len; i++) {
        Date date = g_array_index(loaded, Date, i);
        if (is_history ? date >= from && date <= report->to
                       : date == from || date == report->to || ends_month_used(report, loaded, i))
            g_array_append_val(used, date);
    }
    return used;
}
