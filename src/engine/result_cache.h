/* Recent answers, within a budget of bytes. The least recently used goes first. */
#pragma once

#include "query/result.h"

/* Any number of threads may use it. */
typedef struct ResultCache ResultCache;

/* One answer may take this part of the budget, so that a long list does not push out all the others. */
#define RESULT_CACHE_SHARE 8

ResultCache *result_cache_new(size_t budget);
void result_cache_free(ResultCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ResultCache, result_cache_free)

/* NULL, or a result for the caller to free, which outlives its place in the cache. */
Result *result_cache_find(ResultCache *cache, const char *key);
/* Shares the result's tables, so nobody may change them from now on. */
void result_cache_keep(ResultCache *cache, const char *key, const Result *result);
