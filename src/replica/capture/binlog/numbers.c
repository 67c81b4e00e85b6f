/* Decimals, dates and times. */
#include "replica/capture/binlog/values.h"

#include "sources/spelling.h"

enum {
    GROUP_DIGITS = 9,
    MOST_DIGITS = 81,
    MICRO_BITS = 24,
    CLOCK_BITS = 17,
    DAY_SECONDS = 86400,
};

static void append_digits(GString *out, char before, uint64_t number, unsigned width)
{
    char text[SPELLING_ROOM] = {before};
    g_string_append_len(out, text, spell_digits(text + (before != 0), number, (int)width) - text);
}

/* Each side of the point is in groups of nine digits, with a shorter one at its far end. */
static size_t size_of_digits(unsigned digits)
{
    return digits / GROUP_DIGITS * 4 + (digits % GROUP_DIGITS + 1) / 2;
}

size_t binlog_decimal_size(unsigned precision, unsigned scale)
{
    return scale > precision ? 0 : size_of_digits(precision - scale) + size_of_digits(scale);
}

static char *spell_group(char *out, Bytes *groups, unsigned digits)
{
    uint64_t group = bytes_big(groups, size_of_digits(digits));
    groups->is_bad |= group >= spelling_powers[digits];
    return spell_digits(out, group, (int)digits);
}

/* The first bit is set unless it is negative, and then all bits are inverted. */
bool binlog_spell_decimal(Bytes value, unsigned precision, unsigned scale, GString *out)
{
    if (!value.left || precision > MOST_DIGITS || value.left != binlog_decimal_size(precision, scale))
        return false;
    uint8_t plain[MOST_DIGITS], flip = value.at[0] & 0x80 ? 0 : 0xff;
    for (size_t i = 0; i < value.left; i++)
        plain[i] = value.at[i] ^ flip ^ (i ? 0 : 0x80);
    Bytes groups = bytes_of(plain, value.left);
    char text[MOST_DIGITS + SPELLING_ROOM] = "0";
    char *end = spell_group(text + 1, &groups, (precision - scale) % GROUP_DIGITS);
    for (unsigned i = 0; i < (precision - scale) / GROUP_DIGITS; i++)
        end = spell_group(end, &groups, GROUP_DIGITS);
    const char *start = text;
    while (*start == '0' && start + 1 < end)
        start++;
    if (scale)
        *end++ = '.';
    for (unsigned i = 0; i < scale; i += GROUP_DIGITS)
        end = spell_group(end, &groups, MIN(GROUP_DIGITS, scale - i));
    if (flip && strpbrk(start, "123456789"))
        g_string_append_c(out, '-');
    g_string_append_len(out, start, end - start);
    return !groups.is_bad;
}

void binlog_spell_date(int64_t packed, GString *out)
{
    uint64_t day = (uint64_t)packed >> (MICRO_BITS + CLOCK_BITS), months = day >> 5;
    append_digits(out, 0, months / 13, 4);
    append_digits(out, '-', months % 13, 2);
    append_digits(out, '-', day % 32, 2);
}

static void append_clock(GString *out, uint64_t packed, unsigned decimals)
{
    uint64_t clock = packed >> MICRO_BITS, hours = clock >> 12;
    append_digits(out, 0, hours, hours > 99 ? 3 : 2);
    append_digits(out, ':', clock >> 6 & 63, 2);
    append_digits(out, ':', clock & 63, 2);
    if (decimals)
        append_digits(out, '.', packed % (1 << MICRO_BITS) / spelling_powers[6 - decimals], decimals);
}

void binlog_spell_datetime(int64_t packed, unsigned decimals, GString *out)
{
    binlog_spell_date(packed, out);
    g_string_append_c(out, ' ');
    append_clock(out, (uint64_t)packed % (UINT64_C(1) << (MICRO_BITS + CLOCK_BITS)), decimals);
}

void binlog_spell_time(int64_t packed, unsigned decimals, GString *out)
{
    if (packed < 0)
        g_string_append_c(out, '-');
    append_clock(out, packed < 0 ? -(uint64_t)packed : (uint64_t)packed, decimals);
}

static uint64_t pack_day(uint64_t year, uint64_t month, uint64_t day)
{
    return ((year * 13 + month) << 5 | day) << CLOCK_BITS;
}

/* 0 stands for the zero date. */
static uint64_t pack_instant(uint64_t seconds)
{
    Civil civil = date_to_civil((Date)(seconds / DAY_SECONDS));
    uint64_t clock = seconds % DAY_SECONDS;
    return pack_day(civil.year, civil.month, civil.day) | clock / 3600 << 12 | clock / 60 % 60 << 6 |
           clock % 60;
}

/* All but a DATE are one number with its high byte first: the fields, and a byte for every two decimals. A
 * TIME and a DATETIME have half of their range added to that. */
void binlog_spell_temporal(const MapColumn *column, Bytes value, GString *out)
{
    if (column->type == MYSQL_TYPE_DATE) {
        uint64_t day = bytes_little(&value, 3);
        binlog_spell_date((int64_t)(pack_day(day >> 9, day >> 5 & 15, day & 31) << MICRO_BITS), out);
        return;
    }
    unsigned pairs = (column->scale + 1) / 2;
    uint64_t half = column->type == MYSQL_TYPE_TIMESTAMP2 ? 0 : UINT64_C(1) << (8 * value.left - 1);
    uint64_t number = bytes_big(&value, value.left), size = number < half ? half - number : number - half;
    uint64_t fields = size >> 8 * pairs, micros = size % (1U << 8 * pairs) * spelling_powers[6 - 2 * pairs];
    if (column->type == MYSQL_TYPE_TIMESTAMP2 && size)
        fields = pack_instant(fields);
    int64_t packed = (int64_t)(fields << MICRO_BITS | micros);
    if (column->type == MYSQL_TYPE_TIME2)
        binlog_spell_time(number < half ? -packed : packed, column->scale, out);
    else
        binlog_spell_datetime(packed, micros ? 6 : 0, out);
}
