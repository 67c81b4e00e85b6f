#include "model/literal.h"

#include "model/names.h"

#include <math.h>
#include <string.h>

#define DIGITS "0123456789"

/* A number's spelling, taken apart. */
typedef struct {
    bool negative;
    const char *digits, *end; /* with the point, if there is one */
    int64_t n_whole;          /* how many digits stand before the point, once the exponent has moved it */
} Numeral;

static bool scan_numeral(const char *text, Numeral *numeral)
{
    numeral->negative = *text == '-';
    text += *text == '-' || *text == '+';
    numeral->digits = text;
    size_t n_whole = strspn(text, DIGITS), n_fraction = 0;
    text += n_whole;
    if (*text == '.') {
        n_fraction = strspn(++text, DIGITS);
        text += n_fraction;
    }
    numeral->end = text;
    gint64 exponent = 0;
    bool has_exponent = *text == 'e' || *text == 'E';
    if (has_exponent ? !g_ascii_string_to_signed(text + 1, 10, -9999, 9999, &exponent, NULL) : *text)
        return false;
    numeral->n_whole = (int64_t)n_whole + exponent;
    return n_whole + n_fraction > 0;
}

/* Appends a digit, or stops at `most` and returns false. */
static bool push_digit(Int128 *number, int digit, Int128 most)
{
    bool fits = digit <= most && (*number < most >> 4 || *number <= (most - digit) / 10);
    *number = fits ? *number * 10 + digit : most;
    return fits;
}

/* Cuts the number toward zero, to the type's scale and range. */
static bool parse_scaled(Type type, LiteralRange range, const char *text, Literal *literal)
{
    Numeral numeral;
    if (!scan_numeral(text, &numeral))
        return false;
    Int128 most = range == LITERAL_STORED ? INT64_MAX : power_of_ten(38) - 1;
    if (type.kind == TYPE_DECIMAL)
        most = MIN(most, power_of_ten(type.precision) - 1);

    Int128 number = 0;
    bool exact = true;
    int64_t wanted = numeral.n_whole + type.scale;
    for (const char *at = numeral.digits; at < numeral.end && exact; at++)
        if (*at != '.')
            exact = wanted-- > 0 ? push_digit(&number, *at - '0', most) : *at == '0';
    while (exact && number && wanted-- > 0)
        exact = push_digit(&number, 0, most);

    literal->value.number = numeral.negative ? -number : number;
    if (!exact)
        literal->side = numeral.negative ? LITERAL_BELOW : LITERAL_ABOVE;
    return true;
}

static bool parse_real(const char *text, Value *value)
{
    Numeral numeral;
    if (!scan_numeral(text, &numeral))
        return false;
    double real = g_ascii_strtod(text, NULL);
    value->real = real == 0 ? 0 : real;
    return isfinite(real);
}

/* Takes exactly `count` digits that make a number from `least` to `most`. */
static bool take_number(const char **text, size_t count, int least, int most, int *number)
{
    if (strspn(*text, DIGITS) != count)
        return false;
    for (*number = 0; count; count--)
        *number = *number * 10 + (*(*text)++ - '0');
    return *number >= least && *number <= most;
}

static bool take_char(const char **text, char wanted)
{
    bool found = **text == wanted;
    *text += found;
    return found;
}

static bool take_time(const char **text, int64_t *micros)
{
    int hour = 0, minute = 0, second = 0, fraction = 0;
    size_t places = 0;
    if (!take_number(text, 2, 0, 23, &hour) || !take_char(text, ':') || !take_number(text, 2, 0, 59, &minute))
        return false;
    if (take_char(text, ':')) {
        if (!take_number(text, 2, 0, 59, &second))
            return false;
        if (take_char(text, '.')) {
            places = strspn(*text, DIGITS);
            if (places < 1 || places > 6 || !take_number(text, places, 0, 999999, &fraction))
                return false;
        }
    }
    *micros = ((hour * 60 + minute) * 60 + second) * INT64_C(1000000) +
              fraction * (int64_t)power_of_ten(6 - (int)places);
    return true;
}

