/* Reconciles the tables of a replica, which may be running. */
#include "replica/day_ends.h"
#include "replica/reconcile/row_filter.h"
#include "replica/reconcile/table_run.h"
#include "replica/report.h"
#include "replica/wishes.h"

typedef struct {
    const Replica *replica;
    const ReconcileRequest *request;
    const Mapping *mapping;
    const char *state; /* why its changes are not being applied; NULL if they are */
    int64_t caught_up; /* when they last were, or 0 */
} ReplicaTable;

/* The state lives as long as the report. */
static void find_state(ReplicaTable *table, const json_t *report)
{
    bool is_running = json_is_true(json_object_get(report, "running"));
    table->state = is_running ? "waiting" : "not running";
    size_t i, k;
    const json_t *stream, *told;
    json_array_foreach(json_object_get(report, "streams"), i, stream)
    {
        json_array_foreach(json_object_get(stream, "tables"), k, told)
        {
            if (g_strcmp0(json_string_value(json_object_get(told, "table")), table->mapping->name) != 0)
                continue;
            const char *state = json_string_value(json_object_get(told, "state"));
            bool is_streaming = g_strcmp0(state, "streaming") == 0;
            table->caught_up = is_streaming ? json_integer_value(json_object_get(stream, "caught_up")) : 0;
            if (is_running)
                table->state = is_streaming ? NULL : state;
        }
    }
}

/* Changes that wait in the source are applied after the repair, to rows that have them already. */
static bool allow_repair(const Pairing *pairing, void *data, GError **error)
{
    const ReplicaTable *table = data;
    const Replica *replica = table->replica;
    if (!table->state)
        return true;
    if (!replica->setting->to && replica->capture->has_history &&
        day_end_after(replica, table->caught_up) <= g_get_real_time()) {
        error_set(error, DAYBOOK_ERROR_FAILED,
                  "a repair would put today's rows into the snapshots of earlier days");
        return error_hint(error,
                          "let the table catch up first, with `daybook replicate %s --until-caught-up`",
                          replica->setting->name);
    }
    if (pairing->has_key)
        return true;
    reconcile_note(table->request,
                   "%s has no key, so changes that are still to be applied would count twice; "
                   "the replica will copy it again",
                   table->mapping->name);
    return wish_make(replica->model->home, replica->setting->name, WISH_COPY, table->mapping->name, error);
}

static Shape *read_copy(const Replica *replica, const char *table, GError **error)
{
    bool is_there = false;
    if (replica->setting->to || g_file_test(replica->folder, G_FILE_TEST_IS_DIR)) {
        g_autoptr(Target) target = target_open(replica->target, error);
        if (!target || !target_has(target, table, &is_there, error))
            return NULL;
        g_autofree char *name = target_quote(target, table);
        if (is_there)
            return shape_read(target_db(target), name, error);
    }
    error_set(error, DAYBOOK_ERROR_FAILED, "%s has no table %s", replica->target->name, table);
    error_hint(error, "`daybook replicate %s` makes it, and with --copy makes it again",
               replica->setting->name);
    return NULL;
}

/* The names in `skip` that either side has, since each is meant for some of the tables only. */
static char **skipped_here(const ReplicaTable *table, const Shape *copy)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (char *const *name = table->request->skip; name && *name; name++)
        if (db_columns_find(table->mapping->shape->columns, *name) >= 0 ||
            db_columns_find(copy->columns, *name) >= 0)
            g_strv_builder_add(names, *name);
    return g_strv_builder_end(names);
}

static bool compare_table(ReplicaTable *table, TableRun *run, GError **error)
{
    const Replica *replica = table->replica;
    const Mapping *mapping = table->mapping;
    if (mapping->problem) {
        g_propagate_error(error, g_error_copy(mapping->problem));
        return false;
    }
    g_autoptr(Shape) copy = read_copy(replica, mapping->target, error);
    if (!copy)
        return false;
    g_auto(GStrv) skip = skipped_here(table, copy);
    g_autoptr(Pairing) pairing = pairing_new((const Database *[]){replica->source, replica->target},
                                             (Shape *[]){mapping->shape, copy}, NULL, skip, error);
    return pairing && table_run_compare(run, pairing, error);
}

