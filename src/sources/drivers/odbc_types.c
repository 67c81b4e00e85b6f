/* ODBC's types: the kind of each, and its values. Most are fetched as text, which can hold what ODBC's
 * structs cannot, such as NaN in a decimal or 0000-00-00. */
#include "sources/drivers/odbc_db.h"
#include "sources/drivers/values.h"

#include "sources/spelling.h"

enum {
    LONGEST_BOUND = 8000,
    SPELLING_SIZE = 64, /* of any number, date or time, less its decimal digits */
    NAME_SIZE = 1024,
};

static void attribute_of(const OdbcStatement *statement, SQLUSMALLINT column, SQLUSMALLINT field, char *text,
                         SQLSMALLINT size)
{
    SQLSMALLINT length = 0;
    if (!SQL_SUCCEEDED(SQLColAttribute(statement->handle, column, field, text, size, &length, NULL)))
        *text = '\0';
}

static bool is_unsigned(const OdbcStatement *statement, SQLUSMALLINT column)
{
    SQLLEN answer = SQL_FALSE;
    SQLColAttribute(statement->handle, column, SQL_DESC_UNSIGNED, NULL, 0, NULL, &answer);
    return answer == SQL_TRUE && !statement->odbc->product->is_untyped;
}

static bool is_long(const OdbcType *type)
{
    return type->type == SQL_LONGVARCHAR || type->type == SQL_WLONGVARCHAR ||
           type->type == SQL_LONGVARBINARY || type->size == 0 || type->size > LONGEST_BOUND;
}

static DbColumn column_of(const OdbcProduct *product, const OdbcType *type, bool has_no_sign)
{
    DbColumn column = {.can_split = true, .native = SPELLING_SIZE};
    g_autofree char *listed = g_strconcat(",", type->name, ",", NULL);
    switch (type->type) {
    case SQL_BIT:
        return (DbColumn){.kind = DB_BOOLEAN, .native = SPELLING_SIZE};
    case SQL_TINYINT:
    case SQL_SMALLINT:
    case SQL_INTEGER:
    case SQL_BIGINT:
        column.kind = DB_INTEGER;
        if (type->type == SQL_BIGINT && has_no_sign)
            db_column_set_decimal(&column, 20, 0);
        return column;
    case SQL_NUMERIC:
    case SQL_DECIMAL:
        db_column_set_decimal(&column, type->size <= LONGEST_BOUND ? (int)type->size : 0, type->scale);
        column.native += (uint32_t)column.precision;
        return column;
    case SQL_REAL:
    case SQL_FLOAT:
    case SQL_DOUBLE:
        return (DbColumn){
            .kind = DB_FLOAT, .precision = type->type == SQL_REAL ? DB_SINGLE : 0, .native = SPELLING_SIZE};
    case SQL_TYPE_DATE:
    case SQL_TYPE_TIMESTAMP:
        column.kind = type->type == SQL_TYPE_DATE ? DB_DATE : DB_TIMESTAMP;
        return column;
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY:
        return (DbColumn){.kind = DB_BINARY,
                          .can_split = !is_long(type),
                          .native = is_long(type) ? 0 : (uint32_t)type->size};
    default:
        return (DbColumn){.kind = DB_TEXT,
                          .can_split = product->text_order && strstr(product->text_order, listed),
                          .native = is_long(type) ? 0 : (uint32_t)MAX(type->size, SPELLING_SIZE)};
    }
}

static char *read_name_and_type(const OdbcStatement *statement, SQLUSMALLINT column, OdbcType *type,
                                GError **error)
{
    SQLWCHAR name[NAME_SIZE] = {0};
    SQLSMALLINT length = 0, nullable = 0;
    bool is_narrow = statement->odbc->product->is_narrow;
    SQLRETURN status = is_narrow ? SQLDescribeCol(statement->handle, column, (SQLCHAR *)name, NAME_SIZE,
                                                  &length, &type->type, &type->size, &type->scale, &nullable)
                                 : SQLDescribeColW(statement->handle, column, name, NAME_SIZE, &length,
                                                   &type->type, &type->size, &type->scale, &nullable);
    if (!odbc_statement_check(statement, status, error))
        return NULL;
    attribute_of(statement, column, SQL_DESC_TYPE_NAME, type->name, sizeof type->name);
    for (char *at = type->name; *at; at++)
        *at = g_ascii_tolower(*at);
    char *text =
        is_narrow ? g_utf8_make_valid((char *)name, -1) : g_utf16_to_utf8(name, -1, NULL, NULL, NULL);
    return text ? text : g_strdup("");
}

static void find_origin(const OdbcStatement *statement, SQLUSMALLINT index, DbColumn *column)
{
    char schema[NAME_SIZE], table[NAME_SIZE], origin[NAME_SIZE];
    attribute_of(statement, index, SQL_DESC_SCHEMA_NAME, schema, NAME_SIZE);
    attribute_of(statement, index, SQL_DESC_BASE_TABLE_NAME, table, NAME_SIZE);
    attribute_of(statement, index, SQL_DESC_BASE_COLUMN_NAME, origin, NAME_SIZE);
    if (!*table || !*origin)
        return;
    column->table = db_quote_path(&statement->odbc->db, (char *[]){schema, table, NULL} + !*schema);
    column->origin = g_strdup(origin);
}

