/* A queue in Oracle 12.2 or later. It has never been run. Keys are noted as text, in
 * formats that no session's settings change. */
#include "replica/capture/queue/queue.h"

#define POINT "'NLS_NUMERIC_CHARACTERS=''.,'''"
#define MOMENT "'SYYYY-MM-DD HH24:MI:SS.FF9'"

static const KeyForm FORMS[] = {
    {"^DATE", "TO_CHAR({v}, 'SYYYY-MM-DD HH24:MI:SS')", "TO_DATE({v}, 'SYYYY-MM-DD HH24:MI:SS')"},
    {"TIME ZONE", "TO_CHAR(SYS_EXTRACT_UTC({v}), " MOMENT ")",
     "FROM_TZ(TO_TIMESTAMP({v}, " MOMENT "), '+00:00')"},
    {"^TIMESTAMP", "TO_CHAR({v}, " MOMENT ")", "TO_TIMESTAMP({v}, " MOMENT ")"},
    {"^(NUMBER|DECIMAL|INTEGER|FLOAT)", "TO_CHAR({v}, 'TM9', " POINT ")", "TO_NUMBER({v})"},
    {"^RAW", "RAWTOHEX({v})", "HEXTORAW({v})"},
    {"^N", "ASCIISTR({v})", "UNISTR({v})"},
    {"", "{v}", "{v}"},
};

/* A trigger runs with the rights of its owner. Inside a literal, no driver takes :NEW for a parameter. */
static void add_triggers(const Queue *queue, const QueueTable *table, GPtrArray *statements)
{
    static const char TRIGGER[] =
        "CREATE OR REPLACE TRIGGER {\"home\"}.\"{stem}r\" AFTER INSERT OR UPDATE OR DELETE ON {table} FOR "
        "EACH ROW\n"
        "BEGIN\n"
        "  IF NOT DELETING THEN INSERT INTO {queue} (tag, {stored}) VALUES ({'tag'}, {new}); END IF;\n"
        "  IF DELETING OR (UPDATING AND ({moved})) THEN\n"
        "    INSERT INTO {queue} (tag, {stored}) VALUES ({'tag'}, {old});\n"
        "  END IF;\n"
        "END;";
    g_autofree char *old = queue_noted_key(queue, table, FORMS, ":OLD", "{v}");
    g_autofree char *new = queue_noted_key(queue, table, FORMS, ":NEW", "{v}");
    g_autofree char *moved = queue_each_key(queue, table, ":OLD.{key} <> :NEW.{key}", " OR ");
    g_autofree char *trigger =
        queue_fill(queue, table, TRIGGER, "old", old, "new", new, "moved", moved, NULL);
    g_ptr_array_add(statements,
                    queue_fill(queue, table, "BEGIN EXECUTE IMMEDIATE {'it'}; END;", "it", trigger, NULL));
}

static bool type_keys(const Queue *queue, QueueTable *table, GError **error G_GNUC_UNUSED)
{
    for (guint i = 0; i < table->columns->len; i++) {
        g_autofree char *value = g_strdup_printf("q.k%u", i + 1);
        g_ptr_array_add(table->typed,
                        queue_fill(queue, table, queue_key_form(FORMS, table, i)->typed, "v", value, NULL));
    }
    return true;
}

#define LACKS(right) " NOT EXISTS (SELECT 1 FROM SESSION_PRIVS WHERE PRIVILEGE IN (" right "))"

const QueueDialect queue_oracle = {
    .clock =
        "SELECT ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE '1970-01-01') * 86400) * 1000000"
        " + TO_NUMBER(TO_CHAR(SYSTIMESTAMP, 'FF6')) FROM DUAL",
    .patience = "ALTER SESSION SET DDL_LOCK_TIMEOUT = 1",
    .home = "SELECT USER FROM DUAL",
    .exists = "SELECT 1 FROM USER_TABLES WHERE TABLE_NAME = {'name'}",
    .key_type = "VARCHAR2(4000)",
    .create =
        {"CREATE TABLE {queue} (tag VARCHAR2(16), id NUMBER(18) GENERATED ALWAYS AS IDENTITY (CACHE 1000),"
         " {columns}, PRIMARY KEY (tag, id))"},
    .triggers =
        "SELECT TABLE_OWNER, TABLE_NAME, TRIGGER_NAME, CASE STATUS WHEN 'ENABLED' THEN '1' ELSE '0' END"
        " FROM USER_TRIGGERS",
    .letters = "r",
    .drop_trigger = "DROP TRIGGER {\"home\"}.{\"trigger\"}",
    .faults =
        "SELECT 'the user may not make a queue', 'GRANT CREATE TABLE, CREATE SEQUENCE TO \"' || USER || "
        "'\";', '0'"
        " FROM DUAL WHERE" LACKS("'CREATE TABLE'") " OR" LACKS(
            "'CREATE SEQUENCE'") " UNION ALL"
                                 " SELECT 'TRUNCATE, direct-path loads and changes of partitions fire no "
                                 "trigger in Oracle',"
                                 " 'after any of those, copy the table again with --copy', '1' FROM DUAL",
    .table_faults =
        "SELECT 'is a table on which the user may not make triggers', 'GRANT CREATE '"
        " || CASE USER WHEN {'schema'} THEN '' ELSE 'ANY ' END || 'TRIGGER TO \"' || USER || '\";', '0'"
        " FROM DUAL WHERE" LACKS("'CREATE ANY TRIGGER', CASE USER WHEN {'schema'} THEN 'CREATE TRIGGER' END"),
    .type_keys = type_keys,
    .add_triggers = add_triggers,
};
