#include "mart/feed/excel/spelling.h"

#include "base/date.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

enum {
    DAY_ZERO_1900 = -25569, /* 1899-12-30 */
    DAY_ZERO_1904 = -24107,
    FALSE_LEAP_DAY = 60, /* Excel counts a 29 February 1900 */
    MILLIS_PER_DAY = 86400000,
    WIDEST_PADDING = 64,
};

static void set_currency(ExcelFormat *format, const char *text, size_t length)
{
    if (length && length < sizeof format->currency && !*format->currency)
        memcpy(format->currency, text, length);
}

static bool is_currency_sign(const char *at)
{
    return g_unichar_type(g_utf8_get_char(at)) == G_UNICODE_CURRENCY_SYMBOL;
}

/* Quoted text names a currency if it has a sign or is a code such as USD. */
static void read_literal(ExcelFormat *format, const char *start, size_t length)
{
    g_autofree char *text = g_strstrip(g_strndup(start, length));
    bool names = strlen(text) == 3 && strspn(text, G_CSET_A_2_Z) == 3;
    for (const char *at = text; *at; at = g_utf8_next_char(at))
        names |= is_currency_sign(at);
    if (names)
        set_currency(format, text, strlen(text));
}

/* [$€-407], [h], or a colour or condition. */
static void read_bracket(ExcelFormat *format, const char *start, size_t length)
{
    if (*start == '$')
        set_currency(format, start + 1, strcspn(start + 1, "-]"));
    else if (length && strspn(start, "hHmMsS") == length)
        format->shows = EXCEL_SHOWS_ELAPSED;
}

ExcelFormat excel_format_parse(const char *code)
{
    ExcelFormat format = {0};
    g_autoptr(GString) letters = g_string_new(NULL);
    for (const char *at = code; *at && *at != ';'; at = g_utf8_next_char(at)) {
        if (*at == '"' || *at == '[') {
            size_t length = strcspn(at + 1, *at == '"' ? "\"" : "]");
            (*at == '"' ? read_literal : read_bracket)(&format, at + 1, length);
            at += length + 1;
            if (!*at)
                break;
        } else if (strchr("\\_*", *at) && at[1]) {
            if (*at++ == '\\' && is_currency_sign(at))
                read_literal(&format, at, (size_t)(g_utf8_next_char(at) - at));
        } else if (is_currency_sign(at)) {
            read_literal(&format, at, (size_t)(g_utf8_next_char(at) - at));
        } else {
            g_string_append_c(letters, g_ascii_tolower(*at));
        }
    }
    /* A time's only digits are those of its seconds. */
    bool has_digits = strpbrk(letters->str, "0#?") && !strstr(letters->str, "s.0");
    if (strspn(letters->str, "0") == letters->len)
        format.width = (int)MIN(letters->len, WIDEST_PADDING);
    if (has_digits || format.shows == EXCEL_SHOWS_ELAPSED)
        return format;
    bool has_time = strpbrk(letters->str, "hs");
    if (strpbrk(letters->str, has_time ? "yd" : "ydm"))
        format.shows = EXCEL_SHOWS_DATE;
    else if (has_time)
        format.shows = EXCEL_SHOWS_TIME;
    return format;
}

/* Those from 27 on are East Asian and Thai. The built-in currency is the reader's own, and has no name. */
ExcelFormat excel_format_built_in(guint64 id)
{
    static const struct {
        guint64 first, last;
        ExcelShows shows;
    } ranges[] = {{18, 21, EXCEL_SHOWS_TIME}, {14, 22, EXCEL_SHOWS_DATE},    {32, 33, EXCEL_SHOWS_TIME},
                  {27, 36, EXCEL_SHOWS_DATE}, {46, 46, EXCEL_SHOWS_ELAPSED}, {45, 47, EXCEL_SHOWS_TIME},
                  {50, 58, EXCEL_SHOWS_DATE}, {71, 81, EXCEL_SHOWS_DATE}};
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++)
        if (id >= ranges[i].first && id <= ranges[i].last)
            return (ExcelFormat){.shows = ranges[i].shows};
    return (ExcelFormat){0};
}

static bool read_double(const char *stored, double *value)
{
    char *end;
    *value = g_ascii_strtod(stored, &end);
    return end > stored && !*end && isfinite(*value);
}

