#include "mart/feed/cell_kinds.h"

static CellFault read_boolean(Cursor text, Value *value)
{
    static const char *const words[][2] = {{"false", "true"}, {"0", "1"},    {"no", "yes"}, {"n", "y"},
                                           {"f", "t"},        {"off", "on"}, {"0.0", "1.0"}};
    size_t length = (size_t)(text.end - text.at);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        for (int truth = 0; truth < 2; truth++) {
            if (strlen(words[i][truth]) == length && !g_ascii_strncasecmp(words[i][truth], text.at, length)) {
                value->number = truth;
                return CELL_GOOD;
            }
        }
    }
    return CELL_MALFORMED;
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

static CellFault read_set(const CellRule *rule, Cursor text, Value *value, Evidence *evidence)
{
    switch (rule->type.kind) {
    case TYPE_TEXT:
        value->text = text.at;
        return CELL_GOOD;
    case TYPE_BOOLEAN:
        return read_boolean(text, value);
    case TYPE_DATE:
    case TYPE_TIMESTAMP:
        return cell_read_date(rule, text, value, evidence);
    default:
        return cell_read_number(rule, text, value, evidence);
    }
}

CellFault cell_read(const CellRule *rule, const char *text, size_t length, Value *value, Evidence *evidence)
{
    bool is_text = rule->type.kind == TYPE_TEXT;
    Cursor cursor = is_text ? (Cursor){text, text + length} : trimmed(text, length);
    *value = (Value){.state = cursor.at == cursor.end ? VALUE_BLANK : VALUE_SET};
    CellFault fault = value->state == VALUE_SET ? read_set(rule, cursor, value, evidence) : CELL_GOOD;
    if ((fault || is_text) && !g_utf8_validate_len(text, length, NULL))
        return CELL_NOT_TEXT;
    return fault;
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
        return g_strdup("is not a number: it has a currency or percent sign");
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
        return g_strdup(number ? "has another decimal mark than the rest of its column"
                               : "is in a column that has both the day first and the month first");
    case CELL_SHORT_YEAR:
        return g_strdup("is ambiguous: it has no year of four digits");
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
                   ? "export with commas between cells, a decimal point and no thousands separators"
                   : "state `date_format: DD/MM/YYYY` or `date_format: MM/DD/YYYY` beside `files`";
    case CELL_SHORT_YEAR:
        return "state a `date_format` such as DD/MM/YY beside `files`";
    case CELL_NOT_TEXT:
        return "save the file as UTF-8";
    default:
        return "correct the file";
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
