/* Writes through ODBC, with an array of values for each parameter where the driver takes that. */
#include "replica/target/target_private.h"

#include "sources/drivers/odbc_db.h"

enum {
    ARRAY_BYTES = 4 << 20, /* each value takes as much as the longest of its column */
    LONGEST_PLAIN = 4000,  /* bytes of a parameter that is not of a long type */
    TIMESTAMP_DIGITS = 26,
};

/* One cell as the driver is to get it. */
typedef struct {
    SQLSMALLINT c_type, type, scale;
    SQLULEN size; /* or 0 for its length */
} Parameter;

typedef struct {
    const Writing *writing;
    const RowBatch *batch;
    const bool *is_bound; /* for each column */
    OdbcStatement *statement;
    GString *value, *scratch;
} Binder;

static Parameter set_value(const Binder *binder, const void *bytes, size_t length, Parameter parameter)
{
    g_string_append_len(g_string_truncate(binder->value, 0), bytes, (gssize)length);
    return parameter;
}

static Parameter text_parameter(const Binder *binder, const char *text, size_t length)
{
    if (binder->statement->odbc->product->is_narrow)
        return set_value(binder, text, length, (Parameter){.c_type = SQL_C_CHAR, .type = SQL_VARCHAR});
    g_string_truncate(binder->value, 0);
    for (const char *at = text; at < text + length; at = g_utf8_next_char(at)) {
        gunichar code = g_utf8_get_char(at);
        SQLWCHAR pair[] = {(SQLWCHAR)(0xD7C0 + (code >> 10)),
                           (SQLWCHAR)(code > 0xFFFF ? 0xDC00 | (code & 0x3FF) : code)};
        g_string_append_len(binder->value, (char *)(pair + (code <= 0xFFFF)), code > 0xFFFF ? 4 : 2);
    }
    return (Parameter){.c_type = SQL_C_WCHAR, .type = SQL_WVARCHAR};
}

static Parameter bits_parameter(const Binder *binder, const char *text, size_t length)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < length; i++)
        bits = bits << 1 | (text[i] == '1');
    return set_value(binder, &bits, sizeof bits, (Parameter){.c_type = SQL_C_UBIGINT, .type = SQL_BIGINT});
}

static Parameter sqlite_parameter(const Binder *binder, size_t column, size_t row)
{
    StoredValue stored =
        sqlite_stored_value(binder->writing->layout, binder->batch, column, row, binder->scratch);
    if (stored.class == STORED_INTEGER)
        return set_value(binder, &stored.integer, sizeof stored.integer,
                         (Parameter){.c_type = SQL_C_SBIGINT, .type = SQL_BIGINT});
    if (stored.class == STORED_REAL)
        return set_value(binder, &stored.real, sizeof stored.real,
                         (Parameter){.c_type = SQL_C_DOUBLE, .type = SQL_DOUBLE});
    return set_value(binder, stored.bytes, stored.length,
                     stored.class == STORED_TEXT
                         ? (Parameter){.c_type = SQL_C_CHAR, .type = SQL_VARCHAR}
                         : (Parameter){.c_type = SQL_C_BINARY, .type = SQL_VARBINARY});
}

/* Numbers and times go as text, which ODBC converts. PostgreSQL and MySQL read it themselves, since their
 * drivers know nothing of infinity or of 0000-00-00. */
static Parameter spelled_parameter(const Layout *layout, const DbColumn *column, const LaidColumn *laid)
{
    TargetProduct product = layout->dialect->product;
    bool is_moment = db_kind_has_date(column->kind);
    bool has_fixed_scale = column->kind != DB_NUMBER || column->precision || laid->scale >= 0;
    if (product == PRODUCT_POSTGRESQL || (product == PRODUCT_MYSQL && is_moment) || !has_fixed_scale)
        return (Parameter){.c_type = SQL_C_CHAR, .type = SQL_VARCHAR};
    if (column->kind == DB_DATE)
        return (Parameter){SQL_C_CHAR, SQL_TYPE_DATE, 0, strlen("2026-12-30")};
    if (is_moment)
        return (Parameter){SQL_C_CHAR, SQL_TYPE_TIMESTAMP, 6, TIMESTAMP_DIGITS};
    int digits = laid->digits ? laid->digits : column->precision ? column->precision : DECIMAL_DIGITS + 1;
    return (Parameter){SQL_C_CHAR, SQL_DECIMAL, (SQLSMALLINT)MAX(laid->scale, column->scale),
                       (SQLULEN)digits};
}

