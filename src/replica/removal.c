#include "replica/removal.h"

#include "model/names.h"
#include "replica/installs.h"
#include "replica/ledger.h"
#include "replica/report.h"
#include "replica/wishes.h"

/* The ledger keeps the names of the tables that it made, so that the replica can start afresh over them. */
static bool forget_members(const Model *model, const ReplicaSetting *setting, unsigned stream, Stop *stop,
                           GError **error)
{
    g_autoptr(Replica) replica = replica_open(model, setting, stop, error);
    g_autoptr(Target) target = replica ? target_open(replica->target, error) : NULL;
    g_autoptr(Ledger) ledger = target ? ledger_read(target, setting->name, stream, true, error) : NULL;
    if (!ledger || !ledger->written)
        return ledger != NULL;
    g_ptr_array_set_size(ledger->members, 0);
    if (!ledger_save(ledger, target, error))
        return false;
    g_autoptr(GList) litter = g_hash_table_get_keys(ledger->litter);
    for (const GList *name = litter; name; name = name->next)
        if (!target_drop(target, name->data, error))
            return false;
    return true;
}

bool replica_remove(const Model *model, const char *name, Stop *stop, GError **error)
{
    g_autoptr(Lock) lock = replica_lock(model->home, name, error);
    if (!lock)
        return error_hint(error, "stop that process first, or take the replica out of the model");
    const ReplicaSetting *setting = name_find(model->replicas, name);
    uint32_t streams = installs_streams(model->home, name);
    for (unsigned i = 0; i < REPLICA_MOST_STREAMS; i++)
        if (streams >> i & 1 && !install_remove(model, name, i + 1, stop, error))
            return false;
    replica_tell(model->home, name, NULL);
    g_autoptr(GArray) wishes = wishes_read(model->home, name);
    for (guint i = 0; i < wishes->len; i++)
        wish_forget(&g_array_index(wishes, Wish, i));
    for (unsigned i = 0; setting && i < REPLICA_MOST_STREAMS; i++)
        if (streams >> i & 1 && !forget_members(model, setting, i + 1, stop, error))
            return false;
    return true;
}
