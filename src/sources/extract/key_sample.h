/* Keys drawn at random from a relation, in the database's own order. */
#pragma once

#include "sources/extract/split_key.h"

typedef struct {
    GPtrArray *keys; /* each a list of texts that ends in NULL, one for each column that can bound a range */
    int64_t rows;    /* an estimate of the relation's */
} KeySample;

bool key_sample_take(KeySample *sample, Db *db, const Relation *relation, const SplitKey *key,
                     GError **error);
void key_sample_clear(KeySample *sample);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KeySample, key_sample_clear)
