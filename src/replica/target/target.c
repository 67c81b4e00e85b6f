/* A target's connection and its transactions. */
#include "replica/target/target_private.h"

enum {
    LONGEST_POSTGRES_STATEMENT = 1 << 30
};

bool target_run(Target *target, char *sql, GError **error)
{
    g_autofree char *taken = sql;
    return db_run_text(target->db, taken, error);
}

GPtrArray *target_ask(Target *target, char *sql, GError **error)
{
    g_autofree char *taken = sql;
    return db_ask_text(target->db, taken, error);
}

GArray *target_describe(Target *target, char *sql, GError **error)
{
    g_autoptr(DbSql) query = db_sql_new(sql);
    g_free(sql);
    return db_describe(target->db, query, error);
}

char *target_literal(const Target *target, const char *text)
{
    g_autoptr(GString) inner = g_string_new(text);
    g_string_replace(inner, "'", "''", 0);
    if (target->db->dialect.backslash_escapes)
        g_string_replace(inner, "\\", "\\\\", 0);
    return g_strdup_printf("'%s'", inner->str);
}

bool target_outcome(bool is_done, GError **error)
{
    if (!is_done && error && g_error_matches(*error, DAYBOOK_ERROR, DAYBOOK_ERROR_QUERY))
        (*error)->code = DAYBOOK_ERROR_INPUT;
    return is_done;
}

static bool choose_writer(Target *target, GError **error)
{
    const Driver *driver = target->database.driver;
    target->write = driver == &sqlite_driver ? sqlite_write
                    : driver == &odbc_driver ? odbc_write
                                             : literal_write;
    target->longest_statement = LONGEST_POSTGRES_STATEMENT;
    if (driver == &sqlite_driver)
        sqlite_target_wait_long(target);
    if (driver != &mysql_driver)
        return true;
    target->db->dialect.backslash_escapes = true; /* by the session's sql_mode */
    g_autoptr(GPtrArray) rows = db_ask_text(target->db, "SELECT @@max_allowed_packet - 16", error);
    if (rows)
        target->longest_statement = g_ascii_strtoull(DB_ANSWER(rows, 0, 0), NULL, 10);
    return rows != NULL;
}

/* SQLite does not wait for another connection that is also turning a new file to WAL. */
static bool run_setting(Target *target, const char *setting, GError **error)
{
    enum {
        TRIES = 100,
        PAUSE_MICROS = 20000
    };
    for (int i = 0; target->dialect->product == PRODUCT_SQLITE && i < TRIES; i++) {
        if (db_run_text(target->db, setting, NULL))
            return true;
        g_usleep(PAUSE_MICROS);
    }
    return db_run_text(target->db, setting, error);
}

Target *target_open(const Database *database, GError **error)
{
    g_autoptr(Target) target = g_new(Target, 1);
    *target = (Target){
        .database = *database,
        .layouts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)target_layout_free),
        .used_stages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .checked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    target->database.is_writable = true;
    if (database->driver == &sqlite_driver && !sqlite_target_make(database, error))
        return NULL;
    target->db = db_connect(&target->database, error);
    if (!target->db)
        return NULL;
    target->dialect = target_dialect_of(db_product(target->db));
    for (const char *const *setting = target->dialect->session; *setting; setting++)
        if (!run_setting(target, *setting, error))
            return NULL;
    return choose_writer(target, error) ? g_steal_pointer(&target) : NULL;
}

void target_close(Target *target)
{
    g_clear_pointer(&target->db, db_close);
    g_hash_table_unref(target->layouts);
    g_hash_table_unref(target->used_stages);
    g_hash_table_unref(target->checked);
    g_free(target);
}

Db *target_db(const Target *target)
{
    return target->db;
}

const char *target_dialect(const Target *target)
{
    return target->dialect->name;
}

char *target_quote(const Target *target, const char *table)
{
    g_autoptr(Layout) layout = layout_new(target->dialect, table, NULL);
    return g_strdup(layout->quoted);
}

/* SQLite's ODBC driver would not take the lock at the start. */
static bool leaves_it_to_odbc(const Target *target)
{
    return target->database.driver == &odbc_driver && target->dialect->product != PRODUCT_SQLITE;
}

bool target_begin(Target *target, GError **error)
{
    return leaves_it_to_odbc(target) ? odbc_target_begin(target, error)
                                     : db_run_text(target->db, target->dialect->begin, error);
}

bool target_commit(Target *target, GError **error)
{
    if (target->dialect->product == PRODUCT_POSTGRESQL)
        g_hash_table_remove_all(target->used_stages);
    return leaves_it_to_odbc(target) ? odbc_target_commit(target, error)
                                     : db_run_text(target->db, "COMMIT", error);
}
