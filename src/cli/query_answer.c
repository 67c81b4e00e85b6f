#include "cli/query_answer.h"

#include "cli/view_as.h"
#include "export/text.h"
#include "export/xlsx.h"
#include "query/marks.h"

#include <stdio.h>
#include <unistd.h>

#define BLOCK_BYTES 65536

typedef struct {
    Engine *engine;
    const json_t *request;
    const Asker *asker;
    const char *output;
    OutputFormat format;
    bool *has_started; /* to print */
} Asking;

static void note_empty_cube(const Asking *asking)
{
    const CubeModel *cube = query_cube(engine_model(asking->engine), asking->request, NULL);
    g_autoptr(MartView) view = engine_view(asking->engine, NULL);
    if (view && mart_view_dates(view, cube)->len == 0)
        (void)fprintf(stderr, "note: %s has no loaded date; run `daybook refresh`\n", cube->name);
}

/* Once there is an answer, so that a mistake in the query costs nobody their earlier file. */
static bool start_output(const Asking *asking, bool is_empty, bool is_narrowed, const GArray *marks,
                         GError **error)
{
    *asking->has_started = true;
    if (is_empty)
        note_empty_cube(asking);
    if (is_narrowed)
        (void)fprintf(stderr, "note: %s leaves out rows that this user's plain totals may include\n",
                      asking->asker->is_export ? "`detail`, a hidden field or a role that may not export"
                                               : "`detail` or a hidden field");
    if (asking->format != OUTPUT_JSON) {
        g_auto(GStrv) sentences = marks_sentences(marks, MARKS_TOLD_SINGLY);
        print_notes(sentences);
    }
    return print_into(asking->output, error);
}

static bool print_query(const Asking *asking, GError **error)
{
    g_autoptr(Result) result = engine_query(asking->engine, asking->request, asking->asker, error);
    if (!result || !start_output(asking, result->count == 0, result->is_narrowed, result->marks, error))
        return false;
    if (result->is_coarse && asking->format != OUTPUT_JSON) {
        g_autofree char *grain = horizons_sentence(result->horizons);
        (void)fprintf(stderr, "note: %s\n", grain);
    }
    g_autoptr(GString) text = g_string_new(NULL);
    output_result(text, result, asking->format);
    return print_text(text, error);
}

static bool print_pivot(const Asking *asking, GError **error)
{
    int64_t start = g_get_monotonic_time();
    g_autoptr(Pivot) pivot = pivot_open(asking->engine, NULL, asking->request, asking->asker, error);
    Span window[N_SIDES] = {{0, SIZE_MAX}, {0, SIZE_MAX}};
    if (!pivot || (json_object_get(asking->request, "window") && !pivot_window(pivot, window, error)))
        return false;
    g_autoptr(Page) page = pivot_page(pivot, window, asking->asker, error);
    if (!page || !start_output(asking, page->dates->len == 0, page->remarks.is_narrowed, page->marks, error))
        return false;
    double ms = (double)(g_get_monotonic_time() - start) / 1000;
    g_autoptr(GString) text = g_string_new(NULL);
    if (asking->format == OUTPUT_JSON)
        page_append_json(text, page, mart_view_version(pivot->pin.view), ms);
    else
        page_append_aligned(text, page, ms);
    return print_text(text, error);
}

static bool print_pivot_csv(const Asking *asking, GError **error)
{
    g_autoptr(Export) export =
        export_open(asking->engine, asking->request, &(Recipient){.asker = *asking->asker}, error);
    if (!export || !start_output(asking, export->count == 0, export->is_narrowed, export->marks, error))
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    do {
        export_append_csv(g_string_truncate(text, 0), export);
        if (!print_text(text, error))
            return false;
        if (export_is_at_end(export))
            return true;
    } while (export_advance(export, error));
    return false;
}

static bool record_export(const Asking *asking, const Export *export, GError **error)
{
    const Model *model = engine_model(asking->engine);
    const User *as = asking->asker->user;
    const char *cube = export->cube->name;
    const LoanReport *report = export->report;
    return (!report || !report->is_followed ||
            record_look(model, as, AUDIT_FOLLOW, cube, report_audit_detail(asking->request, report),
                        error)) &&
           record_look(model, as, AUDIT_EXPORT, cube,
                       request_audit_detail(asking->request, export->dates, export->count), error);
}

static bool print_file(int file, GError **error)
{
    g_autoptr(GString) block = g_string_new(NULL);
    for (;;) {
        ssize_t size = read(file, g_string_set_size(block, BLOCK_BYTES)->str, BLOCK_BYTES);
        if (size <= 0)
            return size == 0 || error_from_errno(error, "read", "the workbook");
        if (!print_text(g_string_truncate(block, (size_t)size), error))
            return false;
    }
}

static bool print_workbook(const Asking *asking, GError **error)
{
    if (!asking->output && isatty(STDOUT_FILENO)) {
        error_set(error, DAYBOOK_ERROR_USAGE, "will not write a workbook to a terminal");
        return error_hint(error, "give --output FILE.xlsx, or redirect it with > FILE.xlsx");
    }
    g_autofree char *name = command_line_actor();
    g_autoptr(Export) export =
        export_open(asking->engine, asking->request, &(Recipient){*asking->asker, .name = name}, error);
    if (!export || !xlsx_check_size(export, error) || !record_export(asking, export, error))
        return false;
    int file = xlsx_build(export, error);
    if (file < 0)
        return false;
    bool is_printed = start_output(asking, export->count == 0, export->is_narrowed, export->marks, error) &&
                      print_file(file, error);
    close(file);
    return is_printed;
}

static bool print_answer(const Call *call, const Asking *asking, GError **error)
{
    if (call->wants_xlsx)
        return print_workbook(asking, error);
    if (!pivot_is_request(asking->request))
        return print_query(asking, error);
    return call->format == OUTPUT_CSV ? print_pivot_csv(asking, error) : print_pivot(asking, error);
}

bool query_answer(const Call *call, Engine *engine, const json_t *request, const Asker *asker,
                  const char *output, GError **error)
{
    bool has_started = false;
    const Asking asking = {engine, request, asker, output, call->format, &has_started};
    return print_answer(call, &asking, error) ||
           (!has_started && mend_for_request(engine_model(engine), request, error) &&
            print_answer(call, &asking, error));
}
