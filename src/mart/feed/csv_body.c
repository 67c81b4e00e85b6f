#include "mart/feed/csv_body.h"

#include "mart/feed/foot.h"

#include <string.h>

typedef struct {
    FootKind kind;
    int64_t line, n_rows; /* those above it */
} FootLine;

struct CsvBody {
    const Input *input;
    const CsvHeader *header;
    CsvReader *reader;
    Above *above;
    GString *last_name; /* the header's, as the file has it; empty if the file has no header */
    /* These four are of the table that is being read. A repeated header begins another. */
    int64_t n_rows;
    FootLine foot;   /* the first line that was left out */
    FootLine doubt;  /* the latest row, if it may be of the foot */
    bool stands_out; /* the latest row */
    FootLine fault;  /* the first */
};

CsvBody *csv_body_open(const Input *input, const CsvHeader *header, GError **error)
{
    CsvReader *reader = csv_open(input, header->delimiter, error);
    if (!reader)
        return NULL;
    CsvBody *body = g_new(CsvBody, 1);
    *body = (CsvBody){input, header, reader, above_new(input, header), .last_name = g_string_new(NULL)};
    return body;
}

void csv_body_close(CsvBody *body)
{
    csv_close(body->reader);
    above_free(body->above);
    g_string_free(body->last_name, true);
    g_free(body);
}

static void note_header(CsvBody *body, const CsvRecord *record)
{
    size_t n_named = body->header->n_named;
    if (record->line == body->header->line && n_named >= 2 && record->n_cells >= n_named)
        g_string_append_len(body->last_name, record->cells[n_named - 1].text,
                            (gssize)record->cells[n_named - 1].length);
}

static bool repeats_header(const CsvBody *body, const CsvRecord *record)
{
    const CsvHeader *header = body->header;
    const GString *name = body->last_name;
    if (!name->len || record->n_cells < header->n_named)
        return false;
    const CsvCell *last = &record->cells[header->n_named - 1];
    return last->length == name->len && *last->text == *name->str &&
           !memcmp(last->text, name->str, name->len) && csv_header_is_repeated(header, record);
}

/* As database clients draw below the header. A single dash may mark a blank. */
static bool is_rule(const CsvRecord *record)
{
    if (record->cells->length < 2 || (*record->cells->text != '-' && *record->cells->text != '='))
        return false;
    for (size_t i = 0; i < record->n_cells; i++)
        for (size_t k = 0; k < record->cells[i].length; k++)
            if (!strchr("-=+ ", record->cells[i].text[k]))
                return false;
    return true;
}

static void add_fault(CsvBody *body, FootLine fault)
{
    if (!body->fault.kind)
        body->fault = fault;
}

static void judge_last_row(CsvBody *body)
{
    FootLine *last = &body->doubt;
    if (!last->kind && foot_has_sum(body->above, last->line, last->n_rows, body->stands_out))
        last->kind = FOOT_MAYBE_TOTALS;
    add_fault(body, *last);
    *last = (FootLine){0};
}

static void end_table(CsvBody *body, int64_t line)
{
    judge_last_row(body);
    body->n_rows = 0;
    body->foot = (FootLine){0};
    above_restart(body->above, line);
}

static bool take_row(CsvBody *body, const CsvRecord *record)
{
    FootLine line = {FOOT_NONE, record->line, body->n_rows};
    if (foot_suspects(body->above, record))
        line.kind =
            foot_judge(body->above, record, body->foot.kind ? body->foot.line : record->line, body->n_rows);
    if (line.kind == FOOT_WRONG_COUNT) {
        add_fault(body, line);
        return false;
    }
    if (line.kind == FOOT_TOTALS || line.kind == FOOT_NOTE) {
        body->foot = body->foot.kind ? body->foot : line;
        return false;
    }
    if (body->foot.kind)
        add_fault(body, body->foot);
    body->foot.kind = FOOT_NONE;
    body->doubt = line;
    body->stands_out = foot_stands_out(body->above, record);
    body->n_rows++;
    return true;
}

static void report_fault(const CsvBody *body, GError **error)
{
    static const struct {
        const char *cause, *hint;
    } texts[] = {
        [FOOT_TOTALS] = {"a line of totals has more rows below it",
                         "remove subtotals, and what follows the totals"},
        [FOOT_NOTE] = {"a note has more rows below it", "remove it"},
        [FOOT_MAYBE_TOTALS] =
            {"the last row is a line of totals, or looks like one, but the sums do not settle it",
             "remove it or, if it is data, move it up"},
        [FOOT_MAYBE_NOTE] = {"the last row looks like a note", "remove it or, if it is data, move it up"},
        [FOOT_WRONG_COUNT] = {"the note counts another number of rows than the file has",
                              "export the file again or, if it was edited, remove the note"}};
    const FootLine *fault = &body->fault;
    g_autoptr(GString) message = g_string_new(NULL);
    input_append_place(message, body->input->name, fault->line);
    g_string_append_printf(message, ": %s", texts[fault->kind].cause);
    if (fault->kind == FOOT_WRONG_COUNT)
        g_string_append_printf(message, ", which is %" G_GINT64_FORMAT, fault->n_rows);
    error_set(error, DAYBOOK_ERROR_INPUT, "%s", message->str);
    error_hint(error, "%s", texts[fault->kind].hint);
}

const CsvRecord *csv_body_next(CsvBody *body, GError **error)
{
    for (const CsvRecord *record; (record = csv_next(body->reader, error));) {
        if (record->line <= body->header->line)
            note_header(body, record);
        else if (repeats_header(body, record))
            end_table(body, record->line);
        else if (!is_rule(record) && take_row(body, record))
            return record;
    }
    judge_last_row(body);
    if (body->fault.kind && error && !*error)
        report_fault(body, error);
    return NULL;
}

int64_t csv_body_doubted_line(const CsvBody *body)
{
    return body->fault.kind ? body->fault.line : 0;
}
