/* In SQLite any column may hold any value. A column's kind comes from its declared type, and a value that
 * does not fit it becomes DB_ODD. */
#include "sources/drivers/sqlite_db.h"
#include "sources/drivers/values.h"

#include "sources/spelling.h"

#include <math.h>
#include <stdlib.h>

enum {
    ROWS_TO_GUESS_FROM = 1000,
    EXACT_DIGITS = 15
};

#define EXACT_INTEGERS (INT64_C(1) << 53)

/* The first that a declared type contains gives its kind. Those that set an affinity come first, in SQLite's
 * order. A kind can split if its values go back as the values that they were: true may have been 1 or 't'. */
static const struct {
    const char *part;
    DbKind kind;
    bool can_split;
} DECLARED[] = {
    {"INT", DB_INTEGER, true},
    {"CHAR", DB_TEXT, true},
    {"CLOB", DB_TEXT, true},
    {"TEXT", DB_TEXT, true},
    {"BLOB", DB_BINARY, false},
    {"REAL", DB_FLOAT, true},
    {"FLOA", DB_FLOAT, true},
    {"DOUB", DB_FLOAT, true},
    {"BOOL", DB_BOOLEAN, false},
    {"DATETIME", DB_TIMESTAMP, false},
    {"TIMESTAMP", DB_TIMESTAMP, false},
    {"INSTANT", DB_INSTANT, false},
    {"DATE", DB_DATE, true},
    {"DEC", DB_NUMBER, true},
    {"NUM", DB_NUMBER, true},
    {"BINARY", DB_BINARY, false},
};

static void read_precision(const char *declared, DbColumn *column)
{
    const char *bracket = strchr(declared, '('), *comma = strchr(declared, ',');
    long precision = bracket ? strtol(bracket + 1, NULL, 10) : 0,
         scale = comma ? strtol(comma + 1, NULL, 10) : 0;
    if (precision <= INT16_MAX && scale <= INT16_MAX)
        db_column_set_decimal(column, (int)MAX(precision, 0), (int)MAX(scale, -1));
}

static void declare(const char *declared, DbColumn *column)
{
    for (size_t i = 0; i < G_N_ELEMENTS(DECLARED); i++) {
        if (!strcasestr(declared, DECLARED[i].part))
            continue;
        column->kind = DECLARED[i].kind;
        column->can_split = DECLARED[i].can_split;
        if (column->kind == DB_NUMBER)
            read_precision(declared, column);
        return;
    }
}

/* `classes` has a bit for each storage class that was seen. */
static DbKind guess_kind(unsigned classes)
{
    switch (classes & ~(1U << SQLITE_NULL)) {
    case 1U << SQLITE_INTEGER:
        return DB_INTEGER;
    case 1U << SQLITE_FLOAT:
    case 1U << SQLITE_FLOAT | 1U << SQLITE_INTEGER:
        return DB_FLOAT;
    case 1U << SQLITE_BLOB:
        return DB_BINARY;
    default:
        return DB_TEXT;
    }
}

/* An expression has no declared type, so its first values must tell. */
static bool guess_kinds(const Db *db, sqlite3_stmt *statement, DbColumn *columns, GError **error)
{
    int count = sqlite3_column_count(statement), status = SQLITE_ROW;
    g_autofree unsigned *classes = g_new0(unsigned, count);
    for (int row = 0; row < ROWS_TO_GUESS_FROM && (status = sqlite3_step(statement)) == SQLITE_ROW; row++)
        for (int i = 0; i < count; i++)
            classes[i] |= 1U << sqlite3_column_type(statement, i);
    for (int i = 0; i < count; i++)
        if (!sqlite3_column_decltype(statement, i))
            columns[i].kind = guess_kind(classes[i]);
    return status == SQLITE_ROW || status == SQLITE_DONE || sqlite_db_fail(db, error);
}

static DbColumn describe_column(const Db *db, sqlite3_stmt *statement, int index)
{
    DbColumn column = {.name = g_utf8_make_valid(sqlite3_column_name(statement, index), -1)};
    if (sqlite3_column_decltype(statement, index))
        declare(sqlite3_column_decltype(statement, index), &column);
    if (sqlite3_column_table_name(statement, index)) {
        column.table = db_quote_name(db, sqlite3_column_table_name(statement, index));
        column.origin = g_strdup(sqlite3_column_origin_name(statement, index));
    }
    return column;
}

