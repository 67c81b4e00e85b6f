/* What the binlog needs of each table. */
#include "replica/capture/binlog/binlog.h"

#include "replica/capture/binlog/server.h"

#include <mysqld_error.h>

/* As SHOW CREATE TABLE writes it: its name, all of it up to its actions, and one that changes rows. */
static const char CASCADING_KEY[] =
    "^  (CONSTRAINT (.+?) FOREIGN KEY \\(.+\\) REFERENCES .+\\))(?: ON \\w+ (?:RESTRICT|NO ACTION))?"
    " (ON (?:DELETE|UPDATE) (?:CASCADE|SET NULL|SET DEFAULT))[A-Z ]*,?$";

static bool check_engine(Db *db, const Shape *shape, GPtrArray *findings, GError **error)
{
    g_autofree char *where = binlog_where_table(db, shape->schema, shape->table);
    g_autofree char *engine = binlog_ask(
        db, error,
        "SELECT ENGINE FROM information_schema.TABLES WHERE %s AND ENGINE NOT IN "
        "(SELECT ENGINE FROM information_schema.ENGINES WHERE TRANSACTIONS = 'YES' AND XA = 'YES')",
        where);
    if (engine && *engine)
        findings_add(findings, shape->name, g_strdup_printf("ALTER TABLE %s ENGINE = InnoDB;", shape->quoted),
                     "%s is stored by %s, which has no snapshot that a copy could join to the binlog",
                     shape->name, engine);
    return engine != NULL;
}

/* From 9.6, MySQL can carry out foreign keys above its engines, and then logs what they do. */
static bool logs_cascades(const Db *db)
{
    g_autofree char *is_native = binlog_ask(db, NULL, "SELECT @@innodb_native_foreign_keys");
    return g_strcmp0(is_native, "0") == 0;
}

static void check_foreign_keys(const Db *db, const Shape *shape, const char *definition, GPtrArray *findings)
{
    g_autoptr(GRegex) regex = g_regex_new(CASCADING_KEY, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, definition, 0, &match) || logs_cascades(db))
        return;
    do {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        g_autofree char *schema = db_quote_name(db, shape->schema);
        findings_add(findings, shape->name,
                     g_strdup_printf("USE %s; ALTER TABLE %s DROP FOREIGN KEY %s; ALTER TABLE %s ADD %s; "
                                     "-- once the application, or a trigger, changes these rows itself",
                                     schema, shape->quoted, parts[2], shape->quoted, parts[1]),
                     "%s has the foreign key %s with %s, whose changes never reach the binlog", shape->name,
                     parts[2], parts[3]);
    } while (g_match_info_next(match, NULL));
}

static void check_definition(const Db *db, const Shape *shape, const char *definition, GPtrArray *findings)
{
    check_foreign_keys(db, shape, definition, findings);
    for (guint i = 0; !binlog_is_mariadb(db) && i < shape->columns->len; i++)
        if (g_str_has_prefix(SHAPE_DETAIL(shape, i)->declared, "vector"))
            findings_add(
                findings, shape->name,
                g_strdup_printf("leave it out with `skip: [%s]`", DB_COLUMN(shape->columns, i)->name),
                "%s has a VECTOR column, which cannot be copied", shape->name);
    if (strstr(definition, "/* mariadb-5.3 */") || strstr(definition, "/* 5.5 binary format */"))
        findings_add(findings, shape->name, g_strdup_printf("ALTER TABLE %s FORCE;", shape->quoted),
                     "%s has times in an old format, which the binlog does not describe", shape->name);
    if (strstr(definition, " unsigned GENERATED ALWAYS AS ROW END"))
        findings_add(findings, shape->name, g_strdup("use `capture: queue`"),
                     "%s is versioned by transaction ids, so its rows are not in the binlog", shape->name);
}

/* The server looks at the user's rights before it looks for the table, so this locks nothing. */
static void check_locking(const Db *db, const Shape *shape, const char *account, GPtrArray *findings)
{
    g_autofree char *schema = db_quote_name(db, shape->schema);
    g_autofree char *lock = g_strdup_printf("LOCK TABLES %s.`daybook_no such table` READ", schema);
    if (!mysql_db_run(db, lock, NULL) && mysql_errno(mysql_db_handle(db)) == ER_DBACCESS_DENIED_ERROR)
        findings_add(findings, shape->name,
                     g_strdup_printf("GRANT LOCK TABLES ON %s.* TO %s;", schema, account),
                     "the user may not lock %s for the moment in which a copy finds its place in the binlog",
                     shape->name);
}

bool binlog_check_table(Db *db, const Shape *shape, const char *account, GPtrArray *findings, GError **error)
{
    /* MariaDB's catalogue shows no foreign keys to a user who may only read. */
    g_autofree char *show = g_strconcat("SHOW CREATE TABLE ", shape->quoted, NULL);
    g_autoptr(MYSQL_RES) result = mysql_db_ask(db, show, NULL);
    unsigned failure = mysql_errno(mysql_db_handle(db));
    if (failure == ER_TABLEACCESS_DENIED_ERROR) {
        findings_add(findings, shape->name,
                     g_strdup_printf("GRANT SELECT ON %s TO %s;", shape->quoted, account),
                     "the user may not read all of %s", shape->name);
        return true;
    }
    if (!result) /* the stream notices by itself that a table is gone */
        return failure == ER_NO_SUCH_TABLE || failure == ER_BAD_DB_ERROR ||
               mysql_db_fail(db, mysql_db_handle(db), error);
    check_definition(db, shape, mysql_fetch_row(result)[1], findings);
    if (!binlog_is_mariadb(db))
        check_locking(db, shape, account, findings);
    return check_engine(db, shape, findings, error);
}
