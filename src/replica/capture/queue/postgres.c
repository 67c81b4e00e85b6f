/* A queue in PostgreSQL. Keys are noted as text, which fits whatever their type becomes. */
#include "replica/capture/queue/queue.h"

/* The settings make every type's text exact, whatever the writer's session has. If a column of the key is
 * gone or has changed, the write goes on and the whole table is noted. That block writes nothing, so it takes
 * no id for a subtransaction. */
static const char FUNCTION[] =
    "CREATE OR REPLACE FUNCTION {\"home\"}.{stem}() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER"
    " SET search_path = pg_catalog, pg_temp SET DateStyle = ISO SET IntervalStyle = iso_8601"
    " SET extra_float_digits = 3 SET lc_monetary FROM CURRENT AS {'body'}";

static const char BODY[] = "\nDECLARE earlier text[] COLLATE \"C\"; later text[] COLLATE \"C\";\n"
                           "BEGIN\n"
                           "  BEGIN\n"
                           "    IF TG_OP IN ('UPDATE', 'DELETE') THEN earlier := ARRAY[{old}]; END IF;\n"
                           "    IF TG_OP IN ('INSERT', 'UPDATE') THEN later := ARRAY[{new}]; END IF;\n"
                           "  EXCEPTION WHEN undefined_column OR datatype_mismatch THEN earlier := NULL;\n"
                           "  END;\n"
                           "  IF earlier IS NOT NULL AND earlier IS DISTINCT FROM later THEN\n"
                           "    INSERT INTO {queue} (tag, {stored}) VALUES ({'tag'}, {earlier});\n"
                           "  END IF;\n"
                           "  IF later IS NOT NULL OR earlier IS NULL THEN\n"
                           "    INSERT INTO {queue} (tag, {stored}) VALUES ({'tag'}, {later});\n"
                           "  END IF;\n"
                           "  RETURN NULL;\n"
                           "END";

/* The condition makes the trigger depend on the queue, which then cannot be dropped from under it. ALWAYS is
 * for sessions whose session_replication_role is replica. */
static const char *const TRIGGERS[] = {
    "REVOKE ALL ON FUNCTION {\"home\"}.{stem}() FROM PUBLIC",
    "CREATE TRIGGER {stem}r AFTER INSERT OR UPDATE OR DELETE ON {table} FOR EACH ROW"
    " WHEN ({'queue'}::regclass IS NOT NULL) EXECUTE FUNCTION {\"home\"}.{stem}()",
    "CREATE TRIGGER {stem}t AFTER TRUNCATE ON {table}"
    " WHEN ({'queue'}::regclass IS NOT NULL) EXECUTE FUNCTION {\"home\"}.{stem}()",
    "ALTER TABLE {table} ENABLE ALWAYS TRIGGER {stem}r, ENABLE ALWAYS TRIGGER {stem}t",
};

