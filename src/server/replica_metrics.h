/* The replicas' part of /metrics. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* Given what monitor_read_all gives. A figure that is not known has no line. */
void replica_metrics_write(GString *out, const json_t *replicas);
