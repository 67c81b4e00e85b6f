#include "replica/capture/binlog/values.h"

#include "sources/spelling.h"

enum {
    ADDRESS_GROUPS = 8,
    UUID_SIZE = 16,
};

static size_t take_size(const MapColumn *column, Bytes *row)
{
    switch (column->type) {
    case MYSQL_TYPE_TINY:
    case MYSQL_TYPE_YEAR:
        return 1;
    case MYSQL_TYPE_SHORT:
        return 2;
    case MYSQL_TYPE_INT24:
    case MYSQL_TYPE_DATE:
        return 3;
    case MYSQL_TYPE_LONG:
    case MYSQL_TYPE_FLOAT:
        return 4;
    case MYSQL_TYPE_LONGLONG:
    case MYSQL_TYPE_DOUBLE:
        return 8;
    case MYSQL_TYPE_TIME2:
        return 3 + (column->scale + 1) / 2;
    case MYSQL_TYPE_TIMESTAMP2:
        return 4 + (column->scale + 1) / 2;
    case MYSQL_TYPE_DATETIME2:
        return 5 + (column->scale + 1) / 2;
    case MYSQL_TYPE_NEWDECIMAL:
        return binlog_decimal_size(column->size, column->scale);
    case MYSQL_TYPE_BIT:
        return (column->size + 7) / 8;
    case MYSQL_TYPE_ENUM:
    case MYSQL_TYPE_SET:
        return column->size;
    case MYSQL_TYPE_STRING:
    case MYSQL_TYPE_VARCHAR:
    case BINLOG_COMPRESSED_VARCHAR:
        return bytes_little(row, column->size > UINT8_MAX ? 2 : 1);
    default:
        return bytes_little(row, column->size);
    }
}

Bytes binlog_take_value(const MapColumn *column, Bytes *row)
{
    return bytes_take(row, take_size(column, row));
}

static void append_integer(const MapColumn *column, Bytes value, GString *out)
{
    char text[SPELLING_ROOM];
    size_t size = value.left;
    uint64_t bits = bytes_little(&value, size);
    if (column->type == MYSQL_TYPE_YEAR && bits)
        bits = column->guise == GUISE_SHORT_YEAR ? bits % 100 : bits + 1900;
    const char *end = column->is_unsigned || column->type == MYSQL_TYPE_YEAR
                          ? spell_unsigned(text, bits)
                          : spell_decimal(text, bytes_signed(bits, size), 0);
    g_string_append_len(out, text, end - text);
}

static void append_real(const MapColumn *column, Bytes value, GString *out)
{
    bool is_single = value.left == sizeof(float);
    union {
        uint64_t bits;
        double real;
    } wide = {bytes_little(&value, value.left)};
    union {
        uint32_t bits;
        float real;
    } single = {(uint32_t)wide.bits};
    char text[SPELLING_ROOM];
    const char *end =
        spell_real(text, is_single ? single.real : wide.real, is_single && column->guise != GUISE_DOUBLE);
    g_string_append_len(out, text, end - text);
}

static void append_bits(const MapColumn *column, Bytes value, GString *out)
{
    uint64_t bits = bytes_big(&value, value.left);
    for (unsigned bit = column->size; bit--;)
        g_string_append_c(out, bits >> bit & 1 ? '1' : '0');
}

static bool append_label(const MapColumn *column, uint64_t index, GString *out)
{
    if (index >= column->labels->len)
        return false;
    const GString *label = column->labels->pdata[index];
    g_string_append_len(out, label->str, (gssize)label->len);
    return true;
}

/* An ENUM is 0 if the server was given a label that it lacks. */
static bool append_labels(const MapColumn *column, Bytes value, GString *out)
{
    uint64_t number = bytes_little(&value, value.left);
    if (column->type == MYSQL_TYPE_ENUM)
        return !number || append_label(column, number - 1, out);
    for (size_t start = out->len; number; number &= number - 1) {
        if (out->len > start)
            g_string_append_c(out, ',');
        if (!append_label(column, (uint64_t)__builtin_ctzll(number), out))
            return false;
    }
    return true;
}

static void append_uuid(const uint8_t *bytes, GString *out)
{
    for (size_t i = 0; i < UUID_SIZE; i++)
        g_string_append_printf(out, "%s%02x", i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "", bytes[i]);
}

