/* PostgreSQL's types, and their values in binary form. */
#include "sources/drivers/postgres.h"

#include "sources/spelling.h"

/* How a value arrives: DbColumn.native. */
typedef enum {
    FORM_BYTES,
    FORM_CAST_TO_TEXT,
    FORM_BOOLEAN,
    FORM_INT2,
    FORM_INT4,
    FORM_INT8,
    FORM_FLOAT4,
    FORM_FLOAT8,
    FORM_DATE,
    FORM_TIMESTAMP,
    FORM_DECIMAL,
    FORM_NUMBER,
    FORM_MONEY,
} Form;

/* A type's id never changes. */
static const struct {
    Oid type;
    DbKind kind;
    Form form;
    bool has_no_order;
} known[] = {
    {16, DB_BOOLEAN, FORM_BOOLEAN, false},       /* bool */
    {17, DB_BINARY, FORM_BYTES, false},          /* bytea */
    {20, DB_INTEGER, FORM_INT8, false},          /* int8 */
    {21, DB_INTEGER, FORM_INT2, false},          /* int2 */
    {23, DB_INTEGER, FORM_INT4, false},          /* int4 */
    {25, DB_TEXT, FORM_BYTES, false},            /* text */
    {114, DB_TEXT, FORM_BYTES, true},            /* json */
    {700, DB_FLOAT, FORM_FLOAT4, false},         /* float4 */
    {701, DB_FLOAT, FORM_FLOAT8, false},         /* float8 */
    {790, DB_NUMBER, FORM_MONEY, true},          /* money, whose literals follow the locale */
    {1042, DB_TEXT, FORM_BYTES, false},          /* bpchar */
    {1043, DB_TEXT, FORM_BYTES, false},          /* varchar */
    {1082, DB_DATE, FORM_DATE, false},           /* date */
    {1114, DB_TIMESTAMP, FORM_TIMESTAMP, false}, /* timestamp */
    {1184, DB_INSTANT, FORM_TIMESTAMP, false},   /* timestamptz */
    {1700, DB_NUMBER, FORM_NUMBER, false},       /* numeric */
};

enum {
    /* A numeric is a count of groups of four digits, the first group's power, a sign and a scale. */
    NUMERIC_HEADER = 8,
    SIGN_NAN = 0xC000,
    SIGN_INFINITY = 0xD000,
};

/* The scale is 11 bits with a sign, and may exceed the precision. */
static void set_digits(DbColumn *column, int modifier)
{
    int precision = (modifier - 4) >> 16;
    int scale = (((modifier - 4) & 0x7ff) ^ 1024) - 1024;
    column->scale = MAX(scale, 0);
    column->precision = MAX(precision + column->scale - scale, scale);
    if (column->precision <= DECIMAL_DIGITS) {
        column->kind = DB_DECIMAL;
        column->native = FORM_DECIMAL;
    }
}

void postgres_set_kind(DbColumn *column, Oid type, int modifier)
{
    column->kind = DB_TEXT;
    column->native = FORM_CAST_TO_TEXT;
    column->can_split = true;
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        if (known[i].type != type)
            continue;
        column->kind = known[i].kind;
        column->native = known[i].form;
        column->can_split = !known[i].has_no_order;
    }
    if (column->native == FORM_FLOAT4)
        column->precision = DB_SINGLE;
    if (column->native == FORM_NUMBER && modifier >= 4)
        set_digits(column, modifier);
}

const char *postgres_cast(const DbColumn *column)
{
    return column->native == FORM_CAST_TO_TEXT ? "::text" : column->native == FORM_MONEY ? "::numeric" : "";
}

static inline uint16_t read_16(const char *at)
{
    uint16_t number;
    memcpy(&number, at, sizeof number);
    return GUINT16_FROM_BE(number);
}

static inline uint32_t read_32(const char *at)
{
    uint32_t number;
    memcpy(&number, at, sizeof number);
    return GUINT32_FROM_BE(number);
}

static inline uint64_t read_64(const char *at)
{
    uint64_t number;
    memcpy(&number, at, sizeof number);
    return GUINT64_FROM_BE(number);
}

static void put_odd(RowBatch *batch, size_t column, const char *text)
{
    row_batch_put_text(batch, column, DB_ODD, text, strlen(text));
}

static void put_date(RowBatch *batch, size_t column, int32_t days)
{
    if (days == INT32_MAX || days == INT32_MIN)
        put_odd(batch, column, days > 0 ? "infinity" : "-infinity");
    else
        row_batch_put_number(batch, column, (int64_t)days + POSTGRES_EPOCH_DAYS);
}

/* The last thirty of PostgreSQL's years lie past what 64 bits hold, counted from 1970. */
static void put_far_timestamp(RowBatch *batch, size_t column, int64_t micros)
{
    char text[2 * SPELLING_ROOM], time[SPELLING_ROOM];
    bool is_instant = DB_COLUMN(batch->columns, column)->kind == DB_INSTANT;
    *spell_timestamp(time, micros % MICROS_PER_DAY, is_instant) = '\0';
    g_strlcpy(spell_date(text, micros / MICROS_PER_DAY + POSTGRES_EPOCH_DAYS), strchr(time, ' '),
              SPELLING_ROOM);
    put_odd(batch, column, text);
}

static void put_timestamp(RowBatch *batch, size_t column, int64_t micros)
{
    if (micros == INT64_MAX || micros == INT64_MIN)
        put_odd(batch, column, micros > 0 ? "infinity" : "-infinity");
    else if (micros >= INT64_MAX - POSTGRES_EPOCH_DAYS * MICROS_PER_DAY)
        put_far_timestamp(batch, column, micros);
    else
        row_batch_put_number(batch, column, micros + POSTGRES_EPOCH_DAYS * MICROS_PER_DAY);
}

