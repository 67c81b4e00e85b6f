/* One thread's groups, each a row of tallies' words. Where the keys are few enough, a key is its group's
 * place; otherwise keys are numbered as they come, until so many have come that places cost less. */
#pragma once

#include "base/key_table.h"
#include "cube/scan/axes.h"
#include "cube/scan/tallies.h"

/* Finished groups, in no stated order. None is without rows. */
typedef struct {
    size_t count;
    Datum *keys;     /* for each group, the fields' data */
    uint64_t *words; /* and its tallies */
    Charge charge;
} Groups;

void groups_clear(Groups *groups);

typedef struct {
    const Axes *axes;
    const Tallies *tallies;
    KeyTable *numbers; /* NULL if keys are places */
    bool was_numbered; /* then it goes back to numbers when it is emptied */
    uint64_t *words;
    size_t room;    /* in groups */
    uint32_t *keys; /* for one block */
    Charge charge;
} GroupTable;

/* `rows` is about how many rows will come between one drain and the next. */
void group_table_init(GroupTable *table, const Axes *axes, const Tallies *tallies, size_t rows);
/* The table must have been drained, unless the budget has stopped. */
void group_table_clear(GroupTable *table);

/* The place of each selected row's group, good until the next call. `words` may move. NULL if the budget has
 * no room for more groups. */
const uint32_t *group_table_places(GroupTable *table, const Part *part, size_t block, Selection *selection);

/* Both leave `from` empty, unless the budget stops. */
void group_table_merge(GroupTable *into, GroupTable *from);
Groups group_table_drain(GroupTable *from);
