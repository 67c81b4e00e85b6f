/* One ODBC statement: its text, its parameters, its cells and its errors. */
#include "sources/drivers/odbc_db.h"
#include "sources/drivers/sqlite_db.h"
#include "sources/drivers/values.h"

enum {
    FIRST_PIECE = 1024,
    OPENEDGE_TOO_WIDE = -210012
};

static bool is_lost(const OdbcDb *odbc, SQLSMALLINT type, const char *state)
{
    SQLUINTEGER is_dead = SQL_CD_FALSE;
    if (type == SQL_HANDLE_STMT)
        SQLGetConnectAttr(odbc->connection, SQL_ATTR_CONNECTION_DEAD, &is_dead, 0, NULL);
    return is_dead == SQL_CD_TRUE || g_str_has_prefix(state, "08") || g_str_has_prefix(state, "57P");
}

static DaybookError code_of(const OdbcDb *odbc, SQLSMALLINT type, const char *state, const char *message,
                            DaybookError otherwise)
{
    /* A wrong password, a missing right, or a missing ODBC driver. psqlODBC gives the first the state of a
     * server that is down. */
    if (g_regex_match_simple("^(28|42501|IM|01000)", state, 0, 0) || strstr(message, "authentication failed"))
        return DAYBOOK_ERROR_FAILED;
    if (is_lost(odbc, type, state))
        return DAYBOOK_ERROR_UNREACHABLE;
    if (g_regex_match_simple("^(07|2[123B]|3F|42|44|54)", state, 0, 0))
        return type == SQL_HANDLE_STMT ? DAYBOOK_ERROR_QUERY : DAYBOOK_ERROR_FAILED;
    return otherwise;
}

bool odbc_db_fail(const OdbcDb *odbc, SQLSMALLINT type, SQLHANDLE handle, DaybookError otherwise,
                  GError **error)
{
    char state[6] = "", message[4096] = "the ODBC driver failed without saying why";
    SQLINTEGER native = 0;
    SQLSMALLINT length = 0;
    SQLGetDiagRec(type, handle, 1, (SQLCHAR *)state, &native, (SQLCHAR *)message, sizeof message, &length);
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    /* SQLite's driver gives all its errors one state. */
    if (type == SQL_HANDLE_STMT && odbc->product->is_untyped && native > 0)
        otherwise = sqlite_db_error_code(native);
    db_fail(&odbc->db, error, code_of(odbc, type, state, valid, otherwise), "%s", valid);
    if (native == OPENEDGE_TOO_WIDE)
        error_hint(error, "a value is wider than its field's SQL width; widen that with OpenEdge's dbtool");
    else if (g_str_equal(state, "IM002") || g_str_equal(state, "01000"))
        error_hint(error, "`odbcinst -q -d` lists the ODBC drivers, and `odbcinst -q -s` the data sources");
    return false;
}

bool odbc_statement_check(const OdbcStatement *statement, SQLRETURN status, GError **error)
{
    return SQL_SUCCEEDED(status) ||
           odbc_db_fail(statement->odbc, SQL_HANDLE_STMT, statement->handle, DAYBOOK_ERROR_FAILED, error);
}

static void set_running(OdbcDb *odbc, SQLHSTMT handle)
{
    g_mutex_lock(&odbc->lock);
    odbc->running = handle;
    g_mutex_unlock(&odbc->lock);
}

OdbcStatement *odbc_statement_new(Db *db, GError **error)
{
    OdbcDb *odbc = (OdbcDb *)db;
    SQLHSTMT handle = NULL;
    if (!SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_STMT, odbc->connection, &handle))) {
        odbc_db_fail(odbc, SQL_HANDLE_DBC, odbc->connection, DAYBOOK_ERROR_FAILED, error);
        return NULL;
    }
    set_running(odbc, handle);
    OdbcStatement *statement = g_new(OdbcStatement, 1);
    *statement = (OdbcStatement){odbc, handle, g_ptr_array_new_with_free_func(g_free)};
    return statement;
}

void odbc_statement_free(OdbcStatement *statement)
{
    set_running(statement->odbc, NULL);
    SQLFreeHandle(SQL_HANDLE_STMT, statement->handle);
    g_ptr_array_unref(statement->bound);
    g_free(statement);
}

static void *keep(OdbcStatement *statement, void *memory)
{
    g_ptr_array_add(statement->bound, memory);
    return memory;
}

