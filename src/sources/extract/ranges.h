/* Even pieces of a relation, which between them hold each of its rows once. */
#pragma once

#include "sources/extract/relation.h"

typedef struct {
    DbSql *select;
    DbSql *condition; /* or NULL */
    char *label;      /* its condition, for a person */
} Range;

typedef struct {
    GArray *list;  /* of Range; at least one */
    char *key;     /* what it is split on, for a person, or NULL */
    char *warning; /* why the split is slow, or why there is none; or NULL */
    int64_t rows;  /* an estimate, or 0 */
} Ranges;

/* For that many connections. */
Ranges *ranges_plan(Db *db, const Relation *relation, size_t jobs, GError **error);
void ranges_free(Ranges *ranges);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ranges, ranges_free)
