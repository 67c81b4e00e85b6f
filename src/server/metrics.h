/* What the server has done since it started, in Prometheus's text format. No label holds what a client chose.
 * Any number of threads may use it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Metrics Metrics;

Metrics *metrics_new(void);
void metrics_free(Metrics *metrics);

/* `method` and `route` are a route's own. */
void metrics_count_request(Metrics *metrics, const char *method, const char *route, unsigned status,
                           double seconds);
void metrics_count_answer(Metrics *metrics, bool is_cached);

void metrics_write(Metrics *metrics, GString *out);

/* Begins a family. Its name gets "daybook_" in front, and one that ends in "_total" is a counter. */
void metrics_describe(GString *out, const char *name, const char *help);
/* A family of one value. */
void metrics_write_one(GString *out, const char *name, const char *help, double value);
