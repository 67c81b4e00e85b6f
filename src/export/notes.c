#include "export/notes.h"

#include "export/cells.h"
#include "export/report_wording.h"
#include "export/report_words.h"
#include "export/wording.h"
#include "loans/report_output.h"
#include "query/marks.h"

typedef struct {
    Workbook *workbook;
    const Export *export;
    GString *text; /* of the note in hand */
} Notes;

/* Writes the text, if there is any, and empties it. */
static void add(const Notes *notes, const char *title)
{
    g_auto(GStrv) lines = g_strsplit(notes->text->str, "\n", -1);
    for (char **line = lines; *line; line++) {
        cell_text(notes->workbook, 0, line == lines ? title : "", (Look){.tone = TONE_HEADING});
        cell_text(notes->workbook, 1, *line, (Look){.tone = TONE_NOTE});
        notes->workbook->row++;
    }
    g_string_truncate(notes->text, 0);
}

static void add_text(const Notes *notes, const char *title, const char *text)
{
    g_string_assign(notes->text, text);
    add(notes, title);
}

static GString *new_line(const Notes *notes)
{
    return g_string_append(notes->text, notes->text->len ? "\n" : "");
}

static void add_dates(const Notes *notes)
{
    const GArray *dates = notes->export->dates;
    g_string_append(notes->text,
                    dates->len ? date_text(g_array_index(dates, Date, 0)).text : "None is loaded");
    if (dates->len > 1)
        g_string_append_printf(notes->text, " to %s (%u dates)",
                               date_text(g_array_index(dates, Date, dates->len - 1)).text, dates->len);
    add(notes, dates->len > 1 ? "Dates" : "Date");
}

static void add_other_dates(const Notes *notes)
{
    const GPtrArray *others = notes->export->plan->query->scope->other_dates;
    const GArray *dates = notes->export->dates;
    for (guint i = 0; i < others->len; i++) {
        const OtherDate *other = others->pdata[i];
        wording_other_date(new_line(notes), other);
        Date last, then;
        if (!other->is_step || notes->export->cube->kind == CUBE_EVENTS ||
            !coverage_last_kept(notes->export->coverage, dates, &last))
            continue;
        bool is_loaded = other_date_from(other, last, &then);
        g_string_append_printf(notes->text, ": %s", is_loaded ? date_text(then).text : "not loaded");
        if (dates->len > 1)
            g_string_append_printf(notes->text, ", for %s", date_text(last).text);
    }
    add(notes, "Compared with");
}

static void add_store(const Notes *notes)
{
    static const char *const stores[] = {[STORE_CURRENT] = "",
                                         [STORE_HISTORY] = "Only the archived dates",
                                         [STORE_BOTH] = "The current and the archived dates"};
    const Export *export = notes->export;
    add_text(notes, "Store", stores[export->coverage->store]);
    if (!export->is_coarse)
        return;
    g_autofree char *sentence = horizons_sentence(export->coverage->horizons);
    sentence[0] = g_ascii_toupper(sentence[0]);
    add_text(notes, "Grain", sentence);
}

static void add_marks(const Notes *notes)
{
    g_auto(GStrv) sentences = marks_sentences(notes->export->marks, SIZE_MAX);
    for (char **sentence = sentences; *sentence; sentence++)
        g_string_append(new_line(notes), *sentence);
    add(notes, "About the dates");
}

static void add_filters(const Notes *notes)
{
    const Export *export = notes->export;
    const Query *query = export->plan->query;
    wording_condition(notes->text, query->scope, json_object_get(export->request, "where"), false);
    g_string_append(notes->text, notes->text->len ? "" : "None");
    add(notes, "Filters");
    wording_condition(notes->text, query->scope, json_object_get(export->request, "having"), true);
    add(notes, "Kept");
    if (export->first && export->count < export->first->count)
        g_string_printf(notes->text,
                        "%" G_GINT64_FORMAT " of %" G_GINT64_FORMAT ", from row %" G_GINT64_FORMAT,
                        export->count, export->first->count, query->offset + 1);
    add(notes, "Rows");
}

static void add_keeps(const Notes *notes, Side side)
{
    const Pivot *pivot = notes->export->pivot;
    const Shelf *shelf = &pivot->layout->sides[side];
    for (guint i = 0; i < shelf->keeps->len; i++)
        wording_keep(new_line(notes), pivot->layout, side, &g_array_index(shelf->keeps, Keep, i),
                     json_array_get(json_object_get(shelf->spelling, "keep"), i));
    if (pivot->outlines[side]->n_left_out)
        g_string_append_printf(new_line(notes), "Left out, but still in the totals: %zu",
                               pivot->outlines[side]->n_left_out);
    add(notes, side == SIDE_ROWS ? "Rows kept" : "Columns kept");
}

