/* The driver for ODBC: its connections and transactions. */
#include "sources/drivers/odbc_db.h"

enum {
    LOGIN_SECONDS = 10
};

/* The value of a key in a connection string, or NULL. A value in braces may hold a semicolon, and }} is a
 * brace. */
static char *setting_of(const char *settings, const char *key)
{
    g_autoptr(GRegex) pair =
        g_regex_new("\\s*([^=;]*?)\\s*=\\s*(\\{(?:[^}]|\\}\\})*\\}|[^;]*)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pair, settings, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        if (g_ascii_strcasecmp(name, key) == 0)
            return g_match_info_fetch(match, 2);
    }
    return NULL;
}

static char *with_options(const char *settings, const OdbcProduct *product)
{
    GString *all = g_string_new(settings);
    g_auto(GStrv) options = g_strsplit(product->options ? product->options : "", ";", -1);
    for (char **option = options; *option; option++) {
        g_autofree char *key = g_strndup(*option, strcspn(*option, "="));
        g_autofree char *set = setting_of(settings, key);
        if (!set)
            g_string_append_printf(all, "%s%s", g_str_has_suffix(all->str, ";") ? "" : ";", *option);
    }
    return g_string_free(all, false);
}

bool odbc_db_check(const OdbcDb *odbc, SQLRETURN status, GError **error)
{
    return SQL_SUCCEEDED(status) ||
           odbc_db_fail(odbc, SQL_HANDLE_DBC, odbc->connection, DAYBOOK_ERROR_FAILED, error);
}

bool odbc_db_set(const OdbcDb *odbc, SQLINTEGER attribute, uintptr_t value, GError **error)
{
    return odbc_db_check(
        odbc, SQLSetConnectAttr(odbc->connection, attribute, GSIZE_TO_POINTER(value), SQL_IS_UINTEGER),
        error);
}

static bool dial(OdbcDb *odbc, const char *settings, GError **error)
{
    g_autofree char *all = with_options(settings, odbc->product);
    SQLRETURN status =
        SQLDriverConnect(odbc->connection, NULL, (SQLCHAR *)all, SQL_NTS, NULL, 0, NULL, SQL_DRIVER_NOPROMPT);
    return SQL_SUCCEEDED(status) ||
           odbc_db_fail(odbc, SQL_HANDLE_DBC, odbc->connection, DAYBOOK_ERROR_UNREACHABLE, error);
}

/* The options depend on the database, which a DSN does not give away. Then it takes a second connection. */
static bool sign_in(OdbcDb *odbc, GError **error)
{
    const char *settings = strchr(odbc->db.database->url, ':') + 1;
    g_autofree char *driver = setting_of(settings, "Driver");
    const OdbcProduct *guess = odbc->product = odbc_product_of(driver ? driver : "");
    odbc_db_set(odbc, SQL_ATTR_LOGIN_TIMEOUT, LOGIN_SECONDS, NULL);
    char name[128] = "";
    if (!dial(odbc, settings, error) ||
        !odbc_db_check(odbc, SQLGetInfo(odbc->connection, SQL_DBMS_NAME, name, sizeof name, NULL), error))
        return false;
    odbc->product = odbc_product_of(name);
    if (odbc->product == guess || !odbc->product->options)
        return true;
    SQLDisconnect(odbc->connection);
    return dial(odbc, settings, error);
}

static bool run(Db *db, const DbSql *sql, GError **error)
{
    g_autoptr(OdbcStatement) statement = odbc_statement_run(db, sql, error);
    return statement != NULL;
}

/* `text` may be NULL. It is not prepared, since SQL Server would undo a SET at the end of a prepared
 * statement. */
static bool run_text(OdbcDb *odbc, const char *text, GError **error)
{
    if (!text)
        return true;
    g_autoptr(OdbcStatement) statement = odbc_statement_new(&odbc->db, error);
    if (!statement)
        return false;
    SQLRETURN status = SQLExecDirect(statement->handle, (SQLCHAR *)text, SQL_NTS);
    return status == SQL_NO_DATA || odbc_statement_check(statement, status, error);
}

static bool start_session(OdbcDb *odbc, GError **error)
{
    char quote[8] = "";
    SQLUSMALLINT nulls = SQL_NC_LOW;
    SQLGetInfo(odbc->connection, SQL_IDENTIFIER_QUOTE_CHAR, quote, sizeof quote, NULL);
    SQLGetInfo(odbc->connection, SQL_NULL_COLLATION, &nulls, sizeof nulls, NULL);
    if (!g_ascii_ispunct(*quote))
        *quote = '"';
    const OdbcProduct *product = odbc->product;
    odbc->db.dialect = product->dialect;
    odbc->db.dialect.quote[0] = *quote;
    odbc->db.dialect.quote[1] = (char)(*quote == '[' ? ']' : *quote);
    odbc->db.dialect.nulls_last = nulls == SQL_NC_HIGH || nulls == SQL_NC_END;
    for (size_t i = 0; i < G_N_ELEMENTS(product->session); i++)
        if (!run_text(odbc, product->session[i], error))
            return false;
    return odbc->db.database->is_writable || run_text(odbc, product->read_only, error);
}