/* The fewest digits that give the same double. */
static void append_shortest(GString *out, double value)
{
    char text[400];
    int digits = 15;
    while (g_snprintf(text, sizeof text, "%.*e", digits - 1, value) && digits < 17 &&
           g_ascii_strtod(text, NULL) != value)
        digits++;
    int decimals = digits - 1 - (int)strtol(strchr(text, 'e') + 1, NULL, 10);
    if (decimals <= 0) {
        g_string_append_len(g_string_append_c(out, text[0]), text + 2, digits - 1);
        for (; decimals < 0; decimals++)
            g_string_append_c(out, '0');
        return;
    }
    int length = g_snprintf(text, sizeof text, "%.*f", decimals, value);
    while (text[length - 1] == '0')
        length--;
    g_string_append_len(out, text, length - (text[length - 1] == '.'));
}

/* A whole number of any length, or a short fraction with no zero at its end. */
static bool is_plain(const char *text)
{
    size_t whole = strspn(text, DIGITS), length = strlen(text);
    return whole && (whole == length || (length <= 16 && text[whole] == '.' && text[length - 1] > '0' &&
                                         whole + 1 + strspn(text + whole + 1, DIGITS) == length));
}

bool excel_spell_number(GString *out, const char *stored, const ExcelFormat *format)
{
    bool negative = *stored == '-', plain = is_plain(stored + negative);
    double value = 0;
    if (!plain && !read_double(stored, &value))
        return false;
    size_t start = out->len;
    if (plain)
        g_string_append(out, stored + negative);
    else
        append_shortest(out, fabs(value));
    if (negative && strcmp(out->str + start, "0") != 0)
        g_string_insert_c(out, (gssize)start++, '-');
    while (out->len - start < (size_t)format->width && !strchr(out->str + start, '.'))
        g_string_insert_c(out, (gssize)start, '0');
    return true;
}

static void append_time(GString *out, int64_t millis)
{
    g_string_append_printf(out, "%02d:%02d:%02d", (int)(millis / 3600000), (int)(millis / 60000 % 60),
                           (int)(millis / 1000 % 60));
    if (millis % 1000)
        g_string_append_printf(out, ".%03d", (int)(millis % 1000));
}

bool excel_spell_date(GString *out, const char *stored, const ExcelFormat *format, bool from_1904)
{
    double serial;
    int zero = from_1904 ? DAY_ZERO_1904 : DAY_ZERO_1900;
    if (!read_double(stored, &serial) || serial < 0 || serial >= DATE_MAX + 1 - zero)
        return false;
    int64_t millis = MIN(llround(serial * MILLIS_PER_DAY), (DATE_MAX + 1LL - zero) * MILLIS_PER_DAY - 1);
    int day = (int)(millis / MILLIS_PER_DAY);
    if (format->shows == EXCEL_SHOWS_ELAPSED || (format->shows == EXCEL_SHOWS_TIME && day == 0)) {
        append_time(out, millis);
        return true;
    }
    if (!from_1904 && (day == 0 || day == FALSE_LEAP_DAY))
        g_string_append(out, day ? "1900-02-29" : "1900-01-00");
    else
        g_string_append(out, date_text(zero + day + (!from_1904 && day < FALSE_LEAP_DAY)).text);
    if (millis % MILLIS_PER_DAY)
        append_time(g_string_append_c(out, ' '), millis % MILLIS_PER_DAY);
    return true;
}

/* The UTF-16 unit that an escape stands for, or 0 if none starts here. */
static gunichar escaped_unit(const char *at)
{
    if (at[0] != '_' || at[1] != 'x' || strspn(at + 2, DIGITS "abcdefABCDEF") != 4 || at[6] != '_')
        return 0;
    return (gunichar)strtoul(at + 2, NULL, 16);
}

void excel_spell_text(GString *out, const char *stored)
{
    const size_t escape = strlen("_x0000_"), start = out->len;
    for (const char *at = stored + strspn(stored, " \t"); *at;) {
        gunichar code = escaped_unit(at);
        if (code >> 10 == 0xD800 >> 10 && escaped_unit(at + escape) >> 10 == 0xDC00 >> 10) {
            at += escape;
            code = 0x10000 + ((code & 0x3FF) << 10 | (escaped_unit(at) & 0x3FF));
        }
        if ((code ? code == '\n' : *at == '\n') && out->len > start && out->str[out->len - 1] == '\r')
            g_string_truncate(out, out->len - 1);
        if (code)
            g_string_append_unichar(out, code);
        else
            g_string_append_c(out, *at);
        at += code ? escape : 1;
    }
    while (out->len > start && strchr(" \t", out->str[out->len - 1]))
        g_string_truncate(out, out->len - 1);
}
