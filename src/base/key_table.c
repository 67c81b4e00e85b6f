#include "base/key_table.h"

#include "base/memory.h"

#include <stdbool.h>
#include <string.h>

enum {
    BATCH = 64
};

/* At most half of the slots are used. */
static size_t slots_for(size_t count)
{
    return (size_t)1 << g_bit_storage(2 * count - 1);
}

size_t key_table_bytes(const KeyTable *table, size_t more)
{
    size_t count = table->count + more;
    size_t slots = 2 * count <= table->n_slots ? table->n_slots : slots_for(count) * 3 / 2;
    return slots * sizeof *table->slots + slots / 2 * table->width * sizeof *table->tuples;
}

static void make_room(KeyTable *table, size_t count)
{
    if (2 * count <= table->n_slots)
        return;
    size_t n_slots = slots_for(count);
    uint64_t *slots = LARGE_NEW(uint64_t, n_slots);
    for (size_t i = 0; i < table->n_slots; i++) {
        if (!table->slots[i])
            continue;
        size_t at = (table->slots[i] >> 32) & (n_slots - 1);
        while (slots[at])
            at = (at + 1) & (n_slots - 1);
        slots[at] = table->slots[i];
    }
    g_free(table->slots);
    table->slots = slots;
    table->n_slots = n_slots;
    uint32_t *tuples = LARGE_NEW(uint32_t, n_slots / 2 * table->width);
    if (table->count)
        memcpy(tuples, table->tuples, table->count * table->width * sizeof *tuples);
    g_free(table->tuples);
    table->tuples = tuples;
}

KeyTable *key_table_new(size_t width, size_t expected)
{
    KeyTable *table = g_new0(KeyTable, 1);
    table->width = width;
    make_room(table, expected + BATCH);
    return table;
}

void key_table_free(KeyTable *table)
{
    g_free(table->tuples);
    g_free(table->slots);
    g_free(table);
}

/* Every step can be undone, so tuples of one word are equal exactly if their hashes are. */
static void hash_batch(const KeyTable *table, const uint32_t *words, size_t stride, size_t n,
                       uint32_t *hashes)
{
    for (size_t i = 0; i < n; i++)
        hashes[i] = 0;
    for (size_t w = 0; w < table->width; w++) {
        for (size_t i = 0; i < n; i++) {
            uint32_t hash = (hashes[i] ^ words[w * stride + i]) * 0x9e3779b1U;
            hash = (hash ^ hash >> 15) * 0x85ebca6bU;
            hashes[i] = hash ^ hash >> 16;
        }
    }
    for (size_t i = 0; i < n; i++)
        __builtin_prefetch(&table->slots[hashes[i] & (table->n_slots - 1)]);
    if (table->width > 1) {
        for (size_t i = 0; i < n; i++) {
            uint32_t slot = (uint32_t)table->slots[hashes[i] & (table->n_slots - 1)];
            __builtin_prefetch(&table->tuples[(slot - (slot > 0)) * table->width]);
        }
    }
}

static inline bool is_tuple(const KeyTable *table, uint32_t number, const uint32_t *words, size_t stride)
{
    if (table->width > 1)
        for (size_t w = 0; w < table->width; w++)
            if (table->tuples[number * table->width + w] != words[w * stride])
                return false;
    return true;
}

/* The slot that holds the tuple, or else the free one where it belongs. */
static inline uint64_t *slot_of(const KeyTable *table, uint32_t hash, const uint32_t *words, size_t stride)
{
    for (size_t at = hash;; at++) {
        uint64_t *slot = &table->slots[at & (table->n_slots - 1)];
        if (!*slot || (*slot >> 32 == hash && is_tuple(table, (uint32_t)*slot - 1, words, stride)))
            return slot;
    }
}

void key_table_add(KeyTable *table, const uint32_t *words, size_t stride, size_t n, uint32_t *numbers)
{
    for (size_t first = 0; first < n; first += BATCH) {
        uint32_t hashes[BATCH];
        size_t batch = MIN(n - first, BATCH);
        make_room(table, table->count + batch);
        hash_batch(table, words + first, stride, batch, hashes);
        for (size_t i = 0; i < batch; i++) {
            uint64_t *slot = slot_of(table, hashes[i], words + first + i, stride);
            if (!*slot) {
                for (size_t w = 0; w < table->width; w++)
                    table->tuples[table->count * table->width + w] = words[w * stride + first + i];
                *slot = (uint64_t)hashes[i] << 32 | ++table->count;
            }
            numbers[first + i] = (uint32_t)*slot - 1;
        }
    }
}

void key_table_find(const KeyTable *table, const uint32_t *words, size_t stride, size_t n, uint32_t *numbers)
{
    for (size_t first = 0; first < n; first += BATCH) {
        uint32_t hashes[BATCH];
        size_t batch = MIN(n - first, BATCH);
        hash_batch(table, words + first, stride, batch, hashes);
        for (size_t i = 0; i < batch; i++)
            numbers[first + i] = (uint32_t)*slot_of(table, hashes[i], words + first + i, stride) - 1;
    }
}
