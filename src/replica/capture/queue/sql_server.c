/* A queue in SQL Server 2016 or later. It has never been run. Keys are noted as
 * sql_variant, which keeps their types. */
#include "replica/capture/queue/queue.h"

/* NOCOUNT keeps the trigger's rows out of the count that the writer gets. */
static void add_triggers(const Queue *queue, const QueueTable *table, GPtrArray *statements)
{
    static const char TRIGGER[] =
        "CREATE TRIGGER {\"schema\"}.{stem}r ON {table} WITH EXECUTE AS SELF AFTER INSERT, UPDATE, DELETE "
        "AS\n"
        "BEGIN\n"
        "  SET NOCOUNT ON;\n"
        "  INSERT INTO {queue} (tag, {stored}) SELECT {'tag'}, {keys} FROM inserted;\n"
        "  IF NOT EXISTS (SELECT 1 FROM inserted) OR {moved}\n"
        "    INSERT INTO {queue} (tag, {stored}) SELECT {'tag'}, {keys} FROM deleted;\n"
        "END";
    g_autofree char *keys = queue_each_key(queue, table, "{key}", ", ");
    g_autofree char *moved = queue_each_key(queue, table, "UPDATE({key})", " OR ");
    g_autofree char *trigger = queue_fill(queue, table, TRIGGER, "keys", keys, "moved", moved, NULL);
    /* CREATE TRIGGER must be alone in its batch. */
    g_ptr_array_add(statements, queue_fill(queue, table, "EXEC ({'it'})", "it", trigger, NULL));
}

static bool type_keys(const Queue *queue, QueueTable *table, GError **error)
{
    g_autofree char *keys = queue_each_key(queue, table, "{key}", ", ");
    g_autofree char *select = queue_fill(queue, table, "SELECT {keys} FROM {table}", "keys", keys, NULL);
    g_autoptr(GPtrArray) rows = queue_ask(
        queue->db,
        queue_fill(queue, table,
                   "SELECT CONCAT('CAST(q.k', column_ordinal, ' AS ', system_type_name, ')',"
                   " ' COLLATE ' + collation_name) FROM sys.dm_exec_describe_first_result_set({'select'},"
                   " NULL, 0) ORDER BY column_ordinal",
                   "select", select, NULL),
        error);
    for (guint i = 0; rows && i < table->columns->len; i++)
        g_ptr_array_add(table->typed, g_strdup(i < rows->len ? DB_ANSWER(rows, i, 0) : "NULL"));
    return rows != NULL;
}

#define SEQUENCE "{\"home\"}.{name}_ids"

const QueueDialect queue_sql_server = {
    .clock = "SELECT DATEDIFF_BIG(microsecond, CAST('1970-01-01' AS datetime2), SYSUTCDATETIME())",
    .delete = "DELETE {queue} FROM {queue} WITH (ROWLOCK, FORCESEEK)",
    .has_loose_keys = true,
    .home = "SELECT SCHEMA_NAME()",
    .exists = "SELECT 1 WHERE OBJECT_ID({'queue'}) IS NOT NULL",
    .key_type = "sql_variant NULL",
    /* An IDENTITY would change the @@IDENTITY that the writer reads. */
    .create =
        {"IF NOT EXISTS (SELECT 1 FROM sys.sequences WHERE name = '{name}_ids')"
         " CREATE SEQUENCE " SEQUENCE " AS bigint START WITH 1 CACHE 1000",
         "CREATE TABLE {queue} (tag nchar(16) NOT NULL, id bigint NOT NULL DEFAULT NEXT VALUE FOR " SEQUENCE
         ","
         " {columns}, PRIMARY KEY (tag, id))"},
    .drop = "IF EXISTS (SELECT 1 FROM sys.sequences WHERE name = '{name}_ids') DROP SEQUENCE " SEQUENCE,
    .triggers = "SELECT OBJECT_SCHEMA_NAME(parent_id), OBJECT_NAME(parent_id), name, 1 - is_disabled"
                " FROM sys.triggers WHERE parent_class = 1",
    .letters = "r",
    .drop_trigger = "DROP TRIGGER IF EXISTS {\"schema\"}.{trigger}",
    .faults =
        "SELECT 'the database allows no snapshots, so parts of transactions would show',"
        " 'ALTER DATABASE ' + QUOTENAME(name) + ' SET ALLOW_SNAPSHOT_ISOLATION ON;', 0"
        " FROM sys.databases WHERE database_id = DB_ID() AND snapshot_isolation_state <> 1 UNION ALL"
        " SELECT 'the user may not make a queue', 'GRANT CREATE TABLE TO ' + QUOTENAME(USER_NAME()) +"
        " '; GRANT CONTROL ON SCHEMA::' + QUOTENAME(SCHEMA_NAME()) + ' TO ' + QUOTENAME(USER_NAME()) + ';', 0"
        " WHERE HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'CREATE TABLE') = 0"
        " OR HAS_PERMS_BY_NAME(QUOTENAME(SCHEMA_NAME()), 'SCHEMA', 'CONTROL') = 0 UNION ALL"
        " SELECT 'TRUNCATE, bulk loads and switching a partition fire no trigger in SQL Server',"
        " 'after any of those, copy the table again with --copy', 1 UNION ALL"
        " SELECT 'SQL Server refuses an OUTPUT clause without INTO on a table that has a trigger',"
        " 'make sure that the application has none, or name a change table as `queue`', 1",
    .table_faults = "SELECT 'is a table on which the user may not make triggers',"
                    " 'GRANT ALTER ON ' + {'table'} + ' TO ' + QUOTENAME(USER_NAME()) + ';', 0"
                    " WHERE HAS_PERMS_BY_NAME({'table'}, 'OBJECT', 'ALTER') = 0",
    .type_keys = type_keys,
    .add_triggers = add_triggers,
};
