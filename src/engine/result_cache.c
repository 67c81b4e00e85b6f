#include "engine/result_cache.h"

#include <string.h>

/* A table's first chunk of text, and the structs around it. */
#define TABLE_OVERHEAD 5000

typedef struct {
    GList link; /* in ResultCache.by_use */
    char *key;
    Result *result;
    size_t size;
} Entry;

struct ResultCache {
    size_t budget;
    GMutex lock; /* guards the rest */
    size_t size;
    GHashTable *by_key; /* owns the entries */
    GQueue by_use;      /* the latest first */
};

static void entry_free(Entry *entry)
{
    g_free(entry->key);
    result_free(entry->result);
    g_free(entry);
}

ResultCache *result_cache_new(size_t budget)
{
    ResultCache *cache = g_new0(ResultCache, 1);
    cache->budget = budget;
    cache->by_key = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)entry_free);
    g_mutex_init(&cache->lock);
    return cache;
}

void result_cache_free(ResultCache *cache)
{
    g_hash_table_unref(cache->by_key);
    g_mutex_clear(&cache->lock);
    g_free(cache);
}

static Result *share(const Result *result)
{
    Result *copy = g_memdup2(result, sizeof *result);
    g_ptr_array_ref(copy->tables);
    g_array_ref(copy->dates);
    copy->is_cached = true;
    return copy;
}

/* A GArray takes room in powers of two. */
static size_t array_size(GArray *array)
{
    size_t used = (size_t)array->len * g_array_get_element_size(array);
    return used ? (size_t)1 << g_bit_storage(used - 1) : 0;
}

/* Stops counting once it is past `enough`. */
static size_t table_size(const Table *table, size_t enough)
{
    size_t size = TABLE_OVERHEAD + array_size(table->columns) + array_size(table->cells);
    for (guint i = 0; i < table->columns->len; i++) {
        const TableColumn *column = &g_array_index(table->columns, TableColumn, i);
        size += strlen(column->name) + 1;
        for (size_t row = 0; column->type.kind == TYPE_TEXT && row < table->n_rows && size <= enough; row++)
            if (table_row(table, row)[i].state == VALUE_SET)
                size += strlen(table_row(table, row)[i].text) + 1;
    }
    return size;
}

Result *result_cache_find(ResultCache *cache, const char *key)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&cache->lock);
    Entry *entry = g_hash_table_lookup(cache->by_key, key);
    if (!entry)
        return NULL;
    g_queue_unlink(&cache->by_use, &entry->link);
    g_queue_push_head_link(&cache->by_use, &entry->link);
    return share(entry->result);
}

void result_cache_keep(ResultCache *cache, const char *key, const Result *result)
{
    size_t largest = cache->budget / RESULT_CACHE_SHARE, size = strlen(key) + array_size(result->dates);
    for (guint i = 0; i < result->tables->len; i++)
        size += table_size(result->tables->pdata[i], largest);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&cache->lock);
    if (size > largest || g_hash_table_contains(cache->by_key, key))
        return;
    while (cache->size + size > cache->budget) {
        const Entry *oldest = g_queue_pop_tail_link(&cache->by_use)->data;
        cache->size -= oldest->size;
        g_hash_table_remove(cache->by_key, oldest->key);
    }
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){{.data = entry}, g_strdup(key), share(result), size};
    g_hash_table_insert(cache->by_key, entry->key, entry);
    g_queue_push_head_link(&cache->by_use, &entry->link);
    cache->size += size;
}
