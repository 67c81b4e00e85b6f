/* Tells whether rows have changed without fetching them. */
#pragma once

#include "sources/extract/relation.h"
#include "sources/pool.h"

typedef struct {
    int64_t rows;
    char *text; /* differs whenever the chosen columns of the rows do. NULL if the database has no digests */
} RelationDigest;

/* One RelationDigest for each Relation, worked out in parallel. The array frees the texts. */
GArray *relations_digest(Pool *pool, const GPtrArray *relations, GError **error);