static void close_db(Db *db)
{
    OdbcDb *odbc = (OdbcDb *)db;
    SQLEndTran(SQL_HANDLE_DBC, odbc->connection, SQL_ROLLBACK);
    SQLDisconnect(odbc->connection);
    SQLFreeHandle(SQL_HANDLE_DBC, odbc->connection);
    SQLFreeHandle(SQL_HANDLE_ENV, odbc->environment);
    g_mutex_clear(&odbc->lock);
    g_free(odbc);
}

static bool allocate(OdbcDb *odbc, GError **error)
{
    return (SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_ENV, SQL_NULL_HANDLE, &odbc->environment)) &&
            SQL_SUCCEEDED(
                SQLSetEnvAttr(odbc->environment, SQL_ATTR_ODBC_VERSION, (SQLPOINTER)SQL_OV_ODBC3, 0)) &&
            SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_DBC, odbc->environment, &odbc->connection))) ||
           db_fail(&odbc->db, error, DAYBOOK_ERROR_FAILED, "cannot start ODBC's driver manager");
}

static Db *connect_db(const Database *database, GError **error)
{
    OdbcDb *odbc = g_new0(OdbcDb, 1);
    odbc->db.database = database;
    g_mutex_init(&odbc->lock);
    if (allocate(odbc, error) && sign_in(odbc, error) && start_session(odbc, error))
        return &odbc->db;
    close_db(&odbc->db);
    return NULL;
}

static void cancel(Db *db)
{
    OdbcDb *odbc = (OdbcDb *)db;
    g_mutex_lock(&odbc->lock);
    if (odbc->running)
        SQLCancel(odbc->running);
    g_mutex_unlock(&odbc->lock);
}

static bool choose_ranges(OdbcDb *odbc, GError **error)
{
    if (!odbc->product->unversioned)
        return true;
    g_autoptr(GPtrArray) tables = db_ask_text(&odbc->db, odbc->product->unversioned, error);
    odbc->db.wants_ranges = tables && tables->len == 0;
    return tables != NULL;
}

static bool begin(Db *db, GError **error)
{
    OdbcDb *odbc = (OdbcDb *)db;
    const OdbcProduct *product = odbc->product;
    SQLUSMALLINT transactions = SQL_TC_NONE;
    SQLGetInfo(odbc->connection, SQL_TXN_CAPABLE, &transactions, sizeof transactions, NULL);
    if (transactions == SQL_TC_NONE)
        return true;
    return (!product->isolation || odbc_db_set(odbc, SQL_ATTR_TXN_ISOLATION, product->isolation, error)) &&
           run_text(odbc, product->before, error) &&
           (product->keeps_autocommit || odbc_db_set(odbc, SQL_ATTR_AUTOCOMMIT, SQL_AUTOCOMMIT_OFF, error)) &&
           run_text(odbc, product->begin, error) && choose_ranges(odbc, error);
}

static bool end(Db *db, GError **error)
{
    OdbcDb *odbc = (OdbcDb *)db;
    if (odbc->product->keeps_autocommit)
        return run_text(odbc, "ROLLBACK", error);
    return odbc_db_check(odbc, SQLEndTran(SQL_HANDLE_DBC, odbc->connection, SQL_ROLLBACK), error) &&
           odbc_db_set(odbc, SQL_ATTR_AUTOCOMMIT, SQL_AUTOCOMMIT_ON, error);
}

static bool begin_together(Db *const *dbs, size_t count G_GNUC_UNUSED, char *const *tables G_GNUC_UNUSED,
                           GError **error)
{
    db_fail(dbs[0], error, DAYBOOK_ERROR_DENIED, "ODBC's connections cannot share a snapshot");
    return error_hint(
        error,
        "if nothing changes the rows meanwhile, use --no-snapshot, or `snapshot: false` on the source");
}

static bool add_sample(DbSql *sql, Db *db, double share)
{
    const char *sample = ((OdbcDb *)db)->product->sample;
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (sample)
        g_string_append_printf(sql->text, "%s < %s", sample,
                               g_ascii_formatd(text, sizeof text, "%.12f", share));
    return sample != NULL;
}

static const char *product_of(const Db *db)
{
    const char *id = ((const OdbcDb *)db)->product->id;
    return id ? id : "other";
}

const Driver odbc_driver = {
    .product = product_of,
    .connect = connect_db,
    .close = close_db,
    .cancel = cancel,
    .add_value = db_sql_add_mark,
    .run = run,
    .describe = odbc_db_describe,
    .read = odbc_db_read,
    .find_table = odbc_db_find_table,
    .ask_catalogue = odbc_db_ask_catalogue,
    .begin = begin,
    .end = end,
    .begin_together = begin_together,
    .add_sample = add_sample,
};
