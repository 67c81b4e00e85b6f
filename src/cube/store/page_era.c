#include "cube/store/page_era.h"

#include <glib.h>
#include <stdatomic.h>
#include <sys/resource.h>

static atomic_uint era = 1;

unsigned page_era(void)
{
    return era;
}

/* The third figure of statm. 0 if it cannot be told. */
static guint64 count_mapped_pages(void)
{
    g_autofree char *text = NULL;
    guint64 figure = 0;
    g_file_get_contents("/proc/self/statm", &text, NULL, NULL);
    char *next = text;
    for (int i = 0; text && i < 3; i++)
        figure = g_ascii_strtoull(next, &next, 10);
    return figure;
}

void page_era_review(void)
{
    static GMutex lock;
    static guint64 pages_before;
    static long reads_before;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    guint64 pages = count_mapped_pages();
    if (!pages || pages < pages_before || usage.ru_majflt != reads_before)
        era++;
    pages_before = pages;
    reads_before = usage.ru_majflt;
}