static bool parse_moment(TypeKind kind, const char *text, Value *value)
{
    Date date = 0;
    if (!date_parse(text, strnlen(text, 10), &date))
        return false;
    text += 10;
    int64_t time = 0;
    if (kind == TYPE_TIMESTAMP && (take_char(&text, ' ') || take_char(&text, 'T')) &&
        !take_time(&text, &time))
        return false;
    value->number = kind == TYPE_DATE ? date : date * MICROS_PER_DAY + time;
    return !*text;
}

static bool parse_period(TypeKind kind, const char *text, Value *value)
{
    int year = 0, part = 1, parts = 1;
    if (!take_number(&text, 4, 1, 9999, &year))
        return false;
    if (kind == TYPE_QUARTER) {
        parts = 4;
        if (!take_char(&text, '-') || !take_char(&text, 'Q') || !take_number(&text, 1, 1, parts, &part))
            return false;
    } else if (kind == TYPE_MONTH) {
        parts = 12;
        if (!take_char(&text, '-') || !take_number(&text, 2, 1, parts, &part))
            return false;
    }
    value->number = year * parts + part - 1;
    return !*text;
}

static bool parse_boolean(const char *text, Value *value)
{
    value->number = g_ascii_strcasecmp(text, "true") == 0;
    return value->number || g_ascii_strcasecmp(text, "false") == 0;
}

static bool refuse(GError **error, const char *text, const char *what, const char *example)
{
    error_set(error, DAYBOOK_ERROR_QUERY, "%s is not %s", quoted(text).text, what);
    return error_hint(error, "write it like %s", example);
}

bool literal_parse(Type type, LiteralRange range, const char *text, Literal *literal, GError **error)
{
    *literal = (Literal){VALUE_NUMBER(0), LITERAL_EXACT};
    Value *value = &literal->value;
    switch (type.kind) {
    case TYPE_TEXT:
        value->text = text;
        return true;
    case TYPE_FLOAT:
        return parse_real(text, value) || refuse(error, text, "a number", "1250.75");
    case TYPE_INTEGER:
    case TYPE_DECIMAL:
        return parse_scaled(type, range, text, literal) ||
               refuse(error, text, "a number", type.scale ? "1250.75" : "1250");
    case TYPE_DATE:
        return parse_moment(type.kind, text, value) || refuse(error, text, "a date", "2026-12-30");
    case TYPE_TIMESTAMP:
        return parse_moment(type.kind, text, value) ||
               refuse(error, text, "a timestamp", "2026-12-30 08:15:00");
    case TYPE_BOOLEAN:
        return parse_boolean(text, value) || refuse(error, text, "a boolean", "true or false");
    case TYPE_YEAR:
        return parse_period(type.kind, text, value) || refuse(error, text, "a year", "2026");
    case TYPE_QUARTER:
        return parse_period(type.kind, text, value) || refuse(error, text, "a quarter", "2026-Q4");
    case TYPE_MONTH:
        return parse_period(type.kind, text, value) || refuse(error, text, "a month", "2026-12");
    case TYPE_BAND:
        value->number = name_choose("band label", text, (const char *const *)type.labels, error);
        return value->number >= 0;
    }
    return false;
}

bool literal_spell(GString *out, const json_t *json)
{
    if (json_is_integer(json))
        value_append(out, (Type){.kind = TYPE_INTEGER}, &VALUE_NUMBER(json_integer_value(json)));
    else if (json_is_real(json))
        value_append(out, (Type){.kind = TYPE_FLOAT}, &VALUE_REAL(json_real_value(json)));
    else if (json_is_boolean(json))
        value_append(out, (Type){.kind = TYPE_BOOLEAN}, &VALUE_NUMBER(json_is_true(json)));
    return json_is_number(json) || json_is_boolean(json);
}
