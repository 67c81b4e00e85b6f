/* Prints how many bytes a second all cores together can read from memory: the floor under any scan. */
#include <glib.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

/* Far more than any processor's caches hold. */
#define BUFFER_BYTES ((size_t)2 << 30)
#define PASSES 9

typedef struct {
    const uint64_t *words;
    size_t count;
    /* Stored, so that the compiler must do the reading. */
    uint64_t sum;
    GThread *thread;
} Share;

static void *read_share(void *data)
{
    Share *share = data;
    uint64_t sum = 0;
    for (size_t i = 0; i < share->count; i++)
        sum += share->words[i];
    share->sum = sum;
    return NULL;
}

static double bytes_per_second(const uint64_t *words)
{
    size_t cores = g_get_num_processors();
    size_t count = BUFFER_BYTES / sizeof *words / cores;
    g_autofree Share *shares = g_new(Share, cores);
    int64_t started = g_get_monotonic_time();
    for (size_t i = 0; i < cores; i++) {
        shares[i] = (Share){.words = words + i * count, .count = count};
        shares[i].thread = g_thread_new("read", read_share, &shares[i]);
    }
    for (size_t i = 0; i < cores; i++)
        g_thread_join(shares[i].thread);
    return (double)BUFFER_BYTES * G_USEC_PER_SEC / (double)(g_get_monotonic_time() - started);
}

int main(void)
{
    uint64_t *words = mmap(NULL, BUFFER_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (words == MAP_FAILED) {
        perror("cannot get 2 GiB of memory");
        return 1;
    }
    madvise(words, BUFFER_BYTES, MADV_HUGEPAGE);
    /* Untouched pages would all be one page of zeros, read from the cache. */
    memset(words, 1, BUFFER_BYTES);

    double best = 0;
    for (int pass = 0; pass < PASSES; pass++) {
        double rate = bytes_per_second(words);
        best = MAX(best, rate);
    }
    printf("%.0f\n", best);
    return 0;
}