static unsigned group_at(const char *numeric, int index)
{
    return index >= 0 && index < read_16(numeric) ? read_16(numeric + NUMERIC_HEADER + 2 * (size_t)index) : 0;
}

static void put_number(RowBatch *batch, size_t column, const char *numeric, DbState state)
{
    int weight = (int16_t)read_16(numeric + 2), scale = read_16(numeric + 6);
    unsigned sign = read_16(numeric + 4);
    if (sign >= SIGN_NAN) {
        put_odd(batch, column, sign == SIGN_NAN ? "NaN" : sign == SIGN_INFINITY ? "Infinity" : "-Infinity");
        return;
    }
    size_t room = 4 * (size_t)MAX(weight, 0) + (size_t)scale + 16;
    if (batch->heap_size - batch->heap_used < room)
        row_batch_grow(batch, room);
    char *start = batch->heap + batch->heap_used, *out = start;
    *out = '-';
    out = spell_unsigned(out + (sign == POSTGRES_NEGATIVE), weight < 0 ? 0 : group_at(numeric, 0));
    for (int i = 1; i <= weight; i++)
        out = spell_digits(out, group_at(numeric, i), 4);
    *out = '.';
    for (int i = 0; 4 * i < scale; i++)
        spell_digits(out + 1 + 4 * (size_t)i, group_at(numeric, weight + 1 + i), 4);
    size_t length = (size_t)(out - start + scale) + (scale > 0);
    row_batch_put(batch, column, state, (DbCell){.text = {(uint32_t)batch->heap_used, (uint32_t)length}});
    batch->heap_used += length;
}

/* The last group may reach past the scale, with zeros. */
static inline void put_decimal(RowBatch *batch, size_t column, const char *numeric, int scale)
{
    int count = read_16(numeric), weight = (int16_t)read_16(numeric + 2);
    unsigned sign = read_16(numeric + 4);
    int shift = 4 * (weight + 1 - count) + scale;
    if (sign >= SIGN_NAN || shift < -3 || shift > DECIMAL_DIGITS + 1) {
        put_number(batch, column, numeric, DB_ODD);
        return;
    }
    const char *group = numeric + NUMERIC_HEADER;
    uint64_t size = 0;
    for (int i = 1; i < count; i++, group += 2)
        size = size * 10000 + read_16(group);
    uint32_t last = count ? read_16(group) : 0;
    if (shift >= 0)
        size = (size * 10000 + last) * spelling_powers[shift];
    else
        size = size * spelling_powers[4 + shift] + last / (uint32_t)spelling_powers[-shift];
    row_batch_put_number(batch, column, (int64_t)(sign ? -size : size));
}

static inline bool has_size(Form form, const char *at, size_t length)
{
    static const uint8_t sizes[] = {
        [FORM_BOOLEAN] = 1, [FORM_INT2] = 2,   [FORM_INT4] = 4, [FORM_INT8] = 8,
        [FORM_FLOAT4] = 4,  [FORM_FLOAT8] = 8, [FORM_DATE] = 4, [FORM_TIMESTAMP] = 8};
    if (form >= FORM_DECIMAL)
        return length >= NUMERIC_HEADER && length == NUMERIC_HEADER + 2 * (size_t)read_16(at);
    return form <= FORM_CAST_TO_TEXT || length == sizes[form];
}

static inline void put_value(RowBatch *batch, size_t column, const DbColumn *described, const char *at,
                             size_t length)
{
    union {
        uint32_t bits;
        float real;
    } single;
    switch ((Form)described->native) {
    case FORM_BYTES:
    case FORM_CAST_TO_TEXT:
        row_batch_put_text(batch, column, DB_SET, at, length);
        break;
    case FORM_BOOLEAN:
        row_batch_put_number(batch, column, *at != 0);
        break;
    case FORM_INT2:
        row_batch_put_number(batch, column, (int16_t)read_16(at));
        break;
    case FORM_INT4:
        row_batch_put_number(batch, column, (int32_t)read_32(at));
        break;
    case FORM_INT8:
    case FORM_FLOAT8: /* A cell's real has the same bits as its number. */
        row_batch_put_number(batch, column, (int64_t)read_64(at));
        break;
    case FORM_FLOAT4:
        single.bits = read_32(at);
        row_batch_put_real(batch, column, single.real);
        break;
    case FORM_DATE:
        put_date(batch, column, (int32_t)read_32(at));
        break;
    case FORM_TIMESTAMP:
        put_timestamp(batch, column, (int64_t)read_64(at));
        break;
    case FORM_DECIMAL:
        put_decimal(batch, column, at, described->scale);
        break;
    case FORM_NUMBER:
    case FORM_MONEY:
        put_number(batch, column, at, DB_SET);
        break;
    }
}

bool postgres_put_row(RowBatch *batch, const char *cells, const char *end)
{
    const DbColumn *columns = DB_COLUMN(batch->columns, 0);
    for (size_t column = 0, count = batch->columns->len; column < count; column++) {
        if (end - cells < 4)
            return false;
        uint32_t length = read_32(cells);
        cells += 4;
        if (length == UINT32_MAX) {
            row_batch_put_null(batch, column);
            continue;
        }
        if (length > (size_t)(end - cells) || !has_size(columns[column].native, cells, length))
            return false;
        put_value(batch, column, &columns[column], cells, length);
        cells += length;
    }
    return cells == end;
}