static bool reconcile_mapping(const Replica *replica, const Mapping *mapping, const ReconcileRequest *request,
                              const GError *obstacle, GError **error)
{
    const Follower follower = {replica->model->home, replica->setting->name, mapping->name};
    json_auto_t *report = replica_report(follower.home, follower.replica);
    ReplicaTable table = {replica, request, mapping, NULL, 0};
    find_state(&table, report);
    if (table.state && json_is_true(json_object_get(report, "running")))
        reconcile_note(request, "%s is %s, so its differences may be changes that are still to be applied",
                       mapping->name, table.state);
    TableRun run = {request,
                    {follower.replica, mapping->name, mapping->target, g_get_real_time(), .error = NULL},
                    table.state ? NULL : &follower,
                    allow_repair,
                    &table};
    g_autoptr(GError) failure = NULL;
    if (!obstacle)
        compare_table(&table, &run, &failure);
    return table_run_finish(&run, obstacle ? obstacle : failure, error);
}

static bool is_among(char *const *written, const Mapping *mapping)
{
    for (; *written; written++)
        if (table_is_meant(mapping->name, *written) || table_is_meant(mapping->target, *written))
            return true;
    return false;
}

static bool check_named(const Replica *replica, const GPtrArray *mappings, char *const *tables,
                        GError **error)
{
    for (; tables && *tables; tables++) {
        bool is_known = false;
        for (guint i = 0; i < mappings->len; i++)
            is_known |= is_among((char *[]){*tables, NULL}, mappings->pdata[i]);
        if (!is_known) {
            error_set(error, DAYBOOK_ERROR_USAGE, "the replica %s has no table %s", replica->setting->name,
                      *tables);
            return error_hint(error, "`daybook status` lists its tables");
        }
    }
    return true;
}

/* It borrows the mappings. Of all the tables, a condition on a column chooses those that have it. */
static GPtrArray *choose_tables(const GPtrArray *mappings, const ReconcileRequest *request)
{
    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = 0; i < mappings->len; i++) {
        Mapping *mapping = mappings->pdata[i];
        g_autofree char *lacking = request->where && !request->tables && mapping->shape
                                       ? row_filter_lacks(request->where, mapping->shape)
                                       : NULL;
        if (lacking)
            reconcile_note(request, "%s has no column %s, and is left out", mapping->name, lacking);
        else if (!request->tables || is_among(request->tables, mapping))
            g_ptr_array_add(chosen, mapping);
    }
    return chosen;
}

static GPtrArray *map_tables(const Replica *replica, GError **error)
{
    g_autoptr(Db) source = db_connect(replica->source, error);
    return source ? replica_map(replica, source, 0, error) : NULL;
}

/* A scheduled run that found no tables must still leave a trace, against each that the replica is known to
 * have. */
static void log_unmapped(const Replica *replica, const ReconcileRequest *request, const GError *failure)
{
    int64_t now = g_get_real_time();
    json_auto_t *report = replica_report(replica->model->home, replica->setting->name);
    json_auto_t *tables = replica_tables(report);
    for (size_t i = 0; i < json_array_size(tables); i++) {
        const json_t *table = json_array_get(tables, i);
        Reconciliation run = {replica->setting->name,
                              json_string_value(json_object_get(table, "table")),
                              json_string_value(json_object_get(table, "target")),
                              now,
                              now,
                              .error = failure->message};
        reconciliation_log(request->catalog, &run, NULL);
    }
}

bool reconcile_replica(const Model *model, const char *name, const ReconcileRequest *request, Stop *stop,
                       GError **error)
{
    const ReplicaSetting *setting = replica_named(model, name, error);
    g_autoptr(Replica) replica = setting ? replica_open(model, setting, stop, error) : NULL;
    if (!replica)
        return false;
    replica->source->is_writable = false;
    if (request->jobs)
        replica->source->jobs = replica->target->jobs = request->jobs;
    g_autoptr(GError) obstacle = NULL;
    g_autoptr(GPtrArray) mappings = map_tables(replica, &obstacle);
    if (!mappings) {
        log_unmapped(replica, request, obstacle);
        g_propagate_error(error, g_steal_pointer(&obstacle));
        return false;
    }
    if (!check_named(replica, mappings, request->tables, error))
        return false;
    g_autoptr(GPtrArray) chosen = choose_tables(mappings, request);
    if (chosen->len == 0)
        return error_set(error, DAYBOOK_ERROR_USAGE, "the replica %s has no table to compare", name);
    json_auto_t *report = replica_report(model->home, setting->name);
    if (json_is_true(json_object_get(report, "running")))
        follower_await(&(Follower){model->home, setting->name, NULL}, &obstacle);
    else
        reconcile_note(
            request,
            "nothing runs the replica %s, so differences may be changes that are still to be applied",
            setting->name);
    for (guint i = 0; i < chosen->len; i++)
        if (!reconcile_mapping(replica, chosen->pdata[i], request, obstacle, error))
            return false;
    return true;
}