void *odbc_statement_alloc(OdbcStatement *statement, size_t size)
{
    return keep(statement, g_malloc0(size));
}

/* The arguments of SQLBindParameter. */
typedef struct {
    SQLSMALLINT c_type, type, scale;
    SQLULEN size;
    void *data;
    SQLLEN length;
} Binding;

static Binding fixed(OdbcStatement *statement, SQLSMALLINT c_type, SQLSMALLINT type, const void *data,
                     size_t length)
{
    return (Binding){c_type,        type, 0, MAX(length, 1), keep(statement, g_memdup2(data, MAX(length, 1))),
                     (SQLLEN)length};
}

static Binding text_binding(OdbcStatement *statement, const char *text)
{
    enum {
        LONGEST_PLAIN = 4000
    };
    glong units = 0;
    void *wide = statement->odbc->product->is_narrow ? NULL : g_utf8_to_utf16(text, -1, NULL, &units, NULL);
    if (!wide)
        return (Binding){SQL_C_CHAR, SQL_VARCHAR, 0, MAX(strlen(text), 1), keep(statement, g_strdup(text)),
                         SQL_NTS};
    return (Binding){SQL_C_WCHAR,
                     units > LONGEST_PLAIN ? SQL_WLONGVARCHAR : SQL_WVARCHAR,
                     0,
                     (SQLULEN)MAX(units, 1),
                     keep(statement, wide),
                     units * (SQLLEN)sizeof(SQLWCHAR)};
}

static Binding number_binding(OdbcStatement *statement, DbKind kind, const char *text)
{
    gint64 integer = 0;
    const char *point = strchr(text, '.');
    /* Oracle's driver has no 64-bit integers, so in general they go as decimals. */
    if (g_ascii_string_to_signed(text, 10, INT32_MIN, INT32_MAX, &integer, NULL))
        return fixed(statement, SQL_C_SLONG, SQL_INTEGER, &(SQLINTEGER){(SQLINTEGER)integer},
                     sizeof(SQLINTEGER));
    if (statement->odbc->product->is_narrow &&
        g_ascii_string_to_signed(text, 10, INT64_MIN, INT64_MAX, &integer, NULL))
        return fixed(statement, SQL_C_SBIGINT, SQL_BIGINT, &integer, sizeof integer);
    if (kind == DB_FLOAT)
        return fixed(statement, SQL_C_DOUBLE, SQL_DOUBLE, &(double){g_ascii_strtod(text, NULL)},
                     sizeof(double));
    return (Binding){SQL_C_CHAR,
                     SQL_DECIMAL,
                     (SQLSMALLINT)(point ? strlen(point + 1) : 0),
                     strlen(text) - (*text == '-') - (point != NULL),
                     keep(statement, g_strdup(text)),
                     SQL_NTS};
}

static Binding moment_binding(OdbcStatement *statement, DbKind kind, const char *text)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autofree char *full = g_strconcat(text, kind == DB_DATE ? " 00:00:00" : "", NULL);
    g_autoptr(GDateTime) moment = g_date_time_new_from_iso8601(full, utc);
    if (!moment)
        return text_binding(statement, text);
    SQL_TIMESTAMP_STRUCT stamp = {(SQLSMALLINT)g_date_time_get_year(moment),
                                  (SQLUSMALLINT)g_date_time_get_month(moment),
                                  (SQLUSMALLINT)g_date_time_get_day_of_month(moment),
                                  (SQLUSMALLINT)g_date_time_get_hour(moment),
                                  (SQLUSMALLINT)g_date_time_get_minute(moment),
                                  (SQLUSMALLINT)g_date_time_get_second(moment),
                                  (SQLUINTEGER)g_date_time_get_microsecond(moment) * 1000};
    SQL_DATE_STRUCT date = {stamp.year, stamp.month, stamp.day};
    if (kind == DB_DATE)
        return (Binding){
            SQL_C_TYPE_DATE, SQL_TYPE_DATE, 0, 10, keep(statement, g_memdup2(&date, sizeof date)),
            sizeof date};
    return (Binding){
        SQL_C_TYPE_TIMESTAMP, SQL_TYPE_TIMESTAMP, 6, 26, keep(statement, g_memdup2(&stamp, sizeof stamp)),
        sizeof stamp};
}

