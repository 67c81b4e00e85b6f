#include "base/value.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>

const char *type_kind_name(TypeKind kind)
{
    static const char *const names[] = {"text",    "float", "integer", "decimal", "date", "timestamp",
                                        "boolean", "year",  "quarter", "month",   "band"};
    return names[kind];
}

const char *value_state_name(ValueState state)
{
    static const char *const names[] = {"set", "blank", "absent", "moved", "unloaded", "mixed"};
    return names[state];
}

bool type_is_numeric(Type type)
{
    return type.kind == TYPE_INTEGER || type.kind == TYPE_DECIMAL || type.kind == TYPE_FLOAT;
}

Int128 power_of_ten(int exponent)
{
    Int128 power = 1;
    while (exponent-- > 0)
        power *= 10;
    return power;
}

int value_compare(Type type, const Value *a, const Value *b)
{
    if (a->state != VALUE_SET || b->state != VALUE_SET)
        return (int)a->state - (int)b->state;
    if (type.kind == TYPE_TEXT)
        return text_compare(a->text, b->text);
    if (type.kind == TYPE_FLOAT)
        return (a->real > b->real) - (a->real < b->real);
    return (a->number > b->number) - (a->number < b->number);
}

double value_to_real(Type type, const Value *value)
{
    if (type.kind == TYPE_FLOAT)
        return value->real;
    return (double)value->number / (double)power_of_ten(type.scale);
}

static void append_scaled(GString *out, Int128 number, int scale)
{
    char digits[48];
    char *const end = digits + sizeof digits;
    char *at = end;
    unsigned __int128 rest = number < 0 ? -(unsigned __int128)number : (unsigned __int128)number;
    int place = 0;
    /* Dividing in 64 bits is many times faster. */
    for (; rest >> 64; rest /= 10, place++) {
        if (place == scale && scale)
            *--at = '.';
        *--at = (char)('0' + rest % 10);
    }
    for (uint64_t small = (uint64_t)rest; small || place <= scale; small /= 10, place++) {
        if (place == scale && scale)
            *--at = '.';
        *--at = (char)('0' + small % 10);
    }
    if (number < 0)
        *--at = '-';
    g_string_append_len(out, at, end - at);
}

/* What append_real does, for the sizes that ratios and averages have. A reply may hold thousands, and the C
 * library takes a microsecond over each. The double is `mantissa / 2^shift`, and is scaled exactly. */
static bool append_usual_real(GString *out, double real)
{
    typedef unsigned __int128 Wide;
    double size = fabs(real);
    if (size < 1e-4 || size >= 1e15)
        return false;
    int exponent;
    uint64_t mantissa = (uint64_t)(frexp(size, &exponent) * 0x1p53);
    int shift = 53 - exponent, scale = 0;
    Wide power = 1;
    for (; mantissa * power >> shift < 100000000000000; scale++)
        power *= 10;
    for (;; scale++, power *= 10) {
        Wide exact = mantissa * power;
        uint64_t digits = (uint64_t)((exact + ((Wide)1 << (shift - 1))) >> shift);
        Wide rounded = (Wide)digits << shift;
        /* The next double is `power` away, or half that below a power of two. */
        Wide miss = rounded >= exact ? rounded - exact : (exact - rounded) << (mantissa == UINT64_C(1) << 52);
        if (2 * miss >= power)
            continue;
        for (; scale > 0 && digits % 10 == 0; scale--)
            digits /= 10;
        append_scaled(out, real < 0 ? -(Int128)digits : digits, scale);
        return true;
    }
}

/* The fewest digits that read back as the same double. */
static void append_real(GString *out, double real)
{
    if (append_usual_real(out, real))
        return;
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, formats[i], real), NULL) == real)
            break;
    g_string_append(out, text);
}

static void append_timestamp(GString *out, int64_t micros)
{
    Date date = date_of_timestamp(micros);
    int64_t within = micros - date * MICROS_PER_DAY;
    int seconds = (int)(within / 1000000);
    g_string_append_printf(out, "%s %02d:%02d:%02d", date_text(date).text, seconds / 3600, seconds / 60 % 60,
                           seconds % 60);
    if (within % 1000000)
        g_string_append_printf(out, ".%06d", (int)(within % 1000000));
}

void value_append(GString *out, Type type, const Value *value)
{
    if (value->state != VALUE_SET)
        return;
    switch (type.kind) {
    case TYPE_TEXT:
        g_string_append(out, value->text);
        break;
    case TYPE_FLOAT:
        append_real(out, value->real);
        break;
    case TYPE_INTEGER:
    case TYPE_DECIMAL:
        append_scaled(out, value->number, type.scale);
        break;
    case TYPE_DATE:
        g_string_append(out, date_text((Date)value->number).text);
        break;
    case TYPE_TIMESTAMP:
        append_timestamp(out, (int64_t)value->number);
        break;
    case TYPE_BOOLEAN:
        g_string_append(out, value->number ? "true" : "false");
        break;
    case TYPE_YEAR:
        g_string_append_printf(out, "%04d", (int)value->number);
        break;
    case TYPE_QUARTER:
        g_string_append_printf(out, "%04d-Q%d", (int)value->number / 4, (int)value->number % 4 + 1);
        break;
    case TYPE_MONTH: {
        Civil first = {(int)value->number / 12, (int)value->number % 12 + 1, 1};
        g_string_append_len(out, date_text(date_from_civil(first)).text, 7);
        break;
    }
    case TYPE_BAND:
        g_string_append(out, type.labels[(size_t)value->number]);
        break;
    }
}
