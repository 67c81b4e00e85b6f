/* What the binlog needs of a server and its user. */
#include "replica/capture/binlog/binlog.h"

#include "replica/capture/binlog/dump.h"

#include <mysqld_error.h>

enum {
    LEAST_MARIADB = 100500,
    LEAST_MYSQL = 80014,
    AMPLE_SECONDS = 3 * 86400, /* a long weekend */
    ADVISED_SECONDS = 7 * 86400,
};

static const char VARIABLES[] =
    "SHOW GLOBAL VARIABLES WHERE Variable_name IN ('log_bin', 'log_bin_basename', 'binlog_format', "
    "'binlog_row_image', 'binlog_row_metadata', 'binlog_row_value_options', 'binlog_expire_logs_seconds', "
    "'log_slave_updates', 'log_replica_updates', 'server_id', 'server_uuid', 'sql_mode', 'wsrep_on', "
    "'binlog_storage_engine')";

static const struct {
    const char *name, *value, *purpose;
} SETTINGS[] = {
    {"binlog_format", "ROW", "has the rows that changed"},
    {"binlog_row_image", "FULL", "has whole rows"},
    {"binlog_row_metadata", "FULL", "names the columns"},
    {"binlog_row_value_options", "", "has whole JSON values"},
};

typedef struct {
    Db *db;
    const CaptureSpec *spec;
    GPtrArray *findings;
    GHashTable *variables;
    const char *account;
} Survey;

static GHashTable *ask_variables(const Db *db, GError **error)
{
    g_autoptr(MYSQL_RES) result = mysql_db_ask(db, VARIABLES, error);
    if (!result)
        return NULL;
    GHashTable *variables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (MYSQL_ROW row; (row = mysql_fetch_row(result));)
        g_hash_table_insert(variables, g_strdup(row[0]), g_strdup(row[1]));
    return variables;
}

static char *ask_account(Db *db, GError **error)
{
    g_autofree char *user = binlog_ask(db, error, "SELECT CURRENT_USER()");
    if (!user)
        return NULL;
    char *host = strrchr(user, '@');
    *host++ = '\0';
    g_autoptr(DbSql) account = db_sql_new("");
    db_sql_add_value(account, db, DB_TEXT, user);
    db_sql_add(account, "@");
    db_sql_add_value(account, db, DB_TEXT, host);
    return g_strdup(account->text->str);
}

/* "" for one that this server lacks. */
static const char *variable(const Survey *survey, const char *name)
{
    const char *value = g_hash_table_lookup(survey->variables, name);
    return value ? value : "";
}

static bool is_on(const Survey *survey, const char *name)
{
    return g_str_equal(variable(survey, name), "ON");
}

static char *setting_statement(const Survey *survey, const char *name, const char *value)
{
    const char *quote = g_ascii_isdigit(*value) ? "" : "'";
    return binlog_is_mariadb(survey->db)
               ? g_strdup_printf("SET GLOBAL %s = %s%s%s; -- and the same in the server's option file", name,
                                 quote, value, quote)
               : g_strdup_printf("SET PERSIST %s = %s%s%s;", name, quote, value, quote);
}

static char *restart_step(const char *change)
{
    return g_strdup_printf("%s under [mysqld] in the server's option file, and restart the server", change);
}

static void check_settings(const Survey *survey)
{
    if (!is_on(survey, "log_bin"))
        findings_add(survey->findings, NULL, restart_step("put log_bin = binlog"),
                     "log_bin is OFF, so the server keeps no log of its changes");
    if (*variable(survey, "binlog_storage_engine"))
        findings_add(survey->findings, NULL, restart_step("remove binlog_storage_engine"),
                     "the binlog is stored by an engine, and only its own files can be read");
    for (size_t i = 0; i < G_N_ELEMENTS(SETTINGS); i++)
        if (!g_str_equal(variable(survey, SETTINGS[i].name), SETTINGS[i].value))
            findings_add(survey->findings, NULL,
                         setting_statement(survey, SETTINGS[i].name, SETTINGS[i].value),
                         "%s is %s, and must be '%s' so that the binlog %s", SETTINGS[i].name,
                         variable(survey, SETTINGS[i].name), SETTINGS[i].value, SETTINGS[i].purpose);
    if (strstr(variable(survey, "sql_mode"), "PAD_CHAR_TO_FULL_LENGTH"))
        findings_add(
            survey->findings, NULL,
            g_strdup("SET GLOBAL sql_mode = REPLACE(@@global.sql_mode, 'PAD_CHAR_TO_FULL_LENGTH', '');"),
            "sql_mode has PAD_CHAR_TO_FULL_LENGTH, so a copy and a change would differ in their spaces");
}

static void check_retention(const Survey *survey)
{
    static const char NAME[] = "binlog_expire_logs_seconds";
    int64_t seconds = g_ascii_strtoll(variable(survey, NAME), NULL, 10);
    g_autofree char *advised = g_strdup_printf("%d", ADVISED_SECONDS);
    if (seconds > 0 && seconds < AMPLE_SECONDS)
        findings_add(survey->findings, NULL, setting_statement(survey, NAME, advised),
                     "%s is %" G_GINT64_FORMAT ", so after a longer stop the tables must be copied again",
                     NAME, seconds)
            ->is_warning = true;
}

