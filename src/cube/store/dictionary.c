#include "cube/store/dictionary.h"

#include "base/text.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t text_hash(const char *text, size_t length)
{
    return XXH3_64bits(text, length);
}

static void dictionary_clear(void *data)
{
    Dictionary *dictionary = data;
    for (size_t i = 0; i < dictionary->n_leaves; i++)
        g_clear_pointer(&dictionary->files[i], stored_file_close);
    g_free(dictionary->files);
    g_free(dictionary->regions);
    g_free(dictionary->leaves);
    g_free(dictionary->ranks);
    g_free(dictionary->ranked);
}

Dictionary *dictionary_ref(Dictionary *dictionary)
{
    return g_atomic_rc_box_acquire(dictionary);
}

void dictionary_unref(Dictionary *dictionary)
{
    g_atomic_rc_box_release_full(dictionary, dictionary_clear);
}

static bool read_leaf(Dictionary *dictionary, size_t i, GError **error)
{
    const StoredFile *file = dictionary->files[i];
    const LeafIndex *index = file->index;
    if (file->index_size != sizeof *index)
        return stored_file_damaged(file, error);
    if (!region_init(&dictionary->regions[i], file, index->extent, error))
        return false;
    Leaf *leaf = &dictionary->leaves[i];
    *leaf = (Leaf){.first = (uint32_t)dictionary->count, .count = (uint32_t)index->count};
    leaf->n_slots = index->n_slots;
    leaf->offsets = (const uint32_t *)dictionary->regions[i].data;
    leaf->order = leaf->offsets + leaf->count + 1;
    leaf->slots = leaf->order + leaf->count;
    leaf->texts = (const char *)(leaf->slots + leaf->n_slots);
    dictionary->count += leaf->count;
    return true;
}

Dictionary *dictionary_open(const char *folder, const GPtrArray *names, GError **error)
{
    Dictionary *dictionary = g_atomic_rc_box_new0(Dictionary);
    dictionary->n_leaves = names->len;
    dictionary->leaves = g_new0(Leaf, names->len);
    dictionary->files = g_new0(StoredFile *, names->len);
    dictionary->regions = g_new0(Region, names->len);
    for (size_t i = 0; i < names->len; i++) {
        dictionary->files[i] = stored_file_open(folder, names->pdata[i], error);
        if (!dictionary->files[i] || !read_leaf(dictionary, i, error)) {
            dictionary_unref(dictionary);
            return NULL;
        }
    }
    return dictionary;
}

bool dictionary_verify(Dictionary *dictionary, GError **error)
{
    for (size_t i = 0; i < dictionary->n_leaves; i++)
        if (!region_verify(&dictionary->regions[i], NULL, NULL, error))
            return false;
    return true;
}

const char *dictionary_text(const Dictionary *dictionary, Datum code)
{
    const Leaf *leaf = dictionary->leaves;
    while (code - leaf->first >= leaf->count)
        leaf++;
    return leaf_text(leaf, (uint32_t)(code - leaf->first));
}

Datum dictionary_find(const Dictionary *dictionary, const char *text)
{
    size_t length = strlen(text);
    uint64_t hash = text_hash(text, length);
    for (size_t i = 0; i < dictionary->n_leaves; i++) {
        const Leaf *leaf = &dictionary->leaves[i];
        uint32_t slot = leaf->slots[leaf_slot(leaf, text, length, hash)];
        if (slot)
            return leaf->first + leaf_number(leaf, slot);
    }
    return DATUM_BLANK;
}

/* The first place in the leaf's order, from `from` on, whose text is not before `text`. It gallops, since the
 * place is usually near. */
static size_t place_in(const Leaf *leaf, size_t from, const char *text)
{
    size_t step = 1;
    while (from + step <= leaf->count &&
           text_compare(leaf_text(leaf, leaf->order[from + step - 1]), text) < 0) {
        from += step;
        step *= 2;
    }
    while (step /= 2)
        if (from + step <= leaf->count &&
            text_compare(leaf_text(leaf, leaf->order[from + step - 1]), text) < 0)
            from += step;
    return from;
}

/* Merges the leaves' orders, from the last and smallest. What is merged so far stands at the end. */
static uint32_t *merge_orders(const Dictionary *dictionary)
{
    uint32_t *ranked = g_new0(uint32_t, dictionary->count + 1);
    for (size_t i = dictionary->n_leaves; i-- > 0;) {
        const Leaf *leaf = &dictionary->leaves[i];
        size_t out = leaf->first, taken = 0;
        for (size_t next = out + leaf->count; taken < leaf->count; next++) {
            bool more = next < dictionary->count;
            size_t before =
                more ? place_in(leaf, taken, dictionary_text(dictionary, ranked[next])) : leaf->count;
            while (taken < before)
                ranked[out++] = leaf->first + leaf->order[taken++];
            if (more)
                ranked[out++] = ranked[next];
        }
    }
    return ranked;
}

const uint32_t *dictionary_ranks(Dictionary *dictionary)
{
    if (g_once_init_enter(&dictionary->ranks)) {
        uint32_t *ranks = g_new(uint32_t, dictionary->count + 1);
        dictionary->ranked = merge_orders(dictionary);
        for (size_t i = 0; i < dictionary->count; i++)
            ranks[dictionary->ranked[i]] = (uint32_t)i;
        g_once_init_leave(&dictionary->ranks, ranks);
    }
    return dictionary->ranks;
}

static int compare_codes(const void *a, const void *b, void *dictionary)
{
    Datum x = (Datum)((const SortEntry *)a)->key, y = (Datum)((const SortEntry *)b)->key;
    if (x == y)
        return (int)(((const SortEntry *)a)->item > ((const SortEntry *)b)->item) * 2 - 1;
    if (x == DATUM_BLANK || y == DATUM_BLANK)
        return x == DATUM_BLANK ? 1 : -1;
    return text_compare(dictionary_text(dictionary, x), dictionary_text(dictionary, y));
}

void dictionary_order(Dictionary *dictionary, SortEntry *entries, size_t n)
{
    /* A page of a list should not wait for millions of texts to be ranked. */
    if (g_atomic_pointer_get(&dictionary->ranks) || n * 256 >= dictionary->count) {
        const uint32_t *ranks = dictionary_ranks(dictionary);
        for (size_t i = 0; i < n; i++)
            if ((Datum)entries[i].key != DATUM_BLANK)
                entries[i].key = ranks[entries[i].key];
        return;
    }
    qsort_r(entries, n, sizeof *entries, compare_codes, dictionary);
    uint64_t previous = 0, rank = 0;
    for (size_t i = 0; i < n && (Datum)entries[i].key != DATUM_BLANK; i++) {
        rank += entries[i].key != previous;
        previous = entries[i].key;
        entries[i].key = rank;
    }
}
