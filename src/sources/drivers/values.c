#include "sources/drivers/values.h"

#include "sources/spelling.h"

bool db_value_is_number(const char *text)
{
    const char *digits = text + (*text == '-');
    char *end = NULL;
    g_ascii_strtod(text, &end);
    return g_ascii_isdigit(*digits) && !*end && !strpbrk(text, "xX");
}

GString *db_value_bytes(const char *text)
{
    size_t length = strlen(text);
    if (!g_str_has_prefix(text, "\\x") || length % 2 || text[2 + strspn(text + 2, "0123456789abcdefABCDEF")])
        return NULL;
    GString *bytes = g_string_sized_new(length / 2);
    for (const char *at = text + 2; *at; at += 2)
        g_string_append_c(bytes, (char)(g_ascii_xdigit_value(at[0]) * 16 + g_ascii_xdigit_value(at[1])));
    return bytes;
}

void row_batch_put_odd_bytes(RowBatch *batch, size_t column, const void *bytes, size_t length)
{
    g_autofree char *text = g_malloc(2 * length + 2);
    row_batch_put_text(batch, column, DB_ODD, text, (size_t)(spell_binary(text, bytes, length) - text));
}

void row_batch_put_unchecked(RowBatch *batch, size_t column, const char *text, size_t length)
{
    if (DB_COLUMN(batch->columns, column)->kind == DB_BINARY || spelling_is_utf8(text, length))
        row_batch_put_spelled(batch, column, text, length);
    else
        row_batch_put_odd_bytes(batch, column, text, length);
}

void db_column_set_decimal(DbColumn *column, int precision, int scale)
{
    bool is_fixed = precision > 0 && scale >= 0;
    column->precision = is_fixed ? MAX(precision, scale) : 0;
    column->scale = is_fixed ? scale : 0;
    column->kind = is_fixed && column->precision <= DECIMAL_DIGITS ? DB_DECIMAL : DB_NUMBER;
}
