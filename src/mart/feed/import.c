#include "mart/feed/import.h"

#include "base/sql.h"
#include "mart/feed/diagnosis.h"
#include "mart/feed/signs.h"
#include "mart/feed/typing.h"

#include <string.h>

enum {
    LONGEST_SHOWN = 60, /* characters of a cell */
    MOST_NAMES_SHOWN = 12,
    MOST_DATES_DIAGNOSED = 20, /* of one input, since each takes a pass over it */
};

struct Import {
    Loader *loader;
    Source *source;
    size_t n_slots;
    Supply *supplies; /* these three by slot */
    CellRule *rules;
    Evidence *evidence;
    Date only_date;     /* that `set` or the file's name gives, or NO_DATE */
    GPtrArray *missing; /* the names of columns that the input lacks; borrowed */
    const char *path;   /* of the latest run; borrowed */
    size_t n_diagnosed;
};

void import_close(Import *import)
{
    for (size_t i = 0; i < import->n_slots; i++)
        g_free(import->supplies[i].constant);
    g_free(import->supplies);
    g_free(import->rules);
    g_free(import->evidence);
    g_ptr_array_unref(import->missing);
    g_clear_pointer(&import->source, source_close);
    g_free(import);
}

static void supply_constant(Import *import, size_t index, const Value *value)
{
    const Reading *reading = import->source->reading;
    const Slot *slot = &reading->schema->slots[index];
    GString *sql = g_string_new(NULL);
    sql_value(sql, slot->type, value);
    import->supplies[index].constant = g_string_free(sql, false);
    if (strcmp(slot->name, reading->date) == 0 && slot->type.kind == TYPE_DATE && value->state == VALUE_SET)
        import->only_date = (Date)value->number;
}

static bool supply_setting(Import *import, size_t index, const NamePair *setting, GError **error)
{
    CellRule rule = import->rules[index];
    rule.convention = CONVENTION_PLAIN;
    const char *text = setting->to ? setting->to : "";
    Value value;
    CellFault fault = cell_read(&rule, text, strlen(text), &value, &(Evidence){0});
    if (!fault) {
        supply_constant(import, index, &value);
        return true;
    }
    g_autofree char *cause = cell_fault_text(&rule, fault);
    return error_set(error, DAYBOOK_ERROR_MODEL,
                     "daybook.yaml, line %d: the feed sets %s to \"%s\", which %s",
                     import->source->reading->line, setting->from, text, cause);
}

static bool supply_slot(Import *import, size_t index, GError **error)
{
    const Source *source = import->source;
    const Reading *reading = source->reading;
    const Slot *slot = &reading->schema->slots[index];
    import->rules[index] = source_rule(source, slot->type);
    const NamePair *setting = reading_setting(reading, slot->name);
    if (slot->origin || setting)
        return slot->origin || supply_setting(import, index, setting, error);

    const SourceColumn **column = &import->supplies[index].column;
    bool is_date = strcmp(slot->name, reading->date) == 0;
    if (!(is_date && source->input->is_snapshot) && !source_find(source, slot->name, column, error))
        return false;
    if (*column) {
        if ((*column)->type != DUCKDB_TYPE_VARCHAR)
            import->rules[index] = (CellRule){slot->type, CONVENTION_POINT, NULL};
    } else if (is_date && source->input->named != NO_DATE) {
        supply_constant(import, index, &VALUE_NUMBER(source->input->named));
    } else {
        g_ptr_array_add(import->missing, (char *)reading_their_name(reading, slot->name));
        supply_constant(import, index, &VALUE_NONE);
    }
    return true;
}

Import *import_open(Loader *loader, const Reading *reading, const Input *input, GError **error)
{
    size_t n_slots = reading->schema->n_slots;
    g_autoptr(Import) import = g_new(Import, 1);
    *import = (Import){.loader = loader,
                       .n_slots = n_slots,
                       .supplies = g_new0(Supply, n_slots),
                       .rules = g_new0(CellRule, n_slots),
                       .evidence = g_new0(Evidence, n_slots),
                       .only_date = NO_DATE,
                       .missing = g_ptr_array_new()};
    import->source = source_open(loader, reading, input, error);
    if (!import->source)
        return NULL;
    for (size_t i = 0; i < n_slots; i++)
        if (!supply_slot(import, i, error))
            return NULL;
    return g_steal_pointer(&import);
}

bool import_lacks_only_others(const Import *import, const Schema *schema)
{
    const Reading *reading = import->source->reading;
    for (size_t i = 0; i < import->n_slots; i++) {
        const char *name = reading->schema->slots[i].name;
        if (schema_find(schema, name) &&
            g_ptr_array_find(import->missing, reading_their_name(reading, name), NULL))
            return false;
    }
    return import->missing->len > 0;
}