bool odbc_db_describe(Db *db, const DbSql *sql, GArray *columns, GError **error)
{
    g_autoptr(OdbcStatement) statement = odbc_statement_prepare(db, sql, error);
    SQLSMALLINT count = 0;
    if (!statement || !odbc_statement_check(statement, SQLNumResultCols(statement->handle, &count), error))
        return false;
    const OdbcProduct *product = statement->odbc->product;
    for (SQLUSMALLINT i = 1; i <= (SQLUSMALLINT)count; i++) {
        OdbcType type = {0};
        char *name = read_name_and_type(statement, i, &type, error);
        if (!name)
            return false;
        DbColumn column = column_of(product, &type, type.type == SQL_BIGINT && is_unsigned(statement, i));
        if (product->adjust)
            product->adjust(&type, &column);
        column.name = name;
        find_origin(statement, i, &column);
        /* An expression's size is a guess, and MariaDB's driver reads past its buffer when it cuts UTF-16
         * short. */
        if (column.kind == DB_TEXT && !column.table && !product->is_narrow && !product->sizes_hold)
            column.native &= ~(uint32_t)ODBC_SIZE_MASK;
        g_array_append_val(columns, column);
    }
    return count > 0 || db_fail(db, error, DAYBOOK_ERROR_QUERY, "the statement gives no rows");
}

SQLSMALLINT odbc_db_c_type(const OdbcDb *odbc, const DbColumn *column)
{
    bool is_typed = !odbc->product->is_untyped;
    switch (column->kind) {
    case DB_TEXT:
        return odbc->product->is_narrow ? SQL_C_CHAR : SQL_C_WCHAR;
    case DB_BINARY:
        return SQL_C_BINARY;
    case DB_FLOAT: /* drivers spell too few of its digits */
        return is_typed ? SQL_C_DOUBLE : SQL_C_CHAR;
    case DB_BOOLEAN:
        return is_typed ? SQL_C_BIT : SQL_C_CHAR;
    default:
        return SQL_C_CHAR;
    }
}

size_t odbc_terminator(SQLSMALLINT c_type)
{
    return c_type == SQL_C_WCHAR ? sizeof(SQLWCHAR) : c_type == SQL_C_CHAR;
}

bool odbc_narrow(const void *wide, size_t bytes, GString *text)
{
    const SQLWCHAR *at = wide, *end = at + bytes / sizeof *at;
    g_string_truncate(text, 0);
    while (at < end) {
        gunichar code = *at++;
        if ((code & 0xFC00) == 0xD800 && at < end && (*at & 0xFC00) == 0xDC00)
            code = 0x10000 + ((code & 0x3FF) << 10 | (*at++ & 0x3FF));
        else if ((code & 0xF800) == 0xD800)
            return false;
        if (code < 0x80)
            g_string_append_c(text, (char)code);
        else
            g_string_append_unichar(text, code);
    }
    return true;
}

/* Oracle and SQL Server write .5 for 0.5, and MySQL's ZEROFILL writes 000.5. */
static void put_number(RowBatch *batch, size_t column, const char *text, size_t length, GString *scratch)
{
    for (; length > 1 && text[0] == '0' && g_ascii_isdigit(text[1]); length--)
        text++;
    size_t sign = length && *text == '-';
    if (sign < length && text[sign] == '.') {
        g_string_append_len(g_string_truncate(scratch, 0), text, (gssize)length);
        g_string_insert_c(scratch, (gssize)sign, '0');
        text = scratch->str;
        length++;
    }
    row_batch_put_unchecked(batch, column, text, length);
}

/* SQL Server ends a datetimeoffset in its zone: 2026-12-30 08:15:00.2500000 +02:00. */
static void put_instant(RowBatch *batch, size_t column, const char *text, size_t length)
{
    const size_t zone_length = strlen(" +02:00");
    const char *zone = length > zone_length ? text + length - zone_length : "";
    DbCell cell;
    if (zone[0] != ' ' || (zone[1] != '+' && zone[1] != '-') || zone[4] != ':' ||
        !read_cell(DB_COLUMN(batch->columns, column), text, length - zone_length, &cell)) {
        row_batch_put_unchecked(batch, column, text, length);
        return;
    }
    int minutes = ((zone[2] - '0') * 10 + zone[3] - '0') * 60 + (zone[5] - '0') * 10 + zone[6] - '0';
    row_batch_put_number(batch, column,
                         cell.number - (zone[1] == '-' ? -minutes : minutes) * INT64_C(60000000));
}

void odbc_put(RowBatch *batch, size_t column, SQLSMALLINT c_type, const char *value, size_t length,
              GString *scratch)
{
    DbKind kind = DB_COLUMN(batch->columns, column)->kind;
    double real = 0;
    if (c_type == SQL_C_DOUBLE)
        row_batch_put_real(batch, column, *(double *)memcpy(&real, value, sizeof real));
    else if (c_type == SQL_C_BIT)
        row_batch_put_number(batch, column, *value != 0);
    else if (c_type == SQL_C_WCHAR && odbc_narrow(value, length, scratch))
        row_batch_put_text(batch, column, DB_SET, scratch->str, scratch->len);
    else if (c_type == SQL_C_WCHAR)
        row_batch_put_odd_bytes(batch, column, value, length);
    else if (kind == DB_NUMBER)
        put_number(batch, column, value, length, scratch);
    else if (kind == DB_INSTANT)
        put_instant(batch, column, value, length);
    else
        row_batch_put_unchecked(batch, column, value, length);
}
