/* A queue in MySQL or MariaDB. Keys are noted as bytes, which fit whatever their type becomes. */
#include "replica/capture/queue/queue.h"

static const KeyForm FORMS[] = {
    {"^timestamp", "UNIX_TIMESTAMP({v})", "FROM_UNIXTIME(CAST({v} AS DECIMAL(20, 6)))"},
    {"^datetime", "{v}", "CAST({v} AS DATETIME(6))"},
    {"^date", "{v}", "CAST({v} AS DATE)"},
    {"^time", "{v}", "CAST({v} AS TIME({fraction}))"},
    {"^bigint.*unsigned", "{v}", "CAST({v} AS UNSIGNED)"},
    {"^((tiny|small|medium|big)?int|year)", "{v}", "CAST({v} AS SIGNED)"},
    {"^decimal", "{v}", "CAST({v} AS DECIMAL(65, {scale}))"},
    {"^float", "{v} + 0e0", "CAST({v} AS FLOAT)"},
    {"^double", "{v}", "({v} + 0e0)"},
    {"binary|blob", "{v}", "{v}"},
    {"^(uuid|inet)", "CAST({v} AS CHAR)", "CONVERT({v} USING utf8mb4)"},
    {"", "CONVERT({v} USING utf8mb4)",
     "CONVERT(CONVERT({v} USING utf8mb4) USING {charset}) COLLATE {collation}"},
};

/* If a column of the key is gone, the write goes on and the whole table is noted. It also goes on if the
 * queue is gone, which the next check notices. A trigger runs with the rights of the user who made it. */
#define TRIGGER(letter, event, steps)                                                                        \
    "CREATE TRIGGER {\"schema\"}.{stem}" letter " AFTER " event " ON {table} FOR EACH ROW BEGIN\n"           \
    "  DECLARE EXIT HANDLER FOR 1146 BEGIN END;\n"                                                           \
    "  BEGIN\n"                                                                                              \
    "    DECLARE EXIT HANDLER FOR 1054 INSERT INTO {queue} (tag) VALUES ({'tag'});\n" steps "  END;\n"       \
    "END"
#define NOTE(key) "    INSERT INTO {queue} (tag, {stored}) VALUES ({'tag'}, " key ");\n"

static void add_triggers(const Queue *queue, const QueueTable *table, GPtrArray *statements)
{
    static const char *const TRIGGERS[] = {
        TRIGGER("i", "INSERT", NOTE("{new}")),
        TRIGGER("u", "UPDATE",
                NOTE("{new}") "    IF NOT (({old}) <=> ({new})) THEN\n  " NOTE("{old}") "    END IF;\n"),
        TRIGGER("d", "DELETE", NOTE("{old}")),
    };
    g_autofree char *old = queue_noted_key(queue, table, FORMS, "OLD", "CAST({v} AS BINARY)");
    g_autofree char *new = queue_noted_key(queue, table, FORMS, "NEW", "CAST({v} AS BINARY)");
    for (size_t i = 0; i < G_N_ELEMENTS(TRIGGERS); i++)
        g_ptr_array_add(statements, queue_fill(queue, table, TRIGGERS[i], "old", old, "new", new, NULL));
}

#define OF_THE_TABLE " WHERE TABLE_SCHEMA = {'schema'} AND TABLE_NAME = {'bare'}"

/* Only in the column's own collation can its index find a text. */
static bool type_keys(const Queue *queue, QueueTable *table, GError **error)
{
    for (guint i = 0; i < table->columns->len; i++) {
        g_autoptr(GPtrArray) rows =
            queue_ask(queue->db,
                      queue_fill(queue, table,
                                 "SELECT MIN(CHARACTER_SET_NAME), MIN(COLLATION_NAME), MIN(NUMERIC_SCALE),"
                                 " MIN(DATETIME_PRECISION) FROM information_schema.COLUMNS" OF_THE_TABLE
                                 " AND COLUMN_NAME = {'key'}",
                                 "key", DB_COLUMN(table->columns, i)->name, NULL),
                      error);
        if (!rows)
            return false;
        g_autofree char *value = g_strdup_printf("q.k%u", i + 1);
        g_ptr_array_add(table->typed,
                        queue_fill(queue, table, queue_key_form(FORMS, table, i)->typed, "v", value,
                                   "charset", DB_ANSWER(rows, 0, 0), "collation", DB_ANSWER(rows, 0, 1),
                                   "scale", DB_ANSWER(rows, 0, 2), "fraction", DB_ANSWER(rows, 0, 3), NULL));
    }
    return true;
}

