/* Rows come in blocks, into bound buffers, where that cannot cut a value short; otherwise one cell at a time.
 * A driver truncates with no more than a warning, so every length is checked. */
#include "sources/drivers/odbc_db.h"

enum {
    BLOCK_BYTES = 1 << 20,
    BLOCK_ROWS = 1000,
    UTF8_MOST = 4
};

typedef struct {
    SQLSMALLINT c_type;
    size_t width; /* of each row's place in `values` */
    char *values;
    SQLLEN *lengths;
} Slot;

typedef struct {
    OdbcStatement *statement;
    RowBatch *batch;
    Slot *slots;
    size_t count;
    bool can_go_back; /* to a cell of a block, for the rest of it */
    GString *value, *scratch;
} Reader;

static bool read_cell(Reader *reader, size_t column, GError **error)
{
    SQLSMALLINT c_type = reader->slots[column].c_type;
    bool is_null = false;
    if (!odbc_statement_get(reader->statement, column, c_type, reader->value, &is_null, error))
        return false;
    if (is_null)
        row_batch_put_null(reader->batch, column);
    else
        odbc_put(reader->batch, column, c_type, reader->value->str, reader->value->len, reader->scratch);
    return true;
}

static bool read_singly(Reader *reader, GError **error)
{
    SQLRETURN status = 0;
    while (SQL_SUCCEEDED(status = SQLFetch(reader->statement->handle))) {
        for (size_t column = 0; column < reader->count; column++)
            if (!read_cell(reader, column, error))
                return false;
        if (!row_batch_end_row(reader->batch, error))
            return false;
    }
    return status == SQL_NO_DATA || odbc_statement_check(reader->statement, status, error);
}

static bool read_cell_again(Reader *reader, size_t row, size_t column, GError **error)
{
    if (!reader->can_go_back)
        return db_fail(&reader->statement->odbc->db, error, DAYBOOK_ERROR_FAILED,
                       "column %s has a value that is longer than its ODBC driver said it could be",
                       DB_COLUMN(reader->batch->columns, column)->name);
    SQLRETURN status = SQLSetPos(reader->statement->handle, row + 1, SQL_POSITION, SQL_LOCK_NO_CHANGE);
    return odbc_statement_check(reader->statement, status, error) && read_cell(reader, column, error);
}

static bool take_row(Reader *reader, size_t row, GError **error)
{
    for (size_t column = 0; column < reader->count; column++) {
        const Slot *slot = &reader->slots[column];
        SQLLEN length = slot->lengths[row];
        if (length == SQL_NULL_DATA)
            row_batch_put_null(reader->batch, column);
        else if (length >= 0 && (size_t)length + odbc_terminator(slot->c_type) <= slot->width)
            odbc_put(reader->batch, column, slot->c_type, slot->values + row * slot->width, (size_t)length,
                     reader->scratch);
        else if (!read_cell_again(reader, row, column, error))
            return false;
    }
    return row_batch_end_row(reader->batch, error);
}

static bool bind_slots(Reader *reader, size_t rows, GError **error)
{
    OdbcStatement *statement = reader->statement;
    for (size_t column = 0; column < reader->count; column++) {
        Slot *slot = &reader->slots[column];
        slot->values = odbc_statement_alloc(statement, rows * slot->width);
        slot->lengths = odbc_statement_alloc(statement, rows * sizeof(SQLLEN));
        SQLRETURN status = SQLBindCol(statement->handle, (SQLUSMALLINT)(column + 1), slot->c_type,
                                      slot->values, (SQLLEN)slot->width, slot->lengths);
        if (!odbc_statement_check(statement, status, error))
            return false;
    }
    return true;
}

static bool read_blocks(Reader *reader, size_t row_bytes, GError **error)
{
    OdbcStatement *statement = reader->statement;
    size_t rows = CLAMP(BLOCK_BYTES / row_bytes, 1, BLOCK_ROWS);
    SQLULEN *fetched = odbc_statement_alloc(statement, sizeof *fetched);
    SQLUSMALLINT *states = odbc_statement_alloc(statement, rows * sizeof *states);
    if (!bind_slots(reader, rows, error) ||
        !odbc_statement_check(
            statement, SQLSetStmtAttr(statement->handle, SQL_ATTR_ROW_ARRAY_SIZE, GSIZE_TO_POINTER(rows), 0),
            error) ||
        !odbc_statement_check(
            statement, SQLSetStmtAttr(statement->handle, SQL_ATTR_ROWS_FETCHED_PTR, fetched, 0), error) ||
        !odbc_statement_check(statement,
                              SQLSetStmtAttr(statement->handle, SQL_ATTR_ROW_STATUS_PTR, states, 0), error))
        return false;
    SQLRETURN status = 0;
    while (SQL_SUCCEEDED(status = SQLFetch(statement->handle))) {
        /* One bad row in a block is only a warning, too. */
        for (size_t row = 0; row < *fetched; row++)
            if (states[row] == SQL_ROW_ERROR)
                return odbc_statement_check(statement, SQL_ERROR, error);
        for (size_t row = 0; row < *fetched; row++)
            if (!take_row(reader, row, error))
                return false;
    }
    return status == SQL_NO_DATA || odbc_statement_check(statement, status, error);
}

