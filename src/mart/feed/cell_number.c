#include "mart/feed/cell_kinds.h"

#include <math.h>

enum {
    MOST_DIGITS = 400, /* any double, written in full */
    MOST_MARKS = 16,
    DOUBLE_DIGITS = 15,
};

/* A number as it was written. */
typedef struct {
    bool negative, has_exponent;
    int exponent;
    int n_digits, n_marks;
    char digits[MOST_DIGITS];
    struct {
        char sign;  /* a point, a comma, or a space for what can only set off thousands */
        int before; /* digits */
    } marks[MOST_MARKS];
} Spelling;

static char take_mark(Cursor *text)
{
    static const char *const spaces[] = {" ", "'", "\u00a0", "\u202f", "\u2009", "\u2019"};
    if (*text->at == '.' || *text->at == ',')
        return *text->at++;
    for (size_t i = 0; i < G_N_ELEMENTS(spaces); i++)
        if (cursor_take(text, spaces[i]))
            return ' ';
    return 0;
}

/* Accounts write a negative as (5) or 5-. */
static bool take_sign(Cursor *text)
{
    if (*text->at == '(' && text->end[-1] == ')') {
        text->at++;
        text->end--;
        return true;
    }
    if (text->end[-1] == '-') {
        text->end--;
        return true;
    }
    return !cursor_take(text, "+") && (cursor_take(text, "-") || cursor_take(text, "\u2212"));
}

static bool scan_digits(Cursor text, Spelling *number)
{
    number->n_digits = number->n_marks = number->exponent = 0;
    while (text.at < text.end && number->n_digits < MOST_DIGITS && number->n_marks < MOST_MARKS) {
        if (cursor_at_digit(&text)) {
            number->digits[number->n_digits++] = *text.at++;
            continue;
        }
        char sign = take_mark(&text);
        if (!sign)
            break;
        number->marks[number->n_marks].sign = sign;
        number->marks[number->n_marks++].before = number->n_digits;
    }
    number->has_exponent = cursor_take(&text, "e") || cursor_take(&text, "E");
    if (number->has_exponent) {
        bool negative = !cursor_take(&text, "+") && cursor_take(&text, "-");
        if (!cursor_digits(&text, 4, &number->exponent))
            return false;
        number->exponent *= negative ? -1 : 1;
    }
    return number->n_digits > 0 && text.at == text.end;
}

static bool scan(Cursor text, Spelling *number)
{
    number->negative = take_sign(&text);
    return scan_digits(text, number);
}

/* Returns whether there was a sign, which may be a plus. */
static bool take_spaced_sign(Cursor *text, bool *negative)
{
    Cursor before = *text = cursor_trimmed(*text);
    *negative = text->at < text->end && take_sign(text);
    *text = cursor_trimmed(*text);
    return text->at != before.at || text->end != before.end;
}

/* The sign of a negative may stand inside the currency's or outside it. */
static bool scan_money(Cursor text, Spelling *number, CurrencySign *currency)
{
    bool is_signed = take_spaced_sign(&text, &number->negative);
    if (!cursor_take_currency(&text, currency))
        return false;
    text = cursor_trimmed(text);
    if (!is_signed)
        take_spaced_sign(&text, &number->negative);
    /* Accounts write zero as a dash. */
    static const char zero[] = "0";
    if (number->negative && text.at == text.end)
        text = (Cursor){zero, zero + 1};
    return scan_digits(text, number);
}

/* Whether the first `count` marks set off thousands within the first `whole` digits. Indian numbers have
 * groups of two before the last. */
static bool groups_well(const Spelling *number, int count, int whole)
{
    if (count == 0)
        return true;
    if (number->marks[0].before < 1 || number->marks[0].before > 3 || number->digits[0] == '0')
        return false;
    for (int i = 0; i < count; i++) {
        bool last = i + 1 == count;
        int size = (last ? whole : number->marks[i + 1].before) - number->marks[i].before;
        bool indian = size == 2 && !last && number->marks[i].sign == ',';
        if (number->marks[i].sign != number->marks[0].sign || (size != 3 && !indian))
            return false;
    }
    return true;
}

static Convention convention_of(char decimal_mark)
{
    return decimal_mark == '.' ? CONVENTION_POINT : CONVENTION_COMMA;
}

/* For a number such as 1,234. */
static CellFault choose_reading(const Spelling *number, Convention convention, int *whole, Evidence *evidence)
{
    if (convention == CONVENTION_PLAIN && number->marks[0].sign == '.') {
        evidence->assumed++;
        convention = CONVENTION_POINT;
    }
    if (convention >= CONVENTION_OPEN) {
        evidence->refused++;
        return CELL_AMBIGUOUS;
    }
    if (convention == convention_of(number->marks[0].sign))
        *whole = number->marks[0].before;
    return CELL_GOOD;
}

/* Finds how many digits stand before the decimal mark. */
static CellFault find_whole(const Spelling *number, Convention convention, int *whole, Evidence *evidence)
{
    *whole = number->n_digits;
    int count = number->n_marks;
    if (count == 0)
        return CELL_GOOD;
    char last = number->marks[count - 1].sign;
    bool all_group = groups_well(number, count, *whole) && !number->has_exponent;
    if (last == ' ')
        return all_group ? CELL_GOOD : CELL_MALFORMED;
    if (all_group && count == 1)
        return choose_reading(number, convention, whole, evidence);

    Convention proof = convention_of(last);
    if (all_group) {
        proof = proof == CONVENTION_POINT ? CONVENTION_COMMA : CONVENTION_POINT;
    } else {
        *whole = number->marks[count - 1].before;
        if (!groups_well(number, count - 1, *whole) || (count > 1 && number->marks[0].sign == last))
            return CELL_MALFORMED;
    }
    evidence->proofs[proof]++;
    return convention >= CONVENTION_OPEN || convention == proof ? CELL_GOOD : CELL_INCONSISTENT;
}