bool sqlite_db_describe(Db *db, const DbSql *sql, GArray *columns, GError **error)
{
    g_autoptr(SqliteDbStatement) statement = sqlite_db_prepare(db, sql, error);
    if (!statement)
        return false;
    if (!sqlite3_column_count(statement))
        return db_fail(db, error, DAYBOOK_ERROR_QUERY, "the statement gives no rows");
    size_t first = columns->len;
    bool all_declared = true;
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        DbColumn column = describe_column(db, statement, i);
        g_array_append_val(columns, column);
        all_declared = all_declared && sqlite3_column_decltype(statement, i);
    }
    return all_declared || guess_kinds(db, statement, DB_COLUMN(columns, first), error);
}

/* Read back, the digits would become bytes in a column of those, and be rounded in one of reals. */
static void put_digits(RowBatch *batch, size_t column, const char *text, const char *end)
{
    DbKind kind = DB_COLUMN(batch->columns, column)->kind;
    if (kind == DB_BINARY || kind == DB_FLOAT)
        row_batch_put_text(batch, column, DB_ODD, text, (size_t)(end - text));
    else
        row_batch_put_spelled(batch, column, text, (size_t)(end - text));
}

static void put_integer(RowBatch *batch, size_t column, int64_t integer)
{
    DbKind kind = DB_COLUMN(batch->columns, column)->kind;
    char text[SPELLING_ROOM];
    if (kind == DB_INTEGER)
        row_batch_put_number(batch, column, integer);
    else if (kind == DB_FLOAT && integer >= -EXACT_INTEGERS && integer <= EXACT_INTEGERS)
        row_batch_put_real(batch, column, (double)integer);
    else
        put_digits(batch, column, text, spell_decimal(text, integer, 0));
}

/* SQLite keeps 12.34 as the nearest double. This finds the decimal of the column that `real` is the nearest
 * to. */
static bool put_decimal(RowBatch *batch, size_t column, double real)
{
    const DbColumn *type = DB_COLUMN(batch->columns, column);
    double unit = (double)(int64_t)power_of_ten(type->scale), amount = round(real * unit);
    if (!(fabs(amount) < (double)(int64_t)power_of_ten(MIN(type->precision, EXACT_DIGITS))) ||
        amount / unit != real)
        return false;
    row_batch_put_number(batch, column, (int64_t)amount);
    return true;
}

static void put_real(RowBatch *batch, size_t column, double real)
{
    DbKind kind = DB_COLUMN(batch->columns, column)->kind;
    char text[SPELLING_ROOM];
    if (kind == DB_FLOAT)
        row_batch_put_real(batch, column, real);
    else if (kind != DB_DECIMAL || !put_decimal(batch, column, real))
        put_digits(batch, column, text, spell_real(text, real, false));
}

/* Programs also write 2026-12-30T08:15:00Z, and SQLite takes every time to be in UTC. */
static void put_string(RowBatch *batch, size_t column, const char *text, size_t length)
{
    const DbColumn *type = DB_COLUMN(batch->columns, column);
    DbCell cell;
    if (type->kind == DB_TIMESTAMP && length && text[length - 1] == 'Z' &&
        read_cell(type, text, length - 1, &cell))
        row_batch_put(batch, column, DB_SET, cell);
    else
        row_batch_put_unchecked(batch, column, text, length);
}

static void put_value(RowBatch *batch, size_t column, sqlite3_value *value)
{
    DbKind kind = DB_COLUMN(batch->columns, column)->kind;
    int class = sqlite3_value_type(value);
    if (class == SQLITE_NULL) {
        row_batch_put_null(batch, column);
    } else if (class == SQLITE_INTEGER) {
        put_integer(batch, column, sqlite3_value_int64(value));
    } else if (class == SQLITE_FLOAT) {
        put_real(batch, column, sqlite3_value_double(value));
    } else {
        const char *bytes =
            class == SQLITE_TEXT ? (const char *)sqlite3_value_text(value) : sqlite3_value_blob(value);
        size_t length = bytes ? (size_t)sqlite3_value_bytes(value) : 0;
        if (class == SQLITE_BLOB && kind != DB_BINARY)
            row_batch_put_odd_bytes(batch, column, bytes, length);
        else
            put_string(batch, column, bytes ? bytes : "", length);
    }
}

bool sqlite_db_read(Db *db, const DbSql *sql, RowBatch *batch, GError **error)
{
    g_autoptr(SqliteDbStatement) statement = sqlite_db_prepare(db, sql, error);
    if (!statement)
        return false;
    int status = 0;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
        if (sqlite3_column_count(statement) != (int)batch->columns->len)
            return db_fail(db, error, DAYBOOK_ERROR_FAILED, "the columns changed while they were being read");
        for (unsigned i = 0; i < batch->columns->len; i++)
            put_value(batch, i, sqlite3_column_value(statement, (int)i));
        if (!row_batch_end_row(batch, error))
            return false;
    }
    return status == SQLITE_DONE || sqlite_db_fail(db, error);
}
