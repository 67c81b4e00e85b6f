/* The condition that a key lies between two others, written so that an index can find both ends. */
#pragma once

#include "sources/extract/split_key.h"

typedef struct {
    DbSql *sql;
    GString *label; /* the same for a person */
} Bounds;

/* From `low` up to, but not including, `high`. Each has a text for every column that can bound a range, or is
 * NULL for no end. With neither, the rows whose first column is NULL, which no other range has. */
Bounds bounds_between(Db *db, const SplitKey *key, char *const *low, char *const *high);
void bounds_clear(Bounds *bounds);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bounds, bounds_clear)