static CellFault to_real(const Spelling *number, int whole, Value *value)
{
    char text[MOST_DIGITS + 16];
    g_snprintf(text, sizeof text, "%.*se%d", number->n_digits, number->digits,
               number->exponent + whole - number->n_digits);
    double real = g_ascii_strtod(text, NULL);
    value->real = number->negative && real != 0 ? -real : real;
    return isfinite(real) ? CELL_GOOD : CELL_TOO_LARGE;
}

/* Rounds away the digits after the first `kept`, if they are only a double's noise: a long tail that lies
 * within a rounding error of a whole unit. */
static CellFault drop_noise(const char *digits, int count, int kept, uint64_t *units)
{
    double rest = 0;
    for (int i = count - 1; i >= kept && (i >= 0 || rest > 1e-9); i--)
        rest = (rest + (i >= 0 ? digits[i] - '0' : 0)) / 10;
    double distance = MIN(rest, 1 - rest);
    if (count < DOUBLE_DIGITS - 1 || kept > DOUBLE_DIGITS || distance > MAX(1e-5, (double)*units * 2.3e-16))
        return CELL_TOO_PRECISE;
    *units += rest > 0.5;
    return CELL_GOOD;
}

static CellFault to_scaled(const Spelling *number, int whole, Type type, Value *value)
{
    const char *digits = number->digits;
    int count = number->n_digits;
    int kept = whole + number->exponent + type.scale;
    for (; count > 0 && *digits == '0'; count--, kept--)
        digits++;
    while (count > 0 && digits[count - 1] == '0')
        count--;
    if (count == 0)
        return CELL_GOOD;
    if (kept > DECIMAL_DIGITS + 1)
        return CELL_TOO_LARGE;

    uint64_t units = 0;
    for (int i = 0; i < kept; i++)
        units = units * 10 + (uint64_t)(i < count ? digits[i] - '0' : 0);
    CellFault fault = count > kept ? drop_noise(digits, count, kept, &units) : CELL_GOOD;
    if (type.kind == TYPE_INTEGER ? units > INT64_MAX
                                  : kept >= type.precision && units >= power_of_ten(type.precision))
        return CELL_TOO_LARGE;
    value->number = number->negative ? -(Int128)units : units;
    return fault;
}

static bool has_unit(Cursor text)
{
    for (; text.at < text.end; text.at = g_utf8_next_char(text.at))
        if (*text.at == '%' || g_unichar_type(g_utf8_get_char(text.at)) == G_UNICODE_CURRENCY_SYMBOL)
            return true;
    return false;
}

/* Most cells are such as -1234.5, and need none of the above. Three decimals might be thousands. */
static bool read_plain(const CellRule *rule, Cursor text, Value *value, Evidence *evidence)
{
    bool is_negative = *text.at == '-';
    const char *first = text.at + is_negative, *point = NULL;
    uint64_t units = 0;
    for (text.at = first; text.at < text.end; text.at++) {
        if (cursor_at_digit(&text))
            units = units * 10 + (uint64_t)(*text.at - '0');
        else if (*text.at == '.' && !point)
            point = text.at;
        else
            return false;
    }
    ptrdiff_t whole = (point ? point : text.end) - first, decimals = point ? text.end - point - 1 : 0;
    Type type = rule->type;
    int most_digits = type.kind == TYPE_INTEGER ? DECIMAL_DIGITS : type.precision;
    if (whole == 0 || whole + type.scale > most_digits || decimals > type.scale ||
        (point && (decimals == 3 || rule->convention == CONVENTION_COMMA)))
        return false;
    evidence->proofs[CONVENTION_POINT] += point != NULL;
    for (; decimals < type.scale; decimals++)
        units *= 10;
    value->number = is_negative ? -(Int128)units : units;
    return true;
}

CellFault cell_read_number(const CellRule *rule, Cursor text, Value *value, Evidence *evidence)
{
    if (rule->type.kind != TYPE_FLOAT && read_plain(rule, text, value, evidence))
        return CELL_GOOD;
    Spelling number;
    Convention convention = rule->convention;
    if (!scan(text, &number)) {
        if (!g_utf8_validate_len(text.at, (size_t)(text.end - text.at), NULL))
            return CELL_NOT_TEXT;
        CurrencySign currency;
        if (!scan_money(text, &number, &currency))
            return has_unit(text) ? CELL_HAS_UNIT : CELL_MALFORMED;
        evidence_add_sign(evidence, &currency);
        /* A program's plain number has a decimal point, but 1.200 € was written for people. */
        if (convention == CONVENTION_PLAIN)
            convention = CONVENTION_OPEN;
    }
    int whole;
    CellFault fault = find_whole(&number, convention, &whole, evidence);
    if (fault)
        return fault;
    return rule->type.kind == TYPE_FLOAT ? to_real(&number, whole, value)
                                         : to_scaled(&number, whole, rule->type, value);
}
