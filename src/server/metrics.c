#include "server/metrics.h"

#include <stdatomic.h>
#include <string.h>

static const double BOUNDS[] = {0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30};

enum {
    STATUSES = 600
};

typedef struct {
    size_t by_status[STATUSES];
    size_t within[G_N_ELEMENTS(BOUNDS)];
    size_t count;
    double seconds;
} RouteCounts;

struct Metrics {
    GMutex lock;   /* guards the routes */
    GTree *routes; /* RouteCounts by their labels */
    atomic_size_t hits, misses;
};

static int compare_labels(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return strcmp(a, b);
}

Metrics *metrics_new(void)
{
    Metrics *metrics = g_new0(Metrics, 1);
    g_mutex_init(&metrics->lock);
    metrics->routes = g_tree_new_full(compare_labels, NULL, g_free, g_free);
    return metrics;
}

void metrics_free(Metrics *metrics)
{
    g_tree_unref(metrics->routes);
    g_mutex_clear(&metrics->lock);
    g_free(metrics);
}

void metrics_count_request(Metrics *metrics, const char *method, const char *route, unsigned status,
                           double seconds)
{
    g_autofree char *labels = g_strdup_printf("method=\"%s\",route=\"%s\"", method, route);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&metrics->lock);
    RouteCounts *counts = g_tree_lookup(metrics->routes, labels);
    if (!counts) {
        counts = g_new0(RouteCounts, 1);
        g_tree_insert(metrics->routes, g_steal_pointer(&labels), counts);
    }
    counts->by_status[status % STATUSES]++;
    counts->count++;
    counts->seconds += seconds;
    for (size_t i = 0; i < G_N_ELEMENTS(BOUNDS); i++)
        counts->within[i] += seconds <= BOUNDS[i];
}

void metrics_count_answer(Metrics *metrics, bool is_cached)
{
    atomic_fetch_add(is_cached ? &metrics->hits : &metrics->misses, 1);
}

static void describe_as(GString *out, const char *name, const char *help, const char *type)
{
    g_string_append_printf(out, "# HELP daybook_%s %s\n# TYPE daybook_%s %s\n", name, help, name, type);
}

void metrics_describe(GString *out, const char *name, const char *help)
{
    describe_as(out, name, help, g_str_has_suffix(name, "_total") ? "counter" : "gauge");
}

void metrics_write_one(GString *out, const char *name, const char *help, double value)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    metrics_describe(out, name, help);
    g_string_append_printf(out, "daybook_%s %s\n", name, g_ascii_dtostr(number, sizeof number, value));
}

static gboolean write_statuses(void *labels, void *value, void *out)
{
    const RouteCounts *counts = value;
    for (unsigned status = 0; status < STATUSES; status++)
        if (counts->by_status[status])
            g_string_append_printf(out, "daybook_requests_total{%s,status=\"%u\"} %zu\n", (char *)labels,
                                   status, counts->by_status[status]);
    return FALSE;
}

static gboolean write_histogram(void *key, void *value, void *out)
{
    const char *labels = key;
    const RouteCounts *counts = value;
    for (size_t i = 0; i < G_N_ELEMENTS(BOUNDS); i++)
        g_string_append_printf(out, "daybook_request_seconds_bucket{%s,le=\"%g\"} %zu\n", labels, BOUNDS[i],
                               counts->within[i]);
    g_string_append_printf(out, "daybook_request_seconds_bucket{%s,le=\"+Inf\"} %zu\n", labels,
                           counts->count);
    g_string_append_printf(out, "daybook_request_seconds_sum{%s} %.6f\n", labels, counts->seconds);
    g_string_append_printf(out, "daybook_request_seconds_count{%s} %zu\n", labels, counts->count);
    return FALSE;
}

void metrics_write(Metrics *metrics, GString *out)
{
    metrics_write_one(out, "cache_hits_total", "Queries answered from the cache.", (double)metrics->hits);
    metrics_write_one(out, "cache_misses_total", "Queries answered from the cube.", (double)metrics->misses);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&metrics->lock);
    metrics_describe(out, "requests_total", "Requests that have ended.");
    g_tree_foreach(metrics->routes, write_statuses, out);
    describe_as(out, "request_seconds", "From a request's headers to the end of its reply.", "histogram");
    g_tree_foreach(metrics->routes, write_histogram, out);
}
