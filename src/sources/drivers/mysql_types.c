/* MySQL's types: the kind of each, and its values as the binary protocol lays them out. */
#include "sources/drivers/mysql_db.h"
#include "sources/drivers/values.h"

#include "sources/spelling.h"

#include <stdio.h>

enum {
    BINARY_CHARSET = 63,
    SORTED_BYTES = 4096, /* the session's max_sort_length */
    SHORT_BYTES = 1024,  /* the least that max_allowed_packet can be */
    SPELLING_SIZE = 72,
};

static bool is_bytes(const MYSQL_FIELD *field)
{
    return field->charsetnr == BINARY_CHARSET && field->type != MYSQL_TYPE_JSON;
}

static void describe_string(const MYSQL_FIELD *field, DbColumn *column)
{
    bool is_plain = field->type == MYSQL_TYPE_STRING || field->type == MYSQL_TYPE_VAR_STRING;
    column->kind = is_bytes(field) ? DB_BINARY : DB_TEXT;
    /* An ENUM or a SET sorts by its number, but compares as text. */
    column->can_split = is_plain && field->length <= SORTED_BYTES && !(field->flags & (ENUM_FLAG | SET_FLAG));
    column->native = !is_plain || field->length > SHORT_BYTES ? MYSQL_DB_LONG : 0;
}

static void describe_type(const MYSQL_FIELD *field, DbColumn *column)
{
    bool is_unsigned = field->flags & UNSIGNED_FLAG;
    int scale = (int)field->decimals;
    switch (field->type) {
    case MYSQL_TYPE_TINY:
    case MYSQL_TYPE_SHORT:
    case MYSQL_TYPE_INT24:
    case MYSQL_TYPE_LONG:
    case MYSQL_TYPE_YEAR:
        column->kind = DB_INTEGER;
        break;
    case MYSQL_TYPE_LONGLONG:
        column->kind = is_unsigned ? DB_NUMBER : DB_INTEGER;
        column->precision = is_unsigned ? 20 : 0;
        break;
    case MYSQL_TYPE_DECIMAL:
    case MYSQL_TYPE_NEWDECIMAL: /* the length counts the point and the sign */
        db_column_set_decimal(column, (int)field->length - (scale > 0) - !is_unsigned, scale);
        break;
    case MYSQL_TYPE_FLOAT:
    case MYSQL_TYPE_DOUBLE: /* a FLOAT(7, 2) sorts exactly, but compares loosely */
        column->kind = DB_FLOAT;
        column->precision = field->type == MYSQL_TYPE_FLOAT ? DB_SINGLE : 0;
        column->can_split = false;
        break;
    case MYSQL_TYPE_DATE:
        column->kind = DB_DATE;
        break;
    case MYSQL_TYPE_DATETIME:
        column->kind = DB_TIMESTAMP;
        break;
    case MYSQL_TYPE_TIMESTAMP:
        column->kind = DB_INSTANT;
        break;
    case MYSQL_TYPE_TIME:
    case MYSQL_TYPE_BIT:
    case MYSQL_TYPE_NULL:
        column->kind = DB_TEXT;
        column->can_split = false;
        break;
    default:
        describe_string(field, column);
    }
}

DbColumn mysql_db_column(const MYSQL_FIELD *field)
{
    DbColumn column = {.name = g_strdup(field->name), .can_split = true};
    describe_type(field, &column);
    if (field->db_length && field->org_table_length && field->org_name_length) {
        g_autofree char *schema = db_enclose("``", field->db);
        g_autofree char *table = db_enclose("``", field->org_table);
        column.table = g_strconcat(schema, ".", table, NULL);
        column.origin = g_strdup(field->org_name);
    }
    return column;
}

/* A value goes straight into its cell if it has the kind that the column was described with. The server may
 * choose another type when it runs the query, and then the value is spelled and read back. */
static inline bool has_kind(const RowBatch *batch, size_t column, DbKind kind)
{
    return DB_COLUMN(batch->columns, column)->kind == kind;
}