/* Sets Binder.value too. A NULL gets the types of its column's other values, and any value. */
static Parameter parameter_of(const Binder *binder, size_t index, size_t row)
{
    const Layout *layout = binder->writing->layout;
    const LaidColumn *laid = &layout->columns[index];
    const DbColumn *column = DB_COLUMN(binder->batch->columns, index);
    size_t at = row_batch_at(index, row), length = 0;
    bool is_null = binder->batch->states[at] == DB_NULL;
    char room[LAID_ROOM];
    if (layout->dialect->product == PRODUCT_SQLITE && !is_null)
        return sqlite_parameter(binder, index, row);
    if (column->kind == DB_FLOAT && layout->dialect->product != PRODUCT_POSTGRESQL)
        return set_value(binder, &binder->batch->cells[at].real, sizeof(double),
                         (Parameter){.c_type = SQL_C_DOUBLE, .type = SQL_DOUBLE});
    /* MySQL would take the text '0' for the year 2000. */
    if (column->kind == DB_INTEGER && layout->dialect->product == PRODUCT_MYSQL)
        return set_value(binder, &binder->batch->cells[at].number, sizeof(int64_t),
                         (Parameter){.c_type = SQL_C_SBIGINT, .type = SQL_BIGINT});
    const char *text = is_null ? "" : layout_spell(layout, binder->batch, index, row, room, &length);
    if (column->kind == DB_BINARY)
        return set_value(binder, text, length, (Parameter){.c_type = SQL_C_BINARY, .type = SQL_VARBINARY});
    if (laid->is_bits)
        return bits_parameter(binder, text, length);
    if (column->kind == DB_TEXT || laid->is_open || laid->longest)
        return text_parameter(binder, text, length);
    return set_value(binder, text, length, spelled_parameter(layout, column, laid));
}

/* The most that a cell's value can take, with what ends it. */
static size_t room_for(const RowBatch *batch, size_t column, size_t row)
{
    size_t at = row_batch_at(column, row);
    DbKind kind = DB_COLUMN(batch->columns, column)->kind;
    bool has_text = batch->states[at] == DB_ODD || db_kind_is_text(kind);
    return LAID_ROOM +
           (has_text && batch->states[at] != DB_NULL ? 2 * (size_t)batch->cells[at].text.length : 0);
}

/* How many rows from `first` go in one array, and the width of each column's values there. */
static size_t measure(const RowBatch *batch, size_t first, size_t most, size_t *widths)
{
    size_t count = 0;
    memset(widths, 0, batch->columns->len * sizeof *widths);
    for (; count < most && first + count < batch->rows; count++) {
        size_t width = 0;
        for (size_t i = 0; i < batch->columns->len; i++)
            width += MAX(widths[i], room_for(batch, i, first + count));
        if (count && width * (count + 1) > ARRAY_BYTES)
            break;
        for (size_t i = 0; i < batch->columns->len; i++)
            widths[i] = MAX(widths[i], room_for(batch, i, first + count));
    }
    return count;
}

static SQLSMALLINT long_type(SQLSMALLINT type)
{
    return type == SQL_WVARCHAR    ? SQL_WLONGVARCHAR
           : type == SQL_VARBINARY ? SQL_LONGVARBINARY
                                   : SQL_LONGVARCHAR;
}

typedef struct {
    size_t first, count;
} RowSpan;

