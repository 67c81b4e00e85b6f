/* The changes to one table that are not written yet, collapsed to what becomes of each key. */
#pragma once

#include "replica/stream/packed_row.h"
#include "replica/target/target.h"

typedef struct ChangeSet ChangeSet;

ChangeSet *change_set_new(Shape *shape);
void change_set_free(ChangeSet *set);

/* As in an EVENT_ROW. Returns about how much memory it adds. */
size_t change_set_add(ChangeSet *set, const Spelled *before, const Spelled *after);
void change_set_truncate(ChangeSet *set);

/* Inside a transaction. The set is then empty. */
bool change_set_write(ChangeSet *set, Target *target, const char *table, GError **error);
