/* How every replica stands, for `status`, the metrics, the web app and the alerts. */
#pragma once

#include "mart/catalog.h"
#include "model/model.h"

#include "replica/report.h"

#include <jansson.h>

#define TASK_RECONCILE "reconcile"
#define NOT_RUNNING "not running"

/* What replica_report gives, with nothing left out, and these keys besides:
 *
 *     "state": "running" | "not running" | "not started" | "dropped", "from", "to",
 *     "next_reconciliation": TIME, "warning": {"message", "hint"}
 *
 * Each table also has "reconciled", as reconciliations_last gives it, and "asked": "pause" | "resume" |
 * "copy" while that is still to be done.
 *
 * If nothing runs it, its streams and active tables are "not running", their lag goes on growing, and they
 * have no rate, backlog or retained log. The model need not have the name. */
json_t *monitor_read(Catalog *catalog, const Model *model, const char *name, GError **error);
/* An array of those: the model's, and then the ones that it has dropped. */
json_t *monitor_read_all(Catalog *catalog, const Model *model, GError **error);
/* Their names. */
char **monitor_names(const Model *model);

/* What `status` and the alerts have in place of a cube's name, for the caller to free. */
char *monitor_label(const char *replica);

/* A member of an object, which may be NULL. */
static inline const char *monitor_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static inline int64_t monitor_count(const json_t *object, const char *key)
{
    return (int64_t)json_number_value(json_object_get(object, key));
}

static inline bool monitor_is(const json_t *object, const char *state)
{
    return g_strcmp0(monitor_text(object, "state"), state) == 0;
}

/* Whether it runs, and is still starting, copying, or catching up with a copy. */
bool monitor_is_settling(const json_t *replica);
/* "MESSAGE; HINT" of an error or a warning, for the caller to free. */
char *monitor_sentence(const json_t *complaint);
