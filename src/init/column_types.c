#include "init/column_types.h"

#include "init/name_hints.h"
#include "mart/feed/cell.h"
#include "mart/feed/input.h"
#include "model/names.h"

enum {
    MOST_SCALE = 6,
    MONEY_SCALE = 2,
};

static const char *const BLANK_MARKERS[] = {"NULL", "null", "\\N",  "N/A", "n/a", "NA",    "#N/A",
                                            "-",    "--",   "None", "NaN", "nan", "(null)"};

/* What came of reading all of a column's values by one rule. */
typedef struct {
    CellFault fault;     /* the first that is no ambiguity, or else that */
    const char *culprit; /* the value that had it */
    Evidence evidence;
} Trial;

static bool is_marker(const char *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(BLANK_MARKERS); i++)
        if (g_str_equal(text, BLANK_MARKERS[i]))
            return true;
    return false;
}

static bool is_open(CellFault fault)
{
    return fault == CELL_AMBIGUOUS || fault == CELL_SHORT_YEAR;
}

static Trial try_rule(const SampleColumn *column, CellRule rule)
{
    Trial trial = {0};
    for (guint code = 1; code < column->values->len; code++) {
        const char *text = column->values->pdata[code];
        CellFault fault = cell_read(&rule, text, strlen(text), &(Value){0}, &trial.evidence);
        if (!fault || is_marker(text) || (is_open(fault) && trial.fault))
            continue;
        trial.fault = fault;
        trial.culprit = text;
        if (!is_open(fault))
            break;
    }
    return trial;
}

static bool fits(Trial trial)
{
    return trial.fault == CELL_GOOD || is_open(trial.fault);
}

static bool any_value(const SampleColumn *column, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    for (guint code = 1; code < column->values->len; code++)
        if (!is_marker(column->values->pdata[code]) &&
            g_regex_match(regex, column->values->pdata[code], 0, NULL))
            return true;
    return false;
}

bool column_is_money(const SampleColumn *column)
{
    return column->type.kind == TYPE_DECIMAL && !name_hints(column->name, HINT_RATE) &&
           (name_hints(column->name, HINT_MONEY) || !name_hints(column->name, HINT_COUNT) ||
            name_hints(column->name, HINT_FLOW)) &&
           !g_regex_match_simple("unit|qty|quantity", column->name, 0, 0);
}

static bool is_identifier(const SampleColumn *column)
{
    const char *name = column->name;
    bool is_named =
        name_hints(name, HINT_ID) || ((name_hints(name, HINT_CONTRACT) || name_hints(name, HINT_PARTY) ||
                                       name_hints(name, HINT_MANAGER) || g_str_equal(name, "branch")) &&
                                      !strchr(name, '_'));
    return is_named ? !any_value(column, "[.,]\\d*[1-9]\\d*$") || column->type.kind == TYPE_TEXT
                    : any_value(column, "^0\\d+$|^\\d{" G_STRINGIFY(16) ",}$|^\\+\\d{9,}$");
}

static CellRule rule_for(TypeKind kind, const Notation *notation)
{
    Convention stated = notation->decimal == ',' ? CONVENTION_COMMA : CONVENTION_POINT;
    return (CellRule){.type.kind = kind,
                      .convention = kind == TYPE_FLOAT && notation->decimal ? stated : CONVENTION_OPEN,
                      .date_format = notation->date_format};
}

/* A number is left a float, until the decimal mark is settled. */
static TypeKind kind_of(const SampleColumn *column, const Notation *notation)
{
    const char *name = column->name;
    bool is_packed = !any_value(column, "^(?!\\d{8}$)");
    if (column->origin == FROM_FEED || !any_value(column, "\\S"))
        return TYPE_TEXT;
    if (column->origin == FROM_FILE_NAME)
        return TYPE_DATE;
    if (!is_packed || name_hints(name, HINT_DATE) ||
        (column_count(column) <= 1 && !name_hints(name, HINT_MONEY))) {
        if (fits(try_rule(column, rule_for(TYPE_DATE, notation))) &&
            !(name_hints(name, HINT_ID) && !name_hints(name, HINT_DATE)))
            return TYPE_DATE;
        if (!is_packed && fits(try_rule(column, rule_for(TYPE_TIMESTAMP, notation))) &&
            any_value(column, ":"))
            return TYPE_TIMESTAMP;
    }
    if (column->is_declared && column->type.kind == TYPE_TEXT)
        return TYPE_TEXT;
    if (fits(try_rule(column, rule_for(TYPE_BOOLEAN, notation))) &&
        (name_hints(name, HINT_FLAG) || column->type.kind == TYPE_BOOLEAN ||
         any_value(column, "^[A-Za-z]{2}") || (any_value(column, "^[YyTt]") && any_value(column, "^[NnFf]"))))
        return TYPE_BOOLEAN;
    return !is_identifier(column) && fits(try_rule(column, rule_for(TYPE_FLOAT, notation))) ? TYPE_FLOAT
                                                                                            : TYPE_TEXT;
}

