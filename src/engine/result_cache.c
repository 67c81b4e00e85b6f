#include "engine/result_cache.h"

#include "base/lru.h"

#include <string.h>

/* A table's first chunk of text, and the structs around it. */
#define TABLE_OVERHEAD 5000

struct ResultCache {
    Lru *results;
    size_t largest;
};

static void *share(void *result)
{
    Result *copy = result_share(result);
    copy->is_cached = true;
    return copy;
}

ResultCache *result_cache_new(size_t budget)
{
    ResultCache *cache = g_new(ResultCache, 1);
    *cache = (ResultCache){lru_new(budget, share, (GDestroyNotify)result_free), budget / RESULT_CACHE_SHARE};
    return cache;
}

void result_cache_free(ResultCache *cache)
{
    lru_free(cache->results);
    g_free(cache);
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
    return lru_find(cache->results, key);
}

void result_cache_keep(ResultCache *cache, const char *key, const Result *result)
{
    size_t size = strlen(key) + array_size(result->dates);
    for (guint i = 0; i < result->tables->len; i++)
        size += table_size(result->tables->pdata[i], cache->largest);
    if (size <= cache->largest)
        lru_keep(cache->results, key, (Result *)result, size);
}
