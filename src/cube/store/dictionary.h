/* The texts of one column, numbered from 0. Codes are only ever appended, so a segment stays valid whatever
 * is loaded after it.
 *
 * A dictionary is a few files, called leaves, each with a range of codes. A load writes one leaf, and takes
 * in the last ones if they are not much larger, so its cost does not grow with all that came before. */
#pragma once

#include "base/sort.h"
#include "cube/store/datum.h"
#include "cube/store/stored_file.h"

/* A leaf's index. Its one extent holds the four arrays of Leaf, in that order. */
typedef struct {
    Extent extent;
    uint64_t count, n_slots;
} LeafIndex;

typedef struct {
    uint32_t first, count;
    size_t n_slots;          /* a power of two */
    const uint32_t *offsets; /* where each text starts, and one more */
    const uint32_t *order;   /* the texts' numbers within the leaf, in text_compare's order */
    const uint32_t *slots;   /* see leaf_slot */
    const char *texts;       /* each ends in NUL */
} Leaf;

uint64_t text_hash(const char *text, size_t length);

/* A slot is 0 if it is free. Else it holds a text's number plus one, below some bits of its hash. */
static inline uint32_t leaf_tag(const Leaf *leaf, uint64_t hash)
{
    return (uint32_t)(hash >> 32) & ~(uint32_t)(leaf->n_slots - 1);
}

static inline uint32_t leaf_number(const Leaf *leaf, uint32_t slot)
{
    return (slot & (uint32_t)(leaf->n_slots - 1)) - 1;
}

static inline const char *leaf_text(const Leaf *leaf, uint32_t number)
{
    return leaf->texts + leaf->offsets[number];
}

/* The place of the slot that holds the text, or else of the free one where it belongs. */
static inline size_t leaf_slot(const Leaf *leaf, const char *text, size_t length, uint64_t hash)
{
    for (size_t at = hash & (leaf->n_slots - 1);; at = (at + 1) & (leaf->n_slots - 1)) {
        uint32_t slot = leaf->slots[at];
        uint32_t number = leaf_number(leaf, slot);
        if (!slot || ((slot ^ leaf_tag(leaf, hash)) < leaf->n_slots &&
                      leaf->offsets[number + 1] - leaf->offsets[number] == length + 1 &&
                      memcmp(leaf_text(leaf, number), text, length) == 0))
            return at;
    }
}

typedef struct {
    size_t count, n_leaves;
    Leaf *leaves;
    StoredFile **files;
    Region *regions;
    uint32_t *ranks, *ranked; /* see dictionary_ranks */
} Dictionary;

/* `names` lists the leaves' files, in order. */
Dictionary *dictionary_open(const char *folder, const GPtrArray *names, GError **error);
Dictionary *dictionary_ref(Dictionary *dictionary);
void dictionary_unref(Dictionary *dictionary);

/* Must pass before any text is read. */
bool dictionary_verify(Dictionary *dictionary, GError **error);

const char *dictionary_text(const Dictionary *dictionary, Datum code);
/* DATUM_BLANK if the text is not there. */
Datum dictionary_find(const Dictionary *dictionary, const char *text);

/* Each code's place in text_compare's order; `ranked` then holds the reverse. Worked out on first use. */
const uint32_t *dictionary_ranks(Dictionary *dictionary);

/* Turns keys that hold codes, or DATUM_BLANK, into keys that hold their order, or still DATUM_BLANK. The
 * order only holds among these entries, which may be moved. */
void dictionary_order(Dictionary *dictionary, SortEntry *entries, size_t n);