static bool refuse_value(const SampleColumn *column, const char *place, CellRule rule, Trial trial,
                         const char *hint, GError **error)
{
    g_autofree char *cause = cell_fault_text(&rule, trial.fault);
    g_autofree char *shown = g_utf8_make_valid(trial.culprit, -1);
    error_set(error, DAYBOOK_ERROR_INPUT, "%s, column %s: %s %s", place, column->header, quoted(shown).text,
              cause);
    return error_hint(error, "%s", hint);
}

/* The format of a date that is written as two numbers and a year, or NULL. */
static char *format_like(const SampleColumn *column, bool is_day_first)
{
    for (guint code = 1; code < column->values->len; code++) {
        g_auto(GStrv) parts = g_regex_split_simple("^\\d\\d?([-/. _]+)\\d\\d?([-/. _]+)\\d{4}",
                                                   column->values->pdata[code], G_REGEX_RAW, 0);
        if (g_strv_length(parts) > 2)
            return g_strconcat(is_day_first ? "DD" : "MM", parts[1], is_day_first ? "MM" : "DD", parts[2],
                               "YYYY", NULL);
    }
    return NULL;
}

static bool is_dated(const SampleColumn *column)
{
    return column->type.kind == TYPE_DATE || column->type.kind == TYPE_TIMESTAMP;
}

/* One program wrote all the columns, so what any proves holds for the others. */
static void settle_notation(const Sample *sample, Notation *notation)
{
    int64_t marks[2] = {0}, orders[2] = {0};
    bool has_open_number = false;
    const SampleColumn *example = NULL;
    for (guint i = 0; i < sample->columns->len; i++) {
        const SampleColumn *column = sample->columns->pdata[i];
        if (!is_dated(column) && (column->type.kind != TYPE_FLOAT || column->is_declared))
            continue;
        Evidence evidence = try_rule(column, rule_for(column->type.kind, notation)).evidence;
        for (int k = 0; k < 2; k++)
            (is_dated(column) ? orders : marks)[k] += evidence.proofs[k];
        has_open_number |= !is_dated(column) && evidence.refused;
        if (is_dated(column) && (evidence.refused || evidence.proofs[0] || evidence.proofs[1]) &&
            (!example || example->origin == FROM_FILE_NAME))
            example = column;
    }
    if (!notation->decimal && !marks[0] != !marks[1] &&
        (marks[CONVENTION_COMMA] || has_open_number || sample->has_semicolons))
        notation->decimal = marks[CONVENTION_COMMA] ? ',' : '.';
    if (!notation->date_format && example && !orders[0] != !orders[1])
        notation->date_format = format_like(example, orders[CONVENTION_DAY_FIRST] > 0);
}

static bool read_dates_in_names(SampleColumn *column, const Notation *notation, const char *place,
                                GError **error)
{
    column->dates = g_array_new(false, true, sizeof(Date));
    for (guint code = 0; code < column->values->len; code++) {
        Date date = input_read_name_date(column->values->pdata[code], notation->date_format);
        g_array_append_val(column->dates, date);
        if (code == NO_VALUE || date != NO_DATE)
            continue;
        error_set(error, DAYBOOK_ERROR_INPUT, "%s: %s in a name is not one clear date", place,
                  quoted(column->values->pdata[code]).text);
        return error_hint(error,
                          "state its order, as in `--date-format DD.MM.YYYY` or `--date-format DDMMYYYY`");
    }
    return true;
}