static bool bind_column(const Binder *binder, SQLUSMALLINT place, size_t column, RowSpan rows, size_t width,
                        GError **error)
{
    char *values = odbc_statement_alloc(binder->statement, rows.count * width);
    SQLLEN *lengths = odbc_statement_alloc(binder->statement, rows.count * sizeof *lengths);
    Parameter parameter = {0};
    size_t longest = 1;
    for (size_t i = 0; i < rows.count; i++) {
        parameter = parameter_of(binder, column, rows.first + i);
        size_t length = binder->value->len;
        bool is_fixed = parameter.type == SQL_DOUBLE || parameter.type == SQL_BIGINT;
        memcpy(values + i * (is_fixed ? length : width), binder->value->str, length);
        lengths[i] = binder->batch->states[row_batch_at(column, rows.first + i)] == DB_NULL ? SQL_NULL_DATA
                                                                                            : (SQLLEN)length;
        longest = MAX(longest, length);
    }
    /* To psqlODBC, a long binary is a large object. */
    if (longest > LONGEST_PLAIN && !parameter.size && !binder->statement->odbc->product->is_narrow)
        parameter.type = long_type(parameter.type);
    SQLULEN size = parameter.size                    ? parameter.size
                   : parameter.c_type == SQL_C_WCHAR ? (longest + 1) / 2
                                                     : longest;
    return odbc_statement_check(binder->statement,
                                SQLBindParameter(binder->statement->handle, place, SQL_PARAM_INPUT,
                                                 parameter.c_type, parameter.type, size, parameter.scale,
                                                 values, (SQLLEN)width, lengths),
                                error);
}

/* A driver may report a row that failed, or a value that it cut, as a mere warning. */
static bool check_warnings(const OdbcStatement *statement, GError **error)
{
    char state[6], message[1024];
    SQLINTEGER native;
    SQLSMALLINT length;
    for (SQLSMALLINT i = 1;
         SQL_SUCCEEDED(SQLGetDiagRec(SQL_HANDLE_STMT, statement->handle, i, (SQLCHAR *)state, &native,
                                     (SQLCHAR *)message, sizeof message, &length));
         i++) {
        if (g_str_equal(state, "01004") || g_str_equal(state, "01S07"))
            return db_fail(&statement->odbc->db, error, DAYBOOK_ERROR_INPUT, "%s", message);
        if (!g_str_has_prefix(state, "00") && (!g_str_has_prefix(state, "01") || g_str_equal(state, "01S01")))
            return odbc_statement_check(statement, SQL_ERROR, error);
    }
    return true;
}

static bool execute(const Binder *binder, RowSpan rows, const size_t *widths, GError **error)
{
    OdbcStatement *statement = binder->statement;
    SQLUSMALLINT place = 0;
    g_ptr_array_set_size(statement->bound, 0);
    for (size_t column = 0; column < binder->batch->columns->len; column++)
        if (binder->is_bound[column] && !bind_column(binder, ++place, column, rows, widths[column], error))
            return false;
    SQLRETURN status = SQLExecute(statement->handle);
    if (status == SQL_SUCCESS_WITH_INFO)
        return check_warnings(statement, error);
    return status == SQL_NO_DATA || odbc_statement_check(statement, status, error);
}

/* A driver that takes no arrays may say so only by keeping another size. */
static bool set_array_size(const OdbcStatement *statement, size_t count)
{
    SQLULEN size = 0;
    return SQLSetStmtAttr(statement->handle, SQL_ATTR_PARAMSET_SIZE, GSIZE_TO_POINTER(count), 0) ==
               SQL_SUCCESS &&
           SQL_SUCCEEDED(SQLGetStmtAttr(statement->handle, SQL_ATTR_PARAMSET_SIZE, &size, 0, NULL)) &&
           size == count;
}

/* Takes over `text`, and runs it for each of the rows. `changed` may be NULL; it is for a single row. */
static bool run_for_rows(Binder binder, char *text, RowSpan rows, SQLLEN *changed, GError **error)
{
    g_autoptr(DbSql) sql = db_sql_new(text);
    g_free(text);
    g_autoptr(OdbcStatement) statement = odbc_statement_prepare(binder.writing->target->db, sql, error);
    if (!statement)
        return false;
    g_autoptr(GString) value = g_string_new(NULL);
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autofree size_t *widths = g_new(size_t, binder.batch->columns->len);
    binder = (Binder){binder.writing, binder.batch, binder.is_bound, statement, value, scratch};
    /* In SQLite, the values of one column differ in type. */
    bool has_arrays = !statement->odbc->product->is_untyped && rows.count > 1 && set_array_size(statement, 2);
    for (size_t done = 0, count; done < rows.count; done += count) {
        count = measure(binder.batch, rows.first + done, has_arrays ? rows.count - done : 1, widths);
        if (has_arrays && !set_array_size(statement, count))
            return db_fail(&statement->odbc->db, error, DAYBOOK_ERROR_FAILED,
                           "the ODBC driver takes no array of %zu rows", count);
        if (!execute(&binder, (RowSpan){rows.first + done, count}, widths, error))
            return false;
    }
    return !changed || odbc_statement_check(statement, SQLRowCount(statement->handle, changed), error);
}

