/* The columns by which a relation is split into ranges. */
#pragma once

#include "sources/extract/relation.h"

typedef struct {
    GArray *columns; /* of DbColumn, borrowed; empty if the relation has no key */
    size_t n_split;  /* the first so many can bound a range. All of them give the order */
    bool is_indexed, is_scattered;
    bool is_fixed; /* its index has columns before these, which the relation's condition fixes */
} SplitKey;

/* The columns that the user named, or else those of the most useful index. */
bool split_key_choose(SplitKey *key, Db *db, const Relation *relation, GError **error);
void split_key_clear(SplitKey *key);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SplitKey, split_key_clear)

/* Appends the first `count` names, with commas between them. */
void split_key_add_names(DbSql *sql, const Db *db, const SplitKey *key, size_t count);