/* Seeing whether a server is a replica takes a right that the user may lack. Whether it is one now does not.
 */
static bool is_replica(const Survey *survey)
{
    bool is_mariadb = binlog_is_mariadb(survey->db);
    g_autoptr(MYSQL_RES) sources =
        mysql_db_ask(survey->db, is_mariadb ? "SHOW ALL SLAVES STATUS" : "SHOW REPLICA STATUS", NULL);
    if (sources)
        return mysql_num_rows(sources) > 0;
    g_autoptr(MYSQL_RES) running =
        mysql_db_ask(survey->db,
                     is_mariadb ? "SHOW GLOBAL STATUS WHERE Variable_name = 'Slaves_running' AND Value <> '0'"
                                : "SHOW SLAVE STATUS",
                     NULL);
    return running && mysql_num_rows(running) > 0;
}

static void check_relaying(const Survey *survey)
{
    if (is_on(survey, "log_slave_updates") || is_on(survey, "log_replica_updates"))
        return;
    if (is_on(survey, "wsrep_on") || is_replica(survey))
        findings_add(survey->findings, NULL,
                     restart_step(g_hash_table_contains(survey->variables, "log_replica_updates")
                                      ? "put log_replica_updates = ON"
                                      : "put log_slave_updates = ON"),
                     "the server is a replica, and leaves what it receives out of its own binlog");
}

static bool lists(const char *list, const char *name)
{
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    return g_strv_contains((const char *const *)names, name);
}

static void check_filters(const Survey *survey, const char *logged, const char *ignored)
{
    if (!*logged && !*ignored)
        return;
    const char *filter = *logged ? "binlog_do_db" : "binlog_ignore_db";
    g_autofree char *removal = g_strconcat("remove ", filter, NULL);
    for (size_t i = 0; i < survey->spec->count; i++) {
        const Shape *shape = survey->spec->tables[i].shape;
        if (*logged ? !lists(logged, shape->schema) : lists(ignored, shape->schema))
            findings_add(survey->findings, shape->name, restart_step(removal),
                         "%s keeps %s out of the binlog", filter, shape->name);
    }
    findings_add(survey->findings, NULL, restart_step(removal),
                 "%s hides a TRUNCATE or an ALTER TABLE from a session whose own database is not logged",
                 filter)
        ->is_warning = true;
}

static bool check_log(const Survey *survey, GError **error)
{
    const Db *db = survey->db;
    g_autoptr(GError) failure = NULL;
    g_autoptr(MYSQL_RES) status = mysql_db_ask(db, binlog_status_statement(db), NULL);
    if (!status && mysql_errno(mysql_db_handle(db)) != ER_SPECIFIC_ACCESS_DENIED_ERROR)
        return mysql_db_fail(db, mysql_db_handle(db), error);
    MYSQL_ROW row = status ? mysql_fetch_row(status) : NULL;
    if (row)
        check_filters(survey, row[2], row[3]);
    if (!dump_try(db->database, &failure) && failure->code == DAYBOOK_ERROR_UNREACHABLE) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (!status || g_error_matches(failure, DAYBOOK_ERROR, DAYBOOK_ERROR_DENIED))
        findings_add(
            survey->findings, NULL,
            g_strdup_printf("GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO %s;", survey->account),
            "the user may not read the binlog");
    return true;
}

static char *origin_of(const Survey *survey)
{
    const char *uuid = variable(survey, "server_uuid");
    g_autofree char *log = g_path_get_basename(variable(survey, "log_bin_basename"));
    return g_strdup_printf("%s of server %s", log, *uuid ? uuid : variable(survey, "server_id"));
}

bool binlog_check(Db *db, const CaptureSpec *spec, CaptureCheck *check, GError **error)
{
    if (mysql_get_server_version(mysql_db_handle(db)) <
        (binlog_is_mariadb(db) ? LEAST_MARIADB : LEAST_MYSQL)) {
        findings_add(check->findings, NULL, g_strdup("upgrade the server, or use `capture: queue`"),
                     "reading the binlog takes MariaDB 10.5 or MySQL 8.0.14, and the server is %s",
                     mysql_get_server_info(mysql_db_handle(db)));
        return true;
    }
    g_autoptr(GHashTable) variables = ask_variables(db, error);
    g_autofree char *account = variables ? ask_account(db, error) : NULL;
    if (!account)
        return false;
    Survey survey = {db, spec, check->findings, variables, account};
    check_settings(&survey);
    check_retention(&survey);
    check_relaying(&survey);
    if (is_on(&survey, "log_bin")) {
        check->origin = origin_of(&survey);
        if (!check_log(&survey, error))
            return false;
    }
    for (size_t i = 0; i < spec->count; i++)
        if (!binlog_check_table(db, spec->tables[i].shape, account, check->findings, error))
            return false;
    return true;
}