/* As the loader does, it falls back on the column's own proof where the file has no one order. */
static bool read_dates(SampleColumn *column, const Notation *notation, const char *place, GError **error)
{
    if (column->origin == FROM_FILE_NAME)
        return read_dates_in_names(column, notation, place, error);
    CellRule rule = rule_for(column->type.kind, notation);
    Trial trial = try_rule(column, rule);
    cell_rules_settle(&rule, &trial.evidence, 1);
    trial = try_rule(column, rule);
    if (trial.fault)
        return refuse_value(column, place, rule, trial,
                            trial.fault == CELL_SHORT_YEAR
                                ? "state the format, as in `--date-format DD/MM/YY`"
                                : "state `--date-format DD/MM/YYYY` or `--date-format MM/DD/YYYY`, with the "
                                  "file's separators",
                            error);
    column->dates = g_array_new(false, true, sizeof(Date));
    g_array_set_size(column->dates, 1);
    for (guint code = 1; code < column->values->len; code++) {
        Value value;
        cell_read(&rule, column->values->pdata[code], strlen(column->values->pdata[code]), &value,
                  &(Evidence){0});
        Date date =
            rule.type.kind == TYPE_DATE ? (Date)value.number : date_of_timestamp((int64_t)value.number);
        g_array_append_val(column->dates, date);
    }
    return true;
}

static bool check_one_currency(const SampleColumn *column, const Sample *sample, Evidence evidence,
                               const char *place, GError **error)
{
    for (guint i = 0; i < sample->columns->len; i++)
        if (name_hints(((const SampleColumn *)sample->columns->pdata[i])->name, HINT_CURRENCY))
            return true;
    if (!*evidence.signs[1].text)
        return true;
    error_set(error, DAYBOOK_ERROR_INPUT,
              "%s, column %s: it has amounts in both %s and %s, which cannot be added up", place,
              column->header, evidence.signs[0].text, evidence.signs[1].text);
    return error_hint(error, "export the currency in a column of its own, named currency");
}

static bool choose_scale(SampleColumn *column, Type declared, const Sample *sample, const Notation *notation,
                         const char *place, GError **error)
{
    CellRule rule = rule_for(TYPE_FLOAT, notation);
    if (column->is_declared || (rule.convention == CONVENTION_OPEN && !sample->has_semicolons))
        rule.convention = column->is_declared ? CONVENTION_POINT : CONVENTION_PLAIN;
    Trial trial = try_rule(column, rule);
    cell_rules_settle(&rule, &trial.evidence, 1);
    trial = try_rule(column, rule);
    if (trial.fault)
        return refuse_value(column, place, rule, trial, "state `--decimal point` or `--decimal comma`",
                            error);
    if (!check_one_currency(column, sample, trial.evidence, place, error))
        return false;

    bool is_money = *trial.evidence.signs[0].text ||
                    (name_hints(column->name, HINT_MONEY) && !name_hints(column->name, HINT_RATE) &&
                     !name_hints(column->name, HINT_COUNT));
    bool is_whole = declared.kind == TYPE_INTEGER ||
                    (!(column->is_declared && declared.kind == TYPE_FLOAT) && !declared.scale &&
                     !any_value(column, rule.convention == CONVENTION_COMMA ? ",\\d\\d" : "\\.\\d\\d"));
    rule.type.kind = TYPE_INTEGER;
    if (!is_money && is_whole && !try_rule(column, rule).fault) {
        column->type = rule.type;
        return true;
    }
    bool is_real = column->is_declared && declared.kind == TYPE_FLOAT;
    for (int scale = MAX(declared.scale, MONEY_SCALE);
         scale <= MAX(declared.scale, MOST_SCALE) && (is_money || !is_real); scale++) {
        rule.type = (Type){TYPE_DECIMAL, DECIMAL_DIGITS, MIN(scale, DECIMAL_DIGITS), NULL};
        if (!try_rule(column, rule).fault) {
            column->type = rule.type;
            break;
        }
    }
    return true;
}

