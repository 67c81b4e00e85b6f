#include "sources/drivers/postgres.h"

#define BEGIN "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"

/* The time zone stays the database's, so that a user's SQL means what it does elsewhere. A connection may
 * wait for a slow reader, and compiling each small range would take longer than reading it. */
#define SETTINGS                                                                                             \
    "SELECT set_config(name, value, false) FROM (VALUES ('DateStyle', 'ISO'), ('IntervalStyle', "            \
    "'postgres'),"                                                                                           \
    " ('extra_float_digits', '3'), ('bytea_output', 'hex'), ('idle_in_transaction_session_timeout', '0'),"   \
    " ('jit', 'off'), ('client_connection_check_interval', '1000')) wanted (name, value)"                    \
    " WHERE current_setting(name, true) IS NOT NULL AND (name <> 'client_connection_check_interval'"         \
    " OR version() ~* 'linux')"

static DaybookError code_of(const Db *db, const char *state)
{
    static const char *const faults_of_sql[] = {"42", "21", "22", "23", "0A",   "2B",
                                                "3F", "44", "54", "P0", "25006"};
    if (!state || PQstatus(postgres_connection(db)) == CONNECTION_BAD || g_str_has_prefix(state, "08") ||
        g_str_has_prefix(state, "57P"))
        return DAYBOOK_ERROR_UNREACHABLE;
    /* A lock, an object or the last slot is another's, or there was a deadlock. */
    if (g_strv_contains((const char *const[]){"55P03", "55006", "53400", "40P01", NULL}, state))
        return DAYBOOK_ERROR_BUSY;
    if (db->database->is_writable && g_str_equal(state, "25006")) /* the server has become read-only */
        return DAYBOOK_ERROR_FAILED;
    for (size_t i = 0; i < G_N_ELEMENTS(faults_of_sql); i++)
        if (g_str_has_prefix(state, faults_of_sql[i]) && !g_str_equal(state, "42501"))
            return DAYBOOK_ERROR_QUERY;
    return DAYBOOK_ERROR_FAILED;
}

bool postgres_fail(const Db *db, const PGresult *result, GError **error)
{
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    const char *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT);
    if (!message)
        message = PQerrorMessage(postgres_connection(db));
    db_fail(db, error, code_of(db, PQresultErrorField(result, PG_DIAG_SQLSTATE)), "%.*s",
            (int)strcspn(message, "\n"), message);
    return hint && error_hint(error, "%s", hint);
}

static PGresult *keep_success(const Db *db, PGresult *result, GError **error)
{
    ExecStatusType status = PQresultStatus(result);
    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK)
        return result;
    postgres_fail(db, result, error);
    PQclear(result);
    return NULL;
}

PGresult *postgres_query(Db *db, const char *sql, const char *const *parameters, GError **error)
{
    int count = parameters ? (int)g_strv_length((char **)parameters) : 0;
    return keep_success(
        db, PQexecParams(postgres_connection(db), sql, count, NULL, parameters, NULL, NULL, 0), error);
}

PGresult *postgres_script(Db *db, const char *sql, GError **error)
{
    return keep_success(db, PQexec(postgres_connection(db), sql), error);
}

static bool run_text(Db *db, const char *sql, GError **error)
{
    g_autoptr(PGresult) result = postgres_query(db, sql, NULL, error);
    return result != NULL;
}

static void postgres_close(Db *db)
{
    Postgres *postgres = (Postgres *)db;
    PQfreeCancel(postgres->canceller);
    PQfinish(postgres->connection);
    g_free(postgres);
}

static void ignore_notice(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const char *message)
{
}

/* libpq gives no code for a connection that failed. */
static bool fail_to_connect(const Db *db, GError **error)
{
    const char *message = PQerrorMessage(postgres_connection(db));
    bool may_pass = g_regex_match_simple(
        "refused|timeout|timed out|unreachable|No route|translate host|No such file|"
        "closed the connection|reset by peer|database system is|too many|slots are|max_wal_senders",
        message, G_REGEX_RAW, 0);
    db_fail(db, error, may_pass ? DAYBOOK_ERROR_UNREACHABLE : DAYBOOK_ERROR_FAILED, "%.*s",
            (int)strcspn(message, "\n"), message);
    return PQconnectionNeedsPassword(postgres_connection(db)) &&
           error_hint(error, "put it in the URL, as USER:${VARIABLE}@HOST, or in ~/.pgpass");
}

