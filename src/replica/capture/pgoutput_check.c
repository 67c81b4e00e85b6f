/* Whether a PostgreSQL server, its user and its tables allow logical decoding. */
#include "replica/capture/pgoutput.h"

#include "embedded.h"

#define RESTART " -- then restart the server"

enum {
    OLDEST_VERSION = 130000, /* the first to publish a partitioned table as one */
};

typedef struct {
    Db *db;
    const CaptureSpec *spec;
    GPtrArray *findings;
    const PGresult *server, *publication;
    PgoutputSlot slot;
    const char *role; /* quoted */
} Inspection;

/* A stream takes one, and the start of a copy another. A replica that has its slot can run without that. */
static void check_room(const Inspection *inspection, const char *setting, const char *others)
{
    int most = (int)pgoutput_number(inspection->server, 0, setting);
    int taken = (int)pgoutput_number(inspection->server, 0, others);
    if (most - taken >= 2)
        return;
    findings_add(
        inspection->findings, NULL, g_strdup_printf("ALTER SYSTEM SET %s = %d;" RESTART, setting, taken + 10),
        "%s is %d and %d are in use, but a stream needs one, and its copy one more", setting, most, taken)
        ->is_warning = inspection->slot.exists && most > taken;
}

static void check_server(const Inspection *inspection)
{
    const PGresult *server = inspection->server;
    GPtrArray *findings = inspection->findings;
    if (pgoutput_is_true(server, 0, "is_standby"))
        findings_add(findings, NULL, g_strdup("give the source the URL of the primary"),
                     "the server is a standby");
    if (!g_str_equal(pgoutput_text(server, 0, "wal_level"), "logical"))
        findings_add(findings, NULL, g_strdup("ALTER SYSTEM SET wal_level = logical;" RESTART),
                     "wal_level is %s, so the log does not have the rows",
                     pgoutput_text(server, 0, "wal_level"));
    check_room(inspection, "max_replication_slots", "other_slots");
    check_room(inspection, "max_wal_senders", "other_senders");
    if (!pgoutput_is_true(server, 0, "may_replicate"))
        findings_add(findings, NULL, g_strdup_printf("ALTER ROLE %s REPLICATION;", inspection->role),
                     "%s may not read the log", inspection->role);
    if (inspection->slot.is_foreign)
        findings_add(findings, NULL, g_strdup("give the replica another name"),
                     "the server has a slot %s that serves something else", inspection->spec->name);
    if (pgoutput_is_true(server, 0, "keeps_any_log"))
        findings_add(findings, NULL,
                     g_strdup("ALTER SYSTEM SET max_slot_wal_keep_size = '50GB'; SELECT pg_reload_conf();"),
                     "max_slot_wal_keep_size is unlimited, so the log can fill the disk while the replica is "
                     "stopped")
            ->is_warning = true;
}

static void check_publication(const Inspection *inspection)
{
    const PGresult *publication = inspection->publication;
    const char *name = inspection->spec->name, *role = inspection->role;
    bool is_right = pgoutput_is_true(publication, 0, "has_all_changes") &&
                    !*pgoutput_text(publication, 0, "surplus") && !*pgoutput_text(publication, 0, "missing");
    if (!pgoutput_is_true(publication, 0, "is_there")) {
        if (!pgoutput_is_true(inspection->server, 0, "may_create"))
            findings_add(inspection->findings, NULL,
                         g_strdup_printf("GRANT CREATE ON DATABASE %s TO %s;",
                                         pgoutput_text(inspection->server, 0, "database"), role),
                         "%s may not make the publication %s", role, name);
    } else if (pgoutput_is_true(publication, 0, "has_all_tables")) {
        findings_add(inspection->findings, NULL, g_strdup_printf("DROP PUBLICATION %s;", name),
                     "the publication %s is for all tables", name);
    } else if (!is_right && !pgoutput_is_true(publication, 0, "is_owned")) {
        g_autoptr(GString) mend = g_string_new(NULL);
        pgoutput_add_mends(mend, name, publication);
        findings_add(inspection->findings, NULL, g_strdup(g_strchug(mend->str)),
                     "the publication %s does not have all the changes of just these tables, and %s does not "
                     "own it",
                     name, role);
    }
}

