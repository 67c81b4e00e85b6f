/* Makes and removes the publication and the slot, and opens a copy that is joined to them. */
#include "replica/capture/pgoutput.h"

#include "embedded.h"

#define OPTIONS "(publish = 'insert, update, delete, truncate', publish_via_partition_root = true)"

enum {
    SLOT_TRIES = 100,
    SLOT_NAP_MICROS = 10000,
};

Position pgoutput_position(const char *text)
{
    char *slash;
    uint64_t high = g_ascii_strtoull(text, &slash, 16);
    return *slash == '/' ? (Position)(high << 32 | g_ascii_strtoull(slash + 1, NULL, 16)) : 0;
}

/* As an array's literal. */
static char *table_ids(const CaptureSpec *spec)
{
    GString *ids = g_string_new("{");
    for (size_t i = 0; i < spec->count; i++)
        g_string_append_printf(ids, "%s%u", i ? "," : "", (Oid)spec->tables[i].shape->id);
    return g_string_free(g_string_append_c(ids, '}'), false);
}

bool pgoutput_read_slot(Db *db, const char *name, PgoutputSlot *slot, GError **error)
{
    g_autoptr(PGresult) found = postgres_query(
        db,
        "SELECT (database, plugin) IS DISTINCT FROM (current_database(), 'pgoutput') AS is_foreign, active,"
        " to_jsonb(slot) ->> 'wal_status' = 'lost' OR restart_lsn IS NULL AND NOT active AS is_lost,"
        " confirmed_flush_lsn FROM pg_replication_slots slot WHERE slot_name = $1",
        (const char *const[]){name, NULL}, error);
    *slot = (PgoutputSlot){0};
    if (found && PQntuples(found))
        *slot =
            (PgoutputSlot){.exists = true,
                           .is_foreign = pgoutput_is_true(found, 0, "is_foreign"),
                           .is_active = pgoutput_is_true(found, 0, "active"),
                           .is_lost = pgoutput_is_true(found, 0, "is_lost"),
                           .confirmed = pgoutput_position(pgoutput_text(found, 0, "confirmed_flush_lsn"))};
    return found != NULL;
}

bool pgoutput_await_slot(Db *db, const char *name, PgoutputSlot *slot, GError **error)
{
    for (int tries = 1; pgoutput_read_slot(db, name, slot, error); tries++) {
        if (!slot->is_active || tries == SLOT_TRIES)
            return true;
        g_usleep(SLOT_NAP_MICROS);
    }
    return false;
}

PGresult *pgoutput_read_publication(Db *db, const CaptureSpec *spec, GError **error)
{
    g_autofree char *ids = table_ids(spec);
    return postgres_query(db, replica_capture_pgoutput_publication_sql,
                          (const char *const[]){spec->name, ids, NULL}, error);
}

static bool run_on_slot(Db *db, const char *sql, const char *name, GError **error)
{
    g_autoptr(PGresult) result = postgres_query(db, sql, (const char *const[]){name, NULL}, error);
    return result != NULL;
}

static bool drop_slot(Db *db, const char *name, GError **error)
{
    PgoutputSlot slot;
    return pgoutput_await_slot(db, name, &slot, error) &&
           run_on_slot(db, "SELECT pg_drop_replication_slot($1)", name, error);
}

void pgoutput_add_mends(GString *script, const char *name, const PGresult *publication)
{
    const char *surplus = pgoutput_text(publication, 0, "surplus");
    const char *missing = pgoutput_text(publication, 0, "missing");
    if (!pgoutput_is_true(publication, 0, "is_there"))
        g_string_append_printf(script, " CREATE PUBLICATION %s WITH " OPTIONS ";", name);
    else if (!pgoutput_is_true(publication, 0, "has_all_changes"))
        g_string_append_printf(script, " ALTER PUBLICATION %s SET " OPTIONS ";", name);
    if (*surplus)
        g_string_append_printf(script, " ALTER PUBLICATION %s DROP TABLE %s;", name, surplus);
    if (*missing)
        g_string_append_printf(script, " ALTER PUBLICATION %s ADD TABLE %s;", name, missing);
}

static bool publish(Db *db, const char *name, const PGresult *publication, GError **error)
{
    const char *missing = pgoutput_text(publication, 0, "missing");
    g_autoptr(GString) script = g_string_new(NULL);
    pgoutput_add_mends(script, name, publication);
    /* A DBA's may keep a table that is stopped. */
    if (script->len == 0 || (!*missing && pgoutput_is_true(publication, 0, "has_all_changes") &&
                             !pgoutput_is_true(publication, 0, "is_owned")))
        return true;
    g_string_prepend(script, "SET LOCAL lock_timeout = '5s'; SET LOCAL synchronous_commit = local;");
    g_autoptr(PGresult) result = postgres_script(db, script->str, error);
    return result != NULL;
}

/* Changes are decoded with the catalogue of their own time, so the publication must be older than the slot.
 * A slot that has missed changes is made anew, and is then ahead of every stored position. */