static Binding binding_of(OdbcStatement *statement, const DbValue *value)
{
    DbKind kind = value->kind;
    g_autoptr(GString) bytes = kind == DB_BINARY ? db_value_bytes(value->text) : NULL;
    if (bytes)
        return fixed(statement, SQL_C_BINARY, SQL_VARBINARY, bytes->str, bytes->len);
    if (kind == DB_BOOLEAN)
        return fixed(statement, SQL_C_BIT, SQL_BIT, &(SQLCHAR){g_str_equal(value->text, "true")}, 1);
    if (db_kind_has_date(kind))
        return moment_binding(statement, kind, value->text);
    /* SQLite would not compare an expression with '5' as with a number, but its columns of text take 5 for
     * '5'. */
    bool is_plain_integer = statement->odbc->product->is_untyped &&
                            g_regex_match_simple("^(0|-?[1-9]\\d{0,17})\\z", value->text, G_REGEX_RAW, 0);
    if (is_plain_integer)
        return number_binding(statement, DB_INTEGER, value->text);
    if (kind != DB_TEXT && db_value_is_number(value->text))
        return number_binding(statement, kind, value->text);
    return text_binding(statement, value->text);
}

static bool bind_values(OdbcStatement *statement, const GArray *values, GError **error)
{
    for (unsigned i = 0; i < values->len; i++) {
        Binding *binding = odbc_statement_alloc(statement, sizeof(Binding));
        *binding = binding_of(statement, &g_array_index(values, DbValue, i));
        SQLRETURN status = SQLBindParameter(statement->handle, (SQLUSMALLINT)(i + 1), SQL_PARAM_INPUT,
                                            binding->c_type, binding->type, binding->size, binding->scale,
                                            binding->data, MAX(binding->length, 0), &binding->length);
        if (!odbc_statement_check(statement, status, error))
            return false;
    }
    return true;
}

OdbcStatement *odbc_statement_prepare(Db *db, const DbSql *sql, GError **error)
{
    g_autoptr(OdbcStatement) statement = odbc_statement_new(db, error);
    if (!statement)
        return NULL;
    char *text = sql->text->str;
    g_autofree SQLWCHAR *wide =
        statement->odbc->product->is_narrow ? NULL : g_utf8_to_utf16(text, -1, NULL, NULL, NULL);
    SQLRETURN status = wide ? SQLPrepareW(statement->handle, wide, SQL_NTS)
                            : SQLPrepare(statement->handle, (SQLCHAR *)text, SQL_NTS);
    if (!SQL_SUCCEEDED(status)) {
        odbc_db_fail(statement->odbc, SQL_HANDLE_STMT, statement->handle, DAYBOOK_ERROR_QUERY, error);
        return NULL;
    }
    return bind_values(statement, sql->values, error) ? g_steal_pointer(&statement) : NULL;
}

OdbcStatement *odbc_statement_run(Db *db, const DbSql *sql, GError **error)
{
    g_autoptr(OdbcStatement) statement = odbc_statement_prepare(db, sql, error);
    if (!statement)
        return NULL;
    SQLRETURN status = SQLExecute(statement->handle);
    return status == SQL_NO_DATA || odbc_statement_check(statement, status, error)
               ? g_steal_pointer(&statement)
               : NULL;
}

/* A value that does not fit comes in pieces, each with only a warning and the length that was left before it.
 */
bool odbc_statement_get(OdbcStatement *statement, size_t column, SQLSMALLINT c_type, GString *value,
                        bool *is_null, GError **error)
{
    size_t terminator = odbc_terminator(c_type), room = FIRST_PIECE;
    for (size_t used = 0;;) {
        SQLLEN left = 0;
        g_string_set_size(value, used + room + terminator);
        SQLRETURN status = SQLGetData(statement->handle, (SQLUSMALLINT)(column + 1), c_type,
                                      value->str + used, (SQLLEN)(room + terminator), &left);
        if (status != SQL_NO_DATA && !odbc_statement_check(statement, status, error))
            return false;
        *is_null = left == SQL_NULL_DATA;
        if (left != SQL_NO_TOTAL && left <= (SQLLEN)room) {
            g_string_truncate(value, used + (size_t)MAX(left, 0));
            return true;
        }
        used += room;
        room = left == SQL_NO_TOTAL ? used : (size_t)left - room;
    }
}
