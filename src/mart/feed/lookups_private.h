/* What lookups.c, which loads the tables, shares with lookups_rejoin.c. */
#pragma once

#include "mart/feed/lookups.h"

#include <jansson.h>

/* The table of today's rows. It takes the lookup's index. */
#define TODAY_TABLE "\"lookup %zu\""

/* A version is the name of its file. Its first characters are the same for as long as its columns are. */
#define VERSION_SHAPE_LENGTH 16

typedef struct {
    const Lookup *lookup;
    Schema *schema; /* its keys, then what is taken */
    char *version;
} LoadedLookup;

struct Lookups {
    Loader *loader;
    const CubeModel *cube;
    Schema *schema;
    Stop *stop;
    char *folder;
    char *joins;
    size_t count;
    LoadedLookup loaded[];
};

/* The version that a part was joined with, or "". It lasts as long as `described`, which is Part.lookups. */
const char *lookup_version_in(const json_t *described, const Lookup *lookup);

/* Part.lookups, given a version for each lookup, or NULL for those of today. For the caller to free. */
char *lookups_describe_versions(const Lookups *lookups, const char *const *versions, const DateTally *tally);

void lookup_append_join(GString *sql, const char *table, const Lookup *lookup);

/* The columns of a version's file, which has their first names. */
Schema *lookup_version_schema(const Lookups *lookups, const LoadedLookup *loaded);