static bool is_published(const Inspection *inspection, const Shape *shape)
{
    g_autofree char *ids = g_strdup_printf(",%s,", pgoutput_text(inspection->publication, 0, "noted"));
    g_autofree char *id = g_strdup_printf(",%u,", (Oid)shape->id);
    return strstr(ids, id) != NULL;
}

/* Only its owner can publish a table. A DBA can do that for a user who should own nothing. */
static void check_owner(const Inspection *inspection, const Shape *shape, const PGresult *table)
{
    const PGresult *publication = inspection->publication;
    const char *name = inspection->spec->name;
    bool is_there = pgoutput_is_true(publication, 0, "is_there");
    if (pgoutput_is_true(table, 0, "is_owned") || is_published(inspection, shape) ||
        (is_there && !pgoutput_is_true(publication, 0, "is_owned")))
        return;
    findings_add(inspection->findings, shape->name,
                 is_there ? g_strdup_printf("ALTER PUBLICATION %s ADD TABLE ONLY %s;", name,
                                            pgoutput_text(table, 0, "name"))
                          : g_strdup_printf("CREATE PUBLICATION %s FOR TABLE %s WITH "
                                            "(publish_via_partition_root = true);",
                                            name, pgoutput_text(publication, 0, "missing")),
                 "%s does not own %s, so its owner or a superuser must publish it", inspection->role,
                 shape->name);
}

static void check_reading(const Inspection *inspection, const Shape *shape, const PGresult *table)
{
    GPtrArray *findings = inspection->findings;
    const char *role = inspection->role, *schema = pgoutput_text(table, 0, "schema");
    if (!pgoutput_is_true(table, 0, "may_enter"))
        findings_add(findings, shape->name, g_strdup_printf("GRANT USAGE ON SCHEMA %s TO %s;", schema, role),
                     "%s may not use the schema %s", role, schema);
    if (!pgoutput_is_true(table, 0, "may_select"))
        findings_add(findings, shape->name,
                     g_strdup_printf("GRANT SELECT ON %s TO %s;", pgoutput_text(table, 0, "name"), role),
                     "%s may not read %s", role, shape->name);
    if (pgoutput_is_true(table, 0, "hides_rows"))
        findings_add(findings, shape->name, g_strdup_printf("ALTER ROLE %s BYPASSRLS;", role),
                     "row-level security would hide rows of %s from the copy", shape->name);
}

static void check_structure(const Inspection *inspection, const Shape *shape, const PGresult *table)
{
    GPtrArray *findings = inspection->findings;
    const char *child = pgoutput_text(table, 0, "child");
    if (*child)
        findings_add(findings, shape->name,
                     g_strdup_printf("ALTER TABLE %s NO INHERIT %s; -- or replicate only the children", child,
                                     pgoutput_text(table, 0, "name")),
                     "%s inherits from %s, and its changes are not logged as the parent's", child,
                     shape->name);
    if (pgoutput_is_true(table, 0, "is_partitioned") && pgoutput_is_true(table, 0, "is_full") &&
        !*pgoutput_text(table, 0, "identity"))
        findings_add(findings, shape->name,
                     g_strdup("run ALTER TABLE ... REPLICA IDENTITY FULL on each partition as it is made"),
                     "a new partition of %s will refuse updates and deletes until it has a replica identity",
                     shape->name)
            ->is_warning = true;
    for (guint i = 0; i < shape->columns->len; i++) {
        const char *column = DB_COLUMN(shape->columns, i)->name;
        if (SHAPE_DETAIL(shape, i)->is_generated)
            findings_add(findings, shape->name, g_strdup_printf("give the table `skip: [%s]`", column),
                         "the column %s of %s is generated, and PostgreSQL does not send it", column,
                         shape->name);
    }
}

