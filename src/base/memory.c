#include "base/memory.h"

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>

#define HUGE_PAGE ((size_t)2 << 20)

static void ask_for_huge_pages(char *memory, size_t bytes)
{
    size_t skip = -(uintptr_t)memory % HUGE_PAGE;
    if (bytes >= 2 * HUGE_PAGE)
        madvise(memory + skip, (bytes - skip) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}

void *large_alloc(size_t count, size_t size)
{
    char *memory = g_malloc0_n(MAX(count, 1), size);
    ask_for_huge_pages(memory, count * size);
    return memory;
}

void *large_alloc_unset(size_t count, size_t size)
{
    char *memory = g_malloc_n(MAX(count, 1), size);
    ask_for_huge_pages(memory, count * size);
    return memory;
}

void *large_extend(GArray *array, size_t count)
{
    size_t size = g_array_get_element_size(array), before = array->len * size;
    g_array_set_size(array, (guint)(array->len + count));
    ask_for_huge_pages(array->data + before, count * size);
    return array->data + before;
}

void memory_keep_freed(void)
{
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    mallopt(M_ARENA_MAX, 2 * (int)g_get_num_processors());
}