void import_narrow_dates(Import *import, Date *first, Date *last)
{
    const Source *source = import->source;
    const Reading *reading = source->reading;
    const SourceColumn *column =
        import->supplies[schema_find(reading->schema, reading->date) - reading->schema->slots].column;
    if (import->only_date != NO_DATE)
        *first = *last = import->only_date;
    if (!column || column->type != DUCKDB_TYPE_DATE || reading->reshape)
        return;
    g_autoptr(GString) sql = g_string_new("SELECT min(day) || ' ' || max(day) FROM (SELECT ");
    sql_name(sql, column->name);
    g_string_append_printf(sql, " AS day FROM %s)", source->from);
    g_autofree char *span = loader_ask(import->loader, sql->str, NULL);
    Date from, to;
    if (span && strlen(span) == 21 && date_parse(span, 10, &from) && date_parse(span + 11, 10, &to)) {
        *first = from;
        *last = to;
    }
}

static void append_names(GString *out, const char *const *names, size_t count)
{
    for (size_t i = 0; i < MIN(count, MOST_NAMES_SHOWN); i++)
        g_string_append_printf(out, "%s%s", i ? ", " : "", names[i]);
    if (count > MOST_NAMES_SHOWN)
        g_string_append_printf(out, " and %zu more", count - MOST_NAMES_SHOWN);
}

static bool report_missing(const Import *import, GError **error)
{
    const Source *source = import->source;
    bool reshaped = source->reading->reshape;
    g_autoptr(GString) message = g_string_new(NULL);
    input_append_place(message, source->input->name, reshaped ? 0 : source->header_line);
    g_string_append_printf(message, ": %s no column ", reshaped ? "the reshape gives" : "there is");
    append_names(message, (const char *const *)import->missing->pdata, import->missing->len);
    error_set(error, DAYBOOK_ERROR_INPUT, "%s", message->str);

    if (source->is_header_garbled)
        return error_hint(error, "its header is not UTF-8: " CELL_ENCODING_HINT);
    size_t count = source->columns->len;
    g_autofree const char **names = g_new(const char *, count);
    for (size_t i = 0; i < count; i++)
        names[i] = g_array_index(source->columns, SourceColumn, i).name;
    g_autoptr(GString) listed = g_string_new(NULL);
    append_names(listed, names, count);
    const char *keys = source->reading->is_lookup ? "`on` or `take`" : "`rename` or `set`";
    /* Only the columns that were wanted have been fetched, so a list of them would mislead. */
    if (source->input->is_fetched && !reshaped)
        return error_hint(error, "correct the table or the query, or the model's %s", keys);
    if (source->input->is_snapshot && !reshaped)
        return error_hint(error, "its columns are %s; correct the model's %s", listed->str, keys);
    return error_hint(error, "its columns are %s; correct the %s, or the model's %s", listed->str,
                      input_is_file(source->input) ? "file" : "reshape", keys);
}

static void append_shown(GString *out, const GString *text)
{
    /* The reader of text files marks a cell that is not UTF-8 with a NUL at its end. */
    size_t length = text->len - (text->len && text->str[text->len - 1] == '\0');
    g_autofree char *valid = g_utf8_make_valid(text->str, (gssize)MIN(length, 4 * LONGEST_SHOWN + 4));
    bool cut = g_utf8_strlen(valid, -1) > LONGEST_SHOWN;
    if (cut)
        *g_utf8_offset_to_pointer(valid, LONGEST_SHOWN) = '\0';
    g_string_append_printf(out, "\"%s%s\" ", valid, cut ? "..." : "");
}

/* Returns the hint. */
static const char *append_cause(GString *out, const Import *import, const BadCell *cell)
{
    const Reading *reading = import->source->reading;
    const Slot *slot = &reading->schema->slots[cell->column];
    const char *role = !reading->is_lookup && strcmp(slot->name, reading->date) == 0 ? "date" : "key";
    if (slot->origin) {
        g_string_append_printf(out, "the row has no %s, because the lookup of %s gave none", role,
                               slot->origin);
        return "correct the file or the lookup";
    }
    const CellRule *rule = &import->rules[cell->column];
    Value value;
    CellFault fault =
        cell->text ? cell_read(rule, cell->text->str, cell->text->len, &value, &(Evidence){0}) : CELL_GOOD;
    if (!fault) {
        g_string_append_printf(out, "the %s is blank", role);
        return "correct the file, and remove any line of totals";
    }
    g_autofree char *cause = cell_fault_text(rule, fault);
    append_shown(out, cell->text);
    g_string_append(out, cause);
    return cell_fault_hint(rule, fault);
}

