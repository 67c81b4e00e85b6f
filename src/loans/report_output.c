#include "loans/report_output.h"

#include "model/names.h"
#include "query/marks.h"
#include "query/output.h"

static void append_dumped(GString *out, const json_t *json)
{
    g_autofree char *text = json_dumps(json, JSON_COMPACT);
    g_string_append(out, text);
}

static json_t *head_of(const LoanReport *report)
{
    json_t *notes = json_array();
    for (guint i = 0; i < report->notes->len; i++)
        json_array_append_new(notes, json_string(report->notes->pdata[i]));
    json_t *head = json_pack("{ss ss ss* ss sO so}", "report", report->name, "cube", report->cube->name,
                             "from", report->has_from ? date_text(report->from).text : NULL, "to",
                             date_text(report->to).text, "settings", report->settings, "notes", notes);
    const char *const names[] = {"restricted", "narrowed", "followed"};
    const bool flags[] = {report->is_restricted, report->is_narrowed, report->is_followed};
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        if (flags[i])
            json_object_set_new(head, names[i], json_true());
    if (report->mixed)
        json_object_set_new(head, "mixed", json_string(report->mixed->name));
    if (report->marks && report->marks->len)
        json_object_set_new(head, "marks", marks_to_json(report->marks));
    json_t *grain = horizons_to_json(report->horizons);
    if (grain)
        json_object_set_new(head, "grain", grain);
    json_object_set_new(head, "version", json_integer(report->version));
    return head;
}

static void append_table(GString *out, const ReportTable *named)
{
    const Table *table = named->table;
    json_auto_t *names = json_array();
    for (guint i = 0; i < table->columns->len; i++)
        json_array_append_new(names, json_string(g_array_index(table->columns, TableColumn, i).name));
    g_string_append_printf(out, "\"%s\":{\"columns\":", named->name);
    append_dumped(out, names);
    g_string_append(out, ",\"rows\":[");
    for (size_t row = 0; row < table->n_rows; row++) {
        g_string_append(out, row ? ",[" : "[");
        for (guint i = 0; i < table->columns->len; i++)
            output_json_value(i ? g_string_append_c(out, ',') : out,
                              &g_array_index(table->columns, TableColumn, i).type, &table_row(table, row)[i]);
        g_string_append_c(out, ']');
    }
    g_string_append_printf(out, "],\"count\":%zu}", report_table_count(named));
}

void report_append_json(GString *out, const LoanReport *report)
{
    json_auto_t *head = head_of(report);
    append_dumped(out, head);
    g_string_append(g_string_truncate(out, out->len - 1), ",\"tables\":{");
    for (guint i = 0; i < report->tables->len; i++)
        append_table(i ? g_string_append_c(out, ',') : out, &g_array_index(report->tables, ReportTable, i));
    char ms[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_printf(out, "},\"ms\":%s}\n", g_ascii_formatd(ms, sizeof ms, "%.3f", report->ms));
}

void report_append_aligned(GString *out, const LoanReport *report)
{
    g_string_append_printf(out, "%s of %s, ", report->name, report->cube->name);
    if (report->has_from)
        g_string_append_printf(out, "from %s ", date_text(report->from).text);
    g_string_append_printf(out, "%s %s\n", report->has_from ? "to" : "on", date_text(report->to).text);
    for (guint i = 0; i < report->tables->len; i++) {
        const ReportTable *named = &g_array_index(report->tables, ReportTable, i);
        if (g_str_equal(named->name, "funnel"))
            continue;
        g_string_append_printf(out, "\n%s", named->name);
        if (report_table_count(named) > named->table->n_rows)
            g_string_append_printf(out, ", %zu of %zu", named->table->n_rows, report_table_count(named));
        g_string_append(out, named->table->n_rows ? ":\n" : ": none\n");
        if (named->table->n_rows)
            output_table(out, named->table, OUTPUT_TABLE);
    }
    g_auto(GStrv) sentences = report_sentences(report);
    for (char **sentence = sentences; *sentence; sentence++)
        g_string_append_printf(out, "%s%s\n", sentence == sentences ? "\n" : "", *sentence);
}

const ReportTable *report_table_named(const LoanReport *report, const char *name, GError **error)
{
    g_autofree const char **names = g_new0(const char *, report->tables->len + 1);
    for (guint i = 0; i < report->tables->len; i++)
        names[i] = g_array_index(report->tables, ReportTable, i).name;
    int chosen = name ? name_choose("table", name, names, error) : 0;
    return chosen < 0 ? NULL : &g_array_index(report->tables, ReportTable, chosen);
}

char **report_sentences(const LoanReport *report)
{
    g_autoptr(GStrvBuilder) sentences = g_strv_builder_new();
    if (report->is_followed)
        g_strv_builder_add(
            sentences,
            "Your role may follow this story beyond your own part of the book. This look is audited.");
    if (report->is_restricted)
        g_strv_builder_add(sentences, "This covers only the rows that your roles show on each date.");
    if (report->is_narrowed)
        g_strv_builder_add(sentences, "It leaves out some rows that your totals may include.");
    for (guint i = 0; i < report->notes->len; i++)
        g_strv_builder_add(sentences, report->notes->pdata[i]);
    g_auto(GStrv) marks = report->marks ? marks_sentences(report->marks, MARKS_TOLD_SINGLY) : NULL;
    if (marks)
        g_strv_builder_addv(sentences, (const char **)marks);
    return g_strv_builder_end(sentences);
}
