#include "sources/spelling.h"

#include <math.h>
#include <stdlib.h>

enum {

    DATE_LENGTH = 10,
    SECONDS_LENGTH = 19,
};

const uint64_t spelling_powers[20] = {1U,
                                      10U,
                                      100U,
                                      1000U,
                                      10000U,
                                      100000U,
                                      1000000U,
                                      10000000U,
                                      100000000U,
                                      1000000000U,
                                      10000000000U,
                                      100000000000U,
                                      1000000000000U,
                                      10000000000000U,
                                      100000000000000U,
                                      1000000000000000U,
                                      10000000000000000U,
                                      100000000000000000U,
                                      1000000000000000000U,
                                      10000000000000000000U};

/* The calendar repeats every 400 years. */
static inline Civil civil_of(int64_t days)
{
    if (days >= DATE_MIN && days <= DATE_MAX)
        return date_to_civil((Date)days);
    int64_t eras = days / DAYS_IN_400_YEARS;
    Civil civil = date_to_civil((Date)(days - eras * DAYS_IN_400_YEARS));
    civil.year += (int)(400 * eras);
    return civil;
}

static inline char *spell_civil(char *out, Civil civil)
{
    unsigned year = (unsigned)(civil.year > 0 ? civil.year : 1 - civil.year);
    out = year > 9999 ? spell_unsigned(out, year) : spell_pair(spell_pair(out, year / 100), year % 100);
    *out = '-';
    out = spell_pair(out + 1, (unsigned)civil.month);
    *out = '-';
    return spell_pair(out + 1, (unsigned)civil.day);
}

char *spell_date(char *out, int64_t days)
{
    out = spell_civil(out, civil_of(days));
    return days < DATE_MIN ? stpcpy(out, " BC") : out;
}

char *spell_timestamp(char *out, int64_t micros, bool is_instant)
{
    Date days = date_of_timestamp(micros);
    uint64_t within = (uint64_t)micros - (uint64_t)days * MICROS_PER_DAY;
    unsigned seconds = (unsigned)(within / G_USEC_PER_SEC);
    out = spell_civil(out, civil_of(days));
    *out = ' ';
    out = spell_pair(out + 1, seconds / 3600);
    *out = ':';
    out = spell_pair(out + 1, seconds / 60 % 60);
    *out = ':';
    out = spell_pair(out + 1, seconds % 60);
    if (within % G_USEC_PER_SEC) {
        *out = '.';
        out = spell_digits(out + 1, within % G_USEC_PER_SEC, 6);
    }
    if (is_instant)
        out = stpcpy(out, "+00");
    return days < DATE_MIN ? stpcpy(out, " BC") : out;
}

/* The fewest digits that read back as the same four bytes. */
static char *spell_single(char *out, float real)
{
    static const char *const formats[] = {"%.6g", "%.7g", "%.8g", "%.9g"};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (strtof(g_ascii_formatd(out, SPELLING_ROOM, formats[i], real), NULL) == real)
            break;
    return out + strlen(out);
}

char *spell_real(char *out, double real, bool is_single)
{
    if (!isfinite(real))
        return stpcpy(out, isnan(real) ? "NaN" : real > 0 ? "Infinity" : "-Infinity");
    if (is_single)
        return spell_single(out, (float)real);
    /* No double fills the room, so the string never grows. */
    GString text = {.str = out, .allocated_len = SPELLING_ROOM};
    value_append(&text, (Type){.kind = TYPE_FLOAT}, &VALUE_REAL(real));
    return out + text.len;
}

char *spell_binary(char *out, const char *bytes, size_t length)
{
    *out++ = '\\';
    *out++ = 'x';
    for (size_t i = 0; i < length; i++) {
        *out++ = "0123456789abcdef"[(uint8_t)bytes[i] >> 4];
        *out++ = "0123456789abcdef"[bytes[i] & 15];
    }
    return out;
}

/* Gathers up to 18 digits in 64 bits, which is several times faster. */
static bool read_short(const char *at, const char *end, int scale, uint64_t *size)
{
    uint64_t number = 0;
    const char *point = NULL;
    for (; at < end; at++) {
        unsigned digit = (unsigned)(*at - '0');
        if (digit <= 9)
            number = number * 10 + digit;
        else if (*at == '.' && !point)
            point = at;
        else
            return false;
    }
    *size = number;
    return (point ? end - point - 1 : 0) == scale;
}

