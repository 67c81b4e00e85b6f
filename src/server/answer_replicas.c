/* The routes that watch the replicas, and pause, resume and copy their tables. */
#include "model/names.h"
#include "model/node.h"
#include "replica/replica.h"
#include "replica/wishes.h"
#include "schedule/monitor.h"
#include "server/site.h"

static void spell_times(json_t *json)
{
    const char *key;
    size_t i;
    json_t *value;
    json_array_foreach(json, i, value) spell_times(value);
    json_object_foreach(json, key, value)
    {
        if (json_is_integer(value) &&
            g_strv_contains(WORDS("time", "told", "caught_up", "next_reconciliation"), key))
            json_object_set_new(json, key,
                                json_string(instant_text(json_integer_value(value) / G_USEC_PER_SEC).text));
        else
            spell_times(value);
    }
}

Reply answer_replicas(const Visit *visit)
{
    g_autoptr(GError) error = NULL;
    g_auto(Lease) reader = accounts_reader(gate_accounts(visit->gate));
    json_t *replicas = monitor_read_all(reader.catalog, visit->model, &error);
    if (!replicas)
        return reply_error(error);
    spell_times(replicas);
    return reply_document(MHD_HTTP_OK, json_pack("{so}", "replicas", replicas));
}

static bool check_table(const Visit *visit, const char *name, const char *table, GError **error)
{
    if (!replica_named(visit->model, name, error))
        return false;
    g_auto(Lease) reader = accounts_reader(gate_accounts(visit->gate));
    json_auto_t *replica = monitor_read(reader.catalog, visit->model, name, error);
    json_auto_t *tables = replica_tables(replica);
    g_autofree const char **names = g_new0(const char *, json_array_size(tables) + 1);
    for (size_t i = 0; i < json_array_size(tables); i++)
        names[i] = monitor_text(json_array_get(tables, i), "table");
    return replica && name_choose("table", table, names, error) >= 0;
}

Reply answer_replica_table(const Visit *visit)
{
    static const struct {
        WishKind wish;
        AuditAction audit;
    } actions[] = {{WISH_PAUSE, AUDIT_TABLE_PAUSED},
                   {WISH_RESUME, AUDIT_TABLE_RESUMED},
                   {WISH_COPY, AUDIT_TABLE_COPIED}};
    g_autoptr(GError) error = NULL;
    const char *replica = NULL, *table = NULL, *action = NULL;
    json_auto_t *body =
        request_read_body(visit->request, "{\"replica\": TEXT, \"table\": TEXT, \"action\": TEXT}", &error,
                          "{ssssss}", "replica", &replica, "table", &table, "action", &action);
    int choice = body ? name_choose("action", action, WORDS("pause", "resume", "copy"), &error) : -1;
    if (choice < 0 || !check_table(visit, replica, table, &error) ||
        !gate_record(visit->gate, visit->visitor, actions[choice].audit, NULL,
                     json_pack("{ssss}", "replica", replica, "table", table), &error) ||
        !wish_make(visit->model->home, replica, actions[choice].wish, table, &error))
        return reply_error(error);
    return reply_document(MHD_HTTP_ACCEPTED, json_pack("{ss}", "asked", action));
}