static void add_definitions(const Notes *notes, const Scope *scope, const json_t *request)
{
    const Definitions *definitions = scope->definitions;
    if (!definitions)
        return;
    for (guint i = 0; i < definitions->bands->len; i++)
        wording_band(new_line(notes), definitions->bands->pdata[i]);
    add(notes, "Own bands");
    const json_t *stated = json_object_get(json_object_get(request, "define"), "measures");
    for (guint i = 0; i < definitions->formulas->len; i++) {
        const Measure *measure = definitions->formulas->pdata[i];
        const json_t *formula = json_object_get(json_object_get(stated, measure->name), "formula");
        g_string_append_printf(new_line(notes), "%s = %s", measure->label,
                               json_is_string(formula) ? json_string_value(formula) : "a number");
    }
    add(notes, "Own formulas");
}

static void add_report(const Notes *notes, const LoanReport *report, const json_t *request)
{
    Scope *scope = notes->export->scope;
    bool is_behind = report != notes->export->report;
    g_autofree char *name = report_word(report->name);
    add_text(notes, is_behind ? "Behind the report" : "Report", name);
    if (is_behind)
        wording_report_figure(notes->text, report, scope, json_object_get(request, "figure"));
    add(notes, "Figure");
    wording_report_dates(notes->text, report);
    add(notes, is_behind ? "Its dates" : report->has_from ? "Dates" : "Date");
    wording_report_settings(notes->text, report, scope);
    add(notes, is_behind ? "Its settings" : "Settings");
    wording_condition(notes->text, scope, json_object_get(request, "where"), false);
    g_string_append(notes->text, notes->text->len ? "" : "None");
    add(notes, is_behind ? "Its filters" : "Filters");
    add_definitions(notes, scope, request);
}

static void add_remarks(const Notes *notes, const LoanReport *report)
{
    /* Marks have a note of their own, which names each date. */
    LoanReport unmarked = *report;
    unmarked.marks = NULL;
    g_auto(GStrv) sentences = report_sentences(&unmarked);
    for (char **sentence = sentences; *sentence; sentence++)
        g_string_append(new_line(notes), *sentence);
    if (g_str_equal(report->name, "vintage"))
        g_string_append(new_line(notes),
                        "In the triangles, a figure in italics is for a month that has not ended.");
    add(notes, "Remarks");
}

static void add_query(const Notes *notes)
{
    const Export *export = notes->export;
    if (export->plan->source)
        add_report(notes, export->plan->source, json_object_get(export->request, "behind"));
    add_dates(notes);
    add_other_dates(notes);
    add_filters(notes);
    for (Side side = 0; export->pivot && side < N_SIDES; side++)
        add_keeps(notes, side);
    add_definitions(notes, export->plan->query->scope, export->request);
}

static void add_origin(const Notes *notes)
{
    const Recipient *recipient = &notes->export->recipient;
    const User *user = recipient->asker.user;
    g_string_append(notes->text, recipient->name);
    if (user && !g_str_equal(user->name, recipient->name))
        g_string_append_printf(notes->text, ", with the rights of %s", user->name);
    add(notes, "Exported by");
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format(now, "%F %T %:z");
    add_text(notes, "Exported at", time);

    const LoanReport *report = notes->export->report;
    if (notes->export->is_narrowed)
        add_text(notes, "Rights",
                 "Narrowed: it leaves out rows that this user's totals on screen may include");
    else if (report && report->is_followed)
        add_text(notes, "Rights", "Followed beyond the rows that this user's roles otherwise show");
    else if (report ? report->is_restricted : notes->export->plan->query->visible != NULL)
        add_text(notes, "Rights", "Only the rows that this user's roles show");
    else
        add_text(notes, "Rights", "All rows");
}

static void add_cautions(const Notes *notes, size_t n_long_numbers, size_t n_cut_texts)
{
    if (n_long_numbers)
        g_string_printf(notes->text,
                        "Numbers with more than Excel's 15 digits are written as text, so that none is "
                        "rounded. Excel's sums skip them. Cells: %zu",
                        n_long_numbers);
    add(notes, "Long numbers");
    if (n_cut_texts)
        g_string_printf(notes->text,
                        "Texts longer than Excel's 32,767 characters are cut, and end in “…”. A CSV export "
                        "holds them whole. Cells: %zu",
                        n_cut_texts);
    add(notes, "Long texts");
}

bool notes_write(Workbook *workbook, GError **error)
{
    const Export *export = workbook->export;
    size_t n_long_numbers = workbook->n_long_numbers, n_cut_texts = workbook->n_cut_texts;
    if (!workbook_add_sheet(workbook, "Notes", error))
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    const Notes notes = {workbook, export, text};
    add_text(&notes, "Cube", export->cube->label);
    if (export->report) {
        add_report(&notes, export->report, export->request);
        add_remarks(&notes, export->report);
    } else {
        add_query(&notes);
    }
    add_store(&notes);
    add_marks(&notes);
    add_origin(&notes);
    add_cautions(&notes, n_long_numbers, n_cut_texts);
    return true;
}