static Db *open_session(const Database *database, const char *replication, GError **error)
{
    /* The URL overrides what comes before it. A server that has vanished is noticed within a minute. */
    const char *const keys[] = {"fallback_application_name", "connect_timeout",  "keepalives_idle",
                                "keepalives_interval",       "keepalives_count", "dbname",
                                "client_encoding",           "replication",      NULL};
    const char *const values[] = {"daybook", "10", "30", "10", "3", database->url, "UTF8", replication, NULL};
    Postgres *postgres = g_new(Postgres, 1);
    *postgres =
        (Postgres){.db = {.database = database,
                          .dialect = {.quote = {'"', '"'}, .dollar_quotes = true, .nulls_last = true}},
                   .connection = PQconnectdbParams(keys, values, true)};
    Db *db = &postgres->db;
    PQsetNoticeProcessor(postgres->connection, ignore_notice, NULL);
    postgres->canceller = PQgetCancel(postgres->connection);
    bool is_open = PQstatus(postgres->connection) == CONNECTION_OK || fail_to_connect(db, error);
    g_autoptr(PGresult) settings = is_open ? postgres_script(db, SETTINGS, error) : NULL;
    if (settings)
        return db;
    postgres_close(db);
    return NULL;
}

static Db *postgres_connect(const Database *database, GError **error)
{
    return open_session(database, NULL, error);
}

Db *postgres_connect_sender(const Database *database, GError **error)
{
    return db_adopt(open_session(database, "database", error), database);
}

static void postgres_cancel(Db *db)
{
    char message[256];
    PQcancel(((Postgres *)db)->canceller, message, sizeof message);
}

/* COPY takes no parameters. A literal with no type gets that of its place, as a parameter would, and E'...'
 * reads the same under every setting. */
static void postgres_add_value(DbSql *sql, G_GNUC_UNUSED Db *db, G_GNUC_UNUSED DbKind kind, const char *text)
{
    g_string_append(sql->text, strchr(text, '\\') ? " E'" : " '");
    for (; *text; text++) {
        if (*text == '\'' || *text == '\\')
            g_string_append_c(sql->text, *text);
        g_string_append_c(sql->text, *text);
    }
    g_string_append_c(sql->text, '\'');
}

static bool postgres_run(Db *db, const DbSql *sql, GError **error)
{
    return run_text(db, sql->text->str, error);
}

static bool postgres_begin(Db *db, GError **error)
{
    return run_text(db, BEGIN, error);
}

static char *postgres_share(Db *db, GError **error)
{
    g_autoptr(PGresult) result = postgres_query(db, "SELECT pg_export_snapshot()", NULL, error);
    return result ? g_strdup(PQgetvalue(result, 0, 0)) : NULL;
}

static bool postgres_join(Db *db, const char *token, GError **error)
{
    g_autoptr(DbSql) sql = db_sql_new("SET TRANSACTION SNAPSHOT");
    postgres_add_value(sql, db, DB_TEXT, token);
    return postgres_begin(db, error) && postgres_run(db, sql, error);
}

static bool postgres_add_sample(DbSql *sql, G_GNUC_UNUSED Db *db, double share)
{
    g_string_append_printf(sql->text, "random() < %g::float8", share);
    return true;
}

static void postgres_add_page_sample(DbSql *sql, double share)
{
    g_string_append_printf(sql->text, " TABLESAMPLE SYSTEM (%g)", 100 * share);
}

static void postgres_add_pages(DbSql *sql, int64_t first, int64_t end)
{
    g_string_append_printf(sql->text, "ctid >= '(%" G_GINT64_FORMAT ",0)'", first);
    if (end)
        g_string_append_printf(sql->text, " AND ctid < '(%" G_GINT64_FORMAT ",0)'", end);
}

/* A row is hashed as its text, which every type has. The types' own hashes are faster, but that of a numeric
 * leaves out its sign. */
static bool postgres_add_digest(DbSql *sql, G_GNUC_UNUSED Db *db, const DbSql *query,
                                G_GNUC_UNUSED const GArray *columns)
{
    db_sql_add(sql, "SELECT count(*), sum(hashtextextended(ROW(q.*)::text COLLATE \"C\", 0)) FROM (");
    db_sql_add_sql(sql, query);
    db_sql_add(sql, "\n) q");
    return true;
}

static const char *product_of(const Db *db G_GNUC_UNUSED)
{
    return "postgresql";
}

const Driver postgres_driver = {
    .product = product_of,
    .connect = postgres_connect,
    .close = postgres_close,
    .cancel = postgres_cancel,
    .add_value = postgres_add_value,
    .run = postgres_run,
    .describe = postgres_describe,
    .read = postgres_read,
    .find_table = postgres_find_table,
    .ask_catalogue = postgres_ask_catalogue,
    .begin = postgres_begin,
    .share = postgres_share,
    .join = postgres_join,
    .add_sample = postgres_add_sample,
    .add_page_sample = postgres_add_page_sample,
    .add_pages = postgres_add_pages,
    .add_digest = postgres_add_digest,
};
