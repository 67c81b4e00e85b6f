#include "mart/feed/cell_kinds.h"

void evidence_add_sign(Evidence *evidence, const CurrencySign *sign)
{
    CurrencySign *signs = evidence->signs;
    if (!*signs[0].text)
        signs[0] = *sign;
    else if (!*signs[1].text && strcmp(signs[0].text, sign->text) != 0)
        signs[1] = *sign;
}

void evidence_add(Evidence *total, const Evidence *more)
{
    for (int i = 0; i < 2; i++) {
        total->proofs[i] += more->proofs[i];
        evidence_add_sign(total, &more->signs[i]);
    }
    total->assumed += more->assumed;
    total->refused += more->refused;
}

static Cursor trimmed(const char *text, size_t length)
{
    Cursor cursor = {text, text + length};
    while (cursor.at < cursor.end && (*cursor.at == ' ' || *cursor.at == '\t'))
        cursor.at++;
    while (cursor.at < cursor.end && (cursor.end[-1] == ' ' || cursor.end[-1] == '\t'))
        cursor.end--;
    return cursor;
}

static bool take_end(Cursor *text, const char *word)
{
    size_t length = strlen(word);
    if ((size_t)(text->end - text->at) < length || memcmp(text->end - length, word, length) != 0)
        return false;
    text->end -= length;
    return true;
}

Cursor cursor_trimmed(Cursor text)
{
    do
        text = trimmed(text.at, (size_t)(text.end - text.at));
    while (cursor_take(&text, "\u00a0") || cursor_take(&text, "\u202f") || take_end(&text, "\u00a0") ||
           take_end(&text, "\u202f"));
    return text;
}

static CellFault read_set(const CellRule *rule, Cursor text, Value *value, Evidence *evidence)
{
    switch (rule->type.kind) {
    case TYPE_TEXT:
        value->text = text.at;
        return CELL_GOOD;
    case TYPE_BOOLEAN:
        return cell_read_boolean(text, value);
    case TYPE_DATE:
    case TYPE_TIMESTAMP:
        return cell_read_date(rule, text, value, evidence);
    default:
        return cell_read_number(rule, text, value, evidence);
    }
}

static bool is_placeholder(Cursor text)
{
    static const char *const words[] = {"n/a",    "#n/a",       "na",         "n.a.",    "null", "(null)",
                                        "<null>", "\\n",        "none",       "nil",     "nan",  "(blank)",
                                        "-",      "--",         "\u2013",     "\u2014",  "?",    ".",
                                        "н/д",    "0000-00-00", "00.00.0000", "00000000"};
    size_t length = (size_t)(text.end - text.at);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (strlen(words[i]) == length && g_ascii_strncasecmp(words[i], text.at, length) == 0)
            return true;
    return false;
}

/* A second try, without what only padded the cell or kept a spreadsheet from reading it: '12 and ="12". */
static CellFault read_unwrapped(const CellRule *rule, Cursor text, Value *value, Evidence *evidence)
{
    Cursor bare = cursor_trimmed(text), formula = bare;
    if (cursor_take(&formula, "=\"") && take_end(&formula, "\""))
        bare = formula;
    else
        cursor_take(&bare, "'");
    if (is_placeholder(bare))
        return CELL_PLACEHOLDER;
    bool is_same = bare.at == text.at && bare.end == text.end;
    return is_same || bare.at == bare.end ? CELL_MALFORMED : read_set(rule, bare, value, evidence);
}

static CellFault read_exact(const CellRule *rule, Cursor text, const char *mark, Value *value,
                            Evidence *evidence)
{
    CurrencySign sign = {0};
    const char *currency = mark + strlen(CELL_EXACT_MARK);
    size_t length = (size_t)(text.end - currency);
    if (length >= sizeof sign.text)
        return CELL_MALFORMED;
    memcpy(sign.text, currency, length);
    evidence_add_sign(evidence, &sign);
    CellRule exact = {.type = rule->type, .convention = CONVENTION_POINT};
    return read_set(&exact, (Cursor){text.at, mark}, value, &(Evidence){0});
}

CellFault cell_read(const CellRule *rule, const char *text, size_t length, Value *value, Evidence *evidence)
{
    bool is_text = rule->type.kind == TYPE_TEXT;
    Cursor cursor = is_text ? (Cursor){text, text + length} : trimmed(text, length);
    *value = (Value){.state = cursor.at == cursor.end ? VALUE_BLANK : VALUE_SET};
    CellFault fault = value->state == VALUE_SET ? read_set(rule, cursor, value, evidence) : CELL_GOOD;
    if ((fault || is_text) && !g_utf8_validate_len(text, length, NULL))
        return CELL_NOT_TEXT;
    const char *mark =
        fault ? memmem(cursor.at, (size_t)(cursor.end - cursor.at), CELL_EXACT_MARK, strlen(CELL_EXACT_MARK))
              : NULL;
    if (mark && mark > cursor.at)
        return read_exact(rule, cursor, mark, value, evidence);
    return fault == CELL_MALFORMED ? read_unwrapped(rule, cursor, value, evidence) : fault;
}

