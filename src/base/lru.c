#include "base/lru.h"

typedef struct {
    GList link; /* in Lru.by_use */
    char *key;
    void *thing;
    size_t size;
} Entry;

struct Lru {
    size_t budget;
    void *(*share)(void *thing);
    GDestroyNotify release;
    GMutex lock; /* guards the rest */
    size_t size;
    GHashTable *by_key;
    GQueue by_use; /* the latest first */
};

Lru *lru_new(size_t budget, void *(*share)(void *thing), GDestroyNotify release)
{
    Lru *lru = g_new(Lru, 1);
    *lru = (Lru){budget, share, release, .by_key = g_hash_table_new(g_str_hash, g_str_equal)};
    g_mutex_init(&lru->lock);
    return lru;
}

static void drop_oldest(Lru *lru)
{
    Entry *oldest = g_queue_pop_tail_link(&lru->by_use)->data;
    lru->size -= oldest->size;
    g_hash_table_remove(lru->by_key, oldest->key);
    lru->release(oldest->thing);
    g_free(oldest->key);
    g_free(oldest);
}

void lru_free(Lru *lru)
{
    while (lru->by_use.length)
        drop_oldest(lru);
    g_hash_table_unref(lru->by_key);
    g_mutex_clear(&lru->lock);
    g_free(lru);
}

void *lru_find(Lru *lru, const char *key)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lru->lock);
    Entry *entry = g_hash_table_lookup(lru->by_key, key);
    if (!entry)
        return NULL;
    g_queue_unlink(&lru->by_use, &entry->link);
    g_queue_push_head_link(&lru->by_use, &entry->link);
    return lru->share(entry->thing);
}

void lru_keep(Lru *lru, const char *key, void *thing, size_t size)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lru->lock);
    if (size > lru->budget || g_hash_table_contains(lru->by_key, key))
        return;
    while (lru->size + size > lru->budget)
        drop_oldest(lru);
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){{.data = entry}, g_strdup(key), lru->share(thing), size};
    g_hash_table_insert(lru->by_key, entry->key, entry);
    g_queue_push_head_link(&lru->by_use, &entry->link);
    lru->size += size;
}
