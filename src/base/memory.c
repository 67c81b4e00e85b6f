#include "base/memory.h"

#include <stdint.h>
#include <sys/mman.h>

#define HUGE_PAGE ((size_t)2 << 20)

void *large_alloc(size_t count, size_t size)
{
    char *memory = g_malloc0_n(MAX(count, 1), size);
    size_t bytes = count * size, skip = -(uintptr_t)memory % HUGE_PAGE;
    if (bytes >= 2 * HUGE_PAGE)
        madvise(memory + skip, (bytes - skip) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    return memory;
}