/* Returns the hint, for the caller to free. */
static char *describe_cell(GString *out, const Import *import, const BadCell *cell)
{
    const Input *input = import->source->input;
    const SourceColumn *column = import->supplies[cell->column].column;
    input_append_place(out, input->name, cell->line);
    if (cell->key)
        g_string_append_printf(out, ", key %s", cell->key->str);
    g_string_append_printf(out, ", column %s: ",
                           column ? column->name : import->source->reading->schema->slots[cell->column].name);
    const char *hint = append_cause(out, import, cell);
    if (column && column->type == DUCKDB_TYPE_TIMESTAMP_TZ &&
        import->rules[cell->column].type.kind == TYPE_DATE && cell->text)
        return g_strdup_printf(
            "a timestamp with a zone is read in UTC: select its date in your own zone, with `%s`",
            input->is_fetched ? "sql" : "reshape");
    if (input->is_snapshot)
        return g_strdup(
            "a snapshot stays as the source was, so put the value right with the feed's `reshape`");
    return g_strdup(input->is_fetched ? "correct the row in the source, the query, or the model" : hint);
}

static void add_bad_cells(const Import *import, const BadCells *kind, Faults *faults)
{
    for (size_t i = 0; i < kind->n_first; i++) {
        g_autoptr(GString) line = g_string_new(NULL);
        g_autofree char *hint = describe_cell(line, import, &kind->first[i]);
        if (i > 0) {
            faults_add_case(faults, line->str);
            continue;
        }
        faults_append_count(line, kind->count, kind->fault ? "bad cells" : "blank cells");
        faults_add(faults, line->str, hint);
    }
}

/* Whether a fault of the whole file has told of these cells already. */
static bool is_told(const Import *import, const BadCells *kind, int64_t totals_line)
{
    const Source *source = import->source;
    return (import->missing->len && !import->supplies[kind->column].column) ||
           (totals_line && kind->first->line == totals_line) ||
           (kind->fault == CELL_NOT_TEXT && source->reading->reshape && source->delimiter);
}

static bool report_file(Import *import, Faults *faults, int64_t totals_line, bool is_written, GError **error)
{
    g_autoptr(GArray) kinds = tally_bad_cells(&import->loader->tally, NULL);
    for (guint i = 0; i < kinds->len; i++)
        if (!is_told(import, &g_array_index(kinds, BadCells, i), totals_line))
            add_bad_cells(import, &g_array_index(kinds, BadCells, i), faults);
    if (is_written)
        diagnose_rows(import->loader, import->source, import->path, NULL, faults);
    return faults_check(faults, error);
}

static bool write_rows(Import *import, const char *select, GError **error)
{
    Loader *loader = import->loader;
    const Reading *reading = import->source->reading;
    memset(import->evidence, 0, import->n_slots * sizeof(Evidence));
    loader->tally.rules = loader->converter.rules = import->rules;
    loader->converter.evidence = import->evidence;
    tally_reset(&loader->tally, reading->lookups ? reading->lookups->len : 0);
    if (import->only_date != NO_DATE && !reading->is_lookup)
        tally_date(&loader->tally, import->only_date);
    return loader_write(loader, select, reading->schema, import->path, error);
}

/* The notation is settled for a file at fault too, or sound cells would be reported. */
bool import_run(Import *import, const char *path, GError **error)
{
    g_autoptr(GString) select = g_string_new(NULL);
    typing_append_select(select, import->source, import->supplies);
    import->path = path;
    g_autoptr(GError) failure = NULL;
    if (write_rows(import, select->str, &failure) &&
        cell_rules_settle(import->rules, import->evidence, import->n_slots))
        write_rows(import, select->str, &failure);

    g_auto(Faults) faults = faults_new();
    g_autoptr(GError) missing = NULL;
    if (import->missing->len && !report_missing(import, &missing))
        faults_add_error(&faults, missing);
    int64_t totals_line = csv_scan_take_faults(import->loader->csv, &faults);
    signs_check_input(import->source, import->supplies, import->evidence, &faults);
    if (!input_check_steady(import->source->input, error))
        return false;
    if (faults.n_kinds)
        return report_file(import, &faults, totals_line, !failure, error);
    return !failure || source_fail(import->source, failure, error);
}

bool import_check_date(Import *import, const DateTally *date, GError **error)
{
    if (date->n_bad == 0)
        return true;
    const DateTally *only = date->date == NO_DATE ? NULL : date;
    g_auto(Faults) faults = faults_new();
    g_autoptr(GArray) kinds = tally_bad_cells(&import->loader->tally, only);
    for (guint i = 0; i < kinds->len; i++)
        add_bad_cells(import, &g_array_index(kinds, BadCells, i), &faults);
    if (import->n_diagnosed++ < MOST_DATES_DIAGNOSED)
        diagnose_rows(import->loader, import->source, import->path, only, &faults);
    return faults_check(&faults, error);
}

bool import_has_signs(const Import *import)
{
    for (size_t i = 0; i < import->n_slots; i++)
        if (*import->evidence[i].signs[0].text)
            return true;
    return false;
}

void import_sample_signs(Import *import)
{
    signs_sample(import->loader, import->source, import->supplies, import->evidence);
}

bool import_check_signs(const Import *import, GError **error)
{
    return signs_agree(import->loader, import->source, import->evidence, error);
}
