#include "cube/store/pages.h"

#include <fcntl.h>
#include <glib.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define PRESENT_BIT 63
#define RECLAIMED "\npgsteal_file "

static atomic_uint era;

/* None is, if it cannot be told. */
bool *pages_in_place(const void *start, size_t n)
{
    g_autofree uint64_t *entries = g_new(uint64_t, n);
    size_t first = (uintptr_t)start / (size_t)getpagesize();
    int fd = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    ssize_t size = fd < 0 ? 0 : pread(fd, entries, n * sizeof *entries, (off_t)(first * sizeof *entries));
    if (fd >= 0)
        close(fd);
    bool *in_place = g_new0(bool, n);
    for (ssize_t i = 0; i < size / (ssize_t)sizeof *entries; i++)
        in_place[i] = entries[i] >> PRESENT_BIT;
    return in_place;
}

unsigned pages_era(void)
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

/* Whether, since the last call, the kernel may have dropped pages of any file on the machine. */
static bool has_reclaimed(void)
{
    static guint64 last;
    guint64 before = last;
    g_autofree char *text = NULL;
    const char *line =
        g_file_get_contents("/proc/vmstat", &text, NULL, NULL) ? strstr(text, RECLAIMED) : NULL;
    last = line ? g_ascii_strtoull(line + strlen(RECLAIMED), NULL, 10) : before + 1;
    return last != before;
}

void pages_review(void)
{
    static GMutex lock;
    static guint64 pages_before;
    static long reads_before;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    guint64 pages = count_mapped_pages();
    if (!pages || pages < pages_before || (usage.ru_majflt != reads_before && has_reclaimed()))
        era++;
    pages_before = pages;
    reads_before = usage.ru_majflt;
}
