/* Memory for large arrays that are read in no order. */
#pragma once

#include <glib.h>

/* Zeroed, for g_free. Where the system allows, it lies in huge pages, which take fewer faults to touch and
 * far fewer misses to address. */
void *large_alloc(size_t count, size_t size);

/* The same, but not zeroed. */
void *large_alloc_unset(size_t count, size_t size);

/* Adds items to an array that does not clear them, in the same way, and returns the first. */
void *large_extend(GArray *array, size_t count);

/* For a process that frees and allocates much. By default large blocks go back to the system, and the next
 * one pays a fault for every page. */
void memory_keep_freed(void);

#define LARGE_NEW(type, count) ((type *)large_alloc(count, sizeof(type)))
#define LARGE_UNSET(type, count) ((type *)large_alloc_unset(count, sizeof(type)))
