#include "export/report_words.h"

#include "model/node.h"

/* A name that is not here reads well with a capital and spaces. */
static const char *const words[][2] = {
    {"exit", "Left the book"},
    {"moved", "Moved out of sight"},
    {"unknown", "Days past due unknown"},
    {"cured_unseen", "Cured between two dates"},
    {"gone", "Gone from the feed"},
    {"new", "New contracts"},
    {"months", "Monthly rates"},
    {"history", "Rows by date"}, /* Excel keeps the name History for itself */
    {"by", "Split by"},
    {"par", "PAR"},
    {"held_par", "PAR of those held"},
    {"early", "Early default"},
};

/* The first that fits. One without a table fits any. */
static const struct {
    const char *table, *column, *heading;
} headings[] = {
    {"members", "opening", "Opening balance"},
    {"members", "closing", "Closing balance"},
    {"summary", "opening", "Opening balance"},
    {"summary", "closing", "Closing balance"},
    {"matrix", "balance", "Opening balance"},
    {"rates", "balance", "Opening balance"},
    {"months", "balance", "Opening balance"},
    {"totals", "balance", "Opening balance, or closing if new"},
    {"new", "balance", "Closing balance"},
    {"curves", "by_count", "Ever late, by count"},
    {"curves", "by_amount", "Ever late, by amount"},
    {"curves", "open", "Month not ended"},
    {"paydowns", "amount", "Paid down"},
    {"steps", "amount", "Amount"},
    {NULL, "amount", "Amount issued"},
    {NULL, "opening", "Opening bucket"},
    {NULL, "closing", "Closing bucket"},
    {NULL, "reason", "Reason for leaving"},
    {NULL, "by_count", "Share by count"},
    {NULL, "by_balance", "Share by balance"},
    {NULL, "cure_by_count", "Cured, by count"},
    {NULL, "cure_by_balance", "Cured, by balance"},
    {NULL, "forward_by_count", "Rolled forward, by count"},
    {NULL, "forward_by_balance", "Rolled forward, by balance"},
    {NULL, "exit_by_count", "Left, by count"},
    {NULL, "exit_by_balance", "Left, by balance"},
    {NULL, "opening_par", "Opening PAR"},
    {NULL, "closing_par", "Closing PAR"},
    {NULL, "par_effect", "Effect on PAR"},
    {NULL, "age", "Months on book"},
    {NULL, "late", "Ever late"},
    {NULL, "late_share", "Ever-late share"},
    {NULL, "expected", "Expected late"},
    {NULL, "ratio", "Actual over expected"},
    {NULL, "ratio_low", "Ratio, 95% low"},
    {NULL, "ratio_high", "Ratio, 95% high"},
    {NULL, "early_share", "Early default share"},
    {NULL, "held", "Held now"},
    {NULL, "low95", "95% lower limit"},
    {NULL, "high95", "95% upper limit"},
    {NULL, "low998", "99.8% lower limit"},
    {NULL, "high998", "99.8% upper limit"},
    {NULL, "dpd", "Days past due"},
    {NULL, "dpd_before", "Days past due before"},
    {NULL, "worst_dpd", "Worst days past due"},
    {NULL, "missed_due", "Missed due date"},
};

char *report_word(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (g_str_equal(name, words[i][0]))
            return g_strdup(words[i][1]);
    char *word = g_strdelimit(g_strdup(name), "_", ' ');
    *word = g_ascii_toupper(*word);
    return word;
}

static const TableColumn *column_at(const ReportTable *table, guint column)
{
    return &g_array_index(table->table->columns, TableColumn, column);
}

/* Such a column is named by the model, which may use any of the reports' own names. */
static bool holds_field(const LoanReport *report, const ReportTable *table, guint column)
{
    guint first = g_str_equal(report->name, "worklist");
    return g_str_equal(table->name, "history") ||
           (g_strv_contains(WORDS("contracts", "episodes", "paydowns", "changes"), table->name) &&
            column >= first && column < first + report->cube->key->len);
}

char *report_heading(const LoanReport *report, Scope *scope, const ReportTable *table, guint column)
{
    const char *name = column_at(table, column)->name;
    const char *by = json_string_value(json_object_get(report->settings, "by"));
    const Field *field = NULL;
    if (holds_field(report, table, column))
        field = scope_field(scope, name, NULL);
    else if (by && g_str_equal(name, "member"))
        field = scope_field(scope, by, NULL);
    if (field)
        return g_strdup(field->label);
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        if (g_str_equal(name, headings[i].column) &&
            (!headings[i].table || g_str_equal(table->name, headings[i].table)))
            return g_strdup(headings[i].heading);
    return report_word(name);
}

char *report_cell_word(const LoanReport *report, const ReportTable *table, const Value *row, guint column)
{
    const TableColumn *own = column_at(table, column);
    if (own->type.kind != TYPE_TEXT || row[column].state != VALUE_SET || holds_field(report, table, column))
        return NULL;
    const char *text = row[column].text;
    if (g_str_equal(own->name, "field"))
        return g_strdup(cube_model_field(report->cube, text, NULL)->label);
    if (g_str_equal(text, "moved") && g_str_equal(report->name, "borrower") &&
        g_strv_contains(WORDS("state", "ending"), own->name))
        return g_strdup("Moved out of sight, or to another borrower");
    return g_strv_contains(WORDS("outcome", "step", "line", "verdict", "change", "state", "ending"),
                           own->name)
               ? report_word(text)
               : NULL;
}

bool report_column_is_figure(const LoanReport *report, const ReportTable *table, guint column)
{
    const TableColumn *own = column_at(table, column);
    return type_is_numeric(own->type) && !holds_field(report, table, column) &&
           !g_strv_contains(WORDS("member", "borrower", "manager", "product", "reason"), own->name);
}