static inline uint64_t little_endian(const uint8_t *at, size_t size)
{
    uint64_t bits = 0;
    memcpy(&bits, at, size);
    return GUINT64_FROM_LE(bits);
}

static void put_spelled_integer(RowBatch *batch, size_t column, uint64_t magnitude, bool is_negative)
{
    char text[SPELLING_ROOM] = "-";
    row_batch_put_spelled(batch, column, text,
                          (size_t)(spell_unsigned(text + is_negative, magnitude) - text));
}

static inline uint8_t *put_integer(RowBatch *batch, size_t column, const MYSQL_FIELD *field, uint8_t *at,
                                   size_t size)
{
    bool is_unsigned = field->flags & UNSIGNED_FLAG;
    uint64_t bits = little_endian(at, size), sign = UINT64_C(1) << (8 * size - 1);
    bool is_negative = !is_unsigned && bits & sign;
    if (is_negative)
        bits |= -sign;
    if (has_kind(batch, column, DB_INTEGER) && (is_negative || bits <= INT64_MAX))
        row_batch_put_number(batch, column, (int64_t)bits);
    else
        put_spelled_integer(batch, column, is_negative ? -bits : bits, is_negative);
    return at + size;
}

static uint8_t *put_real(RowBatch *batch, size_t column, uint8_t *at, size_t size)
{
    union {
        uint32_t bits;
        float real;
    } single = {(uint32_t)little_endian(at, sizeof(float))};
    union {
        uint64_t bits;
        double real;
    } wide = {little_endian(at, size)};
    double real = size == sizeof(float) ? single.real : wide.real;
    char text[SPELLING_ROOM];
    if (has_kind(batch, column, DB_FLOAT))
        row_batch_put_real(batch, column, real);
    else
        row_batch_put_spelled(batch, column, text,
                              (size_t)(spell_real(text, real, size == sizeof(float)) - text));
    return at + size;
}

typedef struct {
    unsigned hour, minute, second, micros;
} Clock;

/* `size` of its 7 bytes are there. The server leaves out those that are 0. */
static Clock read_clock(const uint8_t *at, int size)
{
    if (size < 3)
        return (Clock){0};
    return (Clock){at[0], at[1], at[2], size > 3 ? (unsigned)little_endian(at + 3, 4) : 0};
}

static int spell_clock(char *text, size_t size, const char *before, Clock clock, unsigned decimals)
{
    int length = snprintf(text, size, "%s%02u:%02u:%02u.%06u", before, clock.hour, clock.minute, clock.second,
                          clock.micros);
    return length - (decimals ? 6 - (int)MIN(decimals, 6) : 7);
}

static void put_spelled_moment(RowBatch *batch, size_t column, const MYSQL_FIELD *field, Civil civil,
                               Clock clock)
{
    char text[SPELLING_SIZE];
    int length = snprintf(text, sizeof text, "%04d-%02d-%02d", civil.year, civil.month, civil.day);
    if (field->type != MYSQL_TYPE_DATE)
        length += spell_clock(text + length, sizeof text - (size_t)length, " ", clock, clock.micros ? 6 : 0);
    row_batch_put_spelled(batch, column, text, (size_t)length);
}

static uint8_t *put_moment(RowBatch *batch, size_t column, const MYSQL_FIELD *field, uint8_t *at)
{
    int size = *at++;
    Civil civil = size ? (Civil){(int)little_endian(at, 2), at[2], at[3]} : (Civil){0};
    Clock clock = read_clock(at + 4, size - 4);
    int64_t micros = ((clock.hour * 60 + clock.minute) * 60 + clock.second) * INT64_C(1000000) + clock.micros;
    bool is_valid = civil_is_valid(civil);
    if (is_valid && has_kind(batch, column, DB_DATE) && !micros)
        row_batch_put_number(batch, column, date_from_civil(civil));
    else if (is_valid && (has_kind(batch, column, DB_TIMESTAMP) || has_kind(batch, column, DB_INSTANT)))
        row_batch_put_number(batch, column, date_from_civil(civil) * MICROS_PER_DAY + micros);
    else
        put_spelled_moment(batch, column, field, civil, clock);
    return at + size;
}