/* "NA" may be a region, so only what can be nothing else is blank in a column of text. */
static void blank_markers(SampleColumn *column, Notation *notation)
{
    for (size_t i = 0; i < G_N_ELEMENTS(BLANK_MARKERS) && !column->is_declared; i++) {
        const char *marker = BLANK_MARKERS[i];
        guint32 code = GPOINTER_TO_UINT(g_hash_table_lookup(column->codes_by_text, marker));
        if (!code ||
            (column->type.kind == TYPE_TEXT && !g_str_equal(marker, "NULL") && !g_str_equal(marker, "\\N")))
            continue;
        column_blank_out(column, code);
        notation_add_blank(notation, column->name, marker);
    }
}

static void apply_stated_blanks(SampleColumn *column, const Notation *notation)
{
    column_blank_out(column, NO_VALUE);
    for (guint i = 0; notation->blanks && i < notation->blanks->len; i++) {
        guint32 code = GPOINTER_TO_UINT(
            g_hash_table_lookup(column->codes_by_text, g_array_index(notation->blanks, BlankMarker, i).text));
        if (code)
            column_blank_out(column, code);
    }
}

static bool check_readable(const SampleColumn *column, const Notation *notation, const char *place,
                           GError **error)
{
    CellRule rule = rule_for(TYPE_TEXT, notation);
    Trial trial = try_rule(column, rule);
    if (trial.fault)
        return refuse_value(column, place, rule, trial, "state the encoding, as in `--encoding windows-1252`",
                            error);
    return true;
}

bool type_columns(const Proposal *proposal, Sample *sample, Notation *notation, const char *place,
                  GError **error)
{
    if (sample_rows(sample) == 0) {
        error_set(error, DAYBOOK_ERROR_INPUT, "%s has no rows to look at", place);
        return error_hint(error, "run `daybook init` once it has some");
    }
    g_autofree Type *declared = g_new0(Type, sample->columns->len);
    for (guint i = 0; i < sample->columns->len; i++)
        apply_stated_blanks(sample->columns->pdata[i], notation);
    for (guint i = 0; i < sample->columns->len; i++) {
        SampleColumn *column = sample->columns->pdata[i];
        if (!check_readable(column, notation, place, error))
            return false;
        declared[i] = column->type;
        bool is_settled = column->is_declared && (column_count(column) == 0 || is_dated(column));
        column->type = (Type){.kind = is_settled ? declared[i].kind : kind_of(column, notation)};
        if (is_settled && type_is_numeric(column->type))
            column->type.kind = TYPE_FLOAT;
        blank_markers(column, notation);
    }
    settle_notation(sample, notation);
    for (guint i = 0; i < sample->columns->len; i++) {
        SampleColumn *column = sample->columns->pdata[i];
        if ((is_dated(column) && !read_dates(column, notation, place, error)) ||
            (column->type.kind == TYPE_FLOAT &&
             !choose_scale(column, declared[i], sample, notation, place, error)))
            return false;
        Trial as_number = try_rule(column, rule_for(TYPE_FLOAT, notation));
        if (column->type.kind == TYPE_TEXT && name_hints(column->name, HINT_MONEY) &&
            !name_hints(column->name, HINT_ID) && as_number.culprit &&
            any_value(column, "^[^A-Za-z]*\\d[^A-Za-z]*$") && proposal->feeds->len)
            proposal_doubts(proposal, "%s is text, and so has no sum, because of values such as %s",
                            column->name, quoted(as_number.culprit).text);
    }
    return true;
}

void tell_types(const Proposal *proposal)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    g_autoptr(GPtrArray) empty = g_ptr_array_new();
    for (guint i = 0; i < proposal->sample->columns->len; i++) {
        SampleColumn *column = proposal->sample->columns->pdata[i];
        if (column_count(column) == 0 && !column->is_declared)
            g_ptr_array_add(empty, column);
        else if (column->type.kind == TYPE_TEXT && column_count(column) && !any_value(column, "\\D"))
            g_ptr_array_add(ids, column);
    }
    g_autofree char *id_names = columns_listed(ids, ", ");
    g_autofree char *empty_names = columns_listed(empty, ", ");
    if (ids->len)
        proposal_decided(proposal, "digits that identify something stay text: %s", id_names);
    if (empty->len)
        proposal_doubts(proposal, "no value was seen in %s, so text was chosen", empty_names);
    if (!proposal->sample->is_whole)
        proposal_doubts(proposal,
                        "this rests on a sample of %u rows; `daybook refresh --dry-run` checks them all",
                        sample_rows(proposal->sample));
}