static bool write_as(const Writing *writing, WriteKind kind, const RowBatch *batch, RowSpan rows,
                     GError **error)
{
    Writing step = *writing;
    step.kind = kind;
    g_autofree bool *is_bound = g_new0(bool, step.layout->count);
    for (guint i = 0; i < step.layout->count; i++)
        is_bound[i] = kind != WRITE_DELETE || step.layout->columns[i].is_key;
    return run_for_rows((Binder){.writing = &step, .batch = batch, .is_bound = is_bound},
                        writing_statement(&step), rows, NULL, error);
}

/* Standard SQL cannot tell equal rows apart, so all of them go, and all but one come back. */
static bool remove_one(const Writing *writing, const RowBatch *batch, size_t row, GError **error)
{
    const Layout *layout = writing->layout;
    g_autofree bool *is_bound = g_new0(bool, layout->count);
    GString *sql = g_string_new(NULL);
    g_string_printf(sql, "DELETE FROM %s WHERE ", writing->into);
    for (guint i = 0; i < layout->count; i++) {
        const LaidColumn *laid = &layout->columns[i];
        bool is_special =
            layout->dialect->same_string && (laid->is_open || (laid->longest && layout->dialect->pads_text));
        const char *same = is_special ? layout->dialect->same_string : "$1 = ?";
        is_bound[i] = batch->states[row_batch_at(i, row)] != DB_NULL;
        g_string_append(sql, i ? " AND " : "");
        pattern_append(sql, is_bound[i] ? same : "$1 IS NULL", (const char *[]){laid->quoted});
    }
    SQLLEN removed = 0;
    if (!run_for_rows((Binder){.writing = writing, .batch = batch, .is_bound = is_bound},
                      g_string_free(sql, false), (RowSpan){row, 1}, &removed, error))
        return false;
    if (removed < 0)
        return db_fail(writing->target->db, error, DAYBOOK_ERROR_INPUT,
                       "%s needs a key, since the ODBC driver does not count the rows that it deletes",
                       layout->table);
    for (; removed > 1; removed--)
        if (!write_as(writing, WRITE_INSERT, batch, (RowSpan){row, 1}, error))
            return false;
    return true;
}

bool odbc_write(const Writing *writing, const RowBatch *batch, GError **error)
{
    RowSpan all = {0, batch->rows};
    if (writing->kind == WRITE_UPSERT && !writing->layout->dialect->upsert)
        return write_as(writing, WRITE_DELETE, batch, all, error) &&
               write_as(writing, WRITE_INSERT, batch, all, error);
    if (writing->kind != WRITE_REMOVE_ONE)
        return write_as(writing, writing->kind, batch, all, error);
    for (size_t row = 0; row < batch->rows; row++)
        if (!remove_one(writing, batch, row, error))
            return false;
    return true;
}

bool odbc_target_begin(Target *target, GError **error)
{
    return odbc_db_set((OdbcDb *)target->db, SQL_ATTR_AUTOCOMMIT, SQL_AUTOCOMMIT_OFF, error);
}

bool odbc_target_commit(Target *target, GError **error)
{
    const OdbcDb *odbc = (OdbcDb *)target->db;
    return odbc_db_check(odbc, SQLEndTran(SQL_HANDLE_DBC, odbc->connection, SQL_COMMIT), error) &&
           odbc_db_set(odbc, SQL_ATTR_AUTOCOMMIT, SQL_AUTOCOMMIT_ON, error);
}