static void append_inet4(const uint8_t *bytes, GString *out)
{
    g_string_append_printf(out, "%u.%u.%u.%u", bytes[0], bytes[1], bytes[2], bytes[3]);
}

/* Unlike inet_ntop, MariaDB shortens even a single group of zeros. */
static void append_inet6(const uint8_t *bytes, GString *out)
{
    unsigned groups[ADDRESS_GROUPS];
    size_t gap = ADDRESS_GROUPS, gap_length = 0;
    for (size_t i = 0, zeros = 0; i < ADDRESS_GROUPS; i++) {
        groups[i] = (unsigned)bytes[2 * i] << 8 | bytes[2 * i + 1];
        zeros = groups[i] ? 0 : zeros + 1;
        if (zeros > gap_length) {
            gap = i + 1 - zeros;
            gap_length = zeros;
        }
    }
    if (gap == 0 && (gap_length == 6 || (gap_length == 5 && groups[5] == 0xffff))) {
        g_string_append(out, gap_length == 6 ? "::" : "::ffff:");
        append_inet4(bytes + 12, out);
        return;
    }
    for (size_t i = 0; i < ADDRESS_GROUPS; i += i == gap ? gap_length : 1)
        if (i == gap)
            g_string_append(out, i ? ":" : "::");
        else
            g_string_append_printf(out, "%x%s", groups[i], i + 1 < ADDRESS_GROUPS ? ":" : "");
}

/* The binlog leaves out the zeros that a BINARY ends in. */
static bool append_binary(const MapColumn *column, Bytes value, GString *out)
{
    uint8_t bytes[UINT8_MAX] = {0};
    if (value.left > column->size || column->size > sizeof bytes)
        return false;
    memcpy(bytes, value.at, value.left);
    if (column->guise == GUISE_UUID)
        append_uuid(bytes, out);
    else if (column->guise == GUISE_INET4)
        append_inet4(bytes, out);
    else if (column->guise == GUISE_INET6)
        append_inet6(bytes, out);
    else
        bytes_append(out, bytes_of(bytes, column->size));
    return true;
}

static bool append_fixed(const MapColumn *column, Bytes value, GString *out, GError **error)
{
    if (charset_is_binary(column->charset))
        return append_binary(column, value, out);
    size_t start = out->len;
    if (!charset_append(column->charset, value, out, error))
        return false;
    while (out->len > start && out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
    return true;
}

/* A first byte of 0 says that compressing did not pay. */
static bool append_compressed(const MapColumn *column, Bytes value, GString *out, GError **error)
{
    Bytes plain = value;
    if (bytes_byte(&plain) == 0)
        return charset_append(column->charset, plain, out, error);
    g_autoptr(GString) text = g_string_new(NULL);
    return bytes_inflate(value, text) &&
           charset_append(column->charset, bytes_of(text->str, text->len), out, error);
}

bool binlog_spell_value(const MapColumn *column, Bytes value, GString *out, GError **error)
{
    switch (column->type) {
    case MYSQL_TYPE_FLOAT:
    case MYSQL_TYPE_DOUBLE:
        append_real(column, value, out);
        return true;
    case MYSQL_TYPE_NEWDECIMAL:
        return binlog_spell_decimal(value, column->size, column->scale, out);
    case MYSQL_TYPE_DATE:
    case MYSQL_TYPE_TIME2:
    case MYSQL_TYPE_DATETIME2:
    case MYSQL_TYPE_TIMESTAMP2:
        binlog_spell_temporal(column, value, out);
        return true;
    case MYSQL_TYPE_BIT:
        append_bits(column, value, out);
        return true;
    case MYSQL_TYPE_ENUM:
    case MYSQL_TYPE_SET:
        return append_labels(column, value, out);
    case MYSQL_TYPE_STRING:
        return append_fixed(column, value, out, error);
    case MYSQL_TYPE_VARCHAR:
    case MYSQL_TYPE_BLOB:
        return charset_append(column->charset, value, out, error);
    case BINLOG_COMPRESSED_VARCHAR:
    case BINLOG_COMPRESSED_BLOB:
        return append_compressed(column, value, out, error);
    case MYSQL_TYPE_GEOMETRY:
    case BINLOG_VECTOR:
        bytes_append(out, value);
        return true;
    case MYSQL_TYPE_JSON:
        return binlog_spell_json(value, out);
    default:
        append_integer(column, value, out);
        return true;
    }
}