static bool read_long(const char *at, const char *end, int scale, Int128 *size)
{
    Int128 number = 0;
    int decimals = -1;
    for (; at < end || decimals < scale; at += at < end) {
        int symbol = at < end ? *at : decimals < 0 ? '.' : '0';
        if (symbol == '.' && decimals < 0) {
            decimals = 0;
        } else if (decimals == scale) {
            if (symbol != '0')
                return false;
        } else if (!g_ascii_isdigit(symbol) || __builtin_mul_overflow(number, 10, &number) ||
                   __builtin_add_overflow(number, symbol - '0', &number)) {
            return false;
        } else {
            decimals += decimals >= 0;
        }
    }
    *size = number;
    return true;
}

bool read_scaled(const char *text, size_t length, int precision, int scale, Int128 *number)
{
    const char *end = text + length;
    bool is_negative = length && *text == '-';
    text += length && (is_negative || *text == '+');
    if (end - text < 1 + (text < end && *text == '.'))
        return false;
    uint64_t small;
    Int128 size;
    if (end - text <= DECIMAL_DIGITS && read_short(text, end, scale, &small))
        size = small;
    else if (!read_long(text, end, scale, &size))
        return false;
    *number = is_negative ? -size : size;
    return size < (precision <= DECIMAL_DIGITS + 1 ? spelling_powers[precision] : power_of_ten(precision));
}

static bool read_part(const char *text, char before, int limit, int64_t *seconds)
{
    if (text[0] != before || !g_ascii_isdigit(text[1]) || !g_ascii_isdigit(text[2]))
        return false;
    int part = (text[1] - '0') * 10 + text[2] - '0';
    *seconds = *seconds * 60 + part;
    return part < limit;
}

static bool read_timestamp(const char *text, size_t length, int64_t *micros)
{
    Date date;
    int64_t seconds = 0;
    Int128 fraction = 0;
    if (length < SECONDS_LENGTH || !date_parse(text, DATE_LENGTH, &date) ||
        !read_part(text + DATE_LENGTH, text[DATE_LENGTH] == 'T' ? 'T' : ' ', 24, &seconds) ||
        !read_part(text + DATE_LENGTH + 3, ':', 60, &seconds) ||
        !read_part(text + DATE_LENGTH + 6, ':', 60, &seconds))
        return false;
    if (length > SECONDS_LENGTH &&
        (text[SECONDS_LENGTH] != '.' ||
         !read_scaled(text + SECONDS_LENGTH, length - SECONDS_LENGTH, 6, 6, &fraction)))
        return false;
    *micros = date * MICROS_PER_DAY + seconds * G_USEC_PER_SEC + (int64_t)fraction;
    return true;
}

static bool read_real(const char *text, size_t length, bool is_single, double *real)
{
    char copy[400], *end;
    if (length == 0 || length >= sizeof copy)
        return false;
    *(char *)mempcpy(copy, text, length) = '\0';
    *real = is_single ? strtof(copy, &end) : strtod(copy, &end);
    return end == copy + length && !strpbrk(copy, "xX \t\n");
}

static bool read_boolean(const char *text, size_t length, int64_t *number)
{
    static const char *const words[] = {"0", "1", "f", "t", "false", "true"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        *number = (int64_t)i % 2;
        if (strlen(words[i]) == length && memcmp(words[i], text, length) == 0)
            return true;
    }
    return false;
}

static bool read_exact(const char *text, size_t length, int precision, int scale, int64_t *number)
{
    Int128 wide;
    if (!read_scaled(text, length, precision, scale, &wide))
        return false;
    *number = (int64_t)wide;
    return *number == wide;
}

bool read_cell(const DbColumn *column, const char *text, size_t length, DbCell *cell)
{
    Date date = 0;
    switch (column->kind) {
    case DB_BOOLEAN:
        return read_boolean(text, length, &cell->number);
    case DB_INTEGER:
        return read_exact(text, length, DECIMAL_DIGITS + 1, 0, &cell->number);
    case DB_DECIMAL:
        return read_exact(text, length, column->precision, column->scale, &cell->number);
    case DB_FLOAT:
        return read_real(text, length, column->precision == DB_SINGLE, &cell->real);
    case DB_DATE:
        if (!date_parse(text, length, &date))
            return false;
        cell->number = date;
        return true;
    default:
        if (column->kind == DB_INSTANT && length > SECONDS_LENGTH && memcmp(text + length - 3, "+00", 3) == 0)
            length -= 3;
        return read_timestamp(text, length, &cell->number);
    }
}