static char *malformed_text(const CellRule *rule)
{
    if (type_is_numeric(rule->type))
        return g_strdup("is not a number");
    if (rule->type.kind == TYPE_BOOLEAN)
        return g_strdup("is not true or false");
    return g_strconcat("is not a ", type_kind_name(rule->type.kind),
                       rule->date_format ? " in the format " : "", rule->date_format, NULL);
}

char *cell_fault_text(const CellRule *rule, CellFault fault)
{
    Type type = rule->type;
    bool number = type_is_numeric(type);
    switch (fault) {
    case CELL_HAS_UNIT:
        return g_strdup("is not a number: it has a percent sign, or a currency sign that is out of place");
    case CELL_TOO_LARGE:
        if (type.kind == TYPE_DECIMAL)
            return g_strdup_printf("is too large: the column holds %d digits before the point",
                                   type.precision - type.scale);
        return g_strdup_printf("is too large for the type %s", type_kind_name(type.kind));
    case CELL_TOO_PRECISE:
        if (type.kind == TYPE_DECIMAL)
            return g_strdup_printf("has more decimals than the %d that the column holds", type.scale);
        return g_strdup(number ? "is not a whole number" : "is finer than a microsecond");
    case CELL_AMBIGUOUS:
        return g_strdup(number ? "is ambiguous: its mark may set off thousands or decimals"
                               : "is ambiguous: the day or the month may come first");
    case CELL_INCONSISTENT:
        return g_strdup(number ? "has another decimal mark than its column"
                               : "is in a column that has both the day first and the month first");
    case CELL_SHORT_YEAR:
        return g_strdup("is ambiguous: it has no year of four digits");
    case CELL_SERIAL_DATE:
        return g_strdup("is not a date, though it may be a spreadsheet's number for one");
    case CELL_HAS_TIME:
        return g_strdup("is not a date: it has a time of day");
    case CELL_NOT_TEXT:
        return g_strdup("has a NUL or bytes that are not UTF-8");
    default:
        return malformed_text(rule);
    }
}

const char *cell_fault_hint(const CellRule *rule, CellFault fault)
{
    switch (fault) {
    case CELL_HAS_UNIT:
        return "export plain numbers, or take the sign off in a `reshape`";
    case CELL_TOO_LARGE:
    case CELL_TOO_PRECISE:
    case CELL_HAS_TIME:
        return "correct the file or the column's type";
    case CELL_AMBIGUOUS:
        return type_is_numeric(rule->type)
                   ? "state `decimal: point` or `decimal: comma` beside `files`"
                   : "state `date_format: DD/MM/YYYY` or `date_format: MM/DD/YYYY` beside `files`";
    case CELL_SHORT_YEAR:
        return "state a `date_format` such as DD/MM/YY beside `files`";
    case CELL_NOT_TEXT:
        return CELL_ENCODING_HINT;
    case CELL_PLACEHOLDER:
        return "if that stands for no value, list it in `blanks` beside `files`";
    case CELL_SERIAL_DATE:
        return "format the column as dates before saving, or save the workbook as xlsx";
    case CELL_INCONSISTENT:
        return type_is_numeric(rule->type) ? "correct the file, or the `decimal` beside `files`"
                                           : "correct the file";
    default:
        return rule->type.kind == TYPE_DATE || rule->type.kind == TYPE_TIMESTAMP
                   ? "correct the file, or state its `date_format` beside `files`"
                   : "correct the file";
    }
}

static Convention proven(const int64_t proofs[2], Convention otherwise)
{
    if (!proofs[0] == !proofs[1])
        return proofs[0] ? CONVENTION_MIXED : otherwise;
    return proofs[0] ? CONVENTION_POINT : CONVENTION_COMMA;
}

/* One program wrote the file, so a column of numbers with no proof of its own follows the others. Where a
 * column has both marks, the rarer is the mistake. */
static Convention number_convention(const CellRule *rule, const Evidence *own, const int64_t file[2])
{
    if (own->proofs[0] || own->proofs[1])
        return own->proofs[CONVENTION_COMMA] > own->proofs[CONVENTION_POINT] ? CONVENTION_COMMA
                                                                             : CONVENTION_POINT;
    Convention others = proven(file, rule->convention);
    return others == CONVENTION_MIXED ? rule->convention : others;
}

bool cell_rules_settle(CellRule *rules, const Evidence *evidence, size_t count)
{
    int64_t file[2] = {0, 0};
    for (size_t i = 0; i < count; i++) {
        if (type_is_numeric(rules[i].type) && rules[i].convention >= CONVENTION_OPEN) {
            file[0] += evidence[i].proofs[0];
            file[1] += evidence[i].proofs[1];
        }
    }
    bool differs = false;
    for (size_t i = 0; i < count; i++) {
        const Evidence *own = &evidence[i];
        Convention before = rules[i].convention;
        if (before < CONVENTION_OPEN)
            continue;
        Convention after = type_is_numeric(rules[i].type) ? number_convention(&rules[i], own, file)
                                                          : proven(own->proofs, before);
        differs |= (own->proofs[0] && own->proofs[1]) || (own->refused && after != before) ||
                   (own->assumed && after == CONVENTION_COMMA);
        rules[i].convention = after;
    }
    return differs;
}
