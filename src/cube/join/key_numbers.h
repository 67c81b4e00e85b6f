/* A dense number for each key, or each member of some fields, among a roster's rows: its digits as a group's
 * key where those are few enough, else from a hash table. */
#pragma once

#include "base/key_table.h"
#include "cube/scan/axes.h"
#include "cube/scan/roster.h"

typedef struct {
    Axes keys;
    KeyTable *table; /* or NULL */
    size_t count;    /* with a table, the last number stands for any key that the rosters lack */
    Charge charge;
} KeyNumbers;

/* These two number what is in the rosters, which are verified. `other` may be NULL. Check the cube's budget
 * afterwards. */
void key_numbers_init(KeyNumbers *numbers, const Roster *roster);
/* For one field or, unless `second` is NULL, two. It leaves few numbers unused, since the caller keeps more
 * for each. */
void key_numbers_init_members(KeyNumbers *numbers, const Field *field, const Field *second,
                              const Roster *roster, const Roster *other);
/* It may also be given zeros. */
void key_numbers_clear(KeyNumbers *numbers);

/* The numbers of some rows of any date, for the caller to free. */
uint32_t *key_numbers_of(const KeyNumbers *numbers, const Part *part, size_t block, Selection *selection);

/* The fields' data, for a number that some row of the rosters has. */
void key_numbers_decode(const KeyNumbers *numbers, uint32_t number, Datum *data);
