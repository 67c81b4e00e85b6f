#include "server/downloads.h"

#define WAIT_SECONDS 60

typedef struct {
    Shipment *shipment;
    int64_t deadline;
} Download;

struct Downloads {
    GMutex lock;
    GHashTable *waiting; /* of Download, by its id and the visitor's secret */
};

static void download_free(void *data)
{
    Download *download = data;
    g_clear_pointer(&download->shipment, shipment_free);
    g_free(download);
}

Downloads *downloads_new(void)
{
    Downloads *downloads = g_new(Downloads, 1);
    g_mutex_init(&downloads->lock);
    downloads->waiting = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, download_free);
    return downloads;
}

void downloads_free(Downloads *downloads)
{
    g_hash_table_unref(downloads->waiting);
    g_mutex_clear(&downloads->lock);
    g_free(downloads);
}

static char *key_of(const Visitor *visitor, const char *id)
{
    return g_strconcat(id, " ", visitor->secret, NULL);
}

Secret downloads_add(Downloads *downloads, const Visitor *visitor, Shipment *shipment)
{
    Secret id = secret_new();
    Download *download = g_new(Download, 1);
    *download = (Download){shipment, g_get_monotonic_time() + (int64_t)WAIT_SECONDS * G_USEC_PER_SEC};
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&downloads->lock);
    g_hash_table_insert(downloads->waiting, key_of(visitor, id.text), download);
    return id;
}

Shipment *downloads_take(Downloads *downloads, const Visitor *visitor, const char *id)
{
    g_autofree char *key = key_of(visitor, id);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&downloads->lock);
    Download *download = g_hash_table_lookup(downloads->waiting, key);
    Shipment *shipment = download ? g_steal_pointer(&download->shipment) : NULL;
    g_hash_table_remove(downloads->waiting, key);
    return shipment;
}

static gboolean is_late(G_GNUC_UNUSED void *key, void *download, G_GNUC_UNUSED void *data)
{
    return ((const Download *)download)->deadline < g_get_monotonic_time();
}

void downloads_sweep(Downloads *downloads)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&downloads->lock);
    g_hash_table_foreach_remove(downloads->waiting, is_late, NULL);
}
