#include "replica/stream/charter.h"

static void charter_clear(void *data)
{
    Charter *charter = data;
    g_clear_pointer(&charter->replica, replica_free);
    model_free(charter->model);
}

Charter *charter_new(const char *folder, const GString *text, const char *replica, Stop *stop, GError **error)
{
    g_autoptr(Charter) charter = g_atomic_rc_box_new0(Charter);
    charter->model = model_parse_text(folder, text, error);
    const ReplicaSetting *setting = charter->model ? replica_named(charter->model, replica, error) : NULL;
    charter->replica = setting ? replica_open(charter->model, setting, stop, error) : NULL;
    return charter->replica ? g_steal_pointer(&charter) : NULL;
}

Charter *charter_ref(Charter *charter)
{
    return g_atomic_rc_box_acquire(charter);
}

void charter_unref(Charter *charter)
{
    g_atomic_rc_box_release_full(charter, charter_clear);
}

uint32_t charter_streams(const Charter *charter)
{
    uint32_t streams = 0;
    const GPtrArray *tables = charter->replica->setting->tables;
    for (guint i = 0; i < tables->len; i++)
        streams |= 1U << (((const TableSetting *)tables->pdata[i])->stream - 1);
    return streams;
}