/* A TIME is a span of up to 838 hours either way: a sign, days, and a clock. */
static uint8_t *put_time(RowBatch *batch, size_t column, const MYSQL_FIELD *field, uint8_t *at)
{
    int size = *at++;
    Clock clock = read_clock(at + 5, size - 5);
    if (size)
        clock.hour += 24 * (unsigned)little_endian(at + 1, 4);
    char text[SPELLING_SIZE];
    int length = spell_clock(text, sizeof text, size && at[0] ? "-" : "", clock, field->decimals);
    row_batch_put_spelled(batch, column, text, (size_t)length);
    return at + size;
}

/* A column's bits come as bytes, but those of an expression may come as a decimal number. MariaDB then sets
 * BINARY_FLAG. MySQL gives no sign, so there it is a value that as bytes would not fit its type. */
static uint64_t read_bits(const MYSQL_FIELD *field, const uint8_t *bytes, size_t length)
{
    uint64_t bits = 0, number = 0;
    bool has_only_digits = true;
    for (size_t i = 0; i < length; i++) {
        bits = bits << 8 | bytes[i];
        number = number * 10 + bytes[i] - '0';
        has_only_digits = has_only_digits && g_ascii_isdigit(bytes[i]);
    }
    bool fits = length == (field->length + 7) / 8 && (field->length >= 64 || bits >> field->length == 0);
    return has_only_digits && (field->flags & BINARY_FLAG || !fits) ? number : bits;
}

static void put_bits(RowBatch *batch, size_t column, const MYSQL_FIELD *field, uint64_t bits)
{
    char text[64];
    size_t count = MIN(field->length, sizeof text);
    for (size_t bit = 0; bit < count; bit++)
        text[count - 1 - bit] = (char)('0' + (bits >> bit & 1));
    row_batch_put_spelled(batch, column, text, count);
}

static inline uint8_t *put_string(RowBatch *batch, size_t column, const MYSQL_FIELD *field, uint8_t *at)
{
    size_t length = *at++;
    if (length > 250) {
        size_t size = length == 252 ? 2 : length == 253 ? 3 : 8;
        length = little_endian(at, size);
        at += size;
    }
    uint8_t *end = at + length;
    if (field->flags & ZEROFILL_FLAG && field->type == MYSQL_TYPE_NEWDECIMAL)
        while (end - at > 1 && at[0] == '0' && at[1] != '.')
            at++;
    if (field->type == MYSQL_TYPE_BIT)
        put_bits(batch, column, field, read_bits(field, at, length));
    else if (has_kind(batch, column, DB_TEXT))
        row_batch_put_text(batch, column, DB_SET, at, (size_t)(end - at));
    else
        row_batch_put_spelled(batch, column, (const char *)at, (size_t)(end - at));
    return end;
}

uint8_t *mysql_db_put(RowBatch *batch, size_t column, const MYSQL_FIELD *field, uint8_t *at)
{
    switch (field->type) {
    case MYSQL_TYPE_TINY:
        return put_integer(batch, column, field, at, 1);
    case MYSQL_TYPE_SHORT:
    case MYSQL_TYPE_YEAR:
        return put_integer(batch, column, field, at, 2);
    case MYSQL_TYPE_INT24:
    case MYSQL_TYPE_LONG:
        return put_integer(batch, column, field, at, 4);
    case MYSQL_TYPE_LONGLONG:
        return put_integer(batch, column, field, at, 8);
    case MYSQL_TYPE_FLOAT:
        return put_real(batch, column, at, sizeof(float));
    case MYSQL_TYPE_DOUBLE:
        return put_real(batch, column, at, sizeof(double));
    case MYSQL_TYPE_DATE:
    case MYSQL_TYPE_DATETIME:
    case MYSQL_TYPE_TIMESTAMP:
        return put_moment(batch, column, field, at);
    case MYSQL_TYPE_TIME:
        return put_time(batch, column, field, at);
    default:
        return put_string(batch, column, field, at);
    }
}
