/* Numbers tuples of 32-bit words in the order in which they are first seen. It works in batches, so that it
 * can wait for many cache misses at once. */
#pragma once

#include <glib.h>
#include <stdint.h>

#define KEY_MISSING UINT32_MAX

typedef struct {
    size_t width; /* words in a tuple */
    size_t count;
    uint32_t *tuples; /* by number */
    uint64_t *slots;  /* a hash, above the tuple's number plus one; 0 if free */
    size_t n_slots;
} KeyTable;

/* It grows past `expected` tuples as needed. */
KeyTable *key_table_new(size_t width, size_t expected);
void key_table_free(KeyTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KeyTable, key_table_free)

/* The most memory that it takes while `more` tuples are added. */
size_t key_table_bytes(const KeyTable *table, size_t more);

/* Word w of tuple i is words[w * stride + i]. `numbers` may be the same array as `words`. */
void key_table_add(KeyTable *table, const uint32_t *words, size_t stride, size_t n, uint32_t *numbers);
/* The same, but it gives KEY_MISSING for a new tuple. Any number of threads may call it at once. */
void key_table_find(const KeyTable *table, const uint32_t *words, size_t stride, size_t n, uint32_t *numbers);

/* Puts a 64-bit value into two words of tuple i. */
static inline void key_put_wide(uint32_t *words, size_t stride, size_t i, int64_t value)
{
    words[i] = (uint32_t)value;
    words[stride + i] = (uint32_t)((uint64_t)value >> 32);
}
