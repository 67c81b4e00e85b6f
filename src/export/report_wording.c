#include "export/report_wording.h"

#include "export/report_words.h"
#include "export/wording.h"
#include "model/node.h"

/* What stands before and after a key's value. */
typedef struct {
    const char *key, *before, *after;
} Frame;

static const Frame settings[] = {{"late", "Late: more than ", " days past due"},
                                 {"par", "PAR: more than ", " days past due"},
                                 {"months", "Months of rates: ", ""},
                                 {"period", "Cohorts by: ", ""},
                                 {"explain", "Members ranked by their effect on: ", ""},
                                 {"limit", "At most: ", ""},
                                 {"text", "Starts with: ", ""},
                                 {0}};

static const Frame figures[] = {{"opening", "Opening bucket: ", ""},
                                {"closing", "Closing bucket: ", ""},
                                {"reason", "Reason for leaving: ", ""},
                                {"except", "All but: ", ""},
                                {"late", "Only those in PAR: ", ""},
                                {"age", "Ever late by month ", " on book"},
                                {"column", "Figure: ", ""},
                                {0}};

static void append_values(GString *out, const json_t *value)
{
    if (!json_is_array(value))
        wording_value(out, value);
    for (size_t i = 0; i < json_array_size(value); i++)
        wording_value(g_string_append(out, i ? "; " : ""), json_array_get(value, i));
}

static void append_entry(GString *out, const Frame *frame, const Field *by, const char *key,
                         const json_t *value)
{
    while (frame->key && !g_str_equal(frame->key, key))
        frame++;
    g_autofree char *title = by && g_str_equal(key, "member") ? g_strdup(by->label) : report_word(key);
    g_string_append_printf(out, "%s%s%s", out->len ? "\n" : "", frame->key ? frame->before : title,
                           frame->key ? "" : ": ");
    bool is_word = json_is_string(value) &&
                   g_strv_contains(WORDS("outcome", "step", "column", "change", "explain", "period"), key);
    g_autofree char *word = is_word ? report_word(json_string_value(value)) : NULL;
    if (by && g_str_equal(key, "by"))
        g_string_append(out, by->label);
    else if (word)
        g_string_append(out, word);
    else
        append_values(out, value);
    g_string_append(out, frame->key ? frame->after : "");
}

static void append_entries(GString *out, const Frame *frames, const LoanReport *report, Scope *scope,
                           const json_t *entries)
{
    const char *key, *name = json_string_value(json_object_get(report->settings, "by"));
    const Field *by = name ? scope_field(scope, name, NULL) : NULL;
    const json_t *value;
    json_object_foreach((json_t *)entries, key, value)
    {
        append_entry(out, frames, by, key, value);
    }
}

void wording_report_dates(GString *out, const LoanReport *report)
{
    bool counts_issues = g_strv_contains(WORDS("vintage", "managers"), report->name);
    if (report->has_from && !counts_issues)
        g_string_append_printf(out, "%s to ", date_text(report->from).text);
    g_string_append(out, date_text(report->to).text);
    if (report->has_from && counts_issues)
        g_string_append_printf(out, ", for contracts issued from %s", date_text(report->from).text);
}

void wording_report_settings(GString *out, const LoanReport *report, Scope *scope)
{
    append_entries(out, settings, report, scope, report->settings);
}

void wording_report_figure(GString *out, const LoanReport *report, Scope *scope, const json_t *figure)
{
    append_entries(out, figures, report, scope, figure);
    g_string_append(out, out->len ? "" : "All its contracts");
}
