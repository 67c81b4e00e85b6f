/* A dense number for each key of one date: its digits as a group's key where those are few enough, else from
 * a hash table. */
#pragma once

#include "base/key_table.h"
#include "cube/scan/axes.h"
#include "cube/scan/sieve.h"

typedef struct {
    Axes keys;
    KeyTable *table; /* or NULL */
    size_t count;    /* with a table, the last number stands for any key that the date lacks */
    Charge charge;
} KeyNumbers;

/* Numbers the keys of the Pieces, whose strips are verified. Check the cube's budget afterwards. */
void key_numbers_init(KeyNumbers *numbers, const Cube *cube, const Sieve *sieve, const GArray *pieces);
void key_numbers_clear(KeyNumbers *numbers);

/* The numbers of some rows of any date, for the caller to free. */
uint32_t *key_numbers_of(const KeyNumbers *numbers, const Part *part, size_t block, Selection *selection);
