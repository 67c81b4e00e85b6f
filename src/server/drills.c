#include "server/drills.h"

#include "export/export.h"

#include <stdlib.h>

#define MEMORY_SECONDS 600
#define MOST_REMEMBERED 50000

struct Drills {
    GMutex lock;       /* guards the next two */
    GHashTable *known; /* a set of digests */
    int64_t since;
};

Drills *drills_new(void)
{
    Drills *drills = g_new0(Drills, 1);
    g_mutex_init(&drills->lock);
    drills->known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    drills->since = g_get_monotonic_time();
    return drills;
}

void drills_free(Drills *drills)
{
    g_hash_table_unref(drills->known);
    g_mutex_clear(&drills->lock);
    g_free(drills);
}

bool record_query(const Visit *visit, AuditAction action, const json_t *query, const GArray *dates,
                  int64_t rows, GError **error)
{
    const CubeModel *cube = query_cube(visit->model, query, error);
    return cube && gate_record(visit->gate, visit->visitor, action, cube->name,
                               request_audit_detail(query, dates, rows), error);
}

static json_t *without_paging(const json_t *query)
{
    static const char *const keys[] = {"offset", "limit", "order", "skip", "window"};
    json_t *list = json_copy((json_t *)query);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        json_object_del(list, keys[i]);
    return list;
}

static char *digest_of(const Visitor *visitor, json_t *list, const GArray *dates, int64_t rows)
{
    json_auto_t *all = json_pack("[sssOoI]", visitor->secret, visitor->user->name, visitor->client, list,
                                 dates_span_to_json(dates), (json_int_t)rows);
    char *text = json_dumps(all, JSON_COMPACT | JSON_SORT_KEYS);
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    free(text);
    return digest;
}

static bool is_known(Drills *drills, const char *digest)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&drills->lock);
    int64_t now = g_get_monotonic_time();
    if ((now - drills->since) / G_USEC_PER_SEC >= MEMORY_SECONDS ||
        g_hash_table_size(drills->known) > MOST_REMEMBERED) {
        g_hash_table_remove_all(drills->known);
        drills->since = now;
    }
    return g_hash_table_contains(drills->known, digest);
}

/* A list is known only once it is on record, so pages that come at the same moment may each be recorded. */
bool drills_record(Drills *drills, const Visit *visit, const json_t *query, const GArray *dates, int64_t rows,
                   GError **error)
{
    json_auto_t *list = without_paging(query);
    g_autofree char *digest = digest_of(visit->visitor, list, dates, rows);
    if (is_known(drills, digest))
        return true;
    if (!record_query(visit, AUDIT_DRILL_THROUGH, list, dates, rows, error))
        return false;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&drills->lock);
    g_hash_table_add(drills->known, g_steal_pointer(&digest));
    return true;
}