/* Whether a line of SHOW GRANTS gives the right in that schema, whose name there is a pattern of LIKE. */
static bool is_granted_by(const char *line, const char *right, const char *schema)
{
    g_autofree char *form = g_strdup_printf(
        "^GRANT (?:.*, )?(?:ALL PRIVILEGES|%s)(?:, .*?)? ON [`\"]?(.*?)[`\"]?\\.[*`\"].*", right);
    g_auto(GStrv) parts = g_regex_split_simple(form, line, 0, 0);
    if (g_strv_length(parts) < 2)
        return false;
    g_autoptr(GString) pattern = g_string_new(g_strdelimit(g_strdelimit(parts[1], "%", '*'), "_", '?'));
    g_string_replace(pattern, "\\", "", 0);
    return g_pattern_match_simple(pattern->str, schema);
}

static char *lacking_rights(const GPtrArray *grants, const char *rights, const char *schema)
{
    g_auto(GStrv) each = g_strsplit(rights, " ", -1);
    GPtrArray *lacking = g_ptr_array_new();
    for (char **right = each; *right; right++) {
        bool is_granted = false;
        for (guint i = 0; i < grants->len; i++)
            is_granted = is_granted || is_granted_by(DB_ANSWER(grants, i, 0), *right, schema);
        if (!is_granted)
            g_ptr_array_add(lacking, g_strdup(*right));
    }
    return queue_join(lacking, ", ");
}

static void check_rights(const Queue *queue, const GPtrArray *grants, const char *user,
                         const QueueTable *table, GPtrArray *findings)
{
    const Shape *shape = table ? table->of->shape : NULL;
    g_autofree char *lacking = table
                                   ? lacking_rights(grants, "SELECT TRIGGER", shape->schema)
                                   : lacking_rights(grants, "SELECT INSERT DELETE CREATE DROP", queue->home);
    g_autofree char *name = g_strndup(user, (size_t)(strrchr(user, '@') - user));
    if (*lacking)
        findings_add(findings, table ? shape->name : NULL,
                     queue_fill(queue, table,
                                table ? "GRANT {rights} ON {table} TO {'user'}@{'host'};"
                                      : "GRANT {rights} ON {\"home\"}.* TO {'user'}@{'host'};",
                                "rights", lacking, "user", name, "host", strrchr(user, '@') + 1, NULL),
                     "the user lacks %s for %s", lacking, table ? shape->name : "the queue");
}

/* SHOW GRANTS includes those of roles, which information_schema does not. */
static bool check(const Queue *queue, GPtrArray *findings, GError **error)
{
    for (size_t i = 0; i < queue->spec->count; i++) {
        const QueueTable *table = &queue->tables[i];
        for (guint key = 0; key < table->columns->len; key++)
            if (g_ascii_strncasecmp(
                    SHAPE_DETAIL(table->of->shape, SHAPE_KEY(table->of->shape, key))->declared, "bit", 3) ==
                0)
                findings_add(findings, table->of->shape->name,
                             g_strdup("name another `key`, or use `capture: log`"),
                             "%s has a BIT in its key, which a queue cannot note", table->of->shape->name);
    }
    g_autoptr(GPtrArray) grants = queue_ask(queue->db, g_strdup("SHOW GRANTS"), NULL);
    g_autoptr(GPtrArray) user = queue_ask(queue->db, g_strdup("SELECT CURRENT_USER()"), error);
    if (!user || !grants || !queue->home)
        return user != NULL;
    check_rights(queue, grants, DB_ANSWER(user, 0, 0), NULL, findings);
    for (size_t i = 0; i < queue->spec->count; i++)
        check_rights(queue, grants, DB_ANSWER(user, 0, 0), &queue->tables[i], findings);
    return true;
}