/* `row` is the table itself, or one of its partitions. */
static void check_logging(const Inspection *inspection, const Shape *shape, const PGresult *table, int row)
{
    GPtrArray *findings = inspection->findings;
    const char *name = pgoutput_text(table, row, "name"), *identity = pgoutput_text(table, row, "identity");
    if (!pgoutput_is_true(table, row, "is_stored")) {
        findings_add(findings, shape->name, g_strdup("replicate the tables that hold its rows"),
                     "%s is a view or a foreign table, so the log has none of its changes", name);
        return;
    }
    if (!pgoutput_is_true(table, row, "is_logged"))
        findings_add(findings, shape->name, g_strdup_printf("ALTER TABLE %s SET LOGGED;", name),
                     "%s is unlogged", name);
    if (!pgoutput_is_true(table, row, "is_identified"))
        findings_add(
            findings, shape->name,
            g_strdup_printf("ALTER TABLE %s REPLICA IDENTITY %s;", name, *identity ? identity : "FULL"),
            shape->key->len ? "the replica identity of %s does not cover its key"
                            : "%s has no key, so publishing it would make its updates and deletes fail",
            name);
}

static char *key_as_json(const Shape *shape)
{
    json_auto_t *names = json_array();
    for (guint i = 0; i < shape->key->len; i++)
        json_array_append_new(names, json_string(DB_COLUMN(shape->columns, SHAPE_KEY(shape, i))->name));
    return json_dumps(names, 0);
}

static bool check_table(const Inspection *inspection, const Shape *shape, GError **error)
{
    g_autofree char *id = g_strdup_printf("%u", (Oid)shape->id);
    g_autofree char *key = key_as_json(shape);
    g_autoptr(PGresult) table = postgres_query(inspection->db, replica_capture_pgoutput_table_sql,
                                               (const char *const[]){id, key, NULL}, error);
    if (!table || PQntuples(table) == 0)
        return table != NULL;
    check_reading(inspection, shape, table);
    check_structure(inspection, shape, table);
    for (int row = 0; row < PQntuples(table); row++)
        check_logging(inspection, shape, table, row);
    check_owner(inspection, shape, table);
    return true;
}

bool pgoutput_check(Db *db, const CaptureSpec *spec, CaptureCheck *check, GError **error)
{
    if (PQserverVersion(postgres_connection(db)) < OLDEST_VERSION) {
        findings_add(check->findings, NULL, g_strdup("upgrade it, or give the replica `capture: queue`"),
                     "the server is older than PostgreSQL 13");
        return true;
    }
    g_autoptr(PGresult) server = postgres_query(db, replica_capture_pgoutput_server_sql,
                                                (const char *const[]){spec->name, NULL}, error);
    g_autoptr(PGresult) publication = server ? pgoutput_read_publication(db, spec, error) : NULL;
    Inspection inspection = {db, spec, check->findings, server, publication, {0}, NULL};
    if (!publication || !pgoutput_read_slot(db, spec->name, &inspection.slot, error))
        return false;
    inspection.role = pgoutput_text(server, 0, "role");
    check->origin = g_strdup(pgoutput_text(server, 0, "origin"));
    check_server(&inspection);
    check_publication(&inspection);
    bool is_kept = inspection.slot.confirmed && !inspection.slot.is_lost && !inspection.slot.is_foreign &&
                   pgoutput_is_true(publication, 0, "has_all_changes");
    for (size_t i = 0; i < spec->count; i++) {
        check->is_noted[i] = is_kept && is_published(&inspection, spec->tables[i].shape);
        if (!check_table(&inspection, spec->tables[i].shape, error))
            return false;
    }
    return true;
}
