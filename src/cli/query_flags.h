/* A query spelled as flags, turned into the JSON request. */
#pragma once

#include "query/query.h"

/* As GOption fills them in. Each is NULL or false if it was not given. */
typedef struct {
    char *cube, *dates, *store, *limit, *offset;
    char **by, **measures, **list, **order; /* each may hold several names, with commas between */
    char **where;
    gboolean totals;
} QueryFlags;

void query_flags_clear(QueryFlags *flags);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(QueryFlags, query_flags_clear)

/* Each flag replaces its part of `request`, except --where, which narrows it. */
bool query_flags_apply(const QueryFlags *flags, const Model *model, json_t *request, GError **error);

/* Sets a key to the whole number that a flag of the same name gives, unless that is NULL. */
bool query_flags_set_count(json_t *request, const char *key, const char *text, GError **error);