static void add_triggers(const Queue *queue, const QueueTable *table, GPtrArray *statements)
{
    g_autofree char *old = queue_each_key(queue, table, "OLD.{key}::text COLLATE \"C\"", ", ");
    g_autofree char *new = queue_each_key(queue, table, "NEW.{key}::text COLLATE \"C\"", ", ");
    g_autofree char *earlier = queue_each_key(queue, table, "earlier[{n}]", ", ");
    g_autofree char *later = queue_each_key(queue, table, "later[{n}]", ", ");
    g_autofree char *body =
        queue_fill(queue, table, BODY, "old", old, "new", new, "earlier", earlier, "later", later, NULL);
    g_ptr_array_add(statements, queue_fill(queue, table, FUNCTION, "body", body, NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(TRIGGERS); i++)
        g_ptr_array_add(statements, queue_fill(queue, table, TRIGGERS[i], NULL));
}

static bool type_keys(const Queue *queue, QueueTable *table, GError **error)
{
    for (guint i = 0; i < table->columns->len; i++) {
        g_autoptr(GPtrArray) rows = queue_ask(
            queue->db,
            queue_fill(queue, table,
                       "SELECT coalesce(min(format_type(atttypid, atttypmod)), 'text') FROM pg_attribute"
                       " WHERE attrelid = to_regclass({'table'}) AND attname = {'key'}",
                       "key", DB_COLUMN(table->columns, i)->name, NULL),
            error);
        if (!rows)
            return false;
        g_ptr_array_add(table->typed, g_strdup_printf("CAST(q.k%u AS %s)", i + 1, DB_ANSWER(rows, 0, 0)));
    }
    return true;
}

#define CLASSES "pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace"
#define FAULTS(rows)                                                                                         \
    "SELECT problem, mend, is_warning FROM " rows " AS found (holds, problem, mend, is_warning) WHERE holds"

const QueueDialect queue_postgres = {
    .clock = "SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint",
    /* Below deadlock_timeout, so that in a deadlock it is daybook that gives way. */
    .patience = "SET lock_timeout = 800",
    /* To an earlier snapshot, a table that has been rewritten looks empty. */
    .lock = "LOCK TABLE {table} IN ACCESS SHARE MODE",
    .home = "SELECT coalesce((SELECT nspname FROM " CLASSES " WHERE pg_class.oid = to_regclass({'name'})),"
            " current_schema(), 'public')",
    .exists = "SELECT 1 FROM " CLASSES " WHERE nspname = {'home'} AND relname = {'name'}",
    .key_type = "text",
    .create =
        {"CREATE TABLE {queue} (tag text COLLATE \"C\", id bigint GENERATED ALWAYS AS IDENTITY, {columns},"
         " PRIMARY KEY (tag, id)) WITH (autovacuum_vacuum_scale_factor = 0)"},
    /* Enabling a trigger again does not bring ALWAYS back, so a while without it is noticed afterwards too.
     */
    .triggers = "SELECT nspname, relname, tgname, (NOT EXISTS (SELECT FROM pg_trigger AS same"
                " WHERE same.tgname = own.tgname AND same.tgenabled <> 'A'))::int"
                " FROM " CLASSES " JOIN pg_trigger AS own ON tgrelid = pg_class.oid"
                " WHERE tgparentid = 0 AND starts_with(tgname, {'name'})",
    .letters = "rt",
    .drop_trigger = "DROP TRIGGER IF EXISTS {trigger} ON {\"schema\"}.{\"bare\"}",
    .unused =
        "SELECT 'DROP FUNCTION ' || oid::regprocedure FROM pg_proc"
        " WHERE proname ~ ('^' || {'name'} || '_[0-9a-f]+$') AND length(proname) = length({'name'}) + 17"
        " AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgfoid = pg_proc.oid)",
    .faults = FAULTS("(VALUES (NOT has_schema_privilege({'home'}, 'CREATE'),"
                     " format('the user may not make a queue in the schema %s', {'home'}),"
                     " format('GRANT CREATE ON SCHEMA %I TO %I;', {'home'}, current_user), 0),"
                     " (pg_is_in_recovery(), 'the server is a standby, which can have no triggers',"
                     " 'give the source the URL of the primary server', 0))"),
    .table_faults = FAULTS(
        "pg_class, LATERAL (VALUES (NOT pg_has_role(relowner, 'USAGE'),"
        " 'belongs to another role, and only its owner can have triggers fire in every session',"
        " format('GRANT %s TO %I;', relowner::regrole, current_user), 0),"
        " (row_security_active(oid), 'hides rows from the user', format('ALTER ROLE %I BYPASSRLS;', "
        "current_user), 0),"
        " (relkind NOT IN ('r', 'p'), 'is no table', 'take it out of `tables`', 0),"
        " (relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = oid),"
        " 'shows the rows of tables that inherit from it, which do not fire its triggers',"
        " 'name those tables in its place', 0),"
        " (relpersistence = 'u', 'is unlogged, so a crash empties it unnoticed',"
        " format('ALTER TABLE %s SET LOGGED;', oid::regclass), 0),"
        " (relkind = 'p' AND {parts} = 0, 'is partitioned, and no trigger fires when one partition is "
        "truncated, attached or "
        "dropped',"
        " 'after any of those, copy the table again with --copy', 1))") " AND oid = to_regclass({'table'})",
    .type_keys = type_keys,
    .add_triggers = add_triggers,
};
