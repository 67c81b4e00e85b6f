/* MySQL's binary JSON. An object or an array has a count, a size, entries of fixed width, and then the keys
 * and values that the entries point to. */
#include "replica/capture/binlog/values.h"

#include <math.h>

typedef enum {
    STORED_SMALL_OBJECT,
    STORED_LARGE_OBJECT,
    STORED_SMALL_ARRAY,
    STORED_LARGE_ARRAY,
    STORED_LITERAL,
    STORED_INT16,
    STORED_UINT16,
    STORED_INT32,
    STORED_UINT32,
    STORED_INT64,
    STORED_UINT64,
    STORED_DOUBLE,
    STORED_STRING,
    STORED_OPAQUE = 15,
} Stored;

enum {
    DEEPEST = 128,     /* MySQL's own limit is 100 */
    PLAIN_DIGITS = 15, /* on either side of the point, before a double takes an exponent */
    BASE64_LINE = 76,
    MOST_GROWTH = 16, /* of text over the bytes that it comes from, unless entries share their values */
};

typedef struct {
    GString *out;
    size_t limit;
} Writer;

static bool append_value(const Writer *writer, unsigned type, Bytes value, unsigned depth);

static void append_quoted(Bytes text, GString *out)
{
    static const char ESCAPED[] = "\"\\\b\f\n\r\t", LETTERS[] = "\"\\bfnrt";
    g_string_append_c(out, '"');
    for (size_t i = 0; i < text.left; i++) {
        uint8_t byte = text.at[i];
        const char *escaped =
            byte && (byte < ' ' || byte == '"' || byte == '\\') ? strchr(ESCAPED, byte) : NULL;
        if (escaped)
            g_string_append_printf(out, "\\%c", LETTERS[escaped - ESCAPED]);
        else if (byte < ' ')
            g_string_append_printf(out, "\\u%04x", byte);
        else
            g_string_append_c(out, (char)byte);
    }
    g_string_append_c(out, '"');
}

/* Its length comes first, in groups of seven bits. */
static Bytes take_sized(Bytes *value)
{
    uint64_t length = 0;
    for (unsigned shift = 0, byte = 0x80; byte & 0x80 && shift < 35; shift += 7) {
        byte = bytes_byte(value);
        length |= (uint64_t)(byte & 0x7f) << shift;
    }
    return bytes_take(value, length);
}

/* The fewest digits that read back as `real`. Returns how many of them stand before the point. */
static int find_digits(double real, char digits[G_ASCII_DTOSTR_BUF_SIZE])
{
    for (int decimals = isnormal(real) ? 14 : 0; decimals <= 16; decimals++) {
        g_snprintf(digits, G_ASCII_DTOSTR_BUF_SIZE, "%.*e", decimals, real);
        if (g_ascii_strtod(digits, NULL) == real)
            break;
    }
    char *end = strchr(digits, 'e');
    int point = (int)g_ascii_strtoll(end + 1, NULL, 10) + 1;
    while (end > digits + 1 && !(end[-1] >= '1' && end[-1] <= '9'))
        end--;
    *end = '\0';
    if (digits[1])
        memmove(digits + 1, digits + 2, strlen(digits + 1));
    return point;
}

static bool append_double(Bytes value, GString *out)
{
    static const char ZEROS[] = "000000000000000";
    union {
        uint64_t bits;
        double real;
    } number = {bytes_little(&value, 8)};
    if (value.is_bad || !isfinite(number.real))
        return false;
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    int point = find_digits(fabs(number.real), digits), count = (int)strlen(digits);
    if (signbit(number.real))
        g_string_append_c(out, '-');
    if (point <= -PLAIN_DIGITS || (point > PLAIN_DIGITS && point >= count))
        g_string_append_printf(out, "%c%s%se%d", digits[0], count > 1 ? "." : "", digits + 1, point - 1);
    else if (point <= 0)
        g_string_append_printf(out, "0.%.*s%s", -point, ZEROS, digits);
    else if (point < count)
        g_string_append_printf(out, "%.*s.%s", point, digits, digits + point);
    else
        g_string_append_printf(out, "%s%.*s.0", digits, point - count, ZEROS);
    return true;
}

static void append_base64(unsigned type, Bytes data, GString *out)
{
    g_autofree char *text = g_base64_encode(data.at, data.left);
    g_string_append_printf(out, "base64:type%u:", type);
    for (size_t at = 0, length = strlen(text); at < length; at += BASE64_LINE)
        g_string_append_printf(out, "%s%.*s", at ? "\\n" : "", BASE64_LINE, text + at);
}

