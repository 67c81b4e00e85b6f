/* The driver for SQLite: its connections, statements and snapshots. */
#include "sources/drivers/sqlite_db.h"
#include "sources/drivers/values.h"

enum {
    BUSY_MILLISECONDS = 30000,
    SNAPSHOT_TRIES = 1000,
    SAMPLE_GRAIN = 1 << 30
};

DaybookError sqlite_db_error_code(int status)
{
    switch (status) {
    case SQLITE_ERROR:
    case SQLITE_CONSTRAINT:
    case SQLITE_MISMATCH:
    case SQLITE_TOOBIG:
        return DAYBOOK_ERROR_QUERY;
    case SQLITE_CANTOPEN:
        return DAYBOOK_ERROR_UNREACHABLE;
    default:
        return DAYBOOK_ERROR_FAILED;
    }
}

bool sqlite_db_fail(const Db *db, GError **error)
{
    sqlite3 *handle = sqlite_db_handle(db);
    return db_fail(db, error, sqlite_db_error_code(sqlite3_errcode(handle)), "%s", sqlite3_errmsg(handle));
}

static bool run_text(const Db *db, const char *text, GError **error)
{
    return sqlite3_exec(sqlite_db_handle(db), text, NULL, NULL, NULL) == SQLITE_OK ||
           sqlite_db_fail(db, error);
}

static void close_db(Db *db)
{
    sqlite3_close(sqlite_db_handle(db));
    g_free(db);
}

