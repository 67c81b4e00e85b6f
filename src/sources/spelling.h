/* Values as DbKind spells them. Each writes at `out`, and returns the end of what it wrote. A CSV file takes
 * tens of millions of these, so they are inline. */
#pragma once

#include "sources/row_batch.h"

/* The most bytes that a cell which is not text takes, with the room that these write past its end. */
#define SPELLING_ROOM 48

static inline char *spell_pair(char *out, unsigned pair)
{
    static const char digits[] =
        "00010203040506070809101112131415161718192021222324252627282930313233343536373839"
        "40414243444546474849505152535455565758596061626364656667686970717273747576777879"
        "8081828384858687888990919293949596979899";
    memcpy(out, digits + 2 * (size_t)pair, 2);
    return out + 2;
}

/* Exactly `width` digits. */
static inline char *spell_digits(char *out, uint64_t number, int width)
{
    char *at = out + width;
    for (; at - out >= 2; number /= 100)
        spell_pair(at -= 2, (unsigned)(number % 100));
    if (at > out)
        *out = (char)('0' + number % 10);
    return out + width;
}

extern const uint64_t spelling_powers[20]; /* of ten */

/* The eight digits of a number below 10^8, one in each byte, the first in the lowest. Each step splits all
 * its numbers at once, by a multiplication that stands for dividing by 100 or by 10. */
static inline uint64_t eight_digits(uint32_t number)
{
    uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
    uint64_t hundreds = fours * 10486 >> 20 & UINT64_C(0x7f0000007f);
    uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = pairs * 103 >> 10 & UINT64_C(0x000f000f000f000f);
    return tens | (pairs - 10 * tens) << 8;
}

/* Lengths vary from row to row, so the usual numbers take no branch on theirs. */
static inline char *spell_unsigned(char *out, uint64_t number)
{
    if (number >= spelling_powers[8]) {
        /* 1233 / 4096 is close to the logarithm of 2. */
        int width = (64 - __builtin_clzll(number)) * 1233 >> 12;
        return spell_digits(out, number, width + (number >= spelling_powers[width]));
    }
    uint64_t digits = eight_digits((uint32_t)number);
    int zeros = __builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
    uint64_t text = GUINT64_TO_LE((digits | UINT64_C(0x3030303030303030)) >> 8 * zeros);
    memcpy(out, &text, sizeof text);
    return out + 8 - zeros;
}

static inline char *spell_decimal(char *out, int64_t number, int scale)
{
    uint64_t size = number < 0 ? -(uint64_t)number : (uint64_t)number;
    *out = '-';
    out += number < 0;
    if (scale == 0)
        return spell_unsigned(out, size);
    /* Dividing by a constant is several times faster, and money has two decimals. */
    uint64_t whole = scale == 2 ? size / 100 : size / spelling_powers[scale];
    out = spell_unsigned(out, whole);
    *out = '.';
    return scale == 2 ? spell_pair(out + 1, (unsigned)(size % 100))
                      : spell_digits(out + 1, size % spelling_powers[scale], scale);
}

/* A year before 1 ends the text in " BC", as PostgreSQL has it. */
char *spell_date(char *out, int64_t days);
char *spell_timestamp(char *out, int64_t micros, bool is_instant);
char *spell_real(char *out, double real, bool is_single);
/* Takes twice the length, and 2. */
char *spell_binary(char *out, const char *bytes, size_t length);

/* For a kind whose cells are not text. */
static inline char *spell_cell(char *out, const DbColumn *column, DbCell cell)
{
    switch (column->kind) {
    case DB_BOOLEAN:
        memcpy(out, cell.number ? "true\0" : "false", sizeof "false");
        return out + strlen("false") - (cell.number != 0);
    case DB_INTEGER:
        return spell_decimal(out, cell.number, 0);
    case DB_DECIMAL:
        return spell_decimal(out, cell.number, column->scale);
    case DB_FLOAT:
        return spell_real(out, cell.real, column->precision == DB_SINGLE);
    case DB_DATE:
        return spell_date(out, cell.number);
    default:
        return spell_timestamp(out, cell.number, column->kind == DB_INSTANT);
    }
}

/* Unlike g_utf8_validate, it allows the character 0. */
static inline bool spelling_is_utf8(const char *text, size_t length)
{
    const char *end = text + length;
    while (!g_utf8_validate_len(text, (size_t)(end - text), &text))
        if (*text++)
            return false;
    return true;
}

/* Reads -12.50 as an amount times 10^scale. False unless it is exact, and has at most `precision` digits. */
bool read_scaled(const char *text, size_t length, int precision, int scale, Int128 *number);
/* Reads what row_batch_put_spelled does, for a kind whose cells are not text. */
bool read_cell(const DbColumn *column, const char *text, size_t length, DbCell *cell);
