#include "mart/readable.h"

Readable *readable_new(const Model *model, const CubeModel *cube, const GPtrArray *parts, Budget *budget,
                       GError **error)
{
    if (!parts_check_sound(parts, error))
        return NULL;
    g_autoptr(Readable) readable = g_new0(Readable, 1);
    readable->parts = parts_new();
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    for (guint i = 0; i < parts->len; i++)
        if (((const Part *)parts->pdata[i])->is_away)
            g_ptr_array_add(files, &((Part *)parts->pdata[i])->copy);
    if (files->len && (!(readable->store = history_store_open(model, cube, error)) ||
                       !(readable->lease = history_store_lease(readable->store, files, budget, error))))
        return NULL;
    for (guint i = 0, n_leased = 0; i < parts->len; i++) {
        Part part = *(const Part *)parts->pdata[i];
        if (part.is_away)
            part.path = (char *)history_lease_path(readable->lease, n_leased++);
        g_ptr_array_add(readable->parts, part_new(&part));
    }
    return g_steal_pointer(&readable);
}

void readable_free(Readable *readable)
{
    g_clear_pointer(&readable->lease, history_lease_free);
    g_clear_pointer(&readable->store, history_store_close);
    g_ptr_array_unref(readable->parts);
    g_free(readable);
}

bool part_fetch(HistoryStore *store, const Part *part, GError **error)
{
    return !part->is_away || !part_is_missing(part) ||
           history_store_get(store, &part->copy, part->path, error);
}