static bool open_file(SqliteDb *lite, const char *path, GError **error)
{
    int mode = lite->db.database->is_writable ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY;
    if (sqlite3_open_v2(path, &lite->handle, mode | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
        return db_fail(&lite->db, error, DAYBOOK_ERROR_UNREACHABLE, "cannot open %s: %s", path,
                       g_strerror(sqlite3_system_errno(lite->handle)));
    sqlite3_busy_timeout(lite->handle, BUSY_MILLISECONDS);
    /* Opening reads nothing, so this is what finds a file that is no database. */
    return run_text(&lite->db, "SELECT 1 FROM sqlite_schema LIMIT 1", error);
}

char *sqlite_db_path(const Database *database)
{
    const char *written = strchr(database->url, ':') + 1;
    return g_canonicalize_filename(written + (g_str_has_prefix(written, "//") ? 2 : 0), database->folder);
}

static Db *connect_db(const Database *database, GError **error)
{
    g_autofree char *path = sqlite_db_path(database);
    SqliteDb *lite = g_new0(SqliteDb, 1);
    lite->db = (Db){.database = database, .dialect.quote = {'"', '"'}};
    if (open_file(lite, path, error))
        return &lite->db;
    close_db(&lite->db);
    return NULL;
}

static void cancel(Db *db)
{
    sqlite3_interrupt(sqlite_db_handle(db));
}

/* Binds a number, if it is one. With `only_if_same`, SQLite must also spell that number just so: a column of
 * text then turns it back into the same text, and an expression compares it as a number. */
static bool bind_number(sqlite3_stmt *statement, int position, const char *text, bool only_if_same)
{
    if (!db_value_is_number(text))
        return false;
    gint64 integer = 0;
    bool is_integer = g_ascii_string_to_signed(text, 10, INT64_MIN, INT64_MAX, &integer, NULL);
    double real = g_ascii_strtod(text, NULL);
    char spelled[G_ASCII_DTOSTR_BUF_SIZE];
    if (is_integer)
        sqlite3_snprintf(sizeof spelled, spelled, "%lld", (long long)integer);
    else
        sqlite3_snprintf(sizeof spelled, spelled, "%!.15g", real);
    if (only_if_same && !g_str_equal(spelled, text))
        return false;
    return (is_integer ? sqlite3_bind_int64(statement, position, integer)
                       : sqlite3_bind_double(statement, position, real)) == SQLITE_OK;
}

static void bind_value(sqlite3_stmt *statement, int position, const DbValue *value)
{
    g_autoptr(GString) bytes = value->kind == DB_BINARY ? db_value_bytes(value->text) : NULL;
    if (bytes)
        sqlite3_bind_blob64(statement, position, bytes->str, bytes->len, SQLITE_TRANSIENT);
    else if (value->kind == DB_BOOLEAN)
        sqlite3_bind_int(statement, position, g_str_equal(value->text, "true"));
    else if (value->kind == DB_FLOAT)
        sqlite3_bind_double(statement, position, g_ascii_strtod(value->text, NULL));
    else if (!bind_number(statement, position, value->text, value->kind == DB_TEXT))
        sqlite3_bind_text(statement, position, value->text, -1, SQLITE_TRANSIENT);
}

static bool holds_no_statement(const Db *db, const char *text)
{
    g_autoptr(SqliteDbStatement) statement = NULL;
    return sqlite3_prepare_v2(sqlite_db_handle(db), text, -1, &statement, NULL) == SQLITE_OK && !statement;
}

sqlite3_stmt *sqlite_db_prepare(const Db *db, const DbSql *sql, GError **error)
{
    g_autoptr(SqliteDbStatement) statement = NULL;
    const char *rest = NULL;
    if (sqlite3_prepare_v2(sqlite_db_handle(db), sql->text->str, -1, &statement, &rest) != SQLITE_OK) {
        sqlite_db_fail(db, error);
    } else if (!statement || !holds_no_statement(db, rest)) {
        db_fail(db, error, DAYBOOK_ERROR_QUERY, "the SQL must be one statement");
    } else if (sqlite3_bind_parameter_count(statement) != (int)sql->values->len) {
        db_fail(db, error, DAYBOOK_ERROR_QUERY, "the query has a parameter that is not written as :name");
    } else {
        for (unsigned i = 0; i < sql->values->len; i++)
            bind_value(statement, (int)i + 1, &g_array_index(sql->values, DbValue, i));
        return g_steal_pointer(&statement);
    }
    return NULL;
}

static bool run(Db *db, const DbSql *sql, GError **error)
{
    g_autoptr(SqliteDbStatement) statement = sqlite_db_prepare(db, sql, error);
    if (!statement)
        return false;
    int status = sqlite3_step(statement);
    return status == SQLITE_DONE || status == SQLITE_ROW || sqlite_db_fail(db, error);
}

/* BEGIN alone takes no snapshot: the first read does. */
static bool begin(Db *db, GError **error)
{
    return run_text(db, "BEGIN; PRAGMA schema_version", error);
}

/* A number that changes whenever another connection has committed. */
static bool read_version(const Db *db, int64_t *version, GError **error)
{
    g_autoptr(SqliteDbStatement) statement = NULL;
    if (sqlite3_prepare_v2(sqlite_db_handle(db), "PRAGMA data_version", -1, &statement, NULL) != SQLITE_OK ||
        sqlite3_step(statement) != SQLITE_ROW)
        return sqlite_db_fail(db, error);
    *version = sqlite3_column_int64(statement, 0);
    return true;
}

/* The first connection begins last. If it sees no commit since before the others began, all have one state.
 */
static bool try_together(Db *const *dbs, size_t count, bool *is_one_state, GError **error)
{
    int64_t before = 0, after = 0;
    if (!read_version(dbs[0], &before, error))
        return false;
    for (size_t i = count; i--;)
        if (!begin(dbs[i], error))
            return false;
    if (!read_version(dbs[0], &after, error))
        return false;
    *is_one_state = before == after;
    for (size_t i = 0; i < count && !*is_one_state; i++)
        if (!run_text(dbs[i], "ROLLBACK", error))
            return false;
    return true;
}

static bool begin_together(Db *const *dbs, size_t count, char *const *tables G_GNUC_UNUSED, GError **error)
{
    for (int tries = 0; tries < SNAPSHOT_TRIES; tries++) {
        bool is_one_state = false;
        if (!try_together(dbs, count, &is_one_state, error))
            return false;
        if (is_one_state)
            return true;
    }
    db_fail(dbs[0], error, DAYBOOK_ERROR_DENIED,
            "it changes too often for connections to start on one state");
    return error_hint(error, "ask for fewer jobs; or use --no-snapshot, or `snapshot: false` on the source");
}

static bool add_sample(DbSql *sql, Db *db G_GNUC_UNUSED, double share)
{
    g_string_append_printf(sql->text, "(random() & %d) < %.0f", SAMPLE_GRAIN - 1, share * SAMPLE_GRAIN);
    return true;
}

static const char *product_of(const Db *db G_GNUC_UNUSED)
{
    return "sqlite";
}

const Driver sqlite_driver = {
    .product = product_of,
    .connect = connect_db,
    .close = close_db,
    .cancel = cancel,
    .add_value = db_sql_add_mark,
    .run = run,
    .describe = sqlite_db_describe,
    .read = sqlite_db_read,
    .find_table = sqlite_db_find_table,
    .ask_catalogue = sqlite_db_ask_catalogue,
    .begin = begin,
    .begin_together = begin_together,
    .add_sample = add_sample,
};