/* 0 if the column is long. */
static size_t width_of(const DbColumn *column, SQLSMALLINT c_type)
{
    size_t size = column->native & ODBC_SIZE_MASK;
    if (c_type == SQL_C_DOUBLE || c_type == SQL_C_BIT)
        return c_type == SQL_C_BIT ? 1 : sizeof(double);
    return size ? size * (column->kind == DB_TEXT ? UTF8_MOST : 1) + odbc_terminator(c_type) : 0;
}

static bool read_rows(Reader *reader, GError **error)
{
    const OdbcDb *odbc = reader->statement->odbc;
    size_t row_bytes = 0;
    bool has_long = false;
    for (size_t i = 0; i < reader->count; i++) {
        const DbColumn *column = DB_COLUMN(reader->batch->columns, i);
        SQLSMALLINT c_type = odbc_db_c_type(odbc, column);
        reader->slots[i] = (Slot){.c_type = c_type, .width = width_of(column, c_type)};
        row_bytes += reader->slots[i].width + sizeof(SQLLEN);
        has_long = has_long || !reader->slots[i].width;
    }
    SQLUINTEGER can = 0, needed = SQL_GD_BLOCK | SQL_GD_BOUND | SQL_GD_ANY_COLUMN;
    SQLGetInfo(odbc->connection, SQL_GETDATA_EXTENSIONS, &can, sizeof can, NULL);
    reader->can_go_back = (can & needed) == needed;
    bool is_safe = row_bytes && !has_long && (reader->can_go_back || odbc->product->sizes_hold);
    return is_safe ? read_blocks(reader, row_bytes, error) : read_singly(reader, error);
}

/* The query with the database's own spelling for the columns that its ODBC driver would spoil, or NULL if it
 * has none. */
static DbSql *respelled(const OdbcProduct *product, const DbSql *sql, const GArray *columns)
{
    g_autoptr(GString) names = g_string_new("");
    g_autoptr(GString) values = g_string_new("");
    bool is_needed = false;
    for (unsigned i = 0; i < columns->len; i++) {
        bool is_spoiled = DB_COLUMN(columns, i)->native & ODBC_RESPELL;
        g_autofree char *name = g_strdup_printf("c%u", i);
        g_string_append_printf(names, "%s%s", i ? ", " : "", name);
        g_string_append_printf(values, "%s%s", i ? ", " : "", is_spoiled ? product->respell : name);
        g_string_replace(values, "@", name, 0);
        is_needed = is_needed || is_spoiled;
    }
    if (!is_needed)
        return NULL;
    DbSql *outer = db_sql_new("");
    g_string_printf(outer->text, "SELECT * FROM (WITH respelled (%s) AS (", names->str);
    db_sql_add_sql(outer, sql);
    g_string_append_printf(outer->text, "\n) SELECT %s FROM respelled) exact", values->str);
    return outer;
}

bool odbc_db_read(Db *db, const DbSql *sql, RowBatch *batch, GError **error)
{
    g_autoptr(DbSql) outer = respelled(((OdbcDb *)db)->product, sql, batch->columns);
    g_autoptr(OdbcStatement) statement = odbc_statement_run(db, outer ? outer : sql, error);
    SQLSMALLINT count = 0;
    if (!statement || !odbc_statement_check(statement, SQLNumResultCols(statement->handle, &count), error))
        return false;
    if ((unsigned)count != batch->columns->len)
        return db_fail(db, error, DAYBOOK_ERROR_FAILED, "the columns changed while they were being read");
    g_autoptr(GString) value = g_string_new("");
    g_autoptr(GString) scratch = g_string_new("");
    g_autofree Slot *slots = g_new0(Slot, count);
    Reader reader = {statement, batch, slots, (size_t)count, .value = value, .scratch = scratch};
    return read_rows(&reader, error);
}