static bool install(Db *db, const CaptureSpec *spec, GError **error)
{
    PgoutputSlot slot;
    g_autoptr(PGresult) publication = pgoutput_read_publication(db, spec, error);
    if (!publication || !pgoutput_read_slot(db, spec->name, &slot, error))
        return false;
    if (slot.is_foreign)
        return db_fail(db, error, DAYBOOK_ERROR_FAILED, "the slot %s serves something else", spec->name);
    if (slot.is_active && !slot.confirmed)
        return db_fail(db, error, DAYBOOK_ERROR_BUSY, "the slot %s is still being made", spec->name);
    bool is_kept = slot.exists && !slot.is_lost && pgoutput_is_true(publication, 0, "has_all_changes");
    if (slot.exists && !is_kept && !drop_slot(db, spec->name, error))
        return false;
    return publish(db, spec->name, publication, error) &&
           (is_kept ||
            run_on_slot(db, "SELECT pg_create_logical_replication_slot($1, 'pgoutput')", spec->name, error));
}

/* A publication that a DBA made is left to them. It keeps no log. */
static bool uninstall(Db *db, const CaptureSpec *spec, GError **error)
{
    PgoutputSlot slot;
    g_autoptr(PGresult) publication = pgoutput_read_publication(db, spec, error);
    if (!publication || !pgoutput_read_slot(db, spec->name, &slot, error))
        return false;
    if (slot.exists && !slot.is_foreign && !drop_slot(db, spec->name, error))
        return false;
    g_autoptr(DbSql) drop = db_sql_new("DROP PUBLICATION ");
    db_sql_add_name(drop, db, spec->name);
    return !pgoutput_is_true(publication, 0, "is_owned") || db_run(db, drop, error);
}

/* Ranges and arrays of instants are spelled in the session's zone, which is UTC for the changes. The locks
 * keep TRUNCATE and ALTER TABLE away: a table that they rewrite looks empty to an older snapshot. */
static char **copy_preamble(const CaptureSpec *spec)
{
    g_autoptr(GStrvBuilder) statements = g_strv_builder_new();
    g_strv_builder_add_many(statements, "SET LOCAL TimeZone = 'UTC'", "SET LOCAL row_security = off",
                            "SET LOCAL lock_timeout = '5s'", NULL);
    for (size_t i = 0; i < spec->count; i++) {
        g_autofree char *lock =
            g_strdup_printf("LOCK TABLE %s IN ACCESS SHARE MODE", spec->tables[i].shape->quoted);
        g_strv_builder_add(statements, lock);
    }
    return g_strv_builder_end(statements);
}

/* pg_class is read as of the snapshot, and pg_relation_filenode as of now. */
static bool date_copy(Db *db, const CaptureSpec *spec, Moment *moment, GError **error)
{
    g_autofree char *ids = table_ids(spec);
    g_autoptr(PGresult) result = postgres_query(
        db,
        "SELECT (extract(epoch FROM now()) * 1000000)::bigint AS time, min(relname::text) AS rewritten"
        " FROM pg_class WHERE relfilenode <> pg_relation_filenode(oid) AND (oid = ANY ($1::oid[])"
        " OR oid IN (SELECT relid FROM unnest($1::oid[]) id, pg_partition_tree(id)))",
        (const char *const[]){ids, NULL}, error);
    if (!result)
        return false;
    moment->time = pgoutput_number(result, 0, "time");
    const char *rewritten = pgoutput_text(result, 0, "rewritten");
    return !*rewritten ||
           db_fail(db, error, DAYBOOK_ERROR_BUSY, "%s was rewritten just as its copy began", rewritten);
}

/* Only a new slot gives a snapshot together with its place in the log. This one goes with its connection. */
static Pool *open_copy(const CaptureSpec *spec, Moment *moment, GError **error)
{
    g_autoptr(Db) sender = postgres_connect_sender(spec->source, error);
    if (!sender)
        return NULL;
    g_autofree char *command =
        g_strdup_printf("CREATE_REPLICATION_SLOT %s_copy_%d TEMPORARY LOGICAL pgoutput EXPORT_SNAPSHOT",
                        spec->name, PQbackendPID(postgres_connection(sender)));
    g_autoptr(PGresult) slot = postgres_script(sender, command, error);
    if (!slot)
        return NULL;
    moment->position = pgoutput_position(pgoutput_text(slot, 0, "consistent_point"));
    g_auto(GStrv) preamble = copy_preamble(spec);
    g_autoptr(Pool) pool = pool_join(spec->source, pgoutput_text(slot, 0, "snapshot_name"), preamble, error);
    return pool && date_copy(pool_db(pool), spec, moment, error) ? g_steal_pointer(&pool) : NULL;
}

const CaptureKind pgoutput_capture = {
    .name = "pgoutput",
    .unit = "bytes",
    .has_history = true,
    .check = pgoutput_check,
    .install = install,
    .uninstall = uninstall,
    .open_copy = open_copy,
    .start = pgoutput_start,
    .next = pgoutput_next,
    .read_ahead = pgoutput_read_ahead,
    .locate = pgoutput_locate,
    .confirm = pgoutput_confirm,
    .close = pgoutput_close,
};