/* A value of one of SQL's types. */
static bool append_opaque(Bytes value, GString *out)
{
    unsigned type = bytes_byte(&value);
    Bytes data = take_sized(&value);
    if (type == MYSQL_TYPE_NEWDECIMAL) {
        unsigned precision = bytes_byte(&data), scale = bytes_byte(&data);
        return binlog_spell_decimal(data, precision, scale, out);
    }
    if (type == MYSQL_TYPE_VAR_STRING) {
        append_quoted(data, out);
        return !data.is_bad;
    }
    g_string_append_c(out, '"');
    if (type == MYSQL_TYPE_DATE)
        binlog_spell_date((int64_t)bytes_little(&data, 8), out);
    else if (type == MYSQL_TYPE_TIME)
        binlog_spell_time((int64_t)bytes_little(&data, 8), 6, out);
    else if (type == MYSQL_TYPE_DATETIME || type == MYSQL_TYPE_TIMESTAMP)
        binlog_spell_datetime((int64_t)bytes_little(&data, 8), 6, out);
    else
        append_base64(type, data, out);
    g_string_append_c(out, '"');
    return !data.is_bad;
}

static Bytes from_offset(Bytes whole, uint64_t offset)
{
    bytes_take(&whole, offset);
    return whole;
}

static bool append_key(Bytes whole, Bytes *keys, size_t width, GString *out)
{
    Bytes rest = from_offset(whole, bytes_little(keys, width));
    append_quoted(bytes_take(&rest, bytes_little(keys, 2)), out);
    g_string_append(out, ": ");
    return !rest.is_bad;
}

static bool append_members(const Writer *writer, Stored stored, Bytes whole, unsigned depth)
{
    bool is_object = stored <= STORED_LARGE_OBJECT;
    size_t width = stored == STORED_LARGE_OBJECT || stored == STORED_LARGE_ARRAY ? 4 : 2;
    Bytes entries = whole;
    uint64_t count = bytes_little(&entries, width);
    bytes_take(&entries, width);
    Bytes keys = bytes_take(&entries, is_object ? count * (width + 2) : 0);
    g_string_append_c(writer->out, is_object ? '{' : '[');
    for (uint64_t i = 0; i < count; i++) {
        unsigned type = bytes_byte(&entries);
        Bytes value = bytes_take(&entries, width);
        bool is_inline = type >= STORED_LITERAL && type <= (width == 4 ? STORED_UINT32 : STORED_UINT16);
        if (!is_inline)
            value = from_offset(whole, bytes_little(&value, width));
        g_string_append(writer->out, i ? ", " : "");
        if (entries.is_bad || (is_object && !append_key(whole, &keys, width, writer->out)) ||
            !append_value(writer, type, value, depth + 1))
            return false;
    }
    g_string_append_c(writer->out, is_object ? '}' : ']');
    return !entries.is_bad;
}

static bool append_integer(Stored stored, Bytes value, GString *out)
{
    size_t size = (size_t)2 << (stored - STORED_INT16) / 2;
    uint64_t bits = bytes_little(&value, size);
    if ((stored - STORED_INT16) % 2)
        g_string_append_printf(out, "%" G_GUINT64_FORMAT, bits);
    else
        g_string_append_printf(out, "%" G_GINT64_FORMAT, bytes_signed(bits, size));
    return !value.is_bad;
}

static bool append_literal(Bytes value, GString *out)
{
    static const char *const LITERALS[] = {"null", "true", "false"};
    unsigned literal = bytes_byte(&value);
    if (value.is_bad || literal >= G_N_ELEMENTS(LITERALS))
        return false;
    g_string_append(out, LITERALS[literal]);
    return true;
}

static bool append_value(const Writer *writer, unsigned type, Bytes value, unsigned depth)
{
    if (depth > DEEPEST || writer->out->len > writer->limit)
        return false;
    switch (type) {
    case STORED_SMALL_OBJECT ... STORED_LARGE_ARRAY:
        return append_members(writer, type, value, depth);
    case STORED_LITERAL:
        return append_literal(value, writer->out);
    case STORED_INT16 ... STORED_UINT64:
        return append_integer(type, value, writer->out);
    case STORED_DOUBLE:
        return append_double(value, writer->out);
    case STORED_STRING:
        append_quoted(take_sized(&value), writer->out);
        return !value.is_bad;
    case STORED_OPAQUE:
        return append_opaque(value, writer->out);
    default:
        return false;
    }
}

bool binlog_spell_json(Bytes value, GString *out)
{
    /* A required column has this where it was given no value. */
    if (!value.left) {
        g_string_append(out, "null");
        return true;
    }
    Writer writer = {out, out->len + MOST_GROWTH * value.left};
    unsigned type = bytes_byte(&value);
    return append_value(&writer, type, value, 0);
}