const QueueDialect queue_mysql = {
    .clock = "SELECT CAST(UNIX_TIMESTAMP(NOW(6)) * 1000000 AS SIGNED)",
    .patience =
        "SET lock_wait_timeout = 1, sql_mode = REPLACE(REPLACE(REPLACE(@@sql_mode, 'TRADITIONAL', ''),"
        " 'NO_ZERO_DATE', ''), 'NO_ZERO_IN_DATE', '')",
    /* A lock on a gap would hold the application's triggers up, and a scan would wait for their entries. */
    .for_delete = "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED",
    .delete = "DELETE {queue} FROM {queue} FORCE INDEX (PRIMARY)",
    .home = "SELECT DATABASE()",
    .exists =
        "SELECT 1 FROM information_schema.TABLES WHERE TABLE_SCHEMA = {'home'} AND TABLE_NAME = {'name'}",
    .key_type = "LONGBLOB",
    .create = {"CREATE TABLE {queue} (id BIGINT AUTO_INCREMENT PRIMARY KEY, tag CHAR(16) CHARACTER SET ascii "
               "NOT NULL,"
               " {columns}, KEY (tag)) ENGINE = InnoDB"},
    .triggers = "SELECT TRIGGER_SCHEMA, EVENT_OBJECT_TABLE, TRIGGER_NAME, 1 FROM information_schema.TRIGGERS"
                " WHERE INSTR(ACTION_STATEMENT, {'queue'})",
    .letters = "iud",
    .drop_trigger = "DROP TRIGGER IF EXISTS {\"schema\"}.{trigger}",
    .faults = "SELECT 'the source names no database, in which a queue could be', 'add one to its URL', 0"
              " FROM DUAL WHERE DATABASE() IS NULL UNION ALL"
              " SELECT 'while the binlog is on, only a user with SUPER may make triggers',"
              " 'SET GLOBAL log_bin_trust_function_creators = 1;', 0"
              " FROM DUAL WHERE @@log_bin AND NOT @@log_bin_trust_function_creators AND NOT EXISTS (SELECT 1"
              " FROM information_schema.USER_PRIVILEGES WHERE PRIVILEGE_TYPE = 'SUPER'"
              " AND REPLACE(GRANTEE, '''', '') = CURRENT_USER()) AND NOT EXISTS (SELECT 1"
              " FROM information_schema.TRIGGERS WHERE INSTR(ACTION_STATEMENT, {'queue'})) UNION ALL"
              " SELECT 'TRUNCATE, and dropping or exchanging a partition, fire no trigger in MySQL',"
              " 'after any of those, copy the table again with --copy', 1",
    .table_faults =
        "SELECT CONCAT('is stored by ', IFNULL(ENGINE, 'no engine'), ', which has no transactions'),"
        " CONCAT('ALTER TABLE ', {'table'}, ' ENGINE = InnoDB;'), 0 FROM "
        "information_schema.TABLES" OF_THE_TABLE " AND IFNULL(ENGINE, '') NOT IN (SELECT ENGINE FROM "
        "information_schema.ENGINES WHERE TRANSACTIONS = 'YES')"
        " UNION ALL SELECT CONCAT('is changed by the cascade of its foreign key ', CONSTRAINT_NAME,"
        " ', which fires no trigger'), CONCAT('ALTER TABLE ', {'table'}, ' DROP FOREIGN KEY `',"
        " REPLACE(CONSTRAINT_NAME, '`', '``'), '`; and add it again without CASCADE or SET NULL'), 0"
        " FROM information_schema.REFERENTIAL_CONSTRAINTS WHERE CONSTRAINT_SCHEMA = {'schema'} AND "
        "TABLE_NAME = {'bare'}"
        " AND (DELETE_RULE IN ('CASCADE', 'SET NULL') OR UPDATE_RULE IN ('CASCADE', 'SET NULL'))",
    .check = check,
    .type_keys = type_keys,
    .add_triggers = add_triggers,
};
